//! Shares the positions that neighbouring facets repeat.

use std::hash::BuildHasher;

use glam::Vec3;
use rustc_hash::FxBuildHasher;

use crate::geometry::Polygons;

/// A file repeats each position some six times. Sharing those seen lately saves most of that memory.
pub struct Recent(Vec<u32>);

impl Recent {
    const SLOTS: usize = 1 << 16;

    pub fn new() -> Self {
        Self(vec![u32::MAX; Self::SLOTS])
    }

    pub fn add_corner(&mut self, polygons: &mut Polygons, position: Vec3) {
        // The hash differs with the size of a word, but only memory depends on it: equal positions are joined later.
        let hash = FxBuildHasher.hash_one(position.to_array().map(f32::to_bits));
        let slot = &mut self.0[hash as usize % Self::SLOTS];
        if polygons.positions.get(*slot as usize) != Some(&position) {
            *slot = polygons.positions.len() as u32;
            polygons.positions.push(position);
        }
        polygons.corners.push(*slot);
    }
}
