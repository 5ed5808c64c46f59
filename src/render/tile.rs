//! A square of samples small enough to stay in cache, and the filling of shapes into it.

use std::array::from_fn;

use fearless_simd::prelude::*;

use super::screen::{Bounds, FRACTION_BITS, ONE, ScreenPoint};
use crate::simd::{F, LANES};

/// The most samples along a tile.
pub const TILE_SIDE: usize = 128;
/// The nearness of a sample that nothing covers.
pub const UNCOVERED: f32 = f32::NEG_INFINITY;
/// A little more than a row, so that the rows fall in different sets of the cache.
const STRIDE: usize = TILE_SIDE + 4;
/// The side of a square of samples that is tested at once.
const STAMP: usize = LANES.isqrt();
/// Triangles up to this many samples across have edge functions that an `f32` holds exactly.
const SMALL: i32 = 10;

pub struct Tile<const CHANNELS: usize> {
    pub bounds: Bounds,
    rows: Vec<Row<CHANNELS>>,
}

#[derive(Clone)]
pub struct Row<const CHANNELS: usize> {
    pub nearness: [f32; STRIDE],
    /// Zero where nothing is covered.
    pub channels: [[f32; STRIDE]; CHANNELS],
}

/// Twice the area between an edge and a sample: the weight of the opposite corner.
#[derive(Clone, Copy)]
struct Edge {
    /// At the top left sample of the area being filled.
    value: i64,
    step_x: i64,
    step_y: i64,
}

impl Edge {
    #[inline(always)]
    fn new(from: ScreenPoint, to: ScreenPoint, area: Bounds) -> Self {
        let (across, down) = (i64::from(to.x - from.x), i64::from(to.y - from.y));
        let (x, y) = (
            i64::from(area.left * ONE - from.x),
            i64::from(area.top * ONE - from.y),
        );
        Self {
            value: across * y - down * x,
            step_x: -down * i64::from(ONE),
            step_y: across * i64::from(ONE),
        }
    }

    /// The three of a triangle, positive inside, and their sum. `None` if it has no area.
    #[inline(always)]
    fn round([a, b, c]: [ScreenPoint; 3], area: Bounds) -> Option<([Self; 3], f32)> {
        let mut edges = [
            Self::new(b, c, area),
            Self::new(c, a, area),
            Self::new(a, b, area),
        ];
        let sum = edges[0].value + edges[1].value + edges[2].value;
        let sign = sum >> 63 | 1;
        for edge in &mut edges {
            *edge = Self {
                value: edge.value * sign,
                step_x: edge.step_x * sign,
                step_y: edge.step_y * sign,
            };
        }
        (sum != 0).then_some((edges, sum.abs() as f32))
    }

    /// The least value that is inside: 0 on top and left edges and 1 on others, so that a shared edge is filled once.
    #[inline(always)]
    fn least(self) -> i64 {
        i64::from(!((self.step_x > 0) | ((self.step_x == 0) & (self.step_y > 0))))
    }
}

impl<const CHANNELS: usize> Row<CHANNELS> {
    const EMPTY: Self = Self {
        nearness: [UNCOVERED; STRIDE],
        channels: [[0.0; STRIDE]; CHANNELS],
    };

    /// Fills a sample if this is nearer than what is there. `shares` are those of the second and third corners.
    #[inline(always)]
    fn fill(
        &mut self,
        x: usize,
        nearness: f32,
        shares: [f32; 2],
        [p, q, r]: &[[f32; CHANNELS]; 3],
    ) {
        let x = x % TILE_SIDE;
        if CHANNELS == 0 {
            self.nearness[x] = if nearness > self.nearness[x] {
                nearness
            } else {
                self.nearness[x]
            };
        } else if nearness > self.nearness[x] {
            self.nearness[x] = nearness;
            for (k, samples) in self.channels.iter_mut().enumerate() {
                samples[x] = p[k] + (shares[0] * (q[k] - p[k]) + shares[1] * (r[k] - p[k]));
            }
        }
    }
}

impl<const CHANNELS: usize> Tile<CHANNELS> {
    pub fn new() -> Self {
        Self {
            bounds: Bounds::EMPTY,
            rows: Vec::new(),
        }
    }

    pub fn clear(&mut self, bounds: Bounds) {
        self.bounds = bounds;
        self.rows.clear();
        self.rows
            .resize_with(bounds.height() as usize, || Row::EMPTY);
    }

    pub fn rows(&self) -> &[Row<CHANNELS>] {
        &self.rows
    }

    /// Whether every sample in the area is covered by something at least this near.
    #[inline(always)]
    pub fn hides(&self, area: Bounds, nearness: f32) -> bool {
        let area = area.intersection(self.bounds);
        let (x, y) = self.offset(area);
        self.rows[y..][..area.height() as usize].iter().all(|row| {
            row.nearness[x..][..area.width() as usize]
                .iter()
                .fold(true, |all, &there| all & (there >= nearness))
        })
    }

    fn offset(&self, area: Bounds) -> (usize, usize) {
        (
            (area.left - self.bounds.left) as usize,
            (area.top - self.bounds.top) as usize,
        )
    }

    /// Tests the samples round a small triangle a stamp at a time, and fills those inside.
    #[inline(always)]
    pub fn fill_triangle<S: Simd>(
        &mut self,
        simd: S,
        points: [ScreenPoint; 3],
        colors: impl FnOnce() -> [[f32; CHANNELS]; 3],
    ) {
        let whole = Bounds::of_triangle(points);
        let area = whole.intersection(self.bounds);
        if area.is_empty() {
            return;
        } else if whole.width().max(whole.height()) > SMALL {
            return self.fill_by_spans(points, colors());
        }
        let Some((edges, sum)) = Edge::round(points, area) else {
            return;
        };
        let ((left, top), colors, scale) = (self.offset(area), colors(), 1.0 / sum);
        let columns = F::load_array(simd, from_fn(|lane| (lane % STAMP) as f32));
        let rows = F::load_array(simd, from_fn(|lane| (lane / STAMP) as f32));
        let (mut column, mut row) = (0, 0);
        while row < area.height() {
            let (x, y) = (columns + column as f32, rows + row as f32);
            let (mut inside, mut weights) = (
                x.simd_lt(area.width() as f32) & y.simd_lt(area.height() as f32),
                [x; 3],
            );
            for k in 0..3 {
                let value =
                    x * edges[k].step_x as f32 + y * edges[k].step_y as f32 + edges[k].value as f32;
                inside &= value.simd_ge(edges[k].least() as f32);
                weights[k] = value * (points[k].nearness * scale);
            }
            let nearness = weights[0] + weights[1] + weights[2];
            let distance = F::splat(simd, 1.0) / nearness;
            let (second, third) = (
                (weights[1] * distance).to_array(),
                (weights[2] * distance).to_array(),
            );
            let (nearness, mut lanes) = (nearness.to_array(), inside.to_bitmask());
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize % LANES;
                let (x, y) = (
                    left + column as usize + lane % STAMP,
                    top + row as usize + lane / STAMP,
                );
                self.rows[y].fill(x, nearness[lane], [second[lane], third[lane]], &colors);
                lanes &= lanes - 1;
            }
            column += STAMP as i32;
            (column, row) = if column < area.width() {
                (column, row)
            } else {
                (0, row + STAMP as i32)
            };
        }
    }

    /// Fills a triangle of any size, solving for the first and last sample of each row.
    #[inline(never)]
    pub fn fill_by_spans(&mut self, points: [ScreenPoint; 3], colors: [[f32; CHANNELS]; 3]) {
        let area = Bounds::of_triangle(points).intersection(self.bounds);
        let Some((edges, sum)) = (!area.is_empty())
            .then(|| Edge::round(points, area))
            .flatten()
        else {
            return;
        };
        let ((left, top), scales) = (
            self.offset(area),
            points.map(|point| point.nearness * (1.0 / sum)),
        );
        for (y, row) in (0..).zip(&mut self.rows[top..][..area.height() as usize]) {
            let edges: [Edge; 3] = from_fn(|k| Edge {
                value: edges[k].value + edges[k].step_y * y,
                ..edges[k]
            });
            let (mut first, mut last) = (0, i64::from(area.width()) - 1);
            for edge in edges {
                let margin = edge.value - edge.least();
                match (
                    margin + edge.step_x * first >= 0,
                    margin + edge.step_x * last >= 0,
                ) {
                    (true, true) => {}
                    (false, false) => last = -1,
                    (false, true) => first = -margin.div_euclid(edge.step_x),
                    (true, false) => last = margin.div_euclid(-edge.step_x),
                }
                if first > last {
                    break;
                }
            }
            for x in first..last + 1 {
                let [a, b, c] =
                    from_fn(|k| (edges[k].value + edges[k].step_x * x) as f32 * scales[k]);
                let distance = 1.0 / (a + b + c);
                row.fill(
                    left + x as usize,
                    a + b + c,
                    [b * distance, c * distance],
                    &colors,
                );
            }
        }
    }

    pub fn fill_disc(&mut self, centre: ScreenPoint, radius: i32, color: [f32; CHANNELS]) {
        let area = Bounds::of_disc(centre, radius).intersection(self.bounds);
        let squared = |length: i32| i64::from(length).pow(2);
        for y in area.top..=area.bottom {
            let row = &mut self.rows[(y - self.bounds.top) as usize];
            for x in area.left..=area.right {
                let distance = squared((x << FRACTION_BITS) - centre.x)
                    + squared((y << FRACTION_BITS) - centre.y);
                if distance <= squared(radius) {
                    row.fill(
                        (x - self.bounds.left) as usize,
                        centre.nearness,
                        [0.0; 2],
                        &[color; 3],
                    );
                }
            }
        }
    }
}
