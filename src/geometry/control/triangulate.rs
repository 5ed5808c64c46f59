//! Cuts polygons into convex quads and triangles.

use glam::{DVec2, DVec3};

use super::cage::Cage;
use super::face::{Face, NONE, WedgeId};

/// Tests of a corner against an ear that one polygon may take, for each of its corners. Past that it is cut blindly.
const PATIENCE: usize = 4_000;

pub fn faces(
    cage: &Cage,
    wedge_of: &[WedgeId],
    source_faces: &mut Vec<u32>,
    notes: &mut Vec<String>,
) -> Vec<Face> {
    let mut faces = Vec::with_capacity(cage.face_ends.len());
    let (mut outline, mut tangled) = (Vec::new(), 0);
    for (face, corners) in cage.faces().enumerate() {
        let source = cage.source_face(face);
        let wedges = &wedge_of[corners.clone()];
        if let &[a, b, c] = wedges {
            faces.push(Face([a, b, c, NONE]));
            source_faces.push(source);
            continue;
        }
        let spoke = |corner: usize| cage.position(corner) - cage.position(corners.start);
        let area: DVec3 = (corners.start + 1..corners.end - 1)
            .map(|at| spoke(at).cross(spoke(at + 1)))
            .sum();
        let (x, y) = area.normalize_or(DVec3::Y).any_orthonormal_pair();
        outline.clear();
        outline.extend(
            corners
                .clone()
                .map(|corner| DVec2::new(spoke(corner).dot(x), spoke(corner).dot(y))),
        );
        if let &[a, b, c, d] = wedges
            && (0..4).all(|k| is_convex([outline[k], outline[(k + 1) % 4], outline[(k + 2) % 4]]))
        {
            faces.push(Face([a, b, c, d]));
            source_faces.push(source);
            continue;
        }
        let simple = clip_ears(&outline, |[a, b, c]| {
            faces.push(Face([wedges[a], wedges[b], wedges[c], NONE]))
        });
        source_faces.resize(faces.len(), source);
        tangled += usize::from(!simple);
    }
    if source_faces.iter().copied().eq(0..faces.len() as u32) {
        *source_faces = Vec::new();
    }
    if tangled > 0 {
        notes.push(format!(
            "the outline crosses itself in {tangled} of the faces, so their triangles may overlap"
        ));
    }
    faces
}

fn turn([a, b, c]: [DVec2; 3]) -> f64 {
    (b - a).perp_dot(c - b)
}

/// A corner that is straight but for rounding is not convex.
fn is_convex([a, b, c]: [DVec2; 3]) -> bool {
    turn([a, b, c]) > 1e-5 * a.distance(b) * b.distance(c)
}

/// Emits two triangles fewer than `outline` has corners. Returns whether none of them is turned over.
fn clip_ears(outline: &[DVec2], mut emit: impl FnMut([usize; 3])) -> bool {
    let count = outline.len();
    let mut before: Vec<_> = (0..count)
        .map(|corner| (corner + count - 1) % count)
        .collect();
    let mut after: Vec<_> = (0..count).map(|corner| (corner + 1) % count).collect();
    // Only a corner that is not convex can lie in an ear.
    let mut dents: Vec<_> = (0..count)
        .filter(|&k| !is_convex([before[k], k, after[k]].map(|k| outline[k])))
        .collect();
    dents.sort_by(|&a, &b| outline[a].x.total_cmp(&outline[b].x));
    let mut clipped = vec![false; count];
    let (mut at, mut left, mut refused, mut patience, mut simple) =
        (1, count, 0, PATIENCE * count, true);
    while left >= 3 {
        let ear = [before[at], at, after[at]];
        let [a, b, c] = ear.map(|corner| outline[corner]);
        let first = dents.partition_point(|&dent| outline[dent].x < a.x.min(b.x).min(c.x));
        let near = &dents[first
            ..dents
                .partition_point(|&dent| outline[dent].x <= a.x.max(b.x).max(c.x))
                .max(first)];
        let blocks = |&dent: &usize| {
            let p = outline[dent];
            let within =
                |from: DVec2, to: DVec2| turn([from, to, p]) >= -1e-7 * from.distance_squared(to);
            !clipped[dent]
                && p != a
                && p != b
                && p != c
                && within(a, b)
                && within(b, c)
                && within(c, a)
        };
        patience = patience.saturating_sub(near.len() + 1);
        // After a round without an ear any corner that is not hollow will do, and after two rounds any at all.
        let accepted = match refused / left {
            _ if left == 3 || patience == 0 => true,
            0 => is_convex([a, b, c]) && !near.iter().any(blocks),
            1 => turn([a, b, c]) >= 0.0,
            _ => true,
        };
        if accepted {
            simple &= !is_convex([c, b, a]);
            emit(ear);
            (after[ear[0]], before[ear[2]], clipped[at]) = (ear[2], ear[0], true);
            // Skipping a corner makes plump triangles where going on would make a fan of slivers.
            (at, left, refused) = (after[ear[2]], left - 1, 0);
        } else {
            (at, refused) = (ear[2], refused + 1);
        }
    }
    simple
}
