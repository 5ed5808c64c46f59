//! The smooth region round a point: all the faces that can be reached from the nearest without crossing a crease.

use glam::{DVec3, Vec3};

use crate::geometry::control::ControlMesh;
use crate::geometry::control::handles::{FaceId, Handle, WedgeId};
use crate::geometry::edges::{Side, by_edge};
use crate::geometry::{Sets, distance_squared, shares};

/// The cosine of 20 degrees. A file that is shaded flat has other normals on each side of every edge, even where it
/// stands for a round surface, so its normals must differ by more than this to make a crease.
const ROUND_ENOUGH: f32 = 0.94;

/// The faces that one thread measures at a time. A curved one takes microseconds.
const FACES_IN_A_SHARE: usize = 256;

impl ControlMesh {
    /// For each source face, whether it lies in the smooth region round the face that is nearest to a point in the
    /// world.
    pub fn region_at(&self, point: Vec3) -> Vec<bool> {
        if let Some(polygons) = self.unsubdivided() {
            return polygons.region_at(point);
        }
        let mut chosen = vec![false; self.source_face_count()];
        let Some((_, nearest)) = self.nearest_face(point.as_dvec3()) else {
            return chosen;
        };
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
        let region = regions.first(self.source_face(nearest));
        for (chosen, face) in chosen.iter_mut().zip(0..) {
            *chosen = regions.first(face) == region;
        }
        chosen
    }

    /// From a point in the world to the face that [`Self::region_at`] starts from. Infinite if there are no faces.
    pub fn distance_to(&self, point: Vec3) -> f32 {
        if let Some(polygons) = self.unsubdivided() {
            return polygons.distance_to(point);
        }
        let nearest = self.nearest_face(point.as_dvec3());
        nearest.map_or(f32::INFINITY, |(squared, _)| squared.sqrt() as f32)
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

    /// With the square of its distance. Of faces that are as near as each other, the first.
    fn nearest_face(&self, point: DVec3) -> Option<(f64, FaceId)> {
        let measure = |face: FaceId| (self.squared_distance_to(face, point), face);
        let nearer = |a: &(f64, FaceId), b: &(f64, FaceId)| a.0.total_cmp(&b.0);
        let nearest = shares::map_by(FACES_IN_A_SHARE, self.faces.len(), |faces| {
            faces.map(FaceId::new).map(measure).min_by(nearer)
        });
        nearest.into_iter().flatten().min_by(nearer)
    }

    fn squared_distance_to(&self, face: FaceId, point: DVec3) -> f64 {
        let steps = if self.is_face_curved(face) { 8 } else { 1 };
        let triangles = self.coarse_triangles(face, steps).into_iter();
        let distances = triangles.map(|triangle| distance_squared(point, &triangle));
        distances.fold(f64::INFINITY, f64::min)
    }
}
