//! The stage that follows the shaders of a frame at one place.
//!
//! `spot` finds the vertex that the user means, `batch` copies out the grid that holds it, and `follow` runs the
//! evaluator's probe on that copy. `defaults` probes a shader for the values of its parameters.

mod batch;
#[cfg(feature = "view")]
mod defaults;
mod follow;
mod spot;

#[cfg(feature = "view")]
pub use defaults::parameter_values;
pub use follow::{Probed, probe};
pub use spot::Spot;
