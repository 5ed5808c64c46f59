//! Properties of whole pictures and shadows.

use glam::{Vec2, Vec3, vec2, vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Camera, Picture, Projection, ShadowLight, ShadowMap, rasterize};

const QUAD: [[u32; 3]; 2] = [[0, 1, 2], [0, 2, 3]];
/// It sees from -1 to 1 in the plane `z = -1`, across several tiles.
const CAMERA: Camera = Camera {
    eye: Vec3::ZERO,
    target: Vec3::NEG_Z,
    up: Vec3::Y,
    fov_degrees: 90.0,
    size: [160, 160],
    matrix: None,
    projection: Projection::Perspective,
    screen_window: None,
    crop_window: None,
    clipping: None,
};

fn draw(
    camera: &Camera,
    positions: &[Vec3],
    triangles: &[[u32; 3]],
    colors: &[Vec3],
    samples: u32,
) -> Picture {
    let background = Picture::filled(camera.size[0], camera.size[1], [0.0; 4]);
    rasterize(camera, positions, triangles, colors, samples, background)
}

fn coverage(positions: &[Vec3], triangles: &[[u32; 3]], samples: u32) -> Vec<f32> {
    let picture = draw(
        &CAMERA,
        positions,
        triangles,
        &vec![Vec3::ONE; positions.len()],
        samples,
    );
    picture.pixels.iter().map(|pixel| pixel[3]).collect()
}

/// `place` takes coordinates from -1 to 1.
fn grid(cells: u32, place: impl Fn(Vec2) -> Vec3) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let side = cells + 1;
    let coordinates = |vertex: u32| {
        vec2((vertex % side) as f32, (vertex / side) as f32) * 2.0 / cells as f32 - 1.0
    };
    let corners = (0..cells * side).filter(|vertex| vertex % side < cells);
    let triangles = corners.flat_map(|a| [[a, a + 1, a + side + 1], [a, a + side + 1, a + side]]);
    (
        (0..side * side).map(coordinates).map(place).collect(),
        triangles.collect(),
    )
}

fn level_square(centre: Vec3, half: f32) -> [Vec3; 4] {
    [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
        .map(|(x, z)| centre + vec3(x, 0.0, z) * half)
}

fn facing_square(distance: f32, half: f32) -> [Vec3; 4] {
    level_square(Vec3::ZERO, half).map(|corner| vec3(corner.x, corner.z, -1.0) * distance)
}

fn point(reach: f32) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-reach..reach).prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn coverage_equals_area(corners in prop::array::uniform3(point(1.0)), scale in 0.02_f32..1.0) {
        let [a, b, c] = corners.map(|corner| corner.truncate() * scale);
        let covered: f32 = coverage(&[a, b, c].map(|corner| corner.extend(-1.0)), &[[0, 1, 2]], 8).iter().sum();
        let area = (b - a).perp_dot(c - a).abs() / 2.0 * 80.0 * 80.0;
        // An edge that runs along a row of samples can be off by half a sample.
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a)) * 80.0;
        prop_assert!((covered - area).abs() < (1.0 + longest) / 16.0, "{covered} of {area}");
    }

    /// Corners lie on samples, so that edges pass exactly through others.
    #[test]
    fn a_fan_hits_each_sample_once(x in -2..=2, y in -2..=2, half in 3..70_i32) {
        let at = |x: i32, y: i32| vec3((x as f32 + 0.5) / 80.0, (y as f32 + 0.5) / 80.0, -1.0);
        let positions = [at(-half, -half), at(half, -half), at(half, half), at(-half, half), at(x, y)];
        let parts = [[4, 0, 1], [4, 2, 1], [4, 2, 3], [4, 0, 3]].map(|part| coverage(&positions, &[part], 1));
        let hits: Vec<f32> = (0..160 * 160).map(|pixel| parts.iter().map(|part| part[pixel]).sum()).collect();
        prop_assert!(hits.iter().all(|&hits| hits <= 1.0));
        prop_assert_eq!(hits.iter().sum::<f32>(), (4 * half * half) as f32);
    }

    #[test]
    fn a_closed_shape_round_the_eye_has_no_pinholes(offset in point(0.3), size in 1e-3_f32..1e4) {
        let positions = [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z].map(|at| (at + offset) * size);
        let triangles: Vec<_> = (0..8).map(|face| [face % 4, (face + 1) % 4, 4 + face / 4]).collect();
        prop_assert!(coverage(&positions, &triangles, 2).iter().all(|&covered| covered == 1.0));
    }

    #[test]
    fn wild_positions_are_survived(bits in prop::collection::vec(any::<[u32; 3]>(), 4), near in point(2.0)) {
        let mut positions: Vec<_> = bits.into_iter().map(|bits| Vec3::from(bits.map(f32::from_bits))).collect();
        positions[0] = near;
        let picture = draw(&CAMERA, &positions, &QUAD, &positions, 2);
        prop_assert!(picture.pixels.as_flattened().iter().all(|value| value.is_finite()));
        for light in [ShadowLight::Point { from: near }, ShadowLight::Distant { towards_scene: positions[1] }] {
            let map = ShadowMap::new(light, &CAMERA, &positions, &QUAD);
            prop_assert!(positions.iter().all(|&at| (0.0..=1.0).contains(&map.visibility(at, near))));
        }
    }
}

fn crumpled_sheet() -> (Vec<Vec3>, Vec<[u32; 3]>) {
    grid(200, |at| {
        (at * 3.0).extend(-2.0 + 0.3 * libm::sinf(at.x * 40.0) * libm::cosf(at.y * 31.0))
    })
}

#[test]
fn micropolygons_leave_no_pinholes() {
    let (positions, triangles) = crumpled_sheet();
    for samples in [1, 3, 7] {
        assert!(
            coverage(&positions, &triangles, samples)
                .iter()
                .all(|&covered| covered == 1.0)
        );
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let (positions, triangles) = crumpled_sheet();
    let [one, five] = [1, 5].map(|threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| {
                let map = ShadowMap::new(
                    ShadowLight::Point { from: Vec3::X },
                    &CAMERA,
                    &positions,
                    &triangles,
                );
                let colors: Vec<_> = positions
                    .iter()
                    .map(|&at| at * map.visibility(at, Vec3::Z))
                    .collect();
                draw(&CAMERA, &positions, &triangles, &colors, 3)
            })
    });
    assert!(one == five);
}

#[test]
fn colours_follow_perspective_on_a_floor_that_passes_behind_the_eye() {
    let floor = level_square(Vec3::NEG_Y, 50.0);
    let picture = draw(
        &CAMERA,
        &floor,
        &QUAD,
        &floor.map(|corner| corner / 50.0),
        1,
    );
    for (x, y) in [(10, 150), (80, 100), (140, 90)] {
        let ray = CAMERA.rays()(x as f32 + 0.5, y as f32 + 0.5);
        let seen = Vec3::from_slice(&picture.pixels[y * 160 + x]) * 50.0;
        assert!(seen.abs_diff_eq(ray / -ray.y, 0.01), "{seen} along {ray}");
    }
}

#[test]
fn depth_tells_close_surfaces_apart_near_and_far() {
    for distance in [0.1, 20_000.0] {
        let positions = [
            facing_square(distance, 2.0),
            facing_square(distance * 1.000_01, 2.0),
        ]
        .concat();
        let colors = [[Vec3::X; 4], [Vec3::Y; 4]].concat();
        let (front, back) = (QUAD, QUAD.map(|triangle| triangle.map(|vertex| vertex + 4)));
        for triangles in [[front, back], [back, front]] {
            let picture = draw(&CAMERA, &positions, triangles.as_flattened(), &colors, 1);
            assert!(
                picture
                    .pixels
                    .iter()
                    .all(|&pixel| pixel == [1.0, 0.0, 0.0, 1.0])
            );
        }
    }
}

#[test]
fn an_edge_blends_with_the_background_and_a_highlight_keeps_its_middle() {
    // The left edge runs down the middle of column 39.
    let square = facing_square(1.0, 40.5 / 80.0);
    let background = Picture::filled(160, 160, [0.0, 0.0, 1.0, 1.0]);
    let picture = rasterize(
        &CAMERA,
        &square,
        &QUAD,
        &[vec3(100.0, 0.5, 0.0); 4],
        4,
        background,
    );
    let row = &picture.pixels[80 * 160..];
    assert_eq!(
        row[38..41],
        [
            [0.0, 0.0, 1.0, 1.0],
            [1.0, 0.25, 0.5, 1.0],
            [100.0, 0.5, 0.0, 1.0]
        ]
    );
}

#[test]
fn loose_points_are_discs() {
    let covered: f32 = coverage(&[Vec3::NEG_Z, vec3(1.0, 1.0, -3.0), Vec3::Z], &[], 8)
        .iter()
        .sum();
    assert!(
        (covered - 2.0 * std::f32::consts::PI * 1.5 * 1.5).abs() < 0.5,
        "{covered}"
    );
}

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
        let map = ShadowMap::new(light, &camera, &mesh.0, &mesh.1);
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
        &mesh.0,
        &mesh.1,
    );
    assert!(map.visibility(vec3(0.0, 0.0, -5.0), Vec3::Y) < 0.01);
    assert_eq!(
        [-4.0, -6.0, -9_000.0].map(|z| map.visibility(vec3(0.0, 0.0, z), Vec3::Y)),
        [1.0; 3]
    );
}
