//! Runs RenderMan-style displacement shaders on meshes.
//!
//! Compile a [`Shader`], load or build a [`Mesh`], and put the two in a [`Job`], which gives a [`Displaced`] mesh or a
//! [`Picture`], or each frame of an [`Animation`]. A job takes every key of a shot, or a whole shot or RIB scene, and its
//! files are those of `rumple run`. The same input gives the same bytes on every machine.
//!
//! ```
//! use rumple::{Job, Mesh, Shader};
//!
//! let shader = Shader::compile("displacement swell(float Km = 0) { P += Km * N; N = calculatenormal(P); }")?;
//! let ball = Mesh::primitive("sphere", 2.0)?;
//! let swollen = Job::new(&shader, &ball).param("Km", &[0.5]).dice(16).displace()?;
//!
//! for [x, y, z] in swollen.positions() {
//!     let radius = (x * x + y * y + z * z).sqrt();
//!     assert!((radius - 1.5).abs() < 1e-5);
//! }
//! # Ok::<(), rumple::Error>(())
//! ```

#![deny(unsafe_code)]
#![warn(missing_docs)]
// Other modules hold a little that only the viewer or the language server calls.
#![cfg_attr(
    not(all(feature = "view", feature = "lsp")),
    allow(dead_code, unused_imports)
)]

// The code that pest generates names it.
extern crate alloc;

mod api;
mod asset;
mod emit;
mod evaluator;
mod formats;
mod geometry;
mod language;
mod pipeline;
mod render;
mod scene;
mod support;
mod tools;

pub use api::{
    Animation, BakedMap, Compiler, DetailLevel, Displaced, DisplacedObject, Job, Mesh, Message,
    Monitor, Per, Picture, Shader, TestOutcome,
};
pub use pipeline::ParameterInfo;
pub use support::error::{Error, ErrorKind, Result};
#[doc(hidden)]
pub use tools::cli;
#[cfg(any(test, fuzzing))]
pub use tools::fuzzing;
