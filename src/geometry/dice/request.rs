//! How finely to dice.

use glam::{Mat4, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dicing {
    /// Every edge of the mesh is cut into so many.
    Rate(u32),
    /// The spacing of the vertices along edges and along the rows and columns of a lattice, at most, before
    /// displacement. A diagonal is longer.
    Edge(f32),
    Camera(View),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct View {
    /// What is seen has `x` and `y` within `w`. In perspective `w` grows with the depth, and otherwise it is constant.
    pub world_to_clip: Mat4,
    /// The same for what the shader gives, since the mesh may have been moved after it was laid out.
    pub result_to_clip: Mat4,
    pub eye: Vec3,
    pub size: [u32; 2],
    /// In perspective, at a depth of 1.
    pub pixels_per_unit: f32,
    pub micropolygon_pixels: f32,
    /// How far displacement may move the surface, in world units.
    pub bound: f32,
    /// Micropolygons grow until there are no more vertices than this.
    pub max_vertices: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// More are refused.
    pub max_vertices: u64,
    /// Micropolygons grow until there are no more triangles than this.
    pub max_triangles: Option<u64>,
}
