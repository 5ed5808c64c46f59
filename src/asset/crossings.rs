//! Triangles that pass through each other, decided exactly.
//!
//! Two triangles cross if each reaches behind the other's plane, and the two segments in which they meet the planes'
//! common line overlap in more than a point (Guigue and Devillers, "Fast and Robust Triangle-Triangle Overlap
//! Test Using Orientation Predicates", 2003). A corner that lies exactly in a plane counts as
//! in front of it. So neighbours in one plane, and solids that only touch from outside, do not cross.

use glam::Vec3;
use robust::{Coord3D, orient3d};

use super::TriangleTree;
use super::near_pairs::find_pairs;
use crate::Result;
use crate::evaluator::batch::Cancel;
use crate::geometry::{Bounds, Mesh, Topology};

#[derive(Clone, Debug, Default)]
pub struct Crossings {
    /// Those that cross another, in order.
    pub triangles: Vec<u32>,
}

impl Crossings {
    /// Whether each vertex is a corner of a crossing triangle.
    pub fn at_vertices(&self, topology: &Topology, vertex_count: usize) -> Vec<bool> {
        let mut touched = vec![false; vertex_count];
        for vertex in self.vertices(topology) {
            touched[vertex] = true;
        }
        touched
    }

    /// A place on one crossing triangle, and the box round them all.
    pub fn whereabouts(&self, topology: &Topology, positions: &[Vec3]) -> Option<(Vec3, Bounds)> {
        let corners = || self.vertices(topology).map(|vertex| positions[vertex]);
        Some((corners().next()?, Bounds::of(corners())))
    }

    fn vertices(&self, topology: &Topology) -> impl Iterator<Item = usize> {
        let corners = |&triangle: &u32| topology.triangles[triangle as usize];
        self.triangles
            .iter()
            .flat_map(corners)
            .map(|vertex| vertex as usize)
    }
}

/// The tree is that of the mesh.
pub fn find_crossings(mesh: &Mesh, tree: &TriangleTree, cancel: &Cancel) -> Result<Crossings> {
    let mut triangles = find_pairs(mesh, tree, &cross, cancel)?.into_flattened();
    triangles.sort_unstable();
    triangles.dedup();
    Ok(Crossings { triangles })
}

/// Positive if `point` is in front of the counter-clockwise triangle, and exactly 0 if it is in its plane.
fn side([a, b, c]: [Vec3; 3], point: Vec3) -> f64 {
    // The exact test is slow to find a zero, and these two kinds of zero are common.
    let is_level = (a.cmpeq(b) & a.cmpeq(c) & a.cmpeq(point)).any();
    if is_level || [a, b, c].contains(&point) {
        return 0.0;
    }
    let coordinates = |Vec3 { x, y, z }| Coord3D { x, y, z };
    -orient3d(
        coordinates(a),
        coordinates(b),
        coordinates(c),
        coordinates(point),
    )
}

/// The triangle, starting from the corner that is alone on its side of `plane`, and whether that is the back.
fn lone_corner_first(mut triangle: [Vec3; 3], plane: [Vec3; 3]) -> Option<([Vec3; 3], bool)> {
    let origin = plane[0].as_dvec3();
    let [along, across] = [plane[1].as_dvec3() - origin, plane[2].as_dvec3() - origin];
    let normal = along.cross(across);
    // A bound on the rounding of `height`. Only a corner within it needs the exact, slow test.
    let doubt = 1e-14 * along.abs().element_sum() * across.abs().element_sum();
    let is_behind = |corner: Vec3| {
        let offset = corner.as_dvec3() - origin;
        let height = normal.dot(offset);
        let is_sure = height.abs() > doubt * offset.abs().element_sum();
        (if is_sure { height } else { side(plane, corner) }) < 0.0
    };
    let behind = [
        is_behind(triangle[0]),
        is_behind(triangle[1]),
        is_behind(triangle[2]),
    ];
    let is_alone =
        |&k: &usize| behind[k] != behind[(k + 1) % 3] && behind[k] != behind[(k + 2) % 3];
    let lone = (0..3).find(is_alone)?;
    triangle.rotate_left(lone);
    Some((triangle, behind[lone]))
}

pub(super) fn cross(first: [Vec3; 3], second: [Vec3; 3]) -> bool {
    if first
        .iter()
        .filter(|corner| second.contains(corner))
        .count()
        >= 2
    {
        return false;
    }
    let Some((mut one, one_is_behind)) = lone_corner_first(first, second) else {
        return false;
    };
    let Some((mut two, two_is_behind)) = lone_corner_first(second, first) else {
        return false;
    };
    // Each is turned over if need be, so that the other's lone corner is in front of it.
    if one_is_behind {
        two.swap(1, 2);
    }
    if two_is_behind {
        one.swap(1, 2);
    }
    side([one[1], two[0], one[0]], two[1]) < 0.0 && side([one[0], two[0], one[2]], two[2]) < 0.0
}
