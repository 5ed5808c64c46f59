//! One point for each source face, at which a condition can judge it.

use glam::{DVec2, DVec3, Vec3};

use crate::geometry::control::{ControlMesh, FaceId, Handle};
use crate::geometry::{CornerValues, Polygons};

impl ControlMesh {
    /// Loose points in world space, one for each source face: at its centre, with its own normal and the texture
    /// coordinates and attributes there. A face that was left out repeats the first that was not, so it never makes a
    /// condition hold that holds for no other.
    pub fn face_centres(&self) -> Polygons {
        if let Some(polygons) = self.unsubdivided() {
            return polygons.face_centres();
        }
        let mean = FaceMeans::new(self);
        let sample = |face: FaceId| self.face_surface(face).sample(self.face(face).centre());
        let positions = mean.of(|face| sample(face).position);
        let normals = mean.of(|face| sample(face).normal);
        let st = mean.of(|face| self.st_at_centre(face).extend(0.0));
        let attributes = self.attributes().iter().map(|attribute| {
            let width = attribute.kind.width();
            let means = mean.of(|face| {
                let corners = self.face(face).blend(|wedge| {
                    let values = attribute.at(wedge.index());
                    Vec3::from_array([0, 1, 2].map(|k| values[k % width]))
                });
                corners.at(self.face(face).centre())
            });
            let values = means.iter().flat_map(|v| (0..width).map(|k| v[k]));
            attribute.with_values(values.collect())
        });
        let normals = normals.iter().map(|normal| normal.normalize_or(Vec3::Y));
        Polygons {
            positions,
            normals: CornerValues::ByPosition(normals.collect()),
            st: CornerValues::ByPosition(st.iter().map(|st| st.truncate()).collect()),
            attributes: attributes.collect(),
            ..Polygons::default()
        }
    }

    fn st_at_centre(&self, face: FaceId) -> DVec2 {
        let centre = self.face(face).centre();
        let Some(projector) = &self.projector else {
            let corners = self.face(face).blend(|w| self.wedge(w).st.extend(0.0));
            return corners.at(centre).truncate();
        };
        let sample = self.face_surface(face).sample(centre);
        let chart = projector.chart(sample.position, sample.normal);
        projector.st(sample.position, &chart).as_dvec2()
    }
}

/// Averages a value over the control faces of each source face, by their areas.
struct FaceMeans<'a> {
    mesh: &'a ControlMesh,
    /// Each control face's share of its source face.
    shares: Vec<f64>,
    left_out: Vec<usize>,
}

impl<'a> FaceMeans<'a> {
    fn new(mesh: &'a ControlMesh) -> Self {
        // A face with no area must still have a share.
        let area = |face| mesh.polygon_area(face).max(1e-200);
        let mut shares: Vec<f64> = mesh.face_ids().map(area).collect();
        let mut totals = vec![0.0; mesh.source_face_count()];
        for face in mesh.face_ids() {
            totals[mesh.source_face(face) as usize] += shares[face.index()];
        }
        for face in mesh.face_ids() {
            shares[face.index()] /= totals[mesh.source_face(face) as usize];
        }
        let left_out = (0..totals.len()).filter(|&source| totals[source] == 0.0);
        Self {
            mesh,
            shares,
            left_out: left_out.collect(),
        }
    }

    fn of(&self, value: impl Fn(FaceId) -> DVec3) -> Vec<Vec3> {
        let mesh = self.mesh;
        let mut sums = vec![DVec3::ZERO; mesh.source_face_count()];
        for face in mesh.face_ids() {
            sums[mesh.source_face(face) as usize] += value(face) * self.shares[face.index()];
        }
        for &source in &self.left_out {
            sums[source] = sums[mesh.source_face(FaceId::new(0)) as usize];
        }
        sums.iter().map(|sum| sum.as_vec3()).collect()
    }
}
