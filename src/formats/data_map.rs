//! Writes maps that hold data, such as heights and normals: no curve is applied, and alpha is one more channel.

use std::io::{self, Seek, Write};
use std::path::Path;

use super::{exr, tiff};
use crate::files::{self, Draft};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub struct DataMap<'a> {
    pub width: u32,
    pub height: u32,
    /// Grey; red and green, which get a blue of 0; red, green and blue; or those and alpha.
    pub channels: usize,
    /// Interleaved, top row first. A format of whole numbers holds those from 0 to 1.
    pub values: &'a [f32],
}

/// The depth of a PNG.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PngBits {
    Eight,
    Sixteen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataMapFormat {
    Png,
    /// 16 bits.
    Tiff,
    /// 32-bit floats, of any range.
    Exr,
    /// One channel of little-endian 16-bit numbers, with no header.
    R16,
}

impl DataMapFormat {
    /// What the extension names, if that can hold so many channels.
    pub fn of(path: &Path, channels: usize) -> Result<Self> {
        let refusal = match (files::extension(path).as_str(), channels) {
            (_, 0 | 5..) => "a map holds from 1 to 4 channels",
            ("png", _) => return Ok(Self::Png),
            ("tif" | "tiff", _) => return Ok(Self::Tiff),
            ("exr", _) => return Ok(Self::Exr),
            ("r16", 1) => return Ok(Self::R16),
            ("r16", _) => "a .r16 file holds one channel; use .png, .tif or .exr",
            _ => "cannot write a map to this kind of file; use one of .png, .tif, .exr, .r16",
        };
        Err(Error::in_file(path, refusal))
    }
}

impl DataMap<'_> {
    /// In the format that the extension names.
    pub fn write(&self, path: &Path, png_bits: PngBits) -> Result<Draft> {
        let format = DataMapFormat::of(path, self.channels)?;
        Draft::write(path, |out| self.encode(out, format, png_bits))
    }

    pub fn to_png(self, bits: PngBits) -> Result<Vec<u8>> {
        let mut bytes = io::Cursor::new(Vec::new());
        self.encode(&mut bytes, DataMapFormat::Png, bits)
            .map_err(|cause| Error::new(format!("cannot encode a PNG: {cause}")))?;
        Ok(bytes.into_inner())
    }

    fn encode(
        &self,
        out: &mut (impl Write + Seek),
        format: DataMapFormat,
        png_bits: PngBits,
    ) -> io::Result<()> {
        let pixels = self.width as usize * self.height as usize;
        if !(1..=4).contains(&self.channels) || self.values.len() != pixels * self.channels {
            return Err(io::Error::other("the map's values do not fit its size"));
        }
        if self.channels == 2 {
            let pairs = self.values.chunks_exact(2);
            let values: Vec<f32> = pairs.flat_map(|pair| [pair[0], pair[1], 0.0]).collect();
            let with_blue = DataMap {
                channels: 3,
                values: &values,
                ..*self
            };
            return with_blue.encode(out, format, png_bits);
        }
        match format {
            DataMapFormat::Png => self.encode_png(out, png_bits),
            DataMapFormat::Tiff => {
                let words: Vec<u16> = self.words().collect();
                tiff::write_data(out, [self.width, self.height], self.channels, &words)
            }
            DataMapFormat::Exr => {
                exr::write_data(out, [self.width, self.height], self.channels, self.values)
            }
            DataMapFormat::R16 => self
                .words()
                .try_for_each(|word| out.write_all(&word.to_le_bytes())),
        }
    }

    fn encode_png(&self, out: impl Write, bits: PngBits) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.width, self.height);
        encoder.set_color(match self.channels {
            1 => png::ColorType::Grayscale,
            3 => png::ColorType::Rgb,
            _ => png::ColorType::Rgba,
        });
        encoder.set_compression(png::Compression::Fast);
        let bytes: Vec<u8> = match bits {
            PngBits::Eight => {
                let byte = |&value: &f32| (value * 255.0 + 0.5) as u8;
                self.values.iter().map(byte).collect()
            }
            PngBits::Sixteen => {
                encoder.set_depth(png::BitDepth::Sixteen);
                self.words().flat_map(u16::to_be_bytes).collect()
            }
        };
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&bytes)?;
        Ok(writer.finish()?)
    }

    fn words(&self) -> impl Iterator<Item = u16> {
        let word = |&value: &f32| (f64::from(value) * 65_535.0 + 0.5) as u16;
        self.values.iter().map(word)
    }
}
