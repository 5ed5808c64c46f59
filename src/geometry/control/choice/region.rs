//! The smooth region round a point: all the faces that can be reached from the nearest without crossing a crease.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;

use crate::geometry::control::ControlMesh;
use crate::geometry::control::handles::{FaceId, Handle, WedgeId};
use crate::geometry::edges::{Side, by_edge};
use crate::geometry::{Bounds, Sets, distance_squared, shares};

/// The cosine of 20 degrees. A file that is shaded flat has other normals on each side of every edge, even where it
/// stands for a round surface, so its normals must differ by more than this to make a crease.
const ROUND_ENOUGH: f32 = 0.94;

/// The faces that one thread measures at a time. A curved one takes microseconds.
const FACES_IN_A_SHARE: usize = 256;

impl ControlMesh {
    /// For each source face, whether it lies in the smooth region round one of the `seeds`, which are source faces too.
    pub fn regions_round(&self, seeds: &[u32]) -> Vec<bool> {
        if let Some(polygons) = self.unsubdivided() {
            return polygons.regions_round(seeds);
        }
        let mut chosen = vec![false; self.source_face_count()];
        let mut regions = Sets::new(chosen.len());
        for sides in by_edge(&mut self.labelled_sides()) {
            let &[a, b] = sides else {
                continue;
            };
            let (face, wedges) = self.face_and_wedges(a);
            let (other_face, other_wedges) = self.face_and_wedges(b);
            if (0..2).all(|end| self.is_smooth(wedges[end], other_wedges[end])) {
                regions.join(self.source_face(face), self.source_face(other_face));
            }
        }
        for &seed in seeds {
            chosen[regions.first(seed) as usize] = true;
        }
        (0..chosen.len() as u32)
            .map(|face| chosen[regions.first(face) as usize])
            .collect()
    }

    /// For each point in the world, the square of its distance from the nearest source face, and that face. Of faces that
    /// are as near as each other, the first.
    pub fn nearest_faces(&self, points: &[Vec3]) -> Vec<Option<(f64, u32)>> {
        if let Some(polygons) = self.unsubdivided() {
            return polygons.nearest_faces(points);
        }
        let triangles_of = |faces: Range<usize>| {
            faces.map(FaceId::new).flat_map(|face| {
                let steps = if self.is_face_curved(face) { 8 } else { 1 };
                self.coarse_triangles(face, steps)
                    .into_iter()
                    .map(move |triangle| (face, triangle))
            })
        };
        let boxes = shares::map_by(FACES_IN_A_SHARE, self.faces.len(), |faces| {
            let corners = triangles_of(faces.clone()).flat_map(|(_, triangle)| triangle);
            // The box is a step of a float wider, for what rounding takes off it.
            let Bounds { low, high } = Bounds::of(corners.map(|corner| corner.as_vec3()));
            (
                faces,
                Bounds::of([low.map(f32::next_down), high.map(f32::next_up)]),
            )
        });
        let nearest = |point: &Vec3| {
            let point = point.as_dvec3();
            let gaps = boxes
                .iter()
                .map(|(faces, bounds)| (bounds.distance_squared(point), faces));
            let mut gaps: Vec<_> = gaps.collect();
            gaps.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut best: Option<(f64, FaceId)> = None;
            for (gap, faces) in gaps {
                if best.is_some_and(|(least, _)| gap > least) {
                    break;
                }
                let measured = triangles_of(faces.clone())
                    .map(|(face, triangle)| (distance_squared(point, &triangle), face));
                best = measured
                    .chain(best)
                    .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            }
            best.map(|(squared, face)| (squared, self.source_face(face)))
        };
        points.par_iter().map(nearest).collect()
    }

    fn is_smooth(&self, a: WedgeId, b: WedgeId) -> bool {
        let [a, b] = [a, b].map(|wedge| self.wedge(wedge));
        a.smooth == b.smooth || (self.has_given_normals && a.normal.dot(b.normal) > ROUND_ENOUGH)
    }

    /// The sides that have a length. Each is labelled with four times its face, plus the corner that it leaves.
    fn labelled_sides(&self) -> Vec<Side> {
        let mut sides = Vec::new();
        for face in self.face_ids() {
            for ([from, to], corner) in self.edges(face).zip(0..) {
                if from != to {
                    let label = 4 * face.number() + corner;
                    sides.push(Side::new([from.number(), to.number()], label));
                }
            }
        }
        sides
    }

    /// The wedge at the side's lower-numbered point comes first, so that those of two faces correspond.
    fn face_and_wedges(&self, side: Side) -> (FaceId, [WedgeId; 2]) {
        let face = FaceId::new(side.label as usize / 4);
        let corner = side.label as usize % 4;
        let wedges = self.face(face).wedges();
        let mut ends = [wedges[corner], wedges[(corner + 1) % wedges.len()]];
        if self.wedge(ends[0]).point > self.wedge(ends[1]).point {
            ends.reverse();
        }
        (face, ends)
    }
}
