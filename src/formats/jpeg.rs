//! JPEG. What is transparent shows black.

use std::io;

use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;

use super::writing::Sink;
use crate::render::Picture;

const QUALITY: u8 = 92;

pub fn write(out: &mut Sink, picture: &Picture) -> io::Result<()> {
    let pixels = picture.to_rgb8();
    JpegEncoder::new_with_quality(out, QUALITY)
        .encode(
            pixels.as_flattened(),
            picture.width,
            picture.height,
            ExtendedColorType::Rgb8,
        )
        .map_err(io::Error::other)
}
