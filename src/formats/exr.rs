//! OpenEXR: linear floats. Unlike `image`, the `exr` crate reads the one-channel files that hold heights.

use std::io::{self, Cursor, Seek, Write};

use exr::meta::MetaData;
use exr::prelude::{
    self as openexr, AnyChannel, AnyChannels, Encoding, FlatSamples, Image, ReadChannels,
    ReadLayers, SpecificChannels, Vec2, WritableImage,
};

use super::texels::{Decoded, Texels, check_size};
use super::writing::Output;
use crate::limits;
use crate::render::Picture;

pub fn write(out: &mut Output, picture: &Picture) -> io::Result<()> {
    let size = (picture.width as usize, picture.height as usize);
    let pixel =
        |Vec2(x, y): Vec2<usize>| <(f32, f32, f32, f32)>::from(picture.pixels[y * size.0 + x]);
    let encoding = Encoding {
        compression: openexr::Compression::PIZ,
        ..Encoding::SMALL_LOSSLESS
    };
    let image = Image::from_encoded_channels(size, encoding, SpecificChannels::rgba(pixel));
    image
        .write()
        .non_parallel()
        .to_unbuffered(out)
        .map_err(io::Error::other)
}

/// `values` are interleaved, in 1, 3 or 4 channels.
pub fn write_data(
    out: impl Write + Seek,
    [width, height]: [u32; 2],
    channels: usize,
    values: &[f32],
) -> io::Result<()> {
    let names: &[&str] = match channels {
        1 => &["Y"],
        _ => &["R", "G", "B", "A"],
    };
    let planes = names
        .iter()
        .take(channels)
        .enumerate()
        .map(|(index, &name)| {
            let samples = values.iter().skip(index).step_by(channels).copied();
            AnyChannel::new(name, FlatSamples::F32(samples.collect()))
        });
    let size = (width as usize, height as usize);
    Image::from_encoded_channels(
        size,
        Encoding::SMALL_LOSSLESS,
        AnyChannels::sort(planes.collect()),
    )
    .write()
    .non_parallel()
    .to_unbuffered(out)
    .map_err(io::Error::other)
}

pub fn decode(bytes: &[u8]) -> Decoded<Texels> {
    for header in MetaData::read_from_buffered(bytes, false)?.headers {
        check_size(header.layer_size.width(), header.layer_size.height())?;
        if (header.layer_size.area() * header.channels.list.len()) as u64
            > 4 * limits::PICTURE_PIXELS
        {
            return Err(
                "the picture has too many channels for its size; save only the ones you need"
                    .into(),
            );
        }
    }
    let reader = openexr::read()
        .no_deep_data()
        .largest_resolution_level()
        .all_channels()
        .first_valid_layer();
    let layer = reader
        .all_attributes()
        .non_parallel()
        .from_buffered(Cursor::new(bytes))?
        .layer_data;
    let all = &layer.channel_data.list;
    let named = |name: &str| {
        let in_layer = || {
            all.iter()
                .find(|channel| channel.name.to_string().ends_with(&format!(".{name}")))
        };
        all.iter()
            .find(|channel| channel.name.eq_case_insensitive(name))
            .or_else(in_layer)
    };
    let choices: [&[&str]; 5] = [
        &["R", "G", "B", "A"],
        &["R", "G", "B"],
        &["X", "Y", "Z"],
        &["Y", "A"],
        &["Y"],
    ];
    let chosen = choices
        .iter()
        .find_map(|names| names.iter().copied().map(named).collect::<Option<Vec<_>>>());
    let chosen = chosen.unwrap_or_else(|| named("R").or(all.first()).into_iter().collect());
    if chosen.is_empty()
        || chosen
            .iter()
            .any(|channel| channel.sample_data.len() != layer.size.area())
    {
        return Err("the picture has no channels at full resolution; save it as RGB".into());
    }
    let mut values = vec![0.0; layer.size.area() * chosen.len()];
    for (index, channel) in chosen.iter().enumerate() {
        let slots = values.iter_mut().skip(index).step_by(chosen.len());
        slots
            .zip(channel.sample_data.values_as_f32())
            .for_each(|(slot, value)| *slot = value);
    }
    Ok(Texels {
        width: layer.size.width(),
        height: layer.size.height(),
        channels: chosen.len(),
        values,
        is_float: true,
        ..Texels::default()
    })
}
