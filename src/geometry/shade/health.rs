//! Figures that say whether a displacement went well.

use std::borrow::Cow;

use glam::Vec3;
use rayon::prelude::*;

use crate::geometry::{Diced, Dicing, Mesh, VertexId, shares};

/// A triangle no higher than this part of its length has no side to speak of.
const SLIVER: f32 = 1e-4;
const TRIANGLES_A_JOB: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Health {
    pub min_displacement: f32,
    pub max_displacement: f32,
    /// Triangles that displacement turned against the side they faced at rest.
    pub folded: u64,
    /// Vertices whose result was not finite. Twins count once.
    pub non_finite: u64,
}

impl Health {
    /// All but the folds. Held vertices do not count.
    pub(super) fn new(diced: &Diced, heights: &[f32], non_finite: &[bool]) -> Self {
        let held = diced.held_vertices();
        // The heights that do not count become NaN, which `extremes` passes over. Mostly there are none, and no copy.
        let mut heights = Cow::Borrowed(heights);
        let mut failures = 0;
        if !held.is_empty() || non_finite.iter().fold(false, |any, &failed| any | failed) {
            for ((height, &failed), vertex) in heights.to_mut().iter_mut().zip(non_finite).zip(0..)
            {
                failures += u64::from(failed && diced.topology.leader(vertex) == vertex);
                if failed || held.get(vertex as usize) == Some(&true) {
                    *height = f32::NAN;
                }
            }
        }
        let [[low], [high]] = shares::extremes(heights.as_chunks().0);
        let [min_displacement, max_displacement] = if low <= high { [low, high] } else { [0.0; 2] };
        Self {
            min_displacement,
            max_displacement,
            folded: 0,
            non_finite: failures,
        }
    }
}

/// Which vertices touch a folded triangle, and how many such triangles there are. If `rest` is empty, the vertices
/// were at the points of the control mesh.
pub fn find_folds(mesh: &Mesh, diced: &Diced, rest: &[Vec3]) -> (Vec<bool>, u64) {
    let control = &diced.layout.mesh;
    let folds = match rest {
        [] => folds(mesh, diced, |wedge| {
            control.point(control.wedges[wedge as usize].point)
        }),
        _ => folds(mesh, diced, |vertex| rest[vertex as usize]),
    };
    let mut touched = vec![false; mesh.positions.len()];
    for &vertex in folds.as_flattened() {
        touched[vertex as usize] = true;
    }
    (touched, folds.len() as u64)
}

fn folds(mesh: &Mesh, diced: &Diced, rest: impl Fn(VertexId) -> Vec3 + Sync) -> Vec<[VertexId; 3]> {
    let positions = &mesh.positions[..];
    let moved = |vertex: VertexId| positions[vertex as usize];
    let folds_among = |triangles: &[[VertexId; 3]]| {
        let mut folds = Vec::new();
        for &[a, b, c] in triangles {
            let first = rest(b) - rest(a);
            let second = rest(c) - rest(a);
            let side = first.cross(second);
            if side.dot((moved(b) - moved(a)).cross(moved(c) - moved(a))) < 0.0
                && side.length() > SLIVER * first.length_squared().max(second.length_squared())
                && counts_as_fold(diced, [a, b, c], [a, b, c].map(&rest), [a, b, c].map(moved))
            {
                folds.push([a, b, c]);
            }
        }
        folds
    };
    let jobs = mesh.topology.triangles.par_chunks(TRIANGLES_A_JOB);
    jobs.flat_map_iter(folds_among).collect()
}

/// Whether a fold counts. With dicing for a camera, one outside the picture does not. Nor does an obtuse triangle at
/// a rim: those join fine patches to coarse ones, and turn over where the surface does not.
#[cold]
fn counts_as_fold(
    diced: &Diced,
    triangle: [VertexId; 3],
    [a, b, c]: [Vec3; 3],
    moved: [Vec3; 3],
) -> bool {
    let Dicing::Camera(view) = diced.dicing() else {
        return true;
    };
    let mut clipped = moved
        .into_iter()
        .map(|corner| view.result_to_clip * corner.extend(1.0));
    let squares = Vec3::new(
        a.distance_squared(b),
        b.distance_squared(c),
        c.distance_squared(a),
    );
    let is_obtuse =
        2.0 * squares.max_element() - squares.element_sum() > 0.25 * squares.min_element();
    let is_at_rim = triangle
        .iter()
        .any(|&vertex| (vertex as usize) < diced.layout.shared_count());
    !(is_obtuse && is_at_rim)
        && clipped.all(|corner| corner.x.abs().max(corner.y.abs()) <= corner.w)
}
