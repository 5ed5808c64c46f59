use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DMat4, DVec2, DVec3, Vec3};

use super::shapes::*;
use crate::geometry::control::*;

/// The upper half of a unit sphere round the Z axis, in four faces, on a disc of four more.
struct Dome;

impl ExactSurface for Dome {
    fn sample(&self, face: u32, uv: DVec2) -> (DVec3, [DVec3; 2]) {
        let (sin, cos) = libm::sincos((f64::from(face % 4) + uv.x) * TAU / 4.0);
        let outward = DVec3::new(cos, sin, 0.0);
        let onward = DVec3::new(-sin, cos, 0.0) * (TAU / 4.0);
        if face >= 4 {
            return (outward * uv.y, [onward * uv.y, outward]);
        }
        let (height, radius) = libm::sincos(uv.y * TAU / 4.0);
        let upward = (DVec3::Z * radius - outward * height) * (TAU / 4.0);
        (
            outward * radius + DVec3::Z * height,
            [onward * radius, upward],
        )
    }
}

fn dome(placement: DMat4, reversed: bool) -> ControlMesh {
    let positions = vec![Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y, Vec3::Z, Vec3::ZERO];
    let cap = [0, 1, 2, 3].map(|k| [k, (k + 1) % 4, 4, 4]);
    let disc = [0, 1, 2, 3].map(|k| [5, 5, (k + 1) % 4, k]);
    let window = |face: u32| {
        [DVec2::ZERO, DVec2::new(0.25, 1.0)].map(|uv| uv + DVec2::X * f64::from(face % 4) / 4.0)
    };
    let options = SurfaceOptions {
        reversed,
        ..SurfaceOptions::DEFAULT
    };
    let quads = indexed(positions, &[cap, disc].concat());
    ControlMesh::exact(
        quads,
        (0..8).map(window).collect(),
        Arc::new(Dome),
        placement,
        options,
    )
    .unwrap()
}

#[test]
fn an_exact_surface_keeps_its_side_and_its_parameters_under_a_mirror() {
    for (mirror, reversed) in [(1.0, false), (-1.0, false), (1.0, true), (-1.0, true)] {
        let placement = DMat4::from_scale(DVec3::new(2.0 * mirror, 2.0, 2.0));
        let mesh = dome(placement, reversed);
        let side = if reversed { -1.0 } else { 1.0 };
        assert!(is_closed(&mesh) && (mesh.diced_area() / (6.0 * TAU) - 1.0).abs() < 0.01);
        for (face, place, sample) in samples(&mesh) {
            let outward = if face.index() < 4 {
                sample.position / 2.0
            } else {
                DVec3::NEG_Z
            };
            assert!(
                sample.normal.distance(outward * side) < 1e-3,
                "at {}",
                sample.position
            );
            let [along, across] = mesh.shape(face).tangents(DVec2::splat(0.5));
            assert!(along.cross(across).dot(sample.normal) > 0.0);

            let uv = mesh.window(face).transform_point2(place);
            let st = mesh
                .face(face)
                .blend(|wedge| mesh.wedge(wedge).st.extend(0.0));
            assert!(st.at(place).truncate().distance(uv) < 1e-6);
            let (sin, cos) = libm::sincos(uv.x * TAU);
            let by_u =
                DVec3::new(-sin * mirror, cos, 0.0) * TAU * sample.position.truncate().length();
            assert!(sample.tangents[0].distance(by_u) < 1e-9);
        }
    }
}

#[test]
fn faces_meet_smoothly_where_their_normals_agree() {
    let mesh = dome(DMat4::IDENTITY, false);
    assert_eq!(mesh.region_at(Vec3::Z), [[true; 4], [false; 4]].concat());
    let past_the_pole = mesh
        .face_surface(FaceId::new(0))
        .sample(DVec2::new(0.5, 1.1));
    assert!(past_the_pole.normal.distance(past_the_pole.position) < 1e-9);
}
