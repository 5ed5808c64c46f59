//! Several objects, chosen faces and stacked shaders.

use std::collections::BTreeMap;

use crate::sandbox::{LIFT, Sandbox, assert_near};

/// Two squares side by side in the plane y = 0, which share the edge at x = 1.
const GARDEN: &str = "v 0 0 0\nv 1 0 0\nv 1 0 -1\nv 0 0 -1\nv 2 0 0\nv 2 0 -1\ng lawn\nf 1 2 3 4\ng path\nf 2 5 6 3\n";

fn position(row: &BTreeMap<String, f64>) -> [f64; 3] {
    ["P.x", "P.y", "P.z"].map(|column| row[column])
}

#[test]
fn each_way_of_choosing_lifts_the_same_faces_and_holds_the_rest() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("garden.obj", GARDEN)]);
    for choice in [
        "--only lawn",
        "--only l*",
        "--where P[0]<1",
        "--only lawn --only path --where P[0]<1",
    ] {
        sandbox.exits(
            0,
            &format!("run lift.sl garden.obj --dice 4 {choice} -o a.csv"),
        );
        let rows = sandbox.table("a.csv");
        for [x, y, _] in rows.iter().map(position) {
            assert_eq!(y, if x < 1.0 { 1.0 } else { 0.0 }, "{choice} at x = {x}");
        }
        // The lawn's 25 vertices, and few enough of the path's that it cannot have been diced too.
        assert!((27..40).contains(&rows.len()), "{choice}: {}", rows.len());
    }
}

#[test]
fn a_pick_takes_one_side_of_a_cube_and_leaves_it_closed() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT)]);
    sandbox.exits(
        0,
        "run lift.sl cube --dice 4 --pick 0.2,0.1,1.3 -o a.csv --report report.json",
    );
    let moved: Vec<_> = sandbox
        .table("a.csv")
        .iter()
        .map(position)
        .filter(|point| point.iter().any(|axis| axis.abs() > 1.0))
        .collect();
    assert_eq!(moved.len(), 3 * 3);
    assert!(moved.iter().all(|point| point[2] == 2.0));
    assert_eq!(sandbox.json("report.json")["open_edges"], 0);
}

#[test]
fn a_fade_is_a_smoothstep_of_the_distance_to_the_border() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("garden.obj", GARDEN)]);
    sandbox.exits(
        0,
        "run lift.sl garden.obj --dice 8 --only lawn --fade 0.5 -o a.csv",
    );
    for [x, y, _] in sandbox.table("a.csv").iter().map(position) {
        let part = ((1.0 - x) / 0.5).clamp(0.0, 1.0);
        assert_near(y, part * part * (3.0 - 2.0 * part), 1e-5);
    }
}

#[test]
fn nested_derivatives_reach_into_the_held_faces_of_a_dense_mesh() {
    // Unit squares in the plane z = 0. Four rows of vertices fill a batch, so the border falls at each place in one.
    const COLUMNS: usize = 256;
    const ROWS: usize = 17;
    let mut sheet = String::new();
    for vertex in 0..COLUMNS * ROWS {
        sheet += &format!("v {} {} 0\n", vertex % COLUMNS, vertex / COLUMNS);
    }
    for low in (1..COLUMNS * (ROWS - 1)).filter(|number| number % COLUMNS != 0) {
        let high = low + COLUMNS;
        sheet += &format!("f {low} {} {} {high}\n", low + 1, high + 1);
    }
    // Each surface is a plane, and the last is the sheet moved along its normal, whose squares have an area of 1.
    let shader = "displacement nested() {
        point q = 2 * P;
        vector n = normalize(calculatenormal(q + vector(0, 0, 1) * area(q)));
        P += N * area(P + n);
    }";
    let sandbox = Sandbox::with(&[("nested.sl", shader), ("sheet.obj", &sheet)]);
    for border in 4..8 {
        sandbox.exits(
            0,
            &format!("run nested.sl sheet.obj --dice 1 --where P[1]<{border} -o a.csv"),
        );
        for [_, y, z] in sandbox.table("a.csv").iter().map(position) {
            assert_near(z, if y < f64::from(border) { 1.0 } else { 0.0 }, 1e-4);
        }
    }
}

#[test]
fn a_choice_that_matches_nothing_is_refused() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("garden.obj", GARDEN)]);
    for (status, choice, message) in [
        (2, "--only lwan", "did you mean `lawn`?"),
        (2, "--only lawn --only pond", "`pond`"),
        (2, "--where P[0]>9", "holds at the centre of no face"),
        (2, "--only lawn --where P[0]>1", "no face is chosen"),
        (2, "--fade 1", "give `only`, `where` or `pick` too"),
        (1, "--where height>1", "height"),
    ] {
        sandbox.says(
            status,
            &format!("run lift.sl garden.obj {choice} -o a.obj"),
            message,
        );
    }
}

#[test]
fn info_lists_the_size_and_the_parts_of_a_mesh() {
    let sandbox = Sandbox::with(&[("garden.obj", GARDEN)]);
    sandbox.says(
        0,
        "info garden.obj",
        "6 vertices, 2 faces, 4 triangles; 6 open edges\nsize 2 x 0 x 1",
    );
    let info: serde_json::Value =
        serde_json::from_str(&sandbox.exits(0, "info garden.obj --json")).unwrap();
    assert_eq!(
        info["parts"][1],
        serde_json::json!({ "kind": "group", "name": "path", "faces": 1 })
    );
}

#[test]
fn a_later_shader_sees_the_surface_and_the_outputs_of_an_earlier_one() {
    let tilt = "displacement tilt(output varying float mask = 0) { P += vector(0, P[0], 0); N = calculatenormal(P); mask = s; }";
    let puff = "displacement puff(float Km = 0; varying float mask = 0) { P += mask * Km * N; }";
    let sandbox = Sandbox::with(&[("tilt.sl", tilt), ("puff.sl", puff)]);
    sandbox.exits(0, r#"run tilt.sl --then "puff.sl Km=2" --dice 4 -o a.csv"#);
    for row in sandbox.table("a.csv") {
        let x = 2.0 * row["s"] - 1.0;
        // The tilted plane's normal is (-1, 1, 0) over the root of 2.
        let along_each_axis = 2.0 * row["s"] / 2_f64.sqrt();
        assert_near(row["P.x"], x - along_each_axis, 1e-5);
        assert_near(row["P.y"], x + along_each_axis, 1e-5);
    }
}

const TRIO: &str = "dice = 1
shader = 'lift.sl'
params.Km = 2
[[objects]]
name = 'inherits'
[[objects]]
name = 'overrides'
params.Km = 3
[[objects]]
name = 'still'
shader = 'none'
";

#[test]
fn the_top_of_a_shot_gives_defaults_and_flags_reach_every_object() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("trio.toml", TRIO)]);
    for (flags, heights) in [("", [2.0, 3.0, 0.0]), ("-p Km=5", [5.0, 5.0, 0.0])] {
        sandbox.exits(
            0,
            &format!("run trio.toml {flags} -o a.obj --report report.json"),
        );
        let report = sandbox.json("report.json");
        assert_eq!(
            [0, 1, 2].map(|object| report["objects"][object]["displacement"]["max"]
                .as_f64()
                .unwrap()),
            heights
        );
    }
    assert!(sandbox.text("a.obj").contains(" overrides\n"));
    sandbox.says(2, "run trio.toml -p Kn=5", "did you mean `Km`?");
    sandbox.write("trio.toml", TRIO.replace("'still'", "'inherits'"));
    sandbox.says(2, "run trio.toml", "two objects have the name `inherits`");
    sandbox.write("trio.toml", TRIO.replace("params.Km = 3", "frames = 3"));
    sandbox.says(
        2,
        "run trio.toml",
        "trio.toml:8: there is no key `frames` here",
    );
}

#[test]
fn objects_that_share_a_shader_each_keep_their_own_space() {
    let slope = r#"displacement slope() { P += N * xcomp(transform("object", P)); }"#;
    let object =
        |x: i32| format!("[[objects]]\nname = '{x}'\nspaces.object = 'translate({x}, 0, 0)'\n");
    let scene = format!(
        "shader = 'slope.sl'\ndice = 1\n{}{}",
        object(10),
        object(20)
    );
    let sandbox = Sandbox::with(&[("slope.sl", slope), ("a.toml", &scene)]);
    sandbox.exits(0, "run a.toml -o a.ply --report report.json");
    assert_eq!(
        sandbox.json("report.json")["displacement"],
        serde_json::json!({ "min": -1.0, "max": 1.0 })
    );
}

#[test]
fn a_picture_takes_its_colours_from_the_materials() {
    let mesh = format!("mtllib garden.mtl\n{}", GARDEN.replace("g ", "usemtl "));
    let materials = "newmtl lawn\nKd 0 1 0\nnewmtl path\nKd 1 1 1\nmap_Kd red.png\n";
    let sandbox = Sandbox::with(&[
        ("garden.obj", &mesh),
        ("garden.mtl", materials),
        ("flat.sl", "surface flat() { Ci = Cs; }"),
    ]);
    image::RgbImage::from_pixel(2, 2, image::Rgb([200, 0, 0]))
        .save(sandbox.path("red.png"))
        .unwrap();
    sandbox.exits(
        0,
        "run flat.sl garden.obj --eye 1,2,-0.5 --target 1,0,-0.5 --size 32x16 -o a.png",
    );
    let picture = sandbox.picture("a.png");
    assert_eq!(
        [8, 24].map(|x| picture.get_pixel(x, 8).0),
        [[0, 255, 0, 255], [200, 0, 0, 255]]
    );
}

/// Objects in a row, each turned, scaled and with a `gain` and a colour of its own.
fn row_of_objects(top: &str, numbers: impl Iterator<Item = usize>) -> String {
    let object = |k: usize| {
        format!(
            "[[objects]]\nname = 'o{k}'\nparams.gain = {}\ncolor = [0, 0, {}]\n\
             spaces.object = 'translate({}, 0, 0) rotate({}, 0, 1, 0) scale({})'\n",
            k + 1,
            k as f64 / 20.0,
            4 * k,
            17 * k,
            1.0 + k as f64 / 40.0
        )
    };
    format!("{top}\n{}", String::from_iter(numbers.map(object)))
}

#[test]
fn each_object_of_a_crowd_has_its_own_space_and_values() {
    let shader = "displacement own(float gain = 0; output varying float reach = 0, given = 0) {
        point p = transform(\"object\", P);
        reach = max(abs(p[0]), abs(p[2]));
        given = gain;
        P += vector(0, gain * reach, 0);
        N = calculatenormal(P);
    }";
    // A plane at `dice = 1` has only its corners, at 1 from the axes of its object.
    let shot = row_of_objects("shader = 'own.sl'\ndice = 1", 0..20);
    let sandbox = Sandbox::with(&[("own.sl", shader), ("a.toml", &shot)]);
    for flags in ["", "--where P[0]>-9"] {
        sandbox.exits(0, &format!("run a.toml {flags} -o a.csv"));
        let rows = sandbox.table("a.csv");
        assert_eq!(rows.len(), 80);
        for (number, row) in rows.iter().enumerate() {
            let gain = (number / 4 + 1) as f64;
            assert_eq!(row["given"], gain);
            assert_near(row["reach"], 1.0, 1e-4);
            assert_near(row["P.y"], gain, 2e-3);
        }
    }
}

#[test]
fn an_object_comes_out_the_same_in_a_crowd_as_alone() {
    let shader = |body: &str| {
        format!(
            "displacement own(float gain = 0) {{
                point p = transform(\"shader\", P);
                float h = 0;
                {body}
                P += 0.1 * h * normalize(N);
                N = calculatenormal(P);
            }}"
        )
    };
    let bodies = [
        "h = noise(3 * p + gain) + sqrt(area(p));",
        "h = sin(2.7 * P[0] - 1000 * gain);",
        "h = texture(\"ramp.png\", s * (21 - gain), t);",
        "for (float i = 0; i < gain; i += 1) h += 0.1 * noise(i * p);",
    ];
    // The second mesh is dense, and the third is loose points.
    let meshes = ["'sphere'\ndice = 3", "'ball.ply'\ndice = 1", "'ball.csv'"];
    let sandbox = Sandbox::with(&[("lift.sl", LIFT)]);
    let ramp = image::GrayImage::from_fn(4, 1, |x, _| [80 * x as u8].into());
    ramp.save(sandbox.path("ramp.png")).unwrap();
    sandbox.exits(
        0,
        "run lift.sl sphere --dice 4 -p Km=0 -o ball.ply -o ball.csv",
    );
    for (body, mesh) in bodies
        .into_iter()
        .flat_map(|body| meshes.map(|mesh| (body, mesh)))
    {
        sandbox.write("own.sl", shader(body));
        let top = format!("shader = 'own.sl'\nmesh = {mesh}");
        sandbox.write("all.toml", row_of_objects(&top, 0..20));
        sandbox.write("last.toml", row_of_objects(&top, 19..20));
        sandbox.exits(0, "run all.toml -o all.csv");
        sandbox.exits(0, "run last.toml -o last.csv");
        let alone = sandbox.table("last.csv");
        assert!(
            sandbox.table("all.csv").ends_with(&alone),
            "{body} on {mesh}"
        );
    }
}

#[test]
fn each_object_of_a_crowd_is_drawn_in_its_own_colour() {
    let surface = "surface own() {
        float gain = 0;
        displacement(\"gain\", gain);
        Ci = Cs + color(length(transform(\"object\", P)) < 2 ? 1 : 0, gain / 20, 0);
    }";
    let top = "shader = 'own.sl'\nsurface = 'tint.sl'\nsize = '80x4'\nbackground = [0, 0, 0]\n\
               camera = { eye = [38, 2000, 0], target = [38, 0, 0], up = [0, 0, -1], fov = 0.11459 }";
    let sandbox = Sandbox::with(&[
        ("own.sl", "displacement own(float gain = 0) {}"),
        ("tint.sl", surface),
        ("a.toml", &row_of_objects(top, 0..20)),
    ]);
    sandbox.exits(0, "run a.toml --dice 8 -o a.exr");
    let picture = image::open(sandbox.path("a.exr")).unwrap().into_rgb32f();
    for k in 0..20 {
        // A pixel is a unit wide, and this one has a corner at the object's centre.
        let [red, green, blue] = picture.get_pixel(4 * k + 2, 2).0;
        assert!(red > 0.5, "object {k}");
        assert_near(f64::from(green / red), f64::from(k + 1) / 20.0, 1e-3);
        assert_near(f64::from(blue / red), f64::from(k) / 20.0, 1e-3);
    }
}
