//! The displaced, welded mesh.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::Attribute;

/// An index into the vertex arrays of a [`Mesh`].
pub type VertexId = u32;

/// How the vertices connect. It is the same in every frame.
#[derive(Clone, Debug, Default)]
pub struct Topology {
    /// Counter-clockwise seen from outside. Empty for loose points.
    pub triangles: Vec<[VertexId; 3]>,
    /// A texture seam or a hard edge has several vertices at one position. For each of the first vertices, this is the
    /// lowest-numbered vertex at its position; the vertices after them are alone at theirs.
    pub leaders: Vec<VertexId>,
}

impl Topology {
    pub fn leader(&self, vertex: VertexId) -> VertexId {
        self.leaders.get(vertex as usize).copied().unwrap_or(vertex)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub topology: Arc<Topology>,
    /// All finite.
    pub positions: Vec<Vec3>,
    /// At unit length.
    pub normals: Vec<Vec3>,
    pub st: Vec<Vec2>,
    /// The shader's `output` parameters. They may hold values that are not finite.
    pub attributes: Vec<Attribute>,
}

/// Where the triangles and the vertices of a [`Mesh`] came from in the polygons that were diced. With it, whatever a
/// file holds for its faces and positions can be carried to the new ones.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// For each triangle, the face of the polygons that it lies in.
    pub faces: Vec<u32>,
    /// One for each vertex.
    pub vertices: Vec<Origin>,
}

/// A vertex as a blend of up to four of the polygons' positions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Origin {
    pub positions: [u32; 4],
    /// They add up to 1. A place that is not needed has weight 0.
    pub weights: [f32; 4],
}

impl Provenance {
    /// From `width` floats for each of the polygons' positions to as many for each vertex. A value that is the same at
    /// all of a vertex's positions is kept to the bit.
    pub fn blend(&self, values: &[f32], width: usize) -> Vec<f32> {
        let mut blended = Vec::with_capacity(self.vertices.len() * width);
        for origin in &self.vertices {
            let at = |position: u32, k: usize| values.get(position as usize * width + k);
            let value = |k| origin.blend(|position| at(position, k).copied().unwrap_or(0.0));
            blended.extend((0..width).map(value));
        }
        blended
    }

    /// From an attribute of the polygons to one of the vertices.
    pub fn carry(&self, attribute: &Attribute) -> Attribute {
        Attribute {
            name: attribute.name.clone(),
            kind: attribute.kind,
            values: self.blend(&attribute.values, attribute.kind.width()),
        }
    }
}

impl Origin {
    /// The position with the most weight, for what cannot be blended.
    pub fn nearest(&self) -> u32 {
        let heavier = |best: usize, k: usize| {
            if self.weights[k] > self.weights[best] {
                k
            } else {
                best
            }
        };
        self.positions[(1..4).fold(0, heavier)]
    }

    fn blend(&self, value: impl Fn(u32) -> f32) -> f32 {
        let mut sum = 0.0;
        let mut total = 0.0;
        for (&position, &weight) in self.positions.iter().zip(&self.weights) {
            if weight != 0.0 {
                sum += f64::from(weight) * f64::from(value(position));
                total += f64::from(weight);
            }
        }
        (sum / total) as f32
    }
}
