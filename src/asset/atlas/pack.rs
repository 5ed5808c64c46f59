//! Lays charts on a map by their outlines, all at one scale and as large as they fit.
//!
//! The map is a grid of cells, each of whose rows lists its free stretches. A chart, with its gutter, is the stretches
//! that it takes of each row. The largest goes first, to the lowest place where it fits in any of several turns, which
//! may be in another's hollow. If too much is left empty, the longest charts are cut in two.

use std::ops::Range;

use glam::{DAffine2, DMat2, DVec2};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::flatten::Chart;
use super::shell::Shell;

/// The part of the map that is enough, and how often charts are cut to reach it.
const GOOD_USE: f64 = 0.68;
const MOST_CUTS: usize = 5;
/// So many of the largest charts are tried in every turn and every row. The rest go on from where the last went.
const CAREFUL_CHARTS: usize = 128;
/// The space between charts: this part of the map's side, but at least so many texels, unless that crowds them out.
const GUTTER: f64 = 1.0 / 256.0;
const GUTTER_TEXELS: f64 = 2.0;

pub struct Packing {
    pub charts: Vec<Chart>,
    /// For each chart, the way from its plane to the unit square.
    pub places: Vec<DAffine2>,
    /// In texels.
    pub gutter: f64,
    used: f64,
}

pub fn pack(shell: &Shell, charts: Vec<Chart>, size: [usize; 2]) -> Packing {
    // Each chart takes only a few cells in the end, and the board has room for that many.
    let ever_smaller = std::iter::successors(Some(0.75), |part: &f64| Some(part * part.max(0.5)));
    let mut best = pack_as_they_are(charts, size, ever_smaller.take(80));
    let mut charts = best.charts.clone();
    for _ in 0..MOST_CUTS {
        let count = charts.len();
        if best.used >= GOOD_USE || count > CAREFUL_CHARTS {
            break;
        }
        charts = cut_longest(shell, charts);
        if charts.len() == count {
            break;
        }
        // More seams must earn their keep.
        let worthwhile = (1.02 * best.used).sqrt();
        let packing = pack_as_they_are(charts.clone(), size, [worthwhile]);
        if packing.used > best.used {
            best = packing;
        }
    }
    best
}

/// Halves each chart that is nearly as long as the longest.
fn cut_longest(shell: &Shell, charts: Vec<Chart>) -> Vec<Chart> {
    let boxes: Vec<_> = charts.iter().map(Chart::tightest_box).collect();
    let longest = boxes
        .iter()
        .map(|(_, size)| size.max_element())
        .fold(0.0, f64::max);
    let cut = |(chart, (turn, size)): (Chart, (DVec2, DVec2))| {
        if size.max_element() < 0.8 * longest {
            return vec![chart];
        }
        let axis = size.max_position();
        let middle = chart.bounds(turn)[0][axis] + size[axis] / 2.0;
        let is_beyond = |&[a, b, c]: &[DVec2; 3]| turn.rotate(a + b + c)[axis] > 3.0 * middle;
        let mut labels: Vec<_> = chart.corners.iter().map(is_beyond).collect();
        let region = shell.region(chart.triangles.clone());
        super::charts::straighten(&region, &mut labels);
        let corners =
            |triangle| chart.corners[chart.triangles.partition_point(|one| one < triangle)];
        let parts = region.parts(&labels);
        parts
            .iter()
            .map(|part| Chart::new(part, part.triangles.iter().map(corners).collect()))
            .collect()
    };
    charts.into_iter().zip(boxes).flat_map(cut).collect()
}

/// Grows the charts from the first of `starts` at which they fit. Those are parts of the scale that would fill the map.
/// If there is none, nothing is used.
fn pack_as_they_are(
    mut charts: Vec<Chart>,
    size: [usize; 2],
    starts: impl IntoIterator<Item = f64>,
) -> Packing {
    charts.sort_by(|a, b| b.area.total_cmp(&a.area));
    let board = Board::new(size, charts.len());
    let uprights: Vec<_> = charts
        .par_iter()
        .map(|chart| chart.tightest_box().0)
        .collect();
    let area: f64 = charts.iter().map(|chart| chart.area).sum();
    let full_scale = (board.cells.element_product() / area).sqrt();
    let attempt = |part: f64| {
        Some((
            part,
            board.place_all(&charts, &uprights, part * full_scale)?,
        ))
    };
    let mut too_large = 1.0;
    let mut best = (0.0, vec![DAffine2::ZERO; charts.len()]);
    for part in starts {
        match attempt(part) {
            Some(found) => {
                best = found;
                break;
            }
            None => too_large = part,
        }
    }
    let rounds = if best.0 > 0.0 { 3 } else { 0 };
    for _ in 0..rounds {
        let parts = [1.0, 2.0].map(|thirds| best.0 + (too_large - best.0) * thirds / 3.0);
        match rayon::join(|| attempt(parts[0]), || attempt(parts[1])) {
            (_, Some(found)) => best = found,
            (Some(found), None) => (best, too_large) = (found, parts[1]),
            (None, None) => too_large = parts[0],
        }
    }
    Packing {
        charts,
        places: best.1,
        gutter: board.gutter * size[0] as f64 / board.cells.x,
        used: best.0 * best.0,
    }
}

struct Board {
    /// Across and up. They need not be whole.
    cells: DVec2,
    /// In cells.
    gutter: f64,
}

/// A chart in one turn, with its gutter.
struct ChartStencil {
    to_cells: DAffine2,
    height: usize,
    /// The cells that it takes, by row, the longest stretch first.
    stretches: Vec<(usize, Range<u32>)>,
    /// The mean row of those cells.
    middle: f64,
}

/// One row of a stencil, while the outline is drawn on it.
#[derive(Clone, Default)]
struct StencilRow {
    /// From left to right. None touches the next.
    stretches: SmallVec<[Range<u32>; 4]>,
    /// Where the outline crosses the middle of the row.
    crossings: SmallVec<[f64; 4]>,
}

impl StencilRow {
    fn add(&mut self, new: Range<u32>) {
        let all = &mut self.stretches;
        let first = all.iter().take_while(|old| old.end < new.start).count();
        let touched = all[first..]
            .iter()
            .take_while(|old| old.start <= new.end)
            .count();
        if touched == 0 {
            return all.insert(first, new);
        }
        all[first] = all[first].start.min(new.start)..all[first + touched - 1].end.max(new.end);
        if touched > 1 {
            all.drain(first + 1..first + touched);
        }
    }
}

impl Board {
    fn new(size: [usize; 2], charts: usize) -> Self {
        let texels = DVec2::new(size[0] as f64, size[1] as f64);
        let side = texels.element_product().sqrt();
        let in_a_row = (charts as f64).sqrt();
        let cells = (12.0 * in_a_row)
            .max(512.0)
            .max(16.0 * side / texels.min_element());
        let gutter = GUTTER.max(GUTTER_TEXELS / side).min(0.2 / in_a_row);
        Self {
            cells: texels * cells / side,
            gutter: cells * gutter.min(0.2 * texels.min_element() / side),
        }
    }

    fn place_all(&self, charts: &[Chart], uprights: &[DVec2], scale: f64) -> Option<Vec<DAffine2>> {
        let whole_row = 0..self.cells.x as u32;
        let mut free = vec![vec![whole_row]; self.cells.y as usize];
        let mut latest_row = 0;
        let mut place = |(index, (chart, upright)): (usize, (&Chart, &DVec2))| {
            let is_careful = index < CAREFUL_CHARTS;
            let degrees: &[f64] = match is_careful {
                true => &[0.0, 90.0, 180.0, 270.0, 45.0, 135.0, 225.0, 315.0],
                false => &[0.0, 90.0],
            };
            let turns = degrees
                .iter()
                .map(|angle| DVec2::from_angle(angle.to_radians()).rotate(*upright));
            let stencils: Vec<_> = turns
                .filter_map(|turn| self.stencil(chart, turn, scale))
                .collect();
            let first_row = if is_careful { 0 } else { latest_row };
            let (stencil, column, row) = lowest_fit(&free, &stencils, first_row)
                .or_else(|| lowest_fit(&free, &stencils, 0).filter(|_| first_row > 0))?;
            latest_row = row;
            for (rise, stretch) in &stencil.stretches {
                take(
                    &mut free[row + rise],
                    stretch.start + column..stretch.end + column,
                );
            }
            let corner = DVec2::new(f64::from(column), row as f64) + self.gutter / 2.0;
            Some(
                DAffine2::from_scale(self.cells.recip())
                    * DAffine2::from_translation(corner)
                    * stencil.to_cells,
            )
        };
        charts
            .iter()
            .zip(uprights)
            .enumerate()
            .map(&mut place)
            .collect()
    }

    /// The gutter lies above the chart and to its right. Nothing if it is larger than the board.
    fn stencil(&self, chart: &Chart, turn: DVec2, scale: f64) -> Option<ChartStencil> {
        let [low, high] = chart.bounds(turn);
        let size = (high - low) * scale + self.gutter;
        if !size.cmplt(self.cells).all() {
            return None;
        }
        let linear = DMat2::from_cols(turn, turn.perp()) * scale;
        let to_cells = DAffine2::from_mat2_translation(linear, -low * scale);
        let height = size.y as usize + 1;
        let cells = |a: f64, b: f64| a.min(b) as u32..(a.max(b) + self.gutter) as u32 + 1;
        let mut rows = vec![StencilRow::default(); height];
        for side in &chart.outline {
            let [mut a, mut b] = side.map(|end| to_cells.transform_point2(end));
            if a.y > b.y {
                (a, b) = (b, a);
            }
            let across = |y: f64, if_level: f64| match b.y > a.y {
                true => a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0),
                false => if_level,
            };
            let reached = rows
                .iter_mut()
                .enumerate()
                .take((b.y + self.gutter) as usize + 1);
            for (index, row) in reached.skip(a.y as usize) {
                let y = index as f64;
                row.add(cells(across(y - self.gutter, a.x), across(y + 1.0, b.x)));
                if (a.y..b.y).contains(&(y + 0.5)) {
                    row.crossings.push(across(y + 0.5, a.x));
                }
            }
        }
        let mut taken = Vec::with_capacity(height);
        for (index, mut row) in rows.into_iter().enumerate() {
            // A row enters the chart at one crossing of the outline, and leaves it at the next.
            let mut crossings = std::mem::take(&mut row.crossings);
            crossings.sort_unstable_by(f64::total_cmp);
            for pair in crossings.chunks_exact(2) {
                row.add(cells(pair[0], pair[1]));
            }
            taken.extend(row.stretches.into_iter().map(|stretch| (index, stretch)));
        }
        taken.sort_by_key(|(_, stretch)| std::cmp::Reverse(stretch.len()));
        let moment: usize = taken.iter().map(|(row, stretch)| row * stretch.len()).sum();
        let count: usize = taken.iter().map(|(_, stretch)| stretch.len()).sum();
        Some(ChartStencil {
            to_cells,
            height,
            middle: moment as f64 / count as f64,
            stretches: taken,
        })
    }
}

/// The stencil that can lie lowest, with its column and row.
fn lowest_fit<'a>(
    free: &[Vec<Range<u32>>],
    stencils: &'a [ChartStencil],
    first_row: usize,
) -> Option<(&'a ChartStencil, u32, usize)> {
    let mut best = None;
    let mut lowest = f64::INFINITY;
    for stencil in stencils {
        let level = |row: usize| row as f64 + stencil.middle;
        let rows = first_row..(free.len() + 1).saturating_sub(stencil.height);
        let mut rows = rows.take_while(|&row| level(row) < lowest);
        if let Some((column, row)) =
            rows.find_map(|row| Some((leftmost_fit(&free[row..], stencil)?, row)))
        {
            (best, lowest) = (Some((stencil, column, row)), level(row));
        }
    }
    best
}

/// Each stretch in turn pushes the stencil to the right until it has room, until none needs to.
fn leftmost_fit(free: &[Vec<Range<u32>>], stencil: &ChartStencil) -> Option<u32> {
    let mut column = 0;
    'pushed: loop {
        for (row, stretch) in &stencil.stretches {
            let (start, length) = (column + stretch.start, stretch.end - stretch.start);
            let room = free[*row]
                .iter()
                .find(|room| room.start.max(start) + length <= room.end)?;
            if room.start > start {
                column += room.start - start;
                continue 'pushed;
            }
        }
        return Some(column);
    }
}

/// Scraps of a cell or two are dropped, since they hold nothing and slow every search.
fn take(row: &mut Vec<Range<u32>>, taken: Range<u32>) {
    let index = row.partition_point(|room| room.end < taken.end);
    if let Some(room) = row
        .get(index)
        .filter(|room| room.start <= taken.start)
        .cloned()
    {
        let left = [room.start..taken.start, taken.end..room.end];
        row.splice(
            index..=index,
            left.into_iter().filter(|room| room.len() > 2),
        );
    }
}
