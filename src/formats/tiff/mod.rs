//! TIFF, which RenderMan's `.tex` and `.tx` textures and GeoTIFF heights are too.
//!
//! The `tiff` crate reads the tags, for `layout`. Its reading of pixels fails on small LZW tiles and leaves out
//! palettes and more, so `unpack` decompresses each strip or tile, `samples` turns its bytes into numbers, and `read`
//! puts them together.

mod layout;
mod read;
mod samples;
mod unpack;
mod write;

pub use read::decode;
pub use write::{write, write_data};
