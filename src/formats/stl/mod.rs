//! STL. Facet normals are ignored: the winding says which side is out.
//!
//! `read` tells the two encodings apart, and hands a file to `binary` or `text`. Both share positions through `recent`.

mod binary;
mod read;
mod recent;
mod text;
mod write;

pub use read::parse;
pub use write::write;
