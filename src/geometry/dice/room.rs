//! Memory that is set aside for triangles before they are made.

use super::layout::Patch;
use crate::geometry::VertexId;

/// By Euler's formula, every triangulation of a disc that uses all its vertices has this many triangles. A patch is
/// stitched into exactly so many, and then loses those that a pole has made into lines.
#[inline]
pub fn most_triangles(patch: Patch) -> usize {
    patch.rim.len() - 2 + 2 * patch.shape.inner_count() as usize
}

/// Places for triangles, which are filled from the front.
pub struct Room<'a> {
    places: &'a mut [[VertexId; 3]],
    count: usize,
}

impl<'a> Room<'a> {
    /// There must be [enough](most_triangles) places.
    pub fn new(places: &'a mut [[VertexId; 3]]) -> Self {
        Self { places, count: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, triangle: [VertexId; 3]) {
        self.places[self.count] = triangle;
        self.count += 1;
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn filled(&self) -> &[[VertexId; 3]] {
        &self.places[..self.count]
    }

    /// Takes out the unwanted ones among the triangles from `first` on.
    pub fn remove(&mut self, first: usize, is_unwanted: impl Fn([VertexId; 3]) -> bool) {
        for index in first..std::mem::replace(&mut self.count, first) {
            if !is_unwanted(self.places[index]) {
                self.push(self.places[index]);
            }
        }
    }
}
