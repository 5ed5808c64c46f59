//! Finds the sides of faces that lie on one edge, by sorting them.

/// An edge as one of its faces has it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Side {
    /// The lower-numbered end in the high bits, and the other end in the low ones.
    edge: u64,
    /// Whatever the caller needs to know of it afterwards.
    pub label: u32,
}

impl Side {
    pub fn new([from, to]: [u32; 2], label: u32) -> Self {
        Self {
            edge: u64::from(from.min(to)) << 32 | u64::from(from.max(to)),
            label,
        }
    }
}

/// The sides on each edge, in the order of their labels.
pub fn by_edge(sides: &mut [Side]) -> impl Iterator<Item = &[Side]> {
    sides.sort_unstable();
    sides.chunk_by(|a, b| a.edge == b.edge)
}
