//! `rumple test`.

use crate::sandbox::{LIFT, Sandbox};

const WAVE: &str = r#"#include "height.h"
displacement wave(float Km = 0.1; output varying float mask = 0) {
    mask = s;
    P += normalize(N) * Km * height(P);
    N = calculatenormal(P);
}"#;
const SHOT: &str = "shader = 'wave.sl'\ndice = 16\n";

fn recorded(shot: &str) -> Sandbox {
    let header = "float height(point p) { return noise(p * 3); }";
    let sandbox = Sandbox::with(&[("wave.sl", WAVE), ("height.h", header), ("wave.toml", shot)]);
    sandbox.says(1, "test", "there is no reference wave.ref");
    sandbox.says(0, "test --update", "wrote wave.ref");
    sandbox
}

#[test]
fn every_real_change_fails_and_is_named() {
    let sandbox = recorded(SHOT);
    let reference = sandbox.read("wave.ref");
    for (from, to, message) in [
        ("Km *", "Km * 1.01 *", "`P` differs at 289 of 289 vertices"),
        (
            "mask = s;",
            "mask = s; if (s == 1 && t == 0) P += 0.001;",
            "`P` differs at 1 of 289 vertices",
        ),
        (
            "mask = s;",
            "mask = s; if (s == 1 && t == 0) mask = 3;",
            "s, t = (1, 0)\n  was 1, now 3",
        ),
        ("N = calculatenormal(P);", "", "`N` differs"),
        (
            "mask = s",
            "mask = s * 1.01",
            "`mask` differs at 272 of 289",
        ),
        ("mask", "veil", "`mask` is gone\n`veil` is new"),
        (
            "mask = s;",
            "mask = s; P += (s - s) / (s - s);",
            "`P` or `N` is not finite",
        ),
        (
            "mask = s",
            "mask = s / s",
            "`mask` is not finite at 17 vertices",
        ),
        ("mask = s", "mask = ", "wave.sl:3"),
    ] {
        sandbox.write("wave.sl", WAVE.replace(from, to));
        sandbox.says(1, "test", message);
    }
    assert_eq!(sandbox.read("wave.ref"), reference);
}

#[test]
fn reordered_arithmetic_passes_unless_the_shot_is_exact() {
    for (settings, status) in [("", 0), ("[test]\ntolerance = 0", 1)] {
        let sandbox = recorded(&format!("{SHOT}{settings}"));
        sandbox.exits(0, "RUMPLE_SIMD=baseline test --threads 1");
        sandbox.write(
            "wave.sl",
            WAVE.replace("Km * height(P)", "(height(P) * 7 + 1 - 1) * Km / 7"),
        );
        sandbox.exits(status, "test");
    }
}

#[test]
fn a_change_cannot_hide_behind_a_huge_value_or_between_frames() {
    let spike = "displacement spike(float k = 1; output float o = 0) { o = k * s / max(t, 1e-6); }";
    let sandbox = Sandbox::with(&[
        ("a.sl", spike),
        (
            "a.toml",
            "shader = 'a.sl'\nframes = 20\nparams.k = { 1 = 1, 3 = 2, 5 = 1 }",
        ),
    ]);
    sandbox.exits(0, "test --update");
    sandbox.write("a.sl", spike.replace("k * s", "(t > 0 ? 1.01 : 1) * k * s"));
    sandbox.exits(1, "test");
    sandbox.write("a.sl", spike);
    sandbox.write("a.toml", sandbox.text("a.toml").replace("3 = 2", "3 = 4"));
    sandbox.says(1, "test", "frame 3: `o` differs");
}

#[test]
fn nothing_is_passed_over_in_silence() {
    let sandbox = recorded(SHOT);
    sandbox.write("lift.sl", LIFT);
    sandbox.says(0, "test", "no shot runs 1 shader here");
    sandbox.write("far.toml", "shader = 'lift.sl'\nmesh = 'plane:1e6'");
    sandbox.says(0, "test --update", "a change of 1% may pass");
    sandbox.write("typo.toml", "shadr = 'lift.sl'");
    sandbox.says(2, "test", "did you mean `shader`?");
    sandbox.write("lift.sl.toml", "shader = 'lift.sl'");
    sandbox.says(
        2,
        "test lift.sl lift.sl.toml --update",
        "would share this reference",
    );
}

#[test]
fn an_update_says_what_changed_and_leaves_what_passes() {
    let sandbox = recorded(SHOT);
    sandbox.says(0, "test --update", "1 passed; 0 failed; in");
    sandbox.write("wave.toml", SHOT.replace("16", "8"));
    sandbox.says(
        0,
        "test --update",
        "had 289 vertices and 512 triangles, and now has 81 vertices",
    );
    sandbox.exits(0, "test");
    let reference = sandbox.read("wave.ref");
    sandbox.write("wave.toml", format!("{SHOT}[test]\nclosed = true"));
    sandbox.says(1, "test --update", "64 open edges");
    assert_eq!(sandbox.read("wave.ref"), reference);
}

#[test]
fn a_damaged_or_newer_reference_is_refused_until_an_update() {
    let sandbox = recorded(SHOT);
    let whole = sandbox.read("wave.ref");
    let changed = |at: usize| {
        whole
            .iter()
            .enumerate()
            .map(|(index, byte)| byte ^ (2 * u8::from(index == at)))
            .collect()
    };
    let newer: Vec<u8> = changed("rumple reference\0".len());
    let cut = whole[..whole.len() - 1].to_vec();
    for (bytes, message) in [
        (Vec::new(), "damaged"),
        (cut, "damaged"),
        (changed(900), "damaged"),
        (newer, "format 3"),
    ] {
        sandbox.write("wave.ref", &bytes);
        sandbox.says(2, "test", message);
        assert_eq!(sandbox.read("wave.ref"), bytes);
    }
    sandbox.exits(0, "test --update");
    assert_eq!(sandbox.read("wave.ref"), whole);
}

/// Never record these again: they stand for the references that users hold.
#[test]
fn references_of_format_1_still_pass() {
    let sandbox = Sandbox::with(&[]);
    sandbox.copy("tests/fixtures/format-1");
    sandbox.says(0, "test", "3 passed");
    sandbox.says(1, "test -D GAIN=1.01", "0 passed; 3 failed");
}

#[test]
fn assertions_need_no_reference() {
    let twist = "displacement twist() { P += vector(0.5 * sin(9 * xcomp(P)), 0, 0); }";
    let bob = "displacement bob() { P += N * sin(2 * PI * time); }";
    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("twist.sl", twist), ("bob.sl", bob)]);
    for (shot, assertion, status, message) in [
        (
            "shader = 'lift.sl'\nmesh = 'cube'",
            "closed = true\nno_folds = true",
            0,
            "ok",
        ),
        ("shader = 'lift.sl'", "closed = true", 1, "not closed"),
        ("shader = 'twist.sl'", "no_folds = true", 1, "folded"),
        (
            "shader = 'lift.sl'\nmesh = 'sphere'",
            "displacement = [1, 1]",
            0,
            "ok",
        ),
        (
            "shader = 'bob.sl'\nframes = 24",
            "displacement = [-1, 0.99]",
            1,
            "frame 7: the displacement is outside",
        ),
        ("shader = 'bob.sl'\nframes = 24", "loops = true", 0, "ok"),
        (
            "shader = 'bob.sl'\nframes = 23",
            "loops = true",
            1,
            "does not loop",
        ),
        ("shader = 'bob.sl'", "loops = true", 2, "several `frames`"),
        ("shader = 'bob.sl'", "frames = [2]", 2, "not among"),
        (
            "shader = 'lift.sl'",
            "points = [{ at = [1, 0, 1], expect = { P = [1, 1, 1], N = [0, 1, 0] } }]",
            0,
            "ok",
        ),
        (
            "shader = 'bob.sl'\nframes = 9",
            "points = [{ st = [0, 0], frame = 3, expect.displacement = 0.5 }]",
            0,
            "ok",
        ),
        (
            "shader = 'lift.sl'",
            "points = [{ st = [0, 0], expect.displacement = 2 }]",
            1,
            "`displacement` is 1, not",
        ),
        (
            "shader = 'lift.sl'",
            "points = [{ st = [0, 0], expect.foam = 2 }]",
            2,
            "shot.toml:5: there is no `foam`",
        ),
    ] {
        sandbox.write(
            "shot.toml",
            format!("{shot}\ndice = 16\n[test]\nreference = false\n{assertion}"),
        );
        sandbox.says(status, "test shot.toml", message);
    }
}

#[test]
fn a_picture_sees_a_change_of_colour() {
    let sandbox = recorded(&format!(
        "{SHOT}color = 0.5\n[test]\npicture = true\nsize = '64x36'"
    ));
    sandbox.write(
        "wave.toml",
        sandbox.text("wave.toml").replace("0.5", "0.505"),
    );
    sandbox.says(1, "test", "the picture differs");
    sandbox.write(
        "wave.toml",
        sandbox.text("wave.toml") + "\npicture_tolerance = 2",
    );
    sandbox.exits(0, "test");
}

#[test]
fn a_bare_folder_of_shaders_is_a_suite() {
    let light = "light lamp() { Cl = 1; }";
    let sandbox = Sandbox::with(&[
        ("a/lift.sl", LIFT),
        ("b/lift.sl", LIFT),
        ("lamp.sl", light),
        ("Cargo.toml", "[package]"),
    ]);
    sandbox.says(0, "test --update", "2 recorded; 1 skipped");
    sandbox.write("b/lift.sl", LIFT.replace("= 1", "= 1.01"));
    sandbox.says(1, "test", "test b/lift.sl ... FAILED");
    sandbox.says(0, "test --filter a/", "1 passed; 0 failed; 2 filtered out");
    sandbox.says(2, "test --filter nothing", "no tests");
    std::fs::remove_file(sandbox.path("b/lift.sl")).unwrap();
    sandbox.says(0, "test", "no test uses b");
    sandbox.says(2, "test b", "no tests");
}

#[test]
fn reports_keep_names_and_messages_as_text() {
    let sandbox = recorded(SHOT);
    sandbox.write("wave.sl", WAVE.replace("Km *", "2 * Km *"));
    sandbox.write("a&'b.toml", "shader = 'broken.sl'");
    sandbox.write(
        "broken.sl",
        "displacement broken() { P = <script>\u{1}]]>; }",
    );
    sandbox.exits(1, "test --junit report.xml");
    let (page, xml) = (
        sandbox.text("rumple-report.html"),
        sandbox.text("report.xml"),
    );
    assert_eq!(page.matches("src=\"data:image/png;base64,").count(), 3);
    for report in [&page, &xml] {
        assert!(
            report.contains("&lt;script&gt;")
                && report.contains("a&amp;")
                && !report.contains("<script")
        );
        assert!(!report.contains(['\u{1}', '\u{1b}']));
    }
    assert_eq!(xml.matches("<failure ").count(), 2);
}
