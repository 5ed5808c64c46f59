//! What can be baked, how each is read from a shader's results, and the layers and maps that hold it.

use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;

use super::texels::pad;
use super::{Canvas, MapSize, TangentFrames};
use crate::evaluator::batch::Field;
use crate::evaluator::simd::{Register, Registers};
use crate::geometry::{Attribute, Outputs};
use crate::support::words::choices;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bakeable {
    /// How far the surface moved along its normal at rest.
    Height,
    Offset,
    Position,
    /// Read in the world, and then put in tangent space.
    Normal,
    /// The surface shader's `Ci`.
    Color,
    /// An output of the displacement, which starts at this one of all its outputs' floats.
    Output(usize),
}

const BUILT_IN: [(&str, Bakeable, usize); 5] = [
    ("height", Bakeable::Height, 1),
    ("offset", Bakeable::Offset, 3),
    ("position", Bakeable::Position, 3),
    ("normal", Bakeable::Normal, 3),
    ("color", Bakeable::Color, 3),
];

/// One thing to bake, and how many floats it takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Channels {
    pub name: String,
    pub kind: Bakeable,
    pub width: usize,
}

impl Channels {
    pub fn named(name: &str, outputs: &[Attribute]) -> Result<Self> {
        let mut floats = 0;
        let of_outputs = outputs.iter().map(|output| {
            let width = output.kind.width();
            floats += width;
            (
                output.name.as_str(),
                Bakeable::Output(floats - width),
                width,
            )
        });
        let all: Vec<_> = BUILT_IN.into_iter().chain(of_outputs).collect();
        match all.iter().find(|known| known.0 == name) {
            Some(&(_, kind, width)) => Ok(Self {
                name: name.to_owned(),
                kind,
                width,
            }),
            None => {
                let hint = match name {
                    // `show` has a `displacement`.
                    "displacement" => {
                        "; `height` is the move along the normal, and `offset` all of it".into()
                    }
                    _ => choices(name, all.iter().map(|known| known.0)),
                };
                Err(Error::new(format!(
                    "`{name}` cannot be baked, since it is no output of the shader{hint}"
                )))
            }
        }
    }

    /// `Ci` and then `Oi`, which follows it among a surface's results.
    pub fn color_and_opacity() -> Self {
        Self {
            name: "color".into(),
            kind: Bakeable::Color,
            width: 6,
        }
    }

    /// Whether a range says what black and white mean. Normals and colours have encodings of their own.
    pub fn is_data(&self) -> bool {
        !matches!(self.kind, Bakeable::Normal | Bakeable::Color)
    }

    /// From one lane of a shader that has run: the surface shader for a colour, and otherwise the displacement.
    pub fn read(&self, outputs: &Outputs, registers: &Registers, lane: usize, values: &mut [f32]) {
        let triple = |axes: [Register; 3]| Vec3::from(axes.map(|axis| registers.lanes(axis)[lane]));
        let at_rest = |field: Field| triple([0, 1, 2].map(|axis| field.register(axis)));
        let offset = || triple(outputs.settled.position) - at_rest(Field::P);
        let mut from_extras = |first: usize| {
            for (value, &extra) in values.iter_mut().zip(&outputs.extras[first..]) {
                *value = registers.get(extra, lane);
            }
        };
        match self.kind {
            Bakeable::Color => from_extras(0),
            Bakeable::Output(first) => from_extras(first),
            Bakeable::Height => values[0] = offset().dot(at_rest(Field::N)),
            Bakeable::Offset => offset().write_to_slice(values),
            Bakeable::Position => triple(outputs.settled.position).write_to_slice(values),
            Bakeable::Normal => triple(outputs.settled.normal).write_to_slice(values),
        }
    }
}

/// One thing at every texel, row by row from the top.
#[derive(Clone)]
pub struct Layer {
    pub channels: Channels,
    pub values: Vec<f32>,
    /// How many values were not finite, and became 0.
    pub not_finite: usize,
}

impl Layer {
    /// The least and the greatest value.
    pub fn range(&self) -> [f32; 2] {
        let widen = |[low, high]: [f32; 2], &value: &f32| [low.min(value), high.max(value)];
        self.values
            .iter()
            .fold([f32::INFINITY, f32::NEG_INFINITY], widen)
    }

    /// Turns normals in the world into normals in tangent space.
    pub fn express(&mut self, frames: &TangentFrames, width: usize) {
        let express = |(texel, normal): (usize, &mut [f32])| {
            let expressed = frames.express(texel, Vec3::from_slice(normal));
            expressed.unwrap_or(Vec3::Z).write_to_slice(normal);
            expressed.is_some()
        };
        let texels = self.values.par_chunks_mut(3).enumerate();
        let known = texels.map(express).collect();
        pad(&mut self.values, known, width);
    }

    /// From [`Channels::color_and_opacity`] to red, green, blue and alpha. Unlike `Ci`, that is not premultiplied.
    pub fn with_alpha(mut self, canvas: &Canvas) -> Self {
        let mut colors = Vec::new();
        let mut alphas = Vec::new();
        let mut has_color = canvas.covered();
        for (texel, has_color) in self.values.chunks_exact(6).zip(&mut has_color) {
            let alpha = Vec3::from_slice(&texel[3..]).element_sum() / 3.0;
            // A hole takes the colour beside it, or filtering would darken its rim.
            *has_color &= alpha > 0.0;
            colors.push(Vec3::from_slice(texel) / if *has_color { alpha } else { 1.0 });
            alphas.push(alpha);
        }
        pad(&mut colors, has_color, canvas.size.width);
        let texels = colors.into_iter().zip(alphas);
        self.values = texels
            .flat_map(|(color, alpha)| color.extend(alpha).to_array())
            .collect();
        self.channels.width = 4;
        self
    }
}

/// The layers of one picture, in the order of its channels.
pub struct LayeredMap {
    pub size: MapSize,
    /// Whether a green normal leans down the picture, as DirectX has it.
    pub is_green_down: bool,
    /// Each with what black and white stand for, if it is data in whole numbers.
    pub layers: Vec<(Arc<Layer>, Option<[f32; 2]>)>,
}

impl LayeredMap {
    pub fn channel_count(&self) -> usize {
        self.layers
            .iter()
            .map(|(layer, _)| layer.channels.width)
            .sum()
    }

    pub fn is_only(&self, kind: Bakeable) -> bool {
        matches!(&self.layers[..], [(layer, _)] if layer.channels.kind == kind)
    }

    /// Interleaved, top row first. In floats, a colour stays linear and data is not scaled.
    pub fn values(&self, is_float: bool) -> Vec<f32> {
        let mut values = vec![0.0; self.size.texels() * self.channel_count()];
        let texels = values.par_chunks_mut(self.channel_count()).enumerate();
        texels.for_each(|(texel, targets)| {
            let mut targets = targets.iter_mut();
            for (layer, range) in &self.layers {
                let Channels { kind, width, .. } = layer.channels;
                let own = &layer.values[texel * width..][..width];
                let encode = |(channel, &value): (usize, &f32)| match (kind, range) {
                    (Bakeable::Normal, _) if channel == 1 && self.is_green_down => {
                        0.5 - 0.5 * value
                    }
                    (Bakeable::Normal, _) => 0.5 + 0.5 * value,
                    _ if is_float => value,
                    (Bakeable::Color, _) if channel < 3 => srgb_from_linear(value),
                    (_, Some([black, white])) => (value - black) / (white - black),
                    _ => value,
                };
                let encoded = own.iter().enumerate().map(encode);
                encoded
                    .zip(&mut targets)
                    .for_each(|(value, target)| *target = value);
            }
        });
        values
    }
}

fn srgb_from_linear(linear: f32) -> f32 {
    match linear.clamp(0.0, 1.0) {
        dark @ ..0.003_130_8 => 12.92 * dark,
        light => 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055,
    }
}
