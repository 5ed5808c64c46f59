use glam::{Mat4, Vec3};

use super::shapes::*;
use crate::geometry::CornerValues;
use crate::geometry::control::*;

const TOP: [bool; 6] = [false, false, false, true, false, false];

fn count(chosen: &[bool]) -> usize {
    chosen.iter().filter(|&&chosen| chosen).count()
}

fn primitive(primitive: Primitive) -> ControlMesh {
    ControlMesh::primitive(primitive, 2.0, Mat4::IDENTITY, SurfaceOptions::DEFAULT).unwrap()
}

#[test]
fn a_pick_takes_the_smooth_region_up_to_its_creases() {
    assert_eq!(plain(cube()).region_at(Vec3::new(0.9, 1.1, 0.0)), TOP);
    let can = lathe(
        24,
        &[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]],
    );
    let wall: Vec<bool> = (0..96).map(|face| (24..72).contains(&face)).collect();
    let beside = Vec3::new(2.0, 0.5, 0.0);
    assert_eq!(plain(can.clone()).region_at(beside), wall);
    assert_eq!(build(can.clone(), SUBDIV).region_at(beside), wall);

    let mut faceted = can.clone();
    let CornerValues::ByPosition(values) = plain(can).face_centres().normals else {
        panic!()
    };
    faceted.normals = CornerValues::Indexed {
        values,
        indices: (0..96 * 4).map(|corner| corner / 4).collect(),
    };
    assert_eq!(plain(faceted).region_at(beside), wall);

    let cylinder = primitive(Primitive::Cylinder);
    let wall: Vec<bool> = (0..12).map(|face| (4..8).contains(&face)).collect();
    assert_eq!(cylinder.region_at(Vec3::new(0.7, 0.9, 0.7)), wall);
    assert_eq!(
        count(&primitive(Primitive::Sphere).region_at(Vec3::ZERO)),
        8
    );
    assert!((cylinder.nearest_faces(&[Vec3::Y * 3.0])[0].unwrap().0 - 4.0).abs() < 1e-6);
}

#[test]
fn the_fade_starts_at_the_border_and_not_at_a_diagonal() {
    let mut mesh = plain(halved(&cube()));
    mesh.choose(&TOP.map(|chosen| [chosen; 2]).concat(), Some(0.5))
        .unwrap();
    let choice = mesh.choice().unwrap();
    for face in mesh.face_ids() {
        assert_eq!(mesh.is_held(face), face.index() / 2 != 3);
    }
    let weights =
        [1.0, 0.75, 0.5, 0.0].map(|x| choice.fade().unwrap().weight(Vec3::new(x, 1.0, 0.1)));
    assert_eq!(weights, [0.0, 0.5, 1.0, 1.0]);
    assert!((mesh.diced_area() - 4.0).abs() < 1e-9);
    assert!(mesh.choose(&[true; 12], Some(-1.0)).is_err() && mesh.choose(&[true], None).is_err());
}

#[test]
fn a_fade_follows_a_curved_border_and_starts_at_a_lone_point() {
    let mut sphere = primitive(Primitive::Sphere);
    sphere
        .choose(&[[false; 4], [true; 4]].concat(), Some(0.2))
        .unwrap();
    let fade = sphere.choice().unwrap().fade().unwrap();
    for (sin, cos) in (0..50).map(|k| libm::sincosf(k as f32)) {
        assert!(fade.weight(Vec3::new(sin, 0.0, cos)) < 1e-4);
        assert!((fade.weight(Vec3::new(sin, 0.1, cos)) - 0.5).abs() < 1e-3);
    }
    let mut bow = plain(soup([
        [Vec3::ZERO, Vec3::X, Vec3::Y],
        [Vec3::ZERO, -Vec3::X, -Vec3::Y],
    ]));
    bow.choose(&[true, false], Some(1.0)).unwrap();
    assert_eq!(
        bow.choice().unwrap().fade().unwrap().weight(Vec3::X / 2.0),
        0.5
    );
}

#[test]
fn held_faces_stay_polygons_beside_subdivided_ones() {
    for (polygons, per_side) in [(cube(), 1), (halved(&cube()), 2)] {
        let mut mesh = build(polygons, SUBDIV);
        let chosen: Vec<bool> = (0..6 * per_side).map(|face| face / per_side != 2).collect();
        mesh.choose(&chosen, None).unwrap();
        assert!(is_closed(&mesh));
        let held = mesh.face_ids().filter(|&face| mesh.is_held(face));
        assert!((held.map(|face| mesh.polygon_area(face)).sum::<f64>() - 4.0).abs() < 1e-9);
        for (face, _, sample) in samples(&mesh) {
            assert_eq!(mesh.is_face_curved(face), !mesh.is_held(face));
            let position = sample.position;
            if mesh.is_held(face) {
                assert!(position.y == -1.0 && sample.normal == glam::DVec3::NEG_Y);
            } else if position.y < -0.999_999 {
                assert!((position.x.abs().max(position.z.abs()) - 1.0).abs() < 1e-6);
            }
            assert!(position.y < 0.99);
        }
    }
}
