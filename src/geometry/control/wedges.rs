//! Gives each corner a normal and texture coordinates, and joins the corners that agree.

use glam::{DVec3, Vec2, Vec3};

use super::adjacency::Adjacency;
use super::cage::{Cage, Placement};
use super::face::{NONE, Wedge, WedgeId};
use super::projection::Projector;
use crate::geometry::Attribute;

/// How many of a fan's latest wedges a corner is compared with. A missed match only costs a twin vertex.
const REMEMBERED: usize = 16;

pub struct Wedges {
    pub wedges: Vec<Wedge>,
    pub of_corner: Vec<WedgeId>,
    /// One value for each wedge.
    pub attributes: Vec<Attribute>,
    /// For each wedge, its position in the polygons.
    pub positions: Vec<u32>,
}

pub struct WedgeMaker<'a> {
    pub cage: &'a Cage,
    pub adjacency: &'a Adjacency,
    pub face_normals: &'a [Vec3],
    pub placement: &'a Placement,
    pub projector: &'a Projector,
}

impl WedgeMaker<'_> {
    pub fn make(&self) -> Wedges {
        let cage = self.cage;
        let mut wedges: Vec<Wedge> = Vec::with_capacity(cage.points.len() + cage.points.len() / 4);
        let mut of_corner = vec![NONE; cage.corners.len()];
        let mut attributes: Vec<_> = cage
            .attributes
            .iter()
            .map(|a| Attribute {
                name: a.name.clone(),
                kind: a.kind,
                values: Vec::new(),
            })
            .collect();
        let (mut fan, mut founders) = (Vec::new(), Vec::<usize>::new());
        let mut positions = Vec::new();
        for seed in 0..cage.corners.len() {
            if of_corner[seed] != NONE {
                continue;
            }
            self.adjacency.fan(cage, seed, &mut fan);
            founders.clear();
            let mut smooth_normal = None;
            for &corner in &fan {
                let computed = || *smooth_normal.get_or_insert_with(|| self.smooth_normal(&fan));
                let (normal, st) = (
                    self.given_normal(corner).unwrap_or_else(computed),
                    self.st(corner),
                );
                let recent = founders
                    .iter()
                    .rev()
                    .take(REMEMBERED)
                    .map(|&founder| (founder, of_corner[founder]));
                let mut alike = recent
                    .filter(|&(_, wedge)| wedges[wedge as usize].normal == normal)
                    .peekable();
                let smooth = alike
                    .peek()
                    .map(|&(_, wedge)| wedges[wedge as usize].smooth);
                let same = alike.find(|&(founder, wedge)| {
                    wedges[wedge as usize].st == st
                        && cage
                            .attribute_values(founder)
                            .eq(cage.attribute_values(corner))
                });
                of_corner[corner] = same.map_or(wedges.len() as WedgeId, |(_, wedge)| wedge);
                if same.is_none() {
                    let smooth = smooth.unwrap_or(of_corner[corner]);
                    wedges.push(Wedge {
                        point: cage.corners[corner],
                        smooth,
                        normal,
                        st,
                    });
                    founders.push(corner);
                    positions.push(cage.source(corner));
                    for (attribute, values) in
                        attributes.iter_mut().zip(cage.attribute_values(corner))
                    {
                        attribute.values.extend_from_slice(values);
                    }
                }
            }
        }
        wedges.shrink_to_fit();
        Wedges {
            wedges,
            of_corner,
            attributes,
            positions,
        }
    }

    /// The file's normal, on the side that the winding says.
    fn given_normal(&self, corner: usize) -> Option<Vec3> {
        let given = |corner: usize| {
            let normal = self.cage.normals.get(corner, self.cage.source(corner))?;
            Some(self.placement.normal(normal.as_dvec3()).as_vec3())
                .filter(|&normal| normal != Vec3::ZERO)
        };
        let (normal, facet) = (given(corner)?, self.face_normals[self.cage.face_of(corner)]);
        // One normal that leans past a small face is no reason to turn it round.
        let against = |corner: usize| given(corner).is_none_or(|normal| normal.dot(facet) < 0.0);
        let inside_out = normal.dot(facet) < 0.0
            && against(self.cage.next(corner))
            && against(self.cage.previous(corner));
        Some(if inside_out { -normal } else { normal })
    }

    /// The faces' normals, weighted by their angles, so that it does not matter how a face was cut up.
    fn smooth_normal(&self, fan: &[usize]) -> Vec3 {
        let cage = self.cage;
        let facet = |corner: usize| self.face_normals[cage.face_of(corner)];
        let weighted = |&corner: &usize| {
            let [a, b] = [cage.next(corner), cage.previous(corner)]
                .map(|to| cage.position(to) - cage.position(corner));
            let cosine = a.dot(b) / (a.length_squared() * b.length_squared()).sqrt();
            facet(corner).as_dvec3() * f64::from(libm::acosf(cosine.clamp(-1.0, 1.0) as f32))
        };
        let sum: DVec3 = fan.iter().map(weighted).sum();
        sum.try_normalize().map_or_else(
            || facet(fan[0]).normalize_or(Vec3::Y),
            |normal| normal.as_vec3(),
        )
    }

    fn st(&self, corner: usize) -> Vec2 {
        self.cage.given_st(corner).unwrap_or_else(|| {
            let face = self.cage.face_of(corner);
            let start = self.cage.face(face).start;
            let inside = (start..start + 3)
                .map(|corner| self.cage.position(corner))
                .sum::<DVec3>()
                / 3.0;
            self.projector.st(
                self.cage.position(corner),
                &self
                    .projector
                    .chart(inside, self.face_normals[face].as_dvec3()),
            )
        })
    }
}
