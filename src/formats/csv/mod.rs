//! Tables with a row for each point.

mod layout;
mod read;
mod rows;
mod write;

pub use read::parse;
pub use write::write;
