//! The parts of a control mesh.

use bytemuck::Zeroable;
use glam::{DVec2, DVec3, Vec2, Vec3};

use super::handles::{Handle, PointId, WedgeId};

/// The corners round a point that agree in everything.
#[derive(Clone, Copy, Debug)]
pub struct Wedge {
    pub point: PointId,
    /// The first wedge that differs from this one at most by a texture seam or an attribute.
    pub smooth: WedgeId,
    pub normal: Vec3,
    pub st: Vec2,
}

/// A triangle, whose fourth wedge is [`Handle::NONE`], or a quad; counter-clockwise.
#[derive(Clone, Copy, Debug, Zeroable)]
pub struct Face(pub [WedgeId; 4]);

impl Face {
    pub fn triangle([a, b, c]: [WedgeId; 3]) -> Self {
        Self([a, b, c, WedgeId::NONE])
    }

    pub fn wedges(&self) -> &[WedgeId] {
        &self.0[..if self.is_triangle() { 3 } else { 4 }]
    }

    pub fn is_triangle(&self) -> bool {
        self.0[3] == WedgeId::NONE
    }

    /// The wedges at the start and the end of each side.
    pub fn sides(&self) -> impl Iterator<Item = [WedgeId; 2]> {
        let wedges = self.wedges();
        let ends = wedges[1..].iter().chain(&wedges[..1]);
        wedges.iter().zip(ends).map(|(&from, &to)| [from, to])
    }

    /// Where the corners are in the face's own square.
    pub fn corner_places(&self) -> &'static [DVec2] {
        if self.is_triangle() {
            &[DVec2::ZERO, DVec2::X, DVec2::Y]
        } else {
            &[DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y]
        }
    }

    /// Where the centre is in the face's own square.
    pub fn centre(&self) -> DVec2 {
        DVec2::splat(if self.is_triangle() { 1.0 / 3.0 } else { 0.5 })
    }

    pub fn blend(&self, value: impl Fn(WedgeId) -> Vec3) -> Bilinear {
        let [a, b, c] = [0, 1, 2].map(|corner| value(self.0[corner]).as_dvec3());
        Bilinear(if self.is_triangle() {
            [a, b, c, b + c - a]
        } else {
            [a, b, value(self.0[3]).as_dvec3(), c]
        })
    }
}

/// Values at (0, 0), (1, 0), (0, 1) and (1, 1).
#[derive(Clone, Copy, Debug)]
pub struct Bilinear(pub [DVec3; 4]);

impl Bilinear {
    pub fn at(&self, uv: DVec2) -> DVec3 {
        let [a, b, c, d] = self.0;
        let near = a + (b - a) * uv.x;
        let far = c + (d - c) * uv.x;
        near + (far - near) * uv.y
    }

    pub fn tangents(&self, uv: DVec2) -> [DVec3; 2] {
        let [a, b, c, d] = self.0;
        let twist = (d - c) - (b - a);
        [b - a + twist * uv.y, c - a + twist * uv.x]
    }
}
