//! Pictures in linear light, and the sRGB curve.

use std::sync::LazyLock;

use rayon::prelude::*;

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    /// Linear and premultiplied, top row first.
    pub pixels: Vec<[f32; 4]>,
}

impl Picture {
    pub fn new(width: u32, height: u32, pixels: Vec<[f32; 4]>) -> Self {
        Self {
            width,
            height,
            pixels,
        }
    }

    pub fn filled(width: u32, height: u32, pixel: [f32; 4]) -> Self {
        Self {
            width,
            height,
            pixels: vec![pixel; width as usize * height as usize],
        }
    }

    /// With straight alpha.
    pub fn to_srgb8(&self) -> Vec<[u8; 4]> {
        let codes = &*SRGB_CODES;
        let encode = |&[red, green, blue, alpha]: &[f32; 4]| {
            let scale = if alpha > 0.0 && alpha < 1.0 {
                1.0 / alpha
            } else {
                1.0
            };
            let code = |channel: f32| codes[step(channel * scale)];
            [
                code(red),
                code(green),
                code(blue),
                (alpha * 255.0 + 0.5) as u8,
            ]
        };
        self.pixels
            .par_iter()
            .with_min_len(1 << 14)
            .map(encode)
            .collect()
    }
}

pub fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 {
        encoded / 12.92
    } else {
        libm::powf((encoded + 0.055) / 1.055, 2.4)
    }
}

pub fn srgb8_from_linear(linear: f32) -> u8 {
    SRGB_CODES[step(linear)]
}

/// The nearest sRGB code to each of 65,536 even steps of linear light.
static SRGB_CODES: LazyLock<[u8; 1 << 16]> = LazyLock::new(|| {
    let mut codes = [u8::MAX; 1 << 16];
    let mut start = 0;
    for code in 0..u8::MAX {
        let end = step(linear_from_srgb((f32::from(code) + 0.5) / 255.0));
        codes[start..end].fill(code);
        start = end;
    }
    codes
});

fn step(linear: f32) -> usize {
    usize::from((linear * 65_535.0 + 0.5) as u16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_srgb_code_survives_decoding_and_encoding() {
        for code in 0..=u8::MAX {
            assert_eq!(
                srgb8_from_linear(linear_from_srgb(f32::from(code) / 255.0)),
                code
            );
        }
    }

    #[test]
    fn alpha_is_divided_out_and_wild_values_are_clamped() {
        let pixels = vec![
            [0.5, 0.25, 0.0, 0.5],
            [f32::NAN, f32::INFINITY, -1.0, 1.0],
            [0.0; 4],
        ];
        let picture = Picture {
            width: 3,
            height: 1,
            pixels,
        };
        assert_eq!(
            picture.to_srgb8(),
            [[255, 188, 0, 128], [0, 255, 0, 255], [0; 4]]
        );
    }
}
