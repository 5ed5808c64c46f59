//! Finds what lies across a wall or a gap from a vertex, wherever the vertices have moved to.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::asset::triangle_tree::{RunBoxes, RunId, TriangleTree};
use crate::geometry::{Bounds, Topology, distance_squared_within, nearest_weights, shares};

/// Two normals are opposed if their cosine is below this. So a wedge of less than 45° is a wall.
const OPPOSED: f32 = -0.7;
/// A ray that misses a triangle by this part of its size still hits it, so that none slips between two.
const MARGIN: f64 = 1e-4;
/// The thinnest wall is sought from at most so many vertices.
const MOST_RAYS: usize = 1 << 17;

/// A mesh at rest.
pub struct Facing<'a> {
    pub triangles: &'a [[u32; 3]],
    pub rest: &'a [Vec3],
    pub tree: &'a TriangleTree<'a>,
    /// Of the vertices.
    pub normals: Vec<Vec3>,
    /// Of the triangles.
    facets: Vec<Vec3>,
    /// Boxes round those, by which a search passes over the vertex's own side of a wall.
    facet_boxes: RunBoxes,
}

/// A place on a triangle, and how far it is from a vertex.
#[derive(Clone, Copy)]
pub struct Across {
    pub corners: [u32; 3],
    pub weights: DVec3,
    pub distance: f64,
}

impl Across {
    pub fn among(&self, positions: &[Vec3]) -> DVec3 {
        let [a, b, c] = corners_of(self.corners, positions);
        a * self.weights.x + b * self.weights.y + c * self.weights.z
    }
}

/// Where the vertices are, with the boxes of the triangles that are to be searched there.
#[derive(Clone, Copy)]
pub struct Pose<'a> {
    pub positions: &'a [Vec3],
    pub boxes: &'a RunBoxes,
}

pub fn corners_of(triangle: [u32; 3], positions: &[Vec3]) -> [DVec3; 3] {
    triangle.map(|vertex| positions[vertex as usize].as_dvec3())
}

impl<'a> Facing<'a> {
    /// The tree may be of the mesh in any pose.
    pub fn new(topology: &'a Topology, rest: &'a [Vec3], tree: &'a TriangleTree<'a>) -> Self {
        let triangles = &topology.triangles[..];
        let facets = shares::tabulate(triangles.len(), |triangle| {
            let [a, b, c] = corners_of(triangles[triangle], rest);
            (b - a).cross(c - a).normalize_or_zero().as_vec3()
        });
        let mut normals = vec![Vec3::ZERO; rest.len()];
        for (corners, &facet) in triangles.iter().zip(&facets) {
            corners.iter().for_each(|&at| normals[at as usize] += facet);
        }
        shares::update(&mut normals, |_, sum| *sum = sum.normalize_or_zero());
        Self {
            triangles,
            rest,
            tree,
            facet_boxes: tree.boxes(|triangle| Bounds::of([facets[triangle as usize]])),
            normals,
            facets,
        }
    }

    pub fn bounds(&self, triangle: u32, positions: &[Vec3]) -> Bounds {
        Bounds::of(self.triangles[triangle as usize].map(|vertex| positions[vertex as usize]))
    }

    pub fn boxes(&self, positions: &[Vec3]) -> RunBoxes {
        self.tree.boxes(|triangle| self.bounds(triangle, positions))
    }

    fn may_oppose(&self, vertex: usize, run: RunId) -> bool {
        let (Bounds { low, high }, normal) = (self.facet_boxes[run], self.normals[vertex]);
        (low * normal).min(high * normal).element_sum() < OPPOSED
    }

    fn is_opposed(&self, vertex: usize, triangle: u32) -> bool {
        self.normals[vertex].dot(self.facets[triangle as usize]) < OPPOSED
    }

    /// Whether a vertex and a triangle stand back to back at rest.
    fn are_a_wall(&self, vertex: usize, triangle: u32) -> bool {
        let towards = || {
            let corners = corners_of(self.triangles[triangle as usize], self.rest);
            (corners.iter().sum::<DVec3>() / 3.0).as_vec3() - self.rest[vertex]
        };
        self.is_opposed(vertex, triangle)
            && towards().dot(self.facets[triangle as usize]) > 0.0
            && towards().dot(self.normals[vertex]) < 0.0
    }

    /// The nearest place within `reach` on the other side of a vertex's wall.
    pub fn nearest(&self, vertex: usize, pose: Pose, reach: f64) -> Option<Across> {
        let point = pose.positions[vertex].as_dvec3();
        let gap = |run| {
            self.may_oppose(vertex, run)
                .then(|| pose.boxes[run].distance_squared(point))
        };
        let corners = |triangle: u32| corners_of(self.triangles[triangle as usize], pose.positions);
        let (triangle, squared) = self.tree.least(reach * reach, gap, |triangle, least| {
            let is_across = self.are_a_wall(vertex, triangle);
            is_across.then(|| distance_squared_within(point, &corners(triangle), least))?
        })?;
        Some(Across {
            corners: self.triangles[triangle as usize],
            weights: nearest_weights(point, &corners(triangle)),
            distance: squared.sqrt(),
        })
    }

    /// The first opposed triangle within `reach` along a vertex's normal at rest: across a gap if `way` is 1, and
    /// across a wall if it is -1.
    pub fn along_normal(&self, vertex: usize, way: f64, pose: Pose, reach: f64) -> Option<Across> {
        let start = pose.positions[vertex].as_dvec3();
        let direction = self.normals[vertex].as_dvec3() * way;
        let slack = 1e-6 * start.abs().max_element();
        let rates = direction.map(|part| 1.0 / part.abs().max(1e-12).copysign(part));
        let entry = |run| {
            self.may_oppose(vertex, run).then_some(())?;
            let Bounds { low, high } = pose.boxes[run];
            let sides = [low.as_dvec3() - slack, high.as_dvec3() + slack];
            let [a, b] = sides.map(|side| (side - start) * rates);
            let entry = a.min(b).max_element().max(0.0);
            (entry <= a.max(b).min_element()).then_some(entry)
        };
        let hit = |triangle: u32| {
            let corners = corners_of(self.triangles[triangle as usize], pose.positions);
            // Solids that only touch have a gap of nothing between them, and no wall.
            pierce(start, direction, corners).filter(|&(distance, _)| distance > -way * slack)
        };
        let (triangle, distance) = self.tree.least(reach, entry, |triangle, _| {
            Some(self.is_opposed(vertex, triangle).then(|| hit(triangle))??.0)
        })?;
        Some(Across {
            corners: self.triangles[triangle as usize],
            weights: hit(triangle)?.1,
            distance: distance.max(0.0),
        })
    }
}

/// How far along a line a triangle is, and the weights of its corners there.
fn pierce(start: DVec3, direction: DVec3, corners: [DVec3; 3]) -> Option<(f64, DVec3)> {
    let [a, b, c] = corners.map(|corner| corner - start);
    let areas = DVec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|area| area.dot(direction)));
    let weights = areas / areas.element_sum();
    let place = a * weights.x + b * weights.y + c * weights.z;
    let is_hit = weights.is_finite() && weights.min_element() >= -MARGIN;
    is_hit.then_some((place.dot(direction), weights))
}

/// The thickness of the thinnest wall of a displaced mesh, along the normals at rest, and a place on it. The tree is
/// that of the displaced mesh.
pub fn thinnest_wall(
    topology: &Topology,
    rest: &[Vec3],
    positions: &[Vec3],
    tree: &TriangleTree,
) -> Option<(f32, Vec3)> {
    let facing = Facing::new(topology, rest, tree);
    let boxes = tree.own_boxes();
    let thinnest_of = |rays: usize, reach: f64| {
        let wall = |vertex: usize| {
            let across = facing.along_normal(vertex, -1.0, Pose { positions, boxes }, reach)?;
            Some((across.distance, vertex))
        };
        let vertices = (0..rest.len())
            .into_par_iter()
            .step_by(rest.len().div_ceil(rays) | 1);
        vertices
            .filter_map(wall)
            .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
    };
    // A few rays tell how far the others need to go.
    let rough = thinnest_of(MOST_RAYS >> 7, f64::INFINITY);
    let reach = rough.map_or(f64::INFINITY, |(thickness, _)| thickness);
    let (thickness, vertex) = thinnest_of(MOST_RAYS, reach).or(rough)?;
    Some((thickness as f32, positions[vertex]))
}
