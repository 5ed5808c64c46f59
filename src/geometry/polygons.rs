//! A mesh as a file gives it, before any joining or cleaning.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec3};

use crate::support::limits;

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
    /// One value for each of `corners`.
    pub corner_attributes: Vec<Attribute>,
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

/// A promise of [`Polygons`] that is broken.
#[derive(Debug, thiserror::Error)]
pub enum PolygonFault {
    #[error("the mesh has no vertices")]
    Empty,
    #[error("the position of vertex {} is not finite", .0 + 1)]
    NotFinite(usize),
    #[error("the faces pass the limit of {} corners", limits::CORNERS)]
    TooManyCorners,
    #[error("a face uses index {index}, but there are only {count} vertices")]
    NoSuchVertex { index: u32, count: usize },
    #[error("the faces have more corners than the mesh lists")]
    MissingCorners,
    #[error("the attribute `{0}` does not have one value for each {1}")]
    AttributeLength(String, &'static str),
}

impl Polygons {
    /// Whether all is as the fields promise.
    pub fn check(&self) -> Result<(), PolygonFault> {
        let count = self.positions.len();
        let last_end = self.face_ends.last().map_or(0, |&end| end as usize);
        let misfit = |attributes: &[Attribute], count: usize, each| {
            let is_wrong = |one: &&Attribute| one.values.len() != count * one.kind.width();
            let name = attributes.iter().find(is_wrong)?.name.clone();
            Some(PolygonFault::AttributeLength(name, each))
        };
        if count == 0 {
            Err(PolygonFault::Empty)
        } else if let Some(vertex) = super::shares::first_beyond(&self.positions, f32::MAX) {
            Err(PolygonFault::NotFinite(vertex))
        } else if self.corners.len() > limits::CORNERS {
            Err(PolygonFault::TooManyCorners)
        } else if let Some(&index) = self.corners.iter().find(|&&index| index as usize >= count) {
            Err(PolygonFault::NoSuchVertex { index, count })
        } else if !self.face_ends.is_sorted() || last_end > self.corners.len() {
            Err(PolygonFault::MissingCorners)
        } else {
            misfit(&self.attributes, count, "vertex")
                .or_else(|| misfit(&self.corner_attributes, self.corners.len(), "corner"))
                .map_or(Ok(()), Err)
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
    #[inline]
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

impl Attribute {
    /// The value at one vertex.
    #[inline]
    pub fn at(&self, vertex: usize) -> &[f32] {
        let width = self.kind.width();
        &self.values[vertex * width..][..width]
    }

    /// Adds a value that is a part of the way between two of its others.
    pub(super) fn push_between(&mut self, ends: [usize; 2], part: f32) {
        for component in 0..self.kind.width() {
            let [a, b] = ends.map(|end| self.at(end)[component]);
            self.values.push(a * (1.0 - part) + b * part);
        }
    }

    /// An attribute of the same name and kind.
    pub fn with_values(&self, values: Vec<f32>) -> Self {
        Self {
            name: self.name.clone(),
            kind: self.kind,
            values,
        }
    }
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
