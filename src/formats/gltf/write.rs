//! Writes a GLB. The JSON comes first in the file but is known last, so room is left for it.

use std::io::{self, Seek, Write};

use glam::Vec3;
use serde_json::{Map, Value, json};

use crate::formats::writing::{
    Output, is_vertex_color, push_little_endian, values_at, write_records,
};
use crate::geometry::Mesh;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTEX_DATA: u32 = 34_962;
const INDEX_DATA: u32 = 34_963;
/// The file's header and those of its two chunks.
const HEADER_BYTES: u64 = 12 + 8 + 8;
/// The most characters that the bounds of one accessor take.
const BOUNDS_BYTES: usize = 6 * 26 + 20;

pub fn write(out: &mut Output, mesh: &Mesh) -> io::Result<()> {
    let mut layout = Layout::new(mesh)?;
    layout.reserve(out)?;
    layout.write_mesh(out, mesh)?;
    layout.finish(out)
}

/// The JSON of a file whose accessors lie end to end, in the order in which they were added.
pub struct Layout {
    pub root: Value,
    accessors: Vec<Value>,
    views: Vec<Value>,
    data_bytes: u64,
    json_bytes: usize,
}

impl Layout {
    pub fn new(mesh: &Mesh) -> io::Result<Self> {
        if mesh.positions.is_empty() {
            return Err(io::Error::other("GLB cannot hold a mesh with no vertices"));
        }
        let mut layout = Self {
            root: Value::Null,
            accessors: Vec::new(),
            views: Vec::new(),
            data_bytes: 0,
            json_bytes: 0,
        };
        let mut columns = vec![
            ("POSITION".to_owned(), 3),
            ("NORMAL".into(), 3),
            ("TEXCOORD_0".into(), 2),
        ];
        for attribute in &mesh.attributes {
            let name = if is_vertex_color(attribute) {
                "COLOR_0".into()
            } else {
                format!("_{}", attribute.name)
            };
            columns.push((name, attribute.kind.width()));
        }
        let attributes: Map<_, _> = columns
            .into_iter()
            .map(|(name, width)| (name, layout.add_vertex_data(mesh, width).into()))
            .collect();
        let mut primitive = json!({ "attributes": attributes, "material": 0 });
        match mesh.topology.triangles.len() {
            0 => primitive["mode"] = 0.into(),
            count => {
                primitive["indices"] = layout
                    .add(3 * count, 1, UNSIGNED_INT, Some(INDEX_DATA))
                    .into()
            }
        }
        layout.root = json!({
            "asset": { "version": "2.0", "generator": "rumple" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "rumple", "mesh": 0 }],
            "meshes": [{ "name": "rumple", "primitives": [primitive] }],
            // The default material is a metal with one side.
            "materials": [{ "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": 0.5 }, "doubleSided": true }],
        });
        Ok(layout)
    }

    pub fn add_vertex_data(&mut self, mesh: &Mesh, width: usize) -> usize {
        self.add(mesh.positions.len(), width, FLOAT, Some(VERTEX_DATA))
    }

    pub fn add_floats(&mut self, count: usize) -> usize {
        self.add(count, 1, FLOAT, None)
    }

    fn add(&mut self, count: usize, width: usize, component: u32, target: Option<u32>) -> usize {
        let (index, length) = (self.accessors.len(), 4 * (count * width) as u64);
        let shape = if width == 1 {
            "SCALAR".into()
        } else {
            format!("VEC{width}")
        };
        self.accessors.push(json!({ "bufferView": index, "componentType": component, "count": count, "type": shape }));
        self.views
            .push(json!({ "buffer": 0, "byteOffset": self.data_bytes, "byteLength": length }));
        if let Some(target) = target {
            self.views[index]["target"] = target.into();
        }
        self.data_bytes += length;
        index
    }

    pub fn set_bounds(&mut self, accessor: usize, low: &[f32], high: &[f32]) {
        self.accessors[accessor]["min"] = low.into();
        self.accessors[accessor]["max"] = high.into();
    }

    fn json(&self) -> String {
        let mut root = self.root.clone();
        root["accessors"] = self.accessors.clone().into();
        root["bufferViews"] = self.views.clone().into();
        root["buffers"] = json!([{ "byteLength": self.data_bytes }]);
        root.to_string()
    }

    fn file_bytes(&self) -> u64 {
        HEADER_BYTES + self.json_bytes as u64 + self.data_bytes
    }

    /// Moves to where the data starts. After this, only bounds may be added, to at most every other accessor.
    pub fn reserve(&mut self, out: &mut Output) -> io::Result<()> {
        self.json_bytes = (self.json().len() + BOUNDS_BYTES * self.accessors.len().div_ceil(2))
            .next_multiple_of(4);
        check_size(self.file_bytes())?;
        out.seek(io::SeekFrom::Start(HEADER_BYTES + self.json_bytes as u64))
            .map(drop)
    }

    /// Writes the data of the accessors that [`Self::new`] added.
    pub fn write_mesh(&mut self, out: &mut Output, mesh: &Mesh) -> io::Result<()> {
        let count = mesh.positions.len();
        self.write_positions(out, 0, count, |vertex| mesh.positions[vertex])?;
        write_floats(out, count, |vertex| unit_normal(mesh, vertex).to_array())?;
        write_floats(out, count, |vertex| {
            [mesh.st[vertex].x, 1.0 - mesh.st[vertex].y]
        })?;
        for attribute in &mesh.attributes {
            let (low, high) = if is_vertex_color(attribute) {
                (0.0, 1.0)
            } else {
                (f32::MIN, f32::MAX)
            };
            write_records(out, count, |bytes, vertex| {
                for &value in values_at(attribute, vertex) {
                    push_little_endian(bytes, &[finite(value).clamp(low, high)]);
                }
            })?;
        }
        let triangles = &mesh.topology.triangles;
        write_records(out, triangles.len(), |bytes, triangle| {
            bytes.extend_from_slice(triangles[triangle].map(u32::to_le_bytes).as_flattened());
        })
    }

    pub fn write_positions(
        &mut self,
        out: &mut Output,
        accessor: usize,
        count: usize,
        position: impl Fn(usize) -> Vec3 + Sync,
    ) -> io::Result<()> {
        let widen = |(low, high): (Vec3, Vec3), point: Vec3| (low.min(point), high.max(point));
        let (low, high) = (0..count)
            .map(|vertex| position(vertex).map(finite))
            .fold((Vec3::MAX, Vec3::MIN), widen);
        self.set_bounds(accessor, &low.to_array(), &high.to_array());
        write_floats(out, count, |vertex| position(vertex).to_array())
    }

    pub fn finish(&self, out: &mut Output) -> io::Result<()> {
        let word = |value: u64| (value as u32).to_le_bytes();
        let mut json = self.json().into_bytes();
        json.resize(self.json_bytes, b' ');
        out.rewind()?;
        out.write_all(
            [
                *b"glTF",
                word(2),
                word(self.file_bytes()),
                word(json.len() as u64),
                *b"JSON",
            ]
            .as_flattened(),
        )?;
        out.write_all(&json)?;
        out.write_all([word(self.data_bytes), *b"BIN\0"].as_flattened())?;
        out.flush()
    }
}

pub fn check_size(bytes: u64) -> io::Result<()> {
    if bytes <= u64::from(u32::MAX) {
        return Ok(());
    }
    let gigabytes = bytes as f64 / f64::from(1 << 30);
    let advice = "use fewer vertices or frames, or a file for each frame";
    Err(io::Error::other(format!(
        "it would take {gigabytes:.1} GB, over GLB's limit of 4 GB; {advice}"
    )))
}

/// glTF allows no other length.
pub fn unit_normal(mesh: &Mesh, vertex: usize) -> Vec3 {
    Some(mesh.normals[vertex])
        .filter(|normal| normal.is_normalized())
        .unwrap_or(Vec3::Y)
}

/// glTF allows no other values.
fn finite(value: f32) -> f32 {
    if value.is_finite() { value } else { 0.0 }
}

pub fn write_floats<const N: usize>(
    out: &mut Output,
    count: usize,
    element: impl Fn(usize) -> [f32; N] + Sync,
) -> io::Result<()> {
    write_records(out, count, |bytes, index| {
        push_little_endian(bytes, &element(index).map(finite))
    })
}
