//! Several shapes in one picture, and those that are translucent.

use super::*;

const HALF: Option<Vec3> = Some(Vec3::splat(0.5));

#[test]
fn layers_composite_by_depth_in_any_order() {
    let squares = [1.0, 2.0, 3.0, 4.0].map(|distance| facing_square(distance, 2.0));
    let shape = |index: usize| Shape::opaque(&squares[index], &QUAD);
    let mut layers = [
        (shape(0), Vec3::X * 0.5, HALF),
        (shape(1), Vec3::Y * 0.5, HALF),
        (shape(2), Vec3::Z, None),
        (shape(3), Vec3::ONE, HALF),
    ];
    for turn in 0..8 {
        layers.swap(turn % 4, (turn * 3 + 1) % 4);
        assert!(is_all(
            &draw_flat(&CAMERA, 2, &layers, [0.0; 4]),
            [0.5, 0.25, 0.25, 1.0]
        ));
    }
}

#[test]
fn crossing_sheets_change_order_where_they_cross() {
    let leaning = |slope: f32| facing_square(2.0, 3.0).map(|at| at + Vec3::Z * at.x * slope);
    let sheets = [leaning(0.1), leaning(-0.1)];
    let layers = [
        (Shape::opaque(&sheets[0], &QUAD), Vec3::X * 0.5, HALF),
        (Shape::opaque(&sheets[1], &QUAD), Vec3::Y * 0.5, HALF),
    ];
    let picture = draw_flat(&CAMERA, 1, &layers, [0.0; 4]);
    assert_eq!(
        picture.pixels[79..81],
        [[0.25, 0.5, 0.0, 0.75], [0.5, 0.25, 0.0, 0.75]]
    );
}

#[test]
fn no_sample_is_blended_twice_where_triangles_meet() {
    for (cells, samples) in [(3, 1), (80, 1), (200, 3), (400, 2)] {
        // With these, corners fall on samples.
        let (positions, triangles) = grid(cells, |at| (at * 2.0 + 0.5 / 80.0).extend(-1.0));
        let sheet = (
            Shape::opaque(&positions, &triangles),
            Vec3::splat(0.25),
            HALF,
        );
        assert!(is_all(
            &draw_flat(&CAMERA, samples, &[sheet], [0.0; 4]),
            [0.25, 0.25, 0.25, 0.5]
        ));
    }
}

#[test]
fn a_coloured_opacity_tints_the_background() {
    let square = facing_square(1.0, 2.0);
    let glass = (
        Shape::opaque(&square, &QUAD),
        Vec3::ZERO,
        Some(vec3(0.0, 0.5, 1.0)),
    );
    assert!(is_all(
        &draw_flat(&CAMERA, 3, &[glass], [0.8, 0.6, 0.4, 1.0]),
        [0.8, 0.3, 0.0, 1.0]
    ));
}

#[test]
fn hundreds_of_layers_multiply() {
    let squares: Vec<_> = (1..=300)
        .map(|layer| facing_square(layer as f32, 2.0))
        .collect();
    let faint = Some(Vec3::splat(1.0 / 256.0));
    let layers: Vec<_> = (squares.iter())
        .map(|square| (Shape::opaque(square, &QUAD), Vec3::ZERO, faint))
        .collect();
    let camera = Camera {
        size: [16, 16],
        ..CAMERA
    };
    let alpha = 1.0 - libm::powf(255.0 / 256.0, 300.0);
    assert!(is_all(
        &draw_flat(&camera, 8, &layers, [0.0; 4]),
        [0.0, 0.0, 0.0, alpha]
    ));
}

#[test]
fn a_matte_shows_the_background_through_what_it_hides() {
    let squares = [1.0, 2.0].map(|distance| facing_square(distance, 2.0));
    for (opacity, wanted) in [(1.0, [0.0, 0.0, 1.0, 1.0]), (0.25, [0.75, 0.0, 0.25, 1.0])] {
        let matte = Shape {
            is_translucent: opacity < 1.0,
            ..Shape::opaque(&squares[0], &QUAD)
        };
        let paints = [true, false].map(|is_matte| Paint {
            colors: vec![Vec3::X; 4].into(),
            opacities: vec![Vec3::splat(opacity); 4].into(),
            is_matte,
            ..Paint::default()
        });
        let drawing = Drawing::new(&CAMERA, 2, &[matte, Shape::opaque(&squares[1], &QUAD)]);
        let background = Picture::filled(160, 160, [0.0, 0.0, 1.0, 1.0]);
        assert!(is_all(
            &drawing.paint(&paints, PixelFilter::default(), background),
            wanted
        ));
    }
}

#[test]
fn many_shapes_draw_as_one_mesh_does() {
    let (positions, triangles) = grid(40, |at| at.extend(-1.5 + 0.3 * at.x * at.y));
    let whole = draw(&CAMERA, &positions, &triangles, &positions, 3);
    let pieces: Vec<_> = (triangles.iter())
        .map(|corners| corners.map(|vertex| positions[vertex as usize]))
        .collect();
    let shapes: Vec<_> = pieces
        .iter()
        .map(|piece| Shape::opaque(piece, &QUAD[..1]))
        .collect();
    let paint = |piece: &[Vec3; 3]| Paint {
        colors: piece.to_vec().into(),
        ..Paint::default()
    };
    let paints: Vec<_> = pieces.iter().map(paint).collect();
    let background = Picture::filled(160, 160, [0.0; 4]);
    assert!(
        Drawing::new(&CAMERA, 3, &shapes).paint(&paints, PixelFilter::default(), background)
            == whole
    );
}

#[test]
fn hidden_vertices_need_no_colour() {
    let (positions, triangles) = crumpled_sheet();
    let screen = facing_square(0.5, 0.6);
    let shapes = [
        Shape::opaque(&positions, &triangles),
        Shape::opaque(&screen, &QUAD),
    ];
    let drawing = Drawing::new(&CAMERA, 3, &shapes);
    let visible = drawing.visible_vertices();
    assert!(!visible[0][positions.len() / 2] && visible[1] == [true; 4]);
    let paint = |marks: &Vec<bool>| Paint {
        colors: marks
            .iter()
            .map(|&is_visible| Vec3::splat(is_visible.into()))
            .collect(),
        ..Paint::default()
    };
    let paints: Vec<_> = visible.iter().map(paint).collect();
    let background = Picture::filled(160, 160, [0.0; 4]);
    assert!(is_all(
        &drawing.paint(&paints, PixelFilter::default(), background),
        [1.0; 4]
    ));
}

#[test]
fn the_thread_count_changes_no_layer() {
    let (positions, triangles) = crumpled_sheet();
    let shape = Shape {
        is_translucent: true,
        ..Shape::opaque(&positions, &triangles)
    };
    let paint = [Paint {
        colors: positions.clone().into(),
        opacities: positions.iter().map(|at| at.abs() / 4.0).collect(),
        ..Paint::default()
    }];
    let filter = PixelFilter {
        shape: FilterShape::Sinc,
        width: [4.0, 3.0],
    };
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let background = Picture::filled(160, 160, [0.5; 4]);
        pool.unwrap()
            .install(|| Drawing::new(&CAMERA, 3, &[shape]).paint(&paint, filter, background))
    });
    assert!(one == five);
}
