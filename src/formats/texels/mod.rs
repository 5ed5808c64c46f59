//! Reads pictures as data: no gamma is undone and no precision lost.

mod hdr;

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::{exr, tiff};
use crate::{Error, Result, files, limits};

/// Four floats for each pixel of the largest picture, and some room for headers.
pub(super) const PICTURE_BYTES: u64 = 17 * limits::PICTURE_PIXELS;

/// What lies beyond the edge of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Clamp,
    Periodic,
    Black,
    Mirror,
}

impl Wrap {
    /// Reads RenderMan's `"periodic,clamp"`. One name serves for both directions.
    pub(super) fn pair(text: &str) -> [Option<Self>; 2] {
        let (s, t) = text.split_once([',', ' ']).unwrap_or((text, text));
        [s, t].map(|name| match name.trim() {
            "clamp" => Some(Self::Clamp),
            "periodic" => Some(Self::Periodic),
            "black" => Some(Self::Black),
            "mirror" => Some(Self::Mirror),
            _ => None,
        })
    }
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

/// How the rows of a file lie in the picture, which by default is from left to right, and from the top down.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Orientation {
    /// The rows of the file are the columns of the picture.
    pub is_transposed: bool,
    pub starts_at_right: bool,
    pub starts_at_bottom: bool,
}

impl Orientation {
    /// From the number that TIFF and Exif give it.
    pub fn numbered(number: u16) -> Self {
        Self {
            is_transposed: matches!(number, 5..=8),
            starts_at_right: matches!(number, 2 | 3 | 6 | 7),
            starts_at_bottom: matches!(number, 3 | 4 | 7 | 8),
        }
    }
}

impl Texels {
    pub(super) fn upright(self, orientation: Orientation) -> Self {
        if orientation == Orientation::default() {
            return self;
        }
        let ([width, height], [across, down]) = match orientation.is_transposed {
            false => ([self.width, self.height], [1, self.width]),
            true => ([self.height, self.width], [self.width, 1]),
        };
        let counted = |index: usize, count: usize, is_reversed: bool| match is_reversed {
            true => count - 1 - index,
            false => index,
        };
        let mut values = Vec::with_capacity(self.values.len());
        for y in 0..height {
            for x in 0..width {
                let pixel = counted(x, width, orientation.starts_at_right) * across
                    + counted(y, height, orientation.starts_at_bottom) * down;
                values.extend_from_slice(&self.values[pixel * self.channels..][..self.channels]);
            }
        }
        Self {
            width,
            height,
            values,
            ..self
        }
    }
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
    match bytes {
        [b'I', b'I', b'*' | b'+', 0, ..] | [b'M', b'M', 0, b'*' | b'+', ..] => tiff::decode(bytes),
        [0x76, 0x2f, 0x31, 0x01, ..] => exr::decode(bytes),
        [b'#', b'?', ..] => hdr::decode(bytes),
        [0x89, b'P', b'N', b'G', ..] => decode_as(ImageFormat::Png, bytes),
        [0xff, 0xd8, 0xff, ..] => decode_as(ImageFormat::Jpeg, bytes),
        [b'G', b'I', b'F', b'8', ..] => decode_as(ImageFormat::Gif, bytes),
        [0xfa, 0xce, 0, ..] | [0xce, 0xfa, _, 0, ..] => Err(
            "this texture is in PRMan's own format; name the picture that it was made from".into(),
        ),
        [] => Err("the file is empty".into()),
        _ if bytes.starts_with(b"version https://git-lfs") => {
            Err("this is a Git LFS pointer, not the picture; fetch it with `git lfs pull`".into())
        }
        _ => Err(
            "this is not a PNG, JPEG, TIFF, EXR, HDR or GIF picture; save it as one of those"
                .into(),
        ),
    }
}

/// For the formats that the `image` crate reads.
fn decode_as(format: ImageFormat, bytes: &[u8]) -> Decoded<Texels> {
    let name = format.extensions_str()[0].to_uppercase();
    let failed = |cause| match cause {
        ImageError::Unsupported(_) => {
            format!("this kind of {name} is not read; save it as an ordinary PNG ({cause})")
        }
        _ => damaged(&name, cause),
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut room = image::Limits::default();
    room.max_alloc = Some(2 * PICTURE_BYTES);
    reader.limits(room);
    let mut decoder = reader.into_decoder().map_err(failed)?;
    let [width, height] = <[u32; 2]>::from(decoder.dimensions()).map(|pixels| pixels as usize);
    check_size(width, height)?;
    let orientation = decoder.orientation().map_or(1, |found| found.to_exif());
    let image = DynamicImage::from_decoder(decoder).map_err(failed)?;
    let channels = usize::from(image.color().channel_count());
    let floats = image.as_flat_samples_f32();
    let values = match (
        image.as_flat_samples_u8(),
        image.as_flat_samples_u16(),
        &floats,
    ) {
        (Some(bytes), _, _) => scaled(bytes.samples, u8::MAX),
        (_, Some(words), _) => scaled(words.samples, u16::MAX),
        (_, _, Some(floats)) => floats.samples.to_vec(),
        _ => return Err(damaged(&name, "it has samples of no known type").into()),
    };
    let texels = Texels {
        width,
        height,
        channels,
        values,
        is_float: floats.is_some(),
        ..Texels::default()
    };
    Ok(texels.upright(Orientation::numbered(orientation.into())))
}

pub(super) fn damaged(format: &str, cause: impl std::fmt::Display) -> String {
    format!("this {format} file is damaged or cut short: {cause}")
}

pub(super) fn check_size(width: usize, height: usize) -> Decoded<()> {
    let side = limits::PICTURE_SIDE;
    let pixels = limits::PICTURE_PIXELS;
    if width == 0 || height == 0 {
        Err("the picture has no pixels".into())
    } else if width.max(height) > side as usize || (width * height) as u64 > pixels {
        Err(format!("the picture is {width}x{height}; the limit is {side} pixels on a side and {pixels} in all").into())
    } else {
        Ok(())
    }
}

fn scaled<T: Copy + Into<usize>>(values: &[T], full: T) -> Vec<f32> {
    let full: usize = full.into();
    let levels: Vec<_> = (0..=full)
        .map(|level| (level as f64 / full as f64) as f32)
        .collect();
    values.iter().map(|&value| levels[value.into()]).collect()
}
