//! The stage that shades and draws one frame.
//!
//! `frame` is the whole. It finds where the `lights` are, colours each object with its shaders in `surfaces` or in
//! `false_color`, rasterizes them over the `background`, and then runs the `imager` or adds a `legend`. `kinds`
//! specializes the surface shaders. `points` runs a shader on what is not a grid: pixels, or the `vertices` of displaced
//! meshes.

mod background;
mod false_color;
mod frame;
mod imager;
mod kinds;
mod legend;
mod lights;
mod points;
mod surfaces;
mod vertices;

pub use false_color::heat;
pub use frame::{Drawn, Lighting, draw, look_of};
