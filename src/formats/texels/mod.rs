//! Reads pictures as data: no gamma is undone and no precision lost.
//!
//! `detect` finds a file's format. `common` reads those that the `image` crate decodes, with `hdr` for one header,
//! and `orientation` turns the result upright. `faults` words what is refused, and `wrap` is what lies beyond an edge.

mod common;
mod detect;
mod faults;
mod hdr;
mod orientation;
mod wrap;

pub(super) use common::scaled;
pub use detect::{decode_picture, read_picture};
pub(super) use faults::{Decoded, PICTURE_BYTES, check_size, damaged, unsupported};
pub(super) use orientation::Orientation;
pub use wrap::Wrap;

/// The pixels of a picture that was read from a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texels {
    pub width: usize,
    pub height: usize,
    /// From 1 to 4, as in the file.
    pub channels: usize,
    /// Interleaved, top row first, with integers scaled so that the greatest is 1. A void in the data is NaN.
    pub values: Vec<f32>,
    /// Whether the file holds floats, and so linear light.
    pub is_float: bool,
    /// Along `s` and `t`, where the file says.
    pub wraps: [Option<Wrap>; 2],
}
