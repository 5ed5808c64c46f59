//! Finds the points that a displacement carries to given places, as seen from above.
//!
//! A choppy wave moves the water sideways, so the surface over a place came from somewhere else. Each point is searched
//! for by Newton's method, with the slopes taken from two more runs of the shader. Where Newton's step does no good,
//! as near a fold, the point instead moves back by half of its miss, which ends on a part that faces up.

use glam::{Mat2, Vec2, Vec3, Vec3Swizzles};

use crate::Result;

const MOST_ROUNDS: usize = 60;
/// A miss is no fault below this part of the point's own motion, or a few steps of a float.
const ALLOWED_MISS: f32 = 2e-3;

#[derive(Clone)]
struct Pursuit {
    target: Vec2,
    trial: Vec3,
    best: Vec3,
    best_miss: f32,
    /// How far the best trial was moved.
    motion: f32,
}

impl Pursuit {
    /// The spacing of floats here, roughly.
    fn grain(&self) -> f32 {
        f32::EPSILON * self.target.abs().max_element().max(self.motion)
    }

    fn probe_step(&self) -> f32 {
        (64.0 * self.grain()).max(1e-3 * self.motion).max(1e-20)
    }

    fn is_found(&self) -> bool {
        self.best_miss <= 4.0 * self.grain() + 1e-5 * self.motion
    }

    /// Takes where the trial ended up, and says whether it is the best so far.
    fn record(&mut self, moved: Vec3) -> bool {
        let miss = moved.xz().distance(self.target);
        let is_better = miss < self.best_miss;
        if is_better {
            self.best = self.trial;
            self.best_miss = miss;
            self.motion = moved.distance(self.trial);
        }
        is_better
    }

    fn advance(&mut self, moved: Vec3, probes: [Vec3; 2], trusts_slopes: bool) {
        let miss = moved.xz() - self.target;
        let [along_x, along_z] = probes.map(|probe| (probe - moved).xz() / self.probe_step());
        let slopes = Mat2::from_cols(along_x, along_z);
        let step = if trusts_slopes && slopes.determinant() > 0.0 {
            (slopes.inverse() * miss).clamp_length_max(4.0 * miss.length())
        } else {
            0.5 * miss
        };
        if step.is_finite() {
            self.trial -= Vec3::new(step.x, 0.0, step.y);
        }
    }
}

/// Gives a rest point for each place, at the place's own height, and how many of them miss. `displace` moves points,
/// each of which comes with the number of its place.
pub fn find_rest_points(
    places: &[Vec3],
    displace: impl Fn(&[(usize, Vec3)]) -> Result<Vec<Vec3>>,
) -> Result<(Vec<Vec3>, usize)> {
    let start = |&place: &Vec3| Pursuit {
        target: place.xz(),
        trial: place,
        best: place,
        best_miss: f32::INFINITY,
        motion: 0.0,
    };
    let mut searches: Vec<_> = places.iter().map(start).collect();
    let mut open: Vec<_> = (0..places.len()).collect();
    for _ in 0..MOST_ROUNDS {
        let trials: Vec<_> = open
            .iter()
            .map(|&place| (place, searches[place].trial))
            .collect();
        let mut missed = Vec::new();
        for (&place, moved) in open.iter().zip(displace(&trials)?) {
            let is_better = searches[place].record(moved);
            missed.extend((!searches[place].is_found()).then_some((place, moved, is_better)));
        }
        if missed.is_empty() {
            break;
        }
        open = missed.iter().map(|&(place, ..)| place).collect();
        let beside = |&place: &usize| {
            let search = &searches[place];
            [Vec3::X, Vec3::Z].map(|axis| (place, search.trial + axis * search.probe_step()))
        };
        let probes = displace(&Vec::from_iter(open.iter().flat_map(beside)))?;
        for ((place, moved, is_better), &probes) in missed.into_iter().zip(probes.as_chunks().0) {
            searches[place].advance(moved, probes, is_better);
        }
    }
    let misses =
        |search: &&Pursuit| search.best_miss > ALLOWED_MISS * search.motion + 32.0 * search.grain();
    let missed = searches.iter().filter(misses).count();
    Ok((searches.iter().map(|search| search.best).collect(), missed))
}
