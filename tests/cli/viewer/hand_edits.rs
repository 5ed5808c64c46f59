//! What becomes of the page's changes, and of the file's own lines, when the two take turns.

use serde_json::{Value, json};

use super::{Viewer, camera_at, displacement};
use crate::sandbox::{LIFT, Sandbox};

const SHOT: &str = "shader = 'lift.sl'\nsize = '8x8'\n";

fn viewing(shot: &str, flags: &str) -> (Sandbox, Viewer) {
    let sandbox = Sandbox::with(&[("lift.sl", LIFT), ("a.toml", shot)]);
    let viewer = Viewer::start(&sandbox, &format!("a.toml {flags}"));
    viewer.screen();
    (sandbox, viewer)
}

/// Writes a file, and waits until the viewer has seen it.
fn edit(sandbox: &Sandbox, viewer: &Viewer, name: &str, text: &str) {
    let version = viewer.post("act", &json!({}));
    let since = serde_json::from_slice::<Value>(&version).unwrap()["version"].take();
    sandbox.write(name, text);
    viewer.post("changes", &json!({ "since": since }));
    viewer.ask("picture");
}

#[test]
fn a_value_outlasts_a_slip_in_the_name_of_its_parameter() {
    for saves_first in [false, true] {
        let (sandbox, viewer) = viewing(SHOT, "");
        viewer.set(displacement(), "Km", json!([0.25]));
        if saves_first {
            viewer.save();
            viewer.screen();
        }
        edit(&sandbox, &viewer, "lift.sl", &LIFT.replace("Km", "Kmm"));
        assert_eq!(viewer.ask("picture")["png"].is_string(), !saves_first);
        edit(&sandbox, &viewer, "lift.sl", LIFT);
        viewer.save();
        assert!(sandbox.text("a.toml").contains("Km = 0.25"));
    }
}

#[test]
fn trying_another_mesh_loses_no_camera() {
    let (sandbox, viewer) = viewing(SHOT, "");
    viewer.act(camera_at([4.0, 5.0, 6.0]));
    viewer.save();
    let saved = sandbox.text("a.toml");
    for mesh in [json!("torus"), json!("cube"), Value::Null] {
        viewer.act(json!({ "mesh": mesh }));
    }
    viewer.save();
    assert_eq!(sandbox.text("a.toml"), saved);

    viewer.act(json!({ "mesh": "sphere" }));
    viewer.save();
    let by_hand = format!("{SHOT}mesh = 'sphere'\ncamera.eye = [0, 1, 6]\n");
    sandbox.write("a.toml", &by_hand);
    viewer.act(camera_at([1.0, 2.0, 3.0]));
    viewer.act(json!({ "camera": null }));
    viewer.save();
    assert_eq!(sandbox.text("a.toml"), by_hand);
    viewer.act(json!({ "mesh": null }));
    viewer.save();
    assert_eq!(
        sandbox.text("a.toml"),
        by_hand.replace("mesh = 'sphere'\n", "")
    );
}

#[test]
fn a_paint_that_is_refused_or_a_time_that_goes_back_leaves_the_shot_as_it_was() {
    let shot = format!("{SHOT}show = 'normals'\n");
    let (sandbox, viewer) = viewing(&shot, "");
    viewer.act(json!({ "show": "nothing_of_the_kind" }));
    assert!(viewer.ask("picture")["unpainted"].is_string());
    viewer.act(json!({ "hold": viewer.ask("picture")["camera"] }));
    viewer.act(json!({ "time": 2 }));
    viewer.act(json!({ "time": null }));
    viewer.save();
    assert_eq!(sandbox.text("a.toml"), shot);
}

#[test]
fn a_value_follows_an_object_that_is_renamed_and_the_light_that_is_most_like_its_own() {
    let light = |from| format!("[[lights]]\nshader = 'pointlight'\nparams.from = {from}\n");
    let object = |name| format!("size = '8x8'\n[[objects]]\nname = '{name}'\nshader = 'lift.sl'\n");
    let (sandbox, viewer) = viewing(&(object("ball") + &light("[1, 2, 3]")), "");
    viewer.set(displacement(), "Km", json!([0.25]));
    viewer.set(json!({ "light": 0 }), "intensity", json!([7]));
    sandbox.write(
        "a.toml",
        object("globe") + &light("[4, 4, 4]") + &light("[1, 2, 5]"),
    );
    viewer.save();
    let saved = sandbox.text("a.toml");
    assert!(saved.contains("Km = 0.25"), "{saved}");
    assert!(
        saved.ends_with("[1, 2, 5]\nparams.intensity = 7\n"),
        "{saved}"
    );
}

#[test]
fn a_reset_takes_nothing_from_a_light_that_a_flag_replaced() {
    let shot = format!("{SHOT}lights = [{{ shader = 'distantlight', params.intensity = 2 }}]\n");
    let (_sandbox, viewer) = viewing(&shot, "--light pointlight");
    viewer.set(json!({ "light": 0 }), "intensity", json!([9]));
    viewer.save();
    viewer.set(json!({ "light": 0 }), "intensity", Value::Null);
    assert_eq!(viewer.value("intensity"), json!([1.0]));
}

#[test]
fn in_a_rib_a_value_follows_its_light_and_gives_way_to_a_later_edit() {
    let scene = |lights: &str| {
        format!(
            "Format 8 8 1 Projection \"perspective\" Translate 0 0 4 WorldBegin {lights} Surface \"matte\" Sphere 1 -1 1 360 WorldEnd"
        )
    };
    let sun = |intensity| format!(r#"LightSource "distantlight" 1 "intensity" {intensity}"#);
    let with_ambient = |intensity| {
        scene(&format!(
            r#"LightSource "ambientlight" 2 "intensity" 0.1 {}"#,
            sun(intensity)
        ))
    };
    let sandbox = Sandbox::with(&[("a.rib", &scene(&sun(1.0)))]);
    let viewer = Viewer::start(&sandbox, "a.rib");
    viewer.screen();
    viewer.set(json!({ "light": 0 }), "intensity", json!([0.5]));
    for (written, in_force) in [(1.0, 0.5), (0.25, 0.25)] {
        edit(&sandbox, &viewer, "a.rib", &with_ambient(written));
        sandbox.write("b.rib", with_ambient(in_force));
        sandbox.exits(0, "run b.rib -o b.png");
        assert!(viewer.screen() == sandbox.picture("b.png"), "{written}");
    }
}

#[test]
fn a_parameter_that_an_earlier_output_sets_shows_no_value_of_its_own() {
    let sandbox = Sandbox::with(&[
        ("lift.sl", LIFT),
        ("first.sl", "displacement first(output float Km = 2) {}"),
    ]);
    let viewer = Viewer::start(&sandbox, "first.sl --then lift.sl");
    let control = || viewer.ask("describe")["shot"]["shaders"][1]["parameters"][0].take();
    assert_eq!(
        (control()["name"].take(), control()["value"].take()),
        (json!("Km"), Value::Null)
    );
    viewer.set(json!({ "then": [0, 0] }), "Km", json!([3]));
    assert_eq!(control()["value"], json!([3.0]));
}
