//! Fewer triangles for the same shape: decimation by edge collapses, ordered by quadric error.
//!
//! This is not meshoptimizer, because that does not promise what is promised here: a manifold stays one, the error is a
//! bound and not an estimate, one result serves all the frames of an animation, and a tile's border depends on nothing
//! but that border.
//!
//! A *point* is a place on the mesh, and is named by its leader: the first of the vertices that lie there. A *collapse*
//! removes a point by moving it onto a neighbour. No vertex is ever made or changed, so the result is a subset of
//! the input, and whatever a vertex carries stays exact.
//!
//! `levels` drives the work to each goal, in `rounds`: each cuts what is left into blocks, and gives every block to a
//! `collapser` on some thread. `quadric` prices a collapse and `queue` orders them. `fans` holds a block's connectivity
//! and says which collapses keep it whole, `flips` which keep each triangle's side, and `bound` which stay within an
//! error. `sides` chooses the points that a tile's border keeps, and `swaps` improves how the last points are joined.
//! `links` is the connectivity of the fine mesh, over which `trails` follow the coarse edges.

mod bound;
mod collapser;
mod fans;
mod flips;
mod levels;
mod links;
mod quadric;
mod queue;
mod rounds;
mod sides;
mod swaps;
#[cfg(test)]
mod tests;
mod trails;

pub use levels::{FineMesh, LevelGoal, Simplified, simplify};
