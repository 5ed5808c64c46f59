//! A Catmull-Clark control mesh: the rule at each point, and one step of subdivision of the whole.

use glam::{DVec3, Vec2};
use rustc_hash::FxHashMap;

use super::adjacency::Adjacency;
use super::cage::Cage;
use super::face::{FaceId, NONE, PointId};
use super::origins::Coarse;
use super::ring::{Ring, Rule};
use super::sources::Sources;
use crate::error::{Error, Result};
use crate::geometry::{Attribute, CornerValues};

/// Faces round one point. The work there grows with the square of their number.
const VALENCE: u32 = 1_000;

pub struct Subdivision {
    cage: Cage,
    adjacency: Adjacency,
    stars: Vec<Star>,
    /// Whether the mesh as given was subdivided once to make every face a quad.
    pub halved: bool,
}

/// What meets at a point.
#[derive(Clone, Copy, Default)]
struct Star {
    faces: u32,
    fans: u32,
    /// The far ends of the first three sharp edges, and how many of those places are taken.
    sharp: [PointId; 3],
    sharp_count: usize,
}

impl Star {
    fn rule(&self) -> Rule {
        match self.sharp_count {
            0 | 1 if self.fans == 1 && self.faces > 1 => Rule::Smooth,
            2 if self.faces > 1 => Rule::Crease,
            _ => Rule::Pinned,
        }
    }

    fn add_sharp(&mut self, far: PointId) {
        if self.sharp_count < 3 && !self.sharp[..self.sharp_count].contains(&far) {
            self.sharp[self.sharp_count] = far;
            self.sharp_count += 1;
        }
    }
}

impl Subdivision {
    pub fn new(cage: Cage, adjacency: Adjacency, halved: bool) -> Result<Self> {
        let mut stars = vec![Star::default(); cage.points.len()];
        let (mut seen, mut fan) = (vec![false; cage.corners.len()], Vec::new());
        for (corner, &point) in cage.corners.iter().enumerate() {
            if adjacency.opposite(corner).is_none() {
                let far = cage.corners[cage.next(corner)];
                stars[point as usize].add_sharp(far);
                stars[far as usize].add_sharp(point);
            }
            let star = &mut stars[point as usize];
            star.faces += 1;
            if !seen[corner] {
                star.fans += 1;
                adjacency.fan(&cage, corner, &mut fan);
                fan.iter().for_each(|&corner| seen[corner] = true);
            }
            if star.faces > VALENCE {
                return Err(Error::new(format!(
                    "subdivision has a limit of {VALENCE} faces round a vertex, and as many sides to a face"
                )));
            }
        }
        Ok(Self {
            cage,
            adjacency,
            stars,
            halved,
        })
    }

    /// The neighbourhood of each corner of a face, in a mesh of quads.
    pub fn rings(&self, face: FaceId) -> [Ring; 4] {
        let (cage, mut fan) = (&self.cage, Vec::new());
        std::array::from_fn(|k| {
            let corner = face as usize * 4 + k;
            let closed = self.adjacency.fan(cage, corner, &mut fan);
            let onward =
                |corner: usize, steps: usize| cage.position(corner / 4 * 4 + (corner + steps) % 4);
            let last = fan.last().filter(|_| !closed).map(|&last| onward(last, 3));
            Ring {
                centre: cage.position(corner),
                spokes: fan
                    .iter()
                    .map(|&corner| onward(corner, 1))
                    .chain(last)
                    .collect(),
                diagonals: fan.iter().map(|&corner| onward(corner, 2)).collect(),
                own: fan.iter().position(|&other| other == corner).unwrap_or(0),
                rule: self.stars[cage.corners[corner] as usize].rule(),
            }
        })
    }

    /// Makes a quad of each corner: its point, the middle of the edge that leaves it, the middle of the face, and the
    /// middle of the edge that arrives.
    pub fn step(&self) -> (Cage, Adjacency) {
        let (cage, adjacency) = (&self.cage, &self.adjacency);
        let centres: Vec<DVec3> = cage
            .faces()
            .map(|face| face.clone().map(|c| cage.position(c)).sum::<DVec3>() / face.len() as f64)
            .collect();
        let mut points = self.moved_points(&centres);
        let first_centre = points.len();
        points.extend(&centres);
        let mut known = FxHashMap::default();
        let edge_point = |corner: usize| {
            let [from, to] = [corner, cage.next(corner)].map(|corner| cage.corners[corner]);
            *known
                .entry((from.min(to), from.max(to)))
                .or_insert_with(|| {
                    let ends = cage.position(corner) + cage.position(cage.next(corner));
                    let beside =
                        |other| centres[cage.face_of(corner)] + centres[cage.face_of(other)];
                    points.push((ends + adjacency.opposite(corner).map_or(ends, beside)) / 4.0);
                    points.len() as PointId - 1
                })
        };
        let middles: Vec<_> = (0..cage.corners.len()).map(edge_point).collect();

        let (mut corners, mut opposite) = (Vec::new(), Vec::new());
        for (corner, &point) in cage.corners.iter().enumerate() {
            let (next, previous) = (cage.next(corner), cage.previous(corner));
            corners.extend([
                point,
                middles[corner],
                (first_centre + cage.face_of(corner)) as PointId,
                middles[previous],
            ]);
            opposite.extend([
                adjacency
                    .opposite(corner)
                    .map_or(NONE, |other| 4 * cage.next(other) as u32 + 3),
                4 * next as u32 + 2,
                4 * previous as u32 + 1,
                adjacency
                    .opposite(previous)
                    .map_or(NONE, |other| 4 * other as u32),
            ]);
        }
        let st = [0, 1]
            .map(|axis| self.blend(|corner| cage.given_st(corner).unwrap_or(Vec2::NAN)[axis]));
        let attributes = cage
            .attributes
            .iter()
            .map(|Attribute { name, kind, values }| {
                let width = kind.width();
                let columns: Vec<_> = (0..width)
                    .map(|k| self.blend(|c| values[cage.source(c) as usize * width + k]))
                    .collect();
                let values = (0..corners.len())
                    .flat_map(|corner| columns.iter().map(move |column| column[corner]))
                    .collect();
                Attribute {
                    name: name.clone(),
                    kind: *kind,
                    values,
                }
            });
        let finer = Cage {
            points: points.into_iter().map(|point| point.as_vec3()).collect(),
            face_ends: (1..=cage.corners.len() as u32)
                .map(|face| face * 4)
                .collect(),
            sides: Some(4),
            normals: CornerValues::Absent,
            st: CornerValues::ByPosition(
                st[0]
                    .iter()
                    .zip(&st[1])
                    .map(|(&s, &t)| Vec2::new(s, t))
                    .collect(),
            ),
            attributes: attributes.collect(),
            sources: Sources::ByCorner((0..corners.len() as u32).collect()),
            source_faces: (0..cage.corners.len())
                .map(|corner| cage.source_face(cage.face_of(corner)))
                .collect(),
            coarse: Some(Coarse {
                positions: (0..cage.corners.len())
                    .map(|corner| cage.source(corner))
                    .collect(),
                face_ends: cage.face_ends.clone(),
            }),
            corners,
        };
        (finer, Adjacency(opposite))
    }

    fn moved_points(&self, centres: &[DVec3]) -> Vec<DVec3> {
        let cage = &self.cage;
        let mut sums = vec![DVec3::ZERO; cage.points.len()];
        for (corner, &point) in cage.corners.iter().enumerate() {
            sums[point as usize] +=
                cage.position(cage.next(corner)) + centres[cage.face_of(corner)];
        }
        let at = |point: PointId| cage.points[point as usize].as_dvec3();
        let moved = self
            .stars
            .iter()
            .zip(sums)
            .zip(0..)
            .map(|((star, sum), point)| {
                star.rule().moved(
                    at(point),
                    star.faces as usize,
                    sum,
                    at(star.sharp[0]) + at(star.sharp[1]),
                )
            });
        moved.collect()
    }

    /// A value at each corner, blended linearly to the corners after a step.
    fn blend(&self, value: impl Fn(usize) -> f32) -> Vec<f32> {
        let mut finer = Vec::with_capacity(self.cage.corners.len() * 4);
        for face in self.cage.faces() {
            let centre = face.clone().map(&value).sum::<f32>() / face.len() as f32;
            for corner in face {
                let middle = |other: usize| (value(corner) + value(other)) / 2.0;
                finer.extend([
                    value(corner),
                    middle(self.cage.next(corner)),
                    centre,
                    middle(self.cage.previous(corner)),
                ]);
            }
        }
        finer
    }
}
