//! Shadow maps.

use super::*;

/// Adds a level square to a mesh.
fn add_roof(mesh: &mut (Vec<Vec3>, Vec<[u32; 3]>), centre: Vec3, half: f32) {
    mesh.1
        .extend(QUAD.map(|triangle| triangle.map(|vertex| vertex + mesh.0.len() as u32)));
    mesh.0.extend(level_square(centre, half));
}

#[test]
fn shadows_fall_where_geometry_says_and_nowhere_else() {
    let mut mesh = grid(60, |at| vec3(at.x, 0.0, at.y) * 6.0);
    let floor = mesh.0.clone();
    add_roof(&mut mesh, Vec3::Y, 1.0);
    let camera = Camera::framing(&floor, vec3(0.2, -1.0, -1.0), Vec3::Y, 40.0, [400, 300]);
    for (light, centre, half) in [
        (
            ShadowLight::Distant {
                towards_scene: Vec3::NEG_Y,
            },
            Vec3::ZERO,
            1.0,
        ),
        (
            ShadowLight::Distant {
                towards_scene: vec3(4.0, -1.0, 0.0),
            },
            vec3(4.0, 0.0, 0.0),
            1.0,
        ),
        (
            ShadowLight::Point {
                from: vec3(0.5, 2.0, 0.0),
            },
            vec3(-0.5, 0.0, 0.0),
            2.0,
        ),
    ] {
        let map = ShadowMap::new(light, &camera, &[Shape::opaque(&mesh.0, &mesh.1)], &[]);
        for &at in &floor {
            let (outside, visibility) = (
                (at - centre).abs().max_element() - half,
                map.visibility(at, Vec3::Y),
            );
            assert!(
                outside.abs() < 0.3 || (visibility - f32::from(outside > 0.0)).abs() < 0.01,
                "{light:?} at {at}"
            );
        }
        assert_eq!(map.visibility(Vec3::splat(1e6), Vec3::Y), 1.0);
    }
}

#[test]
fn a_small_shadow_close_by_survives_on_a_vast_ocean() {
    let spread = |at: f32| libm::sinhf(at * 10.0);
    let mut mesh = grid(200, |at| vec3(spread(at.x), 0.0, spread(at.y)));
    add_roof(&mut mesh, vec3(0.0, 1.0, -5.0), 0.3);
    let camera = Camera {
        eye: Vec3::Y * 2.0,
        target: Vec3::NEG_Z * 10.0,
        size: [640, 360],
        ..CAMERA
    };
    let map = ShadowMap::new(
        ShadowLight::Distant {
            towards_scene: Vec3::NEG_Y,
        },
        &camera,
        &[Shape::opaque(&mesh.0, &mesh.1)],
        &[],
    );
    assert!(map.visibility(vec3(0.0, 0.0, -5.0), Vec3::Y) < 0.01);
    assert_eq!(
        [-4.0, -6.0, -9_000.0].map(|z| map.visibility(vec3(0.0, 0.0, z), Vec3::Y)),
        [1.0; 3]
    );
}

#[test]
fn translucent_roofs_take_their_share_of_the_light() {
    let floor = grid(60, |at| vec3(at.x, 0.0, at.y) * 6.0);
    let roofs = [(2.0, 1.0), (1.0, 3.0)].map(|(height, half)| level_square(Vec3::Y * height, half));
    let translucent = |positions| Shape {
        is_translucent: true,
        ..Shape::opaque(positions, &QUAD)
    };
    let shapes = [
        Shape::opaque(&floor.0, &floor.1),
        translucent(&roofs[0]),
        translucent(&roofs[1]),
    ];
    let opacities = [
        vec![],
        vec![Vec3::splat(0.5); 4],
        vec![vec3(0.0, 0.25, 0.5); 4],
    ];
    let camera = Camera::framing(&floor.0, vec3(0.2, -1.0, -1.0), Vec3::Y, 40.0, [400, 300]);
    let light = ShadowLight::Distant {
        towards_scene: Vec3::NEG_Y,
    };
    let map = ShadowMap::new(light, &camera, &shapes, &opacities);
    for (x, y, light) in [
        (0.0, 2.0, 1.0),
        (0.0, 1.0, 0.5),
        (0.0, 0.0, 0.375),
        (2.0, 0.0, 0.75),
        (5.0, 0.0, 1.0),
    ] {
        let found = map.visibility(vec3(x, y, 0.0), Vec3::Y);
        assert!((found - light).abs() < 1e-4, "{found} at {x}, {y}");
    }
}
