//! From polygons to a welded mesh of micropolygons.
//!
//! `polygons` is what a file gives. `control` makes a surface of it, `dice` cuts that into patches of micropolygons,
//! and `shade` runs a shader over the patches and welds the results into a `mesh`.
//!
//! `edges`, `sets` and `shares` are tools for any mesh: they match sides, join regions and spread loops over threads.
//! `distance` measures from a point to a triangle, and `bounds` is the box round some points.

mod bounds;
mod control;
mod dice;
mod distance;
pub mod edges;
mod mesh;
mod polygons;
mod sets;
mod shade;
pub mod shares;
#[cfg(test)]
mod tests;

pub use bounds::Bounds;
pub use control::{
    ControlMesh, ExactSurface, Primitive, Projection, SubdivisionTags, SurfaceOptions,
};
pub use dice::{Budget, Diced, Dicing, View};
pub use distance::{distance_squared, distance_squared_within, nearest_weights};
pub use mesh::{Mesh, Origin, Provenance, Topology, VertexId};
pub use polygons::{Attribute, AttributeKind, CornerValues, Part, PartKind, Polygons};
pub use sets::Sets;
pub use shade::{BATCH_LANES, BatchShader, Displaced, Health, Needs, Outputs, Place};
