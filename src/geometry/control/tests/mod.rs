//! Tests of control meshes by themselves. Those that need dicing are in `geometry/tests`.

mod choosing;
mod exact;
mod joining;
mod normals;
mod origins;
mod projections;
mod shapes;
mod subdivision;

impl super::ControlMesh {
    fn region_at(&self, point: glam::Vec3) -> Vec<bool> {
        self.regions_round(&[self.nearest_faces(&[point])[0].unwrap().1])
    }
}
