//! After any actions and a Save, `rumple run` gives the screen, and every line that was not changed is still there.

use std::collections::BTreeSet;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use super::{Viewer, camera_at, decoded, displacement};
use crate::sandbox::{LIFT, Sandbox};

const SEEDS: u8 = 6;
const SAVES: usize = 4;
const DEFAULT_HEIGHT: f64 = 0.125;

const SHADER: &str =
    "displacement hills(float height = 0.125, tilt = 0; float rows[] = {1, 1, 1, 1}) {
    float rise = height * sin(9 * s + time) * rows[1] + tilt * t;
    P += rise * N; N = calculatenormal(P); }";

/// A line may change only if it names a key that was changed, so those within a value name it in a comment.
const HEADINGS: &str = "# Hills.
shader = '../hills.sl'
mesh   = 'cube:2'  # a box
where = 'N[1] > 0.5'
dice = 4
size = '32x24'
frames = 3

[params]
# Low.
height = 0.25
rows = [
  [1, 2], # the near rows
  # Behind.
  [3, 4], # the far rows
]
# It leans more and more.
[params.tilt]
1 = 0   # no tilt
3 = 0.5 # full tilt

[camera]
# From the left.
orbit = [-20, 30]  # degrees
zoom = 0.9 # a margin

[[then]]
shader = '../lift.sl'
params = { Km = 0.125 } # a little

[[lights]]  # the sun
shader = 'distantlight'
params.from = [1, 2, 1]
";
const OBJECTS: &str = "size = '32x24'
dice = 4
camera = { eye = [3, 3, 3], fov = 50 } # wide
then = [{ shader = '../lift.sl', params = { Km = 0 } }]
lights = [
  # The sun.
  { shader = 'distantlight', params = { from = [1, 2, 1] } },
]

[[objects]]
name = 'ground'
shader = '../hills.sl'
# Leaning.
params.tilt.1 = 0.25
params.tilt.2 = 0 # flat

[[objects]]
name = 'ball'
mesh = 'sphere:1'
";

struct Sitting<'a> {
    sandbox: &'a Sandbox,
    viewer: Viewer,
    random: TestRng,
    /// Nothing until the shot of a shader is saved.
    path: Option<String>,
    /// The keys that may differ from the file.
    touched: BTreeSet<&'static str>,
    /// What `height` must be, and what a reset must make it.
    height: f64,
    original_height: f64,
    history: Vec<String>,
}

impl Sitting<'_> {
    fn below(&mut self, count: u32) -> u32 {
        self.random.next_u32() % count
    }

    /// In eighths, which are exact.
    fn number(&mut self) -> f64 {
        f64::from(self.below(8) + 1) / 8.0
    }

    fn act_at_random(&mut self) {
        let (number, is_reset) = (self.number(), self.below(3) == 0);
        let unless_reset = |value: Value| if is_reset { Value::Null } else { value };
        let set = |slot: Value, name: &str, value: Value| json!({ "value": { "slot": slot, "name": name, "value": unless_reset(value) } });
        let (keys, action): (&[_], _) = match self.below(13) {
            0 | 1 => {
                self.height = if is_reset {
                    self.original_height
                } else {
                    number
                };
                (&["height"], set(displacement(), "height", json!([number])))
            }
            2 => (&["tilt"], set(displacement(), "tilt", json!([number]))),
            3 => (
                &["rows"],
                set(displacement(), "rows", json!([1, number, 3, 4])),
            ),
            4 => (
                &["Km"],
                set(json!({ "then": [0, 0] }), "Km", json!([number / 4.0])),
            ),
            5 => (&["Kd"], set(json!({ "surface": 0 }), "Kd", json!([number]))),
            6 => (
                &["from"],
                set(json!({ "light": 0 }), "from", json!([number, 1, 0.5])),
            ),
            7 => {
                let pose = camera_at([4.0 * number, 3.0, 4.0])["camera"].take();
                (
                    &["eye", "target", "orbit", "zoom"],
                    json!({ "camera": unless_reset(pose) }),
                )
            }
            8 => {
                let keys = &["mesh", "where", "eye", "target", "orbit", "zoom"];
                (keys, json!({ "mesh": unless_reset("torus".into()) }))
            }
            9 => (
                &["show"],
                json!({ "show": if is_reset { "" } else { "rise:2" } }),
            ),
            10 if self.is_animation() => (&[], json!({ "frame": self.below(3) + 1 })),
            10 => (&["time"], json!({ "time": unless_reset(number.into()) })),
            _ => return self.edit_by_hand(),
        };
        self.touched.extend(keys);
        self.history.push(action.to_string());
        self.viewer.act(action);
    }

    fn text(&self) -> String {
        self.path
            .as_ref()
            .map(|path| self.sandbox.text(path))
            .unwrap_or_default()
    }

    fn is_animation(&self) -> bool {
        self.text().contains("frames")
    }

    fn edit_by_hand(&mut self) {
        let Some(path) = self.path.clone() else {
            return;
        };
        let (text, serial) = (self.text(), self.history.len());
        let height = text.lines().find(|line| line.starts_with("height = "));
        let edited = match (self.below(3), height) {
            (0, Some(line)) => {
                self.height = serial as f64 / 1000.0;
                self.original_height = self.height;
                text.replace(line, &format!("height = {} # by hand", self.height))
            }
            (1, _) if !text.contains("lights = ") => {
                format!("{text}[[lights]]\nshader = 'ambientlight'\n")
            }
            _ if !text.contains("output") => format!("output = 'mine.#.obj'\n{text}"),
            _ => format!("{text}# Remark {serial}.\n"),
        };
        self.sandbox.write(&path, &edited);
        self.history.push(format!("by hand:\n{edited}"));
    }

    fn save_and_check(&mut self) {
        let before = self.text();
        let screen = self.viewer.screen();
        #[cfg(unix)]
        assert!(
            self.viewer.picture_of_command(self.sandbox) == screen,
            "{}",
            self.story()
        );
        assert!(
            decoded(&self.viewer.download("png").1) == screen,
            "{}",
            self.story()
        );

        let path = self.viewer.save();
        self.path = Some(path.clone());
        let frame = self.viewer.ask("picture")["frame"].take();
        self.sandbox
            .exits(0, &format!("run {path} --part {frame} -o run.#.png"));
        assert!(
            self.sandbox.picture(&format!("run.{frame}.png")) == screen,
            "{}",
            self.story()
        );
        assert!(self.viewer.screen() == screen, "{}", self.story());
        assert_eq!(
            self.viewer.value("height"),
            json!([self.height]),
            "{}",
            self.story()
        );

        let after = self.text();
        let mut remaining = after.lines();
        for line in before.lines() {
            // A key that is added to a table on one line changes that line.
            let is_touched = |key: &&str| line.contains(key) || line.contains("= {");
            if !self.touched.iter().any(is_touched) {
                assert!(
                    remaining.any(|kept| kept == line),
                    "lost `{line}`\n{}",
                    self.story()
                );
            } else if let Some((_, comment)) = line.split_once("# ") {
                assert!(
                    after.contains(comment),
                    "lost `{comment}`\n{}",
                    self.story()
                );
            }
        }
        self.touched.clear();
        self.history.push("save".into());
    }

    fn story(&self) -> String {
        format!("{}\nthe file:\n{}", self.history.join("\n"), self.text())
    }
}

fn check(shot: Option<&str>, arguments: &str, height: f64) {
    for seed in 0..SEEDS {
        let sandbox = Sandbox::with(&[("hills.sl", SHADER), ("lift.sl", LIFT)]);
        let path = shot.map(|shot| {
            sandbox.write("shots/a.toml", shot);
            "shots/a.toml".to_owned()
        });
        let mut sitting = Sitting {
            sandbox: &sandbox,
            viewer: Viewer::start(&sandbox, arguments),
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]),
            path,
            touched: BTreeSet::new(),
            height,
            original_height: height,
            history: vec![format!("seed {seed}")],
        };
        for _ in 0..SAVES {
            for _ in 0..=sitting.below(8) {
                sitting.act_at_random();
            }
            sitting.save_and_check();
        }
    }
}

#[test]
fn in_an_animation_with_headings_and_comments() {
    check(Some(HEADINGS), "shots/a.toml", 0.25);
}

#[test]
fn in_a_shot_of_objects_with_inline_tables() {
    check(Some(OBJECTS), "shots/a.toml", DEFAULT_HEIGHT);
}

#[test]
fn in_a_shader_with_flags() {
    let flags = "--size 32x24 --dice 4 -p height=0.5 --orbit 40,10 --surface matte";
    let shaders = "--then \"lift.sl Km=0.125\" --light \"distantlight from=1,2,1\"";
    check(None, &format!("hills.sl sphere {flags} {shaders}"), 0.5);
}
