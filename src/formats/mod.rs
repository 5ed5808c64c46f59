//! File formats, one file or folder each.
//!
//! `registry` maps extensions to them. `reading`, `columns` and `writing` hold what the mesh formats share, and
//! `texels` reads pictures as data. `animated` tells which files move.

mod animated;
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

pub use animated::is_animated;
pub use gltf::MorphAnimation;
pub use png::encode_png;
#[cfg(any(test, fuzzing))]
pub use registry::parse_mesh;
pub use registry::{
    OutputKind, PictureAnimation, holds_animation, holds_mesh, output_kind, read_mesh, write_mesh,
    write_picture,
};
pub use texels::{Texels, read_picture};
