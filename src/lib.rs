//! Runs RenderMan-style displacement shaders on meshes.

#![deny(unsafe_code)]

mod error;
mod files;
mod formats;
mod geometry;
mod lang;
mod limits;
mod render;
#[allow(unsafe_code)]
mod simd;

pub use error::{Error, ErrorKind, Result};
