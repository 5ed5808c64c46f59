//! The way that a coarse edge takes over the fine surface.
//!
//! The fine surface is cut by an upright plane through the edge's two ends, and the cut is followed from one of them to
//! the other. The *trail* is the list of fine edges that it crosses. It depends only on the two ends, so the triangles
//! on both sides of a coarse edge agree on it. Where on a fine edge it crosses is left open: in each frame, that is the
//! place nearest to the coarse edge.

use glam::{DVec3, Vec3};

use super::FineMesh;
use super::links::{Links, next, previous};

#[derive(Clone, Copy)]
pub struct Trails<'a> {
    pub links: &'a Links<'a>,
    rest: &'a [Vec3],
    /// The positions that are cut: those of the one frame, or else those at rest.
    guide: &'a [Vec3],
}

/// A point of the fine mesh, and which way is up there.
#[derive(Clone, Copy)]
pub struct TrailEnd {
    pub point: u32,
    up: Vec3,
}

/// How a trail leaves one end and reaches the other.
#[derive(Clone, Copy)]
pub enum Route {
    /// The ends are neighbours, and it is the fine edge between them.
    Direct,
    /// At each end, the edge that leaves it in the triangle that the trail passes through.
    Across([u32; 2]),
}

impl<'a> Trails<'a> {
    pub fn new(input: &FineMesh<'a>, links: &'a Links<'a>) -> Self {
        let guide = match input.frames {
            [only] => only,
            _ => input.rest,
        };
        Self {
            links,
            rest: input.rest,
            guide,
        }
    }

    pub fn end(&self, point: u32) -> TrailEnd {
        let [moved, rest] = [self.guide, self.rest].map(|positions| {
            let edges = self.links.leaving(point).iter();
            let normals = edges.map(|&edge| self.links.normal(edge, positions));
            normals.sum::<DVec3>().normalize_or_zero()
        });
        // Relief tilts a normal this way and that, and the one at rest steadies it, unless the whole mesh has turned.
        let up = (moved + rest * (2.0 * moved.dot(rest))).as_vec3();
        TrailEnd { point, up }
    }

    /// Calls `cross` with each edge on the way, which runs from the traveller's right to the left. There is no route if
    /// that says no, or if the cut leads off the mesh or back to the start.
    pub fn follow(
        &self,
        [start, end]: [TrailEnd; 2],
        mut cross: impl FnMut(u32) -> bool,
    ) -> Option<Route> {
        let links = self.links;
        let origin = self.guide[start.point as usize].as_dvec3();
        let offset = |point: u32| self.guide[point as usize].as_dvec3() - origin;
        let ahead = offset(end.point);
        let sideways = (start.up + end.up).as_dvec3().cross(ahead);

        // The plane leaves the start in two directions or more, and one leads to the end.
        let mut best = (0.0, None);
        for &edge in links.leaving(start.point) {
            let neighbours = [links.head(edge), links.tail(previous(edge))];
            if neighbours.contains(&end.point) {
                return Some(Route::Direct);
            }
            let [right, left] = [offset(neighbours[0]), offset(neighbours[1])];
            let sides = [right.dot(sideways), left.dot(sideways)];
            if (sides[0] > 0.0) != (sides[1] > 0.0) {
                let gain = right
                    .lerp(left, sides[0] / (sides[0] - sides[1]))
                    .dot(ahead);
                if gain > best.0 {
                    best = (gain, Some((edge, sides[1] > 0.0)));
                }
            }
        }
        let (first, left_is_above) = best.1?;
        let mut edge = next(first);
        while cross(edge) {
            let entered = links.opposite(edge)?;
            let tip = links.tail(previous(entered));
            if tip == end.point {
                return Some(Route::Across([first, previous(entered)]));
            } else if tip == start.point {
                break;
            }
            let is_left = (offset(tip).dot(sideways) > 0.0) == left_is_above;
            edge = std::hint::select_unpredictable(is_left, next(entered), previous(entered));
        }
        None
    }
}

/// A coarse edge in one frame.
pub struct Chord<'a> {
    positions: &'a [Vec3],
    start: DVec3,
    along: DVec3,
    /// Its product with a vector is the part of the chord that the vector spans.
    gauge: DVec3,
}

impl<'a> Chord<'a> {
    pub fn new(positions: &'a [Vec3], ends: [u32; 2]) -> Self {
        let start = positions[ends[0] as usize].as_dvec3();
        let along = positions[ends[1] as usize].as_dvec3() - start;
        Self {
            positions,
            start,
            along,
            gauge: along / along.length_squared().max(f64::MIN_POSITIVE),
        }
    }

    pub fn length_squared(&self) -> f64 {
        self.along.length_squared()
    }

    /// The squared distance to some place between two points: the nearest, or one that is nearly so.
    #[inline(always)]
    pub fn gap(&self, ends: [u32; 2]) -> f64 {
        let first = self.positions[ends[0] as usize].as_dvec3() - self.start;
        let side = self.positions[ends[1] as usize].as_dvec3() - self.start - first;
        let part = |numerator: f64, square: f64| {
            (numerator / (square + f64::MIN_POSITIVE)).clamp(0.0, 1.0)
        };
        let across = side - self.along * side.dot(self.gauge);
        let mut place = first + side * part(-first.dot(across), across.length_squared());
        let spanned = place.dot(self.gauge);
        let mut foot = self.along * spanned;
        if !(0.0..=1.0).contains(&spanned) {
            foot = self.along * spanned.clamp(0.0, 1.0);
            place = first + side * part((foot - first).dot(side), side.length_squared());
        }
        place.distance_squared(foot)
    }
}
