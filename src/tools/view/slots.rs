//! Where each shader is in a scene, and which key of the shot holds its values.

use serde::{Deserialize, Serialize};
use toml_edit::{Array, DocumentMut, Value};

use super::keys::{ShotKey, value_of_numbers};
use crate::Result;
use crate::language::ShaderKind;
use crate::pipeline::{Compiler, Context, ObjectShaders, Shader, compile};
use crate::scene::{Literal, Object, Scene, ShaderUse};

/// Objects, further displacements and lights count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Slot {
    Displacement(usize),
    Then(usize, usize),
    Surface(usize),
    Light(usize),
}

/// What a control holds.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum ControlValue {
    Numbers(Vec<f64>),
    Text(String),
    Texts(Vec<String>),
}

impl From<&ControlValue> for Literal {
    fn from(value: &ControlValue) -> Self {
        match value.clone() {
            ControlValue::Numbers(numbers) => Self::Numbers(numbers),
            ControlValue::Text(text) => Self::Text(text),
            ControlValue::Texts(texts) => Self::Texts(texts),
        }
    }
}

impl From<&ControlValue> for Value {
    fn from(value: &ControlValue) -> Self {
        match value {
            ControlValue::Numbers(numbers) => value_of_numbers(numbers),
            ControlValue::Text(text) => text.into(),
            ControlValue::Texts(texts) => Array::from_iter(texts).into(),
        }
    }
}

impl Slot {
    pub fn object(self) -> Option<usize> {
        match self {
            Self::Displacement(object) | Self::Then(object, _) | Self::Surface(object) => {
                Some(object)
            }
            Self::Light(_) => None,
        }
    }

    pub fn shader_in(self, scene: &mut Scene) -> Option<&mut ShaderUse> {
        match self {
            Self::Displacement(object) => Some(&mut scene.objects.get_mut(object)?.displacement),
            Self::Then(object, index) => scene.objects.get_mut(object)?.then.get_mut(index),
            Self::Surface(object) => Some(&mut scene.objects.get_mut(object)?.surface),
            Self::Light(index) => scene.lights.as_mut()?.get_mut(index),
        }
    }

    /// Each place of a scene, with what is in it.
    pub fn all_in(scene: &Scene) -> Vec<(Self, &ShaderUse)> {
        let mut all = Vec::new();
        for (index, object) in scene.objects.iter().enumerate() {
            all.push((Self::Displacement(index), &object.displacement));
            all.extend(
                (0..)
                    .map(|place| Self::Then(index, place))
                    .zip(&object.then),
            );
            all.push((Self::Surface(index), &object.surface));
        }
        all.extend((0..).map(Self::Light).zip(scene.lights.iter().flatten()));
        all
    }

    /// The table of its values. Nothing if the shot does not name this shader, as when a RIB does.
    pub fn table_in(self, shot: &DocumentMut) -> Option<ShotKey> {
        let present = |key: ShotKey| key.item_in(shot).is_some().then_some(key);
        let object = |index| {
            let lone = present(ShotKey::top("shader")).filter(|_| index == 0);
            present(ShotKey::top("objects").at(index)).or(lone.map(|key| key.parent()))
        };
        Some(match self {
            Self::Displacement(index) => object(index)?.key("params"),
            Self::Surface(index) => object(index)?.key("surface_params"),
            Self::Then(index, place) => {
                let own = object(index).and_then(|object| present(object.key("then")));
                present(own.unwrap_or(ShotKey::top("then")).at(place))?.key("params")
            }
            Self::Light(index) => present(ShotKey::top("lights").at(index))?.key("params"),
        })
    }
}

/// The shaders that the scene names, compiled, in the order in which they run.
pub fn slotted_shaders(scene: &Scene, context: &Context) -> Result<Vec<(Slot, Shader)>> {
    let mut slots = Vec::new();
    let objects = scene.objects.iter().zip(compile(scene, true, context)?);
    for (index, (object, shaders)) in objects.enumerate() {
        slots.extend(of_object(index, object, shaders));
    }
    let mut compiler = Compiler::new(scene, &context.journal);
    for (index, light) in scene.lights.iter().flatten().enumerate() {
        slots.push((
            Slot::Light(index),
            compiler.shader(light, &[ShaderKind::Light])?,
        ));
    }
    Ok(slots)
}

fn of_object(index: usize, object: &Object, shaders: ObjectShaders) -> Vec<(Slot, Shader)> {
    let mut stack = shaders.stack.into_iter();
    let first = stack.next();
    let mut first = first.filter(|_| object.displacement.is_named() && !shaders.is_surface_alone);
    let mut surface = shaders.surface;
    // A class in both roles is one shader, in which the values for the surface have the last word.
    let both = first.as_ref().zip(surface.as_ref());
    let is_one =
        both.is_some_and(|(first, surface)| first.program.shares_a_class_with(&surface.program));
    if is_one && !object.surface.params.is_empty() {
        first = None;
    } else if is_one || shaders.is_surface_alone {
        first = surface.take();
    }
    let later = (0..object.then.len()).map(|place| Slot::Then(index, place));
    let first = first.map(|shader| (Slot::Displacement(index), shader));
    let surface = surface.map(|shader| (Slot::Surface(index), shader));
    first
        .into_iter()
        .chain(later.zip(stack))
        .chain(surface)
        .collect()
}
