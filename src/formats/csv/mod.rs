//! Tables with a row for each point.
//!
//! `read` finds a table's `dialect`, and takes its `rows`. `write` is the way out.

mod dialect;
mod read;
mod rows;
mod write;

pub use read::{parse, parse_places};
pub use write::write;
