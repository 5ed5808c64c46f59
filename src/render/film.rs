//! How samples become the values of pixels: the pixel filter, the exposure and the encoding.

use std::f32::consts::PI;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Film {
    pub filter: PixelFilter,
    pub exposure: Option<Exposure>,
    pub encoding: Encoding,
}

/// The weights of the samples round a pixel's centre: the product of one curve across and one down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PixelFilter {
    pub shape: FilterShape,
    /// Across and down, in pixels.
    pub width: [f32; 2],
}

/// The mean of a pixel's own samples.
impl Default for PixelFilter {
    fn default() -> Self {
        Self {
            shape: FilterShape::Box,
            width: [1.0; 2],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilterShape {
    Box,
    Triangle,
    Gaussian,
    CatmullRom,
    Sinc,
}

impl FilterShape {
    /// By its name in the RenderMan Interface.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "box" => Self::Box,
            "triangle" => Self::Triangle,
            "gaussian" => Self::Gaussian,
            "catmull-rom" => Self::CatmullRom,
            "sinc" => Self::Sinc,
            _ => return None,
        })
    }

    /// The weight of a sample `offset` pixels from the centre of a filter that is `width` pixels wide.
    pub(super) fn weight(self, offset: f32, width: f32) -> f32 {
        let distance = offset.abs();
        let to_rim = 2.0 * distance / width;
        match self {
            _ if to_rim > 1.0 => 0.0,
            Self::Box => 1.0,
            Self::Triangle => 1.0 - to_rim,
            Self::Gaussian => libm::expf(-2.0 * to_rim * to_rim),
            Self::CatmullRom if distance < 1.0 => {
                1.0 + distance * distance * (1.5 * distance - 2.5)
            }
            Self::CatmullRom if distance < 2.0 => {
                2.0 + distance * (-4.0 + distance * (2.5 - 0.5 * distance))
            }
            Self::CatmullRom => 0.0,
            // A sinc that is cut off short rings, so a second one, as wide as the filter, fades it out.
            Self::Sinc => sinc(distance) * sinc(to_rim),
        }
    }
}

fn sinc(x: f32) -> f32 {
    if x < 1e-4 {
        1.0
    } else {
        libm::sinf(PI * x) / (PI * x)
    }
}

/// Each colour becomes `(color * gain) ^ (1 / gamma)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exposure {
    pub gain: f32,
    pub gamma: f32,
}

impl Default for Exposure {
    fn default() -> Self {
        Self {
            gain: 1.0,
            gamma: 1.0,
        }
    }
}

impl Exposure {
    pub(super) fn apply(self, value: f32) -> f32 {
        let gained = value * self.gain;
        if self.gamma == 1.0 {
            gained
        } else {
            libm::powf(gained.max(0.0), 1.0 / self.gamma)
        }
    }
}

/// How a picture's values become the whole numbers of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Encoding {
    /// They are linear light, and go through the sRGB curve.
    #[default]
    Srgb,
    /// They are scaled and rounded, with no curve.
    Quantized(Quantize),
}

/// A value becomes `round(one * value + dither * random)`, held between `min` and `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantize {
    /// 0 asks for floats, where the format has them.
    pub one: f32,
    pub min: f32,
    pub max: f32,
    pub dither: f32,
}

impl Default for Quantize {
    fn default() -> Self {
        Self {
            one: 255.0,
            min: 0.0,
            max: 255.0,
            dither: 0.5,
        }
    }
}

impl Quantize {
    /// The whole number for a value of the pixel with this index.
    pub fn code(self, value: f32, pixel: usize) -> f32 {
        let rounded = libm::floorf(self.one * value + self.dither * dither_at(pixel) + 0.5);
        rounded.max(self.min).min(self.max)
    }

    /// The same levels, for a format that has only 8 bits.
    pub(super) fn in_bytes(self) -> Self {
        let scale = 255.0 / f32::from(u16::MAX);
        match self {
            Self { one: 0.0, .. } => Self {
                dither: 0.0,
                ..Self::default()
            },
            Self { max: ..=255.0, .. } => self,
            _ => Self {
                one: self.one * scale,
                min: self.min * scale,
                max: self.max * scale,
                dither: self.dither * scale,
            },
        }
    }
}

/// Scattered between -1 and 1. It stops a little short of both, so that a dither of a half leaves exact levels alone.
fn dither_at(pixel: usize) -> f32 {
    let mut bits = (pixel as u32).wrapping_mul(0x9e37_79b9);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x85eb_ca6b);
    (f32::from((bits >> 26) as u8) - 31.5) / 32.0
}
