//! Measures lines on the surface in micropolygons.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::Dicing;
use super::lens::Lens;
use super::piece::Piece;
use crate::geometry::ControlMesh;
use crate::geometry::control::{FaceId, FaceSurface, Handle};

/// No request that reaches this rate can be within the limit on vertices.
const HIGHEST_RATE: u32 = 1 << 30;
/// For a camera, pieces are halved until they are no more micropolygons across than this.
const PIECE_RATE: u32 = 56;
/// They are also halved until no longer than this part of their distance, so that one rate suits all of a piece.
const PIECE_ANGLE: f64 = 0.25;
/// However thin micropolygons are on the screen, their rates are not lowered by more than this factor.
const LEAST_THINNING: f64 = 0.4;
/// A camera measures a piece by its corners, the middles of its sides and its centre, and asks for each several times.
const LANDMARKS: usize = 9;

/// Curves are measured by so many chords for an edge length.
const CHORDS: u32 = 8;
/// A piece is halved for an edge length if its longest chord is more than this times the mean.
const UNEVEN: f64 = 1.25;
/// But not at a rate that will be refused anyway.
const HOPELESS_RATE: u32 = 20_000;

pub struct Ruler<'a> {
    mesh: &'a ControlMesh,
    dicing: Dicing,
    lens: Option<Lens>,
    /// The piece that is being measured, and the surface of its face.
    piece: Piece,
    surface: FaceSurface<'a>,
    /// The part of the camera's full rate that the piece needs: 0 if it cannot be seen.
    thinning: f64,
    /// The first places of a curved piece that were looked at.
    known: SmallVec<[(DVec2, DVec3); LANDMARKS]>,
}

#[derive(Clone, Copy)]
struct RulerReading {
    rate: u32,
    /// Whether equal steps of `uv` differ much in length, as they do near an irregular point of a limit surface.
    uneven: bool,
}

impl<'a> Ruler<'a> {
    pub fn new(mesh: &'a ControlMesh, dicing: Dicing) -> Self {
        let lens = Lens::of(dicing, mesh);
        Self {
            mesh,
            dicing,
            lens,
            piece: Piece::whole(mesh, FaceId::new(0)),
            surface: mesh.face_surface(FaceId::new(0)),
            thinning: 1.0,
            known: SmallVec::new(),
        }
    }

    /// Chooses the piece to measure.
    pub fn lay_on(&mut self, piece: &Piece) {
        if piece.face != self.piece.face && !matches!(self.dicing, Dicing::Rate(_)) {
            self.surface = self.mesh.face_surface(piece.face);
        }
        self.piece = *piece;
        self.known.clear();
        if let Some(lens) = self.lens {
            self.thinning = match self.distance_outside(&lens) {
                outside if outside > lens.bound => 0.0,
                // Only the highest crests come into the picture from there.
                outside if outside > 0.0 => {
                    self.shear_thinning(&lens) / (1.0 + 4.0 * outside / lens.bound)
                }
                _ => self.shear_thinning(&lens),
            };
        }
    }

    /// Where perspective shears micropolygons thin, they may be longer and still cover only the area asked for.
    fn shear_thinning(&mut self, lens: &Lens) -> f64 {
        let middles = [(0.0, 0.5), (1.0, 0.5), (0.5, 0.0), (0.5, 1.0)];
        let [left, right, low, high] = middles.map(|(a, b)| self.position(self.piece.uv(a, b)));
        let centre = left.midpoint(right);
        let axes = [right - left, high - low];
        let sine = |[a, b]: [DVec3; 2]| a.normalize_or_zero().cross(b.normalize_or_zero()).length();
        let sheared = sine(axes.map(|axis| lens.seen(centre, axis))) / sine(axes);
        if sheared < 1.0 {
            sheared.sqrt().max(LEAST_THINNING)
        } else {
            1.0
        }
    }

    fn is_curved(&self) -> bool {
        self.mesh.is_face_curved(self.piece.face)
    }

    pub fn position(&mut self, uv: DVec2) -> DVec3 {
        if let Some(&(_, position)) = self.known.iter().find(|(at, _)| *at == uv) {
            return position;
        }
        let position = self.surface.position(uv);
        if self.lens.is_some() && self.known.len() < LANDMARKS && self.is_curved() {
            self.known.push((uv, position));
        }
        position
    }

    /// Into how many equal steps of `uv` a line must be cut.
    pub fn rate(&mut self, from: DVec2, to: DVec2) -> u32 {
        self.measure(from, to).rate
    }

    fn measure(&mut self, from: DVec2, to: DVec2) -> RulerReading {
        let even = |rate: u32| RulerReading {
            rate: rate.min(HIGHEST_RATE),
            uneven: false,
        };
        let (chords, steps_per_unit) = match self.dicing {
            Dicing::Rate(rate) => return even(rate.div_ceil(self.mesh.faces_per_edge())),
            Dicing::Edge(edge) => (CHORDS, 1.0 / f64::from(edge)),
            Dicing::Camera(_) if self.thinning == 0.0 => return even(1),
            Dicing::Camera(_) => (2, self.thinning),
        };
        // The fastest part of a curve is a little faster than its fastest chord.
        let (chords, allowance) = if self.is_curved() {
            (chords, 1.04)
        } else {
            (1, 1.0 - 1e-6)
        };
        let mut start = self.position(from);
        let mut longest = 0.0_f64;
        let mut total = 0.0;
        for chord in 1..=chords {
            let end = self.position(from.lerp(to, f64::from(chord) / f64::from(chords)));
            let length = match &self.lens {
                Some(lens) => lens.seen(start.midpoint(end), end - start).length(),
                None => (end - start).length(),
            };
            longest = longest.max(length);
            total += length;
            start = end;
        }
        let at_fastest = longest * f64::from(chords);
        let rate = ((at_fastest * allowance * steps_per_unit).ceil() as u32).clamp(1, HIGHEST_RATE);
        RulerReading {
            rate,
            uneven: rate > 2 * CHORDS && at_fastest > UNEVEN * total,
        }
    }

    /// The rates that the piece wants along its first side and along its last.
    pub fn lattice(&mut self) -> [u32; 2] {
        self.readings().map(|reading| reading.rate)
    }

    /// The worst of some lines across the piece, along each axis.
    fn readings(&mut self) -> [RulerReading; 2] {
        let piece = self.piece;
        let lines: &[f64] = match self.dicing {
            Dicing::Rate(_) => &[0.0],
            _ if piece.is_triangle() => &[0.0],
            _ if !self.is_curved() => &[0.0, 1.0],
            Dicing::Edge(_) => &[0.0, 0.25, 0.5, 0.75, 1.0],
            Dicing::Camera(_) => &[0.0, 0.5, 1.0],
        };
        let mut worst = [RulerReading {
            rate: 1,
            uneven: false,
        }; 2];
        for &at in lines {
            let both_ways = [[(0.0, at), (1.0, at)], [(at, 0.0), (at, 1.0)]];
            for (worst, [from, to]) in worst.iter_mut().zip(both_ways) {
                let reading = self.measure(piece.uv(from.0, from.1), piece.uv(to.0, to.1));
                *worst = RulerReading {
                    rate: worst.rate.max(reading.rate),
                    uneven: worst.uneven || reading.uneven,
                };
            }
        }
        worst
    }

    /// How far the piece is outside the picture, in world units.
    fn distance_outside(&mut self, lens: &Lens) -> f64 {
        let [a, b, c, d] = self.corners();
        if !self.is_curved() {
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

    /// The axis along which the piece should be halved, if any.
    pub fn axis_to_halve(&mut self) -> Option<usize> {
        let readings = self.readings();
        let rates = readings.map(|reading| reading.rate);
        let Some(lens) = self.lens else {
            let uneven = (0..2).filter(|&axis| readings[axis].uneven && self.piece.can_halve(axis));
            return uneven
                .max_by_key(|&axis| rates[axis])
                .filter(|_| rates[0].max(rates[1]) < HOPELESS_RATE);
        };
        if rates[0].max(rates[1]) <= 4 {
            return None;
        }
        let [a, b, c, d] = self.corners();
        let nearest = [a, b, c, d]
            .map(|corner| lens.distance(corner))
            .into_iter()
            .fold(f64::INFINITY, f64::min);
        let lengths = [
            a.distance(b).max(d.distance(c)),
            a.distance(d).max(b.distance(c)),
        ];
        let excess = [0, 1].map(|axis| {
            let too_long = if rates[axis] > 2 {
                lengths[axis] / (nearest * PIECE_ANGLE)
            } else {
                0.0
            };
            too_long.max(f64::from(rates[axis]) / f64::from(PIECE_RATE))
        });
        let axis = usize::from(excess[1] > excess[0]);
        (excess[axis] > 1.0 && self.piece.can_halve(axis)).then_some(axis)
    }
}
