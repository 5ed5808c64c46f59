//! Tells of what is allowed, but unlikely to be what was meant.

use super::{Frame, Journal, Prepared};
use crate::Result;
use crate::evaluator::{Executable, Movement};
use crate::geometry::{Displaced, shares};
use crate::language::Severity;
use crate::scene::{Scene, Space};
use crate::support::lock::locked;
use crate::support::words::figures;

/// A displacement that has fewer steps of a float than this in it looks terraced.
const FEWEST_STEPS: f32 = 50.0;

/// Below this, a displacement that is lost in the rounding of a coordinate is itself no more than a rounding.
const LARGE_COORDINATE: f32 = 1024.0;

pub fn likely_mistakes(scene: &Scene, journal: &Journal) {
    for mistake in scene.likely_mistakes() {
        journal.say(Severity::Warning, mistake);
    }
    let camera = &scene.picture.camera;
    if camera.eye.is_some() && camera.orbit.is_some() {
        let message = "`orbit` has no effect, since `eye` places the camera";
        journal.say(Severity::Note, message);
    }
}

pub fn pinned_faces(prepared: &Prepared, frame: &Frame, journal: &Journal) {
    for (object, made) in prepared.objects.iter().zip(&frame.objects) {
        let chosen = object.mesh.chosen.as_deref().unwrap_or_default();
        let held = made.diced.held_vertices();
        if chosen.contains(&true) && !held.is_empty() && !held.contains(&false) {
            let message =
                "every vertex of the chosen faces touches a held face, so none moves; dice finer";
            journal.say(Severity::Note, message);
        }
    }
}

pub fn maps_astray(prepared: &Prepared, journal: &Journal) {
    for note in prepared.maps.take_notes() {
        journal.say(Severity::Note, note);
    }
}

/// Not a warning: a shader that this run leaves out, such as the surface of a mesh, may use the space.
pub fn unused_spaces(scene: &Scene, journal: &Journal) {
    let used = locked(&journal.spaces_used).clone();
    let spaces = scene.objects.iter().flat_map(|object| &object.spaces);
    let unused = spaces.filter(|(name, space)| {
        matches!(space, Space::Written(_)) && *name != "object" && !used.contains(*name)
    });
    let mut names: Vec<_> = unused.map(|(name, _)| format!("`{name}`")).collect();
    names.sort();
    names.dedup();
    if !names.is_empty() {
        let names = names.join(", ");
        journal.say(
            Severity::Note,
            format!("these spaces are defined, but no shader used them: {names}"),
        );
    }
}

/// Warns if the floats are too far apart for the displacement, where that is greatest.
pub fn coarse_coordinates(prepared: &Prepared, frame: &Frame, journal: &Journal) {
    for displaced in shaded_objects(prepared, frame) {
        let Displaced {
            mesh,
            heights,
            health,
            ..
        } = displaced;
        let most = health.max_displacement.max(-health.min_displacement);
        let Some(peak) = shares::first_beyond(heights, most.next_down()) else {
            continue;
        };
        let coordinate = mesh.positions[peak].abs().max_element();
        let step = coordinate.next_up() - coordinate;
        if coordinate >= LARGE_COORDINATE && 0.0 < most && most < FEWEST_STEPS * step {
            let [coordinate, step] = [coordinate, step].map(figures);
            let message = format!(
                "the coordinates are too large for the displacement: near {coordinate}, floats are {step} apart; \
                 keep the mesh nearer to the origin"
            );
            return journal.say(Severity::Warning, message);
        }
    }
}

/// Whether a displacement changed the shape of anything. A level sheet that only slid or rose has none.
pub fn has_relief(prepared: &Prepared, frame: &Frame) -> bool {
    shaded_objects(prepared, frame).any(|Displaced { mesh, health, .. }| {
        let (Some(&first), Some(&normal)) = (mesh.positions.first(), mesh.normals.first()) else {
            return false;
        };
        let is_level = || {
            let mut positions = mesh.positions.iter();
            positions.all(|&position| (position - first).dot(normal) == 0.0)
        };
        mesh.topology.triangles.is_empty()
            || (health.min_displacement != health.max_displacement && !is_level())
    })
}

/// For a run in which no frame [`has_relief`]. `frame` is its last.
pub fn nothing_moved(prepared: &Prepared, frame: &Frame, journal: &Journal) -> Result<()> {
    let has_shaders = |&object: &usize| !prepared.objects[object].shaders.is_still;
    let Some(object) = (0..frame.objects.len()).find(has_shaders) else {
        return Ok(());
    };
    let posed = prepared.posed(object, frame.number);
    let executable = Executable::displacements(&posed.stack(journal)?, &posed.conditions()?)?;
    let health = frame.objects[object].displaced.health;
    match executable.movement() {
        Movement::FollowsTheDicing => journal.say(
            Severity::Warning,
            "the dicing is too coarse for anything to rise: the shader fades out all detail that is smaller than a \
             micropolygon; dice finer, or use a smaller mesh",
        ),
        Movement::Fixed if health.min_displacement == 0.0 && health.max_displacement == 0.0 => {
            let message = "no vertex moved: the dicing may be too coarse, or the coordinates too large, for the relief";
            journal.say(Severity::Note, message);
        }
        Movement::Fixed | Movement::None => {}
    }
    Ok(())
}

/// Those that have a displacement shader.
fn shaded_objects<'a>(
    prepared: &'a Prepared,
    frame: &'a Frame,
) -> impl Iterator<Item = &'a Displaced> {
    let objects = prepared.objects.iter().zip(&frame.objects);
    objects
        .filter(|(given, _)| !given.shaders.is_still)
        .map(|(_, made)| &made.displaced)
}
