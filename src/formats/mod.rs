//! File formats, one file or folder each.
//!
//! `registry` maps extensions to them. A reader of meshes gives polygons, and a `source` with what else the file held.
//! `reading`, `columns`, `far` and `faults` are what those readers share. A writer takes each object as a
//! `model`: `carry` brings the source's values to its vertices, `merge` makes one mesh of several, `losses` tells what
//! a format cannot hold, and `writing` encodes on all threads.
//!
//! `texels` reads pictures as data, and `data_map` writes them. `picture_animation` writes a picture that
//! moves, with a `palette` if it is a GIF. `animated` reads the frames of a picture or a mesh.

mod animated;
mod carry;
mod columns;
mod csv;
mod data_map;
mod exr;
mod far;
mod faults;
mod gif;
mod gltf;
mod jpeg;
mod losses;
mod merge;
mod model;
mod obj;
mod palette;
mod picture_animation;
mod ply;
mod png;
mod reading;
mod registry;
mod source;
mod stl;
#[cfg(test)]
mod tests;
mod texels;
mod three_mf;
mod tiff;
mod writing;

pub use animated::{TimedFrames, mesh_frames, picture_frames};
pub use data_map::{DataMap, DataMapFormat, PngBits};
pub use gltf::{MorphAnimation, NormalTexture};
pub use model::{Bones, MapRole, MaterialMap, MaterialMaps, Model, Written};
pub use picture_animation::PictureAnimation;
pub use png::encode_png;
pub use reading::Loaded;
#[cfg(any(test, fuzzing))]
pub use registry::parse_mesh;
#[cfg(test)]
pub use registry::write_mesh;
pub use registry::{
    OutputKind, holds_animation, holds_mesh, needs_provenance, output_kind, read_mesh, read_places,
    write_models, write_picture,
};
pub use source::{Image, Material, Source};
pub use texels::{decode_picture, read_picture};
pub use writing::vertex_colors;
