//! `Ng`, the shaders that subtract it, and the tangents that a surface shader sees.

use crate::support::{Run, Table};

const OCTAHEDRON: &str = "v 1 0 0\nv -1 0 0\nv 0 1 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1\n\
    f 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6\n";

/// `N` and the output `g` at each vertex of a smooth-shaded octahedron.
fn on_an_octahedron(body: &str) -> Vec<[[f64; 3]; 2]> {
    let folder = tempfile::tempdir().unwrap();
    let text = format!("displacement d(output varying vector g = 0) {{ {body} }}");
    std::fs::write(folder.path().join("d.sl"), text).unwrap();
    std::fs::write(folder.path().join("mesh.obj"), OCTAHEDRON).unwrap();
    let arguments = ["mesh.obj", "--crease", "180", "--dice", "4"];
    let run = Run::new("d.sl").within(folder.path()).with(arguments);
    let table = Table::parse(run.write("csv").bytes());
    let starts = ["N.x", "g.x"].map(|name| table.column(name));
    let triples = |row: &Vec<f64>| starts.map(|start| [0, 1, 2].map(|axis| row[start + axis]));
    table.rows.iter().map(triples).collect()
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|k| (a[k] - b[k]).powi(2)).sum::<f64>().sqrt()
}

#[test]
fn a_subtraction_that_is_no_correction_changes_nothing() {
    let body = "g = Ng; P += 0.1 * Ng; N = calculatenormal(P);";
    let plain = on_an_octahedron(body);
    for more in [
        "if (0 > 1) { N += N - Ng; }",
        "vector unused = N - Ng;",
        "if (length(N - Ng) > 9) g = 0;",
    ] {
        assert_eq!(on_an_octahedron(&format!("{body} {more}")), plain, "{more}");
    }
}

#[test]
fn a_shader_that_corrects_for_facets_is_not_corrected_twice() {
    let smooth = on_an_octahedron("g = N - Ng;");
    assert!(smooth.iter().any(|[_, g]| distance(*g, [0.0; 3]) > 0.3));
    let correction = "vector delta = normalize(N) - normalize(Ng);
                      N = normalize(calculatenormal(P)) + delta;";
    let alone = on_an_octahedron(correction);
    let watched = on_an_octahedron(&format!("{correction} g = delta;"));
    for ((smooth, alone), watched) in smooth.iter().zip(alone).zip(watched) {
        assert!(distance(smooth[0], alone[0]) < 1e-4);
        assert!(distance(smooth[0], watched[0]) < 1e-4);
        assert!(distance(smooth[1], watched[1]) < 1e-4);
    }
}

#[test]
fn a_surface_shader_has_the_tangents_of_the_displaced_surface() {
    let folder = tempfile::tempdir().unwrap();
    let tilt = "displacement d() { P += vector(0, P[0] + 2 * P[2], 0); N = calculatenormal(P); }";
    let surface = r#"surface look() {
        if (abs(normalize(dPdu) . N) + abs(normalize(dPdv) . N) > 1e-3) printf("tilted\n");
        printf("done\n");
    }"#;
    std::fs::write(folder.path().join("d.sl"), tilt).unwrap();
    std::fs::write(folder.path().join("look.sl"), surface).unwrap();
    let arguments = ["--surface", "look.sl", "--size", "16x16"];
    let run = Run::new("d.sl").within(folder.path()).with(arguments);
    assert_eq!(run.write("png").printed, "done\n");
}
