//! Runs shaders on batches of vertices.
//!
//! `specialize` walks the typed tree once for a frame: it computes all that is uniform, and leaves a tree of vector
//! steps. `plan` gives those their registers, and `machine` walks them for each batch. `executable` is the whole, built
//! from the `instance`s of shaders; `log` words what it finds, `origin` traces a NaN, and `profile` times lines.

mod executable;
mod instance;
mod log;
mod machine;
mod origin;
mod plan;
mod profile;
mod specialize;

pub use executable::{Executable, Listing};
pub use instance::{Alpha, Conditions, Instance, Light, Look, Material, Setting};
pub use log::{Log, Messages};
pub use profile::Profile;
pub use specialize::Output;
