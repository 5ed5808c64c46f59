//! `rumple view`, without a browser. `.ci/browser` tests the page.

mod hand_edits;
mod random_actions;
mod saving;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use image::RgbaImage;
use serde_json::{Value, json};

use crate::sandbox::{LIFT, Sandbox, assert_near};

struct Viewer {
    child: Child,
    host: String,
    /// With the secret.
    path: String,
}

impl Viewer {
    fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut command = sandbox.command(&format!("view {arguments} --no-open"));
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let address = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        let (host, path) = address
            .strip_prefix("http://")
            .unwrap()
            .split_once('/')
            .unwrap();
        Self {
            child,
            host: host.into(),
            path: format!("/{path}"),
        }
    }

    /// Gives the status and the body.
    fn exchange(&self, first_line: &str, headers: &str, body: &str) -> (u16, Vec<u8>) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let length = body.len();
        write!(stream, "{first_line} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        let head = answer
            .windows(4)
            .position(|end| end == b"\r\n\r\n")
            .unwrap();
        let status = str::from_utf8(&answer[9..12]).unwrap().parse().unwrap();
        (status, answer.split_off(head + 4))
    }

    fn post(&self, route: &str, body: &Value) -> Vec<u8> {
        let first_line = format!("POST {}{route}", self.path);
        self.exchange(
            &first_line,
            &format!("Host: {}", self.host),
            &body.to_string(),
        )
        .1
    }

    fn ask(&self, route: &str) -> Value {
        serde_json::from_slice(&self.post(route, &json!({}))).unwrap()
    }

    /// Gives the refusal, if there is one.
    fn attempt(&self, action: Value) -> Value {
        let answer = self.post("act", &json!({ "actions": [action] }));
        serde_json::from_slice::<Value>(&answer).unwrap()["error"].take()
    }

    #[track_caller]
    fn act(&self, action: Value) {
        assert_eq!(self.attempt(action), Value::Null);
    }

    /// With null, the parameter is reset.
    #[track_caller]
    fn set(&self, slot: Value, name: &str, value: Value) {
        self.act(json!({ "value": { "slot": slot, "name": name, "value": value } }));
    }

    /// Of the first parameter of the name.
    fn value(&self, name: &str) -> Value {
        let described = self.ask("describe");
        let shaders = described["shot"]["shaders"].as_array().unwrap().iter();
        let mut parameters = shaders.flat_map(|shader| shader["parameters"].as_array().unwrap());
        parameters.find(|one| one["name"] == name).unwrap()["value"].clone()
    }

    #[track_caller]
    fn screen(&self) -> RgbaImage {
        let shown = self.ask("picture");
        let png = shown["png"].as_str().unwrap_or_else(|| panic!("{shown}"));
        decoded(&BASE64_STANDARD.decode(png).unwrap())
    }

    #[track_caller]
    fn save(&self) -> String {
        let answer = self.ask("save");
        answer["path"]
            .as_str()
            .unwrap_or_else(|| panic!("{answer}"))
            .into()
    }

    /// What the run said, and the file.
    #[track_caller]
    fn download(&self, format: &str) -> (String, Vec<u8>) {
        let answer = self.post("download", &json!({ "format": format }));
        let end = answer.iter().position(|&byte| byte == b'\n');
        let (head, file) =
            answer.split_at(end.unwrap_or_else(|| panic!("{}", answer.escape_ascii())) + 1);
        (String::from_utf8_lossy(head).into(), file.into())
    }

    /// Runs the copied command in a shell, and gives the picture that it writes.
    #[cfg(unix)]
    #[track_caller]
    fn picture_of_command(&self, sandbox: &Sandbox) -> RgbaImage {
        let answer = self.ask("command");
        let line = answer["command"]
            .as_str()
            .unwrap_or_else(|| panic!("{answer}"));
        let script = format!("rumple() {{ \"$0\" \"$@\"; }}; {line}");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_rumple")]);
        let output = shell.current_dir(sandbox.path("")).output().unwrap();
        assert!(
            output.status.success(),
            "{line}\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let name = sandbox
            .names()
            .into_iter()
            .find(|name| name.contains("-view."))
            .unwrap();
        let picture = sandbox.picture(&name);
        std::fs::remove_file(sandbox.path(&name)).unwrap();
        picture
    }
}

fn decoded(png: &[u8]) -> RgbaImage {
    image::load_from_memory(png).unwrap().into_rgba8()
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

fn displacement() -> Value {
    json!({ "displacement": 0 })
}

fn camera_at(eye: [f64; 3]) -> Value {
    json!({ "camera": { "eye": eye, "target": [0, 0.25, 0], "up": [0, 1, 0], "fov": 35 } })
}

#[test]
fn only_the_page_with_the_secret_is_answered() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("private.obj", "v 0 0 0")]);
    let viewer = Viewer::start(&sandbox, "lift.sl");
    let (path, own) = (&viewer.path, format!("Host: {}", viewer.host));
    for (path, headers, status) in [
        (path.clone(), own.clone(), 200),
        (format!("{path}?from=mail"), own.clone(), 200),
        (format!("/?{path}"), own.clone(), 403),
        ("/".into(), own.clone(), 403),
        (format!("/{}/", "0".repeat(32)), own.clone(), 403),
        (path.clone(), "Host: other.test".into(), 403),
        (
            path.clone(),
            format!("{own}\r\nOrigin: http://other.test"),
            403,
        ),
        (format!("{path}../lift.sl"), own.clone(), 404),
    ] {
        assert_eq!(
            viewer.exchange(&format!("GET {path}"), &headers, "").0,
            status,
            "{path} {headers}"
        );
    }
    assert_eq!(
        viewer.attempt(json!({ "mesh": "private.obj" })),
        "there is no primitive `private.obj`"
    );
}

#[test]
fn a_shot_that_bakes_gives_every_download_and_writes_nothing() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT)]);
    let flags = "--dice 2 --size 16x12 --bake height=h.png --bake normal --bake-size 8 -o a.glb";
    let viewer = Viewer::start(&sandbox, &format!("lift.sl sphere -p Km=0.1 {flags}"));
    for format in ["exr", "obj", "ply", "stl", "3mf"] {
        assert!(viewer.download(format).1.len() > 100, "{format}");
    }
    assert!(decoded(&viewer.download("png").1) == viewer.screen());
    assert!(String::from_utf8_lossy(&viewer.download("glb").1).contains("normalTexture"));
    assert_eq!(sandbox.names(), ["lift.sl"]);
}

#[cfg(unix)]
#[test]
fn the_command_writes_over_nothing_that_the_shot_makes() {
    let shot = "shader = 'lift.sl'\nsize = '16x12'\nframes = 3\noutput = ['a.gif', 'a.glb']\nreport = 'r.json'\nbake = 'height=h#.png'";
    let made = ["a.gif", "a.glb", "r.json", "h2.png"];
    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("a.toml", shot)]);
    made.iter().for_each(|name| sandbox.write(name, "finished"));
    let viewer = Viewer::start(&sandbox, "a.toml");
    viewer.act(json!({ "frame": 2 }));
    assert!(viewer.picture_of_command(&sandbox) == viewer.screen());
    assert!(made.iter().all(|name| sandbox.text(name) == "finished"));
    assert_eq!(sandbox.names().len(), 6);
}

#[cfg(unix)]
#[test]
fn a_value_in_a_rib_becomes_a_flag_or_else_a_request() {
    let scene = r#"Format 24 16 1 Projection "perspective" Translate 0 0 5 WorldBegin LightSource "distantlight" 1
        Surface "matte" Sphere 1 -1 1 360 Translate 2 0 0 Surface "plastic" Displacement "lift" "Km" [0.1] Sphere 1 -1 1 360 WorldEnd"#;
    let sandbox = Sandbox::with(&[("a.rib", scene), ("lift.sl", LIFT)]);
    let viewer = Viewer::start(&sandbox, "a.rib");
    let first = viewer.screen();
    viewer.set(json!({ "displacement": 1 }), "Km", json!([0.7]));
    viewer.act(camera_at([1.0, 2.0, 8.0]));
    assert!(viewer.screen() != first && viewer.picture_of_command(&sandbox) == viewer.screen());

    viewer.set(json!({ "surface": 0 }), "Kd", json!([0.25]));
    let refusal = viewer.ask("command")["error"].to_string();
    assert!(
        refusal.contains(r#"Surface \"matte\" \"float Kd\" [0.25]"#),
        "{refusal}"
    );
}

#[test]
fn a_rib_scene_is_orbited_round_its_objects() {
    let scene = "Format 8 8 1 Projection \"perspective\" Translate 0 0 7 WorldBegin Sphere 1 -1 1 360 WorldEnd";
    let sandbox = Sandbox::with(&[("a.rib", scene)]);
    let shown = Viewer::start(&sandbox, "a.rib").ask("picture");
    for coordinate in shown["camera"]["target"].as_array().unwrap() {
        assert_near(coordinate.as_f64().unwrap(), 0.0, 0.01);
    }
}

#[test]
fn the_camera_of_a_rib_sees_the_same_once_the_page_has_placed_it() {
    for projection in [
        "\"orthographic\" Scale 0.5 0.5 0.5",
        "\"perspective\" \"fov\" 40",
    ] {
        let scene = format!(
            "Format 80 40 1 Projection {projection} Translate 0 0 6 WorldBegin Surface \"constant\" Translate 1 0.5 0 Sphere 1 -1 1 360 WorldEnd"
        );
        let sandbox = Sandbox::with(&[("a.rib", &scene)]);
        let viewer = Viewer::start(&sandbox, "a.rib");
        let before = viewer.screen();
        viewer.act(json!({ "camera": viewer.ask("picture")["camera"] }));
        let after = viewer.screen();
        let pairs = before.pixels().zip(after.pixels());
        assert_eq!(
            pairs.filter(|(a, b)| a[0].abs_diff(b[0]) > 40).count(),
            0,
            "{projection}"
        );
    }
}

#[test]
fn a_variable_is_taken_from_the_file_that_is_named_and_no_other_of_its_name() {
    let shader = |value| format!("displacement d() {{ color tint = color({value}); }}");
    let sandbox = Sandbox::with(&[
        ("old/d.sl", &shader("1, 0, 0")),
        ("d.sl", &shader("0, 1, 0")),
    ]);
    for (file, expected) in [("d.sl", [0, 255, 0]), ("old/d.sl", [255, 0, 0])] {
        sandbox.exits(
            0,
            &format!("run old/d.sl --then d.sl --show tint:{file}:1 --size 16x16 -o a.png"),
        );
        assert_eq!(sandbox.picture("a.png")[(8, 8)].0[..3], expected);
    }
}

#[test]
fn a_computed_default_has_its_value_in_every_kind_of_shader() {
    let shader = "displacement d(float a = 2 * PI; color b = color \"hsv\" (0, 1, 0.5); float c[] = {a / PI, 3}; string e = concat(\"x\", \"y\")) {}";
    let sandbox = Sandbox::with(&[("d.sl", shader)]);
    let viewer = Viewer::start(&sandbox, "d.sl --light spotlight");
    assert_near(
        viewer.value("a")[0].as_f64().unwrap(),
        std::f64::consts::TAU,
        1e-6,
    );
    assert_near(
        viewer.value("coneangle")[0].as_f64().unwrap(),
        30_f64.to_radians(),
        1e-6,
    );
    assert_eq!(viewer.value("b"), json!([0.5, 0.0, 0.0]));
    assert_eq!(viewer.value("e"), json!(["xy"]));
    viewer.set(displacement(), "a", json!([0]));
    assert_eq!(viewer.value("c"), json!([0.0, 3.0]));
}
