//! Keeps the simplified surface and the fine one within a distance of each other, in every frame.
//!
//! The trails of a coarse triangle's three edges enclose a *patch* of the fine surface, and the patches of all the
//! triangles cover that surface. A triangle is allowed if each trail stays near its edge, and each fine point in the patch
//! lies near the triangle. Those few tests bound the Hausdorff distance in both directions:
//!
//! - The distance to a triangle is convex, so what holds at the points and the crossings holds all over the patch.
//! - The map from each place in the patch to the nearest in the triangle is continuous, and takes the patch's outline
//!   once round the triangle's. So it misses no place in the triangle.
//!
//! Cohen, Manocha and Olano, in "Simplifying Polygonal Models Using Successive Mappings" (1997), also bound the error by
//! a map between the surfaces, but add up what each collapse does. Here each triangle is held against the fine surface
//! itself, so errors that cancel cost nothing, and nothing is stored. The answer errs only towards "no".

use std::ops::Range;

use glam::Vec3;

use super::fans::{Collapse, Fans};
use super::links::{Links, PointKind, next};
use super::trails::{Chord, Route, TrailEnd, Trails};
use crate::geometry::distance_squared_within;

pub struct Bound<'a> {
    trails: Trails<'a>,
    frames: &'a [Vec<Vec3>],
    reach_squared: f64,
    /// For each of the block's points.
    ends: Vec<TrailEnd>,
    /// The trails that one collapse has needed so far, and all their crossings.
    known: Vec<Trail>,
    crossings: Vec<u32>,
    patch: Enclosure,
}

struct Trail {
    /// From the lower number to the higher.
    ends: [u32; 2],
    route: Route,
    crossings: Range<usize>,
}

/// Room for finding the points within one outline.
struct Enclosure {
    /// The edges that lead out of it.
    exits: Vec<u32>,
    is_exit: BitSet,
    /// The three corners, and then the points within.
    points: Vec<u32>,
    is_within: BitSet,
}

struct BitSet(Vec<u64>);

impl BitSet {
    fn new(count: usize) -> Self {
        Self(vec![0; count.div_ceil(64)])
    }

    fn has(&self, item: u32) -> bool {
        self.0[item as usize / 64] >> (item % 64) & 1 == 1
    }

    /// Says whether it is new.
    fn add(&mut self, item: u32) -> bool {
        let is_new = !self.has(item);
        self.0[item as usize / 64] |= 1 << (item % 64);
        is_new
    }

    fn remove(&mut self, item: u32) {
        self.0[item as usize / 64] &= !(1 << (item % 64));
    }
}

impl Enclosure {
    fn clear(&mut self) {
        self.exits
            .drain(..)
            .for_each(|edge| self.is_exit.remove(edge));
        self.points
            .drain(..)
            .for_each(|point| self.is_within.remove(point));
    }

    fn include(&mut self, point: u32) {
        if self.is_within.add(point) {
            self.points.push(point);
        }
    }

    /// An edge that two trails cross in opposite ways passes through the patch, and is no exit.
    fn add_exit(&mut self, edge: u32, opposite: u32) -> Option<()> {
        if self.is_exit.has(opposite) {
            self.is_exit.remove(opposite);
            return Some(());
        }
        self.exits.push(edge);
        self.is_exit.add(edge).then_some(())
    }

    /// Includes what the edges at a corner lead to, between two trails. Gives how many of them are exits.
    fn open_corner(&mut self, links: &Links, [mut edge, last]: [u32; 2]) -> Option<usize> {
        let (first, mut exits) = (edge, 0);
        while edge != last {
            edge = links.turned(edge).filter(|&edge| edge != first)?;
            match self.is_exit.has(edge) {
                true => exits += 1,
                false => self.include(links.head(edge)),
            }
        }
        Some(exits)
    }
}

impl<'a> Bound<'a> {
    /// `points` are those of a block.
    pub fn new(trails: Trails<'a>, frames: &'a [Vec<Vec3>], reach: f64, points: &[u32]) -> Self {
        Self {
            trails,
            frames,
            reach_squared: reach * reach,
            ends: points.iter().map(|&point| trails.end(point)).collect(),
            known: Vec::new(),
            crossings: Vec::new(),
            patch: Enclosure {
                exits: Vec::new(),
                is_exit: BitSet::new(trails.links.edge_count()),
                points: Vec::new(),
                is_within: BitSet::new(trails.links.kinds.len()),
            },
        }
    }

    /// Whether the point that goes stays near what is left. Most collapses that fail do so there.
    pub fn keeps_point(&self, fans: &Fans, collapse: &Collapse) -> bool {
        let fine = |point: u32| self.ends[point as usize].point;
        let is_near = |corners: [u32; 3]| self.is_near(fine(collapse.from), corners.map(fine));
        let mut changed = collapse.changed.iter();
        collapse.changed.is_empty()
            || changed.any(|(spoke, _)| is_near(fans.points_after(spoke, collapse.to)))
    }

    pub fn allows(&mut self, fans: &Fans, collapse: &Collapse) -> bool {
        self.known.clear();
        self.crossings.clear();
        if collapse.changed.is_empty() {
            return self.allows_cutting_ear(fans, collapse);
        }
        let Collapse { from, to, .. } = *collapse;
        let is_tip = |end: u32| collapse.removed.iter().any(|spoke| spoke.reaches(end));
        // An edge to the tip of a triangle that goes is a border if either of the two that become it was.
        let becomes_border = |bound: &Self, end: u32| {
            Some(
                bound.is_border(fans, [from, end])?
                    || (is_tip(end) && bound.is_border(fans, [to, end])?),
            )
        };
        // The new edges are the likeliest to fail. The old ones passed when they were new.
        let mut ends = collapse
            .changed
            .iter()
            .map(|(spoke, _)| spoke.next)
            .filter(|&end| !is_tip(end));
        let are_near = ends.all(|end| {
            becomes_border(self, end) == Some(true) || self.add_new_trail([to, end]).is_some()
        });
        are_near
            && collapse.changed.iter().all(|(spoke, _)| {
                let is_border = [
                    becomes_border(self, spoke.next),
                    self.is_border(fans, [spoke.next, spoke.previous]),
                    becomes_border(self, spoke.previous),
                ];
                self.fits([to, spoke.next, spoke.previous], is_border)
                    .is_some()
            })
    }

    /// The one triangle of a point goes, and the triangle beside it gets its patch.
    fn allows_cutting_ear(&mut self, fans: &Fans, collapse: &Collapse) -> bool {
        let ear = collapse.removed[0];
        let beside = fans
            .spokes(ear.previous)
            .find(|spoke| spoke.next == ear.next);
        beside.is_some_and(|beside| {
            let corners = [ear.previous, ear.next, beside.previous];
            let is_border = [
                Some(true),
                self.is_border(fans, [corners[1], corners[2]]),
                self.is_border(fans, [corners[2], corners[0]]),
            ];
            self.fits(corners, is_border).is_some()
        })
    }

    /// Nothing if only another block knows.
    fn is_border(&self, fans: &Fans, ends: [u32; 2]) -> Option<bool> {
        let is_open = |&end: &u32| {
            self.trails.links.kinds[self.ends[end as usize].point as usize] == PointKind::Open
        };
        if !ends.iter().all(is_open) || !fans.is_border(ends[0], ends[1]) {
            return Some(false);
        }
        (!ends.iter().all(|&end| fans.is_locked(end))).then_some(true)
    }

    /// Whether a triangle of the block's points and its patch are near each other.
    fn fits(&mut self, corners: [u32; 3], is_border: [Option<bool>; 3]) -> Option<()> {
        let links = self.trails.links;
        let ends = corners.map(|corner| self.ends[corner as usize]);
        let corners = ends.map(|end| end.point);
        self.patch.clear();
        corners
            .iter()
            .for_each(|&corner| self.patch.include(corner));
        // For each side, the triangles in which it starts and ends, each by its edge from that corner.
        let mut sides = [[0; 2]; 3];
        for (k, side) in sides.iter_mut().enumerate() {
            let ends = [ends[k], ends[(k + 1) % 3]];
            *side = match is_border[k]? {
                true => self.along_border(ends.map(|end| end.point))?,
                false => self.along_trail(ends)?,
            };
        }
        let on_borders = self.patch.points.len() - 3;
        let mut exits_at_corners = 0;
        for k in 0..3 {
            exits_at_corners += self
                .patch
                .open_corner(links, [sides[k][0], sides[(k + 2) % 3][1]])?;
        }
        for index in 0..self.patch.exits.len() {
            let exit = self.patch.exits[index];
            if self.patch.is_exit.has(exit) && corners.contains(&links.tail(exit)) {
                exits_at_corners = exits_at_corners.checked_sub(1)?;
            } else if self.patch.is_exit.has(exit) {
                self.patch.include(links.tail(exit));
            }
        }
        let open_points = self.flood(corners)?;
        // If the trails cross each other, some exit leads back in. An open point off the outline belongs to a hole.
        let Enclosure {
            exits,
            is_exit,
            is_within,
            ..
        } = &self.patch;
        let leads_in = |&exit: &u32| is_exit.has(exit) && is_within.has(links.head(exit));
        (open_points == on_borders && !exits.iter().any(leads_in)).then_some(())
    }

    /// Finds the rest of the patch, while its points are near the triangle. Gives how many of them are open.
    fn flood(&mut self, corners: [u32; 3]) -> Option<usize> {
        let links = self.trails.links;
        let (mut index, mut open_points) = (3, 0);
        while let Some(&point) = self.patch.points.get(index) {
            self.is_near(point, corners).then_some(())?;
            open_points += usize::from(links.kinds[point as usize] == PointKind::Open);
            for &edge in links.leaving(point) {
                if !self.patch.is_exit.has(edge) {
                    self.patch.include(links.head(edge));
                }
            }
            index += 1;
        }
        Some(open_points)
    }

    fn is_near(&self, point: u32, corners: [u32; 3]) -> bool {
        self.frames.iter().all(|positions| {
            let place = |point: u32| positions[point as usize].as_dvec3();
            let triangle = [place(corners[0]), place(corners[1]), place(corners[2])];
            distance_squared_within(place(point), &triangle, self.reach_squared).is_some()
        })
    }

    /// The outline follows the fine border, whose points are within the patch.
    fn along_border(&mut self, ends: [u32; 2]) -> Option<[u32; 2]> {
        let links = self.trails.links;
        let onward = |point: u32| {
            let edges = links.leaving(point).iter().copied();
            edges.filter(|&edge| links.opposite(edge).is_none())
        };
        // Where borders meet at a point, the one is meant that leads to the other end.
        onward(ends[0]).find_map(|first| {
            let mut points = Vec::new();
            let mut edge = first;
            while links.head(edge) != ends[1] {
                let point = links.head(edge);
                let is_near = |positions: &Vec<Vec3>| {
                    Chord::new(positions, ends).gap([point; 2]) <= self.reach_squared
                };
                let mut ways = onward(point);
                edge = ways.next().filter(|_| ways.next().is_none())?;
                (point != ends[0]
                    && points.len() < links.kinds.len()
                    && self.frames.iter().all(is_near))
                .then_some(())?;
                points.push(point);
            }
            points
                .into_iter()
                .for_each(|point| self.patch.include(point));
            Some([first, next(edge)])
        })
    }

    /// The outline follows a trail, whose crossings are exits.
    fn along_trail(&mut self, [start, end]: [TrailEnd; 2]) -> Option<[u32; 2]> {
        let links = self.trails.links;
        let is_forward = start.point < end.point;
        let ends = if is_forward {
            [start, end]
        } else {
            [end, start]
        };
        let known = self
            .known
            .iter()
            .position(|known| known.ends == [ends[0].point, ends[1].point]);
        let index = known.or_else(|| self.add_trail(ends, |_| true))?;
        let Trail {
            route, crossings, ..
        } = &self.known[index];
        let Route::Across([first, last]) = *route else {
            let mut edges = links.leaving(start.point).iter().copied();
            let edge = edges.find(|&edge| links.head(edge) == end.point)?;
            return Some([edge, next(edge)]);
        };
        for &edge in &self.crossings[crossings.clone()] {
            let opposite = links.opposite(edge)?;
            match is_forward {
                true => self.patch.add_exit(opposite, edge)?,
                false => self.patch.add_exit(edge, opposite)?,
            }
        }
        Some(if is_forward {
            [first, last]
        } else {
            [last, first]
        })
    }

    /// Between two of the block's points, if it stays near its chord.
    fn add_new_trail(&mut self, ends: [u32; 2]) -> Option<()> {
        let mut ends = ends.map(|end| self.ends[end as usize]);
        ends.sort_unstable_by_key(|end| end.point);
        let (links, reach_squared) = (self.trails.links, self.reach_squared);
        let near_in = |positions: &'a [Vec3]| {
            let chord = Chord::new(positions, ends.map(|end| end.point));
            move |edge: u32| chord.gap([links.tail(edge), links.head(edge)]) <= reach_squared
        };
        let index = self.add_trail(ends, near_in(&self.frames[0]))?;
        let crossings = self.crossings[self.known[index].crossings.clone()]
            .iter()
            .copied();
        self.frames[1..]
            .iter()
            .all(|positions| crossings.clone().all(near_in(positions)))
            .then_some(())
    }

    /// Gives its place among the known ones.
    fn add_trail(&mut self, ends: [TrailEnd; 2], may_cross: impl Fn(u32) -> bool) -> Option<usize> {
        let start = self.crossings.len();
        let route = self.trails.follow(ends, |edge| {
            self.crossings.push(edge);
            may_cross(edge)
        })?;
        self.known.push(Trail {
            ends: ends.map(|end| end.point),
            route,
            crossings: start..self.crossings.len(),
        });
        Some(self.known.len() - 1)
    }
}
