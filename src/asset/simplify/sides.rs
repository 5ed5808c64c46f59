//! The sides of a tile, which must come out the same in the tile that is laid next to it.
//!
//! A *side* is a stretch of open border that, at rest, lies in a wall of the mesh's bounding box, or is long and
//! straight. It is cut into 1, 2, 4... spans of equally many edges, and keeps only the points between them. How many
//! spans there are depends on the goal and on the side itself, and never on the rest of the mesh.

use glam::{DVec3, Vec3};

use super::links::{Links, PointKind, previous};
use super::{FineMesh, LevelGoal};
use crate::geometry::{Bounds, distance_squared};

/// Sizes closer than this part of the mesh's own count as equal.
const SLACK: f32 = 1e-5;
/// The least length of a side that is in no wall, as a part of the mesh's longest extent.
const LONG: f32 = 0.25;
/// A side takes this part of the allowed error, and leaves the rest to the triangles beside it.
const ERROR_SHARE: f64 = 0.5;

/// A mesh with more sides may be no tile.
const MOST_TILE_SIDES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Free,
    Stays,
    /// It is on the side of a tile, and the next tile will not have it.
    MustGo,
}

#[derive(Default)]
pub struct TileSides(Vec<TileSide>);

impl TileSides {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn make_a_tile(&self) -> bool {
        (1..=MOST_TILE_SIDES).contains(&self.0.len())
    }

    /// For each point, at a goal that is no finer than the one before.
    pub fn fates(&mut self, goal: LevelGoal, input: &FineMesh, links: &Links) -> Vec<Fate> {
        // A tuft of cards has many long, straight borders, and no neighbour to spend half of its triangles on.
        if let (LevelGoal::Triangles(count), false) = (goal, self.make_a_tile()) {
            let kept = self
                .0
                .iter_mut()
                .map(|side| side.keep_for(goal, input).count());
            if 2 * kept.sum::<usize>() as u64 > count {
                self.0.clear();
            }
        }
        let mut fates = vec![Fate::Free; input.rest.len()];
        for side in &mut self.0 {
            // Where a seam meets the border, the point cannot move.
            for &point in side
                .points
                .iter()
                .filter(|&&point| links.lines(point).count() == 2)
            {
                fates[point as usize] = Fate::MustGo;
            }
            for point in side.keep_for(goal, input) {
                fates[point as usize] = Fate::Stays;
            }
        }
        for &vertex in input.pinned {
            fates[input.topology.leader(vertex) as usize] = Fate::Stays;
        }
        fates
    }
}

struct TileSide {
    /// In a direction that depends only on where they lie.
    points: Vec<u32>,
    spans: usize,
}

impl TileSide {
    fn new(mut points: Vec<u32>, rest: &[Vec3]) -> Self {
        let place = |index: usize| rest[points[index] as usize];
        let last = points.len() - 1;
        let is_loop = points[0] == points[last];
        let onward = if is_loop {
            place(1) - place(last - 1)
        } else {
            place(last) - place(0)
        };
        if onward.dot(UNEVEN) < 0.0 {
            points.reverse();
        }
        Self {
            spans: last.next_power_of_two(),
            points,
        }
    }

    /// Places in `points`. Those for fewer spans are among those for more, so levels of detail can follow each other.
    fn span_ends(&self, spans: usize) -> impl Iterator<Item = usize> {
        let edges = self.points.len() - 1;
        (0..=spans).map(move |span| span * edges / spans)
    }

    /// The points that stay for a goal, which is no finer than the one before.
    fn keep_for(&mut self, goal: LevelGoal, input: &FineMesh) -> impl Iterator<Item = u32> {
        let is_loop = self.points.first() == self.points.last();
        let mut spans = if is_loop { 4 } else { 1 };
        let suffices = |spans: usize| match goal {
            // A square of n by n quads has 2nn triangles; this is the nearest power of two to that n.
            LevelGoal::Triangles(count) => 4 * (spans as u64).pow(2) >= count,
            LevelGoal::Error(error) => self.is_within(spans, ERROR_SHARE * f64::from(error), input),
        };
        while spans < self.spans && !suffices(spans) {
            spans *= 2;
        }
        self.spans = spans.min(self.spans);
        self.span_ends(self.spans).map(|index| self.points[index])
    }

    fn is_within(&self, spans: usize, reach: f64, input: &FineMesh) -> bool {
        let ends: Vec<_> = self.span_ends(spans).collect();
        input.frames.iter().all(|positions| {
            let place = |index: usize| -> DVec3 { positions[self.points[index] as usize].into() };
            ends.windows(2).all(|span| {
                let chord = [place(span[0]), place(span[1]), place(span[1])];
                (span[0]..span[1])
                    .all(|index| distance_squared(place(index), &chord) <= reach * reach)
            })
        })
    }
}

/// A direction that no ordinary side is square to.
const UNEVEN: Vec3 = Vec3::new(1.0, 0.731, 0.419);

struct Walls<'a> {
    rest: &'a [Vec3],
    bounds: Bounds,
    slack: f32,
}

impl Walls<'_> {
    /// The wall that an edge lies in. A sheet's floor and ceiling, across its thinnest axis, do not count.
    fn holding(&self, edge: [u32; 2]) -> Option<(usize, bool)> {
        let size = self.bounds.size();
        let is_sheet = size.min_element() < size.max_element() - self.slack;
        let axes = (0..3).filter(|&axis| {
            !is_sheet || size[axis] > size.min_element() + self.slack || self.is_round(axis)
        });
        let mut walls = axes.flat_map(|axis| [(axis, false), (axis, true)]);
        walls.find(|&(axis, is_high)| {
            let corner = if is_high {
                self.bounds.high
            } else {
                self.bounds.low
            };
            let level = corner[axis];
            (edge.iter())
                .all(|&point| (self.rest[point as usize][axis] - level).abs() <= self.slack)
        })
    }

    /// Whether another axis is as thin, so that the mesh is no sheet across this one.
    fn is_round(&self, axis: usize) -> bool {
        let size = self.bounds.size();
        (1..3).any(|step| (size[(axis + step) % 3] - size[axis]).abs() <= self.slack)
    }

    /// Whether two edges in a row belong to one side: they lie in the same wall, or in none and in a straight line.
    fn continues(&self, [a, b, c]: [u32; 3]) -> bool {
        let wall = self.holding([a, b]);
        if wall != self.holding([b, c]) {
            return false;
        }
        let [a, b, c] = [a, b, c].map(|point| self.rest[point as usize].as_dvec3());
        wall.is_some() || distance_squared(b, &[a, c, c]).sqrt() <= 0.1 * f64::from(self.slack)
    }

    fn is_side(&self, points: &[u32]) -> bool {
        let [first, last] = [0, points.len() - 1].map(|index| self.rest[points[index] as usize]);
        let is_long = first.distance(last) >= LONG * self.bounds.size().max_element();
        is_long || self.holding([points[0], points[1]]).is_some()
    }
}

pub fn find_sides(input: &FineMesh, links: &Links) -> TileSides {
    let bounds = Bounds::of(input.rest.iter().copied());
    let reach = bounds.low.abs().max(bounds.high.abs()).max_element();
    let walls = Walls {
        rest: input.rest,
        bounds,
        slack: (SLACK * bounds.size().max_element()).max(4.0 * f32::EPSILON * reach),
    };
    let mut sides = Vec::new();
    for border in borders(links) {
        let count = border.len();
        let at = |index: usize| border[index % count];
        let is_corner = |&index: &usize| !walls.continues([count - 1, 0, 1].map(|k| at(index + k)));
        let mut corners: Vec<_> = (0..count).filter(is_corner).collect();
        if corners.is_empty() {
            let height = |index: &usize| input.rest[at(*index) as usize].dot(UNEVEN);
            corners.extend((0..count).min_by(|a, b| height(a).total_cmp(&height(b))));
        }
        corners.push(corners[0] + count);
        for ends in corners.windows(2) {
            let points: Vec<_> = (ends[0]..=ends[1]).map(at).collect();
            if walls.is_side(&points) {
                sides.push(TileSide::new(points, input.rest));
            }
        }
    }
    TileSides(sides)
}

/// The loops of points round the mesh's holes and its outline.
fn borders(links: &Links) -> Vec<Vec<u32>> {
    let next_on_border = |(&kind, point): (&PointKind, u32)| {
        let edges = (kind == PointKind::Open)
            .then(|| links.leaving(point))?
            .iter();
        let mut sources: Vec<_> = edges
            .clone()
            .map(|&edge| links.tail(previous(edge)))
            .collect();
        sources.sort_unstable();
        let mut heads = edges.map(|&edge| links.head(edge));
        heads.find(|head| sources.binary_search(head).is_err())
    };
    let mut nexts: Vec<_> = links.kinds.iter().zip(0..).map(next_on_border).collect();
    let mut loops = Vec::new();
    for start in 0..nexts.len() as u32 {
        let mut points = Vec::new();
        let mut point = start;
        while let Some(next) = nexts[point as usize].take() {
            points.push(point);
            point = next;
        }
        if point == start && points.len() >= 3 {
            loops.push(points);
        }
    }
    loops
}
