//! How a mesh's triangles lie on maps, and whether they lie well enough to hold one.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};

use super::texels::{Footprint, MapSize};
use crate::support::texels::{UDIM_TILES, udim_square};

/// How far coordinates may stray from a square and still be meant to stay on it.
const SLACK: f32 = 1e-3;
/// A triangle that reaches further over a map that repeats is left out, since it would lie over itself.
const WIDEST_SPAN: f32 = 2.0;
/// Overlaps are sampled on a map of this side.
const TRIAL_SIDE: usize = 128;
/// A triangle is squashed if it gets less than this part of its share of the map.
const SQUASHED: f64 = 1e-4;

/// The triangles on one picture.
#[derive(Default)]
pub struct Sheet {
    /// Its UDIM number, if it is one of several tiles.
    pub tile: Option<u32>,
    /// Where two overlap, the later one gets the texel.
    pub triangles: Vec<LaidTriangle>,
}

pub struct LaidTriangle {
    pub number: u32,
    /// The square of the plane that is moved onto the map. A triangle that reaches into two is laid twice.
    pub square: IVec2,
    pub corners: [Vec2; 3],
}

impl LaidTriangle {
    /// Negative if the map shows it from behind.
    pub fn area(&self) -> f64 {
        let [a, b, c] = self.corners.map(|corner| corner.as_dvec2());
        (b - a).perp_dot(c - a) / 2.0
    }
}

/// Lays the `chosen` triangles on UDIM tiles, or else on one map that repeats, as an engine's does.
pub fn lay_out(st: &[Vec2], triangles: &[[u32; 3]], chosen: &[u32], is_tiled: bool) -> Vec<Sheet> {
    let corners = |number: u32| triangles[number as usize].map(|vertex| st[vertex as usize]);
    let squares =
        |low: Vec2, high: Vec2| [low + SLACK, high - SLACK].map(|at| at.floor().as_ivec2());
    let all = || chosen.iter().flat_map(|&number| corners(number));
    let [first, last] = squares(
        all().fold(Vec2::MAX, Vec2::min),
        all().fold(Vec2::MIN, Vec2::max),
    );
    let mut tiles = BTreeMap::<_, Vec<_>>::new();
    for &number in chosen {
        let [a, b, c] = corners(number);
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let home = ((a + b + c) / 3.0).floor().as_ivec2().min(last).max(first);
        let [mut from, mut to] = squares(low, high);
        (from, to) = (from.min(home), to.max(home));
        if is_tiled {
            (from, to) = (
                from.max(IVec2::ZERO),
                to.min(udim_square(*UDIM_TILES.end()).into()),
            );
        } else if !(high - low).cmple(Vec2::splat(WIDEST_SPAN)).all() {
            continue;
        }
        for square in (from.y..=to.y).flat_map(|y| (from.x..=to.x).map(move |x| IVec2::new(x, y))) {
            let tile = is_tiled.then(|| UDIM_TILES.start() + (square.x + 10 * square.y) as u32);
            let corners = [a, b, c].map(|corner| corner - square.as_vec2());
            tiles.entry(tile).or_default().push(LaidTriangle {
                number,
                square,
                corners,
            });
        }
    }
    let sheet = |(tile, mut triangles): (_, Vec<LaidTriangle>)| {
        // What overshoots the square gives way to what lies in it.
        triangles.sort_by_key(|laid| laid.square == IVec2::ZERO);
        Sheet { tile, triangles }
    };
    tiles.into_iter().map(sheet).collect()
}

/// The parts of a surface's area that would not get texels of their own.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flaws {
    /// On no sheet.
    pub astray: f64,
    pub overlapping: f64,
    pub squashed: f64,
}

impl Flaws {
    pub fn sum(self) -> f64 {
        (self.astray + self.overlapping + self.squashed).min(1.0)
    }
}

/// For each label, the flaws of the `chosen` triangles that have it. They are in order, and were laid on the `sheets`.
/// `areas` has an entry for every triangle of the mesh.
pub fn find_flaws<L: Ord + Copy>(
    sheets: &[Sheet],
    chosen: &[u32],
    areas: &[f64],
    label: impl Fn(u32) -> L,
) -> Vec<Flaws> {
    let whole: f64 = chosen.iter().map(|&number| areas[number as usize]).sum();
    let is_squashed =
        |laid: &LaidTriangle| laid.area().abs() * whole < SQUASHED * areas[laid.number as usize];
    let mut found = BTreeMap::<L, (f64, Flaws)>::new();
    let mut is_laid = vec![false; chosen.len()];
    for sheet in sheets {
        for laid in &sheet.triangles {
            let index = chosen.partition_point(|&number| number < laid.number);
            if !std::mem::replace(&mut is_laid[index], true) && is_squashed(laid) {
                found.entry(label(laid.number)).or_default().1.squashed +=
                    areas[laid.number as usize];
            }
        }
        let sound: Vec<_> = sheet
            .triangles
            .iter()
            .filter(|laid| !is_squashed(laid))
            .collect();
        overlaps(&sound, areas, |number, area| {
            found.entry(label(number)).or_default().1.overlapping += area
        });
    }
    for (&number, is_laid) in chosen.iter().zip(is_laid) {
        let (total, flaws) = found.entry(label(number)).or_default();
        *total += areas[number as usize];
        flaws.astray += if is_laid { 0.0 } else { areas[number as usize] };
    }
    let shares = |(total, flaws): (f64, Flaws)| {
        let share = |area: f64| area / total.max(f64::MIN_POSITIVE);
        Flaws {
            astray: share(flaws.astray),
            overlapping: share(flaws.overlapping),
            squashed: share(flaws.squashed),
        }
    };
    found.into_values().map(shares).collect()
}

/// Tells of each triangle that shares a sample with another, and of the area that the sample stands for.
fn overlaps(triangles: &[&LaidTriangle], areas: &[f64], mut tell: impl FnMut(u32, f64)) {
    let size = MapSize {
        width: TRIAL_SIDE,
        height: TRIAL_SIDE,
        on_edges: false,
    };
    let area_of = |laid: &LaidTriangle| areas[laid.number as usize];
    let in_map: f64 = triangles.iter().map(|laid| laid.area().abs()).sum();
    // Where a texture repeats, there are many layers, and no need to draw them all.
    let within = triangles
        .iter()
        .filter(|laid| laid.corners.iter().all(is_in_square));
    if within.map(|laid| laid.area().abs()).sum::<f64>() > 4.0 {
        return triangles
            .iter()
            .for_each(|laid| tell(laid.number, area_of(laid)));
    }
    // One sample that happens on a crowded triangle must not speak for the whole mesh.
    let most = 30.0 * triangles.iter().map(|laid| area_of(laid)).sum::<f64>() / in_map;
    let mut tell = |laid: &LaidTriangle| {
        tell(
            laid.number,
            (area_of(laid) / laid.area().abs()).min(most) / size.texels() as f64,
        );
    };
    // For each sample, its first triangle, until that has been told of.
    let mut firsts = vec![None; size.texels()];
    for &laid in triangles {
        let Some(footprint) = Footprint::new(size, laid.corners) else {
            continue;
        };
        footprint.scan(
            size,
            0.0,
            |_| true,
            |texel, place| {
                if footprint.weights(place).min_element() > 1e-3 {
                    match &mut firsts[texel] {
                        None => firsts[texel] = Some(Some(laid)),
                        Some(first) => first.take().into_iter().chain([laid]).for_each(&mut tell),
                    }
                }
            },
        );
    }
}

pub fn is_in_square(st: &Vec2) -> bool {
    st.min_element() >= -SLACK && st.max_element() <= 1.0 + SLACK
}
