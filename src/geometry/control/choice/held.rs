//! Which faces a shader may move. The others are *held*, and what touches a held face is *pinned*.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashSet;

use super::fade::Fade;
use crate::error::{Error, Result};
use crate::geometry::control::ControlMesh;
use crate::geometry::control::handles::{FaceId, Handle, PointId, unordered};

/// A curved border is followed by chords that stray from it by at most this part of the fade's length.
const STRAY: f64 = 1.0 / 512.0;
/// But an edge is halved no more often than this.
const MOST_HALVINGS: u32 = 10;

pub struct Choice {
    /// One for each control face.
    held: Vec<bool>,
    /// One for each point.
    pinned: Vec<bool>,
    /// The edges that have both a held and a chosen face.
    border: FxHashSet<[PointId; 2]>,
    fade: Option<Fade>,
}

impl Choice {
    /// Whether a point is a corner of a held face.
    pub fn is_pinned(&self, point: PointId) -> bool {
        self.pinned[point.index()]
    }

    /// Whether the edge between two points, in either order, has both a held and a chosen face.
    pub fn is_border(&self, from: PointId, to: PointId) -> bool {
        self.is_pinned(from) && self.is_pinned(to) && self.border.contains(&unordered(from, to))
    }

    pub fn fade(&self) -> Option<&Fade> {
        self.fade.as_ref()
    }
}

impl ControlMesh {
    /// Holds every source face that is not `chosen`. `fade` is the distance from them at which the displacement
    /// reaches its full size.
    pub fn choose(&mut self, chosen: &[bool], fade: Option<f32>) -> Result<()> {
        if chosen.len() != self.source_face_count() {
            return Err(Error::new("the choice does not cover the mesh's faces"));
        }
        if let Some(length) = fade.filter(|length| !(length.is_finite() && *length >= 0.0)) {
            return Err(Error::new(format!(
                "the fade must be a length of 0 or more, not {length}"
            )));
        }
        if let Some(recipe) = self.recipe() {
            // Subdivision would shrink the faces that are to be held, so it is done again without them.
            *self = recipe.clone().subdivide(Some(chosen))?;
        }
        let is_held = |face| !chosen[self.source_face(face) as usize];
        let held: Vec<bool> = self.face_ids().map(is_held).collect();
        self.choice = held.contains(&true).then(|| self.hold(held, fade));
        Ok(())
    }

    /// Nothing if every face is chosen.
    pub(in crate::geometry) fn choice(&self) -> Option<&Choice> {
        self.choice.as_ref()
    }

    pub(in crate::geometry) fn is_held(&self, face: FaceId) -> bool {
        self.choice()
            .is_some_and(|choice| choice.held[face.index()])
    }

    fn hold(&self, held: Vec<bool>, fade: Option<f32>) -> Choice {
        let held_faces = || self.face_ids().filter(|face| held[face.index()]);
        let chosen_faces = self.face_ids().filter(|face| !held[face.index()]);
        let mut pinned = vec![false; self.points.len()];
        for [point, _] in held_faces().flat_map(|face| self.edges(face)) {
            pinned[point.index()] = true;
        }

        let mut touched = vec![false; self.points.len()];
        let mut between_pins = FxHashSet::default();
        for [from, to] in chosen_faces.flat_map(|face| self.edges(face)) {
            touched[from.index()] = true;
            if pinned[from.index()] && pinned[to.index()] {
                between_pins.insert(unordered(from, to));
            }
        }

        let fade = fade.filter(|&length| length > 0.0);
        let mut border = FxHashSet::default();
        let mut segments = Vec::new();
        for face in held_faces() {
            for (side, [from, to]) in self.edges(face).enumerate() {
                let edge = unordered(from, to);
                let is_new = between_pins.contains(&edge) && border.insert(edge);
                let Some(length) = fade else { continue };
                if is_new {
                    self.trace(face, side, f64::from(length) * STRAY, &mut segments);
                } else if std::mem::take(&mut touched[from.index()]) {
                    // Held and chosen faces may meet at no more than a point.
                    segments.push([self.point(from).as_dvec3(); 2]);
                }
            }
        }
        Choice {
            held,
            pinned,
            border,
            fade: fade.map(|length| Fade::new(segments, length)),
        }
    }

    /// Adds chords that follow one side of a face within `stray`.
    fn trace(&self, face: FaceId, side: usize, stray: f64, chords: &mut Vec<[DVec3; 2]>) {
        let places = self.face(face).corner_places();
        let ends = [places[side], places[(side + 1) % places.len()]];
        // An edge shaped like an S has its middle on its chord.
        let fewest_halvings = if self.is_face_curved(face) { 2 } else { 0 };
        let mut surface = self.face_surface(face);
        let mut waiting: Vec<([DVec2; 2], u32)> = vec![(ends, 0)];
        while let Some(([from, to], halvings)) = waiting.pop() {
            let middle = from.midpoint(to);
            let chord = [surface.position(from), surface.position(to)];
            let error = surface.position(middle) - chord[0].midpoint(chord[1]);
            let is_close = error.length() <= stray && halvings >= fewest_halvings;
            if is_close || halvings == MOST_HALVINGS {
                chords.push(chord);
            } else {
                waiting.push(([middle, to], halvings + 1));
                waiting.push(([from, middle], halvings + 1));
            }
        }
    }
}
