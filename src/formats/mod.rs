//! File formats, one file or folder each.
//!
//! `registry` maps extensions to them. `reading`, `columns` and `writing` hold what the mesh formats share, and
//! `texels` reads pictures as data. `animated` tells which files move.

mod animated;
mod carry;
mod columns;
mod csv;
mod data_map;
mod exr;
mod gif;
mod gltf;
mod jpeg;
mod merge;
mod model;
mod obj;
mod palette;
mod ply;
mod png;
mod reading;
mod registry;
mod source;
mod stl;
#[cfg(test)]
mod tests;
mod texels;
mod tiff;
mod writing;

pub use animated::is_animated;
pub use data_map::{DataMap, DataMapFormat, PngBits};
pub use gltf::MorphAnimation;
pub use model::{Bones, MapRole, MaterialMap, Model, Written};
pub use png::encode_png;
pub use reading::Loaded;
#[cfg(any(test, fuzzing))]
pub use registry::parse_mesh;
pub use registry::{
    OutputKind, PictureAnimation, holds_animation, holds_mesh, needs_provenance, output_kind,
    read_mesh, write_mesh, write_models, write_picture,
};
pub use source::{Image, Material, Source, Texture};
pub use texels::{Texels, Wrap, decode_picture, read_picture};
