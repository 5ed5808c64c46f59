//! The stage that follows the shaders of a frame at one place.
//!
//! `spot` finds the vertex that the user means, `batch` copies out the grid that holds it, and `follow` runs the
//! evaluator's probe on that copy.

mod batch;
mod follow;
mod spot;

pub use follow::{Probed, probe};
pub use spot::Spot;
