//! The grey TIFF files that hold heights, which `image` does not read: floats, and signed or 32-bit integers.

use std::io::Cursor;

use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};

use crate::formats::texels::{Decoded, Texels, check_size, scaled};
use crate::limits;

/// `None` for any other kind of TIFF.
pub fn decode_heights(bytes: &[u8]) -> Decoded<Option<Texels>> {
    let mut room = Limits::default();
    room.decoding_buffer_size = 8 * limits::PICTURE_PIXELS as usize;
    room.intermediate_buffer_size = room.decoding_buffer_size;
    let mut decoder = Decoder::new(Cursor::new(bytes))?.with_limits(room);
    if !matches!(decoder.colortype()?, ColorType::Gray(16..)) {
        return Ok(None);
    }
    let (width, height) = decoder.dimensions()?;
    let (width, height) = (width as usize, height as usize);
    check_size(width, height)?;
    let (values, is_float) = match decoder.read_image()? {
        DecodingResult::U16(values) => (scaled(&values, u16::MAX), false),
        DecodingResult::I16(values) => (scaled(&values, i16::MAX), false),
        DecodingResult::U32(values) => (scaled(&values, u32::MAX), false),
        DecodingResult::I32(values) => (scaled(&values, i32::MAX), false),
        DecodingResult::F16(values) => (values.into_iter().map(f32::from).collect(), true),
        DecodingResult::F32(values) => (values, true),
        DecodingResult::F64(values) => (scaled(&values, 1.0), true),
        _ => return Ok(None),
    };
    Ok((values.len() == width * height).then_some(Texels {
        width,
        height,
        channels: 1,
        values,
        is_float,
        ..Texels::default()
    }))
}
