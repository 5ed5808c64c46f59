//! Points in order of the price of their cheapest collapse.
//!
//! Prices within about 5% of each other share a *rank*. A rank's points are taken together in the order of their
//! numbers, which is several times faster than a heap, since neighbours in number are neighbours in memory.

/// The sign, the exponent and four more bits of a float.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PriceRank(u16);

impl PriceRank {
    pub const FIRST: Self = Self(0);
    pub const LAST: Self = Self(Self::COUNT as u16 - 1);
    const COUNT: usize = 1 << 12;
    const NOT_QUEUED: Self = Self(u16::MAX);

    pub fn of(price: f64) -> Self {
        let bits = (price as f32).abs().to_bits() >> 19;
        Self(bits as u16)
    }
}

pub struct Queue {
    /// A point stays in a list after it has moved to another; `ranks` says which entry counts.
    lists: Vec<Vec<u32>>,
    ranks: Vec<PriceRank>,
    lowest: usize,
    /// What is left of the list that is being worked through, last first.
    current: Vec<u32>,
    current_rank: PriceRank,
}

impl Queue {
    pub fn new(points: u32) -> Self {
        Self {
            lists: vec![Vec::new(); PriceRank::COUNT],
            ranks: vec![PriceRank::NOT_QUEUED; points as usize],
            lowest: PriceRank::COUNT,
            current: Vec::new(),
            current_rank: PriceRank::FIRST,
        }
    }

    /// Queues a point, unless it is already queued at least as early.
    pub fn push(&mut self, point: u32, rank: PriceRank) {
        if rank < self.ranks[point as usize] {
            self.ranks[point as usize] = rank;
            self.lists[usize::from(rank.0)].push(point);
            self.lowest = self.lowest.min(usize::from(rank.0));
        }
    }

    pub fn rank_of(&self, point: u32) -> Option<PriceRank> {
        Some(self.ranks[point as usize]).filter(|&rank| rank != PriceRank::NOT_QUEUED)
    }

    /// The next point, unless its rank is past `last`.
    pub fn pop(&mut self, last: PriceRank) -> Option<(u32, PriceRank)> {
        loop {
            while let Some(point) = self.current.pop() {
                if self.ranks[point as usize] == self.current_rank {
                    self.ranks[point as usize] = PriceRank::NOT_QUEUED;
                    return Some((point, self.current_rank));
                }
            }
            while self.lists[..=usize::from(last.0)]
                .get(self.lowest)?
                .is_empty()
            {
                self.lowest += 1;
            }
            self.current = std::mem::take(&mut self.lists[self.lowest]);
            self.current.sort_unstable();
            self.current.reverse();
            self.current_rank = PriceRank(self.lowest as u16);
        }
    }
}
