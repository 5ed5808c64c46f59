//! The front end for shot files and flags, which say the same things in two spellings.
//!
//! `description` is the [`Shot`], and how it becomes a scene. `object_keys` are those that each object may have,
//! and `test_keys` those of `[test]`. `file` reads a shot from TOML, and `keywords` from a program's values.

mod description;
mod file;
mod keywords;
mod object_keys;
mod test_keys;

pub(super) use description::home_of;
pub use description::{Preprocessor, Shot};
pub use object_keys::{ObjectKeys, ShaderKeys};
pub use test_keys::{PointCheck, TestSettings};
