//! Tables with a row for each point.

mod read;
mod write;

pub use read::parse;
pub use write::write;
