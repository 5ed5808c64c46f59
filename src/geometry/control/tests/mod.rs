//! Tests of control meshes by themselves. Those that need dicing are in `geometry/tests`.

mod choosing;
mod exact;
mod joining;
mod normals;
mod origins;
mod projections;
mod shapes;
mod subdivision;
