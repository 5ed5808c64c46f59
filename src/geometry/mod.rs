//! From polygons to a welded mesh of micropolygons.

mod mesh;
mod polygons;

pub use mesh::{Mesh, Topology, VertexId};
pub use polygons::{Attribute, AttributeKind, CornerValues, Polygons};
