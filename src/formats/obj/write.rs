//! Writes a `v` for each position, and a `vt` and a `vn` for each vertex, so that seams stay closed.

use std::io::{self, Write};

use crate::formats::writing::{Output, push_decimals, values_at, vertex_colors, write_records};
use crate::geometry::{Mesh, Topology, VertexId};
use crate::render::srgb8_from_linear;

pub fn write(out: &mut Output, mesh: &Mesh) -> io::Result<()> {
    let topology = &*mesh.topology;
    let colors = vertex_colors(mesh);
    let line = |text: &mut Vec<u8>, keyword: &[u8], values: &[f32]| {
        text.extend_from_slice(keyword);
        push_decimals(text, b' ', values);
        text.push(b'\n');
    };
    out.write_all(b"# Written by rumple\n")?;
    write_records(out, mesh.positions.len(), |text, vertex| {
        if topology.leader(vertex as VertexId) as usize != vertex {
            return;
        }
        let position = mesh.positions[vertex].to_array();
        match colors.map(|colors| values_at(colors, vertex)) {
            None => line(text, b"v", &position),
            Some(color) => {
                let color = std::array::from_fn(|channel| {
                    f32::from(srgb8_from_linear(color[channel])) / 255.0
                });
                line(text, b"v", [position, color].as_flattened());
            }
        }
    })?;
    write_records(out, mesh.st.len(), |text, vertex| {
        line(text, b"vt", &mesh.st[vertex].to_array())
    })?;
    write_records(out, mesh.normals.len(), |text, vertex| {
        line(text, b"vn", &mesh.normals[vertex].to_array())
    })?;

    let numbers = PositionNumbers::new(topology);
    write_records(out, topology.triangles.len(), |text, triangle| {
        let (mut position, mut own) = (itoa::Buffer::new(), itoa::Buffer::new());
        text.push(b'f');
        for vertex in topology.triangles[triangle] {
            let own = own.format(vertex + 1);
            for (separator, index) in [
                (b' ', position.format(numbers.of(vertex))),
                (b'/', own),
                (b'/', own),
            ] {
                text.push(separator);
                text.extend_from_slice(index.as_bytes());
            }
        }
        text.push(b'\n');
    })
}

/// Which `v` line, from 1, each vertex uses.
struct PositionNumbers {
    /// For the vertices that [`Topology::leaders`] covers.
    first: Vec<u32>,
    /// How many of those have no line of their own.
    followers: u32,
}

impl PositionNumbers {
    fn new(topology: &Topology) -> Self {
        let mut numbers = Self {
            first: Vec::with_capacity(topology.leaders.len()),
            followers: 0,
        };
        for (vertex, &leader) in (0..).zip(&topology.leaders) {
            numbers.first.push(numbers.of(leader));
            numbers.followers += u32::from(leader != vertex);
        }
        numbers
    }

    fn of(&self, vertex: VertexId) -> u32 {
        self.first
            .get(vertex as usize)
            .copied()
            .unwrap_or_else(|| vertex + 1 - self.followers)
    }
}
