//! Writes the binary, little-endian encoding.

use std::io::{self, Write};

use crate::formats::writing::{
    Output, is_vertex_color, push_little_endian, values_at, vertex_colors, write_records,
};
use crate::geometry::Mesh;
use crate::render::srgb8_from_linear;

const GEOMETRY: [&str; 8] = ["x", "y", "z", "nx", "ny", "nz", "s", "t"];

pub fn write(out: &mut Output, mesh: &Mesh) -> io::Result<()> {
    let triangles = &mesh.topology.triangles;
    let colors = vertex_colors(mesh);
    let attributes: Vec<_> = mesh
        .attributes
        .iter()
        .filter(|attribute| !is_vertex_color(attribute))
        .collect();

    let mut names = GEOMETRY.map(String::from).to_vec();
    for attribute in &attributes {
        for suffix in attribute.kind.suffixes() {
            // Many readers take only identifiers, and none takes a name twice.
            let mut name = format!("{}{suffix}", attribute.name).replace(']', "");
            name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
            while names.contains(&name)
                || colors.is_some() && ["red", "green", "blue"].contains(&name.as_str())
            {
                name.push('_');
            }
            names.push(name);
        }
    }
    writeln!(
        out,
        "ply\nformat binary_little_endian 1.0\ncomment Written by rumple"
    )?;
    writeln!(out, "element vertex {}", mesh.positions.len())?;
    names
        .iter()
        .try_for_each(|name| writeln!(out, "property float {name}"))?;
    if colors.is_some() {
        writeln!(
            out,
            "property uchar red\nproperty uchar green\nproperty uchar blue"
        )?;
    }
    writeln!(
        out,
        "element face {}\nproperty list uchar int vertex_indices\nend_header",
        triangles.len()
    )?;

    write_records(out, mesh.positions.len(), |bytes, vertex| {
        push_little_endian(bytes, &mesh.positions[vertex].to_array());
        push_little_endian(bytes, &mesh.normals[vertex].to_array());
        push_little_endian(bytes, &mesh.st[vertex].to_array());
        attributes
            .iter()
            .for_each(|attribute| push_little_endian(bytes, values_at(attribute, vertex)));
        if let Some(colors) = colors {
            bytes.extend(
                values_at(colors, vertex)
                    .iter()
                    .copied()
                    .map(srgb8_from_linear),
            );
        }
    })?;
    write_records(out, triangles.len(), |bytes, triangle| {
        bytes.push(3);
        bytes.extend_from_slice(triangles[triangle].map(u32::to_le_bytes).as_flattened());
    })
}
