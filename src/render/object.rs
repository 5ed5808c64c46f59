//! What the rasterizer is given to draw.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sides {
    #[default]
    Both,
    /// Only the triangles that are counter-clockwise seen from the eye.
    Front,
}
