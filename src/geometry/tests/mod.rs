//! Tests of the whole room, through its interface. `support` has a small shader and measures of meshes.

mod dicing;
mod fields;
mod held;
mod input;
mod limit_surface;
mod support;
mod together;
mod watertight;
