//! Which lanes of a batch are which vertices.

use std::ops::Range;

use crate::geometry::VertexId;

/// Consecutive lanes that are consecutive inner vertices.
pub struct Span {
    pub lane: usize,
    pub vertices: Range<usize>,
    /// Whether the first lane is the last vertex.
    pub backwards: bool,
}

/// Where the real lanes of one mesh go.
#[derive(Default)]
pub struct Routes {
    pub inner: Vec<Span>,
    pub shared: Vec<(usize, VertexId)>,
}

impl Routes {
    pub fn clear(&mut self) {
        self.inner.clear();
        self.shared.clear();
    }

    /// Writes 1 in the lanes that are vertices.
    pub fn mark(&self, lanes: &mut [f32]) {
        for span in &self.inner {
            lanes[span.lane..][..span.vertices.len()].fill(1.0);
        }
        for &(lane, _) in &self.shared {
            lanes[lane] = 1.0;
        }
    }
}
