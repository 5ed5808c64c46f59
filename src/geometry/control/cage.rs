//! A file's polygons, joined by position, cleaned, and placed in the world.

use std::ops::Range;

use glam::{DMat4, DVec3, Mat4, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::face::PointId;
use super::origins::Coarse;
use super::sources::Sources;
use crate::error::{Error, Result};
use crate::geometry::{Attribute, CornerValues, Polygons};

/// From object space to the world.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub to_world: DMat4,
    pub to_object: DMat4,
    pub mirrored: bool,
}

impl Placement {
    pub const NONE: Self = Self {
        to_world: DMat4::IDENTITY,
        to_object: DMat4::IDENTITY,
        mirrored: false,
    };

    pub fn new(matrix: Mat4) -> Result<Self> {
        let to_world = matrix.as_dmat4();
        let determinant = to_world.determinant();
        if !determinant.is_finite() || determinant == 0.0 {
            return Err(Error::new(
                "the transform that places the mesh flattens it or is not finite",
            ));
        }
        Ok(Self {
            to_world,
            to_object: to_world.inverse(),
            mirrored: determinant < 0.0,
        })
    }

    pub fn point(&self, point: DVec3) -> DVec3 {
        (self.to_world * point.extend(1.0)).truncate()
    }

    pub fn vector(&self, vector: DVec3) -> DVec3 {
        (self.to_world * vector.extend(0.0)).truncate()
    }

    /// At unit length, or zero.
    pub fn normal(&self, normal: DVec3) -> DVec3 {
        self.covector(normal).normalize_or_zero()
    }

    /// A normal, at whatever length the transform gives it.
    pub fn covector(&self, normal: DVec3) -> DVec3 {
        (self.to_object.transpose() * normal.extend(0.0)).truncate()
    }

    pub fn place(&self, points: &mut [Vec3]) -> Result<()> {
        // The square of a distance must be finite too.
        const FARTHEST: f32 = 1e18;
        for point in points {
            *point = self.point(point.as_dvec3()).as_vec3();
            if !point.abs().cmple(Vec3::splat(FARTHEST)).all() {
                return Err(Error::new(format!(
                    "a vertex is at {point}, past the limit of {FARTHEST:e} from the origin"
                )));
            }
        }
        Ok(())
    }
}

/// Polygons of three or more corners, in which neighbouring corners are at different points.
#[derive(Default)]
pub struct Cage {
    pub points: Vec<Vec3>,
    pub corners: Vec<PointId>,
    pub face_ends: Vec<u32>,
    /// How many corners each face has, if all have the same.
    pub sides: Option<u32>,
    /// In object space.
    pub normals: CornerValues<Vec3>,
    pub st: CornerValues<Vec2>,
    pub attributes: Vec<Attribute>,
    pub sources: Sources,
    /// For each face, its number in the polygons. Empty if they are numbered alike.
    pub source_faces: Vec<u32>,
    pub coarse: Option<Coarse>,
}

impl Cage {
    pub fn new(
        mut polygons: Polygons,
        placement: &Placement,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let (mut points, point_of) = join(std::mem::take(&mut polygons.positions));
        placement.place(&mut points)?;
        let given = polygons.face_ends.len();
        let mut source_faces = clean(&mut polygons, &point_of, placement.mirrored);
        let dropped = given - source_faces.len();
        if dropped == 0 {
            source_faces = Vec::new();
        }
        if polygons.face_ends.is_empty() {
            return Err(Error::new(
                "no face of the mesh has three different corners",
            ));
        }
        if dropped > 0 {
            notes.push(format!(
                "left out {dropped} of the faces, which are only lines or points"
            ));
        }
        let Polygons {
            mut corners,
            face_ends,
            normals,
            st,
            attributes,
            ..
        } = polygons;
        let by_position = matches!(normals, CornerValues::ByPosition(_))
            || matches!(st, CornerValues::ByPosition(_));
        let sources = if by_position || !attributes.is_empty() {
            Sources::new(&corners, &point_of, points.len())
        } else {
            Sources::first_at_each_point(&point_of, points.len())
        };
        corners
            .iter_mut()
            .for_each(|corner| *corner = point_of[*corner as usize]);
        corners.shrink_to_fit();
        let sides = Some(face_ends[0])
            .filter(|&sides| face_ends.windows(2).all(|ends| ends[1] - ends[0] == sides));
        Ok(Self {
            points,
            corners,
            face_ends,
            sides,
            normals,
            st,
            attributes,
            sources,
            source_faces,
            coarse: None,
        })
    }

    /// Frees the values at the corners.
    pub fn keep_only_shape(&mut self) {
        (self.normals, self.st, self.attributes, self.sources) = Default::default();
    }

    pub fn face(&self, face: usize) -> Range<usize> {
        face.checked_sub(1)
            .map_or(0, |before| self.face_ends[before] as usize)
            ..self.face_ends[face] as usize
    }

    pub fn faces(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.face_ends.len()).map(|face| self.face(face))
    }

    pub fn face_of(&self, corner: usize) -> usize {
        match self.sides {
            Some(sides) => (corner as u32 / sides) as usize,
            None => self
                .face_ends
                .partition_point(|&end| end as usize <= corner),
        }
    }

    pub fn next(&self, corner: usize) -> usize {
        let face = self.face(self.face_of(corner));
        if corner + 1 == face.end {
            face.start
        } else {
            corner + 1
        }
    }

    pub fn previous(&self, corner: usize) -> usize {
        let face = self.face(self.face_of(corner));
        if corner == face.start {
            face.end - 1
        } else {
            corner - 1
        }
    }

    pub fn position(&self, corner: usize) -> DVec3 {
        self.points[self.corners[corner] as usize].as_dvec3()
    }

    pub fn source(&self, corner: usize) -> u32 {
        self.sources.get(corner, self.corners[corner])
    }

    pub fn source_face(&self, face: usize) -> u32 {
        self.source_faces.get(face).copied().unwrap_or(face as u32)
    }

    pub fn given_st(&self, corner: usize) -> Option<Vec2> {
        self.st
            .get(corner, self.source(corner))
            .filter(|st| st.is_finite())
    }

    pub fn attribute_values(&self, corner: usize) -> impl Iterator<Item = &[f32]> {
        let source = self.source(corner) as usize;
        self.attributes.iter().map(move |attribute| {
            let width = attribute.kind.width();
            &attribute.values[source * width..][..width]
        })
    }

    /// Each face's unit normal, or zero if it has no area to speak of.
    pub fn face_normals(&self) -> Vec<Vec3> {
        let normal = |face: Range<usize>| {
            let spoke = |corner| self.position(corner) - self.position(face.start);
            let (mut area, mut reach) = (DVec3::ZERO, 0.0_f64);
            for corner in face.start + 1..face.end - 1 {
                area += spoke(corner).cross(spoke(corner + 1));
                reach = reach
                    .max(spoke(corner).length_squared())
                    .max(spoke(corner + 1).length_squared());
            }
            if area.length() > 2e-7 * reach {
                area.normalize_or_zero().as_vec3()
            } else {
                Vec3::ZERO
            }
        };
        self.faces().map(normal).collect()
    }
}

/// The different positions, and which of them each given one is.
fn join(positions: Vec<Vec3>) -> (Vec<Vec3>, Vec<PointId>) {
    let (mut points, mut known) = (Vec::new(), FxHashMap::default());
    let point_of = positions.into_iter().map(|position| {
        // Adding zero turns -0 into 0.
        *known
            .entry((position + 0.0).to_array().map(f32::to_bits))
            .or_insert_with(|| {
                points.push(position);
                points.len() as PointId - 1
            })
    });
    let point_of = point_of.collect();
    (points, point_of)
}

/// Removes repeated corners, and then the faces that have too few; returns the numbers of the others.
fn clean(polygons: &mut Polygons, point_of: &[PointId], reverse: bool) -> Vec<u32> {
    let Polygons {
        corners,
        face_ends,
        normals,
        st,
        ..
    } = polygons;
    let mut columns = vec![corners];
    if let CornerValues::Indexed { indices, .. } = normals {
        columns.push(indices);
    }
    if let CornerValues::Indexed { indices, .. } = st {
        columns.push(indices);
    }
    let count = columns[0].len();
    let mut kept = Vec::new();
    let mut face = 0;
    columns
        .iter_mut()
        .for_each(|column| column.resize(count, u32::MAX));
    let (mut read, mut written) = (0, 0);
    face_ends.retain_mut(|end| {
        let start = written;
        let point = |corners: &[u32], corner: usize| point_of[corners[corner] as usize];
        while read < count.min(*end as usize) {
            if written == start || point(columns[0], read) != point(columns[0], written - 1) {
                columns
                    .iter_mut()
                    .for_each(|column| column[written] = column[read]);
                written += 1;
            }
            read += 1;
        }
        let same =
            |a: usize, b: usize| point(columns[0], start + a) == point(columns[0], start + b);
        if written > start + 1 && same(0, written - start - 1) {
            written -= 1;
        }
        if written < start + 3 || (written == start + 4 && (same(0, 2) || same(1, 3))) {
            written = start;
        } else if reverse {
            columns
                .iter_mut()
                .for_each(|column| column[start + 1..written].reverse());
        }
        *end = written as u32;
        if written > start {
            kept.push(face);
        }
        face += 1;
        written > start
    });
    columns
        .iter_mut()
        .for_each(|column| column.truncate(written));
    kept
}
