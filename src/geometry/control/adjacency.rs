//! Which faces meet smoothly at each edge and round each point.

use glam::Vec3;

use super::cage::Cage;
use super::face::NONE;

/// For the edge that leaves each corner, the corner that it leaves in the other face; [`NONE`] at a sharp edge.
/// Boundaries are sharp, and so are edges with three or more faces, or with two that are wound against each other.
pub struct Adjacency(pub Vec<u32>);

impl Adjacency {
    pub fn new(cage: &Cage) -> Self {
        let ends = |corner: usize| (cage.corners[corner], cage.corners[cage.next(corner)]);
        let lower = |corner: usize| ends(corner).0.min(ends(corner).1) as usize;

        // A counting sort of the edges by their lower point.
        let mut cursors = vec![0_u32; cage.points.len()];
        (0..cage.corners.len()).for_each(|corner| cursors[lower(corner)] += 1);
        let mut total = 0;
        for cursor in &mut cursors {
            (*cursor, total) = (total, total + *cursor);
        }
        let mut sorted = vec![0; cage.corners.len()];
        for corner in 0..cage.corners.len() {
            let cursor = &mut cursors[lower(corner)];
            sorted[*cursor as usize] = corner as u32;
            *cursor += 1;
        }

        let (mut opposite, mut edges, mut start) = (vec![NONE; cage.corners.len()], Vec::new(), 0);
        for end in cursors {
            edges.clear();
            edges.extend(sorted[start..end as usize].iter().map(|&corner| {
                let (from, to) = ends(corner as usize);
                (from.max(to), from < to, corner)
            }));
            edges.sort_unstable();
            for sides in edges.chunk_by(|a, b| a.0 == b.0) {
                if let &[(_, false, a), (_, true, b)] = sides {
                    (opposite[a as usize], opposite[b as usize]) = (b, a);
                }
            }
            start = end as usize;
        }
        Self(opposite)
    }

    pub fn opposite(&self, corner: usize) -> Option<usize> {
        Some(self.0[corner])
            .filter(|&other| other != NONE)
            .map(|other| other as usize)
    }

    /// Gives each face without area the normal of the face across its longest edge.
    pub fn lend_normals(&self, cage: &Cage, normals: &mut [Vec3]) {
        let length = |corner: usize| {
            cage.position(corner)
                .distance_squared(cage.position(cage.next(corner)))
        };
        for face in (0..normals.len()).chain((0..normals.len()).rev()) {
            if normals[face] == Vec3::ZERO {
                let neighbours = cage.face(face).filter_map(|corner| self.opposite(corner));
                let lenders =
                    neighbours.filter(|&other| normals[cage.face_of(other)] != Vec3::ZERO);
                if let Some(lender) = lenders.max_by(|&a, &b| length(a).total_cmp(&length(b))) {
                    normals[face] = normals[cage.face_of(lender)];
                }
            }
        }
    }

    /// Makes the edges sharp at which the faces turn by more than `degrees`.
    pub fn crease(&mut self, cage: &Cage, normals: &[Vec3], degrees: f32) {
        // The allowance keeps rounding from deciding when the faces turn by exactly that much.
        let least = libm::cosf(degrees.clamp(0.0, 180.0).to_radians()) - 1e-6;
        for (corner, other) in self.0.iter_mut().enumerate() {
            if *other != NONE
                && normals[cage.face_of(corner)].dot(normals[cage.face_of(*other as usize)]) < least
            {
                *other = NONE;
            }
        }
    }

    /// Lists the corners at the same point that no sharp edge parts from `corner`, counter-clockwise, and returns
    /// whether they go all the way round. If so, `corner` is the first.
    pub fn fan(&self, cage: &Cage, corner: usize, fan: &mut Vec<usize>) -> bool {
        fan.clear();
        fan.push(corner);
        let mut at = corner;
        while let Some(after) = self.opposite(cage.previous(at)) {
            if after == corner {
                return true;
            }
            fan.push(after);
            at = after;
        }
        fan.reverse();
        at = corner;
        while let Some(other) = self.opposite(at) {
            at = cage.next(other);
            fan.push(at);
        }
        fan.reverse();
        false
    }
}
