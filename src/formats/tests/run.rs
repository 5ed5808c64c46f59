//! A stand-in for the dicer and a shader, and a reader of the GLB files that come of it.

use glam::Vec2;
use serde_json::Value;

use super::*;
use crate::formats::{Model, write_models};
use crate::geometry::{Origin, Provenance};

/// A file whose chosen triangles were each split at their middle, which was then moved.
pub struct Run {
    pub loaded: Loaded,
    pub mesh: Mesh,
    provenance: Provenance,
    touched: Vec<bool>,
}

impl Run {
    /// `only` names a part, and `lift` gives the new middle from the old one and the face's normal.
    pub fn new(loaded: Loaded, only: Option<&str>, lift: impl Fn(Vec3, Vec3) -> Vec3) -> Self {
        let polygons = &loaded.polygons;
        let parts = || {
            polygons
                .parts
                .iter()
                .filter(|part| Some(&*part.name) == only)
        };
        let mut mesh = Mesh::default();
        let mut provenance = Provenance::default();
        for (position, &place) in (0..).zip(&polygons.positions) {
            mesh.positions.extend([place]);
            mesh.normals.extend([Vec3::Z]);
            mesh.st
                .extend([polygons.st.get(0, position).unwrap_or(Vec2::ZERO)]);
            provenance.vertices.push(Origin {
                positions: [position; 4],
                weights: [1.0, 0.0, 0.0, 0.0],
            });
        }
        let mut topology = Topology::default();
        let mut touched = Vec::new();
        for (face, &[a, b, c]) in (0..).zip(polygons.corners.as_chunks().0) {
            let mut ranges = parts().flat_map(|part| &part.faces);
            touched.push(only.is_none() || ranges.any(|faces| faces.contains(&face)));
            if touched[face as usize] {
                let middle = add_middle(&mut mesh, [a, b, c], &lift);
                provenance.vertices.push(Origin {
                    positions: [a, b, c, 0],
                    weights: [1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0, 0.0],
                });
                topology
                    .triangles
                    .extend([[a, b, middle], [b, c, middle], [c, a, middle]]);
            } else {
                topology.triangles.extend([[a, b, c]]);
            }
            provenance.faces.resize(topology.triangles.len(), face);
        }
        mesh.topology = topology.into();
        Self {
            loaded,
            mesh,
            provenance,
            touched,
        }
    }

    pub fn model(&self) -> Model<'_> {
        Model {
            source: Some(&self.loaded.source),
            provenance: Some(&self.provenance),
            touched: Some(&self.touched),
            ..Model::new(&self.mesh)
        }
    }

    pub fn corners(&self) -> Vec<Vec3> {
        let corners = self.mesh.topology.triangles.as_flattened().iter();
        corners
            .map(|&corner| self.mesh.positions[corner as usize])
            .collect()
    }
}

fn add_middle(mesh: &mut Mesh, corners: [u32; 3], lift: impl Fn(Vec3, Vec3) -> Vec3) -> u32 {
    let [a, b, c] = corners.map(|corner| mesh.positions[corner as usize]);
    let normal = (b - a).cross(c - a).normalize();
    let st: Vec2 = corners.iter().map(|&corner| mesh.st[corner as usize]).sum();
    mesh.positions.extend([lift((a + b + c) / 3.0, normal)]);
    mesh.st.extend([st / 3.0]);
    mesh.normals.extend([normal]);
    for corner in corners {
        mesh.normals[corner as usize] = normal;
    }
    mesh.positions.len() as u32 - 1
}

pub fn outwards(middle: Vec3, normal: Vec3) -> Vec3 {
    middle + 0.25 * normal
}

/// The bytes of the file, and the notes on it.
pub fn saved(name: &str, models: &[Model]) -> (Vec<u8>, String) {
    let mut notes = String::new();
    let bytes = written(name, |path| {
        let mut written = write_models(path, models)?;
        notes = written.notes.join("\n");
        Ok(written.drafts.remove(0))
    });
    (bytes, notes)
}

/// Whether the lists have the same triangles, wound the same way, whichever corner each starts at.
#[track_caller]
pub fn assert_same_triangles(found: &[Vec3], expected: &[Vec3]) {
    assert_eq!(found.len(), expected.len());
    for triangle in expected.chunks(3) {
        let is_it = |other: &[Vec3]| {
            (0..3).any(|turn| (0..3).all(|k| other[(k + turn) % 3].abs_diff_eq(triangle[k], 1e-4)))
        };
        assert!(
            found.chunks(3).any(is_it),
            "{triangle:?} is not among {found:?}"
        );
    }
}

pub struct Glb {
    pub json: Value,
    pub bytes: Vec<u8>,
    data: Vec<u8>,
}

impl Glb {
    pub fn of(models: &[Model]) -> Self {
        Self::new(saved("a.glb", models).0)
    }

    pub fn new(bytes: Vec<u8>) -> Self {
        let glb = ::gltf::Glb::from_slice(&bytes).unwrap();
        Self {
            json: serde_json::from_slice(&glb.json).unwrap(),
            data: glb.bin.unwrap().into_owned(),
            bytes,
        }
    }

    pub fn item(&self, list: &str, index: &Value) -> &Value {
        &self.json[list][index.as_u64().unwrap() as usize]
    }

    pub fn view(&self, index: &Value) -> &[u8] {
        let view = self.item("bufferViews", index);
        let [start, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap());
        &self.data[start as usize..][..length as usize]
    }

    /// For an accessor that has a view to itself.
    pub fn numbers(&self, index: &Value) -> Vec<f32> {
        let accessor = self.item("accessors", index);
        let bytes = self.view(&accessor["bufferView"]);
        let words = bytes.as_chunks().0.iter().copied();
        match accessor["componentType"].as_u64().unwrap() {
            5126 => words.map(f32::from_le_bytes).collect(),
            5125 => words.map(|word| u32::from_le_bytes(word) as f32).collect(),
            _ => bytes
                .chunks(2)
                .map(|pair| u16::from_le_bytes([pair[0], pair[1]]).into())
                .collect(),
        }
    }

    pub fn node(&self, name: &str) -> &Value {
        let mut nodes = self.json["nodes"].as_array().unwrap().iter();
        nodes.find(|node| node["name"] == name).unwrap()
    }

    /// The first of a node's mesh.
    pub fn primitive(&self, node: &str) -> &Value {
        &self.item("meshes", &self.node(node)["mesh"])["primitives"][0]
    }

    pub fn attribute(&self, node: &str, name: &str) -> Vec<f32> {
        self.numbers(&self.primitive(node)["attributes"][name])
    }

    /// The bytes of the picture that a material refers to.
    pub fn picture(&self, reference: &Value) -> &[u8] {
        let texture = self.item("textures", &reference["index"]);
        self.view(&self.item("images", &texture["source"])["bufferView"])
    }

    /// As a viewer shows them.
    pub fn corners(&self) -> Vec<Vec3> {
        corner_positions(&load("a.glb", &self.bytes).polygons)
    }
}
