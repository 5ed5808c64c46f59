//! Stanford PLY.

mod header;
mod read;
mod write;

pub use read::parse;
pub use write::write;
