//! The mesh that is diced: quads and triangles in world space, and the surface that they stand for.

use glam::{DAffine2, DVec2, DVec3, Mat4, Vec2, Vec3};

use super::adjacency::Adjacency;
use super::cage::{Cage, Placement};
use super::choice::Choice;
use super::face::{Bilinear, Face, FaceId, Handle, PointId, Wedge, WedgeId};
use super::origins::Lineage;
use super::primitive::{Primitive, Sector};
use super::projection::{Projection, Projector};
use super::subdivide::Subdivision;
use super::surface::{SWAP, Surface};
use super::triangulate;
use super::wedges::{WedgeMaker, Wedges};
use crate::error::{Error, Result};
use crate::geometry::{Attribute, CornerValues, Polygons};

/// Without normals or a crease angle, faces that turn by more than this meet at a hard edge.
const CREASE_DEGREES: f32 = 50.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct SurfaceOptions {
    pub subdiv: bool,
    /// If given, the file's normals are not used.
    pub crease_degrees: Option<f32>,
    /// If given, the file's texture coordinates are not used.
    pub projection: Option<Projection>,
}

impl SurfaceOptions {
    pub const DEFAULT: Self = Self {
        subdiv: false,
        crease_degrees: None,
        projection: None,
    };
}

pub struct ControlMesh {
    pub(in crate::geometry) points: Vec<Vec3>,
    /// For loose points, one for each point.
    pub(in crate::geometry) wedges: Vec<Wedge>,
    pub(in crate::geometry) faces: Vec<Face>,
    /// Set where texture coordinates are projected at each vertex, and not blended from the wedges.
    pub(in crate::geometry) projector: Option<Projector>,
    pub(super) surface: Surface,
    /// If it mirrors, the faces were reversed to keep them counter-clockwise, which swapped their `u` and `v`.
    pub(super) placement: Placement,
    /// One value for each wedge.
    attributes: Vec<Attribute>,
    notes: Vec<String>,
    flat: bool,
    pub(super) has_given_normals: bool,
    pub(super) lineage: Lineage,
    pub(super) choice: Option<Choice>,
}

impl ControlMesh {
    pub fn from_polygons(
        mut polygons: Polygons,
        placement: Mat4,
        options: SurfaceOptions,
    ) -> Result<Self> {
        let (placement, mut notes) = (Placement::new(placement)?, Vec::new());
        let count = polygons.positions.len();
        if count == 0 {
            return Err(Error::new("the mesh has no vertices"));
        }
        if polygons
            .corners
            .iter()
            .any(|&position| position as usize >= count)
        {
            return Err(Error::new(
                "a face uses a vertex that the mesh does not have",
            ));
        }
        if let Some(short) = polygons
            .attributes
            .iter()
            .find(|a| a.values.len() != count * a.kind.width())
        {
            return Err(Error::new(format!(
                "the attribute `{}` does not have one value for each vertex",
                short.name
            )));
        }
        if options.projection.is_some() {
            polygons.st = CornerValues::Absent;
        }
        if polygons.face_ends.is_empty() {
            return Self::loose_points(polygons, placement, options);
        }
        if options.subdiv || options.crease_degrees.is_some() {
            polygons.normals = CornerValues::Absent;
        }

        let has_given_normals = !matches!(polygons.normals, CornerValues::Absent);
        let mut lineage = Lineage {
            face_count: polygons.face_ends.len() as u32,
            parts: std::mem::take(&mut polygons.parts),
            ..Lineage::default()
        };
        let mut cage = Cage::new(polygons, &placement, &mut notes)?;
        let projector = Projector::new(
            options.projection,
            placement,
            (0..cage.corners.len()).map(|c| cage.position(c)),
        );
        let unmapped = (0..cage.corners.len())
            .filter(|&corner| cage.given_st(corner).is_none())
            .count();
        let projected = unmapped == cage.corners.len();
        if unmapped > 0 && !projected {
            notes.push(format!(
                "{unmapped} of the corners have no texture coordinates, and get projected ones"
            ));
        }

        let mut adjacency = Adjacency::new(&cage);
        let mut face_normals = cage.face_normals();
        adjacency.lend_normals(&cage, &mut face_normals);
        let guess_creases = !options.subdiv && matches!(cage.normals, CornerValues::Absent);
        if let Some(degrees) = options
            .crease_degrees
            .or(guess_creases.then_some(CREASE_DEGREES))
        {
            adjacency.crease(&cage, &face_normals, degrees);
        }
        let halved = options.subdiv && cage.sides != Some(4);
        if halved {
            (cage, adjacency) = Subdivision::new(cage, adjacency, false)?.step();
            face_normals = cage.face_normals();
        }
        let (face_normals, placed) = (face_normals, &placement);
        let maker = WedgeMaker {
            cage: &cage,
            adjacency: &adjacency,
            face_normals: &face_normals,
            placement: placed,
            projector: &projector,
        };
        let Wedges {
            wedges,
            of_corner,
            attributes,
            positions,
        } = maker.make();
        lineage.positions = positions;
        lineage.coarse = cage.coarse.take();
        drop(face_normals);

        let (points, faces, surface) = if options.subdiv {
            let faces = of_corner.as_chunks().0.iter().copied().map(Face).collect();
            lineage.faces = cage.source_faces.clone();
            (
                cage.points.clone(),
                faces,
                Surface::Limit(Box::new(Subdivision::new(cage, adjacency, halved)?)),
            )
        } else {
            drop(adjacency);
            cage.keep_only_shape();
            let faces = triangulate::faces(&cage, &of_corner, &mut lineage.faces, &mut notes);
            (cage.points, faces, Surface::Polygons)
        };
        let projector =
            (projected && (options.subdiv || !projector.is_linear())).then_some(projector);
        let mut mesh = Self {
            points,
            wedges,
            faces,
            projector,
            surface,
            placement,
            attributes,
            notes,
            flat: false,
            has_given_normals,
            lineage,
            choice: None,
        };
        mesh.flat =
            !options.subdiv && (0..mesh.faces.len()).all(|face| mesh.is_face_flat(face as FaceId));
        Ok(mesh)
    }

    pub fn primitive(
        primitive: Primitive,
        size: f32,
        placement: Mat4,
        options: SurfaceOptions,
    ) -> Result<Self> {
        if !(size.is_normal() && size > 0.0) {
            return Err(Error::new(format!(
                "the size of a {} must be above 0, not {size}",
                primitive.name()
            )));
        }
        let (polygons, sectors) = primitive.faces(size / 2.0);
        if sectors.is_empty() {
            return Self::from_polygons(polygons, placement, options);
        }
        let mut mesh = Self::round(
            &polygons,
            sectors,
            Placement::new(placement)?,
            options.projection,
        )?;
        if options.subdiv {
            mesh.notes.push(format!(
                "the {} is exact already, so it is not subdivided",
                primitive.name()
            ));
        }
        Ok(mesh)
    }

    /// Keeps the collapsed edges at the poles, which cleaning would remove.
    fn round(
        quads: &Polygons,
        sectors: Vec<Sector>,
        placement: Placement,
        projection: Option<Projection>,
    ) -> Result<Self> {
        let world = |corner: usize| placement.point(quads.positions[corner].as_dvec3());
        let corners = 0..quads.positions.len();
        let projector =
            projection.map(|_| Projector::new(projection, placement, corners.clone().map(world)));
        let key = |corner: usize| (quads.positions[corner], sectors[corner / 4].profile);
        // A projection may choose another chart for each face.
        let st_key = |corner: usize| {
            (
                quads.st.get(corner, corner as u32),
                projection.map(|_| corner / 4),
            )
        };
        let (mut wedges, mut of_corner) = (Vec::new(), Vec::<WedgeId>::new());
        for corner in corners {
            let first = |same: &dyn Fn(usize) -> bool| (0..corner).find(|&other| same(other));
            let twin = first(&|other| key(other) == key(corner) && st_key(other) == st_key(corner));
            of_corner.push(twin.map_or(wedges.len() as WedgeId, |twin| of_corner[twin]));
            if twin.is_none() {
                wedges.push(Wedge {
                    point: first(&|other| key(other).0 == key(corner).0).unwrap_or(corner) as u32,
                    smooth: of_corner[first(&|other| key(other) == key(corner)).unwrap_or(corner)],
                    normal: Vec3::Y,
                    st: st_key(corner).0.unwrap_or_default(),
                });
            }
        }
        let mut points = quads.positions.clone();
        placement.place(&mut points)?;
        let wind = |&[a, b, c, d]: &[WedgeId; 4]| {
            Face(if placement.mirrored {
                [a, d, c, b]
            } else {
                [a, b, c, d]
            })
        };
        let (faces, surface) = (
            of_corner.as_chunks().0.iter().map(wind).collect(),
            Surface::Round(sectors),
        );
        let (attributes, notes) = Default::default();
        Ok(Self {
            points,
            wedges,
            faces,
            projector,
            surface,
            placement,
            attributes,
            notes,
            flat: false,
            has_given_normals: false,
            lineage: Lineage {
                face_count: quads.face_ends.len() as u32,
                ..Lineage::default()
            },
            choice: None,
        })
    }

    fn loose_points(
        polygons: Polygons,
        placement: Placement,
        options: SurfaceOptions,
    ) -> Result<Self> {
        let Polygons {
            positions: mut points,
            normals,
            st,
            attributes,
            ..
        } = polygons;
        placement.place(&mut points)?;
        let projection = options.projection.or(Some(Projection::Planar));
        let projector = Projector::new(
            projection,
            placement,
            points.iter().map(|point| point.as_dvec3()),
        );
        let wedge = |point: u32| {
            let given = normals
                .get(point as usize, point)
                .filter(|normal| normal.is_finite() && *normal != Vec3::ZERO);
            let normal = placement
                .normal(given.map_or(DVec3::Y, |normal| normal.as_dvec3()))
                .as_vec3();
            let st = st
                .get(point as usize, point)
                .filter(|st| st.is_finite())
                .unwrap_or_default();
            Wedge {
                point,
                smooth: point,
                normal,
                st,
            }
        };
        let wedges = (0..points.len() as u32).map(wedge).collect();
        let projector = matches!(st, CornerValues::Absent).then_some(projector);
        let (faces, notes) = Default::default();
        Ok(Self {
            points,
            wedges,
            faces,
            projector,
            surface: Surface::Polygons,
            placement,
            attributes,
            notes,
            flat: true,
            has_given_normals: false,
            lineage: Lineage::default(),
            choice: None,
        })
    }

    /// What a user should know about how the mesh was read.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    pub fn is_points(&self) -> bool {
        self.faces.is_empty()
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

    fn is_face_flat(&self, face: FaceId) -> bool {
        let (shape, normals) = (
            self.shape(face),
            self.faces[face as usize].blend(|w| self.wedges[w as usize].normal),
        );
        [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE]
            .into_iter()
            .all(|corner| {
                let [along, across] = shape.tangents(corner);
                along
                    .cross(across)
                    .try_normalize()
                    .is_some_and(|facet| facet.distance(normals.at(corner)) < 1e-4)
            })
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

    /// If not, the face is its polygon, and is shaded with the normals of its wedges.
    pub(in crate::geometry) fn is_face_curved(&self, _face: FaceId) -> bool {
        self.is_curved()
    }

    /// The face as a polygon, whatever surface it stands for.
    pub(in crate::geometry) fn shape(&self, face: FaceId) -> Bilinear {
        self.faces[face as usize]
            .blend(|wedge| self.points[self.wedges[wedge as usize].point as usize])
    }

    pub(in crate::geometry) fn is_curved(&self) -> bool {
        !matches!(self.surface, Surface::Polygons)
    }

    /// How many of these faces lie along an edge of the mesh as it was given.
    pub(in crate::geometry) fn faces_per_edge(&self) -> u32 {
        if matches!(&self.surface, Surface::Limit(subdivision) if subdivision.halved) {
            2
        } else {
            1
        }
    }

    /// From a face's own square to the `u` and `v` that a shader sees.
    pub(in crate::geometry) fn window(&self, face: FaceId) -> DAffine2 {
        let window = if let Surface::Round(sectors) = &self.surface {
            sectors[face as usize].window
        } else {
            DAffine2::IDENTITY
        };
        if self.placement.mirrored {
            window * SWAP
        } else {
            window
        }
    }
}
