//! A control mesh of points with no faces.

use glam::{DVec3, Vec3};

use super::face::Wedge;
use super::handles::{Handle, PointId, WedgeId};
use super::placement::Placement;
use super::projection::Projector;
use super::{ControlMesh, Projection, SurfaceOptions};
use crate::geometry::{Attribute, CornerValues, Polygons};
use crate::support::error::Result;

impl ControlMesh {
    /// In world space. Loose points are in the file's order.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }

    /// Some of these loose points, each by its number, at other places in the world.
    pub fn with_points(&self, moved: &[(usize, Vec3)]) -> Self {
        let wedge = |(index, &(number, _)): (usize, &(usize, Vec3))| Wedge {
            point: PointId::new(index),
            smooth: WedgeId::new(index),
            ..self.wedges[number]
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
            wedges: moved.iter().enumerate().map(wedge).collect(),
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
        let wedges = (0..points.len()).map(wedge).collect();
        let is_mapped =
            options.projection.is_none() && !matches!(polygons.st, CornerValues::Absent);
        let projector = (!is_mapped).then(|| {
            let mut projector = Projector::new(options, &placement, points.iter().copied());
            projector.projection = options.projection.unwrap_or(Projection::Planar);
            projector
        });
        Ok(Self {
            points,
            wedges,
            projector,
            attributes: polygons.attributes,
            flat: true,
            ..Self::empty(placement)
        })
    }
}
