//! Joins the primitives of a scene into one mesh in world space.

use glam::{Mat3, Mat4, Vec2, Vec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::{Invalid, Valid};
use gltf::json::{self, Accessor, Index};

use super::document::Document;
use crate::formats::reading::{COLOR, Loaded, MOST_COLUMNS, Parsed, strip_triangles};
use crate::geometry::{Attribute, AttributeKind, CornerValues};

/// What looking at a primitive counts as against the limit on numbers.
const PRIMITIVE_COST: usize = 100;

#[derive(Default)]
pub struct Joined {
    surfaces: Vertices,
    /// Kept only if there are no surfaces.
    points: Vertices,
    lines: usize,
}

/// Each list ends at the last vertex that has such a value.
#[derive(Default)]
struct Vertices {
    loaded: Loaded,
    normals: Vec<Option<Vec3>>,
    st: Vec<Option<Vec2>>,
}

impl Joined {
    pub fn add(
        &mut self,
        document: &Document,
        mesh: &json::Mesh,
        weights: Option<&[f32]>,
        placement: Mat4,
    ) -> Parsed<()> {
        let weights = weights.or(mesh.weights.as_deref()).unwrap_or_default();
        for primitive in &mesh.primitives {
            document.spend(PRIMITIVE_COST * (1 + primitive.attributes.len()) + weights.len())?;
            match primitive.mode {
                Invalid => return Err("a primitive has an unknown mode".into()),
                Valid(Mode::Lines | Mode::LineLoop | Mode::LineStrip) => self.lines += 1,
                Valid(Mode::Points) => {
                    _ = self.points.add(document, primitive, weights, placement)?
                }
                Valid(mode) => {
                    let first = self.surfaces.loaded.polygons.positions.len() as u32;
                    let count = self.surfaces.add(document, primitive, weights, placement)?;
                    let is_mirrored = placement.determinant() < 0.0;
                    for [a, b, c] in triangles(document, primitive, mode, count)? {
                        let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
                        self.surfaces
                            .loaded
                            .polygons
                            .corners
                            .extend(corners.map(|corner| first + corner));
                        self.surfaces.loaded.end_face();
                    }
                }
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Loaded {
        let points = self.points.loaded.polygons.positions.len();
        let (kept, skipped_points) = if self.surfaces.loaded.polygons.positions.is_empty() {
            (self.points, 0)
        } else {
            (self.surfaces, points)
        };
        let Vertices {
            mut loaded,
            normals,
            st,
        } = kept;
        let polygons = &mut loaded.polygons;
        let count = polygons.positions.len();
        polygons.normals = corner_values(normals, count, &polygons.corners);
        polygons.st = corner_values(st, count, &polygons.corners);
        polygons
            .attributes
            .iter_mut()
            .for_each(|attribute| pad(attribute, count));
        loaded.note_skipped(skipped_points, "points");
        loaded.note_skipped(self.lines, "sets of lines");
        loaded
    }
}

fn triangles(
    document: &Document,
    primitive: &Primitive,
    mode: Mode,
    vertices: usize,
) -> Parsed<Vec<[u32; 3]>> {
    if vertices == 0 {
        return Ok(Vec::new());
    }
    let indices = match primitive.indices {
        Some(accessor) => document.numbers(accessor.value(), |index| index as u32)?.0,
        None => (0..vertices as u32).collect(),
    };
    if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices) {
        return Err(
            format!("a primitive uses index {index}, but has only {vertices} vertices").into(),
        );
    }
    document.spend(if mode == Mode::Triangles {
        indices.len() / 3
    } else {
        indices.len() * 4
    })?;
    Ok(match (mode, indices.as_chunks()) {
        (Mode::TriangleStrip, _) => strip_triangles(&indices).collect(),
        (Mode::TriangleFan, _) => (2..indices.len())
            .map(|k| [indices[0], indices[k - 1], indices[k]])
            .collect(),
        (_, (triangles, [])) => triangles.to_vec(),
        _ => {
            return Err(format!(
                "a primitive has {} corners, which is not whole triangles",
                indices.len()
            )
            .into());
        }
    })
}

impl Vertices {
    /// Gives the number of vertices added.
    fn add(
        &mut self,
        document: &Document,
        primitive: &Primitive,
        weights: &[f32],
        placement: Mat4,
    ) -> Parsed<usize> {
        let accessor = |semantic| primitive.attributes.get(&Valid(semantic)).map(Index::value);
        let morphed = |base: usize,
                       pick: fn(&json::mesh::MorphTarget) -> Option<Index<Accessor>>|
         -> Parsed<Vec<Vec3>> {
            let mut values: Vec<_> = document
                .vectors(base)?
                .into_iter()
                .map(Vec3::from)
                .collect();
            for (target, &weight) in primitive
                .targets
                .iter()
                .flatten()
                .zip(weights)
                .filter(|(_, weight)| **weight != 0.0)
            {
                let changes =
                    pick(target).map_or(Ok(Vec::new()), |index| document.vectors(index.value()))?;
                values
                    .iter_mut()
                    .zip(changes)
                    .for_each(|(value, change)| *value += weight * Vec3::from(change));
            }
            Ok(values)
        };
        let Some(positions) = accessor(Semantic::Positions) else {
            return Ok(0);
        };
        let positions = morphed(positions, |target| target.positions)?;
        let polygons = &mut self.loaded.polygons;
        let (first, count) = (polygons.positions.len(), positions.len());
        // Every vertex may come to need a normal, texture coordinates and each attribute.
        document.spend(count * (3 + 3 * polygons.attributes.len()))?;
        polygons.positions.extend(
            positions
                .into_iter()
                .map(|position| placement.transform_point3(position)),
        );
        let check_count = |index: usize, length: usize| -> Parsed<()> {
            let differs =
                || format!("accessor {index} has {length} elements for {count} vertices").into();
            (length == count).then_some(()).ok_or_else(differs)
        };

        if let Some(index) = accessor(Semantic::Normals) {
            let normals = morphed(index, |target| target.normals)?;
            check_count(index, normals.len())?;
            let turn = Mat3::from_mat4(placement).inverse().transpose();
            let place = |normal: Vec3| {
                if placement == Mat4::IDENTITY {
                    Some(normal)
                } else {
                    (turn * normal).try_normalize()
                }
            };
            self.normals.resize(first, None);
            self.normals.extend(normals.into_iter().map(place));
        }
        if let Some(index) = accessor(Semantic::TexCoords(0)) {
            let st = document.vectors(index)?;
            check_count(index, st.len())?;
            self.st.resize(first, None);
            self.st
                .extend(st.into_iter().map(|[s, t]| Some(Vec2::new(s, 1.0 - t))));
        }
        for (semantic, index) in &primitive.attributes {
            let name = match semantic {
                Valid(Semantic::Colors(0)) => COLOR,
                Valid(Semantic::Extras(name)) => name,
                _ => continue,
            };
            let (values, width) = document.numbers(index.value(), |value| value as f32)?;
            check_count(index.value(), values.len() / width)?;
            let kind = match width {
                1 => AttributeKind::Float,
                _ if name == COLOR || width == 4 => AttributeKind::Color,
                _ => AttributeKind::Triple,
            };
            let attributes = &mut polygons.attributes;
            let known = attributes
                .iter()
                .position(|known| known.name == name)
                .unwrap_or(attributes.len());
            if known == MOST_COLUMNS {
                return Err(format!(
                    "the vertices have more than the limit of {MOST_COLUMNS} attributes"
                )
                .into());
            } else if known == attributes.len() {
                document.spend(first * 3)?;
                attributes.push(Attribute {
                    name: name.to_owned(),
                    kind,
                    values: Vec::new(),
                });
            }
            let attribute = &mut attributes[known];
            pad(attribute, first);
            let kept = attribute.kind.width();
            let fitted = values
                .chunks(width)
                .flat_map(|value| value.iter().chain(&[0.0; 2]).take(kept));
            attribute.values.extend(fitted);
        }
        Ok(count)
    }
}

/// Vertices without a colour are white, and without any other attribute 0.
fn pad(attribute: &mut Attribute, vertices: usize) {
    attribute.values.resize(
        vertices * attribute.kind.width(),
        f32::from(attribute.name == COLOR),
    );
}

fn corner_values<T: Copy + Default>(
    given: Vec<Option<T>>,
    vertices: usize,
    corners: &[u32],
) -> CornerValues<T> {
    let values = given
        .iter()
        .map(|value| value.unwrap_or_default())
        .collect();
    if given.is_empty() {
        CornerValues::Absent
    } else if given.iter().flatten().count() == vertices {
        CornerValues::ByPosition(values)
    } else {
        let index = |&vertex: &u32| {
            given
                .get(vertex as usize)
                .copied()
                .flatten()
                .map_or(u32::MAX, |_| vertex)
        };
        CornerValues::Indexed {
            values,
            indices: corners.iter().map(index).collect(),
        }
    }
}
