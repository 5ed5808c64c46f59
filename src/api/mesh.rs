use std::path::Path;
use std::sync::Arc;

use bytemuck::Pod;

use crate::formats::read_mesh;
use crate::geometry::{Attribute, AttributeKind, CornerValues, Polygons};
use crate::scene::Shape;
use crate::support::limits;
use crate::support::memory::expect_room;
use crate::support::words::counted;
use crate::{Error, Result};

/// What a run takes for each position before it dices, at which point it makes an estimate of its own.
const BYTES_A_POSITION: usize = 64;

/// What a mesh has one value for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Per {
    /// Each position.
    Vertex,
    /// Each corner of each face in turn, so that the two sides of a seam can differ.
    Corner,
}

/// A surface, or loose points, to run a shader on.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub(super) shape: Shape,
    pub(super) warnings: Vec<String>,
}

impl Mesh {
    /// Reads an OBJ, PLY, STL, glTF or CSV file. What it leaves out is among the warnings of each result.
    ///
    /// Only its polygons are kept. To carry its materials and nodes to a result, set a job's `mesh` to the path.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let loaded = read_mesh(path.as_ref())?;
        Ok(Self {
            shape: Shape::Polygons(Arc::new(loaded.polygons)),
            warnings: loaded.notes,
        })
    }

    /// `"plane"`, `"sphere"`, `"cylinder"`, `"torus"` or `"cube"`, centred on the origin and `size` across.
    pub fn primitive(name: &str, size: f32) -> Result<Self> {
        match format!("{name}:{size}").parse() {
            Ok(shape @ Shape::Primitive(..)) => Ok(Self {
                shape,
                warnings: Vec::new(),
            }),
            _ => Err(Error::new(format!(
                "there is no primitive `{name}` of size {size}"
            ))),
        }
    }

    /// Triangles index `positions`, counter-clockwise seen from outside. With none, the positions are loose points.
    pub fn from_triangles(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self> {
        Self::from_faces(
            positions,
            triangles.as_flattened(),
            triangles.iter().map(|_| 3),
        )
    }

    /// Polygons of any size. `corners` has the indices of each in turn, and `sizes` how many each has.
    pub fn from_faces(
        positions: &[[f32; 3]],
        corners: &[u32],
        sizes: impl IntoIterator<Item = u32>,
    ) -> Result<Self> {
        let mut polygons = Polygons {
            positions: copied(positions)?,
            corners: copied(corners)?,
            ..Polygons::default()
        };
        let mut end = 0_u32;
        for (face, size) in sizes.into_iter().enumerate() {
            if size < 3 {
                let corners = counted(size, "corner", "corners");
                let message = format!("the face at index {face} has {corners}, and a face needs 3");
                return Err(Error::new(message));
            }
            end = end.saturating_add(size);
            polygons.face_ends.push(end);
            if end as usize > corners.len() {
                break;
            }
        }
        polygons.check().map_err(Error::new)?;
        if (end as usize) < corners.len() {
            return Err(Error::new("some of the corners belong to no face"));
        }
        Ok(Self {
            shape: Shape::Polygons(Arc::new(polygons)),
            warnings: Vec::new(),
        })
    }

    /// Gives each position its `s` and `t`, in place of a projection.
    pub fn with_texture_coordinates(self, st: &[[f32; 2]]) -> Result<Self> {
        self.with_st(Per::Vertex, st)
    }

    /// Gives it `s` and `t`, in place of a projection.
    pub fn with_st(mut self, per: Per, st: &[[f32; 2]]) -> Result<Self> {
        self.polygons("st", per, st.len())?.st = corner_values(per, copied(st)?);
        Ok(self)
    }

    /// Gives it normals, in place of those of its faces, or of +Y at loose points.
    pub fn with_normals(mut self, per: Per, normals: &[[f32; 3]]) -> Result<Self> {
        self.polygons("N", per, normals.len())?.normals = corner_values(per, copied(normals)?);
        Ok(self)
    }

    /// Gives it values for the shader parameter of this name, or for `Cs` or `Os`. Each is `width` numbers: 1 for a
    /// float, 3 for a triple, and any other count for an array or a matrix.
    pub fn with_attribute(
        mut self,
        name: &str,
        per: Per,
        width: usize,
        values: &[f32],
    ) -> Result<Self> {
        if width == 0 || !values.len().is_multiple_of(width) {
            let message = format!("`{name}` cannot be split into values of {width} numbers");
            return Err(Error::new(message));
        }
        let polygons = self.polygons(name, per, values.len() / width)?;
        let new = attributes(name, width, values)?;
        for list in [&mut polygons.attributes, &mut polygons.corner_attributes] {
            list.retain(|old| new.iter().all(|one| one.name != old.name));
        }
        match per {
            Per::Vertex => polygons.attributes.extend(new),
            Per::Corner => polygons.corner_attributes.extend(new),
        }
        Ok(self)
    }

    /// To be given `count` values of something, if that is as many as they need.
    fn polygons(&mut self, name: &str, per: Per, count: usize) -> Result<&mut Polygons> {
        let Shape::Polygons(polygons) = &mut self.shape else {
            return Err(Error::new(format!("a primitive cannot be given `{name}`")));
        };
        let wanted = match per {
            Per::Vertex => (polygons.positions.len(), "vertex", "vertices"),
            Per::Corner => (polygons.corners.len(), "corner", "corners"),
        };
        if count != wanted.0 {
            let given = counted(count, "value", "values");
            let wanted = counted(wanted.0, wanted.1, wanted.2);
            let message = format!("`{name}` has {given}, and the mesh has {wanted}");
            return Err(Error::new(message));
        }
        Ok(Arc::make_mut(polygons))
    }

    /// A run works on a copy.
    pub(super) fn expect_room_to_run(&self) -> Result<()> {
        let Shape::Polygons(polygons) = &self.shape else {
            return Ok(());
        };
        let attributes = polygons
            .attributes
            .iter()
            .chain(&polygons.corner_attributes);
        let of_attributes: usize = attributes.map(|one| size_of_val(&*one.values)).sum();
        let of_positions = BYTES_A_POSITION * polygons.positions.len();
        room_for(of_positions + size_of_val(&*polygons.corners) + of_attributes)
    }
}

fn room_for(bytes: usize) -> Result<()> {
    expect_room(bytes as u64, || "this mesh".into(), "use a smaller one")
}

/// As items of the same size, such as vectors for arrays.
fn copied<From: Pod, To: Pod>(items: &[From]) -> Result<Vec<To>> {
    room_for(size_of_val(items))?;
    Ok(bytemuck::cast_slice(items).to_vec())
}

fn corner_values<T>(per: Per, values: Vec<T>) -> CornerValues<T> {
    match per {
        Per::Vertex => CornerValues::ByPosition(values),
        Per::Corner => CornerValues::Indexed {
            indices: (0..values.len() as u32).collect(),
            values,
        },
    }
}

/// An array or a matrix takes one for each of its numbers, as it does from a table.
fn attributes(name: &str, width: usize, values: &[f32]) -> Result<Vec<Attribute>> {
    let kind = match (width, name) {
        (1, _) => AttributeKind::Float,
        (3, "Cs" | "Os") => AttributeKind::Color,
        (3, _) => AttributeKind::Triple,
        (_, "Cs" | "Os") => {
            let message = format!("`{name}` has {width} numbers in each value, and a colour has 3");
            return Err(Error::new(message));
        }
        (..=limits::COLUMNS, _) => {
            room_for(size_of_val(values))?;
            let column = |index| Attribute {
                name: format!("{name}[{index}]"),
                kind: AttributeKind::Float,
                values: values.iter().skip(index).step_by(width).copied().collect(),
            };
            return Ok((0..width).map(column).collect());
        }
        _ => {
            let most = limits::COLUMNS;
            let message = format!("`{name}` passes the limit of {most} numbers in each value");
            return Err(Error::new(message));
        }
    };
    let (name, values) = (name.into(), copied(values)?);
    Ok(vec![Attribute { name, kind, values }])
}
