//! The stage that shades and draws one frame.

mod false_color;
mod lights;
mod picture;

pub use false_color::heat;
pub use picture::{Drawn, Lighting, draw};
