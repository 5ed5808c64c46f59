//! Frames.

use crate::sandbox::{LIFT, Sandbox, assert_near};

#[test]
fn values_move_between_their_keys() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT)]);
    // At a quarter of the way, 3t² - 2t³ is 5/32.
    for (setting, at_frame_2) in [
        ("params.Km = '1..5'", 2.0),
        ("params.Km = { 1 = 0, 3 = 1 }", 0.5),
        ("params.Km = { 1 = 0, 5 = 32, ease = true }", 5.0),
        (
            "spaces.object = { 1 = 'translate(0,0,0)', 5 = 'translate(0,8,0)' }",
            3.0,
        ),
    ] {
        sandbox.write(
            "shot.toml",
            format!("shader = 'lift.sl'\ndice = 1\nframes = 5\n{setting}"),
        );
        sandbox.exits(0, "run shot.toml -o out/frame.##.csv");
        assert_near(
            sandbox.table("out/frame.02.csv")[0]["P.y"],
            at_frame_2,
            1e-6,
        );
    }
}

#[test]
fn time_follows_the_frame_rate() {
    let sandbox = Sandbox::with(&[(
        "clock.sl",
        "displacement clock(output float now = 0) { now = time; }",
    )]);
    sandbox.exits(
        0,
        "run clock.sl --dice 1 --time 10 --fps 4 --frames 3..4 -o #.csv",
    );
    assert_eq!(
        ["3.csv", "4.csv"].map(|name| sandbox.table(name)[0]["now"]),
        [10.5, 10.75]
    );
}

#[test]
fn a_part_has_the_bytes_of_the_whole_on_any_machine() {
    let sandbox = Sandbox::with(&[]);
    let shot = "run waves sphere -p sfreq=1..4 --frames 4 --size 96x64";
    sandbox.exits(0, &format!("{shot} -o whole#.exr"));
    for set in ["baseline", "sse4.2", "avx2"] {
        sandbox.exits(
            0,
            &format!("RUMPLE_SIMD={set} {shot} --part 3 --threads 3 -o part#.exr"),
        );
        assert!(
            sandbox.read("whole3.exr") == sandbox.read("part3.exr"),
            "{set}"
        );
    }
    assert!(sandbox.read("whole3.exr") != sandbox.read("whole4.exr"));
}

#[test]
fn the_frame_that_flashes_is_named() {
    let flash = "displacement flash() { P += N * (s - s) / (time - 1); }";
    let sandbox = Sandbox::with(&[("flash.sl", flash)]);
    sandbox.says(
        0,
        "run flash.sl --dice 2 --frames 3 --fps 1 -o a.glb --report a.json",
        "frame 2: ",
    );
    assert_eq!(
        [0, 1, 2].map(
            |frame| sandbox.json("a.json")["frames"][frame]["non_finite"]
                .as_u64()
                .unwrap()
        ),
        [0, 9, 0]
    );
}
