//! Specializes the surface shaders of a frame. Objects that are alike share one executable.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::frame::FrameView;
use super::lights::Lights;
use crate::eval::{Conditions, Executable, Instance, Look, Material};
use crate::lang::ShaderKind;
use crate::lock::locked;
use crate::pipeline::compile::Shader;
use crate::pipeline::instances::Posed;
use crate::pipeline::load::in_order;
use crate::{Error, Result};

/// How many kinds of surface an object's is compared with. A missed match costs only time.
const REMEMBERED_KINDS: usize = 32;

/// A surface shader made ready for some objects.
pub struct Kind {
    pub executable: Executable,
    /// In the scene's order.
    pub objects: Vec<usize>,
    /// The attribute register of the displacement's first output.
    pub first_output: usize,
    /// Whether a shader asked where its object is, so that the executable suits no object elsewhere.
    is_placed: bool,
}

/// Each object is in one of them.
pub fn kinds(view: &FrameView, lights: &Lights) -> Result<Vec<Kind>> {
    let groups = alike_objects(view)?;
    let kinds_of = |objects: &Vec<usize>| {
        let mut first = specialize(view, lights, objects[0])?;
        if !first.is_placed {
            first.objects.clone_from(objects);
            return Ok(vec![first]);
        }
        let others = objects[1..]
            .par_iter()
            .map(|&object| specialize(view, lights, object));
        Ok([first].into_iter().chain(in_order(others)?).collect())
    };
    let kinds: Vec<Vec<Kind>> = in_order(groups.par_iter().map(kinds_of))?;
    Ok(kinds.into_iter().flatten().collect())
}

/// Groups the objects whose surfaces do the same, unless they ask where their object is.
fn alike_objects(view: &FrameView) -> Result<Vec<Vec<usize>>> {
    let objects = &view.prepared.objects;
    let are_like = |a: &Option<Shader>, b: &Option<Shader>| match (a, b) {
        (Some(a), Some(b)) => a.is_like(b),
        (a, b) => a.is_none() && b.is_none(),
    };
    let mut groups: Vec<(Conditions, Vec<usize>)> = Vec::new();
    for (index, object) in objects.iter().enumerate() {
        let conditions = view.posed(index).conditions()?;
        let suits = |(first_conditions, members): &&mut (Conditions, Vec<usize>)| {
            let first = &objects[members[0]];
            first.like == object.like
                && first.settings.lights == object.settings.lights
                && are_like(&first.shaders.surface, &object.shaders.surface)
                && are_like(&first.shaders.atmosphere, &object.shaders.atmosphere)
                && have_same_materials(first_conditions, &conditions)
        };
        match groups.iter_mut().rev().take(REMEMBERED_KINDS).find(suits) {
            Some((_, members)) => members.push(index),
            None => groups.push((conditions, vec![index])),
        }
    }
    Ok(groups.into_iter().map(|(_, members)| members).collect())
}

fn have_same_materials(a: &Conditions, b: &Conditions) -> bool {
    let identity = |material: &Material| {
        let map = material
            .map
            .as_ref()
            .map(|(map, wraps)| (Arc::as_ptr(map), *wraps));
        (material.factor, material.alpha, map)
    };
    a.material_number == b.material_number
        && a.materials
            .iter()
            .map(identity)
            .eq(b.materials.iter().map(identity))
}

fn specialize(view: &FrameView, lights: &Lights, object: usize) -> Result<Kind> {
    view.context.cancel.check()?;
    let posed = view.posed(object);
    let conditions = posed.conditions()?;
    let asked_for = SpaceNames::default();
    let made = shaders(view, lights, posed, &asked_for).and_then(|(stack, look)| {
        // Leaving out displacements that mean nothing to the look saves walking them, and lets more objects share it.
        let stored = if may_read_from(&look, &stack) {
            &stack[..]
        } else {
            &[]
        };
        let on_points = Executable::surfaces(stored, &look, &conditions, true)?;
        match on_points.runs_on_points() {
            true => Ok(on_points),
            false => Executable::surfaces(&stack, &look, &conditions, false),
        }
    });
    let executable = made.map_err(|error| error.about(posed.object.name()))?;
    let mut asked_for = locked(&asked_for);
    let is_placed = asked_for.contains("object") || asked_for.contains("shader");
    locked(&view.context.journal.spaces_used).append(&mut asked_for);
    Ok(Kind {
        executable: executable.profiled(view.prepared.scene.profile),
        objects: vec![object],
        first_output: conditions.attribute_components,
        is_placed,
    })
}

/// Whether a look may take more from its displacements than `P` and `N`. To ask for a value, a shader has to spell out
/// `displacement`, so one whose files do not hold that word is sure not to.
fn may_read_from(look: &Look, stack: &[Instance]) -> bool {
    let may_ask = |instance: &Instance| {
        let sources = &instance.program.sources;
        let mut files = sources.authors_files();
        files.any(|file| sources.file(file).text.contains("displacement"))
    };
    let is_surface = |instance: &Instance| instance.program.shader.kind == ShaderKind::Surface;
    stack
        .iter()
        .any(|instance| instance.paints() || is_surface(instance))
        || look.instances().any(may_ask)
}

type SpaceNames = Arc<Mutex<BTreeSet<String>>>;

/// An object's displacements and its look. They note in `asked_for` each space that they use.
pub fn shaders(
    view: &FrameView,
    lights: &Lights,
    posed: Posed,
    asked_for: &SpaceNames,
) -> Result<(Vec<Instance>, Look)> {
    let surroundings = |viewpoint| -> Result<_> {
        let mut surroundings = posed.surroundings(viewpoint, &view.context.journal)?;
        surroundings.spaces_used = asked_for.clone();
        Ok(surroundings)
    };
    let at_rest = surroundings(view.prepared.viewpoint_at_rest(posed.frame)?)?;
    let mut lit = surroundings(view.viewpoint)?;
    lit.sun = lights.sun;
    let lit = Arc::new(lit);
    let instance = |shader: &Option<Shader>| {
        shader
            .as_ref()
            .map(|shader| posed.instance(shader, &lit))
            .transpose()
    };
    let Some(surface) = instance(&posed.object.shaders.surface)? else {
        return Err(Error::new("this scene was not prepared for pictures"));
    };
    let mut look = Look::new(
        surface,
        lights.chosen(posed.object.settings.lights.as_deref()),
    );
    look.atmosphere = instance(&posed.object.shaders.atmosphere)?;
    Ok((posed.stack_in(at_rest)?, look))
}
