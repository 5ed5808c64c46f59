//! Stanford PLY.

mod faces;
mod header;
mod read;
mod values;
mod write;

pub use read::parse;
pub use write::write;
