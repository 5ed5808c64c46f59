//! A rectangle of a patch's vertices, laid in rows of lanes with a border round it.

use std::ops::Range;

use super::BATCH_LANES;
use super::weld::Routes;
use crate::geometry::dice::{Grid, Layout, Patch, Shape};
use crate::simd::LANES;

#[derive(Clone, Copy)]
pub struct Tile<'a> {
    pub patch: &'a Patch,
    pub shape: &'a Shape,
    /// Which of the shape's strips it is cut from; otherwise from the lattice.
    strip: Option<u32>,
    /// The grid point in the first lane.
    pub start: [i32; 2],
    /// In lanes, with the border.
    pub size: [usize; 2],
    border: u32,
}

/// The most vertices along and across the rows of a tile, for a grid that is so many vertices wide.
pub fn tile_size(width: u32, border: u32) -> [u32; 2] {
    let widest = [512, 128, 128].get(border as usize).unwrap_or(&64) - 2 * border;
    let columns = width.div_ceil(width.div_ceil(widest));
    [columns, BATCH_LANES as u32 / (columns + 2 * border) - 2 * border]
}

impl<'a> Tile<'a> {
    /// Covers some rows of a patch's lattice. Its strips go with the first row.
    pub fn cover(patch: &'a Patch, shape: &'a Shape, rows: Range<u32>, border: u32, tiles: &mut Vec<Self>) {
        let mut push = |strip, [i, j]: [u32; 2], size: [u32; 2]| {
            let (start, size) = ([i, j].map(|k| k as i32 - border as i32), size.map(|k| (k + 2 * border) as usize));
            tiles.push(Self { patch, shape, strip, start, size, border });
        };
        let [columns, height] = tile_size(shape.lattice.steps[0] + 1, border);
        for j in rows.clone().step_by(height as usize) {
            let width = shape.row_end(j) + 1;
            for i in (0..width).step_by(columns as usize) {
                push(None, [i, j], [columns.min(width - i), height.min(rows.end - j)]);
            }
        }
        for (strip, index) in shape.strips.iter().zip(0..).filter(|_| rows.start == 0) {
            let ([_, height], end) = (tile_size(1, border), strip.grid.steps[1]);
            (strip.first..end)
                .step_by(height as usize)
                .for_each(|j| push(Some(index), [0, j], [1, height.min(end - j)]));
        }
    }

    /// Each tile starts a block, so that kernels can fill it alone.
    pub fn lanes(&self) -> usize {
        (self.size[0] * self.size[1]).next_multiple_of(LANES)
    }

    pub fn grid(&self) -> &'a Grid {
        self.strip.map_or(&self.shape.lattice, |strip| &self.shape.strips[strip as usize].grid)
    }

    /// Notes which vertex each real lane is, if the tile starts at `first_lane`.
    pub fn route(&self, layout: &Layout, first_lane: usize, routes: &mut Routes) {
        let (shape, rim) = (self.shape, layout.rim(self.patch));
        let [columns, rows] = [0, 1].map(|axis| {
            let first = (self.start[axis] + self.border as i32) as u32;
            first..first + self.size[axis] as u32 - 2 * self.border
        });
        for j in rows {
            let row = first_lane + (j as i32 - self.start[1]) as usize * self.size[0];
            let lane = |i: u32| row + (i as i32 - self.start[0]) as usize;
            if let Some(strip) = self.strip {
                routes.shared.push((lane(0), rim[(shape.strips[strip as usize].slot + j) as usize]));
                continue;
            }
            let inner = columns.start.max(1)..columns.end.min(shape.inner_in_row(j) + 1);
            if !inner.is_empty() {
                let first = self.patch.inner + shape.inner_before(j) + inner.start - 1;
                routes.inner.push((lane(inner.start), first as usize..first as usize + inner.len()));
            }
            let (before, after) =
                (columns.start..inner.start, inner.end.max(inner.start)..columns.end.min(shape.row_end(j) + 1));
            for i in before.chain(after) {
                routes.shared.extend(shape.rim_slot(i, j).map(|slot| (lane(i), rim[slot as usize])));
            }
        }
    }
}
