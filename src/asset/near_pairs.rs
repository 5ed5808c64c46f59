//! The pairs of a mesh's triangles that are near enough to cross.
//!
//! Nearly all the pairs whose boxes touch are neighbours. But if the triangles round a point lie side by side when seen along
//! an axis, no two of them can cross. Such a point is a *hub*, and triangles that share one are passed over, even thousands
//! of them at once, as in the lid of a can.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use rayon::prelude::*;

use super::triangle_tree::{LEAF, TriangleTree};
use crate::Result;
use crate::evaluator::batch::Cancel;
use crate::geometry::{Bounds, Mesh, shares};
use crate::support::bulk::Bulk;

/// Runs of this level and above are worth sharing among threads.
const PARALLEL_LEVEL: usize = 9;
const NO_HUB: u32 = u32::MAX;

/// Those that pass a test. Each pair is tried at most once.
pub fn find_pairs(
    mesh: &Mesh,
    tree: &TriangleTree,
    test: &(impl Fn([Vec3; 3], [Vec3; 3]) -> bool + Sync),
    cancel: &Cancel,
) -> Result<Vec<[u32; 2]>> {
    let is_hub = hubs(mesh);
    let mut leaves = Bulk::zeroed(tree.leaves().len());
    let filled = leaves.par_iter_mut().zip(tree.leaves());
    filled.for_each(|(leaf, triangles)| *leaf = Leaf::new(mesh, tree, triangles, &is_hub));
    let mut shared = vec![Vec::from_iter(leaves.iter().map(Leaf::shared_hub))];
    while let Some(top) = shared.last().filter(|top| top.len() > 1) {
        let join = |pair: &[u32]| {
            if pair[0] == pair[pair.len() - 1] {
                pair[0]
            } else {
                NO_HUB
            }
        };
        shared.push(top.chunks(2).map(join).collect());
    }
    let search = PairSearch {
        tree,
        leaves: &leaves,
        shared,
        test,
        cancel,
    };
    let mut found = Vec::new();
    if !leaves.is_empty() {
        search.between(search.shared.len() - 1, [0, 0], &mut found);
    }
    cancel.check().map(|()| found)
}

/// For each point, whether it is a hub: its triangles all run one way round it, and close after one turn.
fn hubs(mesh: &Mesh) -> Vec<bool> {
    #[derive(Clone, Copy, Default)]
    struct FanTally {
        /// Each neighbour cancels itself round a closed fan.
        ends: u32,
        /// How often it passes one direction. Any fault counts as too often.
        turns: u8,
        /// Two axes that are counter-clockwise when the point is seen from outside.
        view: [u8; 2],
    }
    let view = |normal: &Vec3| {
        let axis = normal.abs().max_position() as u8;
        let [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
        let view = if normal[usize::from(axis)] < 0.0 {
            [v, u]
        } else {
            [u, v]
        };
        FanTally {
            view,
            ..FanTally::default()
        }
    };
    let mut tallies: Vec<_> = mesh.normals.par_iter().map(view).collect();
    let positions: &[[f32; 3]] = bytemuck::cast_slice(&mesh.positions);
    let length = shares::each_thread_takes(tallies.len());
    tallies
        .par_chunks_mut(length)
        .enumerate()
        .for_each(|(part, tallies)| {
            for triangle in mesh.topology.triangles.iter() {
                let [a, b, c] = triangle.map(|vertex| mesh.topology.leader(vertex));
                for [point, next, previous] in [[a, b, c], [b, c, a], [c, a, b]] {
                    let Some(tally) = tallies.get_mut((point as usize).wrapping_sub(part * length))
                    else {
                        continue;
                    };
                    let from_here = |other: u32, axis: u8| {
                        let [there, here] = [other, point]
                            .map(|one| f64::from(positions[one as usize][usize::from(axis)]));
                        there - here
                    };
                    let [u, v] = tally.view;
                    let heights = [from_here(next, v), from_here(previous, v)];
                    let products = [
                        from_here(next, u) * heights[1],
                        from_here(previous, u) * heights[0],
                    ];
                    let is_sound = products[0] - products[1] > 1e-14 * products[0].abs();
                    let passes = (heights[0] <= 0.0) & (heights[1] > 0.0);
                    tally.turns = tally
                        .turns
                        .saturating_add(u8::from(passes) + 2 * u8::from(!is_sound));
                    tally.ends = tally
                        .ends
                        .wrapping_add(scrambled(next))
                        .wrapping_sub(scrambled(previous));
                }
            }
        });
    tallies
        .iter()
        .map(|tally| tally.turns == 1 && tally.ends == 0)
        .collect()
}

/// So that the ends of two open fans do not cancel by the pattern of a grid.
fn scrambled(point: u32) -> u32 {
    let mixed = point.wrapping_mul(0x9e37_79b9);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b)
}

/// The triangles of one of the tree's smallest runs, side by side, so that one is compared with them all at once.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Leaf {
    low: [[f32; LEAF]; 3],
    high: [[f32; LEAF]; 3],
    hubs: [[u32; LEAF]; 3],
    triangles: [u32; LEAF],
}

impl Leaf {
    fn new(mesh: &Mesh, tree: &TriangleTree, triangles: &[u32], is_hub: &[bool]) -> Self {
        let mut leaf = Self::zeroed();
        for slot in 0..LEAF {
            let triangle = triangles[slot.min(triangles.len() - 1)];
            let is_spare = slot >= triangles.len();
            let bounds = if is_spare {
                Bounds::EMPTY
            } else {
                Bounds::of(tree.corners(triangle))
            };
            leaf.triangles[slot] = triangle;
            for (k, vertex) in mesh.topology.triangles[triangle as usize]
                .into_iter()
                .enumerate()
            {
                let point = mesh.topology.leader(vertex);
                (leaf.low[k][slot], leaf.high[k][slot]) = (bounds.low[k], bounds.high[k]);
                leaf.hubs[k][slot] = if is_hub[point as usize] {
                    point
                } else {
                    NO_HUB
                };
            }
        }
        leaf
    }

    /// Which of its triangles have this hub.
    #[inline]
    fn having(&self, hub: u32) -> [bool; LEAF] {
        let [a, b, c] = &self.hubs;
        std::array::from_fn(|slot| {
            (hub != NO_HUB) & ((a[slot] == hub) | (b[slot] == hub) | (c[slot] == hub))
        })
    }

    fn shared_hub(&self) -> u32 {
        let mut of_first = self.hubs.iter().map(|hubs| hubs[0]);
        of_first
            .find(|&hub| self.having(hub) == [true; LEAF])
            .unwrap_or(NO_HUB)
    }

    /// Which of its triangles may cross one of another leaf's.
    #[inline]
    fn near(&self, other: &Self, slot: usize) -> [bool; LEAF] {
        let mut near = [true; LEAF];
        for k in 0..3 {
            let (low, high, having) = (
                other.low[k][slot],
                other.high[k][slot],
                self.having(other.hubs[k][slot]),
            );
            for own in 0..LEAF {
                near[own] &= (self.low[k][own] <= high) & (low <= self.high[k][own]) & !having[own];
            }
        }
        near
    }
}

struct PairSearch<'a, Test> {
    tree: &'a TriangleTree<'a>,
    leaves: &'a [Leaf],
    /// For each run of each level, a hub that all its triangles have.
    shared: Vec<Vec<u32>>,
    test: &'a Test,
    cancel: &'a Cancel,
}

impl<Test: Fn([Vec3; 3], [Vec3; 3]) -> bool + Sync> PairSearch<'_, Test> {
    /// Between two runs of one level, which may be the same run, and whose boxes touch.
    fn between(&self, level: usize, [first, second]: [usize; 2], found: &mut Vec<[u32; 2]>) {
        let hub = self.shared[level][first];
        if hub != NO_HUB && hub == self.shared[level][second] {
            return;
        } else if level == 0 {
            return self.in_leaves(first, second, found);
        }
        let boxes = &self.tree.own_boxes().0[level - 1];
        let (mut halves, mut count) = ([[0; 2]; 4], 0);
        for a in 2 * first..boxes.len().min(2 * first + 2) {
            for b in a.max(2 * second)..boxes.len().min(2 * second + 2) {
                halves[count % 4] = [a, b];
                count += usize::from(may_cross(boxes[a], boxes[b]));
            }
        }
        if level < PARALLEL_LEVEL {
            halves[..count]
                .iter()
                .for_each(|&runs| self.between(level - 1, runs, found));
        } else if !self.cancel.is_cancelled() {
            let of_halves = halves[..count].par_iter().map(|&runs| {
                let mut own = Vec::new();
                self.between(level - 1, runs, &mut own);
                own
            });
            found.extend(of_halves.collect::<Vec<_>>().concat());
        }
    }

    fn in_leaves(&self, first: usize, second: usize, found: &mut Vec<[u32; 2]>) {
        let [these, those] = [&self.leaves[first], &self.leaves[second]];
        let near: [_; LEAF] = std::array::from_fn(|slot| those.near(these, slot));
        // A byte for each pair, of which few are set.
        let mut pairs = u128::from_le_bytes(bytemuck::cast(near.map(|row| row.map(u8::from))));
        while pairs != 0 {
            let pair = pairs.trailing_zeros() as usize / 8;
            pairs &= pairs - 1;
            let triangles = [these.triangles[pair / LEAF], those.triangles[pair % LEAF]];
            let is_new = first != second || pair / LEAF < pair % LEAF;
            if is_new
                && (self.test)(
                    self.tree.corners(triangles[0]),
                    self.tree.corners(triangles[1]),
                )
            {
                found.push(triangles);
            }
        }
    }
}

/// Triangles in one plane do not cross, and a flat side of a part may be thousands of slivers.
#[inline]
fn may_cross(a: Bounds, b: Bounds) -> bool {
    let on_axis = |k: usize| {
        let is_one_plane = (a.low[k] == b.high[k]) & (a.high[k] == b.low[k]);
        (a.low[k] <= b.high[k]) & (b.low[k] <= a.high[k]) & !is_one_plane
    };
    on_axis(0) & on_axis(1) & on_axis(2)
}
