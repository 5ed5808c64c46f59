//! Translucency, false colours and the camera's settings, in small pictures.

use image::RgbaImage;

use crate::sandbox::{Sandbox, assert_near};

/// The plane from -1 to 1 fills the middle half of it, with +X to the right.
const FROM_ABOVE: &str = "--eye 0,2,0 --target 0,0,0 --fov 90 --size 32x32 --samples 1";
/// Red is `x` and green is `z`, each from 0 at -1 to 1 at 1.
const PLACE: &str = "surface place() { Ci = color (xcomp(P) + 1, zcomp(P) + 1, 0) / 2; }";

fn linear(code: u8) -> f64 {
    match f64::from(code) / 255.0 {
        dark @ ..0.04045 => dark / 12.92,
        encoded => ((encoded + 0.055) / 1.055).powf(2.4),
    }
}

fn drawn(sandbox: &Sandbox, flags: &str) -> RgbaImage {
    sandbox.exits(0, &format!("run {flags} -o a.png"));
    sandbox.picture("a.png")
}

#[test]
fn a_translucent_roof_shows_the_ground_and_half_shades_it() {
    let shot = r#"
        dice = 24
        surface = "matte"
        surface_params = { Kd = 1 }
        lights = [{ shader = "distantlight", params = { from = [0, 1, 0], to = [0, 0, 0] } }]
        [[objects]]
        name = "roof"
        mesh = "plane:1"
        spaces = { object = "translate(0, 1, 0)" }
        color = [1, 0, 0]
        opacity = 0.25
        [[objects]]
        name = "ground"
        mesh = "plane:4"
        color = [0, 0, 1]
    "#;
    let sandbox = Sandbox::with(&[("roof.toml", shot)]);
    let picture = drawn(&sandbox, &format!("roof.toml {FROM_ABOVE}"));
    // Through the roof at its shadow, through the roof beside its shadow, and past the roof.
    for (column, red, blue) in [(16, 0.25, 0.75 * 0.75), (23, 0.25, 0.75), (28, 0.0, 1.0)] {
        assert_near(linear(picture[(column, 16)][0]), red, 0.01);
        assert_near(linear(picture[(column, 16)][2]), blue, 0.01);
    }
}

#[test]
fn alike_objects_keep_their_own_spaces() {
    let own = "surface own() { Ci = 0.5 + xcomp(transform(\"object\", P)) / 2; }";
    let object = |x| {
        format!("[[objects]]\nname = 'at {x}'\nspaces = {{ object = 'translate({x}, 0, 0)' }}\n")
    };
    let shot = format!("dice = 1\nsurface = 'own.sl'\n{}{}", object(-1), object(1));
    let sandbox = Sandbox::with(&[("two.toml", &shot), ("own.sl", own)]);
    let picture = drawn(&sandbox, &format!("two.toml {FROM_ABOVE}"));
    for column in [4, 20] {
        assert_near(linear(picture[(column, 16)][0]), 4.5 / 16.0, 0.01);
    }
}

#[test]
fn alike_objects_keep_what_their_displacements_hand_on() {
    let placed = "displacement placed(output float where = 0) {
        where = xcomp(transform(\"object\", \"world\", point (0, 0, 0)));
    }";
    let asks = "surface asks() { float x = 0; displacement(\"where\", x); Ci = 0.5 + x / 4; }";
    let object = |x| {
        format!("[[objects]]\nname = 'at {x}'\nspaces = {{ object = 'translate({x}, 0, 0)' }}\n")
    };
    let shared = "dice = 1\nshader = 'placed.sl'\nsurface = 'asks.sl'";
    let shot = format!("{shared}\n{}{}", object(-1), object(1));
    let sandbox = Sandbox::with(&[
        ("two.toml", &shot),
        ("placed.sl", placed),
        ("asks.sl", asks),
    ]);
    let picture = drawn(&sandbox, &format!("two.toml {FROM_ABOVE}"));
    assert_near(linear(picture[(4, 16)][0]), 0.25, 0.01);
    assert_near(linear(picture[(20, 16)][0]), 0.75, 0.01);
}

#[test]
fn a_long_shader_colours_all_that_shows() {
    // The sum is 1 everywhere, but takes hundreds of operations. So hidden parts are skipped.
    let long = |derivative| {
        format!(
            "surface long() {{
                float sum = 0; uniform float i;
                for (i = 1; i <= 128; i += 1) sum += step(-9, sin(i * ycomp(P)) {derivative}) / 128;
                Ci = sum;
            }}"
        )
    };
    for derivative in ["", "+ abs(Du(ycomp(P)))"] {
        let sandbox = Sandbox::with(&[("long.sl", &long(derivative))]);
        let view = "--eye 0,0,4 --target 0,0,0 --size 32x32 --samples 1 --background transparent";
        sandbox.exits(0, &format!("run long.sl sphere --dice 16 {view} -o a.png"));
        let picture = sandbox.picture("a.png");
        assert!(
            picture
                .pixels()
                .all(|pixel| pixel[3] == 0 || pixel.0 == [255; 4])
        );
        assert_eq!(picture[(16, 16)][3], 255);
    }
}

#[test]
fn orbit_turns_round_the_mesh_and_rises_above_it() {
    let sandbox = Sandbox::with(&[("place.sl", PLACE)]);
    // The middle of the picture shows the point of the sphere that faces the eye.
    for (orbit, x, z) in [("0,0", 0.0, 1.0), ("90,0", 1.0, 0.0), ("180,60", 0.0, -0.5)] {
        let flags = format!("place.sl sphere --dice 8 --orbit {orbit} --size 33x33 --samples 1");
        let middle = drawn(&sandbox, &flags)[(16, 16)];
        assert_near(2.0 * linear(middle[0]) - 1.0, x, 0.04);
        assert_near(2.0 * linear(middle[1]) - 1.0, z, 0.04);
    }
}

#[test]
fn an_orbit_beside_an_eye_gets_a_note_and_no_warning() {
    Sandbox::with(&[]).says(
        0,
        "run waves --dice 2 --eye 1,2,3 --orbit 10,20 --size 8x8 --strict",
        "note: `orbit` has no effect",
    );
}

#[test]
fn zoom_magnifies_by_its_factor() {
    let sandbox = Sandbox::with(&[("place.sl", PLACE)]);
    for (zoom, side) in [(0.5, 8), (1.5, 24)] {
        let flags =
            format!("place.sl --dice 1 {FROM_ABOVE} --background transparent --zoom {zoom}");
        let picture = drawn(&sandbox, &flags);
        assert_eq!(
            picture.pixels().filter(|pixel| pixel[3] == 255).count(),
            side * side
        );
    }
}

#[test]
fn show_paints_normals_and_outputs() {
    let outputs =
        "displacement outputs(output varying float ramp = 0; output varying color tint = 0;
                   output varying vector flow = 0) {
        ramp = 5 * step(0, xcomp(P)); tint = color (1, 0, 0); flow = vector (-4, 0, 4);
    }";
    let sandbox = Sandbox::with(&[("outputs.sl", outputs)]);
    let shown = |what: &str| {
        drawn(
            &sandbox,
            &format!("outputs.sl --dice 8 {FROM_ABOVE} --show {what}"),
        )
    };
    let is_near =
        |pixel: image::Rgba<u8>, wanted: [u8; 3]| (0..3).all(|k| pixel[k].abs_diff(wanted[k]) <= 1);
    assert!(is_near(shown("normals")[(16, 16)], [128, 255, 128]));
    assert!(is_near(shown("tint")[(16, 16)], [255, 0, 0]));
    assert!(is_near(shown("flow")[(16, 16)], [0, 128, 255]));
    let ramp = shown("ramp");
    assert!(is_near(ramp[(10, 16)], [13, 13, 64]) && is_near(ramp[(21, 16)], [255, 250, 179]));
    sandbox.says(
        2,
        "run outputs.sl --dice 1 --size 8x8 --show rump",
        "did you mean `ramp`",
    );
}

#[test]
fn show_paints_a_variable_of_the_surface() {
    let right = "surface right() { float side = 7 * step(0, xcomp(P)); Ci = side; }";
    let sandbox = Sandbox::with(&[("right.sl", right)]);
    let picture = drawn(
        &sandbox,
        &format!("right.sl --dice 8 {FROM_ABOVE} --show side"),
    );
    assert_eq!([10, 21].map(|column| picture[(column, 16)][0]), [13, 255]);
}

#[test]
fn show_brightens_with_the_displacement_and_marks_faults() {
    let sandbox = Sandbox::with(&[
        (
            "tilt.sl",
            "displacement tilt() { P += N * 0.01 * xcomp(P); }",
        ),
        (
            "fold.sl",
            "displacement fold() { P = point (abs(xcomp(P)), -0.01 * xcomp(P), zcomp(P)); }",
        ),
        (
            "lost.sl",
            "displacement lost() { P += N * 0.001 / step(0, xcomp(P)); }",
        ),
    ]);
    let shown = |shader: &str, what: &str| {
        drawn(
            &sandbox,
            &format!("{shader} --dice 8 {FROM_ABOVE} --show {what}"),
        )
    };
    let tilt = shown("tilt.sl", "displacement");
    assert!(
        (9..23)
            .map(|column| tilt[(column, 16)][0])
            .is_sorted_by(|a, b| a < b)
    );
    assert_eq!(shown("fold.sl", "folds")[(20, 16)].0, [255, 0, 0, 255]);
    let lost = shown("lost.sl", "non-finite");
    assert_eq!(lost[(11, 16)].0, [255, 0, 255, 255]);
    assert_eq!(lost[(22, 16)][0], lost[(22, 16)][1]);
}

#[test]
fn show_marks_the_triangles_that_cross() {
    // The left half swings over, and comes down through the right half at x = 0.6.
    let through = "displacement through() {
        float x = xcomp(P);
        if (x < 0) P = point (-x, min(-x, 0.6 + x), zcomp(P));
    }";
    let sandbox = Sandbox::with(&[("through.sl", through)]);
    let picture = drawn(
        &sandbox,
        &format!("through.sl --dice 16 {FROM_ABOVE} --show intersections"),
    );
    let is_red = |column| picture[(column, 16)][0] > 200 && picture[(column, 16)][1] < 100;
    assert_eq!([17, 20, 23].map(is_red), [false, true, false]);
}

#[test]
fn show_gives_each_triangle_of_the_dicing_a_colour() {
    let sandbox = Sandbox::with(&[("place.sl", PLACE)]);
    let flags = format!("place.sl --dice 3 {FROM_ABOVE} --background transparent --show dicing");
    let picture = drawn(&sandbox, &flags);
    let covered = picture.pixels().filter(|pixel| pixel[3] == 255);
    let colors: std::collections::BTreeSet<_> = covered.map(|pixel| pixel.0).collect();
    assert_eq!(colors.len(), 2 * 3 * 3);
}

#[test]
fn the_legend_runs_through_the_range_and_can_be_left_out() {
    let tilt = "displacement tilt(float Km = 0.01) { P += N * Km * xcomp(P); }";
    let bare = "shader = 'tilt.sl'\nlegend = false";
    let sandbox = Sandbox::with(&[("tilt.sl", tilt), ("bare.toml", bare)]);
    let view = "--dice 2 --zoom 0.1 --size 150x100 --samples 1 --background 0 --show displacement";
    let picture = drawn(&sandbox, &format!("tilt.sl {view}"));
    let bar = (10..140).step_by(10).map(|column| picture[(column, 75)][0]);
    assert!(bar.is_sorted_by(|a, b| a < b));
    let numbers =
        |picture: &RgbaImage| image::imageops::crop_imm(picture, 0, 80, 150, 20).to_image();
    assert!(numbers(&picture) != numbers(&drawn(&sandbox, &format!("tilt.sl -p Km=0.02 {view}"))));
    let bare = drawn(&sandbox, &format!("bare.toml {view}"));
    assert!(bare == drawn(&sandbox, &format!("tilt.sl --legend=false {view}")));
    assert!(
        numbers(&bare)
            .pixels()
            .all(|pixel| pixel.0 == [0, 0, 0, 255])
    );
}
