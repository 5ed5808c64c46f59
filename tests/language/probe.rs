//! `rumple probe`, and `--show` of a variable.

use serde_json::{Value, json};

use crate::support::{Run, Table, folder_with, rumple};

const HEADER: &str = "float square(float x) { return x * x; }\n";
const SHADER: &str = r#"#include "square.h"
displacement steps(float Km = 0.5)
{
    float rise = square(s), i, sum = 0;
    for (i = 0; i < 4 * s; i += 1)
        sum += rise * i;
    if (t > 0.5)
        sum = -1;
    P += Km * sum * N;
    N = calculatenormal(P);
}
"#;

fn folder() -> tempfile::TempDir {
    folder_with(&[("steps.sl", SHADER), ("square.h", HEADER)])
}

fn probed(flags: &str) -> Value {
    let outcome = rumple(folder().path(), &format!("probe steps.sl --json {flags}"));
    assert_eq!(outcome.status, Some(0), "{}", outcome.messages);
    serde_json::from_str(&outcome.printed).unwrap()
}

fn values(events: &Value, key: &str, wanted: &str) -> Value {
    let found = events
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event[key] == wanted);
    found.map(|event| event["value"].clone()).collect()
}

fn table(flags: &str) -> Table {
    let folder = folder();
    let run = Run::new("steps.sl").within(folder.path());
    Table::parse(run.with(flags.split(' ')).write("csv").bytes())
}

#[test]
fn part_chooses_the_frame() {
    // Midway, `Km` is 0.5. Where `t` is 1, the shader moves by `-Km`.
    let probe = probed("--dice 4 --st 0,1 -p Km=0..1 --frames 3 --part 2");
    assert_eq!(probe["frame"], 2);
    assert_eq!(probe["P"][1], -0.5);
}

#[test]
fn it_lists_what_happens_at_the_vertex_and_nowhere_else() {
    let probe = probed("--dice 4 --st 0.75,0.25");
    assert_eq!(
        values(&probe["steps"], "name", "sum"),
        json!([0.0, 0.0, 0.5625, 1.6875])
    );
    assert_eq!(values(&probe["events"], "kind", "loop"), json!([3.0]));
    assert_eq!(values(&probe["events"], "kind", "branch"), json!([false]));
    assert_eq!(values(&probe["events"], "kind", "return"), json!([0.5625]));
    assert_eq!(probe["P"], json!([0.5, 0.84375, 0.5]));
    assert_eq!(values(&probe["steps"], "name", "P"), json!([probe["P"]]));
    let other = probed("--dice 4 --st 0,1");
    assert_eq!(values(&other["steps"], "name", "sum"), json!([0.0, -1.0]));
}

#[test]
fn a_place_between_vertices_is_shaded_there() {
    let probe = probed("--dice 3 --st 0.4,0.2");
    assert_eq!(probe["vertex"], Value::Null);
    let wanted = [-0.2, 0.5 * 0.16, 0.6];
    for (axis, wanted) in wanted.into_iter().enumerate() {
        assert!(
            (probe["P"][axis].as_f64().unwrap() - wanted).abs() < 1e-5,
            "{}",
            probe["P"]
        );
    }
}

#[test]
fn it_ends_where_the_run_does() {
    let mesh = "sphere --dice 4 --space object=translate(1,2,3)";
    let table = table(mesh);
    for row in table.rows.iter().step_by(table.rows.len() / 3) {
        let position = ["P.x", "P.y", "P.z"].map(|name| row[table.column(name)]);
        let [x, y, z] = position;
        let probe = probed(&format!("{mesh} --at {x},{y},{z}"));
        let last = &values(&probe["steps"], "name", "P")[0];
        let is_shared = row[..2].iter().any(|coordinate| coordinate.fract() == 0.0);
        for axis in 0..3 {
            assert!((probe["P"][axis].as_f64().unwrap() - position[axis]).abs() < 1e-6);
            assert!(is_shared || (last[axis].as_f64().unwrap() - position[axis]).abs() < 1e-5);
        }
    }
}

#[test]
fn a_pixel_is_the_vertex_that_shows_in_it() {
    let view = "-p Km=0 --dice 4 --size 41x41 --eye 0.5,4,3.5 --target 0.5,0,-0.5 --fov 60";
    assert_eq!(
        probed(&format!("{view} --pixel 20,20"))["P"],
        json!([0.5, 0.0, -0.5])
    );
    let missed = rumple(
        folder().path(),
        &format!("probe steps.sl {view} --pixel 0,0"),
    );
    assert!(
        missed.messages.contains("no surface there"),
        "{}",
        missed.messages
    );
}

#[test]
fn the_text_has_each_value_beside_its_line() {
    let printed = rumple(folder().path(), "probe steps.sl --dice 4 --st 0.75,0.25").printed;
    for (code, note) in [
        ("float rise", "square(x = 0.75);  rise = 0.5625"),
        ("for (", "3 rounds"),
        ("sum +=", "sum = 0, 0.5625, 1.6875"),
        ("if (", "not taken"),
        ("return x", "returns 0.5625"),
    ] {
        assert!(
            printed
                .lines()
                .any(|line| line.contains(code) && line.contains(note)),
            "{printed}"
        );
    }
}

#[test]
fn any_variable_can_be_shown() {
    type AtPlace = fn(f64, f64) -> f64;
    let cases: [(&str, AtPlace); 6] = [
        ("rise", |s, _| s * s),
        ("i", |s, _| 4.0 * s),
        ("t", |_, t| t),
        ("x:square.h:1", |s, _| s),
        ("sum:4", |_, _| 0.0),
        ("sum:8", |_, t| if t > 0.5 { -1.0 } else { f64::NAN }),
    ];
    for (name, wanted) in cases {
        let table = table(&format!("--dice 4 --show {name}"));
        for row in &table.rows {
            let got = row[table.columns.len() - 1];
            let wanted = wanted(row[0], row[1]);
            assert!(
                got == wanted || (got.is_nan() && wanted.is_nan()),
                "{name}: {row:?}"
            );
        }
    }
    for (name, words) in [("rize", "did you mean `rise`"), ("rise:9", "on line 9")] {
        let outcome = rumple(
            folder().path(),
            &format!("run steps.sl --dice 2 --size 8x8 --show {name}"),
        );
        assert!(
            outcome.status == Some(2) && outcome.messages.contains(words),
            "{}",
            outcome.messages
        );
    }
}
