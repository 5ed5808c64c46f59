//! Turns edges to the other diagonal of their two triangles, where that lies nearer to the fine surface.
//!
//! Collapses choose the points well, but join them as it happens. A swap lays an edge along a ridge and not across it.

use glam::DVec3;
use rayon::prelude::*;

use super::fans::{Fans, Swap};
use super::flips::Flips;
use crate::asset::TriangleTree;

const ROUNDS: usize = 3;
/// A swap must leave no more than this part of the error, so that rounding cannot swap an edge to and fro.
const WORTHWHILE: f64 = 0.9;

/// `fine` is the surface in its one frame.
pub fn swap_edges(fans: &mut Fans, flips: &Flips, fine: &TriangleTree) {
    let mut is_fresh = fans.alive.clone();
    for _ in 0..ROUNDS {
        let worth_swapping = |triangle: u32| {
            let sides = (0..3).filter_map(|side| fans.plan_swap(triangle, side));
            let is_new = |swap: &Swap| swap.triangles.iter().any(|&one| is_fresh[one as usize]);
            let wanted = sides.filter(|swap| {
                swap.triangles[0] < swap.triangles[1] && is_new(swap) && flips.allow_swap(swap)
            });
            wanted
                .filter_map(|swap| Some((gain(&swap, fine)?, swap)))
                .collect::<Vec<_>>()
        };
        let alive = (0..fans.alive.len() as u32)
            .into_par_iter()
            .filter(|&triangle| fans.alive[triangle as usize]);
        let mut swaps: Vec<_> = alive.flat_map_iter(worth_swapping).collect();
        swaps.sort_by(|a, b| b.0.total_cmp(&a.0));
        is_fresh.fill(false);
        for (_, swap) in swaps {
            let is_stale = swap
                .triangles
                .iter()
                .any(|&triangle| is_fresh[triangle as usize]);
            if !is_stale && fans.swap(&swap) {
                swap.triangles
                    .iter()
                    .for_each(|&triangle| is_fresh[triangle as usize] = true);
            }
        }
    }
}

/// How much squared error the swap saves, judged at the middle of the edge and of each triangle.
fn gain(swap: &Swap, fine: &TriangleTree) -> Option<f64> {
    let centre = |vertices: &[u32]| {
        let sum: DVec3 = vertices
            .iter()
            .map(|&vertex| fine.position(vertex).as_dvec3())
            .sum();
        sum / vertices.len() as f64
    };
    let error = |pair: &[[u32; 3]; 2], limit: f64| {
        let mut sum = 0.0;
        for place in [centre(&pair[0][..2]), centre(&pair[0]), centre(&pair[1])] {
            let distance = fine.nearest(place, (limit - sum).max(0.0).sqrt())?.distance;
            sum += distance * distance;
        }
        Some(sum)
    };
    let before = error(&swap.before, f64::INFINITY)?;
    let after = error(&swap.after, WORTHWHILE * before)?;
    // Where the surface is flat, the error is only rounding.
    let length_squared =
        centre(&swap.before[0][..1]).distance_squared(centre(&swap.before[0][1..2]));
    (before - after > 1e-10 * length_squared).then_some(before - after)
}
