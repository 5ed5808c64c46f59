//! From world space to a fixed-point grid of samples.

use glam::{DMat4, DVec3, DVec4, Vec3};
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::simd::vectorized;

/// Coordinates are in 256ths of a sample, and samples lie at the whole numbers.
pub const FRACTION_BITS: u32 = 8;
pub const ONE: i32 = 1 << FRACTION_BITS;
/// Coordinates within this keep edge functions within an `i64`.
const GUARD: f64 = (1 << 29) as f64;
/// Adding this leaves the nearest whole number in the low bits of the sum.
const ROUNDER: f64 = (3_u64 << 51) as f64;
/// The least `w` that is drawn. Depth is a float of `1 / w`, so a close plane costs no precision.
const NEAR: f64 = 1e-7;

/// Vertices in one parallel job.
const JOB: usize = 1 << 12;

#[derive(Clone, Copy, Debug, bytemuck::Zeroable)]
pub struct ScreenPoint {
    pub x: i32,
    pub y: i32,
    /// `z / w`: linear across the screen, and greater for what is nearer.
    pub nearness: f32,
}

impl ScreenPoint {
    /// The `x` of a point that needs clipping. Its `y` has a bit for each plane that it is beyond.
    const OFF_GRID: i32 = i32::MIN;

    #[inline(always)]
    fn snap(point: DVec4) -> Self {
        let scale = 1.0 / point.w;
        let round = |value: f64| (value * scale + ROUNDER).to_bits() as i32;
        Self {
            x: round(point.x),
            y: round(point.y),
            nearness: (point.z * scale) as f32,
        }
    }

    pub fn is_on_grid(self) -> bool {
        self.x != Self::OFF_GRID
    }

    pub fn planes_beyond(self) -> i32 {
        if self.is_on_grid() { 0 } else { self.y }
    }
}

/// How far inside each clipping plane a point is.
fn clearances(point: DVec4) -> [f64; 5] {
    let guard = GUARD * point.w;
    [
        point.w - NEAR,
        guard + point.x,
        guard - point.x,
        guard + point.y,
        guard - point.y,
    ]
}

#[inline(always)]
fn project(world_to_grid: &DMat4, positions: &[Vec3], points: &mut [ScreenPoint]) {
    let (matrix, mut are_on_grid) = (*world_to_grid, true);
    let is_on_grid =
        |at: DVec4| (at.w >= NEAR) & (at.x.abs() <= GUARD * at.w) & (at.y.abs() <= GUARD * at.w);
    // With no branch, this loop is vectorized.
    for (point, position) in points.iter_mut().zip(positions) {
        let at = matrix * position.as_dvec3().extend(1.0);
        are_on_grid &= is_on_grid(at);
        *point = ScreenPoint::snap(at);
    }
    for (point, position) in points
        .iter_mut()
        .zip(positions)
        .take_while(|_| !are_on_grid)
    {
        let at = matrix * position.as_dvec3().extend(1.0);
        if !is_on_grid(at) {
            let planes = clearances(at)
                .iter()
                .fold(0, |bits, &inside| bits << 1 | i32::from(inside < 0.0));
            *point = ScreenPoint {
                x: ScreenPoint::OFF_GRID,
                y: planes,
                nearness: 0.0,
            };
        }
    }
}

/// A corner of a clipped triangle.
pub struct ClippedCorner {
    pub point: ScreenPoint,
    /// Of the corners of the whole triangle.
    pub weights: Vec3,
}

/// A mesh's vertices, projected.
pub struct Screen<'a> {
    /// In samples.
    pub size: [i32; 2],
    pub points: Vec<ScreenPoint>,
    positions: &'a [Vec3],
    world_to_grid: DMat4,
}

impl<'a> Screen<'a> {
    pub fn new(world_to_clip: DMat4, size: [i32; 2], positions: &'a [Vec3]) -> Self {
        let [half_width, half_height] = size.map(|samples| f64::from(samples) * f64::from(ONE / 2));
        let half_sample = f64::from(ONE / 2);
        let centre = DVec4::new(
            half_width - half_sample,
            half_height - half_sample,
            0.0,
            1.0,
        );
        let world_to_grid = DMat4::from_cols(
            DVec4::X * half_width,
            DVec4::NEG_Y * half_height,
            DVec4::Z,
            centre,
        ) * world_to_clip;
        let mut points = bytemuck::zeroed_vec(positions.len());
        points
            .par_chunks_mut(JOB)
            .zip(positions.par_chunks(JOB))
            .for_each(|(points, positions)| {
                vectorized(
                    #[inline(always)]
                    || project(&world_to_grid, positions, points),
                );
            });
        Self {
            size,
            points,
            positions,
            world_to_grid,
        }
    }

    pub fn corners(&self, [a, b, c]: [u32; 3]) -> [ScreenPoint; 3] {
        [
            self.points[a as usize],
            self.points[b as usize],
            self.points[c as usize],
        ]
    }

    /// The convex part of a triangle that lies on the grid.
    pub fn clip(&self, triangle: [u32; 3]) -> SmallVec<[ClippedCorner; 8]> {
        let project = |vertex: u32| {
            self.world_to_grid * self.positions[vertex as usize].as_dvec3().extend(1.0)
        };
        let mut polygon: SmallVec<[(DVec4, DVec3); 8]> =
            triangle.map(project).into_iter().zip(DVec3::AXES).collect();
        for plane in 0..5 {
            let clearance = |corner: &(DVec4, DVec3)| clearances(corner.0)[plane];
            let mut kept = SmallVec::new();
            for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                let starts_inside = clearance(from) >= 0.0;
                if starts_inside {
                    kept.push(*from);
                }
                if starts_inside != (clearance(to) >= 0.0) {
                    // Always from the inside, so that both triangles at an edge cut it at the same point.
                    let (inside, outside) = if starts_inside {
                        (from, to)
                    } else {
                        (to, from)
                    };
                    let share = clearance(inside) / (clearance(inside) - clearance(outside));
                    kept.push((
                        inside.0.lerp(outside.0, share),
                        inside.1.lerp(outside.1, share),
                    ));
                }
            }
            polygon = kept;
        }
        let corner = |&(point, weights): &(DVec4, DVec3)| {
            // Rounding can leave a cut a little beyond its plane.
            let w = point.w.max(NEAR / 2.0);
            let [x, y] = [point.x, point.y].map(|value| value.max(-GUARD * w).min(GUARD * w));
            ClippedCorner {
                point: ScreenPoint::snap(DVec4::new(x, y, point.z, w)),
                weights: weights.as_vec3(),
            }
        };
        polygon
            .iter()
            .filter(|(point, _)| point.is_finite())
            .map(corner)
            .collect()
    }
}

/// A rectangle of samples, both ends included.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        left: i32::MAX,
        top: i32::MAX,
        right: i32::MIN,
        bottom: i32::MIN,
    };

    pub fn sized(left: i32, top: i32, [width, height]: [i32; 2]) -> Self {
        Self {
            left,
            top,
            right: left + width - 1,
            bottom: top + height - 1,
        }
    }

    /// The samples within the box round a triangle.
    pub fn of_triangle([a, b, c]: [ScreenPoint; 3]) -> Self {
        Self::within(
            a.x.min(b.x).min(c.x),
            a.y.min(b.y).min(c.y),
            a.x.max(b.x).max(c.x),
            a.y.max(b.y).max(c.y),
        )
    }

    pub fn of_disc(centre: ScreenPoint, radius: i32) -> Self {
        Self::within(
            centre.x - radius,
            centre.y - radius,
            centre.x + radius,
            centre.y + radius,
        )
    }

    fn within(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        let (ceil, floor) = (
            |at: i32| (at + ONE - 1) >> FRACTION_BITS,
            |at: i32| at >> FRACTION_BITS,
        );
        Self {
            left: ceil(left),
            top: ceil(top),
            right: floor(right),
            bottom: floor(bottom),
        }
    }

    pub fn is_empty(self) -> bool {
        (self.left > self.right) | (self.top > self.bottom)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn width(self) -> i32 {
        self.right - self.left + 1
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top + 1
    }
}
