//! Derivatives on dense meshes and at loose points.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::fmt::Write;

use crate::sandbox::{Sandbox, assert_near};

type Table = Vec<BTreeMap<String, f64>>;

const WAVE: &str = "displacement wave(output varying float width = 0, span = 0) {
    width = sqrt(area(2 * P));
    span = abs(Du(s) * du) + abs(Dv(s) * dv);
    P += N * 0.2 * sin(3 * P[0]) * cos(2 * P[2]);
    N = calculatenormal(P);
}";

/// The unit square of XZ in triangles, with columns that are in turn narrow and three times as wide.
fn sheet(cells: usize) -> String {
    let mut text = String::new();
    for row in 0..=cells {
        for column in 0..=cells {
            let x = (column as f64 - 0.5 * (column % 2) as f64) / cells as f64;
            let z = row as f64 / cells as f64;
            writeln!(text, "v {x} 0 {z}\nvt {x} {z}").unwrap();
        }
    }
    for row in 0..cells {
        for column in 0..cells {
            let a = row * (cells + 1) + column + 1;
            let [b, c, d] = [a + cells + 1, a + cells + 2, a + 1];
            writeln!(text, "f {a}/{a} {b}/{b} {c}/{c}\nf {a}/{a} {c}/{c} {d}/{d}").unwrap();
        }
    }
    text
}

/// The results by rings, and on grids.
fn both_ways(shader: &str, mesh: &str, flags: &str) -> [Table; 2] {
    // A shader that reads `u` stays on grids.
    let on_grids = shader.replacen("(", "(output varying float on_grid = 0; ", 1);
    let on_grids = on_grids.replacen('{', "{ on_grid = u;", 1);
    [shader, &on_grids].map(|shader| {
        let sandbox = Sandbox::with(&[("a.sl", shader), ("a.obj", mesh)]);
        sandbox.exits(0, &format!("run a.sl a.obj {flags} -o a.csv"));
        let mut table = sandbox.table("a.csv");
        for row in &mut table {
            row.remove("on_grid");
        }
        table
    })
}

fn assert_alike([rings, grids]: &[Table; 2], columns: &[&str], tolerance: f64) {
    assert_eq!(rings.len(), grids.len());
    for (by_rings, on_grids) in rings.iter().zip(grids) {
        for &column in columns {
            assert_near(by_rings[column], on_grids[column], tolerance);
        }
    }
}

#[test]
fn a_dense_mesh_has_the_true_normals_up_to_its_open_edges() {
    for flags in ["--dice 1", "--dice 2"] {
        let tables = both_ways(WAVE, &sheet(24), flags);
        assert!(tables[0] != tables[1], "one method ran twice");
        assert_alike(&tables, &["P.x", "P.y", "P.z", "s", "t"], 1e-6);
        for row in &tables[0] {
            let [x, z] = [3.0 * row["P.x"], 2.0 * row["P.z"]];
            let slopes = [0.6 * x.cos() * z.cos(), -0.4 * x.sin() * z.sin()];
            assert_near(-row["N.x"] / row["N.y"], slopes[0], 0.012);
            assert_near(-row["N.z"] / row["N.y"], slopes[1], 0.012);
        }
    }
}

#[test]
fn a_dense_mesh_has_the_widths_of_its_micropolygons() {
    let [rings, _] = both_ways(WAVE, &sheet(12), "--dice 1");
    for row in rings.iter().filter(|row| (0.01..0.99).contains(&row["s"])) {
        // Its triangles are from 0.5 to 1.5 twelfths wide, and cross that once or twice.
        assert!((0.49..3.01).contains(&(12.0 * row["span"])), "{row:?}");
        assert!((0.8..1.2).contains(&(6.0 * row["width"])), "{row:?}");
    }
}

#[test]
fn what_depends_on_the_face_stays_on_grids() {
    for height in ["u", "Du(s)", "dPdu[0]", "pow(1 + Dv(t), 2)"] {
        let shader = format!("displacement a() {{ P += N * {height}; N = calculatenormal(P); }}");
        let [rings, grids] = both_ways(&shader, &sheet(6), "--dice 1");
        assert!(rings == grids, "{height}");
    }
}

#[test]
fn a_filtered_texture_does_not_keep_a_dense_mesh_on_grids() {
    let sandbox = Sandbox::with(&[]);
    let ramp = image::GrayImage::from_fn(256, 4, |x, _| image::Luma([x as u8]));
    ramp.save(sandbox.path("ramp.png")).unwrap();
    let shader = format!(
        "displacement a() {{ P += N * float texture(\"{}\", s * s * 0.5 + 0.25, t); N = calculatenormal(P); }}",
        sandbox.path("ramp.png").display()
    );
    let tables = both_ways(&shader.replace('\\', "/"), &sheet(12), "--dice 1");
    assert!(tables[0] != tables[1], "one method ran twice");
    assert_alike(&tables, &["P.y"], 0.01);
}

#[test]
fn normals_in_a_row_and_under_a_condition_agree_with_grids() {
    let shader = "displacement a(output varying float slope = 0) {
        P += N * 0.1 * sin(2 * P[0]);
        N = calculatenormal(P);
        slope = N[0];
        for (float i = 0; i < 2 + t; i += 1) slope += 0.25 * s;
        if (s > -1) { P += N * 0.05 * float noise(P); N = calculatenormal(P); }
    }";
    let tables = both_ways(shader, &sheet(24), "--dice 1");
    assert!(tables[0] != tables[1], "one method ran twice");
    assert_alike(&tables, &["P.x", "P.y", "P.z"], 5e-4);
    assert_alike(&tables, &["N.x", "N.y", "N.z", "slope"], 0.01);
}

#[test]
fn a_dense_mesh_holds_faces_as_grids_do() {
    for fade in ["", "--fade 0.3"] {
        let flags = format!("--dice 2 --where \"P[0] < 0.5\" {fade}");
        let tables = both_ways(WAVE, &sheet(12), &flags);
        assert_alike(&tables, &["P.x", "P.y", "P.z"], 1e-6);
        assert!(tables[0].iter().any(|row| row["P.y"] > 0.05));
        for row in tables[0].iter().filter(|row| row["P.x"] >= 0.5) {
            assert_eq!([row["P.y"], row["N.y"], row["width"]], [0.0, 1.0, 0.0]);
        }
    }
}

#[test]
fn threads_do_not_change_a_dense_mesh() {
    let sandbox = Sandbox::with(&[("a.sl", WAVE), ("a.obj", &sheet(32))]);
    for threads in [1, 3] {
        sandbox.exits(
            0,
            &format!("run a.sl a.obj --dice 3 --threads {threads} -o {threads}.ply"),
        );
    }
    assert!(sandbox.read("1.ply") == sandbox.read("3.ply"));
}

#[test]
fn a_nan_on_a_dense_mesh_is_traced_to_its_line() {
    let shader = "displacement a() {\nfloat h = (s - s) / (s - 0.5);\nP += N * h;\nN = calculatenormal(P);\n}";
    let sandbox = Sandbox::with(&[("a.sl", shader), ("a.obj", &sheet(8))]);
    let output = sandbox.command("run a.sl a.obj --dice 1 -o a.ply").output();
    let said = String::from_utf8(output.unwrap().stderr).unwrap();
    assert!(
        said.contains("makes a NaN") && said.contains("a.sl:2"),
        "{said}"
    );
}

#[test]
fn normals_at_loose_points_hold_late_and_far() {
    let shader = "displacement a(float k = 1) {
        float phase = k * P[0] - 2.5 * time;
        P += N * (s < -9 ? 0 : 0.3 / k * sin(phase));
        N = calculatenormal(P);
    }";
    for (x, time, wavelength) in [
        (0, 0, 10.0),
        (0, 3_600, 10.0),
        (0, 86_400, 2.0),
        (5_000, 0, 1.0),
    ] {
        let xs = (0..9).map(|point| f64::from(x) + f64::from(point) * 0.375);
        let rows: String = xs.map(|x| format!("{x},0,0\n")).collect();
        let sandbox = Sandbox::with(&[("a.sl", shader), ("a.csv", &format!("x,y,z\n{rows}"))]);
        let k = TAU / wavelength;
        sandbox.exits(
            0,
            &format!("run a.sl a.csv -p k={k} --time {time} -o b.csv"),
        );
        for row in sandbox.table("b.csv") {
            let slope = 0.3 * (k * row["P.x"] - 2.5 * f64::from(time)).cos();
            assert_near(-row["N.x"] / row["N.y"], slope, 0.004);
        }
    }
}

/// An uneven grid whose coordinates are its positions. Smoothing both alike keeps them so, away from the border.
#[test]
fn subdivision_smooths_texture_coordinates_and_keeps_their_outline() {
    let mut obj = String::new();
    for point in 0..49 {
        let jitter = |prime: i32| f64::from(point * prime % 7) / 12.0;
        let [x, z] = [
            f64::from(point % 7) + jitter(3) * f64::from(point / 7 % 2),
            f64::from(point / 7) + jitter(5),
        ];
        obj += &format!("v {x} 0 {z}\nvt {x} {z}\n");
    }
    for first in (1..42).filter(|first| first % 7 != 0) {
        let [a, b, c, d] = [first, first + 1, first + 8, first + 7].map(|at| format!("{at}/{at}"));
        // Triangles make the whole cage take a step first.
        obj += &match first {
            25 => format!("f {a} {b} {c}\nf {a} {c} {d}\n"),
            _ => format!("f {a} {b} {c} {d}\n"),
        };
    }
    let sandbox = Sandbox::with(&[("a.obj", &obj)]);
    let slide = |flag: &str| {
        sandbox.exits(
            0,
            &format!("run none a.obj --subdiv {flag} --dice 4 -o a.csv"),
        );
        let rows = sandbox.table("a.csv");
        let is_at = |row: &std::collections::BTreeMap<String, f64>| {
            (row["s"] - 1.0).hypot(row["t"] - 5.0 / 12.0) < 1e-5
        };
        assert!(rows.iter().any(is_at), "a point of the outline has moved");
        let inner = rows
            .iter()
            .filter(|row| (row["P.x"] - 3.2).hypot(row["P.z"] - 3.2) < 0.8);
        let slides = inner.map(|row| (row["s"] - row["P.x"]).hypot(row["t"] - row["P.z"]));
        slides.fold(0.0, f64::max)
    };
    assert!(slide("") < 1e-4);
    assert!(slide("--linear-uv") > 0.02);
}

#[test]
fn a_run_says_when_its_dicing_or_its_coordinates_hide_the_relief() {
    let between = "displacement a() { P += N * max(0, 0.01 - abs(s - 0.3)); }";
    let far = "v 4e6 0 0\nv 4000100 0 0\nv 4e6 0 -100\nf 1 2 3";
    let sandbox = Sandbox::with(&[("a.sl", between), ("far.obj", far)]);
    let coarse = "too coarse for anything to rise";
    sandbox.says(
        1,
        "run ocean plane:40000 --dice 8 --strict -o a.ply",
        coarse,
    );
    sandbox.exits(0, "run ocean plane:40 --dice 64 --strict -o a.ply");
    sandbox.says(0, "run a.sl --dice 2 -o a.ply", "no vertex moved");
    assert!(
        !sandbox
            .exits(0, "run a.sl --dice 10 -o a.ply")
            .contains("note")
    );
    let large = "coordinates are too large";
    sandbox.says(0, "run gerstner far.obj --dice 64 -o a.ply", large);
}

#[test]
fn old_idioms_do_not_keep_a_dense_mesh_on_grids() {
    for direction in [
        "faceforward(N, I)",
        "normalize(Ng)",
        "N * min(1, 1e3 * length(dPdu) * du)",
    ] {
        let shader = format!(
            "displacement a() {{ P += 0.1 * sin(3 * P[0]) * {direction}; N = calculatenormal(P); }}"
        );
        let tables = both_ways(&shader, &sheet(12), "--dice 1");
        assert!(tables[0] != tables[1], "one method ran twice");
        assert_alike(&tables, &["P.x", "P.y", "P.z"], 1e-6);
    }
}

/// The curvature of `0.3 sin(2x)` is lost in rounding if it is a difference of differences.
#[test]
fn derivatives_of_derivatives_hold_at_loose_points() {
    let shader = "displacement a(output varying float bend = 0, east = 0) {
        bend = Du(Du(0.3 * sin(2 * P[0])));
        east = Du(s);
    }";
    let sandbox = Sandbox::with(&[
        ("a.sl", shader),
        ("a.csv", "x,y,z\n0.4,0,0\n3,0,1\n20.4,0,2\n"),
    ]);
    sandbox.exits(0, "run a.sl a.csv -o b.csv");
    for row in sandbox.table("b.csv") {
        assert_near(row["bend"], -1.2 * (2.0 * row["P.x"]).sin(), 1e-5);
        assert_near(row["east"], 1.0 / 20.0, 1e-5);
    }
}

#[test]
fn a_coarse_dicing_is_told_of_though_the_first_object_has_no_shader() {
    let shader = "displacement f() { P += vector(0, 1, 0) * step(du, 1e-4) * noise(P); }";
    let scene =
        "WorldBegin Sphere 1 -1 1 360 Translate 5 0 0 Displacement \"f\" Disk 0 1 360 WorldEnd";
    let sandbox = Sandbox::with(&[("f.sl", shader), ("a.rib", scene)]);
    let output = sandbox.command("run a.rib --dice 2 -o a.ply").output();
    let said = String::from_utf8(output.unwrap().stderr).unwrap();
    assert!(said.contains("the dicing is too coarse"), "{said}");
}
