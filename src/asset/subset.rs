//! A mesh that is made of some of another's vertices.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::geometry::{Attribute, Mesh, Provenance, Topology};

const UNUSED: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct Subset {
    pub topology: Arc<Topology>,
    /// For each vertex, the one that it is in the whole mesh. Where a seam was cut, two may be the same.
    pub vertices: Vec<u32>,
    /// For each triangle, the one of the whole mesh that it grew from.
    pub triangles: Vec<u32>,
}

impl Subset {
    /// From some numbered triangles with their present corners, of a mesh that has `vertex_count` vertices.
    pub(super) fn new(
        whole: &Topology,
        mut kept: Vec<(u32, [u32; 3])>,
        vertex_count: usize,
    ) -> Self {
        kept.sort_unstable_by_key(|triangle| triangle.0);
        let mut vertices: Vec<u32> = kept.iter().flat_map(|triangle| triangle.1).collect();
        vertices.sort_unstable();
        vertices.dedup();
        let mut numbers = vec![UNUSED; vertex_count];
        for (&vertex, number) in vertices.iter().zip(0..) {
            numbers[vertex as usize] = number;
        }
        let renumber =
            |(triangle, corners): (u32, [u32; 3])| (triangle, corners.map(|v| numbers[v as usize]));
        let (triangles, corners) = kept.into_iter().map(renumber).unzip();
        Self::from_parts(whole, vertices, corners, triangles)
    }

    /// Takes `corners` that count in `vertices`, and works out which of those share a position.
    pub fn from_parts(
        whole: &Topology,
        vertices: Vec<u32>,
        corners: Vec<[u32; 3]>,
        triangles: Vec<u32>,
    ) -> Self {
        let point_count = vertices.iter().max().map_or(0, |&last| last as usize + 1);
        let mut first_at = vec![UNUSED; point_count];
        let leader = |(&vertex, number): (&u32, u32)| {
            let first = &mut first_at[whole.leader(vertex) as usize];
            *first = number.min(*first);
            *first
        };
        let topology = Topology {
            triangles: corners.into(),
            leaders: vertices.iter().zip(0..).map(leader).collect(),
        };
        Self {
            topology: Arc::new(topology),
            vertices,
            triangles,
        }
    }

    /// The same triangles, with a further vertex wherever the corners at one have different `keys`.
    pub fn parted<K: Copy + Eq + Hash>(
        whole: &Topology,
        vertex_count: usize,
        keys: impl Iterator<Item = K>,
    ) -> Self {
        let mut vertices: Vec<u32> = (0..vertex_count as u32).collect();
        let mut first_keys = vec![None; vertex_count];
        let mut copies = FxHashMap::default();
        let mut corners = whole.triangles.to_vec();
        for (vertex, key) in corners.as_flattened_mut().iter_mut().zip(keys) {
            let original = *vertex;
            if *first_keys[original as usize].get_or_insert(key) != key {
                *vertex = *copies.entry((original, key)).or_insert_with(|| {
                    vertices.push(original);
                    vertices.len() as u32 - 1
                });
            }
        }
        let triangles = (0..corners.len() as u32).collect();
        Self::from_parts(whole, vertices, corners, triangles)
    }

    pub fn whole(topology: &Arc<Topology>, vertex_count: usize) -> Self {
        Self {
            topology: Arc::clone(topology),
            vertices: (0..vertex_count as u32).collect(),
            triangles: (0..topology.triangles.len() as u32).collect(),
        }
    }

    /// A subset of this one, as a subset of the whole mesh.
    pub fn then(&self, inner: &Self) -> Self {
        Self {
            topology: Arc::clone(&inner.topology),
            vertices: inner.of_vertices(&self.vertices),
            triangles: inner.of_triangles(&self.triangles),
        }
    }

    pub fn of_vertices<T: Copy>(&self, values: &[T]) -> Vec<T> {
        self.vertices
            .iter()
            .map(|&vertex| values[vertex as usize])
            .collect()
    }

    pub fn of_triangles<T: Copy>(&self, values: &[T]) -> Vec<T> {
        self.triangles
            .iter()
            .map(|&triangle| values[triangle as usize])
            .collect()
    }

    pub fn of_mesh(&self, mesh: &Mesh) -> Mesh {
        let of_attribute = |attribute: &Attribute| {
            let width = attribute.kind.width();
            let values_at = |&vertex: &u32| &attribute.values[vertex as usize * width..][..width];
            Attribute {
                name: attribute.name.clone(),
                kind: attribute.kind,
                values: self.vertices.iter().flat_map(values_at).copied().collect(),
            }
        };
        Mesh {
            topology: Arc::clone(&self.topology),
            positions: self.of_vertices(&mesh.positions).into(),
            normals: self.of_vertices(&mesh.normals).into(),
            st: self.of_vertices(&mesh.st).into(),
            attributes: mesh.attributes.iter().map(of_attribute).collect(),
        }
    }

    pub fn of_provenance(&self, provenance: &Provenance) -> Provenance {
        Provenance {
            faces: self.of_triangles(&provenance.faces),
            vertices: self.of_vertices(&provenance.vertices),
        }
    }
}
