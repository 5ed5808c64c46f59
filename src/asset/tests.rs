use crate::geometry::Mesh;
use glam::Vec3Swizzles;
use glam::{Vec2, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::crossings::cross;
use super::shapes::{grid, sheet, torus};
use super::*;
use crate::geometry::distance_squared;

fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(500)
    }
}

fn point() -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-1.0f32..1.0).prop_map(Vec3::from)
}

/// By solving for where each side meets the other's plane.
fn a_side_pierces(sides: [Vec3; 3], triangle: [Vec3; 3]) -> bool {
    let sides = sides.map(|corner| corner.as_dvec3());
    let [a, b, c] = triangle.map(|corner| corner.as_dvec3());
    (0..3).any(|k| {
        let columns = [b - a, c - a, sides[k] - sides[(k + 1) % 3]];
        let matrix = glam::DMat3::from_cols(columns[0], columns[1], columns[2]);
        let solution = matrix.inverse() * (sides[k] - a);
        solution.min_element() > 1e-6
            && solution.x + solution.y < 1.0 - 1e-6
            && solution.z < 1.0 - 1e-6
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn triangles_cross_when_a_side_of_one_pierces_the_other(
        first in prop::array::uniform3(point()),
        mut second in prop::array::uniform3(point()),
        shares_a_corner: bool,
    ) {
        if shares_a_corner {
            second[1] = first[0];
        }
        prop_assert_eq!(cross(first, second), a_side_pierces(first, second) || a_side_pierces(second, first));
    }

    #[test]
    fn the_tree_finds_the_nearest_of_all_triangles(place in point()) {
        let mesh = torus(7);
        let tree = TriangleTree::new(&mesh.positions, &mesh.topology.triangles);
        let distance = |k| distance_squared(place.into(), &tree.corners(k).map(Into::into)).sqrt();
        let least = (0..98).map(distance).fold(f64::INFINITY, f64::min);
        prop_assert!((tree.nearest(place.into(), 9.0).unwrap().distance - least).abs() < 1e-12);
        prop_assert!(tree.nearest(place.into(), 0.99 * least).is_none());
    }
}

fn crossings_of(mesh: &Mesh) -> Vec<u32> {
    let tree = TriangleTree::new(&mesh.positions, &mesh.topology.triangles);
    find_crossings(mesh, &tree, &Default::default())
        .unwrap()
        .triangles
}

#[test]
fn the_crossings_of_a_crumpled_mesh_are_those_of_all_its_pairs() {
    for roughness in [0.05, 0.15, 0.4] {
        let mut mesh = torus(14);
        for position in mesh.positions.iter_mut() {
            *position += roughness * (*position * 91.0).yzx().map(libm::sinf);
        }
        let corners = |triangle: &[u32; 3]| {
            triangle.map(|vertex| mesh.positions[mesh.topology.leader(vertex) as usize])
        };
        let all: Vec<_> = mesh.topology.triangles.iter().map(corners).collect();
        let crosses = |&one: &u32| all.iter().any(|&other| cross(all[one as usize], other));
        let expected: Vec<_> = (0..all.len() as u32).filter(crosses).collect();
        assert!(roughness < 0.4 || expected.len() > 20);
        mesh.positions = (0..mesh.positions.len() as u32)
            .map(|vertex| corners(&[vertex; 3])[0])
            .collect();
        assert_eq!(crossings_of(&mesh), expected);
    }
}

#[test]
fn a_fan_that_goes_twice_round_its_middle_crosses_itself() {
    let rim = (0..14).map(|k| {
        let angle = k as f32 * std::f32::consts::TAU / 7.0;
        Vec3::new(
            libm::cosf(angle),
            libm::sinf(angle),
            0.2 * libm::sinf(angle / 2.0 + 0.3),
        )
    });
    let mut mesh = Mesh {
        positions: rim.chain([Vec3::ZERO]).collect(),
        normals: vec![Vec3::Z; 15].into(),
        ..Mesh::default()
    };
    std::sync::Arc::make_mut(&mut mesh.topology).triangles =
        (0..14).map(|k| [14, k, (k + 1) % 14]).collect();
    assert_eq!(crossings_of(&mesh).len(), 2);
}

#[test]
fn flat_tilted_and_round_surfaces_do_not_cross_themselves() {
    let tilted = grid(20, |st| {
        Vec3::new(st.x, 0.3 * st.x + 0.7 * st.y, st.y) * 13.7
    });
    for mesh in [sheet(20), tilted, torus(20)] {
        assert!(crossings_of(&mesh).is_empty());
    }
}

#[test]
fn touching_from_outside_is_no_crossing_but_going_in_along_an_edge_is() {
    let floor = [[-5.0, 0.0, 5.0], [5.0, 0.0, 5.0], [0.0, 0.0, -5.0]].map(Vec3::from);
    assert!(!cross(floor, [Vec3::ZERO, Vec3::X, Vec3::Y]));
    assert!(cross(floor, [Vec3::ZERO, Vec3::X, Vec3::NEG_Y]));
}

#[test]
fn rest_points_land_on_their_places_even_under_folding_waves() {
    for steepness in [0.5, 0.99, 1.6] {
        let wave = |p: Vec3| {
            p + steepness
                * Vec3::new(
                    libm::cosf(p.x),
                    libm::sinf(p.x),
                    0.2 * libm::sinf(p.x + p.z),
                )
        };
        let places: Vec<_> = (0..200)
            .map(|k| Vec3::new(0.05 * k as f32, 0.0, 1.0))
            .collect();
        let (rest, missed) = find_rest_points(&places, |points| {
            Ok(points.iter().map(|&(_, point)| wave(point)).collect())
        })
        .unwrap();
        assert_eq!(missed, 0);
        for (&rest, &place) in rest.iter().zip(&places) {
            assert!(wave(rest).with_y(0.0).distance(place) < 4e-3);
        }
    }
}

#[test]
fn a_place_that_nothing_reaches_is_counted() {
    let tear = |points: &[(usize, Vec3)]| {
        Ok(points
            .iter()
            .map(|&(_, p)| p + Vec3::X * p.x.signum())
            .collect())
    };
    assert_eq!(
        find_rest_points(&[Vec3::X * 0.5, Vec3::X * 3.0], tear)
            .unwrap()
            .1,
        1
    );
}

#[test]
fn a_grid_of_bones_in_any_order_plays_a_bilinear_motion_exactly() {
    let mesh = sheet(10);
    let motion = |p: Vec3| Vec3::new(p.z, p.x * p.z, 0.5);
    let moved: Vec<_> = mesh.positions.iter().map(|&p| p + motion(p)).collect();
    let mut bones = grid_of_bones(&mesh.positions, [3, 6]);
    bones.swap(2, 11);
    let rig = Rig::new(bones, &mesh.positions, &mesh.topology.triangles);
    let offsets = rig.offsets(&mesh.positions, &moved);
    let (joints, weights) = rig.bind(&mesh.positions);
    for (k, &rest) in mesh.positions.iter().enumerate() {
        let offset: Vec3 = (0..4)
            .map(|j| offsets[usize::from(joints[k][j])] * weights[k][j])
            .sum();
        assert!(offset.distance(motion(rest)) < 1e-5);
    }
}

#[test]
fn scattered_bones_share_each_vertex_and_own_the_one_they_stand_on() {
    let mesh = sheet(4);
    for count in [1, 3, 7] {
        let bones: Vec<_> = (0..count).map(|k| mesh.positions[k * 3]).collect();
        let (joints, weights) =
            Rig::new(bones, &mesh.positions, &mesh.topology.triangles).bind(&mesh.positions);
        assert!(
            weights
                .iter()
                .all(|four| (four.iter().sum::<f32>() - 1.0).abs() < 1e-6)
        );
        assert!((0..count).all(|k| usize::from(joints[k * 3][0]) == k && weights[k * 3][0] == 1.0));
    }
}

#[test]
fn normals_are_one_across_a_seam_and_stay_as_they_were_on_a_border() {
    let ring = torus(24);
    let normals = smooth_normals(&ring, |_| false);
    assert!(normals[0] == normals[24] && normals[0].distance(Vec3::Z) < 0.05);
    let slope = grid(2, |Vec2 { x, y }| Vec3::new(x, x, -y));
    let normals = smooth_normals(&slope, |_| false);
    assert_eq!(normals[1], Vec3::Y);
    assert!(normals[4].distance(Vec3::new(-1.0, 1.0, 0.0).normalize()) < 1e-6);
}
