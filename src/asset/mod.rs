//! What an engine or a slicer needs to know about a displaced mesh.
//!
//! `simplify` makes levels of detail, each a `subset` of the fine mesh, `atlas` unwraps one, and `bake` makes maps.
//! `crossings` finds the triangles that pass through each other, among the `near_pairs` of a `triangle_tree`, which also
//! finds the triangle nearest to a point. `rig` binds a mesh to bones, `at_xz` finds the rest points that
//! end up over given places, and `normals` shades a coarse mesh smoothly. `walls` measures walls, and keeps them thick.

mod at_xz;
mod atlas;
pub mod bake;
mod crossings;
mod near_pairs;
mod normals;
mod rig;
#[cfg(test)]
pub mod shapes;
pub mod simplify;
mod subset;
#[cfg(test)]
mod tests;
mod triangle_tree;
pub mod walls;

pub use at_xz::find_rest_points;
pub use atlas::Atlas;
pub use crossings::{Crossings, find_crossings};
pub use normals::smooth_normals;
pub use rig::{Rig, grid_of_bones};
pub use subset::Subset;
pub use triangle_tree::TriangleTree;
