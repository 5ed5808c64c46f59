//! Shades each vertex of a dense mesh once, and takes derivatives from the *ring* of triangles round it.
//!
//! A patch of one triangle has half a vertex of its own, but fills 16 lanes of a grid, or 48 with two derivatives in a
//! row. Here the shader comes in passes that read no neighbours instead, and `arrays` hold what they load and store at
//! each vertex. Between two passes, `derivatives` are summed over the triangles. `neighbours` completes the rings that
//! are open, and knows the twins. `run` drives it.

mod arrays;
mod derivatives;
mod neighbours;
mod run;

pub use neighbours::{Rings, ghost_count, is_dense};
pub use run::shade;
