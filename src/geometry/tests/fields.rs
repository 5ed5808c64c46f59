use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

use super::support::*;
use crate::evaluator::batch::Field;
use crate::geometry::*;

fn camera() -> Dicing {
    Dicing::Camera(view(Vec3::new(0.5, 2.0, 1.5), Vec3::ZERO, [120, 90]))
}

#[test]
fn a_lone_quad_has_exact_texture_coordinates() {
    let plane = displaced(&primitive(Primitive::Plane, 2.0), Dicing::Rate(23), STILL);
    for ((st, position), normal) in plane.st.iter().zip(&plane.positions).zip(&plane.normals) {
        assert_eq!(*st, (st * 23.0).round() / 23.0);
        assert!(position.distance(Vec3::new(2.0 * st.x - 1.0, 0.0, 1.0 - 2.0 * st.y)) < 1e-6);
        assert!(normal.distance(Vec3::Y) < 1e-6);
    }
}

#[test]
fn a_sphere_shows_no_pole_and_no_seam() {
    for dicing in [Dicing::Rate(32), Dicing::Edge(0.07), camera()] {
        let result = run(
            &primitive(Primitive::Sphere, 2.0),
            dicing,
            &Mover::new(&primitive(Primitive::Sphere, 2.0), PUSH),
        );
        for (position, normal) in result.mesh.positions.iter().zip(&result.mesh.normals) {
            assert!(
                (position.length() - 1.1).abs() < 1e-5 && normal.distance(position / 1.1) < 2e-3,
                "{position} {normal}"
            );
        }
        assert_near(result.health.min_displacement.into(), 0.1, 1e-4);
        assert_near(result.health.max_displacement.into(), 0.1, 1e-4);
    }
}

#[test]
fn normals_of_a_wave_show_no_face_and_no_patch() {
    let corners = [
        [-1.0, 0.0, 1.0],
        [1.0, 0.0, 1.0],
        [0.6, 0.0, -1.0],
        [0.0, 0.0, -1.4],
        [-1.0, 0.0, -0.7],
    ];
    let mesh = plain(polygons(&corners, &[&[0, 1, 2, 4], &[2, 3, 4]]));
    let camera = Dicing::Camera(view(Vec3::new(0.5, 3.0, 3.0), Vec3::ZERO, [200, 200]));
    for dicing in [Dicing::Rate(150), Dicing::Edge(0.03), camera] {
        let wave = displaced(&mesh, dicing, |lane| {
            lane.p + lane.n * 0.2 * (3.0 * lane.p.x).sin()
        });
        for (position, normal) in wave.positions.iter().zip(&wave.normals) {
            let want = Vec3::new(-0.6 * (3.0 * position.x).cos(), 1.0, 0.0).normalize();
            assert!(
                normal.distance(want) < 3e-3,
                "{normal} is not {want} at {position}"
            );
        }
    }
}

#[test]
fn unmoved_facets_give_back_the_smooth_normal() {
    let ball = plain(soup(&displaced(
        &primitive(Primitive::Sphere, 2.0),
        Dicing::Rate(4),
        STILL,
    )));
    assert!(!ball.is_flat());
    let result = run(
        &ball,
        Dicing::Edge(0.1),
        &Mover::new(&ball, STILL).keeping(registers_of(Field::N)),
    )
    .mesh;
    for ((normal, given), position) in result
        .normals
        .iter()
        .zip(triples(&result.attributes[0]))
        .zip(&result.positions)
    {
        assert!(normal.distance(*given) < 1e-4 && normal.distance(position.normalize()) < 0.05);
    }
}

#[test]
fn differences_agree_with_the_tangents() {
    let mirror = Mat4::from_scale(Vec3::new(-1.0, 1.5, 1.0));
    let options = SurfaceOptions::DEFAULT;
    let triangle = polygons(
        &[[0.0; 3], [2.0, 0.0, 0.0], [0.5, 0.3, -0.4]],
        &[&[0, 1, 2]],
    );
    let meshes = [
        ControlMesh::from_polygons(triangle, mirror, options),
        ControlMesh::primitive(Primitive::Cube, 1.0, mirror, options),
        ControlMesh::primitive(Primitive::Torus, 1.0, mirror, options),
        ControlMesh::primitive(Primitive::Plane, 1.0, mirror, SUBDIV),
    ];
    for mesh in meshes.map(|mesh| Arc::new(mesh.unwrap())) {
        for dicing in [
            Dicing::Rate(20),
            Dicing::Rate(21),
            Dicing::Edge(0.05),
            Dicing::Edge(0.02),
        ] {
            let shader = Mover::new(&mesh, STILL)
                .keeping(DU_OF_P)
                .keeping(registers_of(Field::DPdu));
            let kept = run(&mesh, dicing, &shader).mesh.attributes;
            for (difference, tangent) in triples(&kept[0]).iter().zip(triples(&kept[1])) {
                assert!(
                    difference.distance(*tangent) < 0.02 * tangent.length(),
                    "{difference} is not {tangent}"
                );
            }
        }
    }
}

#[test]
fn borders_of_any_depth_continue_the_lattice() {
    let mesh = plain(polygons(
        &[[0.0; 3], [2.0, 0.0, 0.0], [0.1, 1.3, 0.0]],
        &[&[0, 1, 2]],
    ));
    for (border, dicing) in (0..4)
        .flat_map(|border| [Dicing::Rate(30), Dicing::Edge(0.04)].map(|dicing| (border, dicing)))
    {
        let mut shader = Mover::new(&mesh, |lane| lane.p + lane.n * lane.p.x * lane.p.y);
        shader.needs.border = border;
        let result = run(&mesh, dicing, &shader).mesh;
        assert!(area(&result) > 1.3 && longest_edge(&result) < 0.2);
        for (p, normal) in result
            .positions
            .iter()
            .zip(&result.normals)
            .filter(|_| border > 0)
        {
            assert!(normal.distance(Vec3::new(-p.y, -p.x, 1.0).normalize()) < 1e-4);
        }
    }
}

#[test]
fn a_mirror_keeps_u_along_the_first_edge() {
    let mirror = Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    let plane = Arc::new(
        ControlMesh::primitive(Primitive::Plane, 2.0, mirror, SurfaceOptions::DEFAULT).unwrap(),
    );
    let result = displaced(&plane, Dicing::Rate(4), |lane| lane.p + lane.n * lane.uv.x);
    assert!(
        result
            .positions
            .iter()
            .zip(&result.st)
            .all(|(p, st)| p.y == st.x && p.x == 1.0 - 2.0 * st.x)
    );
}

#[test]
fn attributes_are_blended_over_faces() {
    let linear = SurfaceOptions {
        linear_uv: true,
        ..SUBDIV
    };
    for options in [SurfaceOptions::DEFAULT, linear] {
        let mut mesh = polygons(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], &[&[0, 1, 2]]);
        mesh.st = CornerValues::ByPosition(vec![Vec2::ZERO, Vec2::X, Vec2::Y]);
        let attribute = |kind, values: &[f32]| Attribute {
            name: String::new(),
            kind,
            values: values.to_vec(),
        };
        let colours = attribute(AttributeKind::Color, bytemuck::cast_slice(&mesh.positions));
        mesh.attributes = vec![attribute(AttributeKind::Float, &[7.0; 3]), colours];
        let mesh = control(mesh, options);
        let mut shader = Mover::new(&mesh, STILL).keeping([0, 1, 3].map(Field::attribute_register));
        shader.needs.attributes = vec![1, 0];
        let diced = Diced::new(mesh, Dicing::Rate(6), ROOMY).unwrap();
        let result = diced.displace(&shader, &|_| ()).unwrap().0.mesh;
        assert!(
            triples(&result.attributes[0])
                .iter()
                .zip(&result.st)
                .all(|(value, st)| value.distance(st.extend(7.0)) < 1e-6)
        );
        assert_eq!(
            diced.sample(&shader).unwrap().values[2],
            vec![7.0; result.st.len()].into()
        );
    }
}

#[test]
fn round_projections_follow_the_angle_at_every_vertex() {
    for projection in [Projection::Cylindrical, Projection::Spherical] {
        let mesh = control(
            cuboid(1.0),
            SurfaceOptions {
                projection: Some(projection),
                ..SurfaceOptions::DEFAULT
            },
        );
        let result = displaced(&mesh, Dicing::Rate(6), STILL);
        for (p, st) in result
            .positions
            .iter()
            .zip(&result.st)
            .filter(|(p, _)| p.y.abs() < 0.99)
        {
            let turn = Vec2::from_angle(st.x * std::f32::consts::TAU);
            assert!(turn.distance(-Vec2::new(p.z, p.x).normalize()) < 1e-5);
            let height = if projection == Projection::Spherical {
                p.normalize().y.asin() / std::f32::consts::PI
            } else {
                p.y / 2.0
            };
            assert!((st.y - 0.5 - height).abs() < 1e-5);
        }
    }
}

#[test]
fn loose_points_keep_their_order_and_have_derivatives() {
    let points: Vec<_> = (0..5_000)
        .map(|k| [(k % 100) as f32 / 50.0, 0.0, 1.0])
        .collect();
    let mesh = plain(polygons(&points, &[]));
    let result = displaced(&mesh, Dicing::Rate(9), |lane| {
        lane.p + lane.n * lane.p.x * lane.p.x
    });
    assert!(mesh.is_points() && result.positions.len() == points.len());
    for ((&[x, ..], position), normal) in points.iter().zip(&result.positions).zip(&result.normals)
    {
        assert_eq!(*position, Vec3::new(x, x * x, 1.0));
        assert!(normal.distance(Vec3::new(-2.0 * x, 1.0, 0.0).normalize()) < 1e-3);
    }
}

#[test]
fn a_loose_point_keeps_its_normal_however_often_it_is_moved() {
    let mut table = polygons(&[[0.0; 3]; 2], &[]);
    table.normals = crate::geometry::CornerValues::ByPosition(vec![Vec3::X, Vec3::Z]);
    let moved = plain(table).with_points(&[0, 1, 0, 1, 0].map(|point| (point, Vec3::Y)));
    let result = displaced(&moved.into(), Dicing::Rate(1), |lane| lane.p + lane.n);
    let expected = [Vec3::X, Vec3::Z, Vec3::X, Vec3::Z, Vec3::X].map(|normal| Vec3::Y + normal);
    assert_eq!(result.positions[..], expected);
}

#[test]
fn folds_and_failures_are_counted() {
    let plane = primitive(Primitive::Plane, 2.0);
    let result = |moved: Move| run(&plane, Dicing::Rate(4), &Mover::new(&plane, moved));
    let turned = result(|lane| lane.p.with_x(lane.p.x.abs()));
    assert_eq!(
        (
            turned.health.folded,
            turned.folded.iter().filter(|&&folded| folded).count()
        ),
        (16, 15)
    );
    let broken = result(|lane| {
        lane.p
            + lane.n
                * if lane.st == Vec2::ZERO {
                    f32::NAN
                } else {
                    -0.5
                }
    });
    // The two neighbours of that corner have no normal.
    assert_eq!(
        (broken.health.non_finite, broken.health.max_displacement),
        (3, -0.5)
    );
    assert!(has_vertex(&broken.mesh, [-1.0, 0.0, 1.0]));
}
