//! File formats, one file or folder each.
//!
//! `registry` maps extensions to them. `reading`, `columns` and `writing` hold what the mesh formats share, and
//! `texels` reads pictures as data.

mod columns;
mod csv;
mod exr;
mod gif;
mod gltf;
mod jpeg;
mod obj;
mod palette;
mod ply;
mod png;
mod reading;
mod registry;
mod stl;
#[cfg(test)]
mod tests;
mod texels;
mod tiff;
mod writing;

pub use gltf::MorphAnimation;
pub use png::encode_png;
pub use reading::Loaded;
pub use registry::{
    OutputKind, PictureAnimation, holds_animation, output_kind, parse_mesh, read_mesh, write_mesh, write_picture,
};
pub use texels::{Texels, read_picture};
