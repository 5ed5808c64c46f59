//! How the triangles of the fine mesh join. It never changes, so all threads read it.
//!
//! An *edge* here is one side of one triangle, which lies on its left. Edge `3 * t + k` leaves corner `k` of triangle `t`.

use std::iter::successors;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::FineMesh;
use crate::geometry::shares;
use crate::support::bulk::Bulk;

pub struct Links<'a> {
    vertices: &'a [u32],
    groups: &'a [u32],
    /// The point that each edge leaves.
    tails: Vec<u32>,
    /// One more than the number of each, or 0. Threads fill it side by side, each for its own points.
    opposites: Vec<AtomicU32>,
    /// The edges by their tails, and where those of each point start.
    leaving: Bulk<u32>,
    starts: Vec<u32>,
    pub kinds: Vec<PointKind>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PointKind {
    /// The middle of one whole disc, on no line. No collapse changes that.
    Plain,
    /// One of its edges has no opposite.
    Open,
    Other,
}

/// A *line* is an edge that must stay an edge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Border,
    /// Between two groups of faces.
    Group,
    /// The triangles on its two sides use different vertices, as at a texture's seam or a hard edge.
    Seam,
}

/// A triangle as one of its points sees it.
#[derive(Clone, Copy)]
struct FineSpoke {
    /// The one that leaves the point, and where it leads.
    edge: u32,
    head: u32,
    /// The third corner.
    source: u32,
    /// The spoke across that edge.
    before: u32,
}

#[inline(always)]
pub fn next(edge: u32) -> u32 {
    edge + 1 - 3 * u32::from(edge % 3 == 2)
}

#[inline(always)]
pub fn previous(edge: u32) -> u32 {
    edge + 3 * u32::from(edge.is_multiple_of(3)) - 1
}

impl<'a> Links<'a> {
    pub fn new(input: &FineMesh<'a>) -> Self {
        let vertices = input.topology.triangles.as_flattened();
        let tails = shares::tabulate(vertices.len(), |edge| input.topology.leader(vertices[edge]));
        let mut starts = vec![0; input.rest.len() + 1];
        for &tail in &tails {
            starts[tail as usize] += 1;
        }
        for point in 1..starts.len() {
            starts[point] += starts[point - 1];
        }
        let mut leaving = Bulk::zeroed(tails.len());
        let slots = &mut *leaving;
        for (edge, &tail) in tails.iter().enumerate().rev() {
            starts[tail as usize] -= 1;
            slots[starts[tail as usize] as usize] = edge as u32;
        }
        let mut links = Self {
            vertices,
            groups: input.groups,
            tails,
            opposites: Vec::new(),
            leaving,
            starts,
            kinds: Vec::new(),
        };
        links.opposites = (0..vertices.len())
            .into_par_iter()
            .map(|_| AtomicU32::new(0))
            .collect();
        let points = (0..input.rest.len() as u32).into_par_iter();
        let points = points.with_min_len(shares::SHARE);
        let join = |spokes: &mut Vec<_>, point| links.join_edges_at(point, spokes);
        links.kinds = points.map_init(Vec::new, join).collect();
        links
    }

    /// An edge has an opposite only if exactly two triangles have it, and they run along it in opposite ways.
    fn join_edges_at(&self, point: u32, spokes: &mut Vec<FineSpoke>) -> PointKind {
        spokes.clear();
        spokes.extend(self.leaving(point).iter().map(|&edge| FineSpoke {
            head: self.head(edge),
            source: self.tail(previous(edge)),
            edge,
            before: 0,
        }));
        // The tip of a cone has too many edges to compare each with all.
        let by_source = (spokes.len() > 32).then(|| {
            spokes.sort_unstable_by_key(|spoke| spoke.head);
            let mut sources = Vec::from_iter(spokes.iter().map(|spoke| spoke.source).zip(0..));
            sources.sort_unstable();
            sources
        });
        let (mut is_open, mut has_lines) = (false, false);
        for index in 0..spokes.len() {
            let FineSpoke { head, edge, .. } = spokes[index];
            let (mut outward, mut inward, mut before) = (0, 0, 0);
            if let Some(sources) = &by_source {
                let near = &spokes[index.saturating_sub(1)..spokes.len().min(index + 2)];
                outward = near.iter().filter(|other| other.head == head).count();
                let same = sources[sources.partition_point(|other| other.0 < head)..].iter();
                for &(_, other) in same.take(2).filter(|other| other.0 == head) {
                    (inward, before) = (inward + 1, other);
                }
            } else {
                for (other, spoke) in spokes.iter().enumerate() {
                    outward += usize::from(spoke.head == head);
                    inward += usize::from(spoke.source == head);
                    before |= if spoke.source == head { other } else { 0 };
                }
            }
            if outward == 1 && inward == 1 && before != index && head != point {
                let other = spokes[before].edge;
                self.opposites[edge as usize].store(previous(other) + 1, Relaxed);
                has_lines |= self.line_between(edge, other).is_some();
                spokes[index].before = before as u32;
            } else {
                is_open = true;
            }
        }
        if is_open {
            return PointKind::Open;
        }
        let onward =
            |&index: &usize| Some(spokes.get(index)?.before as usize).filter(|&index| index != 0);
        let is_disc = spokes.len() >= 3
            && successors(Some(0), onward).take(spokes.len()).count() == spokes.len();
        if is_disc && !has_lines {
            PointKind::Plain
        } else {
            PointKind::Other
        }
    }

    /// Between the triangles of two edges that leave one point.
    #[inline(always)]
    fn line_between(&self, edge: u32, other: u32) -> Option<LineKind> {
        if self.groups.get(edge as usize / 3) != self.groups.get(other as usize / 3) {
            return Some(LineKind::Group);
        }
        (self.vertices[edge as usize] != self.vertices[other as usize]).then_some(LineKind::Seam)
    }

    pub fn edge_count(&self) -> usize {
        self.tails.len()
    }

    #[inline(always)]
    pub fn tail(&self, edge: u32) -> u32 {
        self.tails[edge as usize]
    }

    #[inline(always)]
    pub fn head(&self, edge: u32) -> u32 {
        self.tail(next(edge))
    }

    #[inline(always)]
    pub fn opposite(&self, edge: u32) -> Option<u32> {
        self.opposites[edge as usize].load(Relaxed).checked_sub(1)
    }

    /// The next edge from the same tail, counter-clockwise.
    #[inline(always)]
    pub fn turned(&self, edge: u32) -> Option<u32> {
        self.opposite(previous(edge))
    }

    #[inline(always)]
    pub fn leaving(&self, point: u32) -> &[u32] {
        let [start, end] = [0, 1].map(|k| self.starts[point as usize + k] as usize);
        &self.leaving[start..end]
    }

    /// The lines that meet at a point, each as an edge that leaves it or comes to it.
    pub fn lines(&self, point: u32) -> impl Iterator<Item = (LineKind, u32)> {
        self.leaving(point).iter().flat_map(move |&edge| {
            let outward = match self.opposite(edge) {
                None => Some(LineKind::Border),
                Some(other) => self.line_between(edge, next(other)),
            };
            let is_last = self.turned(edge).is_none();
            let inward = is_last.then(|| (LineKind::Border, previous(edge)));
            outward.map(|kind| (kind, edge)).into_iter().chain(inward)
        })
    }

    /// Of the triangle that has an edge. It is as long as twice the area.
    #[inline(always)]
    pub fn normal(&self, edge: u32, positions: &[Vec3]) -> DVec3 {
        let first = edge - edge % 3;
        let corner = |k: u32| positions[self.tail(first + k) as usize].as_dvec3();
        (corner(1) - corner(0)).cross(corner(2) - corner(0))
    }
}
