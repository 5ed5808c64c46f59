//! Colours that show a quantity in place of the shading.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::error::choices;
use crate::geometry::{AttributeKind, Displaced};
use crate::render::{Camera, linear_from_srgb};
use crate::scene::Show;
use crate::{Error, Result};

const FOLDED: Vec3 = Vec3::new(1.0, 0.0, 0.0);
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

/// `ranges` holds the range of the displacement, under the empty name, and of each output.
pub fn false_color(
    show: &Show,
    displaced: &Displaced,
    ranges: &BTreeMap<String, [f32; 2]>,
    camera: &Camera,
) -> Result<Vec<Vec3>> {
    let mesh = &displaced.mesh;
    let graded = |name: &str, values: &[f32]| {
        let [low, high] = ranges
            .get(name)
            .copied()
            .filter(|[low, high]| low < high)
            .unwrap_or([0.0, 1.0]);
        values
            .iter()
            .map(|value| heat((value - low) / (high - low)))
            .collect()
    };
    let as_color = |direction: Vec3| (direction * 0.5 + 0.5).map(linear_from_srgb);
    Ok(match show {
        Show::Normals => mesh.normals.iter().copied().map(as_color).collect(),
        Show::Displacement => graded("", &displaced.heights),
        Show::Faults => {
            let color =
                |vertex: usize| match (displaced.non_finite[vertex], displaced.folded[vertex]) {
                    (true, _) => NOT_FINITE,
                    (_, true) => FOLDED,
                    _ => Vec3::splat(
                        0.04 + 0.4
                            * (camera.eye - mesh.positions[vertex])
                                .normalize_or_zero()
                                .dot(mesh.normals[vertex])
                                .abs(),
                    ),
                };
            (0..mesh.positions.len()).map(color).collect()
        }
        Show::Output(name) => {
            let Some(output) = mesh.attributes.iter().find(|output| output.name == *name) else {
                let known = Show::NAMES
                    .into_iter()
                    .chain(mesh.attributes.iter().map(|output| output.name.as_str()));
                return Err(Error::new(format!(
                    "there is no `{name}` to show{}",
                    choices(name, known)
                )));
            };
            let triples = output.values.chunks_exact(3).map(Vec3::from_slice);
            let [low, high] = ranges.get(name).copied().unwrap_or_default();
            match output.kind {
                AttributeKind::Float => graded(name, &output.values),
                AttributeKind::Color => triples.collect(),
                AttributeKind::Triple => triples
                    .map(|triple| as_color(triple / high.max(-low).max(1e-30)))
                    .collect(),
            }
        }
    })
}
