//! Pictures of meshes.
//!
//! `screen` projects vertices to a fixed-point grid of samples and clips what falls off it, `runs` groups neighbouring
//! triangles and hands them out to tiles, and `tile` fills them. `rasterize` averages the samples into a [`Picture`];
//! `depth_map` keeps their depths instead, and `shadow` chooses where such maps are needed.

mod camera;
mod depth_map;
mod film;
mod object;
mod picture;
mod rasterize;
mod runs;
mod screen;
mod shadow;
#[cfg(test)]
mod tests;
mod tile;

pub use camera::{Camera, Projection};
pub use film::{Encoding, Exposure, Film, FilterShape, PixelFilter, Quantize};
pub use object::Sides;
pub use picture::{Picture, linear_from_srgb, srgb8_from_linear};
pub use rasterize::rasterize;
pub use shadow::{ShadowLight, ShadowMap};
