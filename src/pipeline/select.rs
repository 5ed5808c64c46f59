//! The stage that chooses which faces are displaced. All others are held where they are.

use std::sync::Arc;

use glam::{Mat4, Vec3};
use wildmatch::WildMatch;

use super::compile::{ObjectShaders, Shader};
use super::dice::Tally;
use super::displace::displace;
use super::load::LoadedMesh;
use super::prepare::{Kept, prepare};
use super::{Context, accept, compile_text};
use crate::error::choices;
use crate::geometry::{Attribute, ControlMesh, Dicing, SurfaceOptions};
use crate::lang::tree::Program;
use crate::lang::{Diagnostic, Severity};
use crate::scene::{Choice, Object, Scene};
use crate::sorting::Order;
use crate::{Error, Result};

/// How many names an error lists.
const LISTED_NAMES: usize = 40;

/// `meshes` has an entry for each object, and nothing else may hold their control meshes yet.
///
/// One choice that several objects share, as a flag's is, need only match in one of them.
pub fn select(
    scene: &Scene,
    mut meshes: Vec<LoadedMesh>,
    context: &Context,
) -> Result<Vec<LoadedMesh>> {
    let mut sharers: Vec<(&Choice, Vec<usize>)> = Vec::new();
    for (index, object) in scene
        .objects
        .iter()
        .enumerate()
        .filter(|(_, object)| !object.choice.takes_all())
    {
        match sharers
            .iter_mut()
            .find(|(choice, _)| **choice == object.choice)
        {
            Some((_, objects)) => objects.push(index),
            None => sharers.push((&object.choice, vec![index])),
        }
    }
    for (choice, objects) in sharers {
        let alone = match objects[..] {
            [only] => scene.objects[only].name.as_deref(),
            _ => None,
        };
        let candidates: Vec<_> = objects
            .iter()
            .map(|&index| (&scene.objects[index], &meshes[index]))
            .collect();
        let chosen = chosen_faces(scene, choice, &candidates, context)
            .map_err(|error| error.about(alone))?;
        for (index, chosen) in objects.into_iter().zip(chosen) {
            let mesh = &mut meshes[index];
            let control = Arc::get_mut(&mut mesh.control)
                .ok_or_else(|| Error::new("the mesh is in use already"))?;
            control.choose(&chosen, choice.fade)?;
            mesh.chosen = Some(chosen.into());
        }
    }
    Ok(meshes)
}

type Candidate<'a> = (&'a Object, &'a LoadedMesh);

/// For each face of each candidate, whether something holds.
type Faces = Vec<Vec<bool>>;

fn chosen_faces(
    scene: &Scene,
    choice: &Choice,
    candidates: &[Candidate],
    context: &Context,
) -> Result<Faces> {
    if candidates.iter().all(|(_, mesh)| mesh.control.is_points()) {
        return Err(Error::new(
            "this mesh is loose points, so it has no faces to choose; a condition in the shader can leave points alone",
        ));
    }
    let by_name = choice.only.iter().map(|pattern| named(pattern, candidates));
    let by_condition = choice
        .conditions
        .iter()
        .map(|condition| meeting(condition, scene, candidates, context));
    let by_point = choice
        .picks
        .iter()
        .map(|&point| Ok(picked(point.into(), candidates)));
    let kinds = [any_of(by_name)?, any_of(by_condition)?, any_of(by_point)?];
    let chosen = kinds
        .into_iter()
        .flatten()
        .reduce(|a, b| combined(a, &b, |a, b| a && b));
    chosen.filter(has_any).ok_or_else(|| {
        Error::new(
            "no face is chosen: a face must meet each of `only`, `where` and `pick` that is given",
        )
    })
}

/// Nothing, if there are no alternatives.
fn any_of(alternatives: impl Iterator<Item = Result<Faces>>) -> Result<Option<Faces>> {
    let alternatives = alternatives.collect::<Result<Vec<_>>>()?;
    Ok(alternatives
        .into_iter()
        .reduce(|a, b| combined(a, &b, |a, b| a || b)))
}

fn combined(mut faces: Faces, others: &Faces, join: impl Fn(bool, bool) -> bool) -> Faces {
    for (face, &other) in faces.iter_mut().flatten().zip(others.iter().flatten()) {
        *face = join(*face, other);
    }
    faces
}

fn has_any(faces: &Faces) -> bool {
    faces.iter().flatten().any(|&face| face)
}

fn none_of(mesh: &LoadedMesh) -> Vec<bool> {
    vec![false; mesh.control.source_face_count()]
}

/// The faces of the objects and the parts whose names match.
fn named(pattern: &str, candidates: &[Candidate]) -> Result<Faces> {
    let wild = WildMatch::new(pattern);
    let of_one = |(object, mesh): &Candidate| {
        let mut faces = none_of(mesh);
        faces.fill(object.name.as_ref().is_some_and(|name| wild.matches(name)));
        let parts = mesh
            .control
            .parts()
            .iter()
            .filter(|part| wild.matches(&part.name));
        for range in parts.flat_map(|part| &part.faces) {
            faces
                .iter_mut()
                .take(range.end as usize)
                .skip(range.start as usize)
                .for_each(|face| *face = true);
        }
        faces
    };
    let faces = candidates.iter().map(of_one).collect();
    if has_any(&faces) {
        return Ok(faces);
    }
    let of_objects = candidates
        .iter()
        .filter_map(|(object, _)| object.name.as_deref());
    let of_parts = candidates
        .iter()
        .flat_map(|(_, mesh)| mesh.control.parts())
        .map(|part| part.name.as_str());
    let mut names: Vec<_> = of_objects.chain(of_parts).collect();
    names.order();
    names.dedup();
    let hint = match choices(pattern, names.iter().copied()) {
        _ if names.is_empty() => {
            "; this mesh has no named parts, so choose with `where` or `pick`".into()
        }
        hint if names.len() > LISTED_NAMES && !hint.ends_with('?') => {
            "; `rumple info MESH` lists them".into()
        }
        hint => hint,
    };
    Err(Error::new(format!(
        "no part of the mesh has the name `{pattern}`{hint}"
    )))
}

/// The smooth region round the face that is nearest to the point, among all the candidates.
fn picked(point: Vec3, candidates: &[Candidate]) -> Faces {
    let distances = candidates
        .iter()
        .map(|(_, mesh)| mesh.control.distance_to(point));
    let nearest = distances
        .enumerate()
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(index, _)| index);
    let of_one = |(index, (_, mesh)): (usize, &Candidate)| match Some(index) == nearest {
        true => mesh.control.region_at(point),
        false => none_of(mesh),
    };
    candidates.iter().enumerate().map(of_one).collect()
}

/// The faces at whose centres a condition holds. It runs as a shader on loose points, in the first frame.
fn meeting(
    condition: &str,
    scene: &Scene,
    candidates: &[Candidate],
    context: &Context,
) -> Result<Faces> {
    let with_faces: Vec<_> = candidates
        .iter()
        .filter(|(_, mesh)| !mesh.control.is_points())
        .collect();
    let judge = compile_condition(
        condition,
        scene,
        with_faces.iter().map(|(_, mesh)| &*mesh.control),
        context,
    )?;
    let shaders = ObjectShaders {
        stack: vec![Shader::plain(judge)],
        is_still: false,
        is_surface_alone: false,
        surface: None,
        atmosphere: None,
    };
    let centres = |(_, mesh): &&Candidate| {
        let points = ControlMesh::from_polygons(
            mesh.control.face_centres(),
            Mat4::IDENTITY,
            SurfaceOptions::default(),
        )?;
        Ok(LoadedMesh {
            control: Arc::new(points.numbered(mesh.control.number())),
            ..(*mesh).clone()
        })
    };
    let centres = with_faces.iter().map(centres).collect::<Result<_>>()?;
    let objects = with_faces
        .iter()
        .map(|(object, _)| (*object).clone())
        .collect();
    let prepared = prepare(
        Scene {
            objects,
            ..scene.clone()
        },
        vec![shaders; with_faces.len()],
        centres,
        &mut Kept::default(),
        context,
    )?;

    let tally = Tally::new(&prepared);
    let diced = prepared
        .objects
        .iter()
        .map(|object| tally.dice(object, Dicing::Rate(1)))
        .collect::<Result<Vec<_>>>()?;
    let (frame, aftermath) = displace(
        &prepared,
        &diced,
        scene.timeline.frames.first,
        &|_| {},
        context,
    )?;
    aftermath.tell(&context.journal);

    let mut verdicts = frame
        .objects
        .iter()
        .flat_map(|object| &object.displaced.mesh.attributes[..1])
        .flat_map(|output| &output.values);
    let of_one = |(_, mesh): &Candidate| {
        verdicts
            .by_ref()
            .take(mesh.control.source_face_count())
            .map(|&verdict| verdict != 0.0)
            .collect()
    };
    let faces = candidates.iter().map(of_one).collect();
    match has_any(&faces) {
        true => Ok(faces),
        false => Err(Error::new(format!(
            "`{condition}` holds at the centre of no face; `rumple info MESH` gives the mesh's size"
        ))),
    }
}

/// A shader whose one output says whether the condition holds. The meshes' attributes are its parameters.
fn compile_condition<'a>(
    condition: &str,
    scene: &Scene,
    meshes: impl Iterator<Item = &'a ControlMesh>,
    context: &Context,
) -> Result<Arc<Program>> {
    let words: Vec<_> = condition
        .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
        .collect();
    let is_global = |name: &str| {
        crate::lang::Global::ALL
            .iter()
            .any(|global| global.name() == name)
    };
    let is_name = |name: &str| name.starts_with(|letter: char| !letter.is_ascii_digit());
    let attributes = meshes.flat_map(ControlMesh::attributes).filter(|one| {
        words.contains(&one.name.as_str()) && is_name(&one.name) && !is_global(&one.name)
    });
    let declare = |one: &Attribute| {
        let ty = if one.kind.width() == 1 {
            "float"
        } else {
            "vector"
        };
        format!("varying {ty} {} = 0;", one.name)
    };
    let mut parameters: Vec<_> = attributes.map(declare).collect();
    parameters.order();
    parameters.dedup();
    let parameters = parameters.concat();
    // The condition has a line to itself, so that a message shows it alone.
    let text = format!(
        "displacement where({parameters} output varying float face_is_chosen = 0) {{ if (\n{condition}\n) face_is_chosen = 1; }}"
    );
    let mut compilation = compile_text("--where", &text, &scene.options)?;
    compilation
        .diagnostics
        .retain(|told| told.severity != Severity::Note);
    let is_past_the_end = |told: &Diagnostic| told.line > 1 + condition.lines().count();
    if compilation.diagnostics.iter().any(is_past_the_end) {
        let message = format!("`where`: the condition `{condition}` is not complete");
        return Err(Error::in_shader(Error::new(message).styled()));
    }
    accept(compilation, "--where", &context.journal)
}
