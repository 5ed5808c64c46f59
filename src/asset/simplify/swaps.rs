//! Turns edges to the other diagonal of their two triangles, where that lies nearer to the fine surface.
//!
//! Collapses choose the points well, but join them as it happens. A swap lays an edge along a ridge and not across it.

use glam::Vec3;

use super::fans::{Fans, Swap};
use super::flips::Flips;
use super::trails::{Chord, TrailEnd, Trails};
use crate::geometry::shares;

const ROUNDS: usize = 3;
const TRIANGLES_IN_A_SHARE: usize = 1024;
/// A swap must leave no more than this part of the error, so that rounding cannot swap an edge to and fro.
const WORTHWHILE: f64 = 0.9;

/// `points` are the block's, and `positions` those of the one frame.
pub fn swap_edges(
    fans: &mut Fans,
    flips: &Flips,
    trails: Trails,
    points: &[u32],
    positions: &[Vec3],
) {
    let ends = shares::map_by(TRIANGLES_IN_A_SHARE, points.len(), |share| {
        let end = |point: usize| {
            (!fans.around(point as u32).is_empty()).then(|| trails.end(points[point]))
        };
        Vec::from_iter(share.map(end))
    });
    let fine = &SwapJudge {
        trails,
        ends: ends.concat(),
        positions,
    };
    // After the first round, only the edges of triangles that have just changed are looked at again.
    let mut is_fresh: Vec<_> = fans.triangles.iter().map(|one| one.is_alive).collect();
    for _ in 0..ROUNDS {
        let swaps = worthwhile_swaps(fans, flips, fine, &is_fresh);
        is_fresh.fill(false);
        for (_, swap) in swaps {
            let triangles = swap.triangles.map(|triangle| triangle as usize);
            let is_stale = triangles.iter().any(|&triangle| is_fresh[triangle]);
            if !is_stale && fans.swap(&swap) {
                for triangle in triangles {
                    is_fresh[triangle] = true;
                }
            }
        }
    }
}

/// The swaps that involve a fresh triangle, each with its gain, the greatest first.
fn worthwhile_swaps(
    fans: &Fans,
    flips: &Flips,
    fine: &SwapJudge,
    is_fresh: &[bool],
) -> Vec<(f64, Swap)> {
    let is_wanted = |swap: &Swap| {
        let [first, second] = swap.triangles.map(|triangle| triangle as usize);
        // Each edge is met from both of its triangles, and is taken from the first.
        first < second && (is_fresh[first] || is_fresh[second]) && fine.is_convex(swap)
    };
    let found = shares::map_by(TRIANGLES_IN_A_SHARE, fans.triangles.len(), |share| {
        let mut found = Vec::new();
        for triangle in share.filter(|&triangle| fans.triangles[triangle].is_alive) {
            let swaps = (0..3).filter_map(|side| fans.plan_swap(triangle as u32, side));
            for swap in swaps.filter(is_wanted) {
                let gain = fine.gain(&swap).filter(|_| flips.allow_swap(&swap));
                found.extend(gain.map(|gain| (gain, swap)));
            }
        }
        found
    });
    let mut swaps: Vec<_> = found.into_iter().flatten().collect();
    swaps.sort_by(|a, b| b.0.total_cmp(&a.0));
    swaps
}

struct SwapJudge<'a> {
    trails: Trails<'a>,
    /// For each of the block's points that is left.
    ends: Vec<Option<TrailEnd>>,
    positions: &'a [Vec3],
}

impl SwapJudge<'_> {
    /// Whether the two new triangles face one way. Many do not, and this is the quickest of the tests.
    fn is_convex(&self, swap: &Swap) -> bool {
        let [first, second] = swap.after.map(|vertices| {
            let [a, b, c] = vertices.map(|vertex| self.positions[vertex as usize].as_dvec3());
            (b - a).cross(c - a)
        });
        first.dot(second) > 0.0
    }

    /// How much less the new edge strays than the old one.
    fn gain(&self, swap: &Swap) -> Option<f64> {
        let before = self
            .straying(swap.edges[0], f64::INFINITY)
            .filter(|&before| before > 0.0)?;
        let after = self.straying(swap.edges[1], 4.0 * before)?;
        (after < WORTHWHILE * before).then_some(before - after)
    }

    /// The mean squared distance of an edge from its trail, unless it is above `most` anywhere.
    fn straying(&self, edge: [u32; 2], most: f64) -> Option<f64> {
        let ends = [self.ends[edge[0] as usize]?, self.ends[edge[1] as usize]?];
        let chord = Chord::new(self.positions, ends.map(|end| end.point));
        let links = self.trails.links;
        let (mut sum, mut steps) = (0.0, 1.0);
        self.trails.follow(ends, |edge| {
            let gap = chord.gap([links.tail(edge), links.head(edge)]);
            (sum, steps) = (sum + gap, steps + 1.0);
            gap <= most.min(chord.length_squared())
        })?;
        // Where the surface is flat, the distance is only rounding.
        Some(if sum > 1e-10 * steps * chord.length_squared() {
            sum / steps
        } else {
            0.0
        })
    }
}
