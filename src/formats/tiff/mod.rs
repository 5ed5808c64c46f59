//! TIFF, which RenderMan's `.tex` and `.tx` textures and GeoTIFF heights are too.

mod read;
mod write;

pub use read::decode_heights;
pub use write::write_data;
