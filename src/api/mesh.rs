use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::formats::read_mesh;
use crate::geometry::{CornerValues, Polygons};
use crate::scene::Shape;
use crate::{Error, Result};

/// A surface, or loose points, to run a shader on.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub(super) shape: Shape,
    pub(super) warnings: Vec<String>,
}

impl Mesh {
    /// Reads an OBJ, PLY, STL, glTF or CSV file. What it leaves out is among the warnings of each result.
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
        let polygons = Polygons {
            positions: positions.iter().copied().map(Vec3::from).collect(),
            corners: triangles.as_flattened().to_vec(),
            face_ends: (1..=triangles.len() as u32).map(|face| 3 * face).collect(),
            ..Polygons::default()
        };
        polygons.check().map_err(Error::new)?;
        Ok(Self {
            shape: Shape::Polygons(Arc::new(polygons)),
            warnings: Vec::new(),
        })
    }

    /// Gives each position its `s` and `t`, in place of a projection.
    pub fn with_texture_coordinates(mut self, st: &[[f32; 2]]) -> Result<Self> {
        let polygons = match &mut self.shape {
            Shape::Polygons(polygons) if polygons.positions.len() == st.len() => {
                Arc::make_mut(polygons)
            }
            _ => {
                return Err(Error::new(
                    "there must be one pair of texture coordinates for each position",
                ));
            }
        };
        polygons.st = CornerValues::ByPosition(st.iter().copied().map(Vec2::from).collect());
        Ok(self)
    }
}
