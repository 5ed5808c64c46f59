use glam::{DMat4, DVec3, Vec3};

use super::shapes::*;
use crate::geometry::control::*;
use crate::geometry::{Attribute, AttributeKind, Polygons};

/// A line, a concave pentagon with a repeated corner, a quad and a triangle. An attribute holds each position.
fn untidy() -> Polygons {
    let face = |corners: &[[f32; 2]]| {
        corners
            .iter()
            .map(|&[x, y]| Vec3::new(x, y, 0.0))
            .collect::<Vec<_>>()
    };
    let mut polygons = soup([
        face(&[[0.0, 0.0], [2.0, 0.0], [2.0, 0.0]]),
        face(&[
            [0.0, 0.0],
            [2.0, 0.0],
            [2.0, 0.0],
            [2.0, 2.0],
            [1.0, 1.0],
            [0.0, 2.0],
        ]),
        face(&[[2.0, 0.0], [4.0, 0.0], [4.0, 2.0], [2.0, 2.0]]),
        face(&[[4.0, 0.0], [7.0, 1.0], [4.0, 2.0]]),
    ]);
    let values = bytemuck::cast_slice(&polygons.positions).to_vec();
    polygons.attributes.push(Attribute {
        name: "rest".into(),
        kind: AttributeKind::Triple,
        values,
    });
    // Positions that differ in a value are kept apart, so each face has its own.
    let values = (0..polygons.positions.len())
        .map(|number| number as f32)
        .collect();
    polygons.attributes.push(Attribute {
        name: "number".into(),
        kind: AttributeKind::Float,
        values,
    });
    polygons
}

#[test]
fn every_place_is_a_blend_of_its_own_faces_positions() {
    let polygons = untidy();
    let choices = [[true; 4], [true, false, false, true]];
    for (mirror, subdiv, chosen) in [
        (1.0, false, 0),
        (-1.0, false, 0),
        (1.0, true, 0),
        (-1.0, true, 0),
        (-1.0, true, 1),
    ] {
        let options = SurfaceOptions {
            subdiv,
            ..SurfaceOptions::DEFAULT
        };
        let placement = DMat4::from_scale(DVec3::new(mirror, 1.0, 1.0));
        let mut mesh = ControlMesh::new(polygons.clone(), placement, options).unwrap();
        mesh.choose(&choices[chosen], None).unwrap();
        assert_eq!(mesh.source_face_count(), 4);
        for (face, uv, _) in samples(&mesh) {
            let source = mesh.source_face(face) as usize;
            let own = polygons.face_ends[source - 1]..polygons.face_ends[source];
            let origin = mesh.origin_at(face, uv);
            let terms = origin
                .positions
                .into_iter()
                .zip(origin.weights)
                .filter(|term| term.1 > 0.0);
            assert!(terms.clone().all(|(position, _)| own.contains(&position)));
            assert!((origin.weights.iter().sum::<f32>() - 1.0).abs() < 1e-6);

            // The centre of a pentagon is a blend of more positions than an origin holds.
            if !(mesh.is_face_curved(face) && source == 1) {
                let blend: Vec3 = terms
                    .map(|(position, weight)| polygons.positions[position as usize] * weight)
                    .sum();
                let rest = mesh
                    .face(face)
                    .blend(|wedge| Vec3::from_slice(mesh.attributes()[0].at(wedge.index())));
                assert!(rest.at(uv).distance(blend.as_dvec3()) < 1e-5);
            }
        }
    }
}

#[test]
fn each_source_face_has_a_centre_with_its_own_normal_and_values() {
    for options in [SurfaceOptions::DEFAULT, SUBDIV] {
        let centres = build(untidy(), options).face_centres();
        // The pentagon is a square without a triangle whose centre is at a height of 5/3.
        let pentagon = Vec3::new(1.0, (4.0 - 5.0 / 3.0) / 3.0, 0.0);
        let wanted = [
            pentagon,
            pentagon,
            Vec3::new(3.0, 1.0, 0.0),
            Vec3::new(5.0, 1.0, 0.0),
        ];
        assert_eq!(centres.positions.len(), 4);
        for (face, wanted) in wanted.into_iter().enumerate() {
            assert!(centres.positions[face].distance(wanted) < 1e-6);
            assert!(Vec3::from_slice(centres.attributes[0].at(face)).distance(wanted) < 1e-6);
            assert_eq!(centres.normals.get(face, face as u32), Some(Vec3::Z));
            let st = centres.st.get(face, face as u32).unwrap();
            assert!((st * glam::Vec2::new(7.0, 2.0)).distance(wanted.truncate()) < 1e-5);
        }
    }
}
