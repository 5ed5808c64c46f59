//! Texture coordinates for a mesh that has none. They are made in object space, so they move with the mesh.

use std::f64::consts::{PI, TAU};

use glam::{DMat4, DVec2, DVec3, Vec2};

use super::cage::Placement;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Projection {
    Planar,
    Cylindrical,
    Spherical,
    Box,
}

/// The directions of `s` and `t`, seen from +X, +Y and +Z.
const VIEWS: [[DVec3; 2]; 3] = [
    [DVec3::NEG_Z, DVec3::Y],
    [DVec3::X, DVec3::NEG_Z],
    [DVec3::X, DVec3::Y],
];

#[derive(Clone, Debug)]
pub struct Projector {
    pub projection: Projection,
    placement: Placement,
    centre: DVec3,
    extent: DVec3,
}

/// What a projection chooses once for a whole face, so that its seams follow edges.
pub struct Chart {
    /// For flat projections, the gradients of `s` and `t`.
    axes: [DVec3; 2],
    /// For round ones, an `s` inside the face.
    turn: f64,
}

impl Projector {
    /// With no choice made, a sheet gets a planar projection and anything else a box.
    pub fn new(
        choice: Option<Projection>,
        placement: Placement,
        world: impl Iterator<Item = DVec3>,
    ) -> Self {
        let (low, high) = world.fold(
            (DVec3::INFINITY, DVec3::NEG_INFINITY),
            |(low, high), point| {
                let point = apply(&placement.to_object, point);
                (low.min(point), high.max(point))
            },
        );
        let extent = high - low;
        let middle = extent.element_sum() - extent.min_element() - extent.max_element();
        let fitting = if extent.min_element() <= 0.25 * middle {
            Projection::Planar
        } else {
            Projection::Box
        };
        Self {
            projection: choice.unwrap_or(fitting),
            placement,
            centre: (low + high) / 2.0,
            extent,
        }
    }

    pub fn is_linear(&self) -> bool {
        matches!(self.projection, Projection::Planar | Projection::Box)
    }

    pub fn chart(&self, inside: DVec3, normal: DVec3) -> Chart {
        let over = |length: f64| if length > 0.0 { 1.0 / length } else { 0.0 };
        let axes = if self.projection == Projection::Box {
            let normal = (self.placement.to_world.transpose() * normal.extend(0.0)).truncate();
            let axis = normal.abs().max_position();
            let [s, t] = VIEWS[axis];
            [s * normal[axis].signum(), t]
                .map(|direction| direction * over(self.extent.max_element()))
        } else {
            let thinnest = if self.extent.y <= self.extent.min_element() {
                1
            } else {
                self.extent.min_position()
            };
            VIEWS[thinnest].map(|direction| direction * over(direction.dot(self.extent).abs()))
        };
        Chart {
            axes,
            turn: if self.is_linear() {
                0.0
            } else {
                turn(self.local(inside)).unwrap_or(0.5)
            },
        }
    }

    pub fn st(&self, world: DVec3, chart: &Chart) -> Vec2 {
        let point = self.local(world);
        if self.is_linear() {
            return (DVec2::from(chart.axes.map(|axis| axis.dot(point))) + 0.5).as_vec2();
        }
        let s = turn(point).map_or(chart.turn, |s| s + libm::round(chart.turn - s));
        let t = match self.projection {
            Projection::Spherical => libm::atan2(point.y, point.with_y(0.0).length()) / PI,
            _ if self.extent.y > 0.0 => point.y / self.extent.y,
            _ => 0.0,
        };
        DVec2::new(s, t + 0.5).as_vec2()
    }

    fn local(&self, world: DVec3) -> DVec3 {
        apply(&self.placement.to_object, world) - self.centre
    }
}

fn apply(matrix: &DMat4, point: DVec3) -> DVec3 {
    (*matrix * point.extend(1.0)).truncate()
}

/// From 0 to 1 round the Y axis, starting at -Z as the primitives do; nothing on the axis.
fn turn(point: DVec3) -> Option<f64> {
    (point.x != 0.0 || point.z != 0.0).then(|| libm::atan2(point.x, point.z) / TAU + 0.5)
}
