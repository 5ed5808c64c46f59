//! The front end for shot files and flags, which say the same things in two spellings.
//!
//! `description` is the [`Shot`], and how it becomes a scene. `object_keys` are those that each object may have,
//! and `test_keys` those of `[test]`. `file` reads a shot from TOML, with `sections` and `values`.

mod description;
mod file;
mod object_keys;
mod sections;
mod test_keys;
mod values;

pub use description::{SceneKeys, Shot};
pub use object_keys::{ObjectKeys, ShaderKeys, Table, set};
pub use test_keys::{PointCheck, TestSettings};
pub use values::{Named, one_or_more};
