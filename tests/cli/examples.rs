//! The project's examples are a suite. After a change that is meant, `cargo run -- test examples --update`.

use std::f64::consts::PI;

use crate::sandbox::{Sandbox, assert_near};

#[test]
fn the_examples_match_their_references() {
    let sandbox = Sandbox::with(&[]);
    sandbox.copy("examples");
    let said = sandbox.exits(0, "test examples");
    assert!(!said.contains("no test uses"), "{said}");
}

#[test]
fn every_built_in_displacement_is_sound_with_its_defaults() {
    let sandbox = Sandbox::with(&[]);
    let shaders: Vec<serde_json::Value> =
        serde_json::from_str(&sandbox.exits(0, "info --json")).unwrap();
    for shader in shaders
        .iter()
        .filter(|shader| shader["kind"] == "displacement")
    {
        let name = shader["name"].as_str().unwrap();
        sandbox.exits(
            0,
            &format!("run {name} --dice 48 --time 1 --strict -o out.ply --report report.json"),
        );
        let report = sandbox.json("report.json");
        assert_eq!([&report["folded"], &report["non_finite"]], [0, 0], "{name}");
        assert_ne!(
            report["displacement"]["min"], report["displacement"]["max"],
            "{name}"
        );
        assert!(
            shader["parameters"]
                .as_array()
                .unwrap()
                .iter()
                .all(|one| one["comment"].is_string()),
            "{name}"
        );
    }
}

#[test]
fn gerstner_waves_follow_their_formula_at_each_bone() {
    let sandbox = Sandbox::with(&[(
        "bones.csv",
        "Rig\r\nbone;X;Y;Z\r\nbow;3,5;0;-20\r\n\r\nstern;-7;1;0,25\r\n",
    )]);
    let waves = [([3.0, 4.0], 0.3, 20.0), ([0.0, -1.0], 0.1, 7.0)];
    let flags = "-p waves=3,4,0.3,0,-1,0.1 -p wavelengths=20,7 -p circle=1.5707963 -p drift=1 -p scale=0.25";
    sandbox.exits(
        0,
        &format!("run gerstner bones.csv --time 1.5 {flags} -o out.csv"),
    );
    let rows = sandbox.table("out.csv");
    assert_eq!(rows.len(), 2);
    for (row, rest @ [x, _, z]) in rows.iter().zip([[3.5, 0.0, -20.0], [-7.0, 1.0, 0.25]]) {
        let mut moved = rest;
        for ([dx, dz], steepness, wavelength) in waves {
            let (length, k) = (f64::hypot(dx, dz), PI / 2.0 / wavelength);
            let phase = k * ((dx * x + dz * z) / length - (9.8 / k).sqrt() * 1.5 + 1.5);
            let offset = [
                dx / length * phase.cos(),
                phase.sin(),
                dz / length * phase.cos(),
            ];
            moved = std::array::from_fn(|axis| moved[axis] + 0.25 * steepness / k * offset[axis]);
        }
        ["P.x", "P.y", "P.z"]
            .into_iter()
            .zip(moved)
            .for_each(|(column, expected)| assert_near(row[column], expected, 1e-5));
    }
}
