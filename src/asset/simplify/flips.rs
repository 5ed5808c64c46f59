//! Whether a collapse leaves each triangle facing the way it did.

use glam::{DVec3, Vec3};

use super::FineMesh;
use super::fans::{Collapse, Fans, Swap};

/// The cosine of the largest turn that one collapse may give a triangle.
const LEAST_COSINE: f64 = 0.2;
/// A triangle no higher than a thousandth of its length has no side to speak of.
const SLIVER: f64 = 1e-3 * 1e-3;

pub struct Flips<'a> {
    pub input: &'a FineMesh<'a>,
    /// At each vertex. Small turns add up, and these are what a triangle may never turn away from.
    pub rest_normals: &'a [Vec3],
    pub strictness: Strictness,
}

/// Each gives way to the next when a count has not been reached and nothing else can be collapsed.
#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    NoFolds,
    /// A triangle may face away from how it lies at rest, as it rightly does if a shader bends or twists the whole mesh.
    Folds,
    /// It may also face away from the fine surface at its corners, which is all that a rough scan may have left to offer.
    OnlyNoFlips,
}

/// A triangle's normal, as long as twice its area.
#[derive(Clone, Copy)]
struct FaceDirection {
    normal: DVec3,
    /// The square of its height over its length.
    fullness: f64,
}

impl FaceDirection {
    #[inline(always)]
    fn of(positions: &[Vec3], [a, b, c]: [u32; 3]) -> Self {
        let place = |vertex: u32| positions[vertex as usize].as_dvec3();
        let (a, b, c) = (place(a), place(b), place(c));
        let normal = (b - a).cross(c - a);
        // With no NaN to mind, this is quicker than `max`.
        let longer = |one: f64, other: f64| if one > other { one } else { other };
        let longest = longer(
            longer(a.distance_squared(b), b.distance_squared(c)),
            c.distance_squared(a),
        );
        Self {
            normal,
            fullness: normal.length_squared() / (longest * longest + f64::MIN_POSITIVE),
        }
    }

    #[inline(always)]
    fn may_become(self, after: Self) -> bool {
        if self.fullness < SLIVER {
            // Its own side means little, but it must not get much thinner.
            return after.fullness >= self.fullness / 16.0;
        }
        after.fullness >= SLIVER && agree(self.normal, after.normal)
    }
}

#[inline(always)]
fn agree(a: DVec3, b: DVec3) -> bool {
    let product = a.dot(b);
    let least = LEAST_COSINE * LEAST_COSINE * a.length_squared() * b.length_squared();
    product > 0.0 && product * product > least
}

pub fn rest_normals(input: &FineMesh) -> Vec<Vec3> {
    let mut sums = vec![DVec3::ZERO; input.rest.len()];
    for &triangle in &input.topology.triangles {
        let normal = FaceDirection::of(input.rest, triangle).normal;
        for vertex in triangle {
            sums[vertex as usize] += normal;
        }
    }
    sums.iter()
        .map(|sum| sum.normalize_or_zero().as_vec3())
        .collect()
}

impl Flips<'_> {
    pub fn allow(&self, fans: &Fans, collapse: &Collapse) -> bool {
        collapse.changed.iter().all(|&(spoke, vertex)| {
            let before = fans.triangles[spoke.triangle as usize].vertices;
            let corner = |k: u32| {
                if k == spoke.corner {
                    vertex
                } else {
                    before[k as usize]
                }
            };
            let after = [corner(0), corner(1), corner(2)];
            self.keeps_side_in_texture(before, after) && self.keeps_side_in_space(before, after)
        })
    }

    pub fn allow_swap(&self, swap: &Swap) -> bool {
        swap.before.iter().all(|&before| {
            (swap.after.iter()).all(|&after| {
                self.keeps_side_in_texture(before, after) && self.keeps_side_in_space(before, after)
            })
        })
    }

    #[inline(always)]
    fn keeps_side_in_texture(&self, before: [u32; 3], after: [u32; 3]) -> bool {
        if self.input.st.is_empty() {
            return true;
        }
        let st = |vertex: u32| self.input.st[vertex as usize].as_dvec2();
        let area = |[a, b, c]: [u32; 3]| (st(b) - st(a)).perp_dot(st(c) - st(a));
        let before = area(before);
        before == 0.0 || before * area(after) > 0.0
    }

    fn keeps_side_in_space(&self, before: [u32; 3], after: [u32; 3]) -> bool {
        if self.strictness == Strictness::OnlyNoFlips {
            return self.input.frames.iter().all(|positions| {
                let [before, after] = [before, after].map(|one| FaceDirection::of(positions, one));
                after.fullness >= SLIVER.min(before.fullness)
                    && before.normal.dot(after.normal) >= 0.0
            });
        }
        let refuses_folds = self.strictness == Strictness::NoFolds;
        let rest_before = FaceDirection::of(self.input.rest, before);
        let rest_after = FaceDirection::of(self.input.rest, after);
        let outward: Vec3 = after.iter().map(|&v| self.rest_normals[v as usize]).sum();
        let faces_outward = outward == Vec3::ZERO || agree(rest_after.normal, outward.as_dvec3());
        if !faces_outward || !rest_before.may_become(rest_after) {
            return false;
        }
        self.input.frames.iter().all(|positions| {
            let moved_before = FaceDirection::of(positions, before);
            let moved_after = FaceDirection::of(positions, after);
            let was_folded = moved_before.normal.dot(rest_before.normal) <= 0.0;
            let is_folded = moved_after.normal.dot(rest_after.normal) <= 0.0;
            match (was_folded, is_folded) {
                (false, true) if refuses_folds => false,
                // Turning over is how a fold is ironed out.
                (true, false) if refuses_folds => moved_after.fullness >= SLIVER,
                _ => moved_before.may_become(moved_after),
            }
        })
    }
}
