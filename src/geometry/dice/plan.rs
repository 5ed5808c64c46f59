//! Decides every rate, without making any vertex.

use glam::DVec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Dicing;
use super::piece::{Corner, Halvings, NodeId, Piece, edge_key};
use super::ruler::Ruler;
use super::shape::{Pattern, Stretch};
use crate::geometry::ControlMesh;
use crate::geometry::control::FaceId;

/// A triangle with an angle whose cosine is below this is cut in two, since a lattice that skewed wastes vertices.
const BLUNT: f64 = -0.2;

/// An edge as one patch walks it.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub from: Corner,
    pub to: Corner,
    pub side: u8,
    pub rate: u32,
    /// The node after `from`, and what to add for each one after that.
    second: NodeId,
    stride: i32,
}

impl Run {
    /// Ids wrap round in a plan that is too large to be laid out.
    pub fn node(&self, step: u32) -> NodeId {
        match step {
            0 => self.from.node,
            _ => self.second.wrapping_add_signed(self.stride.wrapping_mul(step as i32 - 1)),
        }
    }

    pub fn is_collapsed(&self) -> bool {
        self.from.node == self.to.node
    }

    fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, second: self.node(self.rate - 1), stride: -self.stride, ..self }
    }

    fn cut(self, step: u32) -> [Self; 2] {
        let part = f64::from(step) / f64::from(self.rate);
        let place = self.from.place.as_dvec2().lerp(self.to.place.as_dvec2(), part).round().as_ivec2();
        let middle = Corner { node: self.node(step), place, sides: self.from.sides & self.to.sides };
        [
            Self { to: middle, rate: step, ..self },
            Self { from: middle, rate: self.rate - step, second: self.node(step + 1), ..self },
        ]
    }
}

/// A patch before its vertices are numbered.
pub struct Outline<'a> {
    pub face: FaceId,
    pub lattice: [u32; 2],
    pub runs: &'a [Run],
}

impl Outline<'_> {
    pub fn pattern(&self) -> Pattern {
        let stretches = self.runs.iter().map(|run| Stretch { start: run.from.place, side: run.side, rate: run.rate });
        Pattern { lattice: self.lattice, stretches: stretches.collect() }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    /// Not counting the twins at seams and hard edges.
    pub vertices: u64,
    /// At most.
    pub triangles: u64,
    pub nodes: u64,
    pub patches: u64,
    pub rim: u64,
}

pub struct Plan<'a> {
    pub mesh: &'a ControlMesh,
    pub dicing: Dicing,
    halvings: Halvings,
    /// Only for the faces that were split.
    pieces: FxHashMap<FaceId, Vec<Piece>>,
    /// The rate and the first inner node, going up from the lower end, of each edge whose rate is above 1.
    edges: FxHashMap<(NodeId, NodeId), (u32, NodeId)>,
    node_count: u64,
}

impl<'a> Plan<'a> {
    /// Gives up if the camera wants faces split more than `most_splits` times.
    pub fn new(mesh: &'a ControlMesh, dicing: Dicing, most_splits: u64) -> Option<Self> {
        let (pieces, edges) = Default::default();
        let mut plan =
            Self { mesh, dicing, halvings: Halvings::new(mesh.points.len() as u32), pieces, edges, node_count: 0 };
        if let Dicing::Camera(_) = dicing {
            plan.split_faces(most_splits)?;
        }
        if dicing != Dicing::Rate(1) {
            plan.edges = plan.rate_edges();
        }
        plan.node_count = u64::from(plan.halvings.node_count);
        for (rate, first) in plan.edges.values_mut() {
            *first = plan.node_count as NodeId;
            plan.node_count += u64::from(*rate - 1);
        }
        Some(plan)
    }

    fn split_faces(&mut self, mut splits_left: u64) -> Option<()> {
        let (mut ruler, mut waiting, mut done) = (Ruler::new(self.mesh, self.dicing), Vec::new(), Vec::new());
        for face in 0..self.mesh.faces.len() as FaceId {
            waiting.push(Piece::whole(self.mesh, face));
            done.clear();
            while let Some(piece) = waiting.pop() {
                ruler.lay_on(&piece);
                match ruler.axis_to_halve() {
                    Some(axis) => {
                        splits_left = splits_left.checked_sub(1)?;
                        self.halvings.split(&piece, axis, &mut waiting);
                    }
                    None => done.push(piece),
                }
            }
            if done.len() > 1 {
                self.pieces.insert(face, done.clone());
            }
        }
        Some(())
    }

    fn for_each_piece(&self, mut visit: impl FnMut(&Piece)) {
        for face in 0..self.mesh.faces.len() as FaceId {
            match self.pieces.get(&face) {
                Some(pieces) => pieces.iter().for_each(&mut visit),
                None => visit(&Piece::whole(self.mesh, face)),
            }
        }
    }

    /// Each edge gets the highest rate that a piece beside it wants.
    fn rate_edges(&self) -> FxHashMap<(NodeId, NodeId), (u32, NodeId)> {
        let (mut ruler, mut edges) = (Ruler::new(self.mesh, self.dicing), FxHashMap::default());
        self.for_each_piece(|piece| {
            ruler.lay_on(piece);
            for side in piece.sides() {
                self.halvings.edges(side, &mut |from, to| {
                    let wanted = ruler.rate(from.uv(), to.uv());
                    if wanted > 1 && from.node != to.node {
                        let (rate, _) = edges.entry(edge_key(from.node, to.node)).or_insert((1, 0));
                        *rate = wanted.max(*rate);
                    }
                });
            }
        });
        edges
    }

    fn run(&self, from: Corner, to: Corner, side: u8) -> Run {
        let (rate, second) = self.edges.get(&edge_key(from.node, to.node)).copied().unwrap_or((1, from.node));
        if from.node > to.node {
            return Run { from: to, to: from, side, rate, second, stride: 1 }.reversed();
        }
        Run { from, to, side, rate, second, stride: i32::from(from.node != to.node) }
    }

    /// Visits the same patches in the same order every time, and returns how many nodes there are.
    pub fn for_each_outline(&self, mut visit: impl FnMut(&Outline)) -> u64 {
        let (mut ruler, mut runs, mut node_count) = (Ruler::new(self.mesh, self.dicing), Vec::new(), self.node_count);
        self.for_each_piece(|piece| {
            runs.clear();
            for (ends, side) in piece.sides().zip(0..) {
                self.halvings.edges(ends, &mut |from, to| runs.push(self.run(from, to, side)));
            }
            let face = piece.face;
            ruler.lay_on(piece);
            if !piece.is_triangle() {
                let lattice = fit_parallelogram(&mut runs, ruler.lattice());
                visit(&Outline { face, lattice, runs: &runs });
            } else if let Some(halves) = cut_blunt(&mut ruler, &runs, &mut node_count) {
                for mut half in halves {
                    let lattice = fit_triangle(&mut half);
                    visit(&Outline { face, lattice, runs: &half });
                }
            } else {
                let lattice = fit_triangle(&mut runs);
                visit(&Outline { face, lattice, runs: &runs });
            }
        });
        node_count
    }

    pub fn count(&self) -> Counts {
        let mut counts = Counts::default();
        counts.nodes = self.for_each_outline(|outline| {
            let pattern = outline.pattern();
            let (inner, rim) = (pattern.most_inner(), pattern.rim_count());
            counts.vertices = counts.vertices.saturating_add(inner);
            // Euler's formula for a disc.
            counts.triangles = counts.triangles.saturating_add(2 * inner + rim - 2);
            counts.patches += 1;
            counts.rim += rim;
        });
        let mut used = vec![false; self.mesh.points.len()];
        self.mesh.wedges.iter().for_each(|wedge| used[wedge.point as usize] = true);
        let unused = used.iter().filter(|&&used| !used).count() as u64;
        counts.vertices = counts.vertices.saturating_add(counts.nodes - unused);
        counts
    }
}

fn side_rates(runs: &[Run]) -> [u32; 4] {
    runs.iter().fold([0; 4], |mut rates, run| {
        rates[usize::from(run.side)] = rates[usize::from(run.side)].saturating_add(run.rate);
        rates
    })
}

/// The lattice follows the finer of two opposite sides, unless that is far finer than the piece needs.
fn fit_parallelogram(runs: &mut [Run], wanted: [u32; 2]) -> [u32; 2] {
    let rates = side_rates(runs);
    let lattice = [0, 1].map(|axis| rates[axis].max(rates[axis + 2]).clamp(wanted[axis], 2 * wanted[axis] + 2));
    for run in runs.iter_mut().filter(|run| run.is_collapsed()) {
        run.rate = lattice[usize::from(run.side % 2)];
    }
    lattice
}

/// Turns a triangle so that its second side is the finest; the lattice follows the other two.
fn fit_triangle(runs: &mut [Run]) -> [u32; 2] {
    let rates = side_rates(runs);
    let finest = [0, 2].into_iter().fold(1, |best, side| if rates[side] > rates[best] { side } else { best });
    let first = (finest + 2) % 3;
    runs.rotate_left(runs.iter().take_while(|run| usize::from(run.side) < first).count());
    runs.iter_mut().for_each(|run| run.side = (run.side + 3 - first as u8) % 3);
    let lattice = [rates[first], rates[(finest + 1) % 3]];
    // Uneven legs are stitched to the inner vertices, so there must be one.
    if runs.iter().filter(|run| run.side != 1).count() == 2 { lattice } else { lattice.map(|rate| rate.clamp(3, 64)) }
}

/// Cuts a blunt triangle from its blunt corner to the nearest vertex of its long side.
fn cut_blunt(ruler: &mut Ruler, runs: &[Run], node_count: &mut u64) -> Option<[[Run; 3]; 2]> {
    let &[a, b, c] = runs else { return None };
    if a.rate.min(b.rate).min(c.rate) < 2 || (a.rate == b.rate && b.rate == c.rate) {
        return None;
    }
    let corners: SmallVec<[DVec3; 3]> = runs.iter().map(|run| ruler.position(run.from.uv())).collect();
    let edge = |side: usize| corners[(side + 1) % 3] - corners[side % 3];
    let long =
        (0..3).find(|&side| -edge(side + 1).normalize_or_zero().dot(edge(side + 2).normalize_or_zero()) < BLUNT)?;
    let [base, rising, falling] = [0, 1, 2].map(|k| runs[(long + k) % 3]);
    let foot = -edge(long + 2).dot(edge(long)) / edge(long).length_squared();
    let [left, right] = base.cut(((foot * f64::from(base.rate)).round() as u32).clamp(1, base.rate - 1));
    let rate = ruler.rate(left.to.uv(), rising.to.uv()).min(rising.rate.max(falling.rate));
    let height = Run { from: left.to, to: rising.to, side: 0, rate, second: *node_count as NodeId, stride: 1 };
    *node_count += u64::from(rate - 1);
    let number = |half: [Run; 3]| [0, 1, 2].map(|side| Run { side, ..half[usize::from(side)] });
    Some([number([left, height, falling]), number([right, rising, height.reversed()])])
}
