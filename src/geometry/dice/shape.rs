//! How one patch is diced: a lattice of vertices inside, and a rim whose sides have rates of their own.
//!
//! A lattice point is `(i, j)`, counted from the first corner along the first side and along the last. The rim's
//! vertices are counted counter-clockwise from that corner.

use glam::{DVec2, IVec2};
use smallvec::SmallVec;

use super::piece::to_uv;

/// An evenly diced edge on the rim. It ends where the next starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stretch {
    pub start: IVec2,
    pub side: u8,
    pub rate: u32,
}

/// All that makes a shape; many patches have the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub lattice: [u32; 2],
    pub stretches: SmallVec<[Stretch; 4]>,
}

impl Pattern {
    pub fn is_triangle(&self) -> bool {
        self.stretches
            .last()
            .is_some_and(|stretch| stretch.side == 2)
    }

    pub fn rim_count(&self) -> u64 {
        self.stretches
            .iter()
            .map(|stretch| u64::from(stretch.rate))
            .sum()
    }

    /// The lattice points strictly inside. An uneven triangle leaves out the few that almost touch its long side.
    pub fn most_inner(&self) -> u64 {
        let [mut a, mut b] = self.lattice.map(u64::from);
        let in_parallelogram = (a - 1) * (b - 1);
        if !self.is_triangle() || in_parallelogram == 0 {
            return in_parallelogram;
        }
        while b > 0 {
            (a, b) = (b, a % b);
        }
        (in_parallelogram - (a - 1)) / 2
    }
}

/// Evenly spaced points in a face's square: `(i, j)` is at `origin + axes[0] * i / steps[0] + axes[1] * j / steps[1]`.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub origin: DVec2,
    pub axes: [DVec2; 2],
    pub steps: [u32; 2],
}

impl Grid {
    pub fn step(&self, axis: usize) -> DVec2 {
        self.axes[axis] / f64::from(self.steps[axis])
    }

    pub fn uv(&self, i: f64, j: f64) -> DVec2 {
        self.origin
            + self.axes[0] * (i / f64::from(self.steps[0]))
            + self.axes[1] * (j / f64::from(self.steps[1]))
    }
}

/// Rim vertices that are not on the lattice. They are the points `(0, j)` of a grid of their own.
#[derive(Clone, Copy, Debug)]
pub struct Strip {
    pub grid: Grid,
    /// The first `j`: a corner of the patch is left to the lattice.
    pub first: u32,
    /// Where on the rim `j` is 0.
    pub slot: u32,
}

#[derive(Debug)]
pub struct Shape {
    pub pattern: Pattern,
    pub lattice: Grid,
    pub strips: Vec<Strip>,
    /// Where on the rim each side starts, and after the last side the length of the rim.
    pub side_starts: SmallVec<[u32; 5]>,
    /// Whether each side's vertices are lattice points.
    pub on_lattice: [bool; 4],
    /// For a triangle, how many inner vertices come before each row from 0 to two past the last.
    row_starts: Vec<u32>,
}

impl Shape {
    pub fn new(pattern: Pattern) -> Self {
        let sides: SmallVec<[&[Stretch]; 4]> = pattern
            .stretches
            .chunk_by(|a, b| a.side == b.side)
            .collect();
        let (corner, [a, b]) = (
            |side: usize| to_uv(sides[side % sides.len()][0].start),
            pattern.lattice,
        );
        let axes = [1, sides.len() - 1].map(|side| corner(side) - corner(0));
        let lattice = Grid {
            origin: corner(0),
            axes,
            steps: pattern.lattice,
        };
        let (along, across) = (lattice.step(0), lattice.step(1));
        let (rates, outward) = match (sides.len(), a >= b) {
            (4, _) => ([a, b, a, b], [-across, along, across, -along]),
            (_, wide) => (
                [a, if a == b { a } else { 0 }, b, 0],
                [-across, if wide { across } else { along }, -along, along],
            ),
        };

        let (mut strips, mut side_starts, mut on_lattice, mut slot) =
            (Vec::new(), SmallVec::new(), [false; 4], 0);
        for (side, stretches) in sides.iter().enumerate() {
            side_starts.push(slot);
            on_lattice[side] = stretches.len() == 1 && stretches[0].rate == rates[side];
            for (k, stretch) in stretches.iter().enumerate() {
                let (origin, first) = (to_uv(stretch.start), u32::from(k == 0));
                let end = stretches
                    .get(k + 1)
                    .map_or(corner(side + 1), |next| to_uv(next.start));
                if !on_lattice[side] && first < stretch.rate {
                    let grid = Grid {
                        origin,
                        axes: [outward[side], end - origin],
                        steps: [1, stretch.rate],
                    };
                    strips.push(Strip { grid, first, slot });
                }
                slot += stretch.rate;
            }
        }
        side_starts.push(slot);
        drop(sides);
        let row_starts = if pattern.is_triangle() {
            triangle_row_starts(pattern.lattice)
        } else {
            Vec::new()
        };
        Self {
            pattern,
            lattice,
            strips,
            side_starts,
            on_lattice,
            row_starts,
        }
    }

    pub fn is_triangle(&self) -> bool {
        !self.row_starts.is_empty()
    }

    pub fn rim_count(&self) -> u32 {
        self.side_starts[self.side_starts.len() - 1]
    }

    pub fn inner_count(&self) -> u32 {
        self.inner_before(self.lattice.steps[1])
    }

    /// How many inner vertices are in the rows before `j`, which may be one past the last.
    pub fn inner_before(&self, j: u32) -> u32 {
        let [a, b] = self.lattice.steps;
        if self.is_triangle() {
            self.row_starts[j as usize]
        } else {
            (a - 1) * (j.clamp(1, b) - 1)
        }
    }

    /// Row `j` has inner vertices from `i` = 1 to this.
    pub fn inner_in_row(&self, j: u32) -> u32 {
        self.inner_before(j + 1) - self.inner_before(j)
    }

    /// The last `i` in row `j` that can be a vertex.
    pub fn row_end(&self, j: u32) -> u32 {
        let [a, b] = self.lattice.steps;
        if !self.is_triangle() || j == 0 {
            a
        } else {
            self.inner_in_row(j) + u32::from(self.on_lattice[1] && j < b)
        }
    }

    /// Where on the rim a lattice point is, if it is.
    pub fn rim_slot(&self, i: u32, j: u32) -> Option<u32> {
        let [a, b] = self.lattice.steps;
        let (side, along) = match self.is_triangle() {
            _ if j == 0 && i < a => (0, i),
            true if i == 0 => (2, b - j),
            true if (i, j) == (a, 0) || (a == b && i + j == a) => (1, j),
            false if i == a && j < b => (1, j),
            false if j == b && i > 0 => (2, a - i),
            false if i == 0 => (3, b - j),
            _ => return None,
        };
        (along == 0 || self.on_lattice[side]).then(|| self.side_starts[side] + along)
    }
}

fn triangle_row_starts(lattice: [u32; 2]) -> Vec<u32> {
    let [a, b] = lattice.map(i64::from);
    // An inner point stays a tenth of a step from the long side: i / a + j / b <= 1 - 0.1 / min(a, b).
    let in_row = |j: i64| {
        if j == 0 {
            0
        } else {
            ((a * (b - j) - (a.max(b) + 9) / 10) / b).max(0) as u32
        }
    };
    let mut total = 0;
    let starts = (0..=b + 1).map(|j| {
        let before = total;
        total += in_row(j);
        before
    });
    starts.collect()
}
