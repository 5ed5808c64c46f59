//! Runs a shader at each texel of a map.
//!
//! The texels themselves are the shader's grid, so its derivatives and its filtering go by the map's resolution. The
//! map is cut into square blocks. An *island* is a set of triangles that are joined in the map; derivatives must not
//! reach from one to another, so each island in a block is shaded as a grid of its own. The lanes of that grid that are
//! not on the island continue the surface from the nearest lane that is.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::{DMat2, DVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::Sheet;
use super::layer::{Channels, Layer};
use super::texels::{BARE, Footprint, MapSize, pad, triangles_under};
use super::trace::{CoarseTriangle, Tracer, linked_vertices};
use crate::asset::Subset;
use crate::evaluator::batch::Field;
use crate::evaluator::simd::Registers;
use crate::geometry::{BATCH_LANES, BatchShader, Diced, Place, Topology};
use crate::support::{limits, parallel};
use crate::{Error, Result};

/// A diced mesh at rest.
pub struct FineSurface {
    diced: Arc<Diced>,
    pub(super) topology: Arc<Topology>,
    pub(super) rest: Vec<Vec3>,
    /// For each triangle, its control face and where its corners are in that face.
    places: Vec<(u32, [Vec2; 3])>,
}

impl FineSurface {
    pub fn new(diced: Arc<Diced>, topology: Arc<Topology>, rest: Vec<Vec3>) -> Self {
        Self {
            places: diced.triangle_places(),
            diced,
            topology,
            rest,
        }
    }
}

/// A fine surface, laid out on a map.
pub struct Canvas {
    pub size: MapSize,
    fine: Arc<FineSurface>,
    sheet: Sheet,
    /// For each of the sheet's triangles.
    islands: Vec<Island>,
    /// For each texel, its triangle of the sheet.
    under: Vec<u32>,
    /// If the sheet's triangles are not the fine ones: each by its number, and the fine triangle of each texel.
    traced: Option<(Vec<CoarseTriangle>, Vec<u32>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Island {
    first_vertex: u32,
    square: [i32; 2],
    /// Whether the map shows it from behind. A grid must run counter-clockwise, so its rows then go the other way.
    is_mirrored: bool,
}

/// Where a texel lies on the fine surface.
#[derive(Clone, Copy)]
pub struct TexelSpot {
    pub triangle: usize,
    /// Of the triangle's second and third corners, and how they change from column to column and from row to row.
    pub weights: DVec2,
    pub slopes: DMat2,
}

/// The lanes for one island's texels in one block.
struct TexelGrid {
    width: usize,
    places: Vec<Place>,
    /// Each texel's lane and number.
    real: Vec<(usize, usize)>,
}

impl Canvas {
    /// The sheet has triangles of `mesh`. Those are the fine ones in their order, unless there is a `tracer`.
    pub fn new(
        fine: &Arc<FineSurface>,
        mesh: &Subset,
        sheet: Sheet,
        size: MapSize,
        tracer: Option<&Tracer>,
    ) -> Self {
        let mut linked = linked_vertices(&mesh.topology, mesh.vertices.len());
        let islands = sheet.triangles.iter().map(|laid| Island {
            first_vertex: linked.first(mesh.topology.triangles[laid.number as usize][0]),
            square: laid.square.into(),
            is_mirrored: laid.area() < 0.0,
        });
        let mut canvas = Self {
            size,
            fine: Arc::clone(fine),
            islands: islands.collect(),
            under: triangles_under(size, &sheet),
            sheet,
            traced: None,
        };
        if let Some(tracer) = tracer {
            canvas.trace(tracer, tracer.coarse_triangles(mesh));
        }
        canvas
    }

    fn trace(&mut self, tracer: &Tracer, coarse: Vec<CoarseTriangle>) {
        let size = self.size;
        let mut found = vec![BARE; size.texels()];
        let rows = self
            .under
            .par_chunks_mut(size.width)
            .zip(found.par_chunks_mut(size.width));
        rows.enumerate().for_each(|(row, (under, found))| {
            let mut column = 0;
            for run in under.chunk_by_mut(|a, b| a == b) {
                let columns = column..column + run.len();
                column = columns.end;
                let Some(laid) = self.sheet.triangles.get(run[0] as usize) else {
                    continue;
                };
                let footprint = Footprint::new(size, laid.corners);
                let mut latest = None;
                for (column, under) in columns.zip(run) {
                    let texel = DVec2::new(column as f64, row as f64);
                    latest = footprint.as_ref().and_then(|footprint| {
                        tracer.trace(
                            &coarse[laid.number as usize],
                            footprint.weights(texel),
                            latest,
                        )
                    });
                    match latest {
                        Some(triangle) => found[column] = triangle,
                        None => *under = BARE,
                    }
                }
            }
        });
        self.traced = Some((coarse, found));
    }

    pub fn tile(&self) -> Option<u32> {
        self.sheet.tile
    }

    /// Passes each of a layer's normals through `change`.
    pub fn change_normals(
        &self,
        layer: &mut Layer,
        change: impl Fn(TexelSpot, Vec3) -> Vec3 + Sync,
    ) {
        layer
            .values
            .par_chunks_mut(3)
            .enumerate()
            .for_each(|(texel, normal)| {
                if self.under[texel] != BARE {
                    let spot = self.locator(self.triangles_at(texel))(self.size.place_of(texel));
                    change(spot, Vec3::from_slice(normal)).write_to_slice(normal);
                }
            });
        pad(&mut layer.values, self.covered(), self.size.width);
    }

    /// Whether the mesh lies under each texel.
    pub fn covered(&self) -> Vec<bool> {
        self.under
            .iter()
            .map(|&triangle| triangle != BARE)
            .collect()
    }

    /// A padded layer for each of `wanted`, from one run of the shader. `go_on` is told the part that is done.
    pub fn bake<S: BatchShader>(
        &self,
        shader: &S,
        wanted: &[&Channels],
        go_on: &(dyn Fn(f64) -> Result<()> + Sync),
    ) -> Result<(Vec<Layer>, Vec<S::Log>)> {
        let stride = wanted.iter().map(|channels| channels.width).sum();
        let read = |registers: &Registers, lane: usize, mut values: &mut [f32]| {
            for channels in wanted {
                let own = values.split_off_mut(..channels.width).unwrap_or_default();
                channels.read(shader.outputs(), registers, lane, own);
            }
        };
        let (mut values, logs) = self.shade(shader, stride, read, go_on)?;
        let mut not_finite = vec![0; stride];
        for (index, value) in values
            .iter_mut()
            .enumerate()
            .filter(|(_, value)| !value.is_finite())
        {
            *value = 0.0;
            not_finite[index % stride] += 1;
        }
        pad(&mut values, self.covered(), self.size.width);
        let mut first = 0;
        let layer = |&channels: &&Channels| {
            let own = first..first + channels.width;
            first = own.end;
            let values = match own.len() == stride {
                true => std::mem::take(&mut values),
                false => values
                    .chunks_exact(stride)
                    .flat_map(|texel| &texel[own.clone()])
                    .copied()
                    .collect(),
            };
            Layer {
                channels: channels.clone(),
                values,
                not_finite: not_finite[own].iter().sum(),
            }
        };
        Ok((wanted.iter().map(layer).collect(), logs))
    }

    /// Gives `channels` floats for each texel, which `read` takes from a lane. Bare texels get zeros.
    fn shade<S: BatchShader>(
        &self,
        shader: &S,
        channels: usize,
        read: impl Fn(&Registers, usize, &mut [f32]) + Sync,
        go_on: &(dyn Fn(f64) -> Result<()> + Sync),
    ) -> Result<(Vec<f32>, Vec<S::Log>)> {
        let border = shader.needs().border;
        if border > limits::DERIVATIVE_DEPTH {
            let limit = limits::DERIVATIVE_DEPTH;
            return Err(Error::new(format!(
                "derivatives are nested past the limit of {limit}"
            )));
        }
        let side = BATCH_LANES.isqrt() - 2 * border;
        let band_texels = side * self.size.width;
        let blocks = self.size.width.div_ceil(side) * self.size.height.div_ceil(side);
        let blocks_begun = AtomicUsize::new(0);
        let shade_band = |(band, values): (usize, &mut [f32])| -> Result<Vec<S::Log>> {
            let worker = &mut shader.worker();
            let mut logs = Vec::new();
            for left in (0..self.size.width).step_by(side) {
                go_on(blocks_begun.fetch_add(1, Relaxed) as f64 / blocks as f64)?;
                for grid in self.grids([left, band * side], side, border) {
                    self.fill(&grid, shader, worker);
                    logs.push(shader.run(worker)?);
                    for &(lane, texel) in &grid.real {
                        let first = (texel - band * band_texels) * channels;
                        read(
                            shader.registers(worker),
                            lane,
                            &mut values[first..][..channels],
                        );
                    }
                }
            }
            Ok(logs)
        };
        let mut values = vec![0.0; self.size.texels() * channels];
        let bands = values.chunks_mut(band_texels * channels).enumerate();
        let logs = parallel::try_map(bands, shade_band)?;
        Ok((values, logs.into_iter().flatten().collect()))
    }

    fn fill<S: BatchShader>(&self, grid: &TexelGrid, shader: &S, worker: &mut S::Worker) {
        let registers = shader.registers(worker);
        self.fine
            .diced
            .fill_places(shader.needs(), &grid.places, grid.width, registers);
        let real = registers.lanes_mut(Field::Real.register(0));
        real.fill(0.0);
        for &(lane, _) in &grid.real {
            real[lane] = 1.0;
        }
    }

    /// A grid for each island in the block with this top left corner.
    fn grids(&self, [left, top]: [usize; 2], side: usize, border: usize) -> Vec<TexelGrid> {
        let MapSize { width, height, .. } = self.size;
        let mut texels = Vec::new();
        for row in top..height.min(top + side) {
            for column in left..width.min(left + side) {
                let island = self.islands.get(self.under[row * width + column] as usize);
                texels.extend(island.map(|&island| (island, [column, row])));
            }
        }
        texels.sort_by_key(|texel| texel.0);
        let by_island = texels.chunk_by(|a, b| a.0 == b.0);
        by_island.map(|texels| self.grid(texels, border)).collect()
    }

    /// The rectangle of lanes that holds some texels of one island, with a border. `texel_of` leads from a lane to a
    /// column and a row of the map, which may be off its edge, and `lane_of` leads back.
    fn grid(&self, texels: &[(Island, [usize; 2])], border: usize) -> TexelGrid {
        let island = texels[0].0;
        let coordinates = |axis: usize| texels.iter().map(move |texel| texel.1[axis]);
        let low = [0, 1].map(|axis| coordinates(axis).min().unwrap_or(0));
        let high = [0, 1].map(|axis| coordinates(axis).max().unwrap_or(0));
        let [width, height] = [0, 1].map(|axis| high[axis] - low[axis] + 1 + 2 * border);
        // The map's rows go down, and `t` goes up.
        let row_step = if island.is_mirrored { 1.0 } else { -1.0 };
        let first_row = if island.is_mirrored { low[1] } else { high[1] };
        let texel_of = |lane: usize| {
            let steps = DVec2::new((lane % width) as f64, (lane / width) as f64) - border as f64;
            DVec2::new(
                low[0] as f64 + steps.x,
                first_row as f64 + row_step * steps.y,
            )
        };
        let lane_of = |[column, row]: [usize; 2]| {
            (row.abs_diff(first_row) + border) * width + column - low[0] + border
        };

        let lanes = 0..width * height;
        let mut triangles: Vec<_> = lanes
            .map(|lane| self.on_island(texel_of(lane), island))
            .collect();
        let is_on_island = triangles.iter().map(|pair| pair[0] != BARE).collect();
        pad(&mut triangles, is_on_island, width);
        let mut places = Vec::with_capacity(triangles.len());
        for run in triangles.chunk_by(|a, b| a == b) {
            let place_at = self.placer(run[0], row_step);
            let lanes = places.len()..places.len() + run.len();
            places.extend(lanes.map(|lane| place_at(texel_of(lane))));
        }
        let real = (texels.iter())
            .map(|&(_, texel)| (lane_of(texel), texel[1] * self.size.width + texel[0]));
        TexelGrid {
            width,
            places,
            real: real.collect(),
        }
    }

    /// The sheet's triangle under a texel that is not bare, and the fine one.
    fn triangles_at(&self, texel: usize) -> [u32; 2] {
        let laid = self.under[texel];
        match &self.traced {
            Some((_, fine)) => [laid, fine[texel]],
            None => [laid, self.sheet.triangles[laid as usize].number],
        }
    }

    fn on_island(&self, place: DVec2, island: Island) -> [u32; 2] {
        let MapSize { width, height, .. } = self.size;
        if place.min_element() < 0.0 || place.x >= width as f64 || place.y >= height as f64 {
            return [BARE; 2];
        }
        let texel = place.y as usize * width + place.x as usize;
        match self.islands.get(self.under[texel] as usize) == Some(&island) {
            true => self.triangles_at(texel),
            false => [BARE; 2],
        }
    }

    /// From a column and a row to the spot there, by way of one pair of triangles, which need not lie under it.
    fn locator(&self, [laid, fine]: [u32; 2]) -> impl Fn(DVec2) -> TexelSpot {
        let (laid, triangle) = (&self.sheet.triangles[laid as usize], fine as usize);
        // Only a triangle with a footprint is ever under a texel.
        let footprint = Footprint::new(self.size, laid.corners);
        let to_weights = footprint
            .as_ref()
            .map_or(DMat2::ZERO, |found| found.to_weights);
        let traced = self.traced.as_ref().map(|(coarse, _)| {
            let corners =
                self.fine.topology.triangles[triangle].map(|at| self.fine.rest[at as usize]);
            (&coarse[laid.number as usize], corners)
        });
        move |texel| {
            let weights = footprint
                .as_ref()
                .map(|found| found.weights(texel))
                .unwrap_or_default();
            let (weights, slopes) = match traced {
                Some((coarse, corners)) => {
                    let (weights, slopes) = coarse.project(weights, corners);
                    (weights, slopes * to_weights)
                }
                None => (weights.yz(), to_weights),
            };
            TexelSpot {
                triangle,
                weights,
                slopes,
            }
        }
    }

    fn placer(&self, triangles: [u32; 2], row_step: f64) -> impl Fn(DVec2) -> Place {
        let (face, corners) = self.fine.places[triangles[1] as usize];
        let [a, b, c] = corners.map(|corner| corner.as_dvec2());
        let sides = DMat2::from_cols(b - a, c - a);
        let locate = self.locator(triangles);
        move |texel| {
            let TexelSpot {
                weights, slopes, ..
            } = locate(texel);
            Place {
                face,
                uv: a + sides * weights,
                steps: [sides * slopes.x_axis, sides * slopes.y_axis * row_step],
            }
        }
    }
}
