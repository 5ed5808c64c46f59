//! OpenEXR: linear floats. Unlike `image`, the `exr` crate reads layers and the one-channel files that hold heights.

mod read;
mod write;

pub use read::decode;
pub use write::{write, write_data};
