//! What geometry and the evaluator agree on about a batch of vertices, so that neither needs the other.
//!
//! Geometry writes each `field` before a shader runs, and reads the `settled` results after it. `cancel`
//! stops a run between two batches.

mod cancel;
mod field;
mod settled;

pub use cancel::Cancel;
pub use field::{Field, FieldSet};
pub use settled::Settled;
