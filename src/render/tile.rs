//! A square of samples small enough to stay in cache, and the filling of shapes into it.

use std::array::from_fn;

use super::screen::{Bounds, FRACTION_BITS, ONE, ScreenPoint};

/// The most samples along a tile.
pub const TILE_SIDE: usize = 128;
/// The nearness of a sample that nothing covers.
pub const UNCOVERED: f32 = f32::NEG_INFINITY;
/// Samples that are filled together; the compiler turns each loop over them into one vector instruction.
const LANES: usize = 4;
/// Room for a group of lanes that starts at the last sample of a row.
const STRIDE: usize = TILE_SIDE + LANES;
/// Triangles up to this many samples across have edge functions that fit in an `i32`.
const SMALL: i32 = 24;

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
    /// The least value that is inside: 0 on top and left edges and 1 on others, so that a shared edge is filled once.
    least: i64,
}

impl Edge {
    fn new(from: ScreenPoint, to: ScreenPoint, area: Bounds) -> Self {
        let (across, down) = (i64::from(to.x - from.x), i64::from(to.y - from.y));
        let (x, y) = (i64::from(area.left * ONE - from.x), i64::from(area.top * ONE - from.y));
        Self { value: across * y - down * x, step_x: -down * i64::from(ONE), step_y: across * i64::from(ONE), least: 0 }
    }

    /// Makes the inside positive, given the sign of the triangle's area.
    fn oriented(self, sign: i64) -> Self {
        let (step_x, step_y) = (self.step_x * sign, self.step_y * sign);
        let is_top_left = (step_x > 0) | ((step_x == 0) & (step_y > 0));
        Self { value: self.value * sign, step_x, step_y, least: i64::from(!is_top_left) }
    }
}

/// What is interpolated across a triangle.
struct Corners<const CHANNELS: usize> {
    /// Divided by the sum of the edge functions.
    nearness: [f32; 3],
    colors: [[f32; CHANNELS]; 3],
}

impl<const CHANNELS: usize> Row<CHANNELS> {
    const EMPTY: Self = Self { nearness: [UNCOVERED; STRIDE], channels: [[0.0; STRIDE]; CHANNELS] };

    /// Fills those of the samples from `x` on that are inside and nearer than what is there.
    #[inline(always)]
    fn fill(&mut self, x: usize, inside: [i32; LANES], edges: [[f32; LANES]; 3], corners: &Corners<CHANNELS>) {
        let x = x % TILE_SIDE;
        let [a, b, c]: [[f32; LANES]; 3] = from_fn(|k| from_fn(|lane| edges[k][lane] * corners.nearness[k]));
        let nearness: [f32; LANES] = from_fn(|lane| a[lane] + b[lane] + c[lane]);
        let wins: [i32; LANES] = from_fn(|lane| inside[lane] & -i32::from(nearness[lane] > self.nearness[x + lane]));
        let store = |samples: &mut [f32; STRIDE], values: [f32; LANES]| {
            let merged: [f32; LANES] = from_fn(|lane| {
                let mask = wins[lane].cast_unsigned();
                f32::from_bits(values[lane].to_bits() & mask | samples[x + lane].to_bits() & !mask)
            });
            samples[x..x + LANES].copy_from_slice(&merged);
        };
        store(&mut self.nearness, nearness);
        let distance: [f32; LANES] = from_fn(|lane| 1.0 / nearness[lane]);
        for (channel, samples) in self.channels.iter_mut().enumerate() {
            let [p, q, r] = from_fn(|k| corners.colors[k][channel]);
            store(samples, from_fn(|lane| p + (b[lane] * (q - p) + c[lane] * (r - p)) * distance[lane]));
        }
    }
}

impl<const CHANNELS: usize> Tile<CHANNELS> {
    pub fn new() -> Self {
        Self { bounds: Bounds::EMPTY, rows: Vec::new() }
    }

    pub fn clear(&mut self, bounds: Bounds) {
        self.bounds = bounds;
        self.rows.clear();
        self.rows.resize_with(bounds.height() as usize, || Row::EMPTY);
    }

    pub fn rows(&self) -> &[Row<CHANNELS>] {
        &self.rows
    }

    /// Whether every sample in the area is covered by something at least this near.
    pub fn hides(&self, area: Bounds, nearness: f32) -> bool {
        let area = area.intersection(self.bounds);
        let (x, y) = self.offset(area);
        self.rows[y..][..area.height() as usize].iter().all(|row| {
            row.nearness[x..][..area.width() as usize].iter().fold(true, |all, &there| all & (there >= nearness))
        })
    }

    fn offset(&self, area: Bounds) -> (usize, usize) {
        ((area.left - self.bounds.left) as usize, (area.top - self.bounds.top) as usize)
    }

    #[inline(always)]
    pub fn fill_triangle(&mut self, points: [ScreenPoint; 3], colors: impl FnOnce() -> [[f32; CHANNELS]; 3]) {
        let whole = Bounds::of_triangle(points);
        let area = whole.intersection(self.bounds);
        if area.is_empty() {
            return;
        }
        let [a, b, c] = points;
        let edges = [Edge::new(b, c, area), Edge::new(c, a, area), Edge::new(a, b, area)];
        let sum = edges[0].value + edges[1].value + edges[2].value;
        if sum == 0 {
            return;
        }
        let edges = from_fn(|k| edges[k].oriented(sum >> 63 | 1));
        let scale = 1.0 / sum.abs() as f32;
        let corners = Corners { nearness: from_fn(|k| points[k].nearness * scale), colors: colors() };
        if whole.width().max(whole.height()) <= SMALL {
            self.fill_by_testing(area, edges, &corners);
        } else {
            self.fill_by_spans(area, edges, &corners);
        }
    }

    /// Tests every sample in the area, without a branch.
    #[inline(always)]
    fn fill_by_testing(&mut self, area: Bounds, edges: [Edge; 3], corners: &Corners<CHANNELS>) {
        let (left, top) = self.offset(area);
        let rows = &mut self.rows[top..][..area.height() as usize];
        let mut column = 0;
        while column < area.width() {
            let mut values: [[i32; LANES]; 3] =
                from_fn(|k| from_fn(|lane| edges[k].value as i32 + edges[k].step_x as i32 * (column + lane as i32)));
            for row in &mut *rows {
                let margin = |k: usize, lane: usize| values[k][lane] - edges[k].least as i32;
                let inside = from_fn(|lane| !(margin(0, lane) | margin(1, lane) | margin(2, lane)) >> 31);
                row.fill(left + column as usize, inside, from_fn(|k| from_fn(|lane| values[k][lane] as f32)), corners);
                values = from_fn(|k| from_fn(|lane| values[k][lane] + edges[k].step_y as i32));
            }
            column += LANES as i32;
        }
    }

    /// Solves for the first and last sample of each row.
    #[inline(never)]
    fn fill_by_spans(&mut self, area: Bounds, edges: [Edge; 3], corners: &Corners<CHANNELS>) {
        let (left, top) = self.offset(area);
        for (y, row) in (0..).zip(&mut self.rows[top..][..area.height() as usize]) {
            let edges = edges.map(|edge| Edge { value: edge.value + edge.step_y * y, ..edge });
            let (mut first, mut last) = (0, i64::from(area.width()) - 1);
            for edge in edges {
                let margin = edge.value - edge.least;
                match (margin + edge.step_x * first >= 0, margin + edge.step_x * last >= 0) {
                    (true, true) => {}
                    (false, false) => last = -1,
                    (false, true) => first = -margin.div_euclid(edge.step_x),
                    (true, false) => last = margin.div_euclid(-edge.step_x),
                }
                if first > last {
                    break;
                }
            }
            for x in (first..last + 1).step_by(LANES) {
                let inside = from_fn(|lane| -i32::from((lane as i32) <= (last - x) as i32));
                let values = from_fn(|k| {
                    let start = (edges[k].value + edges[k].step_x * x) as f32;
                    from_fn(|lane| start + edges[k].step_x as f32 * lane as f32)
                });
                row.fill(left + x as usize, inside, values, corners);
            }
        }
    }

    pub fn fill_disc(&mut self, centre: ScreenPoint, radius: i32, color: [f32; CHANNELS]) {
        let area = Bounds::of_disc(centre, radius).intersection(self.bounds);
        let squared = |length: i32| i64::from(length).pow(2);
        for y in area.top..=area.bottom {
            let row = &mut self.rows[(y - self.bounds.top) as usize];
            for x in area.left..=area.right {
                let distance = squared((x << FRACTION_BITS) - centre.x) + squared((y << FRACTION_BITS) - centre.y);
                let x = (x - self.bounds.left) as usize;
                if distance <= squared(radius) && centre.nearness > row.nearness[x] {
                    row.nearness[x] = centre.nearness;
                    row.channels.iter_mut().zip(color).for_each(|(samples, value)| samples[x] = value);
                }
            }
        }
    }
}
