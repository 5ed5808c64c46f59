//! Projections, clipping, sides and pixel filters.

use glam::Mat4;

use super::*;

const ORTHOGRAPHIC: Camera = Camera {
    projection: Projection::Orthographic,
    ..CAMERA
};

/// Across the view from -1 to 1, and from a depth of 1 on the left to 5 on the right.
fn ramp(cells: u32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    grid(cells, |at| at.extend(-3.0 - 2.0 * at.x))
}

#[test]
fn an_orthographic_view_interpolates_evenly() {
    for cells in [1, 100] {
        let (positions, triangles) = ramp(cells);
        let colors: Vec<_> = positions.iter().map(|&at| at / 8.0).collect();
        let picture = draw(&ORTHOGRAPHIC, &positions, &triangles, &colors, 1);
        let wanted = vec2(120.5 / 80.0 - 1.0, 1.0 - 20.5 / 80.0);
        let seen = Vec2::from_slice(&picture.pixels[20 * 160 + 120]) * 8.0;
        assert!(seen.abs_diff_eq(wanted, 1e-4), "{seen}");
    }
}

#[test]
fn clipping_keeps_only_the_depths_between_its_planes() {
    for cells in [1, 37] {
        let (positions, triangles) = ramp(cells);
        let clipped = |camera: Camera| {
            let camera = Camera {
                clipping: Some([2.0, 4.0]),
                ..camera
            };
            total_alpha(&draw(&camera, &positions, &triangles, &positions, 4))
        };
        assert_eq!(clipped(ORTHOGRAPHIC), 80.0 * 160.0);
        // A trapezium from x = -1/4, where it is 1 high, to x = 1/8, where it is 1/2.
        let area = 0.375 * 0.75 * 80.0 * 80.0;
        assert!((clipped(CAMERA) - area).abs() < 2.0, "{}", clipped(CAMERA));
    }
}

#[test]
fn a_one_sided_shape_shows_its_front_in_any_mirror() {
    let mirror = Mat4::from_scale(vec3(-1.0, 1.0, 1.0));
    let flipped = Camera {
        screen_window: Some([1.0, -1.0, -1.0, 1.0]),
        ..CAMERA
    };
    for camera in [
        CAMERA,
        ORTHOGRAPHIC,
        flipped,
        Camera::placed(mirror, [160, 160]),
    ] {
        for (cells, turn) in [(1, 1.0), (1, -1.0), (60, 1.0), (60, -1.0)] {
            let (positions, triangles) = grid(cells, |at| vec3(at.x * turn, at.y, -1.0));
            let shape = Shape {
                sides: Sides::Front,
                ..Shape::opaque(&positions, &triangles)
            };
            let picture = draw_flat(&camera, 1, &[(shape, Vec3::ONE, None)], [0.0; 4]);
            assert!(is_all(&picture, [f32::from(turn > 0.0); 4]), "{camera:?}");
        }
    }
}

fn filtered(positions: &[Vec3], shape: FilterShape, width: f32) -> Picture {
    let paint = Paint {
        colors: vec![Vec3::splat(0.5); 4].into(),
        ..Paint::default()
    };
    let filter = PixelFilter {
        shape,
        width: [width; 2],
    };
    let background = Picture::filled(160, 160, [0.0; 4]);
    Drawing::new(&CAMERA, 8, &[Shape::opaque(positions, &QUAD)]).paint(&[paint], filter, background)
}

#[test]
fn every_filter_keeps_a_flat_colour_across_tiles_and_to_the_edge() {
    for name in ["box", "triangle", "gaussian", "catmull-rom", "sinc"] {
        let picture = filtered(
            &facing_square(1.0, 2.0),
            FilterShape::named(name).unwrap(),
            3.5,
        );
        assert!(is_all(&picture, [0.5, 0.5, 0.5, 1.0]), "{name}");
    }
}

#[test]
fn an_edge_takes_the_integral_of_the_filter() {
    // Its edges lie between pixels 47 and 48, which is also between two tiles.
    let square = facing_square(1.0, 0.4);
    for (shape, width, wanted) in [
        (FilterShape::Box, 2.0, [0.0, 0.25, 0.75, 1.0]),
        (
            FilterShape::Triangle,
            4.0,
            [1.0, 9.0, 23.0, 31.0].map(|part| part / 32.0),
        ),
    ] {
        let picture = filtered(&square, shape, width);
        for (at, wanted) in (46..).zip(wanted) {
            for pixel in [80 * 160 + at, at * 160 + 80] {
                assert!(
                    (picture.pixels[pixel][3] - wanted).abs() < 1e-4,
                    "{shape:?} at {at}"
                );
            }
        }
    }
}
