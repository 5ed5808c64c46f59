//! Colours that show a quantity in place of the shading.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::error::choices;
use crate::geometry::{Attribute, AttributeKind, Displaced, Mesh};
use crate::pipeline::Frame;
use crate::render::{Camera, Paint, linear_from_srgb};
use crate::scene::Show;
use crate::{Error, Result};

const FAULT: Vec3 = Vec3::new(1.0, 0.0, 0.0);
const NOT_FINITE: Vec3 = Vec3::new(1.0, 0.0, 1.0);

/// Linear light that brightens evenly from 0 to 1: dark blue, purple, orange, pale yellow.
pub fn heat(t: f32) -> Vec3 {
    const STOPS: [[f32; 3]; 5] = [
        [0.05, 0.05, 0.25],
        [0.4, 0.1, 0.55],
        [0.78, 0.25, 0.42],
        [0.98, 0.58, 0.2],
        [1.0, 0.98, 0.7],
    ];
    if !t.is_finite() {
        return NOT_FINITE;
    }
    let along = t.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let stop = (along as usize).min(STOPS.len() - 2);
    Vec3::from(STOPS[stop])
        .lerp(STOPS[stop + 1].into(), along - stop as f32)
        .map(linear_from_srgb)
}

/// Each component from -1 to 1 as one primary, from dark to bright.
fn direction_color(direction: Vec3) -> Vec3 {
    (direction * 0.5 + 0.5).map(linear_from_srgb)
}

/// How numbers become colours.
#[derive(Clone, Copy)]
pub enum Scale {
    /// From the least to the greatest.
    Heat([f32; 2]),
    /// Each of three components, from minus this to this.
    Components(f32),
}

impl Scale {
    pub fn range(self) -> [f32; 2] {
        match self {
            Self::Heat(range) => range,
            Self::Components(reach) => [-reach, reach],
        }
    }

    /// The colour `along` its range, from 0 to 1, and for each component if there are three.
    pub fn swatch(self, along: f32, component: usize) -> Vec3 {
        match self {
            Self::Heat(_) => heat(along),
            Self::Components(_) => direction_color(Vec3::AXES[component] * (2.0 * along - 1.0)),
        }
    }
}

pub struct FalseColor<'a> {
    show: &'a Show,
    /// Of what is shown, over all frames.
    range: [f32; 2],
    /// If it is an output.
    kind: Option<AttributeKind>,
}

impl<'a> FalseColor<'a> {
    /// `ranges` holds the range of the displacement, under the empty name, and of each output.
    pub fn new(show: &'a Show, frame: &Frame, ranges: &BTreeMap<String, [f32; 2]>) -> Result<Self> {
        let range = |name: &str| ranges.get(name).copied().unwrap_or_default();
        let Show::Output(name) = show else {
            return Ok(Self {
                show,
                range: range(""),
                kind: None,
            });
        };
        let meshes = frame.objects.iter().map(|object| &object.displaced.mesh);
        let outputs = meshes.flat_map(|mesh| &mesh.attributes);
        let Some(output) = outputs.clone().find(|output| output.name == *name) else {
            let mut known = Show::NAMES.to_vec();
            for output in outputs {
                if !known.contains(&output.name.as_str()) {
                    known.push(&output.name);
                }
            }
            let choices = choices(name, known);
            return Err(Error::new(format!("there is no `{name}` to show{choices}")));
        };
        Ok(Self {
            show,
            range: range(name),
            kind: Some(output.kind),
        })
    }

    /// What a legend would say, if the colours stand for numbers.
    pub fn scale(&self) -> Option<Scale> {
        let [low, high] = self.range;
        match (self.show, self.kind) {
            (Show::Displacement, _) | (_, Some(AttributeKind::Float)) => {
                Some(Scale::Heat(if low < high {
                    self.range
                } else {
                    [0.0, 1.0]
                }))
            }
            (_, Some(AttributeKind::Triple)) => Some(Scale::Components(high.max(-low).max(1e-30))),
            _ => None,
        }
    }

    pub fn paint(&self, displaced: &Displaced, camera: &Camera) -> Paint {
        let mesh = &displaced.mesh;
        let plain = || marked(mesh, camera, |_| None);
        let colors = match self.show {
            Show::Normals => mesh.normals.iter().copied().map(direction_color).collect(),
            Show::Displacement => self.graded(&displaced.heights),
            Show::Faults => marked(mesh, camera, |vertex| match displaced.non_finite[vertex] {
                true => Some(NOT_FINITE),
                false => displaced.folded[vertex].then_some(FAULT),
            }),
            Show::Dicing => plain(),
            Show::Output(name) => {
                let is_shown =
                    |output: &&Attribute| output.name == *name && Some(output.kind) == self.kind;
                let output = mesh.attributes.iter().find(is_shown);
                output.map_or_else(plain, |output| self.graded(&output.values))
            }
        };
        Paint {
            colors,
            is_mosaic: *self.show == Show::Dicing,
            ..Paint::default()
        }
    }

    fn graded(&self, values: &[f32]) -> Vec<Vec3> {
        let triples = values.chunks_exact(3).map(Vec3::from_slice);
        match self.scale() {
            Some(Scale::Heat([low, high])) => {
                let color = |value: &f32| heat((value - low) / (high - low));
                values.iter().map(color).collect()
            }
            Some(Scale::Components(reach)) => triples
                .map(|triple| direction_color(triple / reach))
                .collect(),
            None => triples.collect(),
        }
    }
}

/// Grey, lit from the eye, wherever `mark` gives a vertex no colour.
fn marked(mesh: &Mesh, camera: &Camera, mark: impl Fn(usize) -> Option<Vec3>) -> Vec<Vec3> {
    let grey = |vertex: usize| {
        let facing = camera
            .sight(mesh.positions[vertex])
            .dot(mesh.normals[vertex]);
        Vec3::splat(0.04 + 0.4 * facing.abs())
    };
    let color = |vertex| mark(vertex).unwrap_or_else(|| grey(vertex));
    (0..mesh.positions.len()).map(color).collect()
}
