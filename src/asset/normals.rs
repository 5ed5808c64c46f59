//! Normals for a mesh whose vertices were picked from a finer one.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::geometry::Mesh;

/// The cosine of the angle beyond which a fine normal would shade its coarse triangles badly.
const LEAST_COSINE: f32 = 0.5;

/// A fine normal shows detail that the coarse triangles no longer have, so each becomes the mean of the triangles round
/// it. Twins that had one normal get one again, and so hard edges stay hard. The fine normal stays at the `kept`
/// vertices, and on open borders, where the next tile has it too.
pub fn smooth_normals(mesh: &Mesh, kept: impl Fn(usize) -> bool) -> Vec<Vec3> {
    let topology = &mesh.topology;
    let key = |vertex: u32| {
        let normal = mesh.normals[vertex as usize].to_array();
        (topology.leader(vertex), normal.map(f32::to_bits))
    };
    let mut sums = FxHashMap::<_, DVec3>::default();
    // For each point, the XOR of the other corners of its triangles. Round a closed fan each neighbour comes twice and
    // cancels itself, so only a point on a border is left with anything.
    let mut unmatched = vec![0; mesh.positions.len()];
    for &triangle in &topology.triangles {
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize].as_dvec3());
        let points = triangle.map(|vertex| topology.leader(vertex));
        for corner in 0..3 {
            *sums.entry(key(triangle[corner])).or_default() += (b - a).cross(c - a);
            unmatched[points[corner] as usize] ^=
                points[(corner + 1) % 3] ^ points[(corner + 2) % 3];
        }
    }
    let normal_at = |(&fine, vertex): (&Vec3, u32)| {
        let sum = sums.get(&key(vertex)).copied().unwrap_or_default();
        let mean = sum.try_normalize().map_or(fine, |mean| mean.as_vec3());
        let is_on_border = unmatched[topology.leader(vertex) as usize] != 0;
        let keeps_fine = kept(vertex as usize) || (is_on_border && fine.dot(mean) > LEAST_COSINE);
        if keeps_fine { fine } else { mean }
    };
    mesh.normals.iter().zip(0..).map(normal_at).collect()
}
