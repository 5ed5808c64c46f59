//! What an input holds beside its shape, on its way through a whole run.

use serde_json::Value;

use crate::sandbox::{LIFT, PROJECT, Sandbox, assert_near};

const LAWN_AND_PATH: &str = "mtllib in.mtl\nv 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 1 0 -1 1 0 0\nv 0 0 -1 1 0 0\n\
    v 2 0 0 0 0 1\nv 2 0 -1 0 0 1\ng lawn\nusemtl grass\nf 1 2 3 4\ng path\nusemtl stone\nf 2 5 6 3\n";

fn garden() -> Sandbox {
    Sandbox::with(&[
        ("lift.sl", LIFT),
        ("in.obj", LAWN_AND_PATH),
        (
            "in.mtl",
            "newmtl grass\nKd 0 1 0\nnewmtl stone\nKd .5 .5 .5\n",
        ),
    ])
}

fn json_of(glb: &[u8]) -> Value {
    serde_json::from_slice(&gltf::Glb::from_slice(glb).unwrap().json).unwrap()
}

#[test]
fn groups_and_materials_survive_and_their_loss_is_noted() {
    let sandbox = garden();
    let line = "run lift.sl in.obj --only grass --dice 2 -o out.obj -o out.stl --strict";
    sandbox.says(0, line, "out.stl: STL cannot hold these");
    let text = sandbox.text("out.obj");
    let (_, faces) = text.split_once("g lawn\nusemtl grass\n").unwrap();
    let (lawn, _) = faces.split_once("g path\nusemtl stone\n").unwrap();
    assert_eq!(lawn.lines().count(), 8);
    assert!(text.contains("mtllib out.mtl\n"));
    assert!(sandbox.text("out.mtl").contains("newmtl grass\nKd 0 1 0\n"));
}

#[test]
fn colours_are_blended_to_the_new_vertices() {
    let sandbox = garden();
    sandbox.exits(0, "run lift.sl in.obj --dice 4 -o out.csv");
    let rows = sandbox.table("out.csv");
    assert!(rows.len() >= 45);
    for row in rows {
        assert_near(row["Cs.b"], (row["P.x"] - 1.0).max(0.0), 1e-5);
    }
}

#[test]
fn a_packed_and_skinned_asset_comes_back_whole() {
    let sandbox = garden();
    let packed =
        std::fs::read(format!("{PROJECT}/tests/fixtures/meshes/skin_meshopt.glb")).unwrap();
    sandbox.write("in.glb", &packed);
    sandbox.exits(
        0,
        "run lift.sl in.glb -p Km=0.1 --dice 2 -o out.glb -o direct.csv",
    );
    sandbox.exits(0, "run lift.sl out.glb -p Km=0 --dice 1 -o again.csv");
    let restored = json_of(&sandbox.read("out.glb"));
    assert_eq!(restored["nodes"], json_of(&packed)["nodes"]);
    assert!(restored["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"].is_u64());
    assert!(!restored.to_string().contains("meshopt"));
    let top = |name| {
        sandbox
            .table(name)
            .iter()
            .map(|row| row["P.y"])
            .fold(f64::MIN, f64::max)
    };
    assert_near(top("again.csv"), top("direct.csv"), 1e-4);
}
