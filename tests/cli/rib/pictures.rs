use crate::sandbox::{PROJECT, Sandbox, assert_near};

/// Fills the square from (0, 0) to (1, 1), two units from the camera.
const SQUARE: &str = "Patch \"bilinear\" \"P\" [0 0 2  1 0 2  0 1 2  1 1 2]";

fn draw(options: &str, world: &str) -> image::RgbaImage {
    let text = format!(
        "Format 16 16 1 PixelFilter \"box\" 1 1 Quantize \"rgba\" 255 0 255 0 {options}
         WorldBegin Surface \"constant\" {world} WorldEnd"
    );
    let sandbox = Sandbox::with(&[("a.rib", &text)]);
    sandbox.exits(0, "run a.rib --strict -o a.png");
    sandbox.picture("a.png")
}

/// The first and the last column and row that are bright.
fn lit(picture: &image::RgbaImage) -> [u32; 4] {
    let bright = picture.enumerate_pixels().filter(|pixel| pixel.2[0] > 127);
    bright.fold(
        [u32::MAX, 0, u32::MAX, 0],
        |[left, right, top, bottom], (x, y, _)| {
            [left.min(x), right.max(x), top.min(y), bottom.max(y)]
        },
    )
}

/// In the middle of the square.
fn red(options: &str, world: &str) -> f64 {
    draw(options, &format!("{world} {SQUARE}"))[(12, 4)][0].into()
}

#[test]
fn scenes_match_the_pictures_of_aqsis() {
    let sandbox = Sandbox::with(&[]);
    sandbox.copy("tests/rib");
    let names = [
        "bezier",
        "catmull-rom",
        "nurbs",
        "orientation",
        "pond",
        "quadrics",
        "spaces",
        "subdivision",
    ];
    for name in names {
        sandbox.exits(
            0,
            &format!("run tests/rib/{name}.rib --size 384x288 -o a.png"),
        );
        let drawn = sandbox.picture("a.png");
        let expected = image::open(format!("{PROJECT}/tests/rib/{name}.png")).unwrap();
        let mut difference = 0.0;
        let mut light = 0.0;
        for (x, y, pixel) in expected.into_rgb8().enumerate_pixels() {
            for channel in 0..3 {
                let block = (0..16).map(|at| drawn[(4 * x + at % 4, 4 * y + at / 4)][channel]);
                let mean = block.map(f64::from).sum::<f64>() / 16.0;
                difference += (mean - f64::from(pixel[channel])).abs();
                light += f64::from(pixel[channel]);
            }
        }
        assert!(difference < 0.08 * light, "{name}: {}", difference / light);
    }
}

#[test]
fn the_camera_puts_things_where_the_specification_says() {
    for (options, expected) in [
        ("", [8, 15, 0, 7]),
        ("Projection \"perspective\"", [8, 11, 4, 7]),
        ("ScreenWindow 0 4 -3 1", [0, 3, 0, 3]),
        ("ScreenWindow 1 -1 -1 1", [0, 7, 0, 7]),
        (
            "Scale 0.5 0.25 1 Projection \"orthographic\"",
            [8, 11, 6, 7],
        ),
        ("CropWindow 0.25 0.75 0.25 1", [4, 7, 0, 3]),
        ("Format 32 16 1", [16, 23, 0, 7]),
        ("Format 16 32 1", [8, 15, 8, 15]),
    ] {
        assert_eq!(lit(&draw(options, SQUARE)), expected, "{options}");
    }
    assert_eq!(red("Clipping 1 1.5", ""), 0.0);
    assert_eq!(red("Clipping 2.5 3", ""), 0.0);
}

#[test]
fn pixels_have_no_curve_unless_the_scene_has_a_gamma() {
    assert_near(red("", "Color 0.25 0 0"), 64.0, 1.0);
    assert_near(red("Exposure 1 2", "Color 0.25 0 0"), 128.0, 1.0);
    assert_near(red("Exposure 2 1", "Color 0.25 0 0"), 128.0, 1.0);
}

#[test]
fn attributes_and_shaders_of_every_kind_show() {
    let lights = "Surface \"matte\" LightSource \"ambientlight\" 1 \"intensity\" 0.2 \
        LightSource \"pointlight\" 2 \"intensity\" 1.6 \"from\" [0.5625 0.4375 0]";
    assert_near(red("", lights), 0.6 * 255.0, 1.5);
    assert_near(
        red("", &format!("{lights} Illuminate 1 0")),
        0.4 * 255.0,
        1.5,
    );
    assert_near(red("", "Opacity 0.4 0.4 0.4"), 0.4 * 255.0, 1.0);
    // The square's normal points away from the camera.
    assert_eq!(red("", "Sides 1"), 0.0);
    assert_eq!(red("", "Sides 1 ReverseOrientation"), 255.0);
    assert_near(
        red("Clipping 1 5", "Atmosphere \"depthcue\""),
        0.75 * 255.0,
        1.5,
    );
    let backed = draw("Imager \"background\" \"background\" [0 0 1]", SQUARE);
    assert_eq!(backed[(2, 12)].0, [0, 0, 255, 255]);
    let with_alpha = draw("Display \"a\" \"file\" \"rgba\"", SQUARE);
    assert_eq!([with_alpha[(2, 12)][3], with_alpha[(12, 4)][3]], [0, 255]);
}

#[test]
fn t_falls_from_the_top_of_a_map_that_stands_in_for_a_tex() {
    let scene = format!(
        "Format 16 16 1 WorldBegin LightSource \"ambientlight\" 1
         Surface \"paintedplastic\" \"texturename\" \"map.tex\" {SQUARE} WorldEnd"
    );
    let sandbox = Sandbox::with(&[("a.rib", &scene)]);
    let white_on_top = |_, y| image::Rgb([if y < 8 { 255_u8 } else { 0 }; 3]);
    let map = image::RgbImage::from_fn(16, 16, white_on_top);
    map.save(sandbox.path("map.png")).unwrap();
    sandbox.exits(0, "run a.rib -o a.png");
    // `t` is 0 at the square's lower edge.
    let picture = sandbox.picture("a.png");
    assert!(picture[(12, 6)][0] > 200 && picture[(12, 2)][0] < 50);
}
