//! A mesh as a file gives it, before any joining or cleaning.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec3};

#[derive(Clone, Debug, Default)]
pub struct Polygons {
    /// All finite.
    pub positions: Vec<Vec3>,
    /// For each corner of each face in turn, a valid index into `positions`.
    pub corners: Vec<u32>,
    /// Where each face ends in `corners`. With no faces, the positions are loose points.
    pub face_ends: Vec<u32>,
    pub normals: CornerValues<Vec3>,
    /// With `t` rising from the bottom of a picture, as in OBJ files.
    pub st: CornerValues<Vec2>,
    /// One value for each position.
    pub attributes: Vec<Attribute>,
    /// The named sets of faces. They may overlap.
    pub parts: Vec<Part>,
    /// Where the positions are measured from, if a file's coordinates are too far out for 32 bits to tell them apart.
    pub origin: DVec3,
}

/// Some faces that a file gives a name.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub kind: PartKind,
    pub name: String,
    /// Counted from 0 in the order of `face_ends`.
    pub faces: Vec<Range<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartKind {
    Object,
    Group,
    Solid,
    Node,
    Mesh,
    Material,
}

impl PartKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Group => "group",
            Self::Solid => "solid",
            Self::Node => "node",
            Self::Mesh => "mesh",
            Self::Material => "material",
        }
    }
}

impl Polygons {
    /// Whether the positions and corners are as promised.
    pub fn check(&self) -> Result<(), String> {
        let count = self.positions.len();
        if count == 0 {
            Err("the mesh has no vertices".into())
        } else if let Some(vertex) = self
            .positions
            .iter()
            .position(|position| !position.is_finite())
        {
            Err(format!(
                "the position of vertex {} is not finite",
                vertex + 1
            ))
        } else if let Some(index) = self.corners.iter().find(|&&index| index as usize >= count) {
            Err(format!(
                "a face uses index {index}, but there are only {count} vertices"
            ))
        } else {
            Ok(())
        }
    }
}

/// Values that a file may give for the corners of faces.
#[derive(Clone, Debug, Default)]
pub enum CornerValues<T> {
    #[default]
    Absent,
    /// One for each position.
    ByPosition(Vec<T>),
    /// One index for each corner; an index past the end of `values` means that the corner has none.
    Indexed { values: Vec<T>, indices: Vec<u32> },
}

impl<T: Copy> CornerValues<T> {
    pub fn get(&self, corner: usize, position: u32) -> Option<T> {
        match self {
            Self::Absent => None,
            Self::ByPosition(values) => values.get(position as usize).copied(),
            Self::Indexed { values, indices } => {
                values.get(*indices.get(corner)? as usize).copied()
            }
        }
    }
}

/// A named value at each vertex: read from a file, or an `output` parameter of a shader.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: String,
    pub kind: AttributeKind,
    /// `kind.width()` floats for each vertex.
    pub values: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeKind {
    Float,
    Triple,
    Color,
}

impl AttributeKind {
    /// What follows an attribute's name in the heading of each of its columns.
    pub fn suffixes(self) -> &'static [&'static str] {
        match self {
            Self::Float => &[""],
            Self::Triple => &[".x", ".y", ".z"],
            Self::Color => &[".r", ".g", ".b"],
        }
    }

    pub fn width(self) -> usize {
        self.suffixes().len()
    }
}
