//! Numbers the vertices: first those on the rims of patches, then each patch's inner ones, row by row.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::outline::Run;
use super::piece::{NodeId, Piece};
use super::plan::{Counts, Plan};
use super::shape::{Pattern, Shape, Stretch};
use crate::geometry::control::{FaceId, WedgeId};
use crate::geometry::{ControlMesh, VertexId};

#[derive(Clone, Copy, Debug)]
pub struct Patch<'a> {
    pub face: FaceId,
    pub shape: &'a Shape,
    pub rim: &'a [VertexId],
    /// How many inner vertices the patches before it have.
    pub inner: u32,
}

/// A [`Patch`], as indices.
struct Record {
    face: FaceId,
    shape: u32,
    rim: u32,
    inner: u32,
}

pub struct Layout {
    pub mesh: Arc<ControlMesh>,
    /// Empty if the mesh is not diced at all. Then each face is a patch and each wedge a vertex, which saves a scan of
    /// millions of faces a third of its memory.
    records: Vec<Record>,
    shapes: Vec<Shape>,
    rims: Vec<VertexId>,
    /// For each rim vertex, the first one at its position that no hard edge parts it from.
    pub smooth_leaders: Vec<VertexId>,
    pub inner_count: usize,
}

impl Layout {
    /// Also returns the first vertex at the position of each rim vertex.
    pub fn new(mesh: Arc<ControlMesh>, plan: &Plan, counts: &Counts) -> (Self, Vec<VertexId>) {
        let (records, rims) = (
            Vec::with_capacity(counts.patches as usize),
            Vec::with_capacity(counts.rim as usize),
        );
        let mut layout = Self {
            records,
            rims,
            ..Self::empty(mesh)
        };
        let mut twins = Twins::new(counts.nodes as usize);
        let (mut known, mut shape) = (FxHashMap::<Pattern, u32>::default(), 0);
        plan.for_each_outline(|outline| {
            let pattern = outline.pattern();
            if layout
                .shapes
                .get(shape as usize)
                .is_none_or(|last| last.pattern != pattern)
            {
                shape = *known.entry(pattern).or_insert_with_key(|pattern| {
                    layout.shapes.push(Shape::new(pattern.clone()));
                    layout.shapes.len() as u32 - 1
                });
            }
            let (rim, inner) = (layout.rims.len() as u32, layout.inner_count as u32);
            layout.records.push(Record {
                face: outline.face,
                shape,
                rim,
                inner,
            });
            layout.inner_count += layout.shapes[shape as usize].inner_count() as usize;
            for run in outline.runs {
                twins.claim_run(plan.mesh, outline.face, run, &mut layout.rims);
            }
        });
        layout.smooth_leaders = twins.smooth_leaders;
        (layout, twins.leaders)
    }

    fn empty(mesh: Arc<ControlMesh>) -> Self {
        let (records, shapes, rims, smooth_leaders) = Default::default();
        Self {
            mesh,
            records,
            shapes,
            rims,
            smooth_leaders,
            inner_count: 0,
        }
    }

    /// Like [`Self::new`], for a rate of 1. Loose points are inner vertices of no patch.
    pub fn undiced(mesh: Arc<ControlMesh>) -> (Self, Vec<VertexId>) {
        if mesh.is_points() {
            return (
                Self {
                    inner_count: mesh.points.len(),
                    ..Self::empty(mesh)
                },
                Vec::new(),
            );
        }
        let shape = |corners: usize| {
            let stretch = |side: usize| Stretch {
                start: Piece::place(side, corners),
                side: side as u8,
                rate: 1,
            };
            Shape::new(Pattern {
                lattice: [1, 1],
                stretches: (0..corners).map(stretch).collect(),
            })
        };
        let mut first_at = vec![UNCLAIMED; mesh.points.len()];
        let leaders = mesh.wedges.iter().zip(0..).map(|(wedge, vertex)| {
            let first = &mut first_at[wedge.point as usize];
            *first = vertex.min(*first);
            *first
        });
        let (leaders, smooth_leaders) = (
            leaders.collect(),
            mesh.wedges.iter().map(|wedge| wedge.smooth).collect(),
        );
        (
            Self {
                shapes: vec![shape(3), shape(4)],
                smooth_leaders,
                ..Self::empty(mesh)
            },
            leaders,
        )
    }

    pub fn all_patches(&self) -> impl Iterator<Item = Patch<'_>> {
        self.patches(0..self.patch_count())
    }

    pub fn patch_count(&self) -> usize {
        self.records.len().max(self.mesh.faces.len())
    }

    pub fn patches(&self, indices: Range<usize>) -> impl Iterator<Item = Patch<'_>> {
        indices.map(|index| match self.records.get(index) {
            Some(&Record {
                face,
                shape,
                rim,
                inner,
            }) => {
                let shape = &self.shapes[shape as usize];
                Patch {
                    face,
                    shape,
                    rim: &self.rims[rim as usize..][..shape.rim_count() as usize],
                    inner,
                }
            }
            None => {
                let rim = self.mesh.faces[index].wedges();
                Patch {
                    face: index as FaceId,
                    shape: &self.shapes[rim.len() - 3],
                    rim,
                    inner: 0,
                }
            }
        })
    }

    pub fn is_undiced(&self) -> bool {
        self.records.is_empty()
    }

    pub fn vertex_count(&self) -> usize {
        self.shared_count() + self.inner_count
    }

    pub fn shared_count(&self) -> usize {
        self.smooth_leaders.len()
    }

    /// Counts the edges that are not walked as often one way as the other.
    pub fn open_edges(&self, leaders: &[VertexId]) -> u64 {
        let for_each_edge = |visit: &mut dyn FnMut(VertexId, VertexId)| {
            for Patch { rim, .. } in self.all_patches() {
                let mut from = leaders[rim[rim.len() - 1] as usize];
                for to in rim.iter().map(|&vertex| leaders[vertex as usize]) {
                    visit(from, to);
                    from = to;
                }
            }
        };
        // Hashes that cancel clear nearly every vertex, without a table of all the edges.
        let hash = |vertex: VertexId| {
            let mixed = (u64::from(vertex) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
        };
        let mut balances = vec![0_u64; leaders.len()];
        for_each_edge(&mut |from, to| {
            balances[from as usize] = balances[from as usize].wrapping_add(hash(to));
            balances[to as usize] = balances[to as usize].wrapping_sub(hash(from));
        });
        let mut walks = FxHashMap::<_, i64>::default();
        for_each_edge(&mut |from, to| {
            if balances[from as usize] != 0 && balances[to as usize] != 0 {
                *walks.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i64;
            }
        });
        walks.values().filter(|&&surplus| surplus != 0).count() as u64
    }
}

/// The wedges at the ends of the control edge that a vertex lies on, in order; at a corner, its wedge twice. Patches
/// share a vertex if they find the same ones.
type Ends = [WedgeId; 2];

const UNCLAIMED: VertexId = VertexId::MAX;
const INSIDE_A_FACE: Ends = [0; 2];

/// Hands out one vertex for each way in which the faces at a node differ.
struct Twins {
    /// For each node, its first vertex and what that was claimed for.
    first: Vec<(VertexId, Ends)>,
    later: FxHashMap<(NodeId, Ends), VertexId>,
    later_smooth: FxHashMap<(NodeId, Ends), VertexId>,
    leaders: Vec<VertexId>,
    smooth_leaders: Vec<VertexId>,
}

impl Twins {
    fn new(nodes: usize) -> Self {
        let (later, later_smooth, leaders, smooth_leaders) = Default::default();
        Self {
            first: vec![(UNCLAIMED, INSIDE_A_FACE); nodes],
            later,
            later_smooth,
            leaders,
            smooth_leaders,
        }
    }

    fn claim_run(&mut self, mesh: &ControlMesh, face: FaceId, run: &Run, rim: &mut Vec<VertexId>) {
        let wedges = mesh.faces[face as usize].wedges();
        let ends_on = |sides: u8| {
            let (low, last) = (sides.trailing_zeros() as usize, wedges.len() - 1);
            match sides.count_ones() {
                0 => INSIDE_A_FACE,
                1 => sorted([wedges[low], wedges[if low == last { 0 } else { low + 1 }]]),
                _ => {
                    [wedges[if sides >> last & sides & 1 == 1 {
                        0
                    } else {
                        low + 1
                    }]; 2]
                }
            }
        };
        rim.push(self.claim(mesh, run.from.node, ends_on(run.from.sides)));
        if run.rate > 1 {
            let ends = ends_on(run.from.sides & run.to.sides);
            rim.extend((1..run.rate).map(|step| self.claim(mesh, run.node(step), ends)));
        }
    }

    fn claim(&mut self, mesh: &ControlMesh, node: NodeId, ends: Ends) -> VertexId {
        let (new, (leader, leader_ends)) =
            (self.leaders.len() as VertexId, self.first[node as usize]);
        if leader == UNCLAIMED {
            self.first[node as usize] = (new, ends);
            self.leaders.push(new);
            self.smooth_leaders.push(new);
            return new;
        }
        let wedge = |id: WedgeId| &mesh.wedges[id as usize];
        // Along the edge at a pole, each vertex has texture coordinates of its own.
        if ends[0] == ends[1]
            || node as usize >= mesh.points.len()
            || wedge(ends[0]).point != wedge(ends[1]).point
        {
            let vertex = if ends == leader_ends {
                leader
            } else {
                *self.later.entry((node, ends)).or_insert(new)
            };
            if vertex != new {
                return vertex;
            }
        }
        let smooth = |ends: Ends| sorted(ends.map(|id| wedge(id).smooth));
        let alike = smooth(ends) == smooth(leader_ends);
        self.smooth_leaders.push(if alike {
            leader
        } else {
            *self.later_smooth.entry((node, smooth(ends))).or_insert(new)
        });
        self.leaders.push(leader);
        new
    }
}

fn sorted([a, b]: Ends) -> Ends {
    [a.min(b), a.max(b)]
}
