//! Where the faces and wedges of a control mesh came from in the polygons that it was made of.

use glam::DVec2;
use smallvec::SmallVec;

use super::ControlMesh;
use super::face::{FaceId, Handle};
use crate::geometry::{Origin, Part};

#[derive(Default)]
pub struct Lineage {
    /// For each control face, its source face. Empty if they are numbered alike, as in a clean mesh of triangles.
    pub faces: Vec<u32>,
    /// How many faces the polygons had, with those that were left out.
    pub face_count: u32,
    /// For each wedge, its position in the polygons. Empty if they are numbered alike.
    pub positions: Vec<u32>,
    /// Set if the first faces were made by a step of subdivision. Their wedges have no one position.
    pub coarse: Option<Coarse>,
    pub parts: Vec<Part>,
}

/// The faces before a step of subdivision, which made a quad of each of their corners.
#[derive(Clone, Default)]
pub struct Coarse {
    /// For each corner, its position in the polygons.
    pub positions: Vec<u32>,
    pub face_ends: Vec<u32>,
}

/// Positions in the polygons, each with a weight.
type Blend = SmallVec<[(u32, f64); 8]>;

impl Coarse {
    /// Adds one corner of a quad to a blend: 0 is the old corner, 1 and 3 are the middles of edges, 2 is the centre.
    fn add(&self, quad: usize, corner: usize, weight: f64, blend: &mut Blend) {
        let face = self.face_ends.partition_point(|&end| end as usize <= quad);
        let start = face.checked_sub(1).map_or(0, |last| self.face_ends[last]) as usize;
        let positions = &self.positions[start..self.face_ends[face] as usize];
        let count = positions.len();
        let own = quad - start;
        let (first, length) = match corner {
            0 => (own, 1),
            1 => (own, 2),
            2 => (0, count),
            _ => (own + count - 1, 2),
        };
        // Of a face with many corners, four that are spread evenly stand for its centre.
        let taken = length.min(4);
        for k in 0..taken {
            let position = positions[(first + k * length / taken) % count];
            add_weight(blend, position, weight / taken as f64);
        }
    }

    pub fn origin(&self, quad: usize, corner: usize) -> Origin {
        let mut blend = Blend::new();
        self.add(quad, corner, 1.0, &mut blend);
        heaviest(blend)
    }
}

fn add_weight(blend: &mut Blend, position: u32, weight: f64) {
    match blend.iter_mut().find(|(known, _)| *known == position) {
        Some((_, sum)) => *sum += weight,
        None => blend.push((position, weight)),
    }
}

/// The four heaviest positions of a blend, with weights that add up to 1.
fn heaviest(mut blend: Blend) -> Origin {
    blend.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    blend.truncate(4);
    let total: f64 = blend.iter().map(|&(_, weight)| weight).sum();
    let mut origin = Origin::default();
    for (k, &(position, weight)) in blend.iter().enumerate() {
        origin.positions[k] = position;
        origin.weights[k] = (weight / total) as f32;
    }
    origin
}

impl ControlMesh {
    /// The file's named sets of source faces.
    pub fn parts(&self) -> &[Part] {
        &self.lineage.parts
    }

    /// How many faces the file or the primitive has, with those that were left out.
    pub fn source_face_count(&self) -> usize {
        self.lineage.face_count as usize
    }

    /// The face of the file or of the primitive that a control face is, or is a part of.
    pub(in crate::geometry) fn source_face(&self, face: FaceId) -> u32 {
        let listed = self.lineage.faces.get(face.index());
        listed.copied().unwrap_or(face.number())
    }

    /// A place in a face's own square, as a blend of the file's positions.
    pub(in crate::geometry) fn origin_at(&self, face: FaceId, uv: DVec2) -> Origin {
        let wedges = self.face(face).wedges();
        let DVec2 { x: u, y: v } = uv;
        let weights = match wedges.len() {
            3 => [1.0 - u - v, u, v, 0.0],
            _ => [(1.0 - u) * (1.0 - v), u * (1.0 - v), u * v, (1.0 - u) * v],
        };
        let coarse = self.lineage.coarse.as_ref();
        let coarse = coarse.filter(|coarse| face.index() < coarse.positions.len());
        let mut blend = Blend::new();
        for (corner, (&wedge, weight)) in wedges.iter().zip(weights).enumerate() {
            // A weight that is only rounding would bring in a position from across the face.
            if weight < 1e-9 {
                continue;
            }
            match coarse {
                Some(coarse) => coarse.add(face.index(), corner, weight, &mut blend),
                None => {
                    let listed = self.lineage.positions.get(wedge.index());
                    let position = listed.copied().unwrap_or(wedge.number());
                    add_weight(&mut blend, position, weight);
                }
            }
        }
        heaviest(blend)
    }
}
