//! The stage that chooses which faces are displaced. All others are held where they are.

use std::sync::Arc;

use glam::Vec3;
use wildmatch::WildMatch;

use super::condition::judge_faces;
use super::load::LoadedMesh;
use crate::pipeline::Context;
use crate::scene::{Choice, Object, Scene};
use crate::support::words::choices;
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
    for (choice, objects) in objects_by_choice(scene) {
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

/// Each different choice that holds some faces, with the objects that make it.
fn objects_by_choice(scene: &Scene) -> Vec<(&Choice, Vec<usize>)> {
    let mut groups: Vec<(&Choice, Vec<usize>)> = Vec::new();
    for (index, Object { choice, .. }) in scene.objects.iter().enumerate() {
        if choice.takes_all() {
            continue;
        }
        match groups.iter_mut().find(|(known, _)| *known == choice) {
            Some((_, objects)) => objects.push(index),
            None => groups.push((choice, vec![index])),
        }
    }
    groups
}

/// An object whose faces may be chosen.
type NamedPart<'a> = (&'a Object, &'a LoadedMesh);

/// For each face of each candidate, whether something holds.
type FaceMarks = Vec<Vec<bool>>;

fn chosen_faces(
    scene: &Scene,
    choice: &Choice,
    candidates: &[NamedPart],
    context: &Context,
) -> Result<FaceMarks> {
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
    let by_point = (!choice.picks.is_empty()).then(|| picked(choice, candidates));
    let kinds = [any_of(by_name)?, any_of(by_condition)?, by_point];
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
fn any_of(mut alternatives: impl Iterator<Item = Result<FaceMarks>>) -> Result<Option<FaceMarks>> {
    let joined = |all: Option<FaceMarks>, one: Result<FaceMarks>| {
        let one = one?;
        Ok(Some(
            all.iter()
                .fold(one, |one, all| combined(one, all, |a, b| a || b)),
        ))
    };
    alternatives.try_fold(None, joined)
}

fn combined(
    mut faces: FaceMarks,
    others: &FaceMarks,
    join: impl Fn(bool, bool) -> bool,
) -> FaceMarks {
    for (face, &other) in faces.iter_mut().flatten().zip(others.iter().flatten()) {
        *face = join(*face, other);
    }
    faces
}

fn has_any(faces: &FaceMarks) -> bool {
    faces.iter().flatten().any(|&face| face)
}

fn none_of(mesh: &LoadedMesh) -> Vec<bool> {
    vec![false; mesh.control.source_face_count()]
}

/// The faces of the objects and the parts whose names match.
fn named(pattern: &str, candidates: &[NamedPart]) -> Result<FaceMarks> {
    let wild = WildMatch::new(pattern);
    let of_one = |(object, mesh): &NamedPart| {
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
    names.sort();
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

/// For each point, the smooth region round the face that is nearest to it, among all the candidates.
fn picked(choice: &Choice, candidates: &[NamedPart]) -> FaceMarks {
    let points: Vec<Vec3> = choice.picks.iter().map(|&point| point.into()).collect();
    // For each point: how near, in which candidate, and which face.
    let mut nearest = vec![None; points.len()];
    for (index, (_, mesh)) in candidates.iter().enumerate() {
        for (best, found) in nearest.iter_mut().zip(mesh.control.nearest_faces(&points)) {
            let found = found.map(|(squared, face)| (squared as f32, index, face));
            *best = best
                .take()
                .into_iter()
                .chain(found)
                .min_by(|a: &(f32, _, _), b| a.0.total_cmp(&b.0));
        }
    }
    let mut seeds = vec![Vec::new(); candidates.len()];
    for (_, index, face) in nearest.into_iter().flatten() {
        seeds[index].push(face);
    }
    let of_one = |((_, mesh), seeds): (&NamedPart, Vec<u32>)| match seeds.is_empty() {
        true => none_of(mesh),
        false => mesh.control.regions_round(&seeds),
    };
    candidates.iter().zip(seeds).map(of_one).collect()
}

/// The faces at whose centres a condition holds.
fn meeting(
    condition: &str,
    scene: &Scene,
    candidates: &[NamedPart],
    context: &Context,
) -> Result<FaceMarks> {
    let mut with_faces = candidates.to_vec();
    with_faces.retain(|(_, mesh)| !mesh.control.is_points());
    let mut verdicts = judge_faces(condition, scene, &with_faces, context)?.into_iter();
    let of_one = |(_, mesh): &NamedPart| {
        let count = mesh.control.source_face_count();
        verdicts.by_ref().take(count).collect()
    };
    let faces = candidates.iter().map(of_one).collect();
    if has_any(&faces) {
        return Ok(faces);
    }
    let hint = match faces.iter().map(Vec::len).sum::<usize>() {
        1 => "the mesh is one face, which is chosen whole, so put the condition in the shader",
        _ if scene.is_renderman() => {
            "faces are chosen whole, and `P` is as in a mesh that is written of the scene"
        }
        _ => "faces are chosen whole, before dicing, and `rumple info MESH` gives the mesh's size",
    };
    Err(Error::new(format!(
        "`{condition}` holds at the centre of no face; {hint}"
    )))
}
