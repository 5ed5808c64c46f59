//! Measures lines on the surface in micropolygons.

use glam::{DVec2, DVec3, DVec4};

use super::piece::Piece;
use super::{Dicing, View};
use crate::geometry::ControlMesh;
use crate::geometry::control::{FaceId, FaceSurface};

/// No request that reaches this rate can be within the limit on vertices.
pub const HIGHEST_RATE: u32 = 1 << 30;
/// For a camera, pieces are halved until they are no more micropolygons across than this.
const PIECE_RATE: u32 = 56;
/// They are also halved until no longer than this part of their distance, so that one rate suits all of a piece.
const PIECE_ANGLE: f64 = 0.25;

pub struct Ruler<'a> {
    mesh: &'a ControlMesh,
    dicing: Dicing,
    lens: Option<Lens>,
    /// The face that was measured last.
    surface: Option<(FaceId, FaceSurface<'a>)>,
}

impl<'a> Ruler<'a> {
    pub fn new(mesh: &'a ControlMesh, dicing: Dicing) -> Self {
        let lens = if let Dicing::Camera(view) = dicing { Some(Lens::new(&view)) } else { None };
        Self { mesh, dicing, lens, surface: None }
    }

    pub fn position(&mut self, face: FaceId, uv: DVec2) -> DVec3 {
        self.surface.take_if(|(known, _)| *known != face);
        self.surface.get_or_insert_with(|| (face, self.mesh.face_surface(face))).1.position(uv)
    }

    /// Into how many equal steps of `uv` a line must be cut.
    pub fn rate(&mut self, face: FaceId, from: DVec2, to: DVec2) -> u32 {
        let (chords, edge) = match self.dicing {
            Dicing::Rate(rate) => return rate.div_ceil(self.mesh.faces_per_edge()).min(HIGHEST_RATE),
            Dicing::Edge(edge) => (8, f64::from(edge)),
            Dicing::Camera(_) => (2, 1.0),
        };
        // The fastest part of a curve is a little faster than its fastest chord.
        let (chords, allowance) = if self.mesh.is_curved() { (chords, 1.04) } else { (1, 1.0 - 1e-6) };
        let (mut start, mut longest) = (self.position(face, from), 0.0_f64);
        for chord in 1..=chords {
            let end = self.position(face, from.lerp(to, f64::from(chord) / f64::from(chords)));
            longest =
                longest.max(self.lens.as_ref().map_or_else(|| start.distance(end), |lens| lens.length(start, end)));
            start = end;
        }
        ((longest * f64::from(chords) * allowance / edge).ceil() as u32).clamp(1, HIGHEST_RATE)
    }

    /// The rates that a piece wants along its first side and along its last.
    pub fn lattice(&mut self, piece: &Piece) -> [u32; 2] {
        let lines: &[f64] = match self.dicing {
            Dicing::Rate(_) => &[0.0],
            _ if piece.is_triangle() => &[0.0],
            _ if !self.mesh.is_curved() => &[0.0, 1.0],
            Dicing::Edge(_) => &[0.0, 0.25, 0.5, 0.75, 1.0],
            Dicing::Camera(_) => &[0.0, 0.5, 1.0],
        };
        lines.iter().fold([1, 1], |[along, across], &at| {
            [
                along.max(self.rate(piece.face, piece.uv(0.0, at), piece.uv(1.0, at))),
                across.max(self.rate(piece.face, piece.uv(at, 0.0), piece.uv(at, 1.0))),
            ]
        })
    }

    /// Whether displacement could bring any of a piece into the picture.
    pub fn is_visible(&mut self, piece: &Piece) -> bool {
        if self.lens.is_none() {
            return true;
        }
        let hull = self.hull(piece);
        let bulge =
            if self.mesh.is_curved() { 0.15 * hull[0].distance(hull[2]).max(hull[1].distance(hull[3])) } else { 0.0 };
        let hull = if self.mesh.is_curved() { &hull[..] } else { &hull[..4] };
        self.lens.as_ref().is_none_or(|lens| lens.sees(hull, bulge))
    }

    /// The corners, the last of a triangle twice; then, on a curved surface, the middles of the sides and the centre.
    fn hull(&mut self, piece: &Piece) -> [DVec3; 9] {
        let corner = |k: usize| piece.corners()[(k % 4).min(piece.corners().len() - 1)].uv();
        let curved = self.mesh.is_curved();
        std::array::from_fn(|k| match k {
            0..4 => self.position(piece.face, corner(k)),
            _ if !curved => DVec3::ZERO,
            4..8 => self.position(piece.face, corner(k).midpoint(corner(k + 1))),
            _ => self.position(piece.face, corner(0).midpoint(corner(2))),
        })
    }

    /// The axis along which a piece should be halved for the camera, if any.
    pub fn axis_to_halve(&mut self, piece: &Piece) -> Option<usize> {
        let rates = self.lattice(piece);
        if rates[0].max(rates[1]) <= 4 || !self.is_visible(piece) {
            return None;
        }
        let [a, b, c, d, ..] = self.hull(piece);
        let lens = self.lens.as_ref()?;
        let nearest = [a, b, c, d].map(|corner| lens.distance(corner)).into_iter().fold(f64::INFINITY, f64::min);
        let lengths = [a.distance(b).max(d.distance(c)), a.distance(d).max(b.distance(c))];
        let excess = [0, 1].map(|axis| {
            let too_long = if rates[axis] > 2 { lengths[axis] / (nearest * PIECE_ANGLE) } else { 0.0 };
            too_long.max(f64::from(rates[axis]) / f64::from(PIECE_RATE))
        });
        let axis = usize::from(excess[1] > excess[0]);
        (excess[axis] > 1.0 && piece.can_halve(axis)).then_some(axis)
    }
}

/// A view, in the form that measuring needs.
struct Lens {
    eye: DVec3,
    depth: DVec4,
    /// The sides of the frustum and the plane of the eye, as signed distances that are positive inside.
    planes: [DVec4; 5],
    /// At a depth of 1.
    micropolygons_per_unit: f64,
    bound: f64,
}

impl Lens {
    fn new(view: &View) -> Self {
        let [x, y, depth] = [0, 1, 3].map(|row| view.world_to_clip.row(row).as_dvec4());
        // The filter of a pixel at the edge of the picture reaches past it.
        let [wide, high] = view.size.map(|pixels| depth * (1.0 + 4.0 / f64::from(pixels.max(1))));
        let planes = [wide + x, wide - x, high + y, high - y, depth].map(|plane| plane / plane.truncate().length());
        let micropolygons_per_unit = f64::from(view.pixels_per_unit) / f64::from(view.micropolygon_pixels);
        Self {
            eye: view.eye.as_dvec3(),
            depth: planes[4],
            planes,
            micropolygons_per_unit,
            bound: f64::from(view.bound).max(0.0),
        }
    }

    fn sees(&self, hull: &[DVec3], bulge: f64) -> bool {
        let outside = |plane: &DVec4| hull.iter().all(|point| plane.dot(point.extend(1.0)) < -self.bound - bulge);
        !self.planes.iter().any(outside)
    }

    /// What is nearer than the displacement is high will be somewhere else by the time it is seen.
    fn distance(&self, point: DVec3) -> f64 {
        point.distance(self.eye).max(0.25 * self.bound).max(1e-30)
    }

    /// In micropolygons. A step along the line of sight counts for a little, and for more where displacement is
    /// large enough on the screen to turn it towards the eye.
    fn length(&self, start: DVec3, end: DVec3) -> f64 {
        let (middle, step) = (start.midpoint(end), end - start);
        let sight = (middle - self.eye).normalize_or_zero();
        let distance = self.distance(middle).max(0.25 * step.length()).min(f64::MAX);
        let scale = self.micropolygons_per_unit / self.depth.dot(middle.extend(1.0)).clamp(0.7 * distance, distance);
        let foreshortening = (self.bound * scale / 128.0).clamp(1.0 / 16.0, 1.0 / 4.0);
        (step - sight * (step.dot(sight) * (1.0 - foreshortening))).length() * scale
    }
}
