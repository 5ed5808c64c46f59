//! A control mesh of points with no faces.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::face::Wedge;
use super::handles::{Handle, PointId, WedgeId};
use super::placement::Placement;
use super::projection::Projector;
use super::{ControlMesh, Projection, SurfaceOptions};
use crate::geometry::shares::SHARE;
use crate::geometry::{Attribute, CornerValues, Polygons};
use crate::support::error::Result;

impl ControlMesh {
    /// In world space. Loose points are in the file's order.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// That of a loose point, or of a vertex of a mesh that is not diced.
    pub(in crate::geometry) fn wedge_at(&self, vertex: usize) -> &Wedge {
        &self.wedges[vertex.min(self.wedges.len() - 1)]
    }

    /// The greatest size of any coordinate.
    pub fn reach(&self) -> f32 {
        let [low, high] = self.bounds();
        low.abs().max(high.abs()).max_element()
    }

    /// Some of these loose points, each by its number, at other places in the world.
    pub fn with_points(&self, moved: &[(usize, Vec3)]) -> Self {
        let wedge = |(index, &(number, _)): (usize, &(usize, Vec3))| Wedge {
            point: PointId::new(index),
            smooth: WedgeId::new(index),
            ..*self.wedge_at(number)
        };
        let attribute = |all: &Attribute| Attribute {
            name: all.name.clone(),
            kind: all.kind,
            values: moved
                .iter()
                .flat_map(|&(number, _)| all.at(number))
                .copied()
                .collect(),
        };
        Self {
            points: moved.iter().map(|&(_, place)| place).collect(),
            wedges: match self.wedges[..] {
                [shared] => vec![shared],
                _ => moved.iter().enumerate().map(wedge).collect(),
            },
            projector: self.projector.clone(),
            attributes: self.attributes.iter().map(attribute).collect(),
            flat: true,
            number: self.number,
            ..Self::empty(self.placement)
        }
    }

    pub(super) fn loose_points(
        polygons: Polygons,
        placement: Placement,
        options: SurfaceOptions,
    ) -> Result<Self> {
        let mut points = polygons.positions;
        placement.place(&mut points, polygons.origin)?;
        let up = placement.normal(DVec3::Y).as_vec3();
        let wedge = |index: usize| {
            let normal = polygons.normals.get(index, index as u32);
            let normal = normal.filter(|normal| normal.is_finite() && *normal != Vec3::ZERO);
            let st = polygons.st.get(index, index as u32);
            Wedge {
                point: PointId::new(index),
                smooth: WedgeId::new(index),
                normal: normal.map_or(up, |normal| placement.normal(normal.as_dvec3()).as_vec3()),
                st: st.filter(|st| st.is_finite()).unwrap_or_default(),
            }
        };
        let has_st = !matches!(polygons.st, CornerValues::Absent);
        let differ = has_st || !matches!(polygons.normals, CornerValues::Absent);
        let count = if differ { points.len() } else { 1 };
        let mut mesh = Self {
            wedges: (0..count)
                .into_par_iter()
                .with_min_len(SHARE)
                .map(wedge)
                .collect(),
            points,
            attributes: polygons.attributes,
            flat: true,
            ..Self::empty(placement)
        };
        if options.projection.is_some() || !has_st {
            // Unless the points are turned, the two corners of their box have the same extent, and are known already.
            let corners = mesh.bounds();
            let outermost = if placement.is_identity() {
                &corners[..]
            } else {
                &mesh.points
            };
            let mut projector = Projector::new(options, &placement, outermost.iter().copied());
            projector.projection = options.projection.unwrap_or(Projection::Planar);
            mesh.projector = Some(projector);
        }
        Ok(mesh)
    }
}
