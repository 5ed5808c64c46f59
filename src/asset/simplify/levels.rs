//! Simplifies a mesh to each of a list of goals.

use glam::{DVec3, Vec2, Vec3};

use super::collapser::{CollapseRules, Collapser, Ground};
use super::flips::Strictness;
use super::queue::PriceRank;
use super::rounds::Remains;
use super::sides::{TileSides, find_sides};
use super::swaps::swap_edges;
use crate::Result;
use crate::asset::{Subset, TriangleTree};
use crate::geometry::{Topology, distance_squared_within, shares};

/// One vertex in so many is measured first.
const SAMPLE_STEP: usize = 251;

pub struct FineMesh<'a> {
    pub topology: &'a Topology,
    /// The positions in each frame. There is at least one.
    pub frames: &'a [Vec<Vec3>],
    /// The positions before displacement.
    pub rest: &'a [Vec3],
    /// No triangle turns over in these. May be empty.
    pub st: &'a [Vec2],
    /// Quantities from 0 to 1 at each vertex, such as the channels of a colour. Triangles are spent where they bend.
    pub traits: &'a [Vec<f32>],
    /// For each triangle, a number; the boundaries between numbers are kept. May be empty.
    pub groups: &'a [u32],
    /// Vertices that must stay.
    pub pinned: &'a [u32],
    /// Called now and then with the part of the triangles that has gone; an error ends the work.
    pub go_on: &'a (dyn Fn(f64) -> Result<()> + Sync),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LevelGoal {
    /// At most so many.
    Triangles(u64),
    /// No place on either surface is further than this from the other.
    Error(f32),
}

pub struct Simplified {
    pub subset: Subset,
    /// The greatest distance of a fine vertex from the result, in any frame.
    pub error: f32,
    /// Points on the sides of a tile that could not be removed, and that the next tile may lack.
    pub stray_border_points: usize,
    /// Whether it looks like a tile, but the count left no room for the points that its sides should keep.
    pub has_loose_sides: bool,
}

/// The goals are all of one kind, and go from fine to coarse. Each level is made from the one before.
/// If a count cannot be reached, the last level has the least count that can.
pub fn simplify(input: &FineMesh, goals: &[LevelGoal]) -> Result<Vec<Simplified>> {
    let ground = &Ground::new(input);
    let (mut sides, mut remains) = rayon::join(
        || find_sides(input, &ground.links),
        || Remains::whole(ground),
    );
    let mut levels = Vec::new();
    let mut has_loose_sides = false;
    for &goal in goals {
        let fine_count = remains.triangles.len();
        let fates = &sides.fates(goal, input, &ground.links);
        let mut rules = CollapseRules {
            ground,
            fates,
            reach: None,
        };
        let count = match goal {
            LevelGoal::Triangles(count) => count,
            LevelGoal::Error(error) => {
                rules.reach = Some(error.into());
                0
            }
        };
        remains.thin(rules, count)?;
        let is_untouched =
            levels.is_empty() && remains.triangles.len() == fine_count && sides.is_empty();
        let mut stray_border_points = finish(&mut remains, rules, count)?;
        let is_missed =
            |remains: &Remains| rules.reach.is_none() && remains.triangles.len() as u64 > count;
        // From the start and in one block, so that the least count depends on neither the goal nor the levels before it.
        if is_missed(&remains) && !is_untouched {
            has_loose_sides |= sides.make_a_tile();
            (sides, remains) = (TileSides::default(), Remains::whole(ground));
            let fates = &sides.fates(goal, input, &ground.links);
            stray_border_points = finish(&mut remains, CollapseRules { fates, ..rules }, count)?;
        }
        let subset = Subset::new(input.topology, remains.triangles.clone(), input.rest.len());
        levels.push(Simplified {
            error: measure(input, &subset)?,
            subset,
            stray_border_points,
            has_loose_sides,
        });
        if is_missed(&remains) {
            break;
        }
    }
    Ok(levels)
}

/// Gives how many points are left that had to go.
fn finish(remains: &mut Remains, rules: CollapseRules, count: u64) -> Result<usize> {
    let input = rules.ground.input;
    remains.finish(rules, |collapser, points| {
        if rules.reach.is_some() {
            collapser.run(PriceRank::LAST, |_| false)?;
            collapser.remove_doomed();
            return Ok(collapser.doomed);
        }
        reach_count(collapser, count)?;
        // Swaps look only at the shape in one frame.
        if let ([positions], []) = (input.frames, input.traits) {
            let Collapser { fans, flips, .. } = collapser;
            swap_edges(fans, flips, rules.ground.trails(), points, positions);
        }
        Ok(collapser.doomed)
    })
}

/// Or comes as near as it can.
fn reach_count(collapser: &mut Collapser, count: u64) -> Result<()> {
    let fits = |collapser: &Collapser| collapser.fans.alive_count as u64 <= count;
    // Each point that must go from a border will take one triangle with it.
    let will_fit =
        |now: &Collapser| now.fans.alive_count.saturating_sub(now.doomed) as u64 <= count;
    collapser.run(PriceRank::LAST, will_fit)?;
    collapser.remove_doomed();
    for strictness in [
        Strictness::NoFolds,
        Strictness::Folds,
        Strictness::OnlyNoFlips,
    ] {
        let mut before = usize::MAX;
        while !fits(collapser) && collapser.fans.alive_count < before {
            before = collapser.fans.alive_count;
            collapser.relax(strictness);
            collapser.run(PriceRank::LAST, fits)?;
        }
    }
    Ok(())
}

/// The greatest distance of a fine vertex from a subset, in any frame.
fn measure(input: &FineMesh, subset: &Subset) -> Result<f32> {
    let mut worst = 0.0;
    for fine in input.frames {
        (input.go_on)(1.0)?;
        let positions = subset.of_vertices(fine);
        let tree = TriangleTree::new(&positions, &subset.topology.triangles);
        // A few vertices tell how far the others must be to matter.
        worst = furthest(fine.iter().step_by(SAMPLE_STEP), &tree, worst);
        let of_shares = shares::map(fine.len(), |share| {
            furthest(fine[share].iter(), &tree, worst)
        });
        worst = of_shares.into_iter().fold(worst, f64::max);
    }
    Ok(worst as f32)
}

/// The greatest distance of the vertices from a surface, if that is above `worst`.
fn furthest<'a>(
    vertices: impl Iterator<Item = &'a Vec3>,
    surface: &TriangleTree,
    mut worst: f64,
) -> f64 {
    let mut latest = None;
    for vertex in vertices.map(|vertex| vertex.as_dvec3()) {
        let is_near =
            |corners: &_| distance_squared_within(vertex, corners, worst * worst).is_some();
        if latest.as_ref().is_some_and(is_near) {
            continue;
        }
        let found = surface.any_within(vertex, worst).or_else(|| {
            let nearest = surface.nearest(vertex, f64::INFINITY)?;
            worst = nearest.distance.max(worst);
            Some(nearest.triangle)
        });
        latest = found.map(|triangle| surface.corners(triangle).map(DVec3::from));
    }
    worst
}
