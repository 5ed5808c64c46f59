//! Decides every rate, without making any vertex.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Dicing;
use super::outline::{Outline, Run, cut_blunt, fit_parallelogram, fit_triangle};
use super::piece::{Corner, Halvings, NodeId, Piece, edge_key};
use super::ruler::Ruler;
use crate::geometry::ControlMesh;
use crate::geometry::control::FaceId;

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
    /// The lattice that each parallelogram wants, in order.
    wishes: Vec<[u32; 2]>,
    node_count: u64,
}

impl<'a> Plan<'a> {
    /// Gives up if faces would be split more than `most_splits` times.
    pub fn new(mesh: &'a ControlMesh, dicing: Dicing, most_splits: u64) -> Option<Self> {
        let (pieces, edges, wishes) = Default::default();
        let mut plan = Self {
            mesh,
            dicing,
            halvings: Halvings::new(mesh.points.len() as u32),
            pieces,
            edges,
            wishes,
            node_count: 0,
        };
        if matches!(dicing, Dicing::Camera(_))
            || (matches!(dicing, Dicing::Edge(_)) && mesh.is_curved())
        {
            plan.split_faces(most_splits)?;
        }
        plan.measure();
        plan.node_count = u64::from(plan.halvings.node_count);
        for (rate, first) in plan.edges.values_mut() {
            *first = plan.node_count as NodeId;
            plan.node_count += u64::from(*rate - 1);
        }
        Some(plan)
    }

    fn split_faces(&mut self, mut splits_left: u64) -> Option<()> {
        let (mut ruler, mut waiting, mut done) =
            (Ruler::new(self.mesh, self.dicing), Vec::new(), Vec::new());
        let too_large = self.in_parallel(|ruler, faces| {
            let wants_halving = |&face: &FaceId| {
                ruler.lay_on(&Piece::whole(self.mesh, face));
                ruler.axis_to_halve().is_some()
            };
            faces.filter(wants_halving).collect::<Vec<_>>()
        });
        for face in too_large.into_iter().flatten() {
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
            self.pieces.insert(face, done.clone());
        }
        Some(())
    }

    fn in_parallel<T: Send>(&self, work: impl Fn(&mut Ruler, Range<FaceId>) -> T + Sync) -> Vec<T> {
        let count = self.mesh.faces.len() as FaceId;
        let share = count.div_ceil(256);
        let faces = |index: FaceId| index * share..count.min((index + 1) * share);
        let shares = (0..count.div_ceil(share)).into_par_iter();
        shares
            .map(|index| work(&mut Ruler::new(self.mesh, self.dicing), faces(index)))
            .collect()
    }

    fn for_each_piece(&self, faces: Range<FaceId>, mut visit: impl FnMut(&Piece)) {
        for face in faces {
            match self.pieces.get(&face) {
                Some(pieces) => pieces.iter().for_each(&mut visit),
                None => visit(&Piece::whole(self.mesh, face)),
            }
        }
    }

    /// Each edge gets the highest rate that a piece beside it wants.
    fn measure(&mut self) {
        let measured = self.in_parallel(|ruler, faces| {
            let (mut edges, mut wishes) = (Vec::new(), Vec::new());
            self.for_each_piece(faces, |piece| {
                ruler.lay_on(piece);
                for side in piece.sides() {
                    self.halvings.edges(side, &mut |from, to| {
                        let rate = ruler.rate(from.uv(), to.uv());
                        if rate > 1 && from.node != to.node {
                            edges.push((edge_key(from.node, to.node), rate));
                        }
                    });
                }
                if !piece.is_triangle() {
                    wishes.push(ruler.lattice());
                }
            });
            (edges, wishes)
        });
        for (edges, wishes) in measured {
            self.wishes.extend(wishes);
            for (edge, wanted) in edges {
                let (rate, _) = self.edges.entry(edge).or_insert((1, 0));
                *rate = wanted.max(*rate);
            }
        }
    }

    fn run(&self, from: Corner, to: Corner, side: u8) -> Run {
        Run::new(
            from,
            to,
            side,
            self.edges
                .get(&edge_key(from.node, to.node))
                .copied()
                .unwrap_or((1, from.node)),
        )
    }

    /// Visits the same patches in the same order every time, and returns how many nodes there are.
    pub fn for_each_outline(&self, mut visit: impl FnMut(&Outline)) -> u64 {
        let (mut ruler, mut runs, mut node_count) = (
            Ruler::new(self.mesh, self.dicing),
            Vec::new(),
            self.node_count,
        );
        let mut wishes = self.wishes.iter().copied();
        self.for_each_piece(0..self.mesh.faces.len() as FaceId, |piece| {
            runs.clear();
            for (ends, side) in piece.sides().zip(0..) {
                self.halvings
                    .edges(ends, &mut |from, to| runs.push(self.run(from, to, side)));
            }
            let face = piece.face;
            if !piece.is_triangle() {
                let lattice = fit_parallelogram(&mut runs, wishes.next().unwrap_or([1, 1]));
                visit(&Outline {
                    face,
                    lattice,
                    runs: &runs,
                });
            } else if let Some(halves) = cut_blunt(&mut ruler, piece, &runs, &mut node_count) {
                for mut half in halves {
                    let lattice = fit_triangle(&mut half);
                    visit(&Outline {
                        face,
                        lattice,
                        runs: &half,
                    });
                }
            } else {
                let lattice = fit_triangle(&mut runs);
                visit(&Outline {
                    face,
                    lattice,
                    runs: &runs,
                });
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
        self.mesh
            .wedges
            .iter()
            .for_each(|wedge| used[wedge.point as usize] = true);
        let unused = used.iter().filter(|&&used| !used).count() as u64;
        counts.vertices = counts.vertices.saturating_add(counts.nodes - unused);
        counts
    }
}
