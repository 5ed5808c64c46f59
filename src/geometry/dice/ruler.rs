//! Measures lines on the surface in micropolygons.

use glam::{DVec2, DVec3, DVec4};

use super::piece::Piece;
use super::{Dicing, View};
use crate::geometry::ControlMesh;
use crate::geometry::control::FaceSurface;

/// No request that reaches this rate can be within the limit on vertices.
pub const HIGHEST_RATE: u32 = 1 << 30;
/// For a camera, pieces are halved until they are no more micropolygons across than this.
const PIECE_RATE: u32 = 56;
/// They are also halved until no longer than this part of their distance, so that one rate suits all of a piece.
const PIECE_ANGLE: f64 = 0.25;
/// However thin micropolygons are on the screen, their rates are not lowered by more than this factor.
const LEAST_THINNING: f64 = 0.4;

pub struct Ruler<'a> {
    mesh: &'a ControlMesh,
    dicing: Dicing,
    lens: Option<Lens>,
    /// The piece that is being measured, and the surface of its face.
    piece: Piece,
    surface: FaceSurface<'a>,
    /// The part of the camera's full rate that the piece needs: 0 if it cannot be seen.
    thinning: f64,
}

impl<'a> Ruler<'a> {
    pub fn new(mesh: &'a ControlMesh, dicing: Dicing) -> Self {
        let lens = if let Dicing::Camera(view) = dicing { Some(Lens::new(&view, mesh.is_flat())) } else { None };
        Self { mesh, dicing, lens, piece: Piece::whole(mesh, 0), surface: mesh.face_surface(0), thinning: 1.0 }
    }

    /// Chooses the piece to measure.
    pub fn lay_on(&mut self, piece: &Piece) {
        if piece.face != self.piece.face && !matches!(self.dicing, Dicing::Rate(_)) {
            self.surface = self.mesh.face_surface(piece.face);
        }
        self.piece = *piece;
        if let Some(lens) = self.lens {
            self.thinning = match self.distance_outside(&lens) {
                outside if outside > lens.bound => 0.0,
                // Only the highest crests come into the picture from there.
                outside if outside > 0.0 => self.shear_thinning(&lens) / (1.0 + 4.0 * outside / lens.bound),
                _ => self.shear_thinning(&lens),
            };
        }
    }

    /// Where perspective shears micropolygons thin, they may be longer and still cover only the area asked for.
    fn shear_thinning(&mut self, lens: &Lens) -> f64 {
        let middles = [(0.0, 0.5), (1.0, 0.5), (0.5, 0.0), (0.5, 1.0)];
        let [left, right, low, high] = middles.map(|(a, b)| self.position(self.piece.uv(a, b)));
        let (centre, axes) = (left.midpoint(right), [right - left, high - low]);
        let sine = |[a, b]: [DVec3; 2]| a.normalize_or_zero().cross(b.normalize_or_zero()).length();
        let sheared = sine(axes.map(|axis| lens.seen(centre, axis))) / sine(axes);
        if sheared < 1.0 { sheared.sqrt().max(LEAST_THINNING) } else { 1.0 }
    }

    pub fn position(&mut self, uv: DVec2) -> DVec3 {
        self.surface.position(uv)
    }

    /// Into how many equal steps of `uv` a line must be cut.
    pub fn rate(&mut self, from: DVec2, to: DVec2) -> u32 {
        let (chords, steps_per_unit) = match self.dicing {
            Dicing::Rate(rate) => return rate.div_ceil(self.mesh.faces_per_edge()).min(HIGHEST_RATE),
            Dicing::Edge(edge) => (8, 1.0 / f64::from(edge)),
            Dicing::Camera(_) if self.thinning == 0.0 => return 1,
            Dicing::Camera(_) => (2, self.thinning),
        };
        // The fastest part of a curve is a little faster than its fastest chord.
        let (chords, allowance) = if self.mesh.is_curved() { (chords, 1.04) } else { (1, 1.0 - 1e-6) };
        let (mut start, mut longest) = (self.position(from), 0.0_f64);
        for chord in 1..=chords {
            let end = self.position(from.lerp(to, f64::from(chord) / f64::from(chords)));
            let step = self.lens.as_ref().map_or(end - start, |lens| lens.seen(start.midpoint(end), end - start));
            (start, longest) = (end, longest.max(step.length()));
        }
        ((longest * f64::from(chords) * allowance * steps_per_unit).ceil() as u32).clamp(1, HIGHEST_RATE)
    }

    /// The rates that the piece wants along its first side and along its last.
    pub fn lattice(&mut self) -> [u32; 2] {
        let piece = self.piece;
        let lines: &[f64] = match self.dicing {
            Dicing::Rate(_) => &[0.0],
            _ if piece.is_triangle() => &[0.0],
            _ if !self.mesh.is_curved() => &[0.0, 1.0],
            Dicing::Edge(_) => &[0.0, 0.25, 0.5, 0.75, 1.0],
            Dicing::Camera(_) => &[0.0, 0.5, 1.0],
        };
        lines.iter().fold([1, 1], |[along, across], &at| {
            [
                along.max(self.rate(piece.uv(0.0, at), piece.uv(1.0, at))),
                across.max(self.rate(piece.uv(at, 0.0), piece.uv(at, 1.0))),
            ]
        })
    }

    /// How far the piece is outside the picture, in world units.
    fn distance_outside(&mut self, lens: &Lens) -> f64 {
        let [a, b, c, d] = self.corners();
        if !self.mesh.is_curved() {
            return lens.distance_outside(&[a, b, c, d]);
        }
        let middles = [(0.5, 0.0), (1.0, 0.5), (0.5, 1.0), (0.0, 0.5), (0.5, 0.5)];
        let [e, f, g, h, i] = middles.map(|(a, b)| self.position(self.piece.uv(a, b)));
        let bulge = 0.15 * a.distance(c).max(b.distance(d));
        lens.distance_outside(&[a, b, c, d, e, f, g, h, i]) - bulge
    }

    /// A triangle's last corner comes twice.
    fn corners(&mut self) -> [DVec3; 4] {
        let last = self.piece.corners().len() - 1;
        [0, 1, 2, last].map(|corner| self.position(self.piece.corners()[corner].uv()))
    }

    /// The axis along which the piece should be halved for the camera, if any.
    pub fn axis_to_halve(&mut self) -> Option<usize> {
        let (lens, rates) = (self.lens?, self.lattice());
        if rates[0].max(rates[1]) <= 4 {
            return None;
        }
        let [a, b, c, d] = self.corners();
        let nearest = [a, b, c, d].map(|corner| lens.distance(corner)).into_iter().fold(f64::INFINITY, f64::min);
        let lengths = [a.distance(b).max(d.distance(c)), a.distance(d).max(b.distance(c))];
        let excess = [0, 1].map(|axis| {
            let too_long = if rates[axis] > 2 { lengths[axis] / (nearest * PIECE_ANGLE) } else { 0.0 };
            too_long.max(f64::from(rates[axis]) / f64::from(PIECE_RATE))
        });
        let axis = usize::from(excess[1] > excess[0]);
        (excess[axis] > 1.0 && self.piece.can_halve(axis)).then_some(axis)
    }
}

/// A view, in the form that measuring needs.
#[derive(Clone, Copy)]
struct Lens {
    eye: DVec3,
    depth: DVec4,
    /// The sides of the frustum and the plane of the eye, as signed distances that are positive inside.
    planes: [DVec4; 5],
    /// At a depth of 1.
    micropolygons_per_unit: f64,
    bound: f64,
    /// A flat surface may run to the horizon; a round one needs its outline fine.
    least_foreshortening: f64,
}

impl Lens {
    fn new(view: &View, flat: bool) -> Self {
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
            least_foreshortening: if flat { 1.0 / 16.0 } else { 0.25 },
        }
    }

    fn distance_outside(&self, hull: &[DVec3]) -> f64 {
        let beyond =
            |plane: &DVec4| hull.iter().map(|point| -plane.dot(point.extend(1.0))).fold(f64::INFINITY, f64::min);
        self.planes.iter().map(beyond).fold(f64::NEG_INFINITY, f64::max)
    }

    /// What is nearer than the displacement is high will be somewhere else by the time it is seen.
    fn distance(&self, point: DVec3) -> f64 {
        point.distance(self.eye).max(0.25 * self.bound).max(1e-30)
    }

    /// A step, in micropolygons. Its part along the line of sight counts for a little, and for more where displacement is
    /// large enough to turn it towards the eye.
    fn seen(&self, middle: DVec3, step: DVec3) -> DVec3 {
        let sight = (middle - self.eye).normalize_or_zero();
        let distance = self.distance(middle).max(0.25 * step.length());
        let scale = self.micropolygons_per_unit / self.depth.dot(middle.extend(1.0)).min(distance).max(0.7 * distance);
        let foreshortening = (2.0 * self.bound / distance).clamp(self.least_foreshortening, 0.25);
        (step - sight * (step.dot(sight) * (1.0 - foreshortening))) * scale
    }
}
