//! Gathers the names that a file gives its faces.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::geometry::{Part, PartKind};

/// Parts in the order in which they first appear. Those of one kind and name are one part.
#[derive(Default)]
pub struct PartList {
    parts: Vec<Part>,
    places: FxHashMap<(&'static str, String), usize>,
}

impl PartList {
    /// The ranges of one part come in the order of their starts.
    pub fn add(&mut self, kind: PartKind, name: &str, faces: Range<u32>) {
        if name.is_empty() || faces.is_empty() {
            return;
        }
        let place = self.places.entry((kind.name(), name.to_owned()));
        let place = *place.or_insert_with(|| {
            self.parts.push(Part {
                kind,
                name: name.to_owned(),
                faces: Vec::new(),
            });
            self.parts.len() - 1
        });
        let ranges = &mut self.parts[place].faces;
        match ranges.last_mut() {
            Some(last) if last.end >= faces.start => last.end = last.end.max(faces.end),
            _ => ranges.push(faces),
        }
    }

    pub fn finish(self) -> Vec<Part> {
        self.parts
    }
}
