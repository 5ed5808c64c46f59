//! How far a point is from a triangle, and which place on the triangle is nearest.
//!
//! A triangle may have no area, so `[a, b, b]` stands for a segment.

use glam::DVec3;

pub fn distance_squared(point: DVec3, corners: &[DVec3; 3]) -> f64 {
    distance_squared_within(point, corners, f64::INFINITY).unwrap_or(f64::INFINITY)
}

/// The squared distance from a point to a triangle, unless it is above `limit`.
#[inline]
pub fn distance_squared_within(point: DVec3, corners: &[DVec3; 3], limit: f64) -> Option<f64> {
    let [a, b, c] = [corners[0] - point, corners[1] - point, corners[2] - point];
    let normal = (b - a).cross(c - a);
    let height = a.dot(normal);
    let to_plane = height * height / normal.length_squared();
    if to_plane > limit {
        return None;
    }
    // The nearest place is on a side that the point is beyond. With no area, it counts as beyond them all.
    let mut to_sides: Option<f64> = None;
    for (start, end) in [(a, b), (b, c), (c, a)] {
        if start.cross(end).dot(normal) <= 0.0 {
            let squared = start.lerp(end, nearest_part(start, end)).length_squared();
            to_sides = Some(to_sides.map_or(squared, |least| least.min(squared)));
        }
    }
    Some(to_sides.unwrap_or(to_plane)).filter(|&squared| squared <= limit)
}

/// How far along a segment its nearest place to the origin is, from 0 to 1.
#[inline]
fn nearest_part(start: DVec3, end: DVec3) -> f64 {
    let along = end - start;
    (-start.dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The barycentric coordinates of the place in a triangle that is nearest to `point`.
pub fn nearest_weights(point: DVec3, corners: &[DVec3; 3]) -> DVec3 {
    let [a, b, c] = corners.map(|corner| corner - point);
    let normal = (b - a).cross(c - a);
    let areas = DVec3::new(
        b.cross(c).dot(normal),
        c.cross(a).dot(normal),
        a.cross(b).dot(normal),
    );
    if areas.min_element() >= 0.0 && areas.element_sum() > 0.0 {
        return areas / areas.element_sum();
    }
    // The point is not over the triangle, so the nearest place is on a side.
    let mut best = (f64::INFINITY, DVec3::X);
    for (side, (start, end)) in [(a, b), (b, c), (c, a)].into_iter().enumerate() {
        let part = nearest_part(start, end);
        let squared = start.lerp(end, part).length_squared();
        if squared < best.0 {
            let mut weights = DVec3::ZERO;
            weights[side] = 1.0 - part;
            weights[(side + 1) % 3] = part;
            best = (squared, weights);
        }
    }
    best.1
}
