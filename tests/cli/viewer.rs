//! `rumple view`, without a browser. `.ci/browser` tests the page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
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
    fn exchange(&self, first_line: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let length = body.len();
        write!(stream, "{first_line} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        (
            head.split(' ').nth(1).unwrap().parse().unwrap(),
            body.into(),
        )
    }

    fn ask(&self, route: &str, body: &Value) -> Value {
        let (_, answer) = self.exchange(
            &format!("POST {}{route}", self.path),
            &format!("Host: {}", self.host),
            &body.to_string(),
        );
        serde_json::from_str(&answer).unwrap()
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

fn moved() -> Value {
    let value = json!({ "slot": { "displacement": 0 }, "name": "Km", "value": [0.25] });
    let camera = json!({ "eye": [-3, 2, 4], "target": [0, 0.5, 0], "up": [0, 1, 0], "fov": 40 });
    json!({ "edits": { "values": [value], "camera": camera }, "size": [40, 30] })
}

#[test]
fn only_the_page_with_the_secret_is_answered() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("private.obj", "v 0 0 0")]);
    let viewer = Viewer::start(&sandbox, "lift.sl");
    let (path, own) = (&viewer.path, format!("Host: {}", viewer.host));
    for (path, headers, status) in [
        (path.clone(), own.clone(), 200),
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
    let other_mesh = json!({ "edits": { "mesh": "private.obj" }, "size": [8, 8] });
    assert_eq!(
        viewer.ask("picture", &other_mesh)["error"],
        "there is no primitive `private.obj`"
    );
}

#[test]
fn the_copied_command_and_the_saved_shot_give_the_picture_that_is_shown() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT)]);
    let viewer = Viewer::start(
        &sandbox,
        "lift.sl torus -p Km=9 --orbit 10,20 --color 1,0,0 --no-shadows",
    );
    let shown = BASE64_STANDARD
        .decode(viewer.ask("picture", &moved())["png"].as_str().unwrap())
        .unwrap();
    let shown = image::load_from_memory(&shown).unwrap().into_rgba8();

    let command = viewer.ask("command", &moved());
    sandbox.exits(
        0,
        command["command"]
            .as_str()
            .unwrap()
            .strip_prefix("rumple ")
            .unwrap(),
    );
    assert!(sandbox.picture("lift.png") == shown);

    assert_eq!(viewer.ask("save", &moved())["path"], "lift.toml");
    sandbox.exits(0, "run lift.toml --size 40x30 -o saved.png");
    assert!(sandbox.picture("saved.png") == shown);
}

#[test]
fn saving_keeps_the_comments_of_a_shot_and_replaces_no_other_file() {
    let shot = "# My lift.\nshader = 'lift.sl'\n\n[params]\n# Not too high.\nKm = 1  # metres\n";
    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("lift.toml", shot)]);
    let refusal = Viewer::start(&sandbox, "lift.sl").ask("save", &moved());
    assert!(refusal["error"].as_str().unwrap().contains("there already"));
    assert_eq!(sandbox.text("lift.toml"), shot);

    Viewer::start(&sandbox, "lift.toml").ask("save", &moved());
    assert!(
        sandbox
            .text("lift.toml")
            .starts_with(&shot.replace("Km = 1", "Km = 0.25"))
    );
}

#[test]
fn a_string_that_looks_like_a_number_is_saved_as_a_string() {
    let shader = r#"displacement tag(float Km = 0; string name = "") { printf("<%s>", name); }"#;
    let sandbox = Sandbox::with(&[("tag.sl", shader)]);
    let viewer = Viewer::start(
        &sandbox,
        "tag.sl -p name=007 -p Km=2 --then \"tag.sl name=1.0\"",
    );
    viewer.ask("save", &json!({ "size": [8, 8] }));
    assert!(sandbox.text("tag.toml").contains("Km = 2\n"));
    let said = sandbox.exits(0, "run tag.toml --dice 1 -o a.obj");
    assert!(said.contains("<007>") && said.contains("<1.0>"), "{said}");
}

#[test]
fn a_value_that_its_parameter_cannot_take_is_not_saved() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT)]);
    let mut request = moved();
    request["edits"]["values"][0]["value"] = "banana".into();
    let refusal = Viewer::start(&sandbox, "lift.sl").ask("save", &request);
    assert!(refusal["error"].as_str().unwrap().contains("`Km`"));
    assert_eq!(sandbox.names(), ["lift.sl"]);
}

#[test]
fn a_download_writes_no_map_beside_the_shader() {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT)]);
    let viewer = Viewer::start(
        &sandbox,
        "lift.sl --dice 2 --bake height=h.png --bake-size 8",
    );
    let (status, mesh) = viewer.exchange(
        &format!("POST {}download", viewer.path),
        &format!("Host: {}", viewer.host),
        r#"{ "format": "obj", "size": [8, 8] }"#,
    );
    assert_eq!(status, 200, "{mesh}");
    assert_eq!(sandbox.names(), ["lift.sl"]);
}

#[test]
fn the_command_for_a_played_still_keeps_its_framing() {
    let rising = "displacement rise() { P += vector(0, 0.5 * time, 0); }";
    let sandbox = Sandbox::with(&[("rise.sl", rising)]);
    let viewer = Viewer::start(&sandbox, "rise.sl --dice 4");
    let mut request = json!({ "edits": { "frame": 25 }, "size": [40, 30] });
    let shown = viewer.ask("picture", &request);
    request["shown"] = shown["camera"].clone();
    let command = viewer.ask("command", &request)["command"].take();
    sandbox.exits(0, &command.as_str().unwrap()["rumple ".len()..]);
    let png = BASE64_STANDARD.decode(shown["png"].as_str().unwrap());
    let shown = image::load_from_memory(&png.unwrap()).unwrap();
    assert!(sandbox.picture("rise.png") == shown.into_rgba8());
}

#[test]
fn a_rib_scene_is_orbited_round_its_objects() {
    let scene = "Projection \"perspective\" Translate 0 0 7 WorldBegin Sphere 1 -1 1 360 WorldEnd";
    let sandbox = Sandbox::with(&[("a.rib", scene)]);
    let shown = Viewer::start(&sandbox, "a.rib").ask("picture", &json!({ "size": [8, 8] }));
    for coordinate in shown["camera"]["target"].as_array().unwrap() {
        assert!(coordinate.as_f64().unwrap().abs() < 0.01);
    }
}

#[test]
fn a_rib_scene_keeps_its_shapes_in_a_pane_of_any_shape() {
    // The ball's outline is a quarter as wide as the 90 degrees that the scene's height shows.
    let distance = 17_f64.sqrt();
    let scene = format!(
        "Format 80 40 1 Projection \"perspective\" WorldBegin Surface \"constant\" Translate 0 0 {distance} Sphere 1 -1 1 360 WorldEnd"
    );
    let sandbox = Sandbox::with(&[("a.rib", &scene)]);
    let viewer = Viewer::start(&sandbox, "a.rib");
    let answer = viewer.ask("picture", &json!({ "size": [160, 160] }));
    let png = BASE64_STANDARD.decode(answer["png"].as_str().unwrap());
    let shown = image::load_from_memory(&png.unwrap()).unwrap().into_rgba8();
    let is_lit = |x: u32, y: u32| shown[(x, y)][0] > 127;
    assert_eq!((0..160).filter(|&x| is_lit(x, 80)).count(), 20);
    assert_eq!((0..160).filter(|&y| is_lit(80, y)).count(), 20);

    // The pane shows twice the scene's height, and the page orbits with the same view.
    let fov = answer["camera"]["fov"].as_f64().unwrap();
    assert_near(fov, 2.0 * 2_f64.atan().to_degrees(), 1e-3);
}
