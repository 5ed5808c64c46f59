//! Reads one channel of a map, averaged over a box at each lane.
//!
//! The box is as large as the lane's *footprint*, which is its micropolygon as it lies on the map, plus any blur. Up to
//! three texels each way, sixteen texels give its mean, a block of lanes at a time. Any other comes from the summed-area
//! table. The two give the same mean, so nothing shows where one takes over from the other.

use std::sync::Arc;

use fearless_simd::prelude::*;

use super::Map;
use super::axis::{Axis, TexelPlacement, floor, split};
use super::interpolate::{WIDEST_BOX, box_mean, filtered};
use super::summed_area::TableTaps;
use crate::evaluator::graph::LaneFunction;
use crate::evaluator::simd::{F, InstructionSet, LANES, dispatch};
use crate::support::texels::Wrap;

type LaneBlock = [f32; LANES];

const OFF_THE_MAP: u32 = u32::MAX;

/// How coordinates lead to texels.
#[derive(Clone, Copy, Debug)]
pub struct Addressing {
    pub wraps: [Wrap; 2],
    pub placement: TexelPlacement,
    /// `t` is 0 at the top row, and not at the bottom one.
    pub t_from_top: bool,
    /// For each axis, whether the map's slope goes on past its edges. That is for a coordinate that leaves the map only
    /// in the lanes beyond the mesh, where a level map would halve the slope of the normals at its border.
    pub continues: [bool; 2],
}

impl Addressing {
    /// A coordinate that is no further off the map than this is on it.
    pub const ROUNDING: f32 = 1e-5;
}

pub struct Sampler {
    map: Arc<Map>,
    channel: usize,
    pub(super) axes: [Axis; 2],
    continues: [bool; 2],
}

/// The boxes of a block of lanes, along one axis and in texels.
struct Spans {
    positions: [f64; LANES],
    widths: LaneBlock,
    /// How much of each end fades in, which keeps the slope of a blurred map free of steps.
    ramps: LaneBlock,
}

impl Spans {
    #[inline(always)]
    fn new(
        axis: &Axis,
        coordinates: &LaneBlock,
        footprints: &LaneBlock,
        blurs: &LaneBlock,
    ) -> Self {
        let mut spans = Self {
            positions: [0.0; LANES],
            widths: [0.0; LANES],
            ramps: [0.0; LANES],
        };
        for lane in 0..LANES {
            let position = axis.in_first_copy(axis.position(coordinates[lane]));
            let blur = axis.in_texels(blurs[lane]);
            let width = axis.narrowed(axis.in_texels(footprints[lane]) + blur, position);
            spans.positions[lane] = position;
            spans.widths[lane] = width;
            spans.ramps[lane] = blur.min(width - 1.0).clamp(0.0, 1.0);
        }
        spans
    }

    /// How far each position is from the texel before it to the next.
    #[inline(always)]
    fn fractions(&self) -> LaneBlock {
        let mut fractions = [0.0; LANES];
        for (fraction, position) in fractions.iter_mut().zip(&self.positions) {
            *fraction = (position - position.floor()) as f32;
        }
        fractions
    }

    #[inline(always)]
    fn needs_table(&self, lane: usize) -> bool {
        (self.widths[lane] > WIDEST_BOX) | (self.ramps[lane] > 0.0)
    }

    /// What `mean` gives for a lane's box. If that is narrower than a texel, it is interpolated between whole texels.
    fn filter(&self, axis: &Axis, lane: usize, mean: impl Fn(&TableTaps) -> f32) -> f32 {
        let position = self.positions[lane];
        let width = self.widths[lane];
        if !position.is_finite() {
            return f32::NAN;
        } else if width >= 1.0 {
            return mean(&TableTaps::new(axis, position, width, self.ramps[lane]));
        }
        let (second, fraction) = split(position);
        let texel = |offset: i64| mean(&TableTaps::new(axis, (second + offset) as f64, 1.0, 0.0));
        filtered([-1, 0, 1, 2].map(texel), fraction, width)
    }
}

impl Sampler {
    /// `channel` is one that [`Map::channel`] gave.
    pub fn new(map: Arc<Map>, channel: usize, addressing: Addressing) -> Self {
        let Addressing {
            wraps,
            placement,
            t_from_top,
            continues,
        } = addressing;
        let axes = [
            Axis::new(map.texels.width, wraps[0], placement, false),
            Axis::new(map.texels.height, wraps[1], placement, !t_from_top),
        ];
        Self {
            map,
            channel,
            axes,
            continues,
        }
    }

    /// A function of six floats: the coordinates, the footprint and the blur, each along `s` and along `t`.
    pub fn filtered(self) -> LaneFunction {
        let level = InstructionSet::chosen().level;
        // The threads that shade should not have to wait for one of them to make this.
        self.map.plane(self.channel);
        LaneFunction::of_blocks(1, move |inputs, outputs, lanes| {
            let look =
                |inputs: &[LaneBlock]| dispatch!(level, simd => self.block(simd, inputs, lanes));
            outputs[0] = self.continued(inputs, look);
        })
    }

    /// A lane past an edge gets the value as far inside it, turned about the value on the edge.
    fn continued(
        &self,
        inputs: &[LaneBlock],
        look: impl Fn(&[LaneBlock]) -> LaneBlock,
    ) -> LaneBlock {
        let is_off = |at: f32| (at - 0.5).abs() > 0.5 + 2.0 * Addressing::ROUNDING;
        let any_past = |axis: usize| {
            self.continues[axis] && inputs[axis].iter().fold(false, |any, &at| any | is_off(at))
        };
        let is_past =
            |lane: usize| (0..2).any(|axis| self.continues[axis] && is_off(inputs[axis][lane]));
        if !any_past(0) && !any_past(1) {
            return look(inputs);
        }
        // The other lanes stay where they are, so either lookup gives their values.
        let [on_edge, mut values] = [1.0, 2.0].map(|way_back: f32| {
            let mut moved: [LaneBlock; 6] = std::array::from_fn(|input| inputs[input]);
            for axis in (0..2).filter(|&axis| self.continues[axis]) {
                for lane in (0..LANES).filter(|&lane| is_past(lane)) {
                    let at = &mut moved[axis][lane];
                    *at += way_back * (at.clamp(0.0, 1.0) - *at);
                }
            }
            look(&moved)
        });
        for lane in (0..LANES).filter(|&lane| is_past(lane)) {
            values[lane] = 2.0 * on_edge[lane] - values[lane];
        }
        values
    }

    #[inline(always)]
    fn block<S: Simd>(&self, simd: S, inputs: &[LaneBlock], lanes: usize) -> LaneBlock {
        let along = Spans::new(&self.axes[0], &inputs[0], &inputs[2], &inputs[4]);
        let down = Spans::new(&self.axes[1], &inputs[1], &inputs[3], &inputs[5]);
        let mut needs_table = [false; LANES];
        for (lane, needs) in needs_table.iter_mut().enumerate() {
            *needs = along.needs_table(lane) | down.needs_table(lane);
        }
        let mut values = [0.0; LANES];
        if needs_table != [true; LANES] {
            values = self.by_nearest_texels(simd, &along, &down);
        }
        if needs_table != [false; LANES] {
            for lane in (0..lanes.min(LANES)).filter(|&lane| needs_table[lane]) {
                values[lane] = self.by_table(&along, &down, lane);
            }
        }
        values
    }

    #[inline(always)]
    fn by_nearest_texels<S: Simd>(&self, simd: S, along: &Spans, down: &Spans) -> LaneBlock {
        let texels = self.gather(simd, along, down);
        let fractions = along.fractions();
        let mut rows = [[0.0; LANES]; 4];
        for (row, texels) in rows.iter_mut().zip(&texels) {
            *row = filter_block(simd, texels, &fractions, &along.widths);
        }
        filter_block(simd, &rows, &down.fractions(), &down.widths)
    }

    /// The number of the first of each lane's sixteen texels, or [`OFF_THE_MAP`] if any of them is.
    #[inline(always)]
    fn corners(&self, along: &Spans, down: &Spans) -> [u32; LANES] {
        /// Adding this leaves a whole number in the low bits of the sum.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let ends = [
            self.axes[0].count as f64 - 3.0,
            self.axes[1].count as f64 - 3.0,
        ];
        let width = self.map.texels.width as f64;
        let mut corners = [0; LANES];
        for (lane, corner) in corners.iter_mut().enumerate() {
            let left = along.positions[lane].floor() - 1.0;
            let top = down.positions[lane].floor() - 1.0;
            let is_inside = (left >= 0.0) & (left < ends[0]) & (top >= 0.0) & (top < ends[1]);
            let number = (top * width + left + ROUNDER).to_bits() as u32;
            *corner = if is_inside { number } else { OFF_THE_MAP };
        }
        corners
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, along: &Spans, down: &Spans) -> [[LaneBlock; 4]; 4] {
        let plane = self.map.plane(self.channel);
        let width = self.map.texels.width;
        let mut by_lane = [[[0.0; 4]; LANES]; 4];
        for (lane, corner) in self.corners(along, down).into_iter().enumerate() {
            if corner == OFF_THE_MAP {
                let around =
                    self.texels_around(floor(along.positions[lane]), floor(down.positions[lane]));
                for (row, texels) in by_lane.iter_mut().zip(around) {
                    row[lane] = texels;
                }
                continue;
            }
            let around = &plane[corner as usize..][..3 * width + 4];
            for (number, row) in by_lane.iter_mut().enumerate() {
                row[lane].copy_from_slice(&around[number * width..][..4]);
            }
        }
        let mut gathered = [[[0.0; LANES]; 4]; 4];
        for (row, by_lane) in gathered.iter_mut().zip(&by_lane) {
            *row = transposed(simd, by_lane);
        }
        gathered
    }

    #[inline(never)]
    fn by_table(&self, along: &Spans, down: &Spans, lane: usize) -> f32 {
        let sums = self.map.sums(self.channel);
        down.filter(&self.axes[1], lane, |rows| {
            along.filter(&self.axes[0], lane, |columns| sums.mean(columns, rows))
        })
    }

    /// Four rows of four, in which the texel at `x` and `y` is the second of the second.
    #[inline(never)]
    pub(super) fn texels_around(&self, x: i64, y: i64) -> [[f32; 4]; 4] {
        let texels = &self.map.texels;
        let mut columns = [None; 4];
        for (offset, column) in (-1..).zip(&mut columns) {
            *column = self.axes[0].texel(x + offset);
        }
        let mut around = [[0.0; 4]; 4];
        for (offset, row) in (-1..).zip(&mut around) {
            let Some(y) = self.axes[1].texel(y + offset) else {
                continue;
            };
            let values = &texels.values[y * texels.width * texels.channels + self.channel..];
            for (texel, column) in row.iter_mut().zip(columns) {
                *texel = column.map_or(0.0, |x| values[x * texels.channels]);
            }
        }
        around
    }
}

/// From four floats for each lane to a block of each of the four.
#[inline(always)]
fn transposed<S: Simd>(simd: S, by_lane: &[[f32; 4]; LANES]) -> [LaneBlock; 4] {
    let (quarters, _) = by_lane.as_flattened().as_chunks::<LANES>();
    let first = F::load_array_ref(simd, &quarters[0]);
    let (low_ac, low_bd) = first.deinterleave(F::load_array_ref(simd, &quarters[1]));
    let third = F::load_array_ref(simd, &quarters[2]);
    let (high_ac, high_bd) = third.deinterleave(F::load_array_ref(simd, &quarters[3]));
    let (a, c) = low_ac.deinterleave(high_ac);
    let (b, d) = low_bd.deinterleave(high_bd);
    [a.to_array(), b.to_array(), c.to_array(), d.to_array()]
}

#[inline(always)]
fn filter_block<S: Simd>(
    simd: S,
    [a, b, c, d]: &[LaneBlock; 4],
    fractions: &LaneBlock,
    widths: &LaneBlock,
) -> LaneBlock {
    let mut values = [0.0; LANES];
    let any_narrow = F::load_array_ref(simd, widths).simd_lt(1.0).any_true();
    // The cubic is most of the work, and has no share in a box of a texel or more.
    if any_narrow {
        for lane in 0..LANES {
            let texels = [a[lane], b[lane], c[lane], d[lane]];
            values[lane] = filtered(texels, fractions[lane], widths[lane]);
        }
    } else {
        for lane in 0..LANES {
            let texels = [a[lane], b[lane], c[lane], d[lane]];
            values[lane] = box_mean(texels, fractions[lane], widths[lane]);
        }
    }
    values
}
