//! What holds for every mesh format, and what is particular to OBJ, PLY and STL.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;
use crate::formats::{OutputKind, holds_animation, output_kind, write_mesh};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0.5\nf 1/1 2/2 3/1 4/2\n";
const FACET: &str = "facet normal nan 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";
const PLY_ELEMENTS: &str = "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
    element face 1\nproperty list uchar int vertex_indices\nend_header\n";

fn saved(name: &str, mesh: &Mesh) -> Vec<u8> {
    written(name, |path| write_mesh(path, mesh))
}

fn text_ply(body: &str) -> String {
    format!("ply\nformat ascii 1.0\n{PLY_ELEMENTS}{body}")
}

#[test]
fn every_format_gives_back_what_it_can_hold() {
    let mesh = seamed_mesh();
    let vertices: Vec<_> = mesh
        .topology
        .triangles
        .as_flattened()
        .iter()
        .map(|&vertex| vertex as usize)
        .collect();
    for name in ["a.obj", "a.PLY", "a.stl", "a.glb"] {
        let Loaded {
            polygons, notes, ..
        } = load(name, saved(name, &mesh));
        assert_eq!(
            (&polygons.face_ends[..], notes.len()),
            (&[3, 6][..], 0),
            "{name}"
        );
        for (corner, (&read, &vertex)) in polygons.corners.iter().zip(&vertices).enumerate() {
            assert_eq!(
                polygons.positions[read as usize], mesh.positions[vertex],
                "{name}"
            );
            assert_eq!(
                polygons.normals.get(corner, read),
                (name != "a.stl").then_some(mesh.normals[vertex])
            );
            assert_eq!(
                polygons.st.get(corner, read),
                (name != "a.stl").then_some(mesh.st[vertex])
            );
        }
        if matches!(name, "a.PLY" | "a.glb") {
            assert!(
                mesh.attributes
                    .iter()
                    .all(|attribute| polygons.attributes.contains(attribute)),
                "{name}"
            );
        }
    }
}

#[test]
fn an_obj_vertex_may_have_a_weight_before_its_colour_or_an_alpha_after() {
    // Black and white are the same in sRGB and in linear light.
    let red_and_blue = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0];
    for (first, second, colors, guesses) in [
        ("1 0 0", "0 0 1", red_and_blue, 0),
        ("1 0 0 1", "0 0 1 0.5", red_and_blue, 0),
        ("1 1 0 0", "1 0 0 1", red_and_blue, 1),
        ("1 1 0 0 1", "1 0 0 1 1", red_and_blue, 1),
        ("1 0 0 1", "1 1 0 1", [1.0, 0.0, 0.0, 1.0, 1.0, 0.0], 0),
        ("1 1 1 0", "1 1 1 0.5", [1.0; 6], 1),
    ] {
        let loaded = load("a.obj", format!("v 0 0 0 {first}\nv 1 0 0 {second}\n"));
        let mut pairs = colors.iter().zip(&loaded.polygons.attributes[0].values);
        assert!(
            pairs.all(|(a, b)| (a - b).abs() < 1e-6),
            "{first}, {second}"
        );
        assert_eq!(loaded.guesses.len(), guesses, "{first}, {second}");
    }
    let weighted = load("a.obj", "v 2 4 6 2\n").polygons;
    assert_eq!(weighted.positions, [vec3(2.0, 4.0, 6.0)]);
}

#[test]
fn many_loose_points_keep_their_order_and_colour() {
    let count = 70_000;
    let mesh = Mesh {
        positions: (0..count).map(|k| Vec3::splat(k as f32 / 7.0)).collect(),
        normals: vec![Vec3::Y; count].into(),
        st: vec![vec2(0.0, 1.0); count].into(),
        attributes: vec![attribute(
            "Cs",
            AttributeKind::Color,
            &[0.0, 0.216, 1.0].repeat(count),
        )],
        ..Mesh::default()
    };
    for name in ["a.obj", "a.ply", "a.glb", "a.csv"] {
        let polygons = load(name, saved(name, &mesh)).polygons;
        assert!(
            polygons.positions == *mesh.positions && polygons.face_ends.is_empty(),
            "{name}"
        );
        assert_eq!(polygons.normals.get(0, 9), Some(Vec3::Y));
        assert!(
            Vec3::from_slice(&polygons.attributes[0].values)
                .abs_diff_eq(vec3(0.0, 0.216, 1.0), 1e-3),
            "{name}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_read_or_refused_by_name(
        name in prop::sample::select(&["a.obj", "a.ply", "a.stl", "a.glb", "a.csv", "a.3mf"][..]),
        changes in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), b'0'..=b'9']), 0..4),
        cut in prop::option::weighted(0.2, any::<Index>()),
    ) {
        let mut bytes = saved(name, &seamed_mesh());
        changes.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        if let Err(error) = parse_mesh(Path::new(name), &bytes) {
            prop_assert!(error.to_string().starts_with(name));
        }
    }
}

#[test]
fn extensions_choose_the_format() {
    let kinds = ["a.GLB", "a.csv", "a.jpeg"].map(|name| output_kind(Path::new(name)).unwrap());
    assert_eq!(
        kinds,
        [OutputKind::Mesh, OutputKind::Table, OutputKind::Picture]
    );
    assert_eq!(
        ["a.glb", "a.png", "a.obj", "a"].map(|name| holds_animation(Path::new(name))),
        [true, true, false, false]
    );
    assert_eq!(
        refusal("a.fbx", ""),
        "a.fbx: cannot read a mesh from a .fbx file; use one of .obj, .ply, .stl, .glb, .gltf, .3mf, .csv, .tsv"
    );
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let stl = format!("solid a\n{FACET}endsolid a\n");
    for (name, text) in [
        ("a.obj", SQUARE),
        ("a.ply", &text_ply("0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")),
        ("a.stl", &stl),
    ] {
        for bytes in as_saved(text) {
            assert_eq!(
                format!("{:?}", load(name, bytes)),
                format!("{:?}", load(name, text))
            );
        }
    }
}

#[test]
fn obj_twins_share_a_position() {
    let text = String::from_utf8(saved("a.obj", &seamed_mesh())).unwrap();
    assert_eq!(
        text.lines().filter(|line| line.starts_with("v ")).count(),
        4
    );
    assert!(
        text.ends_with("f 1/1/1 2/2/2 3/4/4\nf 1/3/3 3/4/4 4/5/5\n"),
        "{text}"
    );
}

#[test]
fn obj_has_many_spellings() {
    for (plain, other) in [
        ("2/2 ", "2/2 \\\n"),
        ("4/2", "4/2 # top \\"),
        ("1/1 2/2 3/1 4/2", "-4/-2 -3/-1 -2/-2/ -1/-1"),
        ("f ", "mtllib gone.mtl\ng\ns off\n\tf\t"),
        ("0.5", "0,5 0"),
        ("v 1 1 0", "v +1. 1e0 0 1"),
    ] {
        assert_eq!(
            format!("{:?}", load("a.obj", SQUARE.replace(plain, other))),
            format!("{:?}", load("a.obj", SQUARE))
        );
    }
}

#[test]
fn obj_says_what_it_leaves_out() {
    let loaded = load(
        "a.obj",
        format!("{TRIANGLE}vn 0 0 1\nf 1 2 3\nf 1//1 2//1\nf 1//1 2//1 3//1\nl 1 2\nsurf 0 1\n"),
    );
    assert_eq!(
        [0, 3].map(|corner| loaded.polygons.normals.get(corner, 0)),
        [None, Some(Vec3::Z)]
    );
    assert_eq!(loaded.notes.len(), 3);
    assert_eq!(loaded.notes[0], "a.obj: lines are left out (1 in the file)");
}

#[test]
fn stl_takes_several_solids_and_a_binary_title_that_says_solid() {
    let loaded = load(
        "a.stl",
        format!(
            "solid vertex\n{FACET}endsolid vertex\nSOLID\n{}",
            FACET.to_uppercase()
        ),
    );
    assert_eq!(loaded.polygons.face_ends, [3, 6]);
    let mut binary = saved("a.stl", &seamed_mesh());
    binary[..6].copy_from_slice(b"solid ");
    assert_eq!(load("a.stl", binary).polygons.face_ends, [3, 6]);
}

#[test]
fn ply_reads_big_endian_values_after_a_latin_1_comment() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y];
    let mut bytes = [
        b"ply\nformat binary_big_endian 1.0\ncomment Ren\xe9e\n",
        PLY_ELEMENTS.as_bytes(),
    ]
    .concat();
    bytes.extend(
        corners
            .iter()
            .flat_map(Vec3::to_array)
            .flat_map(f32::to_be_bytes),
    );
    bytes.extend(
        [3].into_iter()
            .chain([0, 1, 2].into_iter().flat_map(i32::to_be_bytes)),
    );
    assert_eq!(corner_positions(&load("a.ply", bytes).polygons), corners);
}

#[test]
fn ply_properties_become_attributes_and_strips_triangles() {
    let names = ["x", "y", "z", "wind.x", "wind.y", "wind.z", "depth"]
        .map(|name| format!("property double {name}\n"));
    let header = format!(
        "ply\nformat ascii 1.0\nelement vertex 4\n{}element tristrips 1\n",
        names.concat()
    );
    let body = "0 0 0 1 2 3 4\n".repeat(4);
    let text =
        format!("{header}property list int int vertex_indices\nend_header\n{body}5 0 1 2 3 -1\n");
    let polygons = load("a.ply", text).polygons;
    assert_eq!(polygons.corners, [0, 1, 2, 1, 3, 2]);
    let wind = attribute("wind", AttributeKind::Triple, &[1.0, 2.0, 3.0].repeat(4));
    assert_eq!(
        polygons.attributes,
        [wind, attribute("depth", AttributeKind::Float, &[4.0; 4])]
    );
}

#[test]
fn broken_files_are_refused_with_a_place() {
    let false_count = format!(
        "ply\nformat binary_little_endian 1.0\n{}",
        PLY_ELEMENTS.replace('3', "4000000000")
    );
    let cut_stl = [&[0; 80][..], &1000_u32.to_le_bytes(), &[0; 120]].concat();
    let cases: [(Vec<u8>, _); 10] = [
        (
            format!("{TRIANGLE}f 1 2 9").into(),
            "a.obj:4: a face uses vertex 9, but the file has only 3",
        ),
        (
            format!("{TRIANGLE}f 1 \\\n2 -4").into(),
            "a.obj:4: index -4 reaches back past the start of the file",
        ),
        (
            format!("{TRIANGLE}f 0 1 2").into(),
            "a.obj:4: indices start at 1, not 0",
        ),
        ("\nv 1 nan 2".into(), "a.obj:2: `nan` is not finite"),
        (Vec::new(), "a.obj: the file has no vertices"),
        (
            false_count.into(),
            "a.ply: at byte 178: the file is cut short: its header promises 4000000000 of `vertex`",
        ),
        (
            text_ply("0 0 0\n1 0 0\n0 1 0\n3 0 1 3").into(),
            "a.ply:13: a face uses index 3, but there are 3 vertices",
        ),
        (
            text_ply("0 zero").into(),
            "a.ply:10: `zero` is not a number",
        ),
        (
            cut_stl,
            "a.stl: at byte 204: the file is cut short: it has 2 of its 1000 triangles",
        ),
        (
            format!("solid\n{}", &FACET[..45]).into(),
            "a.stl:2: the file ends within this facet",
        ),
    ];
    for (bytes, message) in cases {
        assert_eq!(refusal(&message[..5], bytes), message);
    }
}
