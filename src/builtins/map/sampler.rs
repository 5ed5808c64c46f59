//! Reads one channel of a map, averaged over a box at each lane.
//!
//! The box is as large as the lane's *footprint*, which is its micropolygon as it lies on the map, plus any blur. Up to
//! three texels each way, sixteen texels give its mean, a block of lanes at a time. Any other comes from the summed-area
//! table. The two give the same mean, so nothing shows where one takes over from the other.

use std::array::from_fn;
use std::sync::Arc;

use super::Map;
use super::axis::{Axis, TexelPlacement, split};
use super::interpolate::{WIDEST_BOX, box_mean, filtered};
use super::summed_area::Taps;
use crate::formats::Wrap;
use crate::graph::LaneFunction;
use crate::simd::{LANES, vectorized};

type Block = [f32; LANES];

/// How coordinates lead to texels.
#[derive(Clone, Copy, Debug)]
pub struct Addressing {
    pub wraps: [Wrap; 2],
    pub placement: TexelPlacement,
    /// `t` is 0 at the top row, and not at the bottom one.
    pub t_from_top: bool,
}

pub struct Sampler {
    map: Arc<Map>,
    channel: usize,
    pub(super) axes: [Axis; 2],
}

/// The boxes of a block of lanes, along one axis and in texels.
struct Spans {
    positions: [f64; LANES],
    widths: Block,
    /// How much of each end fades in, which keeps the slope of a blurred map free of steps.
    ramps: Block,
}

impl Spans {
    #[inline(always)]
    fn new(axis: &Axis, coordinates: &Block, footprints: &Block, blurs: &Block) -> Self {
        let mut spans = Self {
            positions: [0.0; LANES],
            widths: [0.0; LANES],
            ramps: [0.0; LANES],
        };
        for lane in 0..LANES {
            let position = axis.position(coordinates[lane]);
            let blur = axis.in_texels(blurs[lane]);
            let width = axis.narrowed(axis.in_texels(footprints[lane]) + blur, position);
            spans.positions[lane] = position;
            spans.widths[lane] = width;
            spans.ramps[lane] = blur.min(width - 1.0).clamp(0.0, 1.0);
        }
        spans
    }

    #[inline(always)]
    fn needs_table(&self, lane: usize) -> bool {
        (self.widths[lane] > WIDEST_BOX) | (self.ramps[lane] > 0.0)
    }

    /// What `mean` gives for a lane's box. If that is narrower than a texel, it is interpolated between whole texels.
    fn filter(&self, axis: &Axis, lane: usize, mean: impl Fn(&Taps) -> f32) -> f32 {
        let position = self.positions[lane];
        let width = self.widths[lane];
        if !position.is_finite() {
            return f32::NAN;
        } else if width >= 1.0 {
            return mean(&Taps::new(axis, position, width, self.ramps[lane]));
        }
        let (second, fraction) = split(position);
        let texel = |offset: i64| mean(&Taps::new(axis, (second + offset) as f64, 1.0, 0.0));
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
        } = addressing;
        let axes = [
            Axis::new(map.texels.width, wraps[0], placement, false),
            Axis::new(map.texels.height, wraps[1], placement, !t_from_top),
        ];
        Self { map, channel, axes }
    }

    /// A function of six floats: the coordinates, the footprint and the blur, each along `s` and along `t`.
    pub fn filtered(self) -> LaneFunction {
        LaneFunction::of_blocks(1, move |inputs, outputs, lanes| {
            vectorized(
                #[inline(always)]
                || outputs[0] = self.block(inputs, lanes),
            );
        })
    }

    #[inline(always)]
    fn block(&self, inputs: &[Block], lanes: usize) -> Block {
        let along = Spans::new(&self.axes[0], &inputs[0], &inputs[2], &inputs[4]);
        let down = Spans::new(&self.axes[1], &inputs[1], &inputs[3], &inputs[5]);
        let mut needs_table = [false; LANES];
        for (lane, needs) in needs_table.iter_mut().enumerate() {
            *needs = along.needs_table(lane) | down.needs_table(lane);
        }
        let mut values = [0.0; LANES];
        if needs_table != [true; LANES] {
            values = self.by_nearest_texels(&along, &down);
        }
        if needs_table != [false; LANES] {
            for lane in (0..lanes.min(LANES)).filter(|&lane| needs_table[lane]) {
                values[lane] = self.by_table(&along, &down, lane);
            }
        }
        values
    }

    #[inline(always)]
    fn by_nearest_texels(&self, along: &Spans, down: &Spans) -> Block {
        let mut texels = [[[0.0; LANES]; 4]; 4];
        let mut fractions = [[0.0; LANES]; 2];
        for lane in 0..LANES {
            let (x, fraction_along) = split(along.positions[lane]);
            let (y, fraction_down) = split(down.positions[lane]);
            fractions[0][lane] = fraction_along;
            fractions[1][lane] = fraction_down;
            let around = self.texels_around(x, y);
            for row in 0..4 {
                for column in 0..4 {
                    texels[row][column][lane] = around[row][column];
                }
            }
        }
        let mut rows = [[0.0; LANES]; 4];
        for (row, texels) in rows.iter_mut().zip(&texels) {
            *row = filter_block(texels, &fractions[0], &along.widths);
        }
        filter_block(&rows, &fractions[1], &down.widths)
    }

    #[inline(never)]
    fn by_table(&self, along: &Spans, down: &Spans, lane: usize) -> f32 {
        let sums = self.map.sums(self.channel);
        down.filter(&self.axes[1], lane, |rows| {
            along.filter(&self.axes[0], lane, |columns| sums.mean(columns, rows))
        })
    }

    /// Four rows of four, in which the texel at `x` and `y` is the second of the second.
    #[inline(always)]
    pub(super) fn texels_around(&self, x: i64, y: i64) -> [[f32; 4]; 4] {
        let is_inside = |second: i64, axis: &Axis| second >= 1 && second + 2 < axis.count as i64;
        if !is_inside(x, &self.axes[0]) || !is_inside(y, &self.axes[1]) {
            return self.wrapped_texels_around(x, y);
        }
        let texels = &self.map.texels;
        let step = texels.channels;
        let first = ((y as usize - 1) * texels.width + x as usize - 1) * step + self.channel;
        let mut around = [[0.0; 4]; 4];
        for (number, row) in around.iter_mut().enumerate() {
            let start = first + number * texels.width * step;
            let values = &texels.values[start..=start + 3 * step];
            *row = [values[0], values[step], values[2 * step], values[3 * step]];
        }
        around
    }

    #[inline(never)]
    fn wrapped_texels_around(&self, x: i64, y: i64) -> [[f32; 4]; 4] {
        let texels = &self.map.texels;
        let columns: [_; 4] = from_fn(|column| self.axes[0].texel(x - 1 + column as i64));
        let rows: [_; 4] = from_fn(|row| self.axes[1].texel(y - 1 + row as i64));
        let value = |x: Option<usize>, y: Option<usize>| {
            Some(texels.values[(y? * texels.width + x?) * texels.channels + self.channel])
        };
        rows.map(|y| columns.map(|x| value(x, y).unwrap_or(0.0)))
    }
}

#[inline(always)]
fn filter_block([a, b, c, d]: &[Block; 4], fractions: &Block, widths: &Block) -> Block {
    let mut values = [0.0; LANES];
    let mut any_narrow = false;
    for &width in widths {
        any_narrow |= width < 1.0;
    }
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
