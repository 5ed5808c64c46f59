//! Shares a long loop of tiny steps among threads.
//!
//! One vertex or face is too little work to be a job of its own, so a job is a *share* of consecutive ones. The
//! shares depend only on the length of the loop, and never on the number of threads.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, zeroed_vec};
use rayon::prelude::*;

/// The steps in a share. A loop with no more stays on its own thread.
pub const SHARE: usize = 1 << 14;

/// The result of `work` for each share of `0..count`, in order.
pub fn map<T: Send>(count: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    map_by(SHARE, count, work)
}

/// Like [`map`] with shares of another length, for steps that are slow.
pub fn map_by<T: Send>(
    share: usize,
    count: usize,
    work: impl Fn(Range<usize>) -> T + Sync,
) -> Vec<T> {
    let starts = (0..count).into_par_iter().step_by(share).with_max_len(1);
    let shares = starts.map(|start| start..count.min(start + share));
    shares.map(&work).collect()
}

/// How many vertices or texels each thread takes, in work where each must look through all the patches or triangles for
/// its own. Such work must give the same however it is divided.
pub fn each_thread_takes(count: usize) -> usize {
    count
        .div_ceil(rayon::current_num_threads().min(16))
        .max(8_192)
}

/// The least and the greatest number in each column. A NaN does not count.
pub fn extremes<const WIDTH: usize>(rows: &[[f32; WIDTH]]) -> [[f32; WIDTH]; 2] {
    // So many rows are compared at once with the extremes so far at their places, in a loop over vectors.
    const RUN: usize = 64;
    let nothing = [[f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]];
    let merged = |[mut low, mut high]: [[f32; WIDTH]; 2], other: [[f32; WIDTH]; 2]| {
        widen([&mut low, &mut high], [&other[0], &other[1]]);
        [low, high]
    };
    let of_share = |share: Range<usize>| {
        let [mut lows, mut highs] = nothing.map(|row| [row; RUN]);
        for run in rows[share].chunks(RUN) {
            widen(
                [lows.as_flattened_mut(), highs.as_flattened_mut()],
                [run.as_flattened(); 2],
            );
        }
        lows.into_iter()
            .zip(highs)
            .map(Into::into)
            .fold(nothing, merged)
    };
    map(rows.len(), of_share).into_iter().fold(nothing, merged)
}

#[inline]
fn widen([lows, highs]: [&mut [f32]; 2], [other_lows, other_highs]: [&[f32]; 2]) {
    for (low, &other) in lows.iter_mut().zip(other_lows) {
        *low = if other < *low { other } else { *low };
    }
    for (high, &other) in highs.iter_mut().zip(other_highs) {
        *high = if other > *high { other } else { *high };
    }
}

/// The index of the first of some floats, or vectors of them, that has a NaN or a number larger in size than `limit`.
pub fn first_beyond<T: Pod>(items: &[T], limit: f32) -> Option<usize> {
    // With no way out in the middle, the loop is one over vectors.
    let are_within = |some: &[T]| {
        let numbers = bytemuck::cast_slice::<_, f32>(some).iter();
        numbers.fold(true, |all, number| all & (number.abs() <= limit))
    };
    let start = SHARE * items.chunks(SHARE).position(|share| !are_within(share))?;
    (start..items.len()).find(|&index| !are_within(&items[index..=index]))
}

/// Calls `change` with each item and its index.
pub fn update<T: Send>(items: &mut [T], change: impl Fn(usize, &mut T) + Sync) {
    let shares = items.par_chunks_mut(SHARE).enumerate();
    shares.for_each(|(share, items)| {
        for (offset, item) in items.iter_mut().enumerate() {
            change(share * SHARE + offset, item);
        }
    });
}

/// The `value` at each index below `count`.
pub fn tabulate<T: Zeroable + Send>(count: usize, value: impl Fn(usize) -> T + Sync) -> Vec<T> {
    // The system zeroes each page when it is first written, so that work is shared too.
    let mut values = zeroed_vec(count);
    update(&mut values, |index, slot| *slot = value(index));
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_extremes_are_found_wherever_they_lie() {
        for count in [1, 63, 65, 2 * SHARE + 5] {
            let row = |k: usize| [k as f32, -(k as f32), f32::from(k == count / 2)];
            let rows: Vec<_> = (0..count).map(row).chain([[f32::NAN; 3]]).collect();
            let (last, least) = ((count - 1) as f32, f32::from(count == 1));
            assert_eq!(extremes(&rows), [[0.0, -last, least], [last, 0.0, 1.0]]);
        }
    }

    #[test]
    fn the_first_point_beyond_a_limit_is_found_in_any_share() {
        let mut points = vec![[-2.0; 3]; 2 * SHARE + 5];
        assert_eq!(first_beyond(&points, 2.0), None);
        for (index, number) in [(2 * SHARE + 4, f32::NAN), (SHARE, -2.5), (7, f32::INFINITY)] {
            points[index][2] = number;
            assert_eq!(first_beyond(&points, 2.0), Some(index));
        }
    }

    #[test]
    fn every_index_is_visited_once_and_in_order() {
        for count in [0, 1, SHARE, 2 * SHARE + 5] {
            assert!(tabulate(count, |index| index).into_iter().eq(0..count));
            let shares = map(count, |share| share);
            assert!(shares.into_iter().flatten().eq(0..count));
        }
    }
}
