//! Carries out the collapses of one block, the cheapest first.

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::Vec3;

use super::FineMesh;
use super::bound::Bound;
use super::fans::{Collapse, Fan, Fans, MOST_SPOKES};
use super::flips::{Flips, Strictness, rest_normals};
use super::links::Links;
use super::quadric::{PricedLayers, Prices};
use super::queue::{PriceRank, Queue};
use super::sides::Fate;
use super::trails::Trails;
use crate::Result;

/// A point that must go is offered at this part of its price, so that it goes while the triangles near it are small.
const DISCOUNT: f64 = 0.02;
/// Collapses that are tried between two looks at whether to go on.
const TRIES_BETWEEN_CHECKS: usize = 1024;

/// What is known of the fine mesh, for all blocks and all goals.
pub struct Ground<'a> {
    pub input: &'a FineMesh<'a>,
    pub links: Links<'a>,
    pub layers: PricedLayers<'a>,
    rest_normals: Vec<Vec3>,
    /// How many triangles have gone.
    removed: AtomicUsize,
}

impl<'a> Ground<'a> {
    pub fn new(input: &'a FineMesh<'a>) -> Self {
        let layers = || {
            let rest_normals = rest_normals(input);
            (PricedLayers::new(input, &rest_normals), rest_normals)
        };
        let (links, (layers, rest_normals)) = rayon::join(|| Links::new(input), layers);
        Self {
            input,
            links,
            layers,
            rest_normals,
            removed: AtomicUsize::new(0),
        }
    }

    pub fn trails(&self) -> Trails<'_> {
        Trails::new(self.input, &self.links)
    }

    fn go_on(&self, more_removed: usize) -> Result<()> {
        let removed = self.removed.fetch_add(more_removed, Relaxed) + more_removed;
        (self.input.go_on)(removed as f64 / self.input.topology.triangles.len().max(1) as f64)
    }
}

/// What all the collapses towards one goal keep to, besides leaving the mesh whole and its triangles unflipped.
#[derive(Clone, Copy)]
pub struct CollapseRules<'a> {
    pub ground: &'a Ground<'a>,
    /// For each point of the fine mesh.
    pub fates: &'a [Fate],
    /// The bound on the error, if there is one.
    pub reach: Option<f64>,
}

pub struct Collapser<'a> {
    ground: &'a Ground<'a>,
    pub fans: Fans,
    pub flips: Flips<'a>,
    bound: Option<Bound<'a>>,
    pub prices: Prices,
    pub queue: Queue,
    fates: Vec<Fate>,
    /// How many points must still go.
    pub doomed: usize,
    /// For each point, whether a collapse of it was refused. A change nearby may allow it.
    pub refused: Vec<bool>,
    /// For each point, the offer before which all have been refused since that change.
    tried: Vec<Offer>,
}

impl<'a> Collapser<'a> {
    /// `points` are the block's, as the fine mesh numbers them.
    pub fn new(
        rules: CollapseRules<'a>,
        points: &[u32],
        fans: Fans,
        prices: Prices,
        refused: Vec<bool>,
    ) -> Self {
        let CollapseRules { ground, reach, .. } = rules;
        let fates: Vec<_> = points
            .iter()
            .map(|&point| rules.fates[point as usize])
            .collect();
        Self {
            ground,
            queue: Queue::new(0),
            fans,
            flips: Flips {
                input: ground.input,
                rest_normals: &ground.rest_normals,
                strictness: Strictness::NoFolds,
            },
            bound: reach
                .map(|reach| Bound::new(ground.trails(), ground.input.frames, reach, points)),
            prices,
            doomed: fates.iter().filter(|&&fate| fate == Fate::MustGo).count(),
            fates,
            refused,
            tried: Vec::new(),
        }
    }

    /// Collapses until `is_done`, or until nothing more is allowed at a price up to the `last`.
    pub fn run(&mut self, last: PriceRank, is_done: impl Fn(&Self) -> bool) -> Result<()> {
        self.queue_all();
        let mut told = self.fans.alive_count;
        for tries in 1.. {
            let next = (!is_done(self)).then(|| self.queue.pop(last)).flatten();
            if tries % TRIES_BETWEEN_CHECKS == 0 || next.is_none() {
                let alive = self.fans.alive_count;
                self.ground
                    .go_on(std::mem::replace(&mut told, alive) - alive)?;
            }
            let Some((point, rank)) = next else { break };
            self.try_point(point, rank);
        }
        Ok(())
    }

    /// Gives the collapses that were refused another chance.
    pub fn relax(&mut self, strictness: Strictness) {
        self.flips.strictness = strictness;
        self.refused.fill(false);
    }

    /// Removes the points that must go, at any price. One that is refused is helped by removing a neighbour.
    pub fn remove_doomed(&mut self) {
        let mut is_moving = true;
        while self.doomed > 0 && is_moving {
            is_moving = false;
            for point in 0..self.fans.point_count() {
                if self.fates[point as usize] != Fate::MustGo {
                    continue;
                }
                let neighbours: Vec<_> = self.fans.spokes(point).map(|spoke| spoke.next).collect();
                is_moving |=
                    self.force(point) || neighbours.into_iter().any(|other| self.force(other));
            }
        }
    }

    fn force(&mut self, point: u32) -> bool {
        self.try_offers(point, 0, PriceRank::LAST).is_ok()
    }

    fn queue_all(&mut self) {
        self.queue = Queue::new(self.fans.point_count());
        self.tried = vec![0; self.fates.len()];
        for point in 0..self.fans.point_count() {
            if self.refused[point as usize] {
                continue;
            }
            match self.offer_from(point, 0) {
                Some(offer) => self.queue.push(point, rank_of(offer)),
                None => self.refused[point as usize] = !self.fans.is_locked(point),
            }
        }
    }

    /// The cheapest collapse of a point onto one of the `targets` that is no cheaper than `least`, or else the greatest number.
    #[inline(always)]
    fn best_offer(&self, from: u32, targets: &[u32], least: Offer) -> Offer {
        let discount = if self.fates[from as usize] == Fate::MustGo {
            DISCOUNT
        } else {
            1.0
        };
        let (price, mut best) = (self.prices.of(from), Offer::MAX);
        for &to in targets {
            let offer = u64::from(((price(to) * discount) as f32).to_bits()) << 32 | u64::from(to);
            best = best.min(select_unpredictable(offer >= least, offer, Offer::MAX));
        }
        best
    }

    fn offer_from(&self, point: u32, least: Offer) -> Option<Offer> {
        if self.fates[point as usize] == Fate::Stays {
            return None;
        }
        let best = self.best_offer(
            point,
            self.fans.targets(point, &mut [0; MOST_SPOKES]),
            least,
        );
        (best != Offer::MAX).then_some(best)
    }

    /// Prices rise as points merge, and the queue is not told. So a point's turn may turn out to be later.
    fn try_point(&mut self, point: u32, turn: PriceRank) {
        let least = std::mem::take(&mut self.tried[point as usize]);
        match self.try_offers(point, least, turn) {
            Ok(()) => {}
            Err((None, _)) => self.refused[point as usize] = !self.fans.is_locked(point),
            Err((Some(next), has_tried)) => {
                self.refused[point as usize] |= has_tried;
                self.tried[point as usize] = if self.refused[point as usize] {
                    next
                } else {
                    0
                };
                self.queue.push(point, rank_of(next));
            }
        }
    }

    /// Carries out the first that is allowed, up to a rank. Otherwise it gives the next offer, and whether any was refused.
    fn try_offers(
        &mut self,
        point: u32,
        least: Offer,
        last: PriceRank,
    ) -> Result<(), (Option<Offer>, bool)> {
        let mut next = self.offer_from(point, least);
        let mut has_tried = false;
        while let Some(offer) = next.filter(|&offer| rank_of(offer) <= last) {
            if self.attempt(point, offer as u32) {
                return Ok(());
            }
            (next, has_tried) = (self.offer_from(point, offer + 1), true);
        }
        Err((next, has_tried))
    }

    /// Carries a collapse out if it is allowed, and says whether it was. The cheapest tests come first.
    fn attempt(&mut self, from: u32, to: u32) -> bool {
        // With no count to reach, nothing else would stop a flat surface from losing all its colours.
        if self.bound.is_some() && !self.prices.keeps_traits(from, to) {
            return false;
        }
        let fans = &self.fans;
        let Some(ring) = &fans.ring(from) else {
            return false;
        };
        let Some(collapse) = &fans.plan(ring, to) else {
            return false;
        };
        let is_allowed = self
            .bound
            .as_ref()
            .is_none_or(|bound| bound.keeps_point(fans, collapse))
            && self.flips.allow(fans, collapse)
            && self
                .bound
                .as_mut()
                .is_none_or(|bound| bound.allows(fans, collapse));
        if is_allowed {
            self.carry_out(ring, collapse);
        }
        is_allowed
    }

    fn carry_out(&mut self, ring: &Fan, collapse: &Collapse) {
        let Collapse { from, to, .. } = *collapse;
        self.fans.apply(collapse);
        self.prices.merge(from, to);
        if std::mem::replace(&mut self.fates[from as usize], Fate::Free) == Fate::MustGo {
            self.doomed -= 1;
        }
        for neighbour in ring.neighbours() {
            if std::mem::take(&mut self.refused[neighbour as usize]) {
                self.tried[neighbour as usize] = 0;
                if let Some(offer) = self.offer_from(neighbour, 0) {
                    self.queue.push(neighbour, rank_of(offer));
                }
            }
        }
        // Each of these has a new edge to `to`, which may be its cheapest.
        for (spoke, _) in &collapse.changed {
            self.queue
                .push(spoke.next, rank_of(self.best_offer(spoke.next, &[to], 0)));
        }
    }
}

/// The bits of a price and then the point that is moved onto, so that the least number is the cheapest collapse.
type Offer = u64;

fn rank_of(offer: Offer) -> PriceRank {
    PriceRank::of(f32::from_bits((offer >> 32) as u32).into())
}
