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
    pub fn new(texels: crate::formats::Texels) -> Self {
        Self {
            width: texels.width,
            height: texels.height,
            channels: texels.channels,
            values: texels.values,
            is_linear: texels.is_float,
        }
    }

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
        let (left, across) = first_tap(f64::from(s), self.width);
        let (top, down) = first_tap(1.0 - f64::from(t), self.height);
        let mut texels = [[0.0; 4]; 4];
        for (j, row) in texels.iter_mut().enumerate() {
            let Some(y) = wrapped(top + j as i64, self.height, wraps[1]) else {
                continue;
            };
            for (i, texel) in row.iter_mut().enumerate() {
                let x = wrapped(left + i as i64, self.width, wraps[0]);
                *texel = x.map_or(0.0, |x| {
                    self.values[(y * self.width + x) * self.channels + channel]
                });
            }
        }
        let mut rows = [0.0; 4];
        rows.iter_mut()
            .zip(texels)
            .for_each(|(row, texels)| *row = cubic(texels, across));
        cubic(rows, down)
    }
}

/// The first of the four texels around a coordinate, and how far it is from the second to the third.
#[inline(always)]
fn first_tap(coordinate: f64, size: usize) -> (i64, f32) {
    let position = coordinate * size as f64 - 0.5;
    let whole = position.clamp(-1e15, 1e15) as i64;
    // `floor` would be a library call on plain x86-64.
    let second = whole - i64::from(position < whole as f64);
    (second - 1, (position - second as f64) as f32)
}

#[inline(always)]
fn wrapped(index: i64, size: usize, wrap: Wrap) -> Option<usize> {
    match wrap {
        _ if (0..size as i64).contains(&index) => Some(index as usize),
        Wrap::Clamp => Some(if index < 0 { 0 } else { size - 1 }),
        Wrap::Periodic => Some(index.rem_euclid(size as i64) as usize),
        Wrap::Black => None,
    }
}

/// Catmull-Rom, with each slope limited so that the curve keeps between `b` and `c`.
#[inline(always)]
fn cubic([a, b, c, d]: [f32; 4], t: f32) -> f32 {
    let (rise, start, end) = (c - b, slope(b - a, c - b), slope(c - b, d - c));
    b + t * (start + t * (3.0 * rise - 2.0 * start - end + t * (start + end - 2.0 * rise)))
}

#[inline(always)]
fn slope(before: f32, after: f32) -> f32 {
    let least = |a: f32, b: f32| if a < b { a } else { b };
    let size = least(
        ((before + after) / 2.0).abs(),
        3.0 * least(before.abs(), after.abs()),
    );
    size.copysign(after) * f32::from(before * after > 0.0)
}
