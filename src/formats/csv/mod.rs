//! Tables with a row for each point.

mod dialect;
mod read;
mod rows;
mod write;

pub use read::{parse, parse_places};
pub use write::write;
