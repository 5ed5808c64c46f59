//! Colours that show a quantity in place of the shading.

use std::borrow::Cow;
use std::collections::BTreeMap;

use glam::Vec3;

use super::frame::FrameView;
use super::lights::Lights;
use super::surfaces::Surfaces;
use crate::asset::{TriangleTree, find_crossings};
use crate::evaluator::batch::Cancel;
use crate::geometry::{Attribute, AttributeKind, Mesh};
use crate::pipeline::Frame;
use crate::pipeline::shade::survey::widen;
use crate::render::{Camera, Paint};
use crate::scene::Show;
use crate::support::picture::linear_from_srgb;
use crate::support::words::choices;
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
    frame: &'a Frame,
    /// Of what is shown.
    range: [f32; 2],
    /// For each object, the output or the variable that is shown, if it has it.
    values: Vec<Option<Cow<'a, Attribute>>>,
    /// What is shown is a variable, which is NaN where the shader never came to it.
    is_variable: bool,
}

impl<'a> FalseColor<'a> {
    /// `ranges` holds the range of the displacement, under the empty name, and of each output.
    pub fn new(
        show: &'a Show,
        view: &FrameView<'a>,
        lights: &Lights,
        ranges: &BTreeMap<String, [f32; 2]>,
    ) -> Result<Self> {
        let range = |name: &str| ranges.get(name).copied().unwrap_or_default();
        let mut shown = Self {
            show,
            frame: view.frame,
            range: range(""),
            values: vec![None; view.frame.objects.len()],
            is_variable: false,
        };
        let Show::Output(name) = show else {
            return Ok(shown);
        };
        shown.range = range(name);
        let mut is_of_a_surface = false;
        for (index, object) in view.frame.objects.iter().enumerate() {
            let mut outputs = object.displaced.mesh.attributes.iter();
            shown.values[index] = outputs
                .find(|output| output.name == *name)
                .map(Cow::Borrowed);
            if let Some(watch) = view.posed(index).watch()? {
                shown.is_variable = true;
                is_of_a_surface |= !watch.is_of_displacement();
            }
        }
        if is_of_a_surface {
            shown.add_variables(Surfaces::new(view, lights)?.watched()?);
        }
        match shown.kind() {
            Some(_) => Ok(shown),
            None => Err(unknown(name, view.frame)),
        }
    }

    /// The survey runs no surface shader, so their range is that of this frame.
    fn add_variables(&mut self, variables: Vec<(usize, Attribute)>) {
        for (object, variable) in variables {
            widen(&mut self.range, &variable.values);
            self.values[object] = Some(Cow::Owned(variable));
        }
    }

    fn kind(&self) -> Option<AttributeKind> {
        self.values
            .iter()
            .flatten()
            .next()
            .map(|values| values.kind)
    }

    /// What a legend would say, if the colours stand for numbers.
    pub fn scale(&self) -> Option<Scale> {
        match self.show {
            Show::Displacement => self.scale_for(AttributeKind::Float),
            _ => self.scale_for(self.kind()?),
        }
    }

    fn scale_for(&self, kind: AttributeKind) -> Option<Scale> {
        let [low, high] = self.range;
        match kind {
            AttributeKind::Float if low < high => Some(Scale::Heat(self.range)),
            AttributeKind::Float => Some(Scale::Heat([0.0, 1.0])),
            AttributeKind::Triple => Some(Scale::Components(high.max(-low).max(1e-30))),
            AttributeKind::Color => None,
        }
    }

    pub fn paint(&self, object: usize, camera: &Camera) -> Paint {
        let displaced = &self.frame.objects[object].displaced;
        let mesh = &displaced.mesh;
        let colors = match (self.show, &self.values[object]) {
            (Show::Normals, _) => mesh.normals.iter().copied().map(direction_color).collect(),
            (Show::Displacement, _) => marked(mesh, camera, |vertex| {
                Some(self.graded(AttributeKind::Float, &displaced.heights[vertex..]))
            }),
            (Show::Faults, _) => {
                marked(mesh, camera, |vertex| match displaced.non_finite[vertex] {
                    true => Some(NOT_FINITE),
                    false => displaced.folded[vertex].then_some(FAULT),
                })
            }
            (Show::Intersections, _) => {
                let tree = TriangleTree::new(&mesh.positions, &mesh.topology.triangles);
                let crossings = find_crossings(mesh, &tree, &Cancel::default()).unwrap_or_default();
                let crosses = crossings.at_vertices(&mesh.topology, mesh.positions.len());
                marked(mesh, camera, |vertex| crosses[vertex].then_some(FAULT))
            }
            (Show::Output(_), Some(shown)) => marked(mesh, camera, |vertex| {
                let value = &shown.values[vertex * shown.kind.width()..];
                let is_unreached = self.is_variable && value[0].is_nan();
                (!is_unreached).then(|| self.graded(shown.kind, value))
            }),
            (Show::Dicing | Show::Output(_), _) => marked(mesh, camera, |_| None),
        };
        Paint {
            colors: colors.into(),
            is_mosaic: *self.show == Show::Dicing,
            ..Paint::default()
        }
    }

    /// The colour of the first value in a list.
    fn graded(&self, kind: AttributeKind, values: &[f32]) -> Vec3 {
        match self.scale_for(kind) {
            Some(Scale::Heat([low, high])) => heat((values[0] - low) / (high - low)),
            Some(Scale::Components(reach)) => direction_color(Vec3::from_slice(values) / reach),
            None => Vec3::from_slice(values),
        }
    }
}

fn unknown(name: &str, frame: &Frame) -> Error {
    let mut known = Show::NAMES.to_vec();
    for object in &frame.objects {
        for output in &object.displaced.mesh.attributes {
            if !known.contains(&output.name.as_str()) {
                known.push(&output.name);
            }
        }
    }
    Error::new(format!(
        "there is no `{name}` to show{}",
        choices(name, known)
    ))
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
