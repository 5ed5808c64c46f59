//! JPEG. What is transparent shows black.

use std::io;

use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;

use super::writing::Output;
use crate::render::{Picture, srgb8_from_linear};

const QUALITY: u8 = 92;

pub fn write(out: &mut Output, picture: &Picture) -> io::Result<()> {
    let encode = |&[red, green, blue, _]: &[f32; 4]| [red, green, blue].map(srgb8_from_linear);
    let pixels: Vec<_> = picture.pixels.iter().map(encode).collect();
    JpegEncoder::new_with_quality(out, QUALITY)
        .encode(
            pixels.as_flattened(),
            picture.width,
            picture.height,
            ExtendedColorType::Rgb8,
        )
        .map_err(io::Error::other)
}
