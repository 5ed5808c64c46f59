//! The values of a shader's parameters, which for a default such as `2 * PI` only the evaluator knows.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;

use super::{Spot, probe};
use crate::Result;
use crate::evaluator::{Datum, EventKind};
use crate::language::ShaderKind;
use crate::language::tree::{self, Program};
use crate::pipeline::{Context, Order, Run, Shader, Silent};
use crate::scene::{Object, Scene, ShaderSource};

/// A probe cuts a longer array short.
const MOST_FLOATS: usize = 48;

/// As a scene would write them, by name. `object` is the one that the shader is on, unless it is a light.
///
/// A default that varies is that of the middle of a plane. Long arrays are left out.
pub fn parameter_values(
    shader: &Shader,
    scene: &Scene,
    object: Option<&Object>,
    frame: u32,
) -> Result<BTreeMap<String, Datum>> {
    let mut alone = Object::default();
    alone.displacement.source = ShaderSource::Compiled(Arc::new(without_body(&shader.program)));
    alone.displacement.params = shader.params.clone();
    alone.tessellation.dice = Some(2);
    // The values that a RIB gives are in the shader's own space, and those of a shot in the world.
    if let Some(object) = object.filter(|_| !scene.is_renderman()) {
        alone.spaces = object.spaces.clone();
    }
    let scene = Scene {
        objects: vec![alone],
        timeline: scene.timeline,
        folder: scene.folder.clone(),
        ..Scene::default()
    };
    let context = Context::new(&Silent);
    let mut run = Run::new(scene, &Order::meshes(), &context)?;
    let shaded = run.shade(frame, &|_| {}, &context)?;
    let mut events = probe(&run, &shaded, Spot::St(Vec2::splat(0.5)), &context)?.events;
    events.retain(|event| {
        event.kind == EventKind::Parameter && floats_in(&event.value) < MOST_FLOATS
    });
    Ok(events
        .into_iter()
        .map(|event| (event.name, event.value))
        .collect())
}

/// A displacement that declares the same parameters, and does nothing.
fn without_body(program: &Program) -> Program {
    let shader = tree::Shader {
        kind: ShaderKind::Displacement,
        name: program.shader.name.clone(),
        span: program.shader.span,
        parameters: program.shader.parameters.clone(),
        body: Vec::new(),
        directional: false,
        assigned: Vec::new(),
        class: None,
    };
    Program {
        module: program.module.clone(),
        shader,
        other_roles: Vec::new(),
    }
}

fn floats_in(datum: &Datum) -> usize {
    match datum {
        Datum::List(items) => items.iter().map(floats_in).sum(),
        _ => 1,
    }
}
