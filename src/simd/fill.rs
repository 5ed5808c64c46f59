//! Kernels that write the fields of a grid.

use fearless_simd::prelude::*;

use super::block::{F, fma, min, quotient, splat, truth};
use super::{LANES, Operand, Register, Registers, dispatch};

impl Registers {
    /// Fills the first two targets with `i / steps[0]` and `j / steps[1]`, for rows of `size[0]` lanes whose first is
    /// at `start`. Lanes after the last row repeat the last lane.
    ///
    /// In a `folded` triangle, the lanes beyond the long side and its border count back from the apex instead, and the
    /// third target marks them.
    pub fn grid_places(
        &mut self,
        targets: [Register; 3],
        start: [i32; 2],
        size: [usize; 2],
        steps: [u32; 2],
        folded: bool,
    ) {
        let width = size[0] as f32;
        let last = (size[0] * size[1] - 1) as f32;
        let start = start.map(|index| index as f32);
        let [a, b] = steps.map(|steps| steps as f32);
        dispatch!(self.level(), simd => {
            let mut lanes = F::load_array(simd, std::array::from_fn(|lane| lane as f32));
            if folded {
                self.map(simd, &[], &targets, #[inline(always)] move |[]| {
                    let [i, j] = next_points(&mut lanes, width, last, start);
                    let turned = (i * b + j * a).simd_gt(a * b - start[0] * a.max(b));
                    let i = turned.select(splat(i, width - 1.0 + 2.0 * start[0]) - i, i);
                    let j = turned.select(splat(j, b) - j, j);
                    [divided(i, a), divided(j, b), truth(turned)]
                })
            } else {
                self.map(simd, &[], &targets, #[inline(always)] move |[]| {
                    let [i, j] = next_points(&mut lanes, width, last, start);
                    [divided(i, a), divided(j, b)]
                })
            }
        });
    }

    /// Fills `target` with the bilinear blend, at the coordinates in `a` and `b`, of the values at (0, 0), (1, 0),
    /// (0, 1) and (1, 1). It is exact at the corners.
    pub fn bilinear(&mut self, target: Register, [a, b]: [Register; 2], corners: [f32; 4]) {
        let [a, b] = [a, b].map(Operand::Register);
        if corners == [corners[0]; 4] {
            dispatch!(self.level(), simd => self.map(simd, &[], &[target], #[inline(always)] move |[]| [F::splat(simd, corners[0])]));
        } else if corners[0] == corners[1] && corners[2] == corners[3] {
            self.linear(target, b, [corners[0], corners[2]]);
        } else if corners[..2] == corners[2..] {
            self.linear(target, a, [corners[0], corners[1]]);
        } else {
            dispatch!(self.level(), simd => self.map(simd, &[a, b], &[target], #[inline(always)] move |[a, b]| {
                let near = blend(splat(a, corners[0]), splat(a, corners[1]), a);
                let far = blend(splat(a, corners[2]), splat(a, corners[3]), a);
                [blend(near, far, b)]
            }));
        }
    }

    fn linear(&mut self, target: Register, place: Operand, ends: [f32; 2]) {
        dispatch!(self.level(), simd => self.map(simd, &[place], &[target], #[inline(always)] move |[t]| {
            [blend(splat(t, ends[0]), splat(t, ends[1]), t)]
        }));
    }
}

/// Of whole numbers.
#[inline(always)]
fn divided<S: Simd>(index: F<S>, steps: f32) -> F<S> {
    quotient(index, splat(index, steps), splat(index, 1.0 / steps))
}

#[inline(always)]
fn next_points<S: Simd>(lanes: &mut F<S>, width: f32, last: f32, start: [f32; 2]) -> [F<S>; 2] {
    let lane = min(*lanes, splat(*lanes, last));
    *lanes += LANES as f32;
    let row = ((lane + 0.5) * (1.0 / width)).floor();
    [lane - row * width + start[0], row + start[1]]
}

/// Exactly `from` at 0, and exactly `to` at 1.
#[inline(always)]
fn blend<S: Simd>(from: F<S>, to: F<S>, t: F<S>) -> F<S> {
    fma(t, to, fma(-t, from, from))
}
