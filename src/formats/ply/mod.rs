//! Stanford PLY.
//!
//! `read` takes the `header`, and then the `values` of the vertices and the `faces`. `write` is the way out.

mod faces;
mod header;
mod read;
mod values;
mod write;

pub use read::parse;
pub use write::write;
