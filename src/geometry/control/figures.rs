//! The sizes and counts of a control mesh.

use glam::{DVec2, Vec3};

use super::ControlMesh;
use super::handles::{FaceId, Handle};
use super::surface::Surface;
use crate::geometry::edges::{Side, by_edge};
use crate::geometry::{Bounds, shares};

/// What there is to say about a mesh before it is diced.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshFigures {
    /// The lowest and the highest corner of a box round it.
    pub bounds: [Vec3; 2],
    /// After equal positions are joined, and without those that no face uses.
    pub vertices: u64,
    /// As the file has them.
    pub faces: u64,
    /// If no face is diced.
    pub triangles: u64,
    pub open_edges: u64,
}

impl ControlMesh {
    pub fn figures(&self) -> MeshFigures {
        if let Some(polygons) = self.unsubdivided() {
            return polygons.figures();
        }
        let mut used = vec![self.is_points(); self.points.len()];
        for wedge in &self.wedges {
            used[wedge.point.index()] = true;
        }
        let triangles = self.face_ids().map(|face| {
            let sides = self.edges(face).filter(|[from, to]| from != to);
            (sides.count() as u64).saturating_sub(2)
        });
        MeshFigures {
            bounds: self.bounds(),
            vertices: used.iter().filter(|&&used| used).count() as u64,
            faces: self.source_face_count() as u64,
            triangles: triangles.sum(),
            open_edges: self.open_edges(),
        }
    }

    /// Counts the edges that are not walked as often one way as the other.
    fn open_edges(&self) -> u64 {
        self.count_edges(|balance| balance != 0)
    }

    /// Counts the edges between two faces that do not agree on which side is outside.
    pub fn opposed_edges(&self) -> u64 {
        self.count_edges(|balance| balance.abs() == 2)
    }

    /// An edge's *balance* is how often faces walk it one way, less how often the other.
    fn count_edges(&self, has_balance: fn(i32) -> bool) -> u64 {
        let mut sides = Vec::new();
        for face in self.face_ids() {
            for [from, to] in self.edges(face).filter(|[from, to]| from != to) {
                let goes_up = u32::from(from < to);
                sides.push(Side::new([from.number(), to.number()], goes_up));
            }
        }
        let balance = |sides: &[Side]| {
            let up = sides.iter().filter(|side| side.label == 1).count();
            let down = sides.len() - up;
            up as i32 - down as i32
        };
        by_edge(&mut sides)
            .filter(|sides| has_balance(balance(sides)))
            .count() as u64
    }

    /// The lowest and the highest corner of a box round the surface at rest.
    pub fn bounds(&self) -> [Vec3; 2] {
        *self.bounds.get_or_init(|| self.measure_bounds())
    }

    fn measure_bounds(&self) -> [Vec3; 2] {
        if let Surface::Round(_) | Surface::Exact(_) = self.surface {
            let samples = self.outline_points();
            return Bounds::of(samples.map(|sample| sample.as_vec3())).corners();
        }
        if self.is_points() {
            return shares::extremes(bytemuck::cast_slice(&self.points)).map(Vec3::from_array);
        }
        let points = self.wedges.iter().map(|wedge| self.point(wedge.point));
        Bounds::of(points).corners()
    }

    /// An edge length that dices the chosen faces into about so many vertices.
    pub fn sensible_edge(&self, about_vertices: u64) -> f32 {
        let [low, high] = self.bounds();
        let count = about_vertices.max(1) as f64;
        let shortest = f64::from(low.distance(high)) / count.sqrt() / 64.0;
        let edge = (self.diced_area() / count).sqrt().max(shortest) as f32;
        if edge.is_normal() { edge } else { 1.0 }
    }

    /// Roughly the area of the faces that dicing cuts up.
    pub fn diced_area(&self) -> f64 {
        if let Surface::Exact(_) = self.surface {
            let doubled = self
                .outline_triangles()
                .map(|[a, b, c]| (b - a).cross(c - a).length());
            return doubled.sum::<f64>() / 2.0;
        }
        // The round shapes have about this much more area than their control faces.
        let bulge = match self.surface {
            Surface::Round(_) => 1.8,
            _ => 1.0,
        };
        let is_diced = |&face: &FaceId| !self.is_held(face) || self.is_face_curved(face);
        let diced = self.face_ids().filter(is_diced);
        diced.map(|face| self.polygon_area(face)).sum::<f64>() * bulge
    }

    /// The area of a face as a polygon, whatever surface it stands for.
    pub(super) fn polygon_area(&self, face: FaceId) -> f64 {
        let [along, across] = self.shape(face).tangents(DVec2::splat(0.5));
        let part = if self.face(face).is_triangle() {
            0.5
        } else {
            1.0
        };
        along.cross(across).length() * part
    }
}
