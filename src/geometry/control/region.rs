//! The smooth region round a point: all the faces that can be reached from the nearest without crossing a crease.

use glam::{DVec2, DVec3, Vec3};
use rayon::prelude::*;

use super::ControlMesh;
use super::face::{FaceId, Handle, PointId, WedgeId, unordered};
use super::fade::squared_distance;
use super::sets::Sets;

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
        let mut chosen = vec![false; self.source_face_count()];
        let Some(nearest) = self.nearest_face(point.as_dvec3()) else {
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

    /// Of faces that are as near as each other, the first.
    fn nearest_face(&self, point: DVec3) -> Option<FaceId> {
        let faces = (0..self.faces.len()).into_par_iter().map(FaceId::new);
        let measured = faces.map(|face| (self.squared_distance_to(face, point), face));
        let nearest = measured.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        nearest.map(|(_, face)| face)
    }

    fn squared_distance_to(&self, face: FaceId, point: DVec3) -> f64 {
        let mut surface = self.face_surface(face);
        if self.face(face).is_triangle() {
            let corners = [DVec2::ZERO, DVec2::X, DVec2::Y].map(|uv| surface.position(uv));
            return squared_distance_to_triangle(point, corners);
        }
        let steps: u32 = if self.is_face_curved(face) { 8 } else { 1 };
        let mut best = f64::INFINITY;
        for cell in 0..steps * steps {
            let start = DVec2::new(f64::from(cell % steps), f64::from(cell / steps));
            let [a, b, c, d] = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y]
                .map(|corner| surface.position((start + corner) / f64::from(steps)));
            best = best.min(squared_distance_to_triangle(point, [a, b, c]));
            best = best.min(squared_distance_to_triangle(point, [a, c, d]));
        }
        best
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
