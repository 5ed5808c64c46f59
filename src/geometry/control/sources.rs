//! Which of the file's positions each corner had, before equal positions were joined.

use rustc_hash::FxHashMap;

use super::face::{NONE, PointId};

pub enum Sources {
    /// Empty if nothing is given by position.
    ByCorner(Vec<u32>),
    /// A sixth of the size where a file repeats few positions, as a scan does.
    ByPoint {
        first: Vec<u32>,
        other_corners: FxHashMap<u32, u32>,
    },
}

impl Default for Sources {
    fn default() -> Self {
        Self::ByCorner(Vec::new())
    }
}

impl Sources {
    /// `corners` index the file's positions, and `point_of` says which of the `points` each position is.
    pub fn new(corners: &[u32], point_of: &[PointId], points: usize) -> Self {
        if point_of.len() - points > points / 8 {
            return Self::ByCorner(corners.to_vec());
        }
        let (mut first, mut other_corners) = (vec![NONE; points], FxHashMap::default());
        for (&source, corner) in corners.iter().zip(0..) {
            let first = &mut first[point_of[source as usize] as usize];
            if *first == NONE {
                *first = source;
            } else if *first != source {
                other_corners.insert(corner, source);
            }
        }
        Self::ByPoint {
            first,
            other_corners,
        }
    }

    /// For polygons in which nothing tells the positions at one point apart.
    pub fn first_at_each_point(point_of: &[PointId], points: usize) -> Self {
        let mut first = vec![NONE; points];
        for (position, &point) in point_of.iter().enumerate().rev() {
            first[point as usize] = position as u32;
        }
        Self::ByPoint {
            first,
            other_corners: FxHashMap::default(),
        }
    }

    pub fn get(&self, corner: usize, point: PointId) -> u32 {
        match self {
            Self::ByCorner(sources) => sources.get(corner).copied().unwrap_or(0),
            Self::ByPoint {
                first,
                other_corners,
            } => other_corners
                .get(&(corner as u32))
                .copied()
                .unwrap_or(first[point as usize]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_corner_keeps_its_position_whether_few_or_many_are_repeated() {
        for (positions, is_compact) in [(40, true), (43, true), (100, false)] {
            let point_of: Vec<_> = (0..positions).map(|position| position % 40).collect();
            let corners: Vec<_> = (0..300).map(|corner| corner * 7 % positions).collect();
            let sources = Sources::new(&corners, &point_of, 40);
            assert_eq!(matches!(sources, Sources::ByPoint { .. }), is_compact);
            for (corner, &source) in corners.iter().enumerate() {
                assert_eq!(sources.get(corner, point_of[source as usize]), source);
            }
        }
    }
}
