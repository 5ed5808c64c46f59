//! Groups a shape's triangles into runs: consecutive ones that lie close together in the picture.
//!
//! Sorting triangles into tiles, putting them in order of depth and asking whether they are hidden would each cost as
//! much as drawing them. All three are done to runs instead.

use std::ops::Range;

use super::Shape;
use super::bounds::Bounds;
use super::tile::greater;
use super::viewport::{GridPoint, Viewport, fan};

/// The most triangles in a run.
const RUN_LENGTH: usize = 16;
/// A run that is wider or higher than this many samples is halved.
const RUN_EXTENT: i32 = 96;

#[derive(Clone, Copy)]
pub struct Run {
    pub shape: u32,
    first: u32,
    length: u8,
    /// It is one triangle, which is partly off the grid.
    pub needs_clipping: bool,
    pub bounds: Bounds,
    pub nearest: f32,
}

impl Run {
    /// Its triangles, or its vertices if the shape is drawn as discs.
    pub fn members(&self) -> Range<usize> {
        self.first as usize..self.first as usize + usize::from(self.length)
    }

    pub fn has_large_triangles(&self) -> bool {
        self.length == 1 && self.bounds.width().min(self.bounds.height()) > RUN_EXTENT / 2
    }
}

/// A shape on the grid.
pub struct Projected<'a> {
    pub shape: Shape<'a>,
    pub points: Vec<GridPoint>,
}

impl Projected<'_> {
    pub fn is_discs(&self) -> bool {
        self.shape.triangles.is_empty()
    }

    pub fn member_count(&self) -> usize {
        match self.is_discs() {
            true => self.points.len(),
            false => self.shape.triangles.len(),
        }
    }

    #[inline(always)]
    pub fn corners(&self, [a, b, c]: [u32; 3]) -> [GridPoint; 3] {
        [
            self.points[a as usize],
            self.points[b as usize],
            self.points[c as usize],
        ]
    }
}

/// Finds the runs of one shape.
pub struct RunFinder<'a> {
    pub viewport: &'a Viewport,
    pub projected: &'a Projected<'a>,
    pub shape: u32,
    /// In grid units.
    pub disc_radius: i32,
    pub runs: Vec<Run>,
}

impl RunFinder<'_> {
    pub fn add(&mut self, members: Range<usize>) {
        if self.projected.is_discs() {
            return members.for_each(|vertex| self.add_disc(vertex));
        }
        for first in members.clone().step_by(RUN_LENGTH) {
            self.add_triangles(first..members.end.min(first + RUN_LENGTH));
        }
    }

    fn add_disc(&mut self, vertex: usize) {
        let centre = self.projected.points[vertex];
        if centre.is_on_grid() {
            let bounds = Bounds::of_disc(centre, self.disc_radius);
            self.push(vertex..vertex + 1, bounds, centre.nearness, false);
        }
    }

    fn add_triangles(&mut self, members: Range<usize>) {
        let [mut left, mut top] = [i32::MAX; 2];
        let [mut right, mut bottom] = [i32::MIN; 2];
        let mut nearest = f32::MIN;
        for &triangle in &self.projected.shape.triangles[members.clone()] {
            let [a, b, c] = self.projected.corners(triangle);
            left = left.min(a.x.min(b.x).min(c.x));
            right = right.max(a.x.max(b.x).max(c.x));
            top = top.min(a.y.min(b.y).min(c.y));
            bottom = bottom.max(a.y.max(b.y).max(c.y));
            nearest = greater(
                greater(greater(a.nearness, b.nearness), c.nearness),
                nearest,
            );
        }
        if left == GridPoint::OFF_GRID {
            return members.for_each(|triangle| self.add_alone(triangle));
        }
        let bounds = self.within_picture(Bounds::within(left, top, right, bottom));
        let is_spread = !bounds.is_empty() && bounds.width().max(bounds.height()) > RUN_EXTENT;
        if is_spread && members.len() > 1 {
            let middle = members.start + members.len() / 2;
            self.add_triangles(members.start..middle);
            self.add_triangles(middle..members.end);
        } else {
            self.push(members, bounds, nearest, false);
        }
    }

    /// For a triangle that may be off the grid.
    fn add_alone(&mut self, index: usize) {
        let triangle = self.projected.shape.triangles[index];
        let [a, b, c] = self.projected.corners(triangle);
        if a.is_on_grid() && b.is_on_grid() && c.is_on_grid() {
            return self.add_triangles(index..index + 1);
        }
        if a.planes_beyond() & b.planes_beyond() & c.planes_beyond() != 0 {
            return;
        }
        let positions = triangle.map(|vertex| self.projected.shape.positions[vertex as usize]);
        let polygon = self.viewport.clip(positions);
        let bounds = fan(&polygon)
            .map(|part| Bounds::of_triangle(part.map(|corner| corner.point)))
            .fold(Bounds::EMPTY, Bounds::union);
        let nearnesses = polygon.iter().map(|corner| corner.point.nearness);
        self.push(
            index..index + 1,
            bounds,
            nearnesses.fold(f32::MIN, f32::max),
            true,
        );
    }

    fn within_picture(&self, bounds: Bounds) -> Bounds {
        bounds.intersection(Bounds::sized(0, 0, self.viewport.size))
    }

    fn push(&mut self, members: Range<usize>, bounds: Bounds, nearest: f32, needs_clipping: bool) {
        let bounds = self.within_picture(bounds);
        if !bounds.is_empty() {
            self.runs.push(Run {
                shape: self.shape,
                first: members.start as u32,
                length: members.len() as u8,
                needs_clipping,
                bounds,
                nearest,
            });
        }
    }
}
