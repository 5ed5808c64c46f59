//! Pictures, against what the optics say.

use crate::sandbox::{Sandbox, assert_near};

const STILL: &str = "displacement still() {}";
const FROM_ABOVE: &str = "--eye 0,2,0 --target 0,0,0 --fov 90 --size 64x64";

fn srgb(linear: f64) -> f64 {
    255.0 * (1.055 * linear.powf(1.0 / 2.4) - 0.055)
}

#[test]
fn a_matte_plane_follows_the_cosine_law_and_covers_its_share() {
    let sandbox = Sandbox::with(&[("still.sl", STILL)]);
    let look = "--surface matte -s Kd=1 --color 0.5 --light \"distantlight from=3,4,0 to=0,0,0\" --background transparent";
    sandbox.exits(0, &format!("run still.sl {FROM_ABOVE} {look} -o a.png"));
    let picture = sandbox.picture("a.png");
    assert_near(picture[(32, 32)][0].into(), srgb(0.5 * 0.8), 1.0);
    assert_eq!(
        [255, 0].map(|alpha| picture.pixels().filter(|pixel| pixel[3] == alpha).count()),
        [32 * 32, 3 * 32 * 32]
    );
}

#[test]
fn a_wall_casts_a_shadow_as_long_as_it_is_high() {
    let wall =
        "displacement wall() { P += N * 0.5 * step(0.75, xcomp(P)); N = calculatenormal(P); }";
    let sandbox = Sandbox::with(&[("wall.sl", wall)]);
    let look = "--surface matte --light \"distantlight from=1,1,0 to=0,0,0\"";
    for (flag, is_dark) in [("", [false, true]), ("--no-shadows", [false, false])] {
        sandbox.exits(
            0,
            &format!("run wall.sl {FROM_ABOVE} {look} {flag} -o a.png"),
        );
        // The shadow ends at x = 0.25, in column 36.
        assert_eq!(
            [33, 39].map(|column| sandbox.picture("a.png")[(column, 32)][0] < 20),
            is_dark
        );
    }
}

#[test]
fn a_surface_reads_what_the_displacement_put_out() {
    let foamy = "displacement foamy(output varying float foam = 0) { foam = step(0, xcomp(P)); }";
    let surface =
        "surface white() { float foam = 0; displacement(\"foam\", foam); Ci = 0.2 * foam; }";
    let sandbox = Sandbox::with(&[("foamy.sl", foamy), ("white.sl", surface)]);
    sandbox.exits(
        0,
        &format!("run foamy.sl {FROM_ABOVE} --surface white.sl -o a.png"),
    );
    assert_eq!(sandbox.picture("a.png")[(24, 32)][1], 0);
    assert_near(sandbox.picture("a.png")[(40, 32)][1].into(), srgb(0.2), 1.0);
}

#[test]
fn a_sea_to_the_horizon_has_no_cracks() {
    let sandbox = Sandbox::with(&[]);
    let camera = "--eye 0,12,0 --target 0,12,-100 --size 160x90 --background transparent";
    sandbox.exits(0, &format!("run ocean plane:40000 {camera} -o a.png"));
    for (_, row, pixel) in sandbox
        .picture("a.png")
        .enumerate_pixels()
        .filter(|(_, row, _)| row.abs_diff(45) > 1)
    {
        assert_eq!(pixel[3], if row > 45 { 255 } else { 0 }, "row {row}");
    }
}

#[test]
fn only_waves_that_overturn_are_reported_as_folded() {
    let sandbox = Sandbox::with(&[]);
    let view = "plane:40000 --eye 0,9,0 --target 70,-5,-70 --size 320x180 --report a.json";
    // A Gerstner wave folds if its steepness is more than 1.
    for (steepness, folds) in [(0.8, false), (1.2, true)] {
        sandbox.exits(
            0,
            &format!("run gerstner {view} -p waves=2,1,{steepness} -p wavelengths=11"),
        );
        assert_eq!(sandbox.json("a.json")["folded"] != 0, folds, "{steepness}");
    }
}
