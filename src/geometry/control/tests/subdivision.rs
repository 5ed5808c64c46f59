use glam::{DMat4, DVec3, Vec3};

use super::shapes::*;
use crate::geometry::Polygons;
use crate::geometry::control::*;

fn tagged(polygons: Polygons, tags: SubdivisionTags) -> ControlMesh {
    ControlMesh::subdivision(polygons, tags, DMat4::IDENTITY, SurfaceOptions::DEFAULT).unwrap()
}

/// Flat but for its middle column, which is at a height of 1. Its sections are B-splines.
fn ridge() -> Polygons {
    sheet([6, 6], |x, y| {
        Vec3::new(
            x as f32 - 3.0,
            y as f32 - 3.0,
            if x == 3 { 1.0 } else { 0.0 },
        )
    })
}

#[test]
fn a_crease_is_sharp_for_as_many_steps_as_its_sharpness() {
    // Each sharp step halves the drop to the neighbours, and the limit of a B-spline takes a third of what is left.
    let heights = [
        (0.0, 2.0 / 3.0),
        (0.5, 0.75),
        (1.0, 5.0 / 6.0),
        (2.0, 11.0 / 12.0),
        (2.5, 15.0 / 16.0),
        (10.0, 1.0),
    ];
    for (sharpness, height) in heights {
        let creases = (0..6)
            .map(|row| ([row * 7 + 3, row * 7 + 10], sharpness))
            .collect();
        let mesh = tagged(
            ridge(),
            SubdivisionTags {
                creases,
                interpolate_boundary: true,
                ..SubdivisionTags::default()
            },
        );
        assert!(
            passes_through(&mesh, [0.0, 0.0, height]),
            "at a sharpness of {sharpness}"
        );
        for (face, uv, _) in samples(&mesh) {
            let origin = mesh.origin_at(face, uv);
            let rows = origin
                .positions
                .iter()
                .zip(origin.weights)
                .map(|(position, weight)| (position / 7) as f32 * weight);
            let y = mesh.face_surface(face).position(uv).y as f32;
            assert!((rows.sum::<f32>() - 3.0 - y).abs() < 1e-4);
        }
    }
}

#[test]
fn a_sharp_corner_stays_and_a_soft_one_gives_way() {
    let reach = |sharpness: f32| {
        let mesh = tagged(
            cube(),
            SubdivisionTags {
                corners: vec![(7, sharpness)],
                ..SubdivisionTags::default()
            },
        );
        assert!(is_closed(&mesh));
        let along_diagonal = samples(&mesh)
            .into_iter()
            .map(|(.., sample)| sample.position.element_sum() / 3.0);
        along_diagonal.fold(0.0, f64::max)
    };
    let reaches = [0.0, 0.5, 1.0, 3.0, 10.0].map(reach);
    assert!((reaches[0] - 0.5).abs() < 1e-6 && (reaches[4] - 1.0).abs() < 1e-9);
    assert!(reaches.is_sorted_by(|a, b| a + 0.01 < *b), "{reaches:?}");
}

#[test]
fn holes_and_the_faces_at_a_boundary_shape_the_surface_and_are_left_out() {
    let open = tagged(
        cube(),
        SubdivisionTags {
            holes: vec![3],
            ..SubdivisionTags::default()
        },
    );
    assert!(open.faces.len() == 5 && passes_through(&open, [0.5; 3]));
    let inner = tagged(ridge(), SubdivisionTags::default());
    assert_eq!((inner.faces.len(), inner.wedges.len()), (16, 25));
    assert!(
        inner
            .face_ids()
            .all(|face| (7..29).contains(&inner.source_face(face)))
    );

    let refuses =
        |polygons, tags| ControlMesh::subdivision(polygons, tags, DMat4::IDENTITY, SUBDIV).is_err();
    assert!(refuses(halved(&cube()), SubdivisionTags::default()));
    assert!(refuses(
        cube(),
        SubdivisionTags {
            corners: vec![(8, 1.0)],
            ..SubdivisionTags::default()
        }
    ));
}

#[test]
fn a_vertex_with_two_edges_has_the_normal_of_the_surface() {
    let mut polygons = cube();
    polygons.positions.push(Vec3::new(0.0, 0.0, 1.3));
    polygons.corners.splice(20.., [1, 5, 7, 8, 7, 3, 1, 8]);
    polygons.face_ends.push(28);
    let on_axis = |(.., sample): &(_, _, Sample)| {
        sample.position.truncate().length() < 1e-6 && sample.position.z > 0.0
    };
    let tips: Vec<_> = samples(&build(polygons, SUBDIV))
        .into_iter()
        .filter(on_axis)
        .collect();
    assert!(
        tips.len() == 2
            && tips
                .iter()
                .all(|(.., tip)| tip.normal.distance(DVec3::Z) < 1e-6)
    );

    let straight_corner = soup([[Vec3::ZERO, Vec3::X, Vec3::X * 2.0, Vec3::Y]]);
    let all = samples(&build(straight_corner, SUBDIV));
    assert!(
        all.iter()
            .all(|(.., sample)| sample.normal.distance(DVec3::Z) < 1e-9)
    );
}
