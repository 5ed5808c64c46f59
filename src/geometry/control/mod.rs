//! The surface before dicing, which is called the *control mesh*: quads and triangles in world space, and what they
//! stand for.
//!
//! A file's *positions* that are at one place become one *point*. A *corner* is a point as one face has it. The
//! corners round a point that no hard edge parts are a *fan*, and those of a fan that agree in normal, texture
//! coordinates and attributes are one *wedge*. So a point on a texture seam has one fan and two wedges, and a corner
//! of a cube has three of each. A *source face* is a face as the file numbers it; it may become several control faces.
//!
//! | File | Job |
//! |---|---|
//! | `control_mesh`, `face`, `handles` | The result, its options and its parts |
//! | `placement` | Where it is in the world |
//! | `polygonal`, `cage/` | From a file's polygons: joining, cleaning, normals and triangles |
//! | `subdivision/` | The Catmull-Clark limit surface |
//! | `primitive`, `round`, `round_grid` | The built-in shapes |
//! | `exact` | A surface that is given as a function |
//! | `loose` | Points with no faces |
//! | `projection`, `axis` | Texture coordinates for a mesh that has none |
//! | `surface` | Evaluates one face, whatever it stands for |
//! | `origins` | Where each face and wedge came from in the file |
//! | `choice/` | Choosing the faces that a shader may move |
//! | `figures` | Bounds, areas and counts |

mod axis;
mod cage;
mod choice;
mod control_mesh;
mod exact;
mod face;
mod figures;
mod handles;
mod loose;
mod origins;
mod placement;
mod polygonal;
mod primitive;
mod projection;
mod round;
mod round_grid;
mod subdivision;
mod surface;
#[cfg(test)]
mod tests;

pub use control_mesh::{ControlMesh, SurfaceOptions};
pub use exact::ExactSurface;
pub use primitive::Primitive;
pub use projection::Projection;
pub use subdivision::SubdivisionTags;
pub(super) use {
    face::{Bilinear, Face, Wedge},
    handles::{FaceId, Handle, NodeId, PointId, WedgeId},
    projection::FaceChart,
    round_grid::SampleLanes,
    subdivision::LimitFace,
    surface::{FaceSurface, Sample, geometric_normal},
};
