use std::f64::consts::TAU;

use glam::Vec3;
use gltf::animation::util::ReadOutputs;

use super::glb::Glb;
use crate::sandbox::{Sandbox, assert_near};

/// Water that circles once in two seconds, in a wave 20 long.
const SWELL: &str = "displacement swell(output varying float came_from = 0) {
    float phase = 2 * PI * (P[0] / 20 - time / 2);
    came_from = P[0];
    P += vector(2 * cos(phase), 2 * sin(phase), 0);
    N = calculatenormal(P);
}";

fn circling(x: f64, time: f64) -> [f64; 2] {
    let phase = TAU * (x / 20.0 - time / 2.0);
    [2.0 * phase.cos(), 2.0 * phase.sin()]
}

#[test]
fn a_tiled_ocean_repeats_and_with_a_spacing_two_dicings_agree() {
    let sandbox = Sandbox::with(&[]);
    let [coarse, fine] = [8, 16].map(|dice| {
        sandbox.exits(
            0,
            &format!(
                "run ocean plane:80 -p tile=40 -p spacing=2 --time 3 --dice {dice} -o sea.csv"
            ),
        );
        sandbox.table("sea.csv")
    });
    let place = |s: f64, t: f64| {
        let row = fine
            .iter()
            .find(|row| row["s"] == s && row["t"] == t)
            .unwrap();
        ["P.x", "P.y", "P.z"].map(|axis| row[axis])
    };
    assert!(coarse.iter().any(|row| row["P.y"] > 0.2));
    for row in &coarse {
        assert_eq!(
            place(row["s"], row["t"]),
            ["P.x", "P.y", "P.z"].map(|axis| row[axis])
        );
        let [x, y, z] = place(row["s"] % 0.5, row["t"] % 0.5);
        assert_eq!(y, row["P.y"]);
        assert_near(row["P.x"] - x, 40.0 * (2.0 * row["s"]).floor(), 1e-4);
        assert_near(row["P.z"] - z, -40.0 * (2.0 * row["t"]).floor(), 1e-4);
    }
}

#[test]
fn a_table_with_no_y_gets_the_water_that_ends_up_over_each_place() {
    let sandbox = Sandbox::with(&[
        ("swell.sl", SWELL),
        ("boats.csv", "x,z\n0,1\n3,1\n7,-4\n12,0\n"),
    ]);
    sandbox.exits(
        0,
        "run swell.sl boats.csv --at-xz --frames 2 --fps 2 --strict -o at.#.csv",
    );
    for (name, time) in [("at.1.csv", 0.0), ("at.2.csv", 0.5)] {
        for (row, x) in sandbox.table(name).iter().zip([0.0, 3.0, 7.0, 12.0]) {
            let [sideways, up] = circling(row["came_from"], time);
            assert_near(row["P.x"], x, 1e-4);
            assert_near(row["came_from"] + sideways, x, 1e-4);
            assert_near(row["P.y"], up, 1e-4);
        }
    }
    sandbox.says(2, "run swell.sl plane --at-xz -o at.csv", "table of points");
}

#[test]
fn an_object_can_ask_for_the_surface_over_its_own_table() {
    let shot = r#"
        shader = "swell.sl"
        output = "at.csv"
        objects = [{ name = "boats", mesh = "boats.csv", at_xz = true }]"#;
    let sandbox = Sandbox::with(&[
        ("swell.sl", SWELL),
        ("boats.csv", "x,z\n0,1\n3,1\n"),
        ("shot.toml", shot),
    ]);
    sandbox.exits(0, "run shot.toml");
    let rows = sandbox.table("at.csv");
    assert_near(rows[0]["P.x"], 0.0, 1e-4);
    assert_near(rows[1]["P.x"], 3.0, 1e-4);
}

#[test]
fn named_bones_follow_the_water_and_close_the_loop() {
    let mut table = String::from("name,x,z\n");
    for (x, z) in (-10..=10).flat_map(|x| [(x, -10), (x, 10)]) {
        table += &format!("at {x} {z},{x},{z}\n");
    }
    let sandbox = Sandbox::with(&[("swell.sl", SWELL), ("rig.csv", &table)]);
    sandbox.exits(0, "run swell.sl plane:20 --dice 40 --frames 4 --fps 2 --bones rig.csv -o sea.glb --report report.json");
    // Between two bones, a chord stands in for 18 degrees of the circle.
    let error = sandbox.json("report.json")["skins"][0]["error"]
        .as_f64()
        .unwrap();
    assert_near(error, 2.0 * (1.0 - (TAU / 40.0).cos()), 1e-4);

    let glb = Glb::read(&sandbox, "sea.glb");
    assert!(
        glb.part("")
            .positions
            .iter()
            .all(|position| position.y == 0.0)
    );
    let mut channels = glb.0.animations().next().unwrap().channels();
    let channel = channels
        .find(|channel| channel.target().node().name() == Some("at 3 10"))
        .unwrap();
    let Some(ReadOutputs::Translations(keys)) = channel.reader(|_| glb.data()).read_outputs()
    else {
        panic!("the bone does more than move");
    };
    assert_eq!(keys.len(), 5);
    for (key, number) in keys.zip(0..) {
        let [sideways, up] = circling(3.0, f64::from(number) / 2.0);
        assert!(Vec3::from(key).distance(Vec3::new(3.0 + sideways as f32, up as f32, 10.0)) < 1e-4);
    }
}

#[test]
fn a_skin_is_diced_for_roblox_and_needs_an_animation() {
    let sandbox = Sandbox::with(&[("swell.sl", SWELL)]);
    sandbox.exits(
        0,
        "run swell.sl plane:40 --frames 2 --bones 24x24 -o sea.glb",
    );
    assert!((15_000..=20_000).contains(&Glb::read(&sandbox, "sea.glb").part("").triangles.len()));
    sandbox.says(
        2,
        "run swell.sl --bones 4x4 -o still.glb",
        "several `frames`",
    );
}
