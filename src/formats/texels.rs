//! Reads pictures as data: no gamma is undone and no precision lost.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{exr, tiff};
use crate::{Error, Result, files, limits};

/// Four floats for each pixel of the largest picture, and some room for headers.
const PICTURE_BYTES: u64 = 17 * limits::PICTURE_PIXELS;

/// What lies beyond the edge of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Clamp,
    Periodic,
    Black,
    Mirror,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texels {
    pub width: usize,
    pub height: usize,
    /// From 1 to 4, as in the file.
    pub channels: usize,
    /// Interleaved, top row first, with integers scaled so that the greatest is 1. A void in the data is NaN.
    pub values: Vec<f32>,
    /// Whether the file holds floats, and so linear light.
    pub is_float: bool,
    /// Along `s` and `t`, where the file says.
    pub wraps: [Option<Wrap>; 2],
}

pub(super) type Decoded<T> = Result<T, Box<dyn std::error::Error>>;

/// The contents say which format it is, whatever the extension.
pub fn read_picture(path: &Path) -> Result<Texels> {
    decode(&files::read(path, PICTURE_BYTES)?).map_err(|cause| Error::in_file(path, cause))
}

/// The same for a picture in memory.
pub fn decode_picture(bytes: &[u8]) -> Result<Texels, String> {
    decode(bytes).map_err(|cause| cause.to_string())
}

fn decode(bytes: &[u8]) -> Decoded<Texels> {
    let is_big_tiff = bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+");
    let format = image::guess_format(bytes)
        .ok()
        .or(is_big_tiff.then_some(ImageFormat::Tiff));
    let format = format.filter(ImageFormat::reading_enabled);
    let format = format
        .ok_or("this is not a PNG, JPEG, TIFF, EXR, HDR or GIF picture; save it as one of those")?;
    if format == ImageFormat::OpenExr {
        return exr::decode(bytes);
    }
    if format == ImageFormat::Tiff
        && let Some(heights) = tiff::decode_heights(bytes)?
    {
        return Ok(heights);
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut room = image::Limits::default();
    room.max_alloc = Some(2 * PICTURE_BYTES);
    reader.limits(room);
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    check_size(width as usize, height as usize)?;
    let orientation = decoder.orientation();
    let mut image = DynamicImage::from_decoder(decoder)?;
    if let Ok(orientation) = orientation {
        image.apply_orientation(orientation);
    }
    let (width, height) = (image.width() as usize, image.height() as usize);
    let channels = usize::from(image.color().channel_count());
    let (values, is_float) = match (image.as_flat_samples_u8(), image.as_flat_samples_u16()) {
        (Some(bytes), _) => (scaled(bytes.samples, u8::MAX), false),
        (_, Some(words)) => (scaled(words.samples, u16::MAX), false),
        _ if channels == 3 => (image.into_rgb32f().into_raw(), true),
        _ => (image.into_rgba32f().into_raw(), true),
    };
    Ok(Texels {
        width,
        height,
        channels,
        values,
        is_float,
        ..Texels::default()
    })
}

pub(super) fn check_size(width: usize, height: usize) -> Decoded<()> {
    let (side, pixels) = (limits::PICTURE_SIDE, limits::PICTURE_PIXELS);
    if width == 0 || height == 0 {
        Err("the picture has no pixels".into())
    } else if width.max(height) > side as usize || (width * height) as u64 > pixels {
        Err(format!("the picture is {width}x{height}; the limit is {side} pixels on a side and {pixels} in all").into())
    } else {
        Ok(())
    }
}

pub(super) fn scaled<T: Copy + Into<f64>>(values: &[T], full: T) -> Vec<f32> {
    values
        .iter()
        .map(|&value| (value.into() / full.into()) as f32)
        .collect()
}
