//! Which triangle lies under each texel of a map, and what the texels between the islands hold.

use std::collections::VecDeque;
use std::ops::Range;

use glam::{DMat2, DVec2, DVec3, Vec2};
use rayon::prelude::*;

use super::Sheet;
use crate::geometry::{distance_squared, shares};

/// Marks a texel with no triangle under it.
pub const BARE: u32 = u32::MAX;
/// A texel this close to a triangle is in it, in texels. It closes the cracks that rounding would leave.
const CRACK: f64 = 1e-3;
/// A bare texel this close to a triangle is given to it, since bilinear filtering reads that far.
const FRINGE: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapSize {
    pub width: usize,
    pub height: usize,
    /// Whether the centres of the outer texels lie on the border of the unit square, and not half a texel inside.
    pub on_edges: bool,
}

impl MapSize {
    pub fn texels(self) -> usize {
        self.width * self.height
    }

    /// The number of the nearest texel, counted row by row from the top.
    pub fn texel_at(self, st: Vec2) -> usize {
        let place = self.locate(st).round();
        (place.y as usize).min(self.height - 1) * self.width
            + (place.x as usize).min(self.width - 1)
    }

    /// Its column and its row.
    pub(super) fn place_of(self, texel: usize) -> DVec2 {
        DVec2::new((texel % self.width) as f64, (texel / self.width) as f64)
    }

    /// As a column and a row from the top, which are whole at the centres of texels.
    fn locate(self, st: Vec2) -> DVec2 {
        let size = DVec2::new(self.width as f64, self.height as f64);
        let from_top = DVec2::new(f64::from(st.x), 1.0 - f64::from(st.y));
        if self.on_edges {
            from_top * (size - 1.0)
        } else {
            from_top * size - 0.5
        }
    }
}

/// A triangle in columns and rows.
pub struct Footprint {
    corners: [DVec2; 3],
    /// From a step in columns and rows to a step in the weights of the second and third corners.
    pub to_weights: DMat2,
}

impl Footprint {
    /// Nothing if it has no area.
    pub fn new(size: MapSize, corners: [Vec2; 3]) -> Option<Self> {
        let corners = corners.map(|st| size.locate(st));
        let sides = DMat2::from_cols(corners[1] - corners[0], corners[2] - corners[0]);
        let longest = sides
            .x_axis
            .length_squared()
            .max(sides.y_axis.length_squared());
        (sides.determinant().abs() > 1e-7 * longest).then(|| Self {
            corners,
            to_weights: sides.inverse(),
        })
    }

    /// Barycentric coordinates, which are negative outside.
    pub fn weights(&self, texel: DVec2) -> DVec3 {
        let last = self.to_weights * (texel - self.corners[0]);
        DVec3::new(1.0 - last.x - last.y, last.x, last.y)
    }

    fn distance_squared(&self, texel: DVec2) -> f64 {
        distance_squared(
            texel.extend(0.0),
            &self.corners.map(|corner| corner.extend(0.0)),
        )
    }

    /// Visits the texels whose squares of half-width `margin` touch the triangle, with their numbers, in the rows
    /// that are wanted.
    pub fn scan(
        &self,
        size: MapSize,
        margin: f64,
        is_wanted: impl Fn(&usize) -> bool,
        mut visit: impl FnMut(usize, DVec2),
    ) {
        let [a, b, c] = self.corners;
        let top = a.y.min(b.y).min(c.y);
        let bottom = a.y.max(b.y).max(c.y);
        for row in whole_numbers(top - margin, bottom + margin, size.height).filter(is_wanted) {
            let y = row as f64;
            let mut left = f64::INFINITY;
            let mut right = f64::NEG_INFINITY;
            for (start, end) in [(a, b), (b, c), (c, a)] {
                let touches_band =
                    start.y.min(end.y) <= y + margin && start.y.max(end.y) >= y - margin;
                // The ends of a level side are found by the other two.
                if touches_band && start.y != end.y {
                    for level in [y - margin, y + margin] {
                        let part = ((level - start.y) / (end.y - start.y)).clamp(0.0, 1.0);
                        let x = start.x + (end.x - start.x) * part;
                        left = left.min(x);
                        right = right.max(x);
                    }
                }
            }
            for column in whole_numbers(left - margin, right + margin, size.width) {
                visit(row * size.width + column, DVec2::new(column as f64, y));
            }
        }
    }
}

fn whole_numbers(low: f64, high: f64, limit: usize) -> Range<usize> {
    // By casts, since `ceil` and `floor` are calls on a plain x86-64.
    let below = low as usize;
    let end = if high >= 0.0 {
        (high as usize).saturating_add(1)
    } else {
        0
    };
    below.saturating_add(usize::from((below as f64) < low))..end.min(limit)
}

/// For each texel, row by row from the top, its place among the sheet's triangles, or [`BARE`].
pub fn triangles_under(size: MapSize, sheet: &Sheet) -> Vec<u32> {
    let mut under = vec![0; size.texels()];
    let rows = shares::each_thread_takes(size.texels()).div_ceil(size.width);
    let bands = under.par_chunks_mut(rows * size.width).enumerate();
    bands.for_each(|(band, under)| fill_band(under, band * rows, size, sheet));
    under
}

fn fill_band(under: &mut [u32], first_row: usize, size: MapSize, sheet: &Sheet) {
    let footprints = || {
        let numbered = sheet.triangles.iter().zip(0..);
        numbered.filter_map(|(laid, number)| Some((Footprint::new(size, laid.corners)?, number)))
    };
    let (rows, first) = (
        first_row..first_row + under.len() / size.width,
        first_row * size.width,
    );
    under.fill(BARE);
    for (footprint, number) in footprints() {
        footprint.scan(
            size,
            CRACK,
            |row| rows.contains(row),
            |texel, _| under[texel - first] = number,
        );
    }
    let have_bare: Vec<_> = under
        .chunks(size.width)
        .map(|row| row.contains(&BARE))
        .collect();
    if !have_bare.contains(&true) {
        return;
    }
    let gap = |&triangle: &u32| if triangle == BARE { f32::INFINITY } else { 0.0 };
    let mut gaps: Vec<_> = under.iter().map(gap).collect();
    let is_wanted = |row: &usize| rows.contains(row) && have_bare[row - first_row];
    for (footprint, number) in footprints() {
        footprint.scan(size, FRINGE, is_wanted, |texel, place| {
            let texel = texel - first;
            if gaps[texel] > 0.0 {
                let gap = footprint.distance_squared(place) as f32;
                if gap < gaps[texel] {
                    under[texel] = number;
                    gaps[texel] = gap;
                }
            }
        });
    }
}

/// Gives each texel that is not `known` the value of one of the nearest that are. `values` has equally many for each.
pub fn pad<T: Copy>(values: &mut [T], mut known: Vec<bool>, width: usize) {
    let count = known.len();
    let channels = values.len() / count.max(1);
    let neighbours = move |texel: usize| {
        let column = texel % width;
        let left = (column > 0).then(|| texel - 1);
        let right = (column + 1 < width).then_some(texel + 1);
        let below = (texel + width < count).then_some(texel + width);
        [left, right, texel.checked_sub(width), below]
            .into_iter()
            .flatten()
    };
    let is_shore = |&texel: &usize| known[texel] && neighbours(texel).any(|other| !known[other]);
    let shores = shares::map(count, |share| Vec::from_iter(share.filter(is_shore)));
    let mut front: VecDeque<_> = shores.into_iter().flatten().collect();
    while let Some(texel) = front.pop_front() {
        for other in neighbours(texel) {
            if !std::mem::replace(&mut known[other], true) {
                values.copy_within(texel * channels..(texel + 1) * channels, other * channels);
                front.push_back(other);
            }
        }
    }
}
