//! Finds the axis of a part that is mostly round.
//!
//! Seen along the axis of a round shape, every normal lies on a line through the axis. So the axis is put where those
//! lines come nearest to meeting, by least squares. The fit is repeated with less and less say for the faces that miss
//! it, so that a handle, a flat or a boss does not pull it aside.

use glam::{DMat2, DMat3, DVec2, DVec3, Vec3Swizzles};

/// The names of the axes, each with the turn that makes it Y.
pub const AXES: [(char, DMat3); 3] = [
    ('Y', DMat3::IDENTITY),
    ('Z', DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y)),
    ('X', DMat3::from_cols(DVec3::Y, DVec3::NEG_X, DVec3::Z)),
];

/// The sine of the angle by which a face may miss the axis and keep a quarter of its say, in each round of the fit.
const ALLOWANCES: [f64; 10] = [1.0, 0.5, 0.3, 0.2, 0.1, 0.1, 0.05, 0.05, 0.03, 0.03];
/// A part is round from this [`roundness`] on. A circle has 1, a hexagon 0.56 and a square 0.36.
const ROUND: f64 = 0.54;
/// Another axis than Y is taken only if the part is rounder about it by this much.
const ROUNDER: f64 = 0.15;

pub type Triangle = [DVec3; 3];

/// A face that is seen from the side, in the plane across an axis.
struct Wall {
    corners: [DVec2; 3],
    /// Halfway across it. Both triangles of a prism's side have that on the normal that meets the axis.
    centre: DVec2,
    /// At unit length, at right angles to the face's normal.
    along: DVec2,
    weight: f64,
}

impl Wall {
    /// The sine of the angle by which the normal at a point of the wall misses the axis.
    fn miss(&self, point: DVec2, axis: DVec2) -> f64 {
        (point - axis).normalize_or_zero().dot(self.along)
    }
}

/// The index in [`AXES`] of the direction to wrap round. It is Y unless the part is plainly rounder about another.
pub fn direction(triangles: &[Triangle]) -> usize {
    let scores = AXES.map(|(_, turn)| {
        let walls = walls(triangles, turn);
        fit(&walls).map_or(0.0, |axis| roundness(&walls, axis))
    });
    let best = if scores[1] >= scores[2] { 1 } else { 2 };
    let is_plain = scores[best] > ROUND.max(scores[0] + ROUNDER);
    if is_plain { best } else { 0 }
}

/// Where the axis crosses the XZ plane once the part is turned, if that suits the part better than `middle`.
pub fn centre(triangles: &[Triangle], turn: DMat3, middle: DVec2, size: f64) -> Option<DVec2> {
    let walls = walls(triangles, turn);
    let axis = fit(&walls)?;
    let share_on = |axis: DVec2| mean(&walls, |wall| say(wall.miss(wall.centre, axis), 0.1));
    // A prism of three or five sides is not round, but all its walls agree on an axis.
    let has_axis = roundness(&walls, axis) > ROUND || share_on(axis) > 0.9;
    let is_better = share_on(axis) > share_on(middle);
    let is_apart = (1e-4 * size..2.0 * size).contains(&axis.distance(middle));
    (has_axis && is_better && is_apart).then_some(axis)
}

fn walls(triangles: &[Triangle], turn: DMat3) -> Vec<Wall> {
    let wall = |triangle: &Triangle| {
        let [a, b, c] = triangle.map(|corner| turn * corner);
        let area = (b - a).cross(c - a);
        let along = area.xz().perp().try_normalize()?;
        let corners = [a.xz(), b.xz(), c.xz()];
        let centroid = (a + b + c).xz() / 3.0;
        let span = DVec3::from(corners.map(|corner| (corner - centroid).dot(along)));
        Some(Wall {
            corners,
            centre: centroid + along * span.min_element().midpoint(span.max_element()),
            along,
            // The area, less for a face that looks along the axis.
            weight: area.xz().length_squared() / area.length(),
        })
    };
    triangles.iter().filter_map(wall).collect()
}

fn say(miss: f64, allowance: f64) -> f64 {
    let share = 1.0 / (1.0 + (miss / allowance) * (miss / allowance));
    share * share
}

fn fit(walls: &[Wall]) -> Option<DVec2> {
    let mut axis = meeting(walls, |_| 1.0)?;
    for allowance in ALLOWANCES {
        axis = meeting(walls, |wall| say(wall.miss(wall.centre, axis), allowance)).unwrap_or(axis);
    }
    Some(axis)
}

/// The point nearest to all the walls' normals, unless they are parallel.
fn meeting(walls: &[Wall], say: impl Fn(&Wall) -> f64) -> Option<DVec2> {
    let origin = walls.first()?.centre;
    let mut matrix = DMat2::ZERO;
    let mut target = DVec2::ZERO;
    for wall in walls {
        let pull = wall.along * (wall.weight * say(wall));
        matrix += DMat2::from_cols(pull * wall.along.x, pull * wall.along.y);
        target += pull * wall.along.dot(wall.centre - origin);
    }
    let trace = matrix.x_axis.x + matrix.y_axis.y;
    (matrix.determinant() > 1e-3 * trace * trace).then(|| origin + matrix.inverse() * target)
}

/// From 0 to 1, how little the walls miss an axis. The middles of a triangle's sides stand for the whole of it.
fn roundness(walls: &[Wall], axis: DVec2) -> f64 {
    mean(walls, |wall| {
        let [a, b, c] = wall.corners;
        let misses = [a + b, b + c, c + a].map(|sum| wall.miss(sum / 2.0, axis));
        say((DVec3::from(misses).length_squared() / 3.0).sqrt(), 0.5)
    })
}

fn mean(walls: &[Wall], value: impl Fn(&Wall) -> f64) -> f64 {
    let total: f64 = walls.iter().map(|wall| wall.weight).sum();
    walls
        .iter()
        .map(|wall| wall.weight * value(wall))
        .sum::<f64>()
        / total
}
