//! Wavefront OBJ.

mod read;
mod write;

pub use read::parse;
pub use write::write;
