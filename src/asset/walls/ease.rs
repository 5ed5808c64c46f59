//! Decides how much of its displacement each vertex keeps.
//!
//! With none, the mesh is at rest, where every wall is as thick as it was. So vertices are taken back towards that, in
//! rounds, until nothing is too thin and nothing crosses. A round looks only at what the one before it moved. Before
//! the first, rays find what has gone right through a wall or a gap, since that need be neither near nor crossing.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::facing::{Across, Facing, Pose, corners_of};
use super::falloff::{Cap, Falloff};
use crate::Result;
use crate::asset::crossings::cross;
use crate::asset::triangle_tree::{RunBoxes, TriangleTree};
use crate::evaluator::batch::Cancel;
use crate::geometry::{Bounds, Topology, shares};

/// A wall that was thinner than it should be may lose this part of itself, to rounding and to the turn of its facets.
const TOLERANCE: f64 = 2e-3;
/// The part of a gap that is left where it would have closed.
const CLEARANCE: f64 = 0.1;

struct Easing<'a> {
    facing: Facing<'a>,
    displaced: &'a [Vec3],
    /// For each vertex, the least thickness of its wall.
    least: Vec<f64>,
    parts: Vec<f32>,
    positions: Vec<Vec3>,
    /// For each vertex, whether it has moved since the last round.
    is_new: Vec<bool>,
}

/// For each vertex, the part of its displacement that it can keep, so that no triangles cross that did not at rest,
/// and no wall gets thinner than `thickness`, or than it was.
pub fn kept_parts(
    topology: &Topology,
    rest: &[Vec3],
    displaced: &[Vec3],
    thickness: f32,
    cancel: &Cancel,
) -> Result<Vec<f32>> {
    let tree = TriangleTree::new(rest, &topology.triangles);
    let mut easing = Easing::new(Facing::new(topology, rest, &tree), displaced);
    let mut falloff = Falloff::new(topology, rest);
    let at_rest = Pose {
        positions: rest,
        boxes: tree.own_boxes(),
    };
    easing.measure_walls(at_rest, thickness.into());
    falloff.lower(&easing.passed_through(at_rest), displaced);
    easing.follow(&falloff);
    easing.is_new.fill(true);
    for round in 0.. {
        cancel.check()?;
        falloff.lower(&easing.faults(round), displaced);
        if !easing.follow(&falloff) {
            break;
        }
    }
    Ok(easing.parts)
}

impl<'a> Easing<'a> {
    fn new(facing: Facing<'a>, displaced: &'a [Vec3]) -> Self {
        Self {
            facing,
            displaced,
            least: Vec::new(),
            parts: vec![1.0; displaced.len()],
            positions: displaced.to_vec(),
            is_new: vec![true; displaced.len()],
        }
    }

    fn measure_walls(&mut self, at_rest: Pose, thickness: f64) {
        self.least = shares::tabulate(self.parts.len(), |vertex| {
            let reach = thickness / (1.0 - TOLERANCE);
            let wall = self.facing.nearest(vertex, at_rest, reach);
            wall.map_or(thickness, |wall| wall.distance * (1.0 - TOLERANCE))
        });
    }

    /// Moves the vertices to where the falloff has them, and returns whether any has moved.
    fn follow(&mut self, falloff: &Falloff) -> bool {
        self.is_new.fill(false);
        for (vertex, kept) in self.parts.iter_mut().enumerate() {
            let part = falloff.part(vertex);
            if part != *kept {
                *kept = part;
                let rest = self.facing.rest[vertex];
                let position = rest + (self.displaced[vertex] - rest) * part;
                self.is_new[vertex] = position != self.positions[vertex];
                self.positions[vertex] = position;
            }
        }
        self.is_new.contains(&true)
    }

    fn cap(&self, vertex: u32, factor: f64) -> Cap {
        let part = self.parts[vertex as usize] * factor as f32;
        Cap { vertex, part }
    }

    /// Caps for the vertices that have changed sides with what was across from them.
    fn passed_through(&self, at_rest: Pose) -> Vec<Cap> {
        let rest = self.facing.rest;
        let moved = |vertex: usize| f64::from(self.displaced[vertex].distance(rest[vertex]));
        let furthest = (0..rest.len()).map(moved).fold(0.0, f64::max);
        let caps = |(vertex, way): (usize, f64)| {
            let reach = moved(vertex) + furthest;
            let across = self.facing.along_normal(vertex, way, at_rest, reach)?;
            let apart = across.among(self.displaced) - self.displaced[vertex].as_dvec3();
            // A shader that turns the whole wall round has not turned it inside out.
            let [a, b, c] = corners_of(across.corners, self.displaced);
            let sides = [self.facing.normals[vertex].as_dvec3(), (c - a).cross(b - a)];
            let least = match way < 0.0 {
                true => self.least[vertex].min(across.distance),
                false => CLEARANCE * across.distance,
            };
            let has_passed = sides.iter().all(|side| way * apart.dot(*side) < 0.0);
            has_passed.then(|| self.keep_apart(vertex, across, sides[0] * way, least, 1.0))
        };
        let rays = (0..rest.len()).into_par_iter();
        let rays = rays.flat_map_iter(|vertex| [(vertex, -1.0), (vertex, 1.0)]);
        rays.filter_map(caps).flatten_iter().collect()
    }

    /// Caps that leave a vertex and a place `least` apart along `direction`, times `haste`. Only what moves towards the
    /// other is held back, if that is enough.
    fn keep_apart(
        &self,
        vertex: usize,
        across: Across,
        direction: DVec3,
        least: f64,
        haste: f64,
    ) -> impl Iterator<Item = Cap> {
        let rest = self.facing.rest;
        let room = (across.among(rest) - rest[vertex].as_dvec3()).dot(direction) - least;
        let advances = [
            (self.positions[vertex] - rest[vertex])
                .as_dvec3()
                .dot(direction),
            (across.among(rest) - across.among(&self.positions)).dot(direction),
        ];
        let closing: f64 = advances.iter().map(|advance| advance.max(0.0)).sum();
        let opening: f64 = advances.iter().map(|advance| -advance.min(0.0)).sum();
        let is_enough = closing > 0.0 && room + opening >= 0.0;
        let factor = if is_enough {
            ((room + opening) / closing).min(1.0)
        } else {
            0.9
        };
        let [a, b, c] = across.corners;
        let all = [(vertex as u32, 0), (a, 1), (b, 1), (c, 1)].into_iter();
        // When haste has taken over, all give way, so that the rounds are sure to end.
        let gives_way = move |side: usize| advances[side] > 0.0 || !is_enough || haste < 0.9;
        all.filter(move |&(_, side)| gives_way(side))
            .map(move |(vertex, _)| self.cap(vertex, factor * haste))
    }

    /// Caps for the walls that are too thin and the triangles that cross. Later rounds take more than they must.
    fn faults(&self, round: i32) -> Vec<Cap> {
        let facing = &self.facing;
        let positions = &self.positions[..];
        let is_new = |triangle: u32| {
            let corners = facing.triangles[triangle as usize];
            corners.iter().any(|&vertex| self.is_new[vertex as usize])
        };
        let all = facing.boxes(positions);
        let new = facing.tree.boxes(|triangle| match is_new(triangle) {
            true => facing.bounds(triangle, positions),
            false => Bounds::EMPTY,
        });
        let haste = (1.0 - 0.004 * libm::pow(2.0, round.into())).max(0.0);
        let thin = (0..positions.len()).into_par_iter().filter_map(|vertex| {
            let boxes = if self.is_new[vertex] { &all } else { &new };
            let least = self.least[vertex];
            let across = facing.nearest(vertex, Pose { positions, boxes }, least)?;
            let apart = across.among(positions) - positions[vertex].as_dvec3();
            let inwards = -facing.normals[vertex].as_dvec3();
            let direction = apart.normalize_or(inwards) * apart.dot(inwards).signum();
            Some(self.keep_apart(vertex, across, direction, least, haste))
        });
        let triangles = (0..facing.triangles.len() as u32).into_par_iter();
        let crossing = triangles.filter(|&triangle| is_new(triangle));
        let crossing = crossing.flat_map_iter(|triangle| self.crossing(triangle, &all, is_new));
        let crossing = crossing.map(|vertex| self.cap(vertex, 0.8 * haste));
        thin.flatten_iter().chain(crossing).collect()
    }

    /// The corners of a triangle and of those that cross it. Of two that are new, only the later reports the pair.
    fn crossing(&self, triangle: u32, boxes: &RunBoxes, is_new: impl Fn(u32) -> bool) -> Vec<u32> {
        let vertices = |triangle: u32| self.facing.triangles[triangle as usize];
        let corners = |triangle: u32| vertices(triangle).map(|at| self.positions[at as usize]);
        let own = corners(triangle);
        let bounds = Bounds::of(own);
        let mut found = Vec::new();
        let touches = |run| bounds.touches(boxes[run]).then_some(0.0);
        self.facing.tree.least(0.0, touches, |other, _| {
            if (other < triangle || !is_new(other))
                && bounds.touches(Bounds::of(corners(other)))
                && cross(own, corners(other))
            {
                found.extend([vertices(triangle), vertices(other)].as_flattened());
            }
            None
        });
        found
    }
}
