//! What the page needs to build its controls.

use std::collections::BTreeMap;

use serde::Serialize;

use super::keys::{ShotKey, widened};
use super::model::Work;
use super::slots::{ControlValue, Slot, slotted_shaders};
use crate::Result;
use crate::evaluator::Datum;
use crate::geometry::Primitive;
use crate::pipeline::{ParameterInfo, Shader, ShaderInfo, parameter_values};
use crate::scene::{Moment, Scene, Track};

/// In a scene of more objects, only so many get controls.
const MOST_OBJECTS: usize = 64;

#[derive(Serialize)]
pub struct Description {
    /// The first and the last.
    frames: [u32; 2],
    frame: u32,
    fps: f64,
    /// The `time` of a still, and what it was before the page moved it.
    time: f64,
    start: f64,
    /// Empty if the mesh cannot be changed.
    primitives: Vec<&'static str>,
    /// The one that the page chose.
    primitive: Option<String>,
    show: String,
    /// Nothing for a RIB, which cannot be.
    is_saved: Option<bool>,
    shaders: Vec<ShaderControls>,
}

#[derive(Serialize)]
struct ShaderControls {
    slot: Slot,
    object: Option<String>,
    name: String,
    kind: &'static str,
    parameters: Vec<Control>,
}

#[derive(Serialize)]
struct Control {
    #[serde(flatten)]
    parameter: ParameterInfo,
    /// At this frame. Nothing if it cannot be found.
    value: Option<ControlValue>,
    is_changed: bool,
    /// It moves over the frames.
    is_keyed: bool,
}

/// The value at one frame of a parameter that moves.
#[derive(Serialize)]
pub struct KeyedValue {
    slot: Slot,
    name: String,
    value: ControlValue,
}

pub fn describe(work: &Work) -> Result<Description> {
    let Work { open, frame, .. } = work;
    let scene = &frame.scene;
    let text_at = |key: &ShotKey| Some(open.changes.value(key)?.as_str()?.to_owned());
    let mesh = open.mesh_key();
    let chosen = open.changes.original(&mesh).and_then(|_| text_at(&mesh));
    let has_one_mesh = scene.objects.len() == 1 && !open.is_rib();
    let primitives = Primitive::ALL.into_iter().filter(|_| has_one_mesh);
    Ok(Description {
        frames: [frame.frames.first, frame.frames.last],
        frame: frame.number,
        fps: scene.timeline.fps,
        time: scene.timeline.start,
        start: frame.start,
        primitives: primitives.map(Primitive::name).collect(),
        primitive: chosen.and_then(|mesh| Some(mesh.split(':').next()?.to_owned())),
        show: text_at(&ShotKey::top("show")).unwrap_or_default(),
        is_saved: (!open.is_rib()).then(|| open.is_saved()),
        shaders: all_controls(work)?,
    })
}

fn all_controls(work: &Work) -> Result<Vec<ShaderControls>> {
    let shot = work.open.changes.shot()?;
    let mut shaders = slotted_shaders(&work.frame.scene, work.context)?;
    shaders.retain(|(slot, _)| slot.object() < Some(MOST_OBJECTS));
    let of_one = |(slot, shader): &(Slot, Shader)| {
        let table = slot.table_in(&shot);
        let is_changed = |name: &str| match &table {
            Some(table) => work.open.changes.original(&table.key(name)).is_some(),
            None => work.open.rib.values.contains_key(&(*slot, name.into())),
        };
        let mut own = controls(work, *slot, shader, is_changed);
        let is_earlier = |one: &&(Slot, Shader)| one.0.object() == slot.object() && one.0 < *slot;
        if let Slot::Then(..) = slot {
            for (_, earlier) in shaders.iter().filter(is_earlier) {
                own.mark_inputs(shader, &ShaderInfo::of(&earlier.program));
            }
        }
        own
    };
    Ok(shaders.iter().map(of_one).collect())
}

impl ShaderControls {
    /// An earlier output sets a parameter that is given no value, so its default is not in force.
    fn mark_inputs(&mut self, own: &Shader, earlier: &ShaderInfo) {
        for Control {
            parameter, value, ..
        } in &mut self.parameters
        {
            let sets_it = |one: &ParameterInfo| one.output && one.name == parameter.name;
            if earlier.parameters.iter().any(sets_it) && !own.params.contains_key(&parameter.name) {
                *value = None;
                parameter.comment =
                    Some(format!("the output of {}, until you set it", earlier.name));
            }
        }
    }
}

fn controls(
    work: &Work,
    slot: Slot,
    shader: &Shader,
    is_changed: impl Fn(&str) -> bool,
) -> ShaderControls {
    let (scene, frame) = (&work.frame.scene, work.frame.number);
    let object = slot.object().map(|index| &scene.objects[index]);
    // If they cannot be found, the picture says why.
    let values = parameter_values(shader, scene, object, frame).unwrap_or_else(|_| BTreeMap::new());
    let control = |parameter: ParameterInfo| {
        let given = shader.params.get(&parameter.name).map(|given| &given.track);
        let value = match given {
            Some(track) => value_at(track, &parameter.ty, scene.timeline.moment(frame)),
            None => values.get(&parameter.name).and_then(value_of),
        };
        Control {
            value,
            is_changed: is_changed(&parameter.name),
            is_keyed: given.is_some_and(moves),
            parameter,
        }
    };
    let info = ShaderInfo::of(&shader.program);
    ShaderControls {
        slot,
        object: object.and_then(|object| object.name.clone()),
        name: info.name,
        kind: info.kind,
        parameters: info.parameters.into_iter().map(control).collect(),
    }
}

fn moves(track: &Track) -> bool {
    track.is_range() || track.clone().constant().is_none()
}

/// They go with each picture, so that their controls move as the frames play.
pub fn keyed_values(scene: &Scene, frame: u32) -> Vec<KeyedValue> {
    let moment = scene.timeline.moment(frame);
    let mut keyed = Vec::new();
    for (slot, shader) in Slot::all_in(scene) {
        for (name, given) in shader
            .params
            .iter()
            .filter(|(_, given)| moves(&given.track))
        {
            let value = value_at(&given.track, "float", moment);
            let value = value.or_else(|| value_at(&given.track, "string", moment));
            let name = name.clone();
            keyed.extend(value.map(|value| KeyedValue { slot, name, value }));
        }
    }
    keyed
}

fn value_at(track: &Track, ty: &str, moment: Moment) -> Option<ControlValue> {
    if !ty.starts_with("string") && !ty.starts_with("shader") {
        let numbers = track.numbers(moment).ok()?;
        return Some(ControlValue::Numbers(
            numbers.into_iter().map(widened).collect(),
        ));
    }
    let texts = track.texts(moment, ty.contains('[')).ok()?;
    Some(ControlValue::Texts(texts))
}

/// Lists within a list are laid end to end.
fn value_of(datum: &Datum) -> Option<ControlValue> {
    let (mut numbers, mut texts) = (Vec::new(), Vec::new());
    let mut unread = vec![datum];
    while let Some(datum) = unread.pop() {
        match datum {
            Datum::Number(number) if number.is_finite() => numbers.push(widened(*number)),
            Datum::Text(text) => texts.push(text.clone()),
            Datum::List(items) => unread.extend(items.iter().rev()),
            _ => return None,
        }
    }
    Some(match texts.is_empty() {
        true => ControlValue::Numbers(numbers),
        false => ControlValue::Texts(texts),
    })
}
