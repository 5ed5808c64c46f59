//! What a test can demand with no reference.

use glam::Vec3;

use super::finding::{Quantity, brief, distance, place, tuple};
use super::tolerance::diagonal;
use crate::Result;
use crate::error::choices;
use crate::geometry::Displaced;
use crate::shot::{Frame, PointCheck, Stage};
use crate::words::counted;

/// Of a value at a point, or of 1 if the value is less.
const POINT_TOLERANCE: f32 = 1e-4;
/// How far a point may be from its vertex, as a part of the whole mesh.
const NEAR_ENOUGH: f32 = 0.15;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assertion {
    Finite,
    Closed,
    NoFolds,
    Displacement,
    /// Its place among the shot's points, and among the point's values.
    Point(usize, usize),
}

/// Each assertion that the frame breaks, and how.
pub fn broken(stage: &Stage, frame: &Frame) -> Result<Vec<(Assertion, String)>> {
    let (settings, displaced) = (&stage.shot.test, &frame.displaced);
    let general = [
        (Assertion::Finite, not_finite(displaced)),
        (
            Assertion::Closed,
            settings.closed.then(|| opening(frame)).flatten(),
        ),
        (
            Assertion::NoFolds,
            settings.no_folds.then(|| folds(displaced)).flatten(),
        ),
        (
            Assertion::Displacement,
            settings
                .displacement
                .and_then(|range| out_of_range(displaced, range)),
        ),
    ];
    let mut broken: Vec<_> = general
        .into_iter()
        .filter_map(|(assertion, how)| Some((assertion, how?)))
        .collect();
    for (index, point) in settings.points.iter().enumerate() {
        if point.frame.unwrap_or(stage.shot.frames.first) == frame.number {
            let wrong = wrong_values(stage, frame, point)?.into_iter().enumerate();
            broken.extend(wrong.map(|(value, how)| (Assertion::Point(index, value), how)));
        }
    }
    Ok(broken)
}

fn not_finite(
    Displaced {
        mesh, non_finite, ..
    }: &Displaced,
) -> Option<String> {
    let describe = |what: &str, failed: &[bool]| {
        let first = place(mesh, failed.iter().position(|&failed| failed)?);
        let count = counted(
            failed.iter().filter(|&&failed| failed).count(),
            "vertex",
            "vertices",
        );
        Some(format!("{what} is not finite at {count}\n  first: {first}"))
    };
    describe("`P` or `N`", non_finite).or_else(|| {
        mesh.attributes.iter().find_map(|output| {
            let values = output.values.chunks_exact(output.kind.width());
            let failed: Vec<_> = values
                .map(|value| !value.iter().all(|one| one.is_finite()))
                .collect();
            describe(&format!("`{}`", output.name), &failed)
        })
    })
}

fn opening(frame: &Frame) -> Option<String> {
    match frame.diced.open_edges() {
        _ if frame.displaced.mesh.topology.triangles.is_empty() => {
            Some("the mesh is not closed: it has no faces".into())
        }
        0 => None,
        open => Some(format!(
            "the mesh is not closed: it has {}",
            counted(open, "open edge", "open edges")
        )),
    }
}

fn folds(displaced: &Displaced) -> Option<String> {
    let first = place(
        &displaced.mesh,
        displaced.folded.iter().position(|&folded| folded)?,
    );
    Some(format!(
        "{} folded\n  first: {first}",
        counted(
            displaced.health.folded,
            "micropolygon is",
            "micropolygons are"
        )
    ))
}

fn out_of_range(
    Displaced { mesh, heights, .. }: &Displaced,
    [low, high]: [f32; 2],
) -> Option<String> {
    // A height is a difference of positions, so it has their rounding.
    let rounding = |vertex: usize| 4.0 * f32::EPSILON * mesh.positions[vertex].abs().max_element();
    let excess = |vertex: usize| (low - heights[vertex]).max(heights[vertex] - high);
    let outside: Vec<_> = (0..heights.len())
        .filter(|&vertex| excess(vertex) > rounding(vertex))
        .collect();
    let worst = *outside
        .iter()
        .max_by(|&&a, &&b| excess(a).total_cmp(&excess(b)))?;
    let count = counted(outside.len(), "vertex", "vertices");
    let (height, place) = (heights[worst], place(mesh, worst));
    Some(format!(
        "the displacement is outside {low} to {high} at {count}\n  worst: {height}, {place}"
    ))
}

fn wrong_values(stage: &Stage, frame: &Frame, point: &PointCheck) -> Result<Vec<String>> {
    let (shot, Displaced { mesh, heights, .. }) = (&stage.shot, &frame.displaced);
    let (places, wanted): (Vec<_>, _) = match (point.st, point.at) {
        (Some([s, t]), None) => (
            mesh.st.iter().map(|st| st.extend(0.0)).collect(),
            Vec3::new(s, t, 0.0),
        ),
        (None, Some(at)) => (stage.rest_positions(frame)?, Vec3::from(at)),
        _ => {
            return Err(shot.error(
                None,
                "each of `test.points` needs `st` or `at`, and not both",
            ));
        }
    };
    let away = |vertex: usize| places[vertex].distance(wanted);
    let vertex = (0..places.len())
        .min_by(|&a, &b| away(a).total_cmp(&away(b)))
        .filter(|&nearest| away(nearest) <= (NEAR_ENOUGH * diagonal(&places)).max(POINT_TOLERANCE))
        .ok_or_else(|| shot.error(None, "one of `test.points` is not near any vertex"))?;
    let mut wrong = Vec::new();
    for (key, track) in &point.expect {
        let name = key.get_ref().as_str();
        let quantity = Quantity::all_in(mesh).find(|quantity| quantity.name() == name);
        let values = quantity.and_then(|quantity| quantity.values_in(mesh));
        let Some((values, width)) =
            values.or((name == "displacement").then_some((&heights[..], 1)))
        else {
            let known = ["P", "N", "displacement"]
                .into_iter()
                .chain(mesh.attributes.iter().map(|one| one.name.as_str()));
            return Err(shot.error(
                Some(key),
                format!("there is no `{name}` to expect{}", choices(name, known)),
            ));
        };
        let expected = track
            .numbers(shot.moment(frame.number))
            .map_err(|cause| shot.error(Some(key), cause))?;
        if expected.len() != width {
            return Err(shot.error(
                Some(key),
                format!("`{name}` has {}", counted(width, "number", "numbers")),
            ));
        }
        let found = &values[vertex * width..][..width];
        let size = expected
            .iter()
            .fold(1.0_f32, |size, value| size.max(value.abs()));
        let allowed = point.tolerance.unwrap_or(POINT_TOLERANCE * size);
        if distance(&expected, found) > allowed {
            let (found, expected, allowed) = (tuple(found), tuple(&expected), brief(allowed));
            wrong.push(format!(
                "`{name}` is {found}, not within {allowed} of {expected}\n  nearest: {}",
                place(mesh, vertex)
            ));
        }
    }
    Ok(wrong)
}
