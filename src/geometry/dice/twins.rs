//! Makes vertices of nodes: one for each way in which the faces at a node differ.
//!
//! Each patch walks its rim and *claims* each node for the wedges that its face has there. Two faces that agree in
//! normals, texture coordinates and attributes along an edge have the same wedges at its ends, so they get the same
//! vertices. A face that differs gets twins. Nearly every node is claimed in one way only, so the first claim is kept
//! in a list and only later ones in a table.

use rustc_hash::FxHashMap;

use super::outline::EdgeRun;
use crate::geometry::control::{FaceId, Handle, NodeId, WedgeId};
use crate::geometry::{ControlMesh, VertexId};

/// The wedges at the ends of the control edge that a vertex lies on, in order; at a corner, its wedge twice.
type Ends = [WedgeId; 2];

pub const UNCLAIMED: VertexId = VertexId::MAX;

/// Only one face claims a node inside it, so any ends will do.
fn inside_a_face() -> Ends {
    [WedgeId::new(0); 2]
}

pub struct Twins<'a> {
    mesh: &'a ControlMesh,
    /// For each node, its first vertex and what that was claimed for.
    first: Vec<(VertexId, Ends)>,
    later: FxHashMap<(NodeId, Ends), VertexId>,
    later_smooth: FxHashMap<(NodeId, Ends), VertexId>,
    pub leaders: Vec<VertexId>,
    pub smooth_leaders: Vec<VertexId>,
}

impl<'a> Twins<'a> {
    pub fn new(mesh: &'a ControlMesh, nodes: usize) -> Self {
        Self {
            mesh,
            first: vec![(UNCLAIMED, inside_a_face()); nodes],
            later: FxHashMap::default(),
            later_smooth: FxHashMap::default(),
            leaders: Vec::with_capacity(nodes),
            smooth_leaders: Vec::with_capacity(nodes),
        }
    }

    /// Adds the vertices of a run to `rim`, all but its last.
    pub fn claim_run(&mut self, face: FaceId, run: &EdgeRun, rim: &mut Vec<VertexId>) {
        let wedges = self.mesh.face(face).wedges();
        rim.push(self.claim(run.from.node, ends_on(wedges, run.from.sides)));
        if run.rate > 1 {
            let ends = ends_on(wedges, run.from.sides & run.to.sides);
            rim.extend((1..run.rate).map(|step| self.claim(run.node(step), ends)));
        }
    }

    fn claim(&mut self, node: NodeId, ends: Ends) -> VertexId {
        let new = self.leaders.len() as VertexId;
        let (leader, leader_ends) = self.first[node.index()];
        if leader == UNCLAIMED {
            self.first[node.index()] = (new, ends);
            self.leaders.push(new);
            self.smooth_leaders.push(new);
            return new;
        }
        if !self.is_along_a_pole(node, ends) {
            let vertex = if ends == leader_ends {
                leader
            } else {
                *self.later.entry((node, ends)).or_insert(new)
            };
            if vertex != new {
                return vertex;
            }
        }
        let smooth = |ends: Ends| sorted(ends.map(|wedge| self.mesh.wedge(wedge).smooth));
        let smooth_ends = smooth(ends);
        let smooth_leader = if smooth_ends == smooth(leader_ends) {
            leader
        } else {
            *self.later_smooth.entry((node, smooth_ends)).or_insert(new)
        };
        self.smooth_leaders.push(smooth_leader);
        self.leaders.push(leader);
        new
    }

    /// The edge at a pole is one node, but each vertex along it has texture coordinates of its own.
    fn is_along_a_pole(&self, node: NodeId, [from, to]: Ends) -> bool {
        from != to
            && node.index() < self.mesh.points.len()
            && self.mesh.wedge(from).point == self.mesh.wedge(to).point
    }
}

/// For a place that lies on the `sides` of a face, a bit for each. Side `k` goes from corner `k` to the next.
fn ends_on(wedges: &[WedgeId], sides: u8) -> Ends {
    let lowest = sides.trailing_zeros() as usize;
    let last = wedges.len() - 1;
    let on_first_and_last = 1 | 1 << last;
    match sides.count_ones() {
        0 => inside_a_face(),
        1 if lowest == last => sorted([wedges[last], wedges[0]]),
        1 => sorted([wedges[lowest], wedges[lowest + 1]]),
        _ if sides == on_first_and_last => [wedges[0]; 2],
        _ => [wedges[lowest + 1]; 2],
    }
}

fn sorted([a, b]: Ends) -> Ends {
    [a.min(b), a.max(b)]
}
