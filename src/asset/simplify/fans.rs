//! The triangles round each point of a block, and the collapses that keep a mesh's connectivity, seams and borders.
//!
//! A point on no line may move onto any neighbour. A point that one line passes through may only slide along it. A point
//! where lines meet stays. So does a *locked* one, which has triangles that are not in the block.

use std::hint::select_unpredictable;

use smallvec::SmallVec;

use super::links::PointKind;

/// A point with more triangles than this waits until its neighbours' collapses have taken some away.
pub const MOST_SPOKES: usize = 64;

/// Points are numbered within the block, and vertices as in the fine mesh.
pub struct Fans {
    pub triangles: Vec<BlockTriangle>,
    pub alive_count: usize,
    around: Vec<SmallVec<[u32; 10]>>,
    /// Nothing for a point that is locked.
    kinds: Vec<Option<PointKind>>,
}

#[derive(Clone, Copy)]
pub struct BlockTriangle {
    pub points: [u32; 3],
    pub vertices: [u32; 3],
    pub group: u32,
    pub is_alive: bool,
}

/// A triangle as one of its points sees it.
#[derive(Clone, Copy)]
pub struct Spoke {
    pub triangle: u32,
    pub corner: u32,
    /// The other two points, counter-clockwise.
    pub next: u32,
    pub previous: u32,
}

/// The triangles round a point where the mesh is a manifold.
pub struct Fan {
    pub point: u32,
    /// If there are lines, they are counter-clockwise, from the border if there is one.
    pub spokes: SmallVec<[Spoke; 12]>,
    /// The other ends of its lines.
    pub lines: SmallVec<[u32; 4]>,
    pub is_open: bool,
}

/// What moving the point `from` onto `to` would do.
pub struct Collapse {
    pub from: u32,
    pub to: u32,
    /// The triangles on the edge between them.
    pub removed: SmallVec<[Spoke; 2]>,
    /// The other triangles of `from`, each with the vertex of `to` that it gets.
    pub changed: SmallVec<[(Spoke, u32); 12]>,
}

/// Two triangles, and the two that the other diagonal would make of them. Each starts with the edge between them.
pub struct Swap {
    pub triangles: [u32; 2],
    pub before: [[u32; 3]; 2],
    pub after: [[u32; 3]; 2],
    /// The points at the ends of the edge, before and after.
    pub edges: [[u32; 2]; 2],
}

impl Spoke {
    /// Whether a point is one of the other two.
    pub fn reaches(&self, point: u32) -> bool {
        (self.next == point) | (self.previous == point)
    }
}

impl Fan {
    pub fn neighbours(&self) -> impl Iterator<Item = u32> + Clone {
        let last = self.spokes.last().filter(|_| self.is_open);
        let nexts = self.spokes.iter().map(|spoke| spoke.next);
        nexts.chain(last.map(|spoke| spoke.previous))
    }
}

impl Fans {
    pub fn new(triangles: Vec<BlockTriangle>, kinds: Vec<Option<PointKind>>) -> Self {
        let mut around = vec![SmallVec::new(); kinds.len()];
        for (triangle, number) in triangles.iter().zip(0..) {
            for point in triangle.points {
                around[point as usize].push(number);
            }
        }
        Self {
            alive_count: triangles.len(),
            triangles,
            around,
            kinds,
        }
    }

    pub fn is_locked(&self, point: u32) -> bool {
        self.kinds[point as usize].is_none()
    }

    pub fn point_count(&self) -> u32 {
        self.around.len() as u32
    }

    pub fn around(&self, point: u32) -> &[u32] {
        &self.around[point as usize]
    }

    #[inline(always)]
    pub fn spokes(&self, point: u32) -> impl Iterator<Item = Spoke> {
        self.around(point).iter().map(move |&triangle| {
            let [a, b, c] = self.triangles[triangle as usize].points;
            let (corner, next, previous) = select_unpredictable(
                point == a,
                (0, b, c),
                select_unpredictable(point == b, (1, c, a), (2, a, b)),
            );
            Spoke {
                triangle,
                corner,
                next,
                previous,
            }
        })
    }

    /// The points of a spoke's triangle, once its own has moved onto another.
    pub fn points_after(&self, spoke: &Spoke, to: u32) -> [u32; 3] {
        let mut points = self.triangles[spoke.triangle as usize].points;
        points[spoke.corner as usize] = to;
        points
    }

    /// Nothing if the point is gone or locked, has too many triangles, or is not the middle of one disc or half of one.
    pub fn ring(&self, point: u32) -> Option<Fan> {
        let kind = self.kinds[point as usize]?;
        if !(1..=MOST_SPOKES).contains(&self.around(point).len()) {
            return None;
        }
        let mut ring = Fan {
            point,
            spokes: SmallVec::new(),
            lines: SmallVec::new(),
            is_open: false,
        };
        for spoke in self.spokes(point) {
            ring.spokes.push(spoke);
        }
        if kind != PointKind::Plain {
            self.find_lines(&mut ring)?;
        }
        Some(ring)
    }

    /// The points that this one may move onto. Most are asked for many times, and have no lines.
    #[inline(always)]
    pub fn targets<'a>(&self, point: u32, room: &'a mut [u32; MOST_SPOKES]) -> &'a [u32] {
        let count = self.around(point).len();
        if self.kinds[point as usize] == Some(PointKind::Plain) && count <= MOST_SPOKES {
            for (target, spoke) in room.iter_mut().zip(self.spokes(point)) {
                *target = spoke.next;
            }
            return &room[..count];
        }
        let targets = self
            .ring(point)
            .map_or(SmallVec::new(), |ring| match ring.lines.len() {
                0 => ring.neighbours().collect(),
                2 => ring.lines,
                _ => SmallVec::new(),
            });
        room[..targets.len()].copy_from_slice(&targets);
        &room[..targets.len()]
    }

    fn find_lines(&self, ring: &mut Fan) -> Option<()> {
        let (point, spokes) = (ring.point, &mut ring.spokes[..]);
        for (index, spoke) in spokes.iter().enumerate() {
            let is_collapsed = [spoke.next, point].contains(&spoke.previous) || spoke.next == point;
            let repeats =
                |other: &Spoke| other.next == spoke.next || other.previous == spoke.previous;
            if is_collapsed || spokes[..index].iter().any(repeats) {
                return None;
            }
        }
        // The spokes are put in order, each sharing an edge with the next. At a border, the first has none before it.
        let is_first = |spoke: &Spoke| spokes.iter().all(|other| other.previous != spoke.next);
        let first = spokes.iter().position(is_first);
        let last = spokes.len().checked_sub(1)?;
        spokes.swap(0, first.unwrap_or(0));
        for index in 0..last {
            let shared = spokes[index].previous;
            let offset = (spokes[index + 1..].iter()).position(|spoke| spoke.next == shared)?;
            spokes.swap(index + 1, index + 1 + offset);
        }
        ring.is_open = first.is_some();
        let side = |spoke: &Spoke| {
            (
                self.triangles[spoke.triangle as usize].group,
                self.vertex(spoke, 0),
            )
        };
        let mut before = &spokes[last];
        for (index, spoke) in spokes.iter().enumerate() {
            if index == 0 && ring.is_open {
                ring.lines.extend([spoke.next, before.previous]);
            } else if side(before) != side(spoke) {
                ring.lines.push(spoke.next);
            }
            before = spoke;
        }
        Some(())
    }

    /// The vertex that is so many corners on from the spoke's own.
    fn vertex(&self, spoke: &Spoke, onward: usize) -> u32 {
        self.triangles[spoke.triangle as usize].vertices[(spoke.corner as usize + onward) % 3]
    }

    /// Nothing if the collapse would pinch the surface, or stretch a texture over a seam.
    pub fn plan(&self, ring: &Fan, to: u32) -> Option<Collapse> {
        let mut collapse = Collapse {
            from: ring.point,
            to,
            removed: SmallVec::new(),
            changed: SmallVec::new(),
        };
        let Collapse {
            removed, changed, ..
        } = &mut collapse;
        for &spoke in &ring.spokes {
            match spoke.reaches(to) {
                true => removed.push(spoke),
                false => changed.push((spoke, 0)),
            }
        }
        if removed.is_empty() || !self.stays_manifold(ring, to, removed) {
            return None;
        }
        // Each removed triangle says which vertex of `to` takes over from one vertex of the middle.
        let heir = |spoke: &Spoke| self.vertex(spoke, if spoke.next == to { 1 } else { 2 });
        if let [first, second] = &removed[..] {
            let is_seam_here = self.vertex(first, 0) != self.vertex(second, 0);
            let is_seam_there = heir(first) != heir(second);
            if is_seam_here != is_seam_there {
                return None;
            }
        }
        for (spoke, vertex) in changed {
            let is_alike = |other: &&Spoke| self.vertex(other, 0) == self.vertex(spoke, 0);
            *vertex = heir(removed.iter().find(is_alike)?);
        }
        Some(collapse)
    }

    /// The link condition: the two points share no neighbours but the tips of the triangles between them. And no
    /// piece of the mesh shrinks below a tetrahedron or, if it is open, a triangle.
    fn stays_manifold(&self, ring: &Fan, to: u32, removed: &[Spoke]) -> bool {
        let tip = |spoke: &Spoke| {
            if spoke.next == to {
                spoke.previous
            } else {
                spoke.next
            }
        };
        let tips = [tip(&removed[0]), tip(&removed[removed.len() - 1])];
        let is_tip = |point: u32| (point == tips[0]) | (point == tips[1]);
        let mut others = ring
            .neighbours()
            .filter(|&point| (point != to) & !is_tip(point));
        // What joins two locked points may lie outside the block.
        let is_locked = |point: u32| self.is_locked(point);
        if is_locked(to) && (tips.into_iter().all(is_locked) || others.clone().any(is_locked)) {
            return false;
        }
        // A bit for each neighbour of `to`, by the end of its number, rules out most points at once.
        let (mut bits, mut is_tetrahedron) = (0_u64, false);
        for Spoke { next, previous, .. } in self.spokes(to) {
            bits |= 1 << (next % 64) | 1 << (previous % 64);
            is_tetrahedron |= is_tip(next) & is_tip(previous);
        }
        let is_shared = |point: u32| {
            bits >> (point % 64) & 1 == 1 && self.spokes(to).any(|spoke| spoke.reaches(point))
        };
        let is_last_triangle = ring.spokes.len() == 1 && self.is_border(to, tips[0]);
        !is_last_triangle && !is_tetrahedron && !others.any(is_shared)
    }

    pub fn is_border(&self, from: u32, to: u32) -> bool {
        self.spokes(from).filter(|spoke| spoke.reaches(to)).count() < 2
    }

    /// Nothing if the side is a line, or has not exactly two triangles.
    pub fn plan_swap(&self, triangle: u32, side: usize) -> Option<Swap> {
        let own = &self.triangles[triangle as usize];
        let [start, end, tip] = [0, 1, 2].map(|k| own.points[(side + k) % 3]);
        let is_across = |spoke: &Spoke| spoke.triangle != triangle && spoke.reaches(start);
        let mut across = self.spokes(end).filter(is_across);
        let other = across.next().filter(|_| across.next().is_none())?;
        let [a, b, c] = [0, 1, 2].map(|k| own.vertices[(side + k) % 3]);
        let [other_b, other_a, d] = [0, 1, 2].map(|k| self.vertex(&other, k));
        let is_one_group = own.group == self.triangles[other.triangle as usize].group;
        ([a, b] == [other_a, other_b] && is_one_group).then_some(Swap {
            triangles: [triangle, other.triangle],
            before: [[a, b, c], [b, a, d]],
            after: [[d, c, a], [c, d, b]],
            edges: [[start, end], [tip, other.previous]],
        })
    }

    /// Says whether it was done: the new edge must not be there already.
    pub fn swap(&mut self, swap: &Swap) -> bool {
        let [[a, b], [c, d]] = swap.edges;
        let points = [[d, c, a], [c, d, b]];
        if c == d || self.spokes(c).any(|spoke| spoke.reaches(d)) {
            return false;
        }
        for (k, triangle) in swap.triangles.into_iter().enumerate() {
            for point in self.triangles[triangle as usize].points {
                self.around[point as usize].retain(|other| *other != triangle);
            }
            for point in points[k] {
                self.around[point as usize].push(triangle);
            }
            let changed = &mut self.triangles[triangle as usize];
            (changed.points, changed.vertices) = (points[k], swap.after[k]);
        }
        true
    }

    pub fn apply(&mut self, collapse: &Collapse) {
        for spoke in &collapse.removed {
            self.triangles[spoke.triangle as usize].is_alive = false;
            self.alive_count -= 1;
            for point in [spoke.next, spoke.previous] {
                let around = &mut self.around[point as usize];
                if let Some(index) = around.iter().position(|&other| other == spoke.triangle) {
                    around.swap_remove(index);
                }
            }
        }
        for &(spoke, vertex) in &collapse.changed {
            let changed = &mut self.triangles[spoke.triangle as usize];
            changed.vertices[spoke.corner as usize] = vertex;
            changed.points[spoke.corner as usize] = collapse.to;
            self.around[collapse.to as usize].push(spoke.triangle);
        }
        self.around[collapse.from as usize] = SmallVec::new();
    }
}
