//! A bounding volume hierarchy over triangles, for finding the nearest one and those that may touch.
//!
//! It is written here because it is short, and because its answers must come in the same order on every machine.
//! The triangles are ordered so that each aligned run of 4, 8, 16... lies close together, and each run has a box.

use std::ops::Index;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::geometry::{Bounds, distance_squared_within, shares};
use crate::support::bulk::Bulk;

/// Triangles in the smallest run.
pub const LEAF: usize = 4;

pub struct TriangleTree<'a> {
    positions: &'a [Vec3],
    triangles: &'a [[u32; 3]],
    order: Vec<u32>,
    boxes: RunBoxes,
}

/// The boxes of the smallest runs, then those of pairs of them, and so on up to one box.
pub struct RunBoxes(pub(super) Vec<Vec<Bounds>>);

/// A run's level, and its number there.
pub type RunId = (usize, usize);

impl Index<RunId> for RunBoxes {
    type Output = Bounds;

    fn index(&self, (level, run): RunId) -> &Bounds {
        &self.0[level][run]
    }
}

impl RunBoxes {
    fn new(order: &[u32], of_triangle: impl Fn(u32) -> Bounds + Sync) -> Self {
        let mut leaves = vec![Bounds::EMPTY; order.len().div_ceil(LEAF)];
        shares::update(&mut leaves, |leaf, bounds| {
            let run = order[leaf * LEAF..].iter().take(LEAF);
            *bounds = run
                .map(|&one| of_triangle(one))
                .fold(*bounds, Bounds::union);
        });
        let mut levels = vec![leaves];
        while let Some(top) = levels.last().filter(|top| top.len() > 1) {
            let join = |pair: &[Bounds]| pair[0].union(pair[pair.len() - 1]);
            levels.push(top.chunks(2).map(join).collect());
        }
        Self(levels)
    }
}

/// The triangle that is nearest to a point.
#[derive(Clone, Copy, Debug)]
pub struct Nearest {
    pub triangle: u32,
    pub distance: f64,
}

impl<'a> TriangleTree<'a> {
    pub fn new(positions: &'a [Vec3], triangles: &'a [[u32; 3]]) -> Self {
        let corners = |triangle: u32| triangles[triangle as usize].map(|v| positions[v as usize]);
        let mut centres = Bulk::zeroed(triangles.len());
        shares::update(&mut centres, |triangle, centre: &mut Centre| {
            let [a, b, c] = corners(triangle as u32);
            let [x, y, z] = (a + b + c).to_array().map(in_order);
            *centre = [x, y, z, triangle as i32];
        });
        arrange(&mut centres);
        let order = shares::tabulate(centres.len(), |place| centres[place][3] as u32);
        Self {
            positions,
            triangles,
            boxes: RunBoxes::new(&order, |triangle| Bounds::of(corners(triangle))),
            order,
        }
    }

    /// Other boxes for the same runs, such as those of the triangles once they have moved.
    pub fn boxes(&self, of_triangle: impl Fn(u32) -> Bounds + Sync) -> RunBoxes {
        RunBoxes::new(&self.order, of_triangle)
    }

    pub fn position(&self, vertex: u32) -> Vec3 {
        self.positions[vertex as usize]
    }

    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles[triangle as usize].map(|vertex| self.positions[vertex as usize])
    }

    fn leaf(&self, index: usize) -> &[u32] {
        &self.order[index * LEAF..self.order.len().min((index + 1) * LEAF)]
    }

    /// The triangles of each of the smallest runs.
    pub fn leaves(&self) -> impl IndexedParallelIterator<Item = &[u32]> {
        self.order.par_chunks(LEAF)
    }

    pub fn own_boxes(&self) -> &RunBoxes {
        &self.boxes
    }

    /// The nearest triangle, if one is no further than `reach`.
    pub fn nearest(&self, point: DVec3, reach: f64) -> Option<Nearest> {
        self.nearest_of(point, reach, |_| true)
    }

    /// Some triangle that is no further than `reach`, which is quicker to find than the nearest.
    pub fn any_within(&self, point: DVec3, reach: f64) -> Option<u32> {
        let gap = |run| Some(self.boxes[run].distance_squared(point));
        let found = self.least(reach * reach, gap, |triangle, limit| {
            let [a, b, c] = self.corners(triangle);
            // No box is nearer than this, so the search ends.
            distance_squared_within(point, &[a.into(), b.into(), c.into()], limit).map(|_| -1.0)
        });
        Some(found?.0)
    }

    /// The nearest among those that it `admits`.
    pub fn nearest_of(
        &self,
        point: DVec3,
        reach: f64,
        admits: impl Fn(u32) -> bool,
    ) -> Option<Nearest> {
        let gap = |run| Some(self.boxes[run].distance_squared(point));
        let (triangle, squared) = self.least(reach * reach, gap, |triangle, least| {
            let [a, b, c] = self.corners(triangle);
            distance_squared_within(point, &[a.as_dvec3(), b.as_dvec3(), c.as_dvec3()], least)
                .filter(|_| admits(triangle))
        })?;
        Some(Nearest {
            triangle,
            distance: squared.sqrt(),
        })
    }

    /// The triangle that a line meets first, going either way from `point`. `distance` says where it meets one.
    pub fn first_along(
        &self,
        point: DVec3,
        direction: DVec3,
        reach: f64,
        distance: impl Fn(u32) -> Option<f64>,
    ) -> Option<u32> {
        let slowness = direction
            .map(|step| step.abs().max(1e-30).copysign(step))
            .recip();
        let slack = 1e-5 * reach;
        let gap = |run: RunId| {
            let Bounds { low, high } = self.boxes[run];
            let to_low = (low.as_dvec3() - slack - point) * slowness;
            let to_high = (high.as_dvec3() + slack - point) * slowness;
            let enters = to_low.min(to_high).max_element();
            let leaves = to_low.max(to_high).min_element();
            (enters <= leaves).then(|| enters.max(-leaves))
        };
        Some(self.least(reach, gap, |triangle, _| distance(triangle))?.0)
    }

    /// The triangle with the least `cost`, if that is within `limit`. The cost is told the least so far. `bound` says
    /// that no triangle of a run costs less, or else that none has a cost.
    pub fn least(
        &self,
        limit: f64,
        bound: impl Fn(RunId) -> Option<f64>,
        mut cost: impl FnMut(u32, f64) -> Option<f64>,
    ) -> Option<(u32, f64)> {
        let mut best = (None, limit);
        if !self.order.is_empty() {
            self.search((self.boxes.0.len() - 1, 0), &bound, &mut cost, &mut best);
        }
        Some((best.0?, best.1))
    }

    fn search(
        &self,
        (level, run): RunId,
        bound: &impl Fn(RunId) -> Option<f64>,
        cost: &mut impl FnMut(u32, f64) -> Option<f64>,
        best: &mut (Option<u32>, f64),
    ) {
        if level == 0 {
            for &triangle in self.leaf(run) {
                if let Some(cost) = cost(triangle, best.1).filter(|&cost| cost <= best.1) {
                    *best = (Some(triangle), cost);
                }
            }
            return;
        }
        let count = self.boxes.0[level - 1].len();
        let gap = |half: usize| (half < count).then(|| bound((level - 1, half)))?;
        let mut halves = [(gap(2 * run + 1), 2 * run + 1), (gap(2 * run), 2 * run)];
        // The nearer half is searched first, which usually rules the other out.
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (gap, half) in halves {
            if gap.is_some_and(|gap| gap <= best.1) {
                self.search((level - 1, half), bound, cost, best);
            }
        }
    }
}

/// Three coordinates as whole numbers, which compare fastest, and the triangle.
type Centre = [i32; 4];

/// Whole numbers are in the order of the floats whose bits they are, once the negative ones are turned round.
fn turned_round(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}

fn in_order(float: f32) -> i32 {
    turned_round(float.to_bits() as i32)
}

/// Orders the triangles by their centres. It splits them along the longest axis at a power of two, so that the parts
/// are aligned runs, and then splits each part likewise.
fn arrange(centres: &mut [Centre]) {
    if centres.len() <= LEAF {
        return;
    }
    let float = |bits: i32| f32::from_bits(turned_round(bits) as u32);
    // A few of them show which axis is the longest.
    let some = centres.iter().step_by((centres.len() / 32) | 1);
    let bounds = Bounds::of(
        some.map(|centre| Vec3::new(float(centre[0]), float(centre[1]), float(centre[2]))),
    );
    let axis = bounds.size().max_position().min(2);
    let middle = centres.len().next_power_of_two() / 2;
    centres.select_nth_unstable_by_key(middle, |centre| {
        i64::from(centre[axis]) << 32 | i64::from(centre[3])
    });
    let (first, second) = centres.split_at_mut(middle);
    if middle > 4096 {
        rayon::join(|| arrange(first), || arrange(second));
    } else {
        arrange(first);
        arrange(second);
    }
}
