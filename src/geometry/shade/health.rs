//! Figures that say whether a displacement went well.

use glam::Vec3;
use rayon::prelude::*;

use crate::geometry::{Diced, Dicing, Mesh, Topology, VertexId};

/// A triangle no higher than this part of its length has no side to speak of.
const SLIVER: f32 = 1e-4;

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
    pub(super) fn new(
        topology: &Topology,
        heights: &[f32],
        non_finite: &[bool],
        folded: u64,
    ) -> Self {
        let (mut low, mut high, mut failures) = (f32::INFINITY, f32::NEG_INFINITY, 0);
        for ((&height, &failed), vertex) in heights.iter().zip(non_finite).zip(0..) {
            if failed {
                failures += u64::from(topology.leader(vertex) == vertex);
            } else {
                (low, high) = (
                    if height < low { height } else { low },
                    if height > high { height } else { high },
                );
            }
        }
        let (min_displacement, max_displacement) =
            if low <= high { (low, high) } else { (0.0, 0.0) };
        Self {
            min_displacement,
            max_displacement,
            folded,
            non_finite: failures,
        }
    }
}

/// Which vertices touch a folded triangle, and how many such triangles there are.
pub fn find_folds(
    mesh: &Mesh,
    diced: &Diced,
    rest: impl Fn(VertexId) -> Vec3 + Sync,
) -> (Vec<bool>, u64) {
    let folds_among = |triangles: &[[VertexId; 3]]| {
        let mut folds = Vec::new();
        for &[a, b, c] in triangles {
            let moved = |vertex: VertexId| mesh.positions[vertex as usize];
            let (first, second) = (rest(b) - rest(a), rest(c) - rest(a));
            let side = first.cross(second);
            if side.dot((moved(b) - moved(a)).cross(moved(c) - moved(a))) < 0.0
                && side.length() > SLIVER * first.length_squared().max(second.length_squared())
                && matters(diced, [a, b, c], [a, b, c].map(&rest), [a, b, c].map(moved))
            {
                folds.push([a, b, c]);
            }
        }
        folds
    };
    let folds: Vec<_> = mesh
        .topology
        .triangles
        .par_chunks(1 << 16)
        .map(folds_among)
        .collect();
    let mut touched = vec![false; mesh.positions.len()];
    folds
        .iter()
        .flatten()
        .flatten()
        .for_each(|&vertex| touched[vertex as usize] = true);
    (touched, folds.iter().map(|folds| folds.len() as u64).sum())
}

/// Dicing for a camera joins fine patches to coarse ones by obtuse triangles, which turn over where the surface does not.
#[cold]
fn matters(diced: &Diced, triangle: [VertexId; 3], [a, b, c]: [Vec3; 3], moved: [Vec3; 3]) -> bool {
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
