//! The price of a collapse, after Garland and Heckbert, "Surface Simplification Using Quadric Error Metrics" (1997).
//!
//! A *quadric* is a sum of squared distances to planes, as a function of position. Each point starts with the planes
//! of its triangles, weighted by area, and inherits those of the points that collapse onto it. A *layer* is one set
//! of positions with its quadrics: a frame of an animation, or a trait turned into relief.

use std::borrow::Cow;

use glam::{DVec3, Vec3};

use super::FineMesh;
use super::links::{LineKind, Links, PointKind};
use crate::geometry::Bounds;

/// How many frames of an animation are priced.
const PRICED_FRAMES: usize = 8;
/// A line resists moving sideways as would a wall of this height that stood on it, as a part of the mesh's size.
const BORDER_WALL: f64 = 0.02;
const SEAM_WALL: f64 = 0.002;
/// The whole range of a trait counts as relief of this height, as a part of the mesh's size.
const TRAIT_RELIEF: f32 = 0.01;
/// The part of that range by which a trait may typically change, where the goal is an error.
const TRAIT_ERROR: f64 = 0.03;
/// A point also resists moving at all, with this part of its weight. That decides where the surface is flat, and since it
/// is inherited too, it keeps triangles even and well shaped there.
const INERTIA: f64 = 1e-8;

#[derive(Clone, Copy, Default)]
struct ErrorQuadric {
    /// The factors of xx, yy and zz, of xy, yz and zx, and of x, y and z.
    squares: DVec3,
    products: DVec3,
    linear: DVec3,
    constant: f64,
}

impl ErrorQuadric {
    /// The normal may have any length, and its square multiplies the weight.
    fn plane(through: DVec3, normal: DVec3, weight: f64) -> Self {
        let offset = -normal.dot(through);
        Self {
            squares: normal * normal * weight,
            products: normal * turned(normal) * (2.0 * weight),
            linear: normal * (2.0 * offset * weight),
            constant: offset * offset * weight,
        }
    }

    fn with_inertia(mut self, here: DVec3) -> Self {
        let weight = INERTIA * self.weight();
        self.squares += weight;
        self.linear -= here * (2.0 * weight);
        self.constant += here.length_squared() * weight;
        self
    }

    fn add(&mut self, other: &Self) {
        self.squares += other.squares;
        self.products += other.products;
        self.linear += other.linear;
        self.constant += other.constant;
    }

    #[inline(always)]
    fn at(&self, point: DVec3) -> f64 {
        point.dot(self.squares * point + self.products * turned(point) + self.linear)
            + self.constant
    }

    /// The normals have unit length, so the squares add up to the planes' weights.
    fn weight(&self) -> f64 {
        self.squares.element_sum().max(f64::MIN_POSITIVE)
    }
}

/// Times the vector itself, it gives xy, yz and zx.
fn turned(vector: DVec3) -> DVec3 {
    DVec3::new(vector.y, vector.z, vector.x)
}

/// One point in one layer.
#[derive(Clone, Copy)]
pub struct PricedPoint {
    /// Centred, and scaled to a size of 1.
    position: DVec3,
    quadric: ErrorQuadric,
    /// What turns the quadric's sum into a price: its weight to the power of -3/4. At -1 the price would be a mean, and
    /// large triangles would err as much as small ones, which costs volume. At 0, small features would be lost.
    scale: f64,
}

impl PricedPoint {
    fn new(position: DVec3, quadric: ErrorQuadric) -> Self {
        let root = quadric.weight().sqrt();
        Self {
            position,
            quadric,
            scale: 1.0 / (root * root.sqrt()),
        }
    }

    /// Rounding may leave the sum a little below 0.
    #[inline(always)]
    fn price(&self, target: DVec3) -> f64 {
        self.quadric.at(target).abs() * self.scale
    }
}

/// The layers of the fine mesh.
pub struct PricedLayers<'a> {
    /// The frames, and then the traits, each with its centre.
    positions: Vec<(Cow<'a, [Vec3]>, DVec3)>,
    first_trait: usize,
    size: f64,
}

impl<'a> PricedLayers<'a> {
    pub fn new(input: &FineMesh<'a>, rest_normals: &[Vec3]) -> Self {
        let bounds = Bounds::of(input.frames[0].iter().copied());
        let size = bounds.size().as_dvec3().length().max(1e-60);
        let count = input.frames.len().min(PRICED_FRAMES);
        let frames = (0..count).map(|k| Cow::from(&input.frames[k * input.frames.len() / count]));
        let relief = |levels: &Vec<f32>| {
            let raise = |((&rest, &normal), level): ((&Vec3, &Vec3), &f32)| {
                let level = if level.is_nan() {
                    0.0
                } else {
                    level.clamp(0.0, 1.0)
                };
                rest + normal * (level * TRAIT_RELIEF * size as f32)
            };
            input
                .rest
                .iter()
                .zip(rest_normals)
                .zip(levels)
                .map(raise)
                .collect()
        };
        let with_centre = |positions: Cow<'a, [Vec3]>| {
            let bounds = Bounds::of(positions.iter().copied());
            (
                positions,
                bounds.low.as_dvec3().midpoint(bounds.high.as_dvec3()),
            )
        };
        Self {
            positions: frames
                .chain(input.traits.iter().map(relief))
                .map(with_centre)
                .collect(),
            first_trait: count,
            size,
        }
    }

    pub fn count(&self) -> usize {
        self.positions.len()
    }

    /// A point in each layer, before any collapse.
    pub fn first(&self, point: u32, links: &Links) -> impl Iterator<Item = PricedPoint> {
        let shrink = 1.0 / self.size;
        self.positions.iter().map(move |(positions, centre)| {
            let place = |point: u32| (positions[point as usize].as_dvec3() - *centre) * shrink;
            let here = place(point);
            let mut sum = ErrorQuadric::default();
            for &edge in links.leaving(point) {
                let normal = links.normal(edge, positions) * (shrink * shrink);
                sum.add(&ErrorQuadric::plane(
                    here,
                    normal,
                    1.0 / (6.0 * normal.length() + 1e-100),
                ));
            }
            let has_lines = links.kinds[point as usize] != PointKind::Plain;
            for (kind, edge) in has_lines.then(|| links.lines(point)).into_iter().flatten() {
                let along = place(links.head(edge)) - place(links.tail(edge));
                let height = match kind {
                    LineKind::Border | LineKind::Group => BORDER_WALL,
                    LineKind::Seam => SEAM_WALL,
                };
                let sideways = along
                    .cross(links.normal(edge, positions))
                    .normalize_or_zero();
                sum.add(&ErrorQuadric::plane(
                    here,
                    sideways,
                    height * along.length() / 2.0,
                ));
            }
            PricedPoint::new(here, sum.with_inertia(here))
        })
    }
}

/// Some points, each in all the layers.
pub struct Prices {
    pub points: Vec<PricedPoint>,
    layers: usize,
    first_trait: usize,
}

impl Prices {
    pub fn new(layers: &PricedLayers, points: Vec<PricedPoint>) -> Self {
        Self {
            points,
            layers: layers.count(),
            first_trait: layers.first_trait,
        }
    }

    pub fn of_point(&self, point: u32) -> &[PricedPoint] {
        &self.points[point as usize * self.layers..][..self.layers]
    }

    /// Whether no trait adds more than a little to the error of the shape.
    pub fn keeps_traits(&self, from: u32, to: u32) -> bool {
        let error = |layer: usize| {
            let quadric = &self.of_point(from)[layer].quadric;
            let sum = quadric.at(self.of_point(to)[layer].position);
            (sum.max(0.0) / quadric.weight()).sqrt()
        };
        (self.first_trait..self.layers)
            .all(|layer| error(layer) <= error(0) + TRAIT_ERROR * f64::from(TRAIT_RELIEF))
    }

    /// Gives how far another point is from all the planes that this one stands for.
    #[inline(always)]
    pub fn of(&self, point: u32) -> impl Fn(u32) -> f64 {
        let own = self.of_point(point);
        let first = own[0];
        move |to| {
            let to = to as usize * own.len();
            let mut sum = first.price(self.points[to].position);
            for (layer, own) in own.iter().enumerate().skip(1) {
                sum += own.price(self.points[to + layer].position);
            }
            sum
        }
    }

    pub fn merge(&mut self, from: u32, to: u32) {
        for layer in 0..self.layers {
            let mut sum = self.of_point(from)[layer].quadric;
            let heir = &mut self.points[to as usize * self.layers + layer];
            sum.add(&heir.quadric);
            *heir = PricedPoint::new(heir.position, sum);
        }
    }
}
