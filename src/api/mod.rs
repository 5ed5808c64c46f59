//! The public library: thin types over the stages, which stay private.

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
