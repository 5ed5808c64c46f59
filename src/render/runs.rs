//! Sorts runs of neighbouring triangles into tiles, and draws each tile from front to back.

use fearless_simd::{Simd, dispatch};
use glam::Vec3;
use rayon::prelude::*;

use super::screen::{Bounds, ClippedCorner, Screen, ScreenPoint};
use super::tile::Tile;
use crate::simd::{InstructionSet, vectorized};

/// A run ends at this many shapes, or before its width or height passes `RUN_EXTENT` samples.
const RUN_LENGTH: u16 = 32;
const RUN_EXTENT: i32 = 48;
/// Shapes in one parallel job. It is fixed, so that runs do not depend on the number of threads.
const JOB: usize = 1 << 14;

#[derive(Clone, Copy)]
pub enum Shapes<'a> {
    Triangles(&'a [[u32; 3]]),
    /// One at each vertex, with a radius in grid units.
    Discs(i32),
}

/// Consecutive shapes that lie close together on screen.
#[derive(Clone, Copy)]
struct Run {
    first: u32,
    length: u16,
    bounds: Bounds,
    nearest: f32,
}

pub struct Binned<'a> {
    screen: Screen<'a>,
    shapes: Shapes<'a>,
    /// Samples along a tile.
    tile_side: i32,
    /// The runs that touch each row of tiles.
    bands: Vec<Vec<Run>>,
}

impl<'a> Binned<'a> {
    pub fn new(screen: Screen<'a>, shapes: Shapes<'a>, tile_side: i32) -> Self {
        let mut scene = Self {
            screen,
            shapes,
            tile_side,
            bands: Vec::new(),
        };
        let count = match shapes {
            Shapes::Triangles(triangles) => triangles.len(),
            Shapes::Discs(_) => scene.screen.points.len(),
        };
        let jobs: Vec<_> = (0..count)
            .into_par_iter()
            .step_by(JOB)
            .map(|first| {
                vectorized(
                    #[inline(always)]
                    || scene.runs(first..count.min(first + JOB)),
                )
            })
            .collect();
        scene.bands = vec![Vec::new(); (scene.screen.size[1] / tile_side + 1) as usize];
        for run in jobs.into_iter().flatten() {
            for band in run.bounds.top / tile_side..=run.bounds.bottom / tile_side {
                scene.bands[band as usize].push(run);
            }
        }
        scene
    }

    #[inline(always)]
    fn runs(&self, shapes: std::ops::Range<usize>) -> Vec<Run> {
        let whole = Bounds::sized(0, 0, self.screen.size);
        let mut runs = Vec::new();
        let mut open: Option<Run> = None;
        for shape in shapes {
            let (bounds, nearest) = self.extent(shape);
            let bounds = bounds.intersection(whole);
            if bounds.is_empty() {
                continue;
            }
            if let Some(run) = &mut open {
                let (joined, length) = (
                    run.bounds.union(bounds),
                    (shape as u32 - run.first + 1) as u16,
                );
                if length <= RUN_LENGTH && joined.width().max(joined.height()) <= RUN_EXTENT {
                    *run = Run {
                        first: run.first,
                        length,
                        bounds: joined,
                        nearest: greater(run.nearest, nearest),
                    };
                    continue;
                }
            }
            runs.extend(open.replace(Run {
                first: shape as u32,
                length: 1,
                bounds,
                nearest,
            }));
        }
        runs.extend(open);
        runs
    }

    /// The samples that a shape may cover, and its greatest nearness.
    #[inline(always)]
    fn extent(&self, shape: usize) -> (Bounds, f32) {
        const NOTHING: (Bounds, f32) = (Bounds::EMPTY, f32::MIN);
        let of_triangle = |corners @ [a, b, c]: [ScreenPoint; 3]| {
            (
                Bounds::of_triangle(corners),
                greater(greater(a.nearness, b.nearness), c.nearness),
            )
        };
        match self.shapes {
            Shapes::Discs(radius) => match self.screen.points[shape] {
                centre if centre.is_on_grid() => (Bounds::of_disc(centre, radius), centre.nearness),
                _ => NOTHING,
            },
            Shapes::Triangles(triangles) => match self.screen.corners(triangles[shape]) {
                [a, b, c] if a.is_on_grid() && b.is_on_grid() && c.is_on_grid() => {
                    of_triangle([a, b, c])
                }
                [a, b, c] if a.planes_beyond() & b.planes_beyond() & c.planes_beyond() != 0 => {
                    NOTHING
                }
                _ => fan(&self.screen.clip(triangles[shape]))
                    .map(|part| of_triangle(part.map(|corner| corner.point)))
                    .fold(NOTHING, |all, part| {
                        (all.0.union(part.0), all.1.max(part.1))
                    }),
            },
        }
    }

    /// Draws each tile in a row of tiles, and passes on those that may have something in them.
    pub fn draw_band<const CHANNELS: usize>(
        &self,
        band: usize,
        tile: &mut Tile<CHANNELS>,
        color: impl Fn(u32) -> [f32; CHANNELS],
        mut finished: impl FnMut(&Tile<CHANNELS>),
    ) {
        let side = self.tile_side;
        let runs = &self.bands[band];
        let mut columns = vec![Vec::new(); (self.screen.size[0] / side + 1) as usize];
        for run in runs {
            for column in run.bounds.left / side..=run.bounds.right / side {
                columns[column as usize].push(run);
            }
        }
        for (column, runs) in columns
            .iter_mut()
            .enumerate()
            .filter(|(_, runs)| !runs.is_empty())
        {
            let bounds = Bounds::sized(column as i32 * side, band as i32 * side, [side; 2]);
            tile.clear(bounds.intersection(Bounds::sized(0, 0, self.screen.size)));
            runs.sort_by(|a, b| b.nearest.total_cmp(&a.nearest));
            for run in runs {
                dispatch!(InstructionSet::chosen().level, simd => {
                    if !tile.hides(run.bounds, run.nearest) {
                        self.draw_run(simd, run, tile, &color);
                    }
                });
            }
            finished(tile);
        }
    }

    #[inline(always)]
    fn draw_run<const CHANNELS: usize>(
        &self,
        simd: impl Simd,
        run: &Run,
        tile: &mut Tile<CHANNELS>,
        color: &impl Fn(u32) -> [f32; CHANNELS],
    ) {
        let members = run.first as usize..run.first as usize + usize::from(run.length);
        match self.shapes {
            Shapes::Discs(radius) => {
                for vertex in members.filter(|&vertex| self.screen.points[vertex].is_on_grid()) {
                    tile.fill_disc(self.screen.points[vertex], radius, color(vertex as u32));
                }
            }
            Shapes::Triangles(triangles) => {
                for &triangle in &triangles[members] {
                    let corners @ [a, b, c] = self.screen.corners(triangle);
                    let colors = || [color(triangle[0]), color(triangle[1]), color(triangle[2])];
                    if a.is_on_grid() && b.is_on_grid() && c.is_on_grid() {
                        tile.fill_triangle(simd, corners, colors);
                    } else {
                        fill_clipped(tile, &self.screen.clip(triangle), colors());
                    }
                }
            }
        }
    }
}

/// Faster than `max`, which minds NaNs.
#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[cold]
fn fill_clipped<const CHANNELS: usize>(
    tile: &mut Tile<CHANNELS>,
    polygon: &[ClippedCorner],
    colors: [[f32; CHANNELS]; 3],
) {
    let color = |corner: &ClippedCorner| {
        std::array::from_fn(|channel| {
            corner
                .weights
                .dot(Vec3::from(colors.map(|color| color[channel])))
        })
    };
    for part in fan(polygon) {
        tile.fill_by_spans(part.map(|corner| corner.point), part.map(color));
    }
}

fn fan(polygon: &[ClippedCorner]) -> impl Iterator<Item = [&ClippedCorner; 3]> {
    (2..polygon.len()).map(|last| [&polygon[0], &polygon[last - 1], &polygon[last]])
}
