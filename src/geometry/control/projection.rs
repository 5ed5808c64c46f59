//! Texture coordinates for a mesh that has none.

use std::f64::consts::{PI, TAU};

use bytemuck::Zeroable;
use glam::{DMat3, DMat4, DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use super::SurfaceOptions;
use super::axis::{self, Triangle};
use super::placement::Placement;
use crate::geometry::shares;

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
    /// From the world to the space that is projected in, unless that is the world,
    to_local: Option<DMat4>,
    /// and the same for normals.
    normal_to_local: DMat3,
    centre: DVec3,
    extent: DVec3,
}

/// Where a flat projection sees a face from.
#[derive(Clone, Copy, PartialEq, Eq, Zeroable)]
pub struct ViewSide {
    axis: u8,
    is_negative: bool,
}

/// What a projection chooses once for a whole face, so that its seams follow edges.
pub enum FaceChart {
    /// The gradients of `s` and `t`.
    Flat([DVec3; 2]),
    /// An `s` inside the face.
    Round(f64),
}

impl Projector {
    /// With no choice made, a sheet gets a planar projection and anything else a box.
    ///
    /// A projection that the user chose is made in the world. One that was not moves with the mesh, unless the
    /// placement stands the mesh on another of its axes, as it does for a part that was drawn with Z up.
    pub fn new(
        options: SurfaceOptions,
        placement: &Placement,
        world: impl Iterator<Item = Vec3>,
    ) -> Self {
        let is_in_world = options.projection.is_some() || stands_on_another_axis(placement);
        let space = match is_in_world {
            true => &Placement::NONE,
            false => placement,
        };
        let mut projector = Self {
            projection: Projection::Planar,
            to_local: (!space.is_identity()).then_some(space.to_object),
            normal_to_local: DMat3::from_mat4(space.to_world).transpose(),
            centre: DVec3::ZERO,
            extent: DVec3::ZERO,
        };
        projector.measure(world);
        let extent = projector.extent;
        let middle = extent.element_sum() - extent.min_element() - extent.max_element();
        let is_sheet = extent.min_element() <= 0.25 * middle;
        let fitting = if is_sheet {
            Projection::Planar
        } else {
            Projection::Box
        };
        projector.projection = options.projection.unwrap_or(fitting);
        projector
    }

    fn measure(&mut self, world: impl Iterator<Item = Vec3>) {
        let mut low = DVec3::INFINITY;
        let mut high = DVec3::NEG_INFINITY;
        for point in world.map(|point| apply(&self.to_local, point.as_dvec3())) {
            low = low.min(point);
            high = high.max(point);
        }
        self.centre = (low + high) / 2.0;
        self.extent = high - low;
    }

    /// Moves a cylindrical projection in the world onto the axis of the part. Returns a note if that is not along Y.
    pub fn wrap_round_axis(
        &mut self,
        triangles: &[Triangle],
        world: impl Iterator<Item = Vec3>,
    ) -> Option<String> {
        let (name, turn) = axis::AXES[axis::direction(triangles)];
        self.to_local = Some(DMat4::from_mat3(turn));
        self.normal_to_local = turn;
        self.measure(world);
        let size = self.extent.xz().max_element();
        if let Some(centre) = axis::centre(triangles, turn, self.centre.xz(), size) {
            self.centre = DVec3::new(centre.x, self.centre.y, centre.y);
        }
        (name != 'Y').then(|| {
            format!(
                "the mesh is round about {name}, so the cylindrical projection goes round {name}"
            )
        })
    }

    pub fn is_linear(&self) -> bool {
        matches!(self.projection, Projection::Planar | Projection::Box)
    }

    /// For the face that has this point inside it, and this normal.
    pub fn chart(&self, inside: DVec3, normal: DVec3) -> FaceChart {
        if self.is_linear() {
            self.flat_chart(self.side(normal))
        } else {
            FaceChart::Round(turn(self.local(inside)).unwrap_or(0.5))
        }
    }

    /// The chart of every face, if they all have the same.
    pub fn one_chart(&self) -> Option<FaceChart> {
        (self.projection == Projection::Planar).then(|| self.chart(DVec3::ZERO, DVec3::Y))
    }

    /// The side of each of some faces, if the projection is flat.
    pub fn sides(&self, normals: &[Vec3]) -> Vec<ViewSide> {
        if !self.is_linear() {
            return Vec::new();
        }
        shares::tabulate(normals.len(), |face| self.side(normals[face].as_dvec3()))
    }

    #[inline]
    fn side(&self, normal: DVec3) -> ViewSide {
        if self.projection == Projection::Box {
            let normal = self.normal_to_local * normal;
            let axis = normal.abs().max_position();
            let is_negative = normal[axis] < 0.0;
            return ViewSide {
                axis: axis as u8,
                is_negative,
            };
        }
        let is_level = self.extent.y <= self.extent.min_element();
        ViewSide {
            axis: if is_level {
                1
            } else {
                self.extent.min_position() as u8
            },
            is_negative: false,
        }
    }

    pub fn flat_chart(&self, side: ViewSide) -> FaceChart {
        let [s, t] = VIEWS[usize::from(side.axis)];
        let gradient = |direction: DVec3| {
            let length = match self.projection {
                Projection::Box => self.extent.max_element(),
                _ => direction.dot(self.extent).abs(),
            };
            direction * if length > 0.0 { 1.0 / length } else { 0.0 }
        };
        FaceChart::Flat([gradient(if side.is_negative { -s } else { s }), gradient(t)])
    }

    #[inline]
    pub fn st(&self, world: DVec3, chart: &FaceChart) -> Vec2 {
        let inside = match *chart {
            FaceChart::Flat(gradients) => return self.flat_st(world, gradients),
            FaceChart::Round(inside) => inside,
        };
        let point = self.local(world);
        let s = turn(point).map_or(inside, |s| s + libm::round(inside - s));
        let t = match self.projection {
            Projection::Spherical => libm::atan2(point.y, point.with_y(0.0).length()) / PI,
            _ if self.extent.y > 0.0 => point.y / self.extent.y,
            _ => 0.0,
        };
        DVec2::new(s, t + 0.5).as_vec2()
    }

    #[inline]
    pub fn flat_st(&self, world: DVec3, [s, t]: [DVec3; 2]) -> Vec2 {
        let point = self.local(world);
        (DVec2::new(s.dot(point), t.dot(point)) + 0.5).as_vec2()
    }

    #[inline]
    fn local(&self, world: DVec3) -> DVec3 {
        apply(&self.to_local, world) - self.centre
    }
}

/// Whether the placement takes axes to axes, and another than Y points up.
fn stands_on_another_axis(placement: &Placement) -> bool {
    let axes = DVec3::AXES.map(|axis| placement.vector(axis).normalize_or_zero());
    let are_square = axes
        .iter()
        .all(|axis| axis.abs().max_element() > 1.0 - 1e-6);
    are_square && axes[1].y.abs() < 0.5
}

#[inline]
fn apply(matrix: &Option<DMat4>, point: DVec3) -> DVec3 {
    match matrix {
        Some(matrix) => (*matrix * point.extend(1.0)).truncate(),
        // A -0 would put the point on the other side of a seam.
        None => point + 0.0,
    }
}

/// From 0 to 1 round the Y axis, starting at -Z as the primitives do; nothing on the axis.
fn turn(point: DVec3) -> Option<f64> {
    (point.x != 0.0 || point.z != 0.0).then(|| libm::atan2(point.x, point.z) / TAU + 0.5)
}
