//! Shares the collapses among threads.
//!
//! A *round* cuts the points that are left into *blocks*, each small enough for a processor's cache. A triangle with points
//! in two blocks waits, and locks its points. So the blocks have nothing in common, and no result depends on which thread
//! does which. The next round cuts in other directions. The last has one block, and ends exactly at the goal.
//!
//! All the blocks of a round stop at one price, so they end up as one queue for the whole mesh would have left them.

use glam::Vec3;

use super::collapser::{CollapseRules, Collapser, Ground};
use super::fans::{BlockTriangle, Fans};
use super::quadric::{PricedPoint, Prices};
use super::queue::PriceRank;
use crate::Result;
use crate::geometry::{Bounds, shares};
use crate::support::parallel;

/// The most that a block has.
const BLOCK_POINTS: usize = 8192;
/// A round leaves a block at least this part of its triangles, or the locked points would be joined by slivers.
const LEAST_LEFT: f64 = 0.1;
/// Rounds leave this many times the count. The last block has the choice among them.
const SURPLUS: f64 = 1.25;
/// A round that leaves more than this part is the last but one.
const STALLED: f64 = 0.9;
/// About how many points are priced to find where the first round stops, and are sorted to find each cut.
const SAMPLES: usize = 2048;
const SAMPLES_A_BLOCK: usize = 64;

/// What is left of the mesh between two rounds.
#[derive(Default)]
pub struct Remains {
    /// The fine triangle that each grew from, and its vertices now.
    pub triangles: Vec<(u32, [u32; 3])>,
    pub points: Vec<u32>,
    /// For each point, in each layer. It is empty before the first round.
    priced: Vec<PricedPoint>,
    /// For each point, whether all its collapses were refused, and nothing near it has changed since.
    is_settled: Vec<bool>,
    /// The prices of the cheapest collapses of some points.
    ranks: Vec<PriceRank>,
}

/// Indices into the remains.
#[derive(Clone, Default)]
struct Block {
    points: Vec<u32>,
    triangles: Vec<u32>,
}

struct Cut {
    blocks: Vec<Block>,
    /// For each point of the fine mesh that is left: its block, and its number there.
    homes: Vec<[u32; 2]>,
    is_locked: Vec<bool>,
    waiting: Vec<(u32, [u32; 3])>,
}

impl Remains {
    pub fn whole(ground: &Ground) -> Self {
        let Ground { links, layers, .. } = ground;
        let is_used = |&point: &u32| !links.leaving(point).is_empty();
        let points: Vec<_> = (0..links.kinds.len() as u32).filter(is_used).collect();
        let cheapest = |point: u32| {
            let neighbours = links
                .leaving(point)
                .iter()
                .take(8)
                .map(|&edge| links.head(edge));
            let priced = [point]
                .into_iter()
                .chain(neighbours.clone())
                .flat_map(|one| layers.first(one, links));
            let prices = Prices::new(layers, priced.collect());
            (1..=neighbours.count() as u32)
                .map(|to| PriceRank::of(prices.of(0)(to)))
                .min()
        };
        let fine = &ground.input.topology.triangles[..];
        let sampled = if points.len() > BLOCK_POINTS {
            SAMPLES
        } else {
            0
        };
        Self {
            triangles: shares::tabulate(fine.len(), |number| (number as u32, fine[number])),
            ranks: sample(&points, sampled).filter_map(cheapest).collect(),
            is_settled: vec![false; points.len()],
            priced: Vec::new(),
            points,
        }
    }

    /// Runs rounds while they are worth it, leaving no fewer triangles than `count`.
    pub fn thin(&mut self, rules: CollapseRules, count: u64) -> Result<()> {
        self.is_settled.fill(false);
        for round in 0.. {
            let before = self.triangles.len() as f64;
            let left = SURPLUS * count as f64 / before;
            if self.points.len() <= BLOCK_POINTS || left > STALLED {
                break;
            }
            // Prices only rise, so the points that are dearer than this now will outlast the round.
            self.ranks.sort_unstable();
            let dearest = self
                .ranks
                .get(((1.0 - left) * self.ranks.len() as f64) as usize);
            let dearest = dearest.copied().unwrap_or(PriceRank::LAST);
            let cut = self.cut(
                rules.ground,
                self.points.len().div_ceil(BLOCK_POINTS).next_power_of_two(),
                round,
            );
            let done = parallel::try_map(&cut.blocks, |block| {
                let mut collapser = self.collapser(rules, &cut, block);
                let fewest = (left.max(LEAST_LEFT) * block.triangles.len() as f64) as usize + 2;
                collapser.run(dearest, |now| now.fans.alive_count <= fewest)?;
                Ok::<_, crate::Error>(self.left_by(&collapser, block))
            })?;
            *self = Self::joined(cut.waiting, &done);
            if self.triangles.len() as f64 > STALLED * before {
                break;
            }
        }
        Ok(())
    }

    /// The last round: `work` has all that is left as one block, whose points it is given too.
    pub fn finish<T>(
        &mut self,
        rules: CollapseRules,
        work: impl FnOnce(&mut Collapser, &[u32]) -> Result<T>,
    ) -> Result<T> {
        let cut = self.cut(rules.ground, 1, 0);
        let mut collapser = self.collapser(rules, &cut, &cut.blocks[0]);
        let outcome = work(&mut collapser, &self.points)?;
        *self = self.left_by(&collapser, &cut.blocks[0]);
        Ok(outcome)
    }

    fn cut(&self, ground: &Ground, block_count: usize, round: u32) -> Cut {
        let input = ground.input;
        let place = |point: u32| input.rest[point as usize];
        let samples = sample(&self.points, SAMPLES_A_BLOCK * block_count).map(place);
        let splits = Splits::new(samples.collect(), block_count, round);
        let block_of = shares::tabulate(self.points.len(), |index| {
            splits.block_of(place(self.points[index]))
        });
        let mut cut = Cut {
            blocks: vec![Block::default(); block_count],
            homes: vec![[0; 2]; input.rest.len()],
            is_locked: vec![false; input.rest.len()],
            waiting: Vec::new(),
        };
        for ((&point, block), index) in self.points.iter().zip(block_of).zip(0..) {
            let members = &mut cut.blocks[block as usize].points;
            cut.homes[point as usize] = [block, members.len() as u32];
            members.push(index);
        }
        let points = |index: usize| {
            self.triangles[index]
                .1
                .map(|vertex| input.topology.leader(vertex) as usize)
        };
        let block_of = shares::tabulate(self.triangles.len(), |index| {
            let [a, b, c] = points(index).map(|point| cut.homes[point][0]);
            if a == b && b == c { a } else { u32::MAX }
        });
        for (index, block) in block_of.into_iter().enumerate() {
            if let Some(block) = cut.blocks.get_mut(block as usize) {
                block.triangles.push(index as u32);
            } else {
                points(index)
                    .into_iter()
                    .for_each(|point| cut.is_locked[point] = true);
                cut.waiting.push(self.triangles[index]);
            }
        }
        cut
    }

    fn collapser<'a>(&self, rules: CollapseRules<'a>, cut: &Cut, block: &Block) -> Collapser<'a> {
        let Ground {
            input,
            links,
            layers,
            ..
        } = rules.ground;
        let indices = || block.points.iter().map(|&index| index as usize);
        let points: Vec<_> = indices().map(|index| self.points[index]).collect();
        let triangle = |&index: &u32| {
            let (source, vertices) = self.triangles[index as usize];
            BlockTriangle {
                points: vertices.map(|vertex| cut.homes[input.topology.leader(vertex) as usize][1]),
                vertices,
                group: input.groups.get(source as usize).copied().unwrap_or(0),
                is_alive: true,
            }
        };
        let kind =
            |&point: &u32| (!cut.is_locked[point as usize]).then(|| links.kinds[point as usize]);
        let fans = Fans::new(
            block.triangles.iter().map(triangle).collect(),
            points.iter().map(kind).collect(),
        );
        let mut priced = Vec::with_capacity(points.len() * layers.count());
        for index in indices() {
            match self
                .priced
                .get(index * layers.count()..(index + 1) * layers.count())
            {
                Some(known) => priced.extend_from_slice(known),
                None => priced.extend(layers.first(self.points[index], links)),
            }
        }
        let refused = indices().map(|index| self.is_settled[index]).collect();
        Collapser::new(rules, &points, fans, Prices::new(layers, priced), refused)
    }

    fn left_by(&self, collapser: &Collapser, block: &Block) -> Self {
        let Collapser { fans, queue, .. } = collapser;
        let mut left = Self::default();
        for (triangle, &index) in fans.triangles.iter().zip(&block.triangles) {
            left.triangles.extend(
                triangle
                    .is_alive
                    .then(|| (self.triangles[index as usize].0, triangle.vertices)),
            );
        }
        for (&index, point) in block.points.iter().zip(0..) {
            if fans.around(point).is_empty() && !fans.is_locked(point) {
                continue;
            }
            left.points.push(self.points[index as usize]);
            left.priced
                .extend_from_slice(collapser.prices.of_point(point));
            let rank = queue.rank_of(point).filter(|_| !fans.is_locked(point));
            left.ranks.extend(rank.filter(|_| point % 8 == 0));
            let is_beside_a_lock = || fans.spokes(point).any(|spoke| fans.is_locked(spoke.next));
            left.is_settled
                .push(collapser.refused[point as usize] && rank.is_none() && !is_beside_a_lock());
        }
        left
    }

    fn joined(waiting: Vec<(u32, [u32; 3])>, blocks: &[Self]) -> Self {
        fn all<T: Clone>(blocks: &[Remains], part: impl Fn(&Remains) -> &[T]) -> Vec<T> {
            Vec::from_iter(blocks.iter().map(part)).concat()
        }
        let triangles = || [all(blocks, |block| &block.triangles), waiting].concat();
        let (triangles, priced) = rayon::join(triangles, || all(blocks, |block| &block.priced));
        Self {
            triangles,
            points: all(blocks, |block| &block.points),
            priced,
            is_settled: all(blocks, |block| &block.is_settled),
            ranks: all(blocks, |block| &block.ranks),
        }
    }
}

/// So many of the points, by steps that no grid's rows keep time with.
fn sample(points: &[u32], count: usize) -> impl Iterator<Item = u32> {
    let place =
        |k: u64| (u64::from(k.wrapping_mul(0x9e37_79b9) as u32) * points.len() as u64) >> 32;
    (0..count as u64).filter_map(move |k| points.get(place(k) as usize).copied())
}

/// A k-d tree whose leaves are the blocks. Node `n` has the children `2n` and `2n + 1`.
struct Splits(Vec<(Vec3, f32)>);

impl Splits {
    fn new(mut samples: Vec<Vec3>, block_count: usize, round: u32) -> Self {
        // Each round's axes are askew to those of the last, so that their cuts cross and do not run together.
        let turn = glam::Mat3::from_axis_angle(Vec3::new(0.48, 0.6, 0.64), 0.9 * round as f32);
        let mut splits = vec![(Vec3::ZERO, 0.0); block_count];
        for (node, split) in splits.iter_mut().enumerate().skip(1) {
            let length = samples.len() >> node.ilog2();
            let own = &mut samples[(node - (1 << node.ilog2())) * length..][..length];
            let bounds = Bounds::of(own.iter().map(|&place| turn * place));
            let axis = turn.row(bounds.size().max_position());
            own.sort_by(|a, b| a.dot(axis).total_cmp(&b.dot(axis)));
            *split = (axis, own[length / 2].dot(axis));
        }
        Self(splits)
    }

    fn block_of(&self, place: Vec3) -> u32 {
        let mut node = 1;
        while let Some(&(axis, level)) = self.0.get(node) {
            node = 2 * node + usize::from(place.dot(axis) >= level);
        }
        (node - self.0.len()) as u32
    }
}
