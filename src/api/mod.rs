//! The public library: thin types over the stages, which stay private.
//!
//! A `shader` and a `mesh` go into a `job`, which gives a `picture`, or a `displaced` frame for each step of an
//! `animation`. `assets` are the parts of such a frame, and `testing` holds it against a reference. A `monitor` hears
//! and stops any of this, and `inputs` notices a file that has changed since a result was made of it.

mod animation;
mod assets;
mod displaced;
mod inputs;
mod job;
mod mesh;
mod monitor;
mod picture;
mod shader;
mod testing;

pub use animation::Animation;
pub use assets::{BakedMap, DetailLevel, DisplacedObject};
pub use displaced::Displaced;
pub use job::Job;
pub use mesh::{Mesh, Per};
pub use monitor::{Message, Monitor};
pub use picture::Picture;
pub use shader::{Compiler, Shader};
pub use testing::TestOutcome;
