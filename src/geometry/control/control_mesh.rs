//! The mesh that is diced: quads and triangles in world space, and the surface that they stand for.

use std::sync::OnceLock;

use glam::{DVec2, Vec2, Vec3};

use super::choice::Choice;
use super::face::{Bilinear, Face, Wedge};
use super::handles::{FaceId, Handle, PointId, WedgeId};
use super::origins::Lineage;
use super::placement::Placement;
use super::projection::{Projection, Projector};
use super::surface::Surface;
use crate::geometry::Attribute;

pub struct ControlMesh {
    /// Some may belong to no face.
    pub(in crate::geometry) points: Vec<Vec3>,
    /// For loose points, one for each point or, if they have no normals and no `st`, one for all.
    pub(in crate::geometry) wedges: Vec<Wedge>,
    pub(in crate::geometry) faces: Vec<Face>,
    /// Set where texture coordinates are projected at each vertex, and not blended from the wedges.
    pub(in crate::geometry) projector: Option<Projector>,
    /// Whether a projection made the `s` and `t` of every corner.
    pub(super) has_projected_corners: bool,
    pub(super) surface: Surface,
    pub(super) placement: Placement,
    /// One value for each wedge.
    pub(super) attributes: Vec<Attribute>,
    pub(super) lineage: Lineage,
    pub(super) choice: Option<Choice>,
    pub(super) remarks: Remarks,
    pub(super) flat: bool,
    pub(super) has_given_normals: bool,
    pub(super) number: u32,
    /// Measured when they are first asked for.
    pub(super) bounds: OnceLock<[Vec3; 2]>,
}

/// How polygons are to be made into a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SurfaceOptions {
    pub subdiv: bool,
    /// Subdivision blends the texture coordinates linearly over each face, and does not smooth them.
    pub linear_uv: bool,
    /// If given, the file's normals are not used.
    pub crease_degrees: Option<f32>,
    /// If given, the file's texture coordinates are not used.
    pub projection: Option<Projection>,
    /// Turns the faces over, and leaves their `u` and `v` as they are. The round built-in shapes ignore it.
    pub reversed: bool,
    /// The faces are not mended into solids, since a scene says itself which way they face.
    pub unmended: bool,
    /// Normals of the file that differ only by rounding are one, and make no hard edge. It changes how many vertices
    /// there are, which references fix, so it is set only for a mesh that is to be simplified.
    pub join_near_normals: bool,
}

#[cfg(test)]
impl SurfaceOptions {
    pub const DEFAULT: Self = Self {
        subdiv: false,
        linear_uv: false,
        crease_degrees: None,
        projection: None,
        reversed: false,
        unmended: false,
        join_near_normals: false,
    };
}

/// What a user should know about how a mesh was read.
#[derive(Default)]
pub struct Remarks {
    pub notes: Vec<String>,
    /// The result is not what the file describes.
    pub warnings: Vec<String>,
}

impl ControlMesh {
    pub(super) fn empty(placement: Placement) -> Self {
        Self {
            points: Vec::new(),
            wedges: Vec::new(),
            faces: Vec::new(),
            projector: None,
            has_projected_corners: false,
            surface: Surface::Polygons,
            placement,
            attributes: Vec::new(),
            lineage: Lineage::default(),
            choice: None,
            remarks: Remarks::default(),
            flat: false,
            has_given_normals: false,
            number: 0,
            bounds: OnceLock::new(),
        }
    }

    /// With the number that a shader gets in [`Field::Object`](crate::evaluator::batch::Field::Object).
    pub fn numbered(self, number: u32) -> Self {
        Self { number, ..self }
    }

    pub fn number(&self) -> u32 {
        self.number
    }

    /// What a user should know about how the mesh was read.
    pub fn notes(&self) -> &[String] {
        &self.remarks.notes
    }

    /// How the mesh falls short of what the file describes.
    pub fn warnings(&self) -> &[String] {
        &self.remarks.warnings
    }

    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    pub fn is_points(&self) -> bool {
        self.faces.is_empty()
    }

    /// Whether `s` and `t` are worked out from the positions, and not given.
    pub fn projects_st(&self) -> bool {
        self.projector.is_some()
    }

    /// Whether it came with no texture coordinates, or they were replaced by a projection.
    pub fn lacks_own_st(&self) -> bool {
        self.has_projected_corners || self.projects_st()
    }

    pub fn st_in_unit_square(&self) -> bool {
        self.wedges
            .iter()
            .all(|wedge| (wedge.st - 0.5).abs().max_element() <= 0.5 + 1e-5)
    }

    /// The least and the greatest `s` and `t` at the corners of the faces.
    pub fn st_range(&self) -> [Vec2; 2] {
        let grow = |[low, high]: [Vec2; 2], st: Vec2| [low.min(st), high.max(st)];
        let all = self.wedges.iter().map(|wedge| wedge.st);
        all.fold([Vec2::INFINITY, Vec2::NEG_INFINITY], grow)
    }

    /// Whether every face is planar, and is shaded with its own normal.
    pub fn is_flat(&self) -> bool {
        self.flat
    }

    pub(super) fn is_face_flat(&self, face: FaceId) -> bool {
        let shape = self.shape(face);
        let normals = self.face(face).blend(|wedge| self.wedge(wedge).normal);
        let has_own_normal = |corner: DVec2| {
            let [along, across] = shape.tangents(corner);
            let facet = along.cross(across).try_normalize();
            facet.is_some_and(|facet| facet.distance(normals.at(corner)) < 1e-4)
        };
        let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE];
        corners.into_iter().all(has_own_normal)
    }

    pub(in crate::geometry) fn face_ids(&self) -> impl Iterator<Item = FaceId> + use<> {
        (0..self.faces.len()).map(FaceId::new)
    }

    pub(in crate::geometry) fn face(&self, face: FaceId) -> &Face {
        &self.faces[face.index()]
    }

    pub(in crate::geometry) fn wedge(&self, wedge: WedgeId) -> &Wedge {
        &self.wedges[wedge.index()]
    }

    pub(in crate::geometry) fn point(&self, point: PointId) -> Vec3 {
        self.points[point.index()]
    }

    /// The points at the start and the end of each side of a face.
    pub(in crate::geometry) fn edges(&self, face: FaceId) -> impl Iterator<Item = [PointId; 2]> {
        let sides = self.face(face).sides();
        sides.map(|ends| ends.map(|wedge| self.wedge(wedge).point))
    }

    /// The face as a polygon, whatever surface it stands for.
    pub(in crate::geometry) fn shape(&self, face: FaceId) -> Bilinear {
        self.face(face)
            .blend(|wedge| self.point(self.wedge(wedge).point))
    }
}
