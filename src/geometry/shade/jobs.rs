//! Shares out the work. The shares depend only on the mesh and the shader, never on the number of threads.

use std::ops::Range;

use super::BATCH_LANES;
use super::tile::{Tile, tile_size};

use crate::geometry::dice::Layout;

/// About how many lanes a job has.
const JOB_LANES: usize = 8 * BATCH_LANES;

/// Some whole patches, some rows of one large patch, or some loose points.
pub struct Job {
    patches: Range<usize>,
    rows: Range<u32>,
    /// The inner vertices that it makes. They follow those of the job before.
    pub inner: Range<usize>,
}

pub fn jobs(layout: &Layout, border: usize) -> Vec<Job> {
    if layout.mesh.is_points() {
        let (count, each) = (layout.inner_count, JOB_LANES / (2 * border + 1).pow(2));
        return (0..count)
            .step_by(each)
            .map(|k| Job {
                patches: 0..0,
                rows: 0..0,
                inner: k..count.min(k + each),
            })
            .collect();
    }
    let (mut jobs, mut lanes) = (Vec::<Job>::new(), JOB_LANES);
    for (index, patch) in layout.all_patches().enumerate() {
        let shape = patch.shape;
        let [width, height] = shape.lattice.steps.map(|steps| steps + 1);
        let inner_before = |row: u32| (patch.inner + shape.inner_before(row)) as usize;
        let job = |rows: Range<u32>| Job {
            patches: index..index + 1,
            inner: inner_before(rows.start)..inner_before(rows.end.min(height)),
            rows,
        };
        let row_lanes = width as usize + 2 * border;
        let own_lanes = row_lanes * (height as usize + 2 * border);
        if own_lanes > JOB_LANES {
            let band = tile_size(width, border as u32)[1];
            let band = band * (JOB_LANES / (row_lanes * band as usize)).max(1) as u32;
            jobs.extend(
                (0..height)
                    .step_by(band as usize)
                    .map(|row| job(row..row + band)),
            );
            lanes = JOB_LANES;
        } else if let Some(last) = jobs.last_mut().filter(|_| lanes < JOB_LANES) {
            (last.patches.end, last.inner.end) = (index + 1, inner_before(height));
            lanes += own_lanes.max(16);
        } else {
            jobs.push(job(0..u32::MAX));
            lanes = own_lanes;
        }
    }
    jobs
}

impl Job {
    /// In order of width, since the tiles of a batch have the same.
    pub fn tiles<'a>(&self, layout: &'a Layout, border: usize) -> Vec<Tile<'a>> {
        let mut tiles = Vec::with_capacity(self.patches.len());
        for patch in layout.patches(self.patches.clone()) {
            let rows = self.rows.start..self.rows.end.min(patch.shape.lattice.steps[1] + 1);
            Tile::cover(patch, rows, border as u32, &mut tiles);
        }
        tiles.sort_by_key(Tile::width);
        tiles
    }
}

pub fn batches<'a, 'b>(mut tiles: &'a [Tile<'b>]) -> impl Iterator<Item = &'a [Tile<'b>]> {
    std::iter::from_fn(move || {
        let (width, mut lanes) = (tiles.first()?.width(), 0);
        let fits = |tile: &&Tile| {
            lanes += tile.lanes();
            tile.width() == width && lanes <= BATCH_LANES
        };
        let count = tiles.iter().take_while(fits).count();
        tiles.split_off(..count.max(1))
    })
}
