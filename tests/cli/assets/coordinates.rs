//! Which texture coordinates a map lies on, and what simplifying does to them.

use glam::{Mat3, Vec2, Vec3};
use serde_json::{Value, json};

use super::HILLS;
use super::glb::{Glb, Part};
use crate::sandbox::{Sandbox, assert_near};

/// Two unit squares side by side, facing up. `s` runs over the given spans, and `t` from 0 to 1.
pub fn two_squares(materials: [&str; 2], [[a, b], [c, d]]: [[f32; 2]; 2]) -> String {
    let [left, right] = materials;
    format!(
        "v -1 0 1\nv 0 0 1\nv 1 0 1\nv -1 0 0\nv 0 0 0\nv 1 0 0\n\
         vt {a} 0\nvt {b} 0\nvt {b} 1\nvt {a} 1\nvt {c} 0\nvt {d} 0\nvt {d} 1\nvt {c} 1\n\
         usemtl {left}\nf 1/1 2/2 5/3 4/4\nusemtl {right}\nf 2/5 3/6 6/7 5/8\n"
    )
}

/// The `x` that a map of positions holds at `s`.
fn x_at(sandbox: &Sandbox, name: &str, s: f32) -> f64 {
    let map = image::open(sandbox.path(name)).unwrap().into_rgb32f();
    map.get_pixel((s * map.width() as f32) as u32, map.height() / 2)[0].into()
}

const POSITIONS: &str = "run none two.obj --bake-size 100 --bake position";

#[test]
fn a_slight_overshoot_wraps_round_and_a_slight_overlap_is_kept() {
    let sandbox = Sandbox::with(&[(
        "two.obj",
        &two_squares(["a"; 2], [[-0.1, 0.4], [0.38, 0.88]]),
    )]);
    sandbox.says(0, &format!("{POSITIONS}=p.exr"), "they are kept");
    for (s, x) in [(0.955, -0.89), (0.155, -0.49), (0.635, 0.51)] {
        assert_near(x_at(&sandbox, "p.exr", s), x, 1e-4);
    }
}

#[test]
fn an_atlas_that_no_output_carries_is_refused() {
    let sandbox = Sandbox::with(&[("two.obj", &two_squares(["a"; 2], [[0.0, 1.0], [1.0, 0.0]]))]);
    for flags in ["", "-o a.stl", "--atlas"] {
        sandbox.says(
            2,
            &format!("{POSITIONS}=p.exr {flags}"),
            "no output would have it",
        );
    }
    assert_eq!(sandbox.names(), ["two.obj"]);
    sandbox.says(
        0,
        &format!("{POSITIONS}=p.exr -o a.ply"),
        "overlap, so the maps use an atlas",
    );
    sandbox.exits(0, &format!("{POSITIONS}=p.exr --atlas=false"));
    assert_near(x_at(&sandbox, "p.exr", 0.255).abs(), 0.745, 1e-4);
}

#[test]
fn materials_that_each_fill_the_square_get_a_map_each_and_others_share_one() {
    let sandbox = Sandbox::with(&[("two.obj", &two_squares(["bark", "leaf"], [[0.0, 1.0]; 2]))]);
    sandbox.exits(0, &format!("{POSITIONS}=p.exr --bake normal -o a.glb"));
    assert_near(x_at(&sandbox, "bark.p.exr", 0.255), -0.745, 1e-4);
    assert_near(x_at(&sandbox, "leaf.p.exr", 0.255), 0.255, 1e-4);
    let glb = Glb::read(&sandbox, "a.glb");
    let textures = glb
        .0
        .materials()
        .map(|one| one.normal_texture().unwrap().texture().index());
    assert_eq!(Vec::from_iter(textures), [0, 1]);

    sandbox.write(
        "two.obj",
        two_squares(["bark", "leaf"], [[0.0, 0.5], [0.5, 1.0]]),
    );
    sandbox.exits(0, &format!("{POSITIONS}=p.exr"));
    assert_near(x_at(&sandbox, "p.exr", 0.755), 0.51, 1e-4);

    // Only the material whose coordinates are useless gets an atlas.
    sandbox.write(
        "two.obj",
        two_squares(["bark", "leaf"], [[0.0, 1.0], [0.5, 0.5]]),
    );
    sandbox.says(
        0,
        &format!("{POSITIONS}=q.exr -o a.obj"),
        "the material `leaf` give many faces no area",
    );
    assert_near(x_at(&sandbox, "bark.q.exr", 0.255), -0.745, 1e-4);
}

#[test]
fn held_faces_get_no_texels_and_keep_their_material() {
    let sandbox = Sandbox::with(&[]);
    let run = "run rock cube --where \"N[1] > 0.5\" --dice 4 --bake normal --bake-size 16 -o a.glb";
    assert!(!sandbox.exits(0, run).contains("atlas"));
    let glb = Glb::read(&sandbox, "a.glb");
    for primitive in glb.0.meshes().next().unwrap().primitives() {
        let is_top = primitive.bounding_box().min[1] > 0.0;
        assert_eq!(primitive.material().normal_texture().is_some(), is_top);
    }
    assert_eq!(glb.0.materials().len(), 2);
}

#[test]
fn each_quantity_can_have_its_own_range() {
    let shot = "shader = 'hills.sl'\nbake = 'east,north,height=m.png'\nbake_size = 4\nbake_range = ['-1..1', 'north=0..4']";
    let sandbox = Sandbox::with(&[("hills.sl", HILLS), ("shot.toml", shot)]);
    sandbox.exits(0, "run shot.toml");
    let texel = image::open(sandbox.path("m.png")).unwrap().into_rgb32f()[(0, 0)];
    assert_near(texel[0].into(), (0.125 + 1.0) / 2.0, 1e-4);
    assert_near(texel[1].into(), 0.875 / 4.0, 1e-4);
    sandbox.says(
        2,
        "run shot.toml --bake-range nroth=0..1",
        "did you mean `north`",
    );
}

/// The normal that a viewer shades the centre of each triangle with, in the mesh's own space.
fn shading_normals(glb: &Glb, part: &Part) -> Vec<Vec3> {
    let material = glb.0.materials().nth(part.material.unwrap()).unwrap();
    let map = glb.picture(material.normal_texture().unwrap().texture());
    let frames = part
        .at_centres(&part.normals)
        .into_iter()
        .zip(part.at_centres(&part.tangents));
    let shade = |((up, along), uv): ((Vec3, glam::Vec4), Vec2)| {
        let [x, y] = (uv * map.width() as f32).as_uvec2().into();
        let lean = Vec3::from(map.get_pixel(x, y).0.map(f32::from)) / 127.5 - 1.0;
        let (up, tangent) = (up.normalize(), along.truncate().normalize());
        Mat3::from_cols(tangent, up.cross(tangent) * along.w, up) * lean
    };
    frames.zip(part.at_centres(&part.uv)).map(shade).collect()
}

#[test]
fn each_level_has_normals_that_fit_it_on_the_meshs_own_coordinates_and_on_an_atlas() {
    let sandbox = Sandbox::with(&[("hills.sl", HILLS)]);
    for atlas in ["--atlas", "--atlas=false"] {
        let maps = "--bake normal --bake color --bake normal=n.png --bake-size 512";
        sandbox.exits(
            0,
            &format!("run hills.sl --dice 32 --simplify 600,40 {maps} {atlas} -o a.glb"),
        );
        assert!(sandbox.read("n.png") != sandbox.read("n_LOD1.png"));
        let glb = Glb::read(&sandbox, "a.glb");
        for part in ["_LOD0", "_LOD1"].map(|name| glb.part(name)) {
            let places = part.at_centres(&part.positions);
            for (Vec3 { x, z, .. }, shaded) in places.into_iter().zip(shading_normals(&glb, &part))
            {
                let (along, across) = (2.0 * x, 3.0 * z + 1.0);
                let exact = Vec3::new(
                    -0.3 * along.cos() * across.cos(),
                    1.0,
                    0.45 * along.sin() * across.sin(),
                );
                assert!(
                    shaded.angle_between(exact) < 0.02,
                    "{atlas}: {shaded} for {exact}"
                );
            }
        }
    }
}

/// A square from -1 to 1 that faces up, as two strips that meet at `x` = 0. `TEXCOORD_1` jumps there.
fn sheet(node: Value, material: Value) -> Sandbox {
    let corners = [-1.0, 0.0, 0.0, 1.0_f32].into_iter().enumerate();
    let corners = corners.flat_map(|(column, x)| [1.0, -1.0].map(|z| (column / 2, x, z)));
    let vertices = corners.flat_map(|(strip, x, z)| {
        [
            x,
            0.0,
            z,
            (x + 1.0) / 2.0,
            (z + 1.0) / 2.0,
            0.4 * x + [0.4, 0.6][strip],
            (z + 1.0) / 2.0,
        ]
    });
    let mut bytes: Vec<u8> = vertices.flat_map(f32::to_le_bytes).collect();
    bytes.extend([0, 2, 3, 0, 3, 1, 4, 6, 7, 4, 7, 5]);
    let floats = |offset: u32, kind: &str| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 8, "type": kind });
    let mut file = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "sheet.bin", "byteLength": 236 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 224, "byteStride": 28 }, { "buffer": 0, "byteOffset": 224, "byteLength": 12 }],
        "accessors": [floats(0, "VEC3"), floats(12, "VEC2"), floats(20, "VEC2"),
                      { "bufferView": 1, "componentType": 5121, "count": 12, "type": "SCALAR" }],
        "images": [{ "uri": "lean.png" }],
        "textures": [{ "source": 0 }],
        "materials": [material],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 2 }, "indices": 3, "material": 0 }] }],
        "nodes": [node],
        "scenes": [{ "nodes": [0] }],
    });
    (file["accessors"][0]["min"], file["accessors"][0]["max"]) =
        (json!([-1, 0, -1]), json!([1, 0, 1]));
    let sandbox = Sandbox::with(&[("sheet.gltf", &file.to_string()), ("hills.sl", HILLS)]);
    sandbox.write("sheet.bin", bytes);
    // It leans 30 degrees the way that `s` rises.
    let lean = image::RgbImage::from_pixel(4, 4, [191, 128, 238].into());
    lean.save(sandbox.path("lean.png")).unwrap();
    sandbox
}

#[test]
fn the_meshs_own_normal_map_goes_on_top_of_the_relief() {
    let sandbox = sheet(
        json!({ "mesh": 0 }),
        json!({ "normalTexture": { "index": 0 } }),
    );
    sandbox.write(
        "ramp.sl",
        "displacement ramp() { P += N * P[0] * tan(radians(10)); N = calculatenormal(P); }",
    );
    for atlas in ["", "--atlas --simplify 20"] {
        sandbox.exits(
            0,
            &format!(
                "run ramp.sl sheet.gltf --dice 4 --bake normal --bake-size 64 {atlas} -o a.glb"
            ),
        );
        let glb = Glb::read(&sandbox, "a.glb");
        let (sin, cos) = 20_f32.to_radians().sin_cos();
        for shaded in shading_normals(&glb, &glb.part("")) {
            assert!(
                shaded.angle_between(Vec3::new(sin, cos, 0.0)) < 0.02,
                "{shaded}"
            );
        }
    }
}

#[test]
fn a_normal_map_is_applied_before_the_scale_of_its_node() {
    let scale = Vec3::new(1.0, 3.0, 0.5);
    let sandbox = sheet(json!({ "mesh": 0, "scale": scale.to_array() }), json!({}));
    // The ripples are at zero at every vertex, so only the map has them.
    sandbox.write("ripples.sl", "displacement ripples() { P += vector(0, 0.05 * sin(4 * PI * P[0]), 0); N = calculatenormal(P); }");
    sandbox.exits(
        0,
        "run ripples.sl sheet.gltf --dice 4 --simplify 4 --bake normal --bake-size 1024 -o a.glb",
    );
    let glb = Glb::read(&sandbox, "a.glb");
    let part = glb.part("");
    for (place, shaded) in part
        .at_centres(&part.positions)
        .into_iter()
        .zip(shading_normals(&glb, &part))
    {
        let rate = 4.0 * std::f32::consts::PI;
        let exact = Vec3::new(-0.05 * rate * (rate * place.x).cos(), 1.0, 0.0);
        assert!(
            (shaded / scale).angle_between(exact) < 0.03,
            "{shaded} for {exact}"
        );
    }
}

#[test]
fn with_no_surface_named_the_colour_is_the_meshs_own() {
    let orange = json!({ "pbrMetallicRoughness": { "baseColorFactor": [1.0, 0.25, 0.0, 1.0] } });
    let sandbox = sheet(json!({ "mesh": 0 }), orange);
    sandbox.exits(
        0,
        "run hills.sl sheet.gltf --bake color=c.exr --bake-size 4",
    );
    let texel = image::open(sandbox.path("c.exr")).unwrap().into_rgb32f()[(1, 1)];
    assert!(Vec3::from(texel.0).abs_diff_eq(Vec3::new(1.0, 0.25, 0.0), 1e-5));
}

#[test]
fn simplifying_keeps_the_seam_of_a_second_set_and_the_fold_of_a_mirrored_one() {
    let sandbox = sheet(json!({ "mesh": 0 }), json!({}));
    sandbox.exits(
        0,
        "run hills.sl sheet.gltf --dice 16 --simplify 60 -o a.glb",
    );
    let glb = Glb::read(&sandbox, "a.glb");
    let part = glb.part("");
    let primitive = glb.0.meshes().next().unwrap().primitives().next().unwrap();
    let second = primitive.reader(|_| glb.data()).read_tex_coords(1).unwrap();
    let second: Vec<_> = second.into_f32().map(Vec2::from).collect();
    for (place, uv) in part
        .at_centres(&part.positions)
        .into_iter()
        .zip(part.at_centres(&second))
    {
        assert_near(
            uv.x.into(),
            (0.4 * place.x + if place.x < 0.0 { 0.4 } else { 0.6 }).into(),
            1e-4,
        );
    }

    sandbox.write("two.obj", two_squares(["a"; 2], [[1.0, 0.0], [0.0, 1.0]]));
    sandbox.exits(0, "run hills.sl two.obj --dice 16 --simplify 60 -o a.glb");
    let part = Glb::read(&sandbox, "a.glb").part("");
    for (place, uv) in part
        .at_centres(&part.positions)
        .into_iter()
        .zip(part.at_centres(&part.uv))
    {
        assert_near(uv.x.into(), place.x.abs().into(), 1e-4);
    }
}

#[test]
fn a_sheet_with_no_coordinates_keeps_its_projection_and_a_solid_gets_an_atlas() {
    let sandbox = Sandbox::with(&[]);
    sandbox.exits(0, "run waves --dice 8 -o sheet.stl");
    sandbox.exits(
        0,
        "run none sheet.stl --bake position=p.exr --bake-size 100",
    );
    assert_near(x_at(&sandbox, "p.exr", 0.255), -0.49, 1e-4);
    sandbox.exits(0, "run none sphere --dice 4 -o ball.stl");
    let run = "run none ball.stl --bake normal --bake-size 64 -o a.glb";
    sandbox.says(0, run, "are missing, so the maps use an atlas");
}
