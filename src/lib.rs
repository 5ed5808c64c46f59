//! Runs RenderMan-style displacement shaders on meshes.

#![deny(unsafe_code)]

mod builtins;
#[doc(hidden)]
pub mod cli;
mod error;
mod eval;
mod files;
mod formats;
mod geometry;
mod graph;
mod lang;
mod limits;
mod render;
mod shot;
#[allow(unsafe_code)]
mod simd;

pub use error::{Error, ErrorKind, Result};
