//! Runs a shader over the diced surface, and welds what comes out.
//!
//! `jobs` shares the patches out among threads and packs them, as `tile`s of lanes, into batches. `fill` and `points`
//! write a batch's fields for a `shader`, `run` drives it, and `weld` takes the results to their vertices. `displace`
//! makes a mesh of them, with its `health`.

mod displace;
mod fill;
mod health;
mod jobs;
mod points;
mod run;
mod shader;
mod tile;
mod weld;

pub use displace::Displaced;
pub use health::Health;
pub use shader::{BATCH_LANES, BatchShader, Needs, Outputs};
