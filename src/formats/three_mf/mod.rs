//! 3MF, the format of slicers: a ZIP archive of XML files.
//!
//! `read` opens the archive and builds what its `model` files describe. Lengths are read and written as millimetres.

mod model;
mod read;
mod write;

pub use read::parse;
pub use write::write;
