//! glTF 2 and its binary form, GLB.
//!
//! `document` finds the numbers in a file, `scene` walks its nodes and `primitive` joins their meshes into one.
//! `write` lays out and fills a GLB, which `morph` extends by a target for each frame.

mod document;
mod morph;
mod primitive;
mod scene;
mod write;

pub use morph::MorphAnimation;
pub use scene::parse;
pub use write::write;
