//! Draws coloured vertices over a background.

use glam::Vec3;
use rayon::prelude::*;

use super::runs::{Binned, Shapes};
use super::screen::{ONE, Screen};
use super::tile::{Row, TILE_SIDE, Tile, UNCOVERED};
use super::{Camera, Picture};
use crate::simd::vectorized;

/// A sample counts as at most this many times white, or times the dimmest sample of its pixel if that is more.
/// So the edge of a highlight is smooth, and its middle keeps its strength.
const HEADROOM: f32 = 2.0;

/// Draws both sides of each triangle, or a small disc at each position if there are no triangles.
///
/// There is a linear colour for each position. A pixel has `samples` × `samples` samples, from 1 to 8.
/// `background` has the camera's size.
pub fn rasterize(
    camera: &Camera,
    positions: &[Vec3],
    triangles: &[[u32; 3]],
    colors: &[Vec3],
    samples: u32,
    background: Picture,
) -> Picture {
    let mut picture = background;
    if picture.pixels.is_empty() {
        return picture;
    }
    let samples = samples.clamp(1, 8) as usize;
    let (width, tile_pixels) = (picture.width as usize, TILE_SIDE / samples);
    let size = [picture.width, picture.height].map(|pixels| pixels as i32 * samples as i32);
    let shapes = match triangles {
        [] => Shapes::Discs((size[1] * ONE / 240).max(samples as i32 * ONE * 3 / 2)),
        _ => Shapes::Triangles(triangles),
    };
    let world_to_clip = camera.precise_world_to_clip();
    let scene = Binned::new(
        Screen::new(world_to_clip, size, positions),
        shapes,
        (tile_pixels * samples) as i32,
    );

    let bands = picture
        .pixels
        .par_chunks_mut(width * tile_pixels)
        .enumerate()
        .with_max_len(1);
    bands.for_each_init(Tile::new, |tile, (band, pixels)| {
        let color = |vertex: u32| colors[vertex as usize].to_array();
        scene.draw_band(band, tile, color, |tile| {
            let (left, length) = (
                tile.bounds.left as usize / samples,
                tile.bounds.width() as usize / samples,
            );
            for (rows, pixels) in tile.rows().chunks(samples).zip(pixels.chunks_mut(width)) {
                vectorized(
                    #[inline(always)]
                    || resolve(rows, &mut pixels[left..left + length]),
                );
            }
        });
    });
    picture
}

/// Averages the samples of one row of pixels, and lays them over what is there.
#[inline(always)]
fn resolve(rows: &[Row<3>], pixels: &mut [[f32; 4]]) {
    let samples = rows.len();
    let mut columns = [[0.0_f32; TILE_SIDE]; 4];
    let mut is_plain = true;
    for row in rows {
        for (sums, values) in columns.iter_mut().zip(&row.channels) {
            for (sum, &value) in sums.iter_mut().zip(values) {
                *sum += value;
                is_plain &= value.abs() <= HEADROOM;
            }
        }
        for (sum, &nearness) in columns[3].iter_mut().zip(&row.nearness) {
            *sum += f32::from(nearness > UNCOVERED);
        }
    }
    let count = (samples * samples) as f32;
    for (x, pixel) in pixels.iter_mut().enumerate() {
        let span = x * samples..(x + 1) * samples;
        let mut sums = [0.0; 4];
        for column in span.clone() {
            sums =
                std::array::from_fn(|channel| sums[channel] + columns[channel][column % TILE_SIDE]);
        }
        for channel in (0..3).filter(|_| !is_plain) {
            sums[channel] = clamped_sum(
                rows.iter()
                    .flat_map(|row| &row.channels[channel][span.clone()])
                    .copied(),
            );
        }
        let showing = 1.0 - sums[3] / count;
        *pixel = std::array::from_fn(|channel| sums[channel] / count + pixel[channel] * showing);
    }
}

fn clamped_sum(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let values = values.map(|value| {
        if value.is_nan() {
            0.0
        } else {
            value.clamp(-HEADROOM, 1e30)
        }
    });
    let ceiling = HEADROOM * values.clone().fold(f32::MAX, f32::min).max(1.0);
    values.map(|value| value.min(ceiling)).sum()
}
