//! CSV.

use super::*;
use crate::formats::write_mesh;

const PLAIN: &str = "x,y,z\n1.5,-2,3\n4,5,1234.25\n";

#[test]
fn our_own_table_reads_back_exactly() {
    let mesh = seamed_mesh();
    let text = String::from_utf8(written("a.csv", |path| write_mesh(path, &mesh))).unwrap();
    assert!(text.starts_with(
        "s,t,P.x,P.y,P.z,N.x,N.y,N.z,foam,flow.x,flow.y,flow.z\n0,0,0,0,0,1,0,0,0,0,0.14285715,"
    ));
    let polygons = load("a.csv", text).polygons;
    assert_eq!(
        (polygons.normals.get(0, 3), polygons.st.get(0, 3)),
        (Some(mesh.normals[3]), Some(mesh.st[3]))
    );
    assert_eq!(
        (polygons.positions, polygons.attributes),
        (mesh.positions.into_vec(), mesh.attributes)
    );
}

#[test]
fn a_heading_is_never_a_formula() {
    let mesh = Mesh {
        attributes: vec![attribute("=A1,B1", AttributeKind::Float, &[])],
        ..Mesh::default()
    };
    assert!(written("a.csv", |path| write_mesh(path, &mesh)).ends_with(b",\"'=A1,B1\"\n"));
}

#[test]
fn tables_read_as_spreadsheets_save_them() {
    let others = [
        "X;Y;Z\r\n1,5;-2;3\r\n4;5;1.234,25\r\n;;\r\n",
        "sep=;\nx;y;z;\n1,5;\u{2212}2;3;\n\n4;5;1\u{a0}234,25;\n",
        "Bones of the raft, x y z\n,,\n\"x (m)\", Y (m) ,z (m)\n\"1,5\",-2,3\n4,5,\"1,234.25\"\n",
        "z\tbone\ty\tx\n3\t\"hip, left\"\t-2\t1.5\n1234.25\tknee\t5\t4\n",
        "# x y z\n 1.5  -2 3\n# the second\n4 5 1234.25\n",
        "1.5,-2,3\n4,5,1234.25\n",
        "hip;1,5;-2;3\nknee;4;5;1234,25\n",
        "x,y,z\n1.5,-2,3\nx,y,z\n4,5,1234.25\n",
    ];
    for bytes in as_saved(PLAIN).into_iter().chain(others.map(Vec::from)) {
        let Loaded {
            polygons, notes, ..
        } = load("a.csv", &bytes);
        let text = String::from_utf8_lossy(&bytes);
        assert_eq!(
            polygons.positions,
            [vec3(1.5, -2.0, 3.0), vec3(4.0, 5.0, 1234.25)],
            "{text}"
        );
        assert!(
            polygons.attributes.is_empty() && notes.is_empty(),
            "{text}: {notes:?}"
        );
    }
}

#[test]
fn a_column_of_numbers_is_never_dropped_silently() {
    let loaded = load("a.csv", "x,y,z,mass,depth\n0,0,0,1,\n0,0,0,n/a,2\n");
    assert_eq!(
        loaded.polygons.attributes,
        [attribute("depth", AttributeKind::Float, &[0.0, 2.0])]
    );
    assert_eq!(
        loaded.notes[0],
        "a.csv: column `mass` is read as text, because `n/a` on line 3 is not a number"
    );
    assert_eq!(
        (loaded.notes.len(), load("a.csv", "1,2,3,4\n").notes.len()),
        (2, 1)
    );
}

#[test]
fn broken_rows_are_refused_with_their_line() {
    for (text, message) in [
        (
            "x,y,z\r\n\r\n1,2,3\r\n1,two,3\r\n",
            "a.csv:4: `y` is `two`, not a finite number",
        ),
        (
            "x,y,z\n#REF!,#REF!,#REF!\n",
            "a.csv:2: `x` is `#REF!`, not a finite number",
        ),
        ("x,y,z\n1,2\n", "a.csv:2: `z` is empty, not a finite number"),
        (
            "1,oops,3\n1,2,3\n",
            "a.csv:1: `y` is `oops`, not a finite number",
        ),
        (
            "x,y,z\n1,5,2,3\n",
            "a.csv:2: the row has more than 3 cells; with decimal commas, separate cells by semicolons",
        ),
        (
            "x,y,z\n\"1,234\",2,3\n",
            "a.csv:2: `x` is `1,234`, which could be a fraction or thousands; write it with a decimal point",
        ),
        (
            "x,y\n1,2\n",
            "a.csv: found no points: a table needs columns headed x, y and z, or rows of three numbers",
        ),
        ("x,y,z\n", "a.csv: the file has no vertices"),
    ] {
        assert_eq!(refusal("a.csv", text), message);
    }
}
