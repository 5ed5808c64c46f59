//! The surface before dicing.
//!
//! `cage` joins and cleans a file's polygons, keeping their `sources`, and `adjacency` finds their neighbours. `wedges`
//! gives each corner a normal and texture coordinates, from `projection` if need be, and `triangulate` cuts what is
//! not a convex quad.
//! `primitive` builds the built-in shapes. `subdivide`, `ring` and `limit` are the Catmull-Clark surface.
//! `control_mesh` holds the result, and `surface` evaluates one of its faces.

mod adjacency;
mod cage;
mod centres;
mod choice;
mod control_mesh;
mod face;
mod fade;
mod figures;
mod limit;
mod origins;
mod primitive;
mod projection;
mod region;
mod ring;
mod sets;
mod sources;
mod subdivide;
mod surface;
mod triangulate;
mod wedges;

pub use control_mesh::{ControlMesh, SurfaceOptions};
pub use figures::MeshFigures;
pub use primitive::Primitive;
pub use projection::Projection;
pub(super) use surface::{FaceSurface, Sample};
#[allow(unused_imports)]
pub(super) use {
    choice::Choice,
    face::{Bilinear, FaceId, Handle, PointId, WedgeId},
    fade::Fade,
};
