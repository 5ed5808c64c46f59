//! The public library: thin types over the stages, which stay private.
//!
//! A `shader` and a `mesh` go into a `job`, which gives a `displaced` mesh or a `picture`.

mod displaced;
mod job;
mod mesh;
mod picture;
mod shader;

pub use displaced::Displaced;
pub use job::Job;
pub use mesh::Mesh;
pub use picture::Picture;
pub use shader::{Compiler, Shader};
