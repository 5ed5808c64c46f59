//! Writes a GLB.
//!
//! `file` lays out the JSON and the data, and `contents` fills it with models. A model is either `plain`, a node of
//! its own, or came from glTF and is `restored`: `import` copies its file, and `rebuild` makes the primitives that
//! changed. `material` serves both. `morph` animates by a target for each frame, and `bones` by a skin.

mod bones;
mod contents;
mod file;
mod import;
mod material;
mod morph;
mod plain;
mod rebuild;
mod restored;

pub use contents::write;
pub use morph::MorphAnimation;
