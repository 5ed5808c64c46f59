//! The edges round a patch, and the lattice that fits them.

use super::piece::{Corner, Piece};
use super::ruler::Ruler;
use super::shape::{Pattern, Stretch};
use crate::geometry::control::{FaceId, Handle, NodeId};

/// A triangle with an angle whose cosine is below this is cut in two, since a lattice that skewed wastes vertices.
const BLUNT: f64 = -0.2;

/// An edge as one patch walks it.
#[derive(Clone, Copy, Debug)]
pub struct EdgeRun {
    pub from: Corner,
    pub to: Corner,
    pub side: u8,
    pub rate: u32,
    /// The node after `from`, and what to add for each one after that.
    second: NodeId,
    stride: i32,
}

impl EdgeRun {
    /// `lowest` is the first inner node, going up from the lower end.
    pub fn new(from: Corner, to: Corner, side: u8, (rate, lowest): (u32, NodeId)) -> Self {
        if from.node > to.node {
            return Self {
                from: to,
                to: from,
                side,
                rate,
                second: lowest,
                stride: 1,
            }
            .reversed();
        }
        Self {
            from,
            to,
            side,
            rate,
            second: lowest,
            stride: i32::from(from.node != to.node),
        }
    }

    /// Ids wrap round in a plan that is too large to be laid out.
    pub fn node(&self, step: u32) -> NodeId {
        if step == 0 {
            return self.from.node;
        }
        let offset = self.stride.wrapping_mul(step as i32 - 1);
        NodeId::new(self.second.number().wrapping_add_signed(offset) as usize)
    }

    pub fn is_collapsed(&self) -> bool {
        self.from.node == self.to.node
    }

    fn reversed(self) -> Self {
        Self {
            from: self.to,
            to: self.from,
            second: self.node(self.rate - 1),
            stride: -self.stride,
            ..self
        }
    }

    /// The parts before and after the node at `step`.
    fn cut(self, step: u32) -> [Self; 2] {
        let part = f64::from(step) / f64::from(self.rate);
        let [from, to] = [self.from, self.to].map(|end| end.place.as_dvec2());
        let place = from.lerp(to, part).round().as_ivec2();
        let middle = Corner {
            node: self.node(step),
            place,
            sides: self.from.sides & self.to.sides,
        };
        [
            Self {
                to: middle,
                rate: step,
                ..self
            },
            Self {
                from: middle,
                rate: self.rate - step,
                second: self.node(step + 1),
                ..self
            },
        ]
    }
}

/// A patch before its vertices are numbered.
pub struct Outline<'a> {
    pub face: FaceId,
    pub lattice: [u32; 2],
    pub runs: &'a [EdgeRun],
    /// Whether it is a held face that stays whole.
    pub rim_only: bool,
}

impl Outline<'_> {
    pub fn pattern(&self) -> Pattern {
        let stretches = self.runs.iter().map(|run| Stretch {
            start: run.from.place,
            side: run.side,
            rate: run.rate,
        });
        Pattern {
            lattice: self.lattice,
            stretches: stretches.collect(),
            rim_only: self.rim_only,
        }
    }
}

fn side_rates(runs: &[EdgeRun]) -> [u32; 4] {
    runs.iter().fold([0; 4], |mut rates, run| {
        rates[usize::from(run.side)] = rates[usize::from(run.side)].saturating_add(run.rate);
        rates
    })
}

/// The lattice follows the finer of two opposite sides, unless that is far finer than the piece needs.
pub fn fit_parallelogram(runs: &mut [EdgeRun], wanted: [u32; 2]) -> [u32; 2] {
    let rates = side_rates(runs);
    let lattice = [0, 1].map(|axis| {
        rates[axis]
            .max(rates[axis + 2])
            .clamp(wanted[axis], 2 * wanted[axis] + 2)
    });
    for run in runs.iter_mut().filter(|run| run.is_collapsed()) {
        run.rate = lattice[usize::from(run.side % 2)];
    }
    lattice
}

/// Turns a triangle so that its second side is the finest; the lattice follows the other two.
pub fn fit_triangle(runs: &mut [EdgeRun]) -> [u32; 2] {
    let rates = side_rates(runs);
    let mut finest = 1;
    for side in [0, 2] {
        if rates[side] > rates[finest] {
            finest = side;
        }
    }
    let first = (finest + 2) % 3;
    let runs_before = runs.partition_point(|run| usize::from(run.side) < first);
    runs.rotate_left(runs_before);
    runs.iter_mut()
        .for_each(|run| run.side = (run.side + 3 - first as u8) % 3);
    let lattice = [rates[first], rates[(finest + 1) % 3]];
    // Uneven legs are stitched to the inner vertices, so there must be one.
    if runs.iter().filter(|run| run.side != 1).count() == 2 {
        lattice
    } else {
        lattice.map(|rate| rate.clamp(3, 64))
    }
}

/// Cuts a blunt triangle from its blunt corner to the nearest vertex of its long side. The halves are nearly right
/// triangles, whose lattices are nearly square.
///
/// ```text
///      falling  _-o-_  rising
///           _-'   |  '-_
///          o------o------o
///            left   right
/// ```
pub fn cut_blunt(
    ruler: &mut Ruler,
    piece: &Piece,
    runs: &[EdgeRun],
    node_count: &mut u64,
) -> Option<[[EdgeRun; 3]; 2]> {
    let &[a, b, c] = runs else { return None };
    if a.rate.min(b.rate).min(c.rate) < 2 || (a.rate == b.rate && b.rate == c.rate) {
        return None;
    }
    ruler.lay_on(piece);
    let corners = [a, b, c].map(|run| ruler.position(run.from.uv()));
    let edge = |side: usize| corners[(side + 1) % 3] - corners[side % 3];
    let direction = |side: usize| edge(side).normalize_or_zero();
    let cosine_opposite = |side: usize| -direction(side + 1).dot(direction(side + 2));
    let long = (0..3).find(|&side| cosine_opposite(side) < BLUNT)?;
    let [base, rising, falling] = [0, 1, 2].map(|k| runs[(long + k) % 3]);
    // How far along the base the blunt corner stands, from 0 to 1.
    let foot = -edge(long + 2).dot(edge(long)) / edge(long).length_squared();
    let step = (foot * f64::from(base.rate)).round() as u32;
    let [left, right] = base.cut(step.clamp(1, base.rate - 1));
    let rate = ruler
        .rate(left.to.uv(), rising.to.uv())
        .min(rising.rate.max(falling.rate));
    let height = EdgeRun {
        from: left.to,
        to: rising.to,
        side: 0,
        rate,
        second: NodeId::new(*node_count as usize),
        stride: 1,
    };
    *node_count += u64::from(rate - 1);
    let number = |half: [EdgeRun; 3]| {
        [0, 1, 2].map(|side| EdgeRun {
            side,
            ..half[usize::from(side)]
        })
    };
    Some([
        number([left, height, falling]),
        number([right, rising, height.reversed()]),
    ])
}
