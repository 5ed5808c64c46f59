//! From polygons to a welded mesh of micropolygons.
//!
//! `polygons` is what a file gives. `control` makes a surface of it, `dice` cuts that into patches of micropolygons,
//! and `shade` runs a shader over the patches and welds the results into a `mesh`.

mod control;
mod dice;
mod mesh;
mod polygons;
mod shade;
#[cfg(test)]
mod tests;

pub use control::{
    ControlMesh, ExactSurface, Primitive, Projection, SubdivisionTags, SurfaceOptions,
};
pub use dice::{Budget, Diced, Dicing, View};
pub use mesh::{Mesh, Origin, Provenance, Topology, VertexId};
pub use polygons::{Attribute, AttributeKind, CornerValues, Part, PartKind, Polygons};
pub use shade::{BATCH_LANES, BatchShader, Displaced, Health, Needs, Outputs, Place};
