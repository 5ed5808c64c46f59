//! The numbers that name the parts of a control mesh.

use bytemuck::{Pod, Zeroable};

/// A number that names one point, wedge, face or node.
pub trait Handle: Copy {
    /// Names nothing.
    const NONE: Self;

    fn new(index: usize) -> Self;
    fn number(self) -> u32;

    fn index(self) -> usize {
        self.number() as usize
    }
}

macro_rules! handle {
    ($(#[$documentation:meta])* $name:ident) => {
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(u32);

        impl Handle for $name {
            const NONE: Self = Self(u32::MAX);

            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn number(self) -> u32 {
                self.0
            }
        }
    };
}

handle! {
    /// One of a control mesh's points.
    PointId
}
handle! {
    /// One of its wedges.
    WedgeId
}
handle! {
    /// One of its faces, which is not the same as a source face.
    FaceId
}
handle! {
    /// A place on its surface that patches share. The first nodes are its points, and dicing adds the others.
    NodeId
}

/// Names an edge, whichever way it is walked.
pub fn unordered(a: PointId, b: PointId) -> [PointId; 2] {
    [a.min(b), a.max(b)]
}

/// For each number, the number that it had before. It takes no memory if nothing has changed, as in a clean scan.
#[derive(Clone, Default)]
pub struct Renumbering(Vec<u32>);

impl Renumbering {
    pub fn new(before: Vec<u32>) -> Self {
        let is_unchanged = before.iter().zip(0..).all(|(&old, new)| old == new);
        Self(if is_unchanged { Vec::new() } else { before })
    }

    #[inline]
    pub fn before(&self, index: usize) -> u32 {
        self.0.get(index).copied().unwrap_or(index as u32)
    }
}

impl FromIterator<u32> for Renumbering {
    fn from_iter<I: IntoIterator<Item = u32>>(before: I) -> Self {
        Self::new(before.into_iter().collect())
    }
}
