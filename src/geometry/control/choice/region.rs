//! The smooth region round a point: all the faces that can be reached from the nearest without crossing a crease.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::fade::squared_distance;
use crate::geometry::control::ControlMesh;
use crate::geometry::control::handles::{FaceId, Handle, PointId, WedgeId, unordered};
use crate::geometry::control::sets::Sets;

/// The cosine of 20 degrees. A file that is shaded flat has other normals on each side of every edge, even where it
/// stands for a round surface, so its normals must differ by more than this to make a crease.
const ROUND_ENOUGH: f32 = 0.94;

/// An edge as one of its faces has it.
struct Side {
    points: [PointId; 2],
    /// In the order of `points`.
    wedges: [WedgeId; 2],
    face: FaceId,
}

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
        for sides in self.sorted_sides().chunk_by(|a, b| a.points == b.points) {
            if let [a, b] = sides
                && (0..2).all(|end| self.is_smooth(a.wedges[end], b.wedges[end]))
            {
                regions.join(self.source_face(a.face), self.source_face(b.face));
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

    fn sorted_sides(&self) -> Vec<Side> {
        let mut sides = Vec::new();
        for face in self.face_ids() {
            for [a, b] in self.face(face).sides() {
                let [from, to] = [a, b].map(|wedge| self.wedge(wedge).point);
                if from != to {
                    sides.push(Side {
                        points: unordered(from, to),
                        wedges: if from < to { [a, b] } else { [b, a] },
                        face,
                    });
                }
            }
        }
        sides.par_sort_unstable_by_key(|side| side.points);
        sides
    }

    /// With the square of its distance. Of faces that are as near as each other, the first.
    fn nearest_face(&self, point: DVec3) -> Option<(f64, FaceId)> {
        let faces = (0..self.faces.len()).into_par_iter().map(FaceId::new);
        let measured = faces.map(|face| (self.squared_distance_to(face, point), face));
        measured.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
    }

    fn squared_distance_to(&self, face: FaceId, point: DVec3) -> f64 {
        let steps = if self.is_face_curved(face) { 8 } else { 1 };
        let triangles = self.coarse_triangles(face, steps).into_iter();
        let distances = triangles.map(|triangle| squared_distance_to_triangle(point, triangle));
        distances.fold(f64::INFINITY, f64::min)
    }
}

fn squared_distance_to_triangle(point: DVec3, [a, b, c]: [DVec3; 3]) -> f64 {
    let sides = [[a, b], [b, c], [c, a]];
    let normal = (b - a).cross(c - a);
    let is_inside = |&[from, to]: &[DVec3; 2]| (to - from).cross(point - from).dot(normal) > 0.0;
    if sides.iter().all(is_inside) {
        let height = (point - a).dot(normal);
        return height * height / normal.length_squared();
    }
    let distances = sides.map(|side| squared_distance(point, side));
    distances.into_iter().fold(f64::INFINITY, f64::min)
}
