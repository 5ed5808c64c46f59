//! A texture map, and how it is filtered.

pub struct Map {
    /// At least 1 each.
    pub width: usize,
    pub height: usize,
    pub channels: usize,
    /// Interleaved, top row first.
    pub values: Vec<f32>,
    /// The file held floats, which are linear light.
    pub is_linear: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Clamp,
    Periodic,
    Black,
}

impl Map {
    /// Where channel `number` of red, green, blue and alpha is kept: grey serves for all three colours.
    pub fn channel(&self, number: usize) -> Option<usize> {
        match (self.channels, number) {
            (1 | 2, 0..=2) => Some(0),
            (2, 3) => Some(1),
            _ => (number < self.channels).then_some(number),
        }
    }

    /// A cubic through the texels' centres, so that slopes are smooth, held to its neighbours so that steps do not
    /// ring. `t` rises from the bottom row.
    pub fn sample(&self, channel: usize, [s, t]: [f32; 2], wraps: [Wrap; 2]) -> f32 {
        let (columns, across) = taps(f64::from(s), self.width, wraps[0]);
        let (rows, down) = taps(1.0 - f64::from(t), self.height, wraps[1]);
        let texel = |row: Option<usize>, column: Option<usize>| {
            row.zip(column)
                .map_or(0.0, |(row, column)| self.values[(row * self.width + column) * self.channels + channel])
        };
        cubic(rows.map(|row| cubic(columns.map(|column| texel(row, column)), across)), down)
    }
}

/// The four texels around a coordinate, and how far it is from the second to the third.
fn taps(coordinate: f64, size: usize, wrap: Wrap) -> ([Option<usize>; 4], f32) {
    let position = coordinate * size as f64 - 0.5;
    let second = position.clamp(-1e15, 1e15).floor();
    let (first, size) = (second as i64 - 1, size as i64);
    let tap = |offset: i64| match (first + offset, wrap) {
        (index, _) if (0..size).contains(&index) => Some(index as usize),
        (index, Wrap::Clamp) => Some(index.clamp(0, size - 1) as usize),
        (index, Wrap::Periodic) => Some(index.rem_euclid(size) as usize),
        (_, Wrap::Black) => None,
    };
    ([0, 1, 2, 3].map(tap), (position - second) as f32)
}

/// Catmull-Rom, with each slope limited so that the curve keeps between `b` and `c`.
fn cubic([a, b, c, d]: [f32; 4], t: f32) -> f32 {
    let slope = |before: f32, after: f32| {
        let most = 3.0 * before.abs().min(after.abs());
        if before * after > 0.0 { ((before + after) / 2.0).abs().min(most).copysign(after) } else { 0.0 }
    };
    let (rise, start, end) = (c - b, slope(b - a, c - b), slope(c - b, d - c));
    b + t * (start + t * (3.0 * rise - 2.0 * start - end + t * (start + end - 2.0 * rise)))
}
