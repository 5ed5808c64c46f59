//! A view, in the form that measuring needs.

use glam::{DVec3, DVec4};

use super::Dicing;
use crate::geometry::ControlMesh;

#[derive(Clone, Copy)]
pub struct Lens {
    eye: DVec3,
    depth: DVec4,
    /// The sides of the frustum and the plane of the eye, as signed distances that are positive inside.
    planes: [DVec4; 5],
    /// At a depth of 1.
    micropolygons_per_unit: f64,
    pub bound: f64,
    /// A flat surface may run to the horizon; a round one needs its outline fine.
    least_foreshortening: f64,
}

impl Lens {
    pub fn of(dicing: Dicing, mesh: &ControlMesh) -> Option<Self> {
        let Dicing::Camera(view) = dicing else {
            return None;
        };
        let [x, y, depth] = [0, 1, 3].map(|row| view.world_to_clip.row(row).as_dvec4());
        // The filter of a pixel at the edge of the picture reaches past it.
        let [wide, high] = view
            .size
            .map(|pixels| depth * (1.0 + 4.0 / f64::from(pixels.max(1))));
        let planes = [wide + x, wide - x, high + y, high - y, depth]
            .map(|plane| plane / plane.truncate().length());
        let micropolygons_per_unit =
            f64::from(view.pixels_per_unit) / f64::from(view.micropolygon_pixels);
        Some(Self {
            eye: view.eye.as_dvec3(),
            depth: planes[4],
            planes,
            micropolygons_per_unit,
            bound: f64::from(view.bound).max(0.0),
            least_foreshortening: if mesh.is_flat() { 1.0 / 16.0 } else { 0.25 },
        })
    }

    pub fn distance_outside(&self, hull: &[DVec3]) -> f64 {
        let beyond = |plane: &DVec4| {
            hull.iter()
                .map(|point| -plane.dot(point.extend(1.0)))
                .fold(f64::INFINITY, f64::min)
        };
        self.planes
            .iter()
            .map(beyond)
            .fold(f64::NEG_INFINITY, f64::max)
    }

    /// What is nearer than the displacement is high will be somewhere else by the time it is seen.
    pub fn distance(&self, point: DVec3) -> f64 {
        point.distance(self.eye).max(0.25 * self.bound).max(1e-30)
    }

    /// A step, in micropolygons. Its part along the line of sight counts for a little, and for more where displacement is
    /// large enough to turn it towards the eye.
    pub fn seen(&self, middle: DVec3, step: DVec3) -> DVec3 {
        let sight = (middle - self.eye).normalize_or_zero();
        let distance = self.distance(middle).max(0.25 * step.length());
        let scale = self.micropolygons_per_unit
            / self
                .depth
                .dot(middle.extend(1.0))
                .min(distance)
                .max(0.7 * distance);
        let foreshortening = (2.0 * self.bound / distance).clamp(self.least_foreshortening, 0.25);
        (step - sight * (step.dot(sight) * (1.0 - foreshortening))) * scale
    }
}
