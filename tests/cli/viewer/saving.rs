//! What Save writes.

use serde_json::{Value, json};

use super::{Viewer, camera_at, displacement};
use crate::sandbox::{LIFT, Sandbox};

#[test]
fn a_save_after_a_reset_gives_the_file_back() {
    let shot = "shader = 'lift.sl'\nmesh = 'cube:3'\nsize = '8x8'\n\n[params]\n# Rising.\nKm = { 1 = 0, 9 = 1 }  # metres\n\n[camera]\neye = [4, 4, 4] # high\n";
    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("a.toml", shot)]);
    let viewer = Viewer::start(&sandbox, "a.toml");
    viewer.set(displacement(), "Km", json!([0.25]));
    viewer.act(camera_at([4.0, 5.0, 6.0]));
    viewer.save();
    let changed = shot
        .replace("{ 1 = 0, 9 = 1 }", "0.25")
        .replace("4, 4, 4", "4, 5, 6");
    assert_eq!(sandbox.text("a.toml"), changed + "target = [0, 0.25, 0]\n");

    viewer.set(displacement(), "Km", Value::Null);
    viewer.act(json!({ "camera": null }));
    viewer.save();
    assert_eq!(sandbox.text("a.toml"), shot);
}

#[test]
fn lines_that_do_not_change_keep_their_bytes() {
    let shot = |height: &str| {
        let start = b"\xef\xbb\xbf# caf\xe9\r\nshader\xc2\xa0= 'lift.sl'\r\nparams.Km = ";
        [start, height.as_bytes(), b"\r\nsize = '8x8'\r\n"].concat()
    };
    let sandbox = Sandbox::with(&[("lift.sl", LIFT)]);
    sandbox.write("a.toml", shot("1"));
    let viewer = Viewer::start(&sandbox, "a.toml");
    viewer.set(displacement(), "Km", json!([2]));
    viewer.save();
    assert_eq!(sandbox.read("a.toml"), shot("2"));
}

#[test]
fn the_shot_of_a_shader_replaces_no_file() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("lift.toml", "# mine")]);
    let viewer = Viewer::start(&sandbox, "lift.sl");
    assert_eq!([viewer.save(), viewer.save()], ["lift-2.toml"; 2]);
    assert_eq!(sandbox.text("lift.toml"), "# mine");
}

#[test]
fn a_string_that_looks_like_a_number_is_saved_as_a_string() {
    let shader = r#"displacement tag(float Km = 0; string name = "") { printf("<%s>", name); }"#;
    let sandbox = Sandbox::with(&[("tag.sl", shader)]);
    Viewer::start(
        &sandbox,
        "tag.sl -p name=007 -p Km=2 --then \"tag.sl name=1.0\"",
    )
    .save();
    assert!(sandbox.text("tag.toml").contains("Km = 2\n"));
    let said = sandbox.exits(0, "run tag.toml --dice 1 -o a.obj");
    assert!(said.contains("<007>") && said.contains("<1.0>"), "{said}");
}

#[test]
fn a_save_that_fails_loses_nothing() {
    let shot = "shader = 'lift.sl'\nsize = '8x8'\n";
    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("a.toml", shot)]);
    let viewer = Viewer::start(&sandbox, "a.toml");
    viewer.screen();
    viewer.set(displacement(), "Km", "banana".into());
    assert!(viewer.ask("save")["error"].to_string().contains("`Km`"));
    assert_eq!(sandbox.text("a.toml"), shot);

    viewer.set(displacement(), "Km", json!([3]));
    for broken in ["", "shader = 'lift"] {
        sandbox.write("a.toml", broken);
        assert!(viewer.ask("save")["error"].is_string());
        assert_eq!(sandbox.text("a.toml"), broken);
    }
    sandbox.write("a.toml", shot);
    viewer.save();
    assert_eq!(
        sandbox.text("a.toml"),
        format!("{shot}\n[params]\nKm = 3\n")
    );
}

#[test]
fn a_change_follows_its_light_when_another_is_put_before_it() {
    let [top, old, new] = [
        "shader = 'lift.sl'\n",
        "[[lights]]\nshader = 'distantlight'\n",
        "[[lights]]\nshader = 'distantlight'\nparams = { from = [1, 1, 1] }\n",
    ];
    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("a.toml", &[top, old].concat())]);
    let viewer = Viewer::start(&sandbox, "a.toml");
    viewer.set(json!({ "light": 0 }), "intensity", json!([2]));
    sandbox.write("a.toml", [top, new, old].concat());
    viewer.save();
    assert_eq!(
        sandbox.text("a.toml"),
        [top, new, old, "params = { intensity = 2 }\n"].concat()
    );
}

#[test]
fn flags_mean_in_the_viewer_and_in_its_shot_what_they_mean_to_a_run() {
    let one = "shader = '../lift.sl'\nedge = 0.5\nsurface = 'metal'\ndefine = 'A'\n[surface_params]\nKr = 1\n[camera]\neye = [3, 3, 3]\n";
    let two = "[[objects]]\nname = 'a'\nshader = '../lift.sl'\ndice = 2\ncolor = [1, 0, 0]\nparams.Km = 1\n[[objects]]\nname = 'b'\nmesh = 'sphere'\nshader = 'none'\n";
    let glow = "#include \"k.h\"\nsurface glow(float k = K) { Ci = k * s * B; }";
    let triangle = "v 0 0 0\nv 1 0 0\nv 0 0 -1\nf 1 2 3";
    for (shot, flags) in [
        (
            one,
            "t.obj --dice 3 --surface glow.sl -I lib -D B=2 -s k=0.25 --orbit 10,20..50,20 --time 2",
        ),
        (
            one,
            "torus --where \"P[0] > 0\" --fade 0.1 --no-shadows --background 0.5 --subdiv --show normals",
        ),
        (
            one,
            "--light \"distantlight from=-1,2,1\" --light ambientlight --space \"object=scale(1, 2, 1)\" --pick 0,0,0",
        ),
        (
            two,
            "-p Km=0.2 --edge 0.3 --color 0,1,0 --then \"lift.sl Km=0.3\" --zoom 0.8",
        ),
    ] {
        let files = [
            ("shots/a.toml", shot),
            ("glow.sl", glow),
            ("lib/k.h", "#define K 1"),
            ("t.obj", triangle),
        ];
        let sandbox = Sandbox::with(&files);
        sandbox.write("lift.sl", LIFT);
        let arguments = format!("shots/a.toml {flags} --size 32x24");
        sandbox.exits(0, &format!("run {arguments} -o expected.png"));
        let expected = sandbox.picture("expected.png");
        let viewer = Viewer::start(&sandbox, &arguments);
        assert!(viewer.screen() == expected, "{flags}");
        #[cfg(unix)]
        assert!(viewer.picture_of_command(&sandbox) == expected, "{flags}");
        viewer.save();
        sandbox.exits(0, "run shots/a.toml -o saved.png");
        assert!(sandbox.picture("saved.png") == expected, "{flags}");
    }
}
