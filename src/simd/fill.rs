//! Kernels that write the fields of a grid.

use fearless_simd::{dispatch, prelude::*};

use super::kernel::{F, fma, min, splat, truth};
use super::{LANES, Operand, Register, Registers};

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
        let (width, last) = (size[0] as f32, (size[0] * size[1] - 1) as f32);
        let (start, [a, b]) = (
            start.map(|index| index as f32),
            steps.map(|steps| steps as f32),
        );
        dispatch!(self.level, simd => {
            let mut lanes = F::load_array(simd, std::array::from_fn(|lane| lane as f32));
            if folded {
                self.map(simd, &[], &targets, #[inline(always)] move |[]| {
                    let [i, j] = next_points(&mut lanes, width, last, start);
                    let turned = (i * b + j * a).simd_gt(a * b - start[0] * a.max(b));
                    let back = splat(i, width - 1.0 + 2.0 * start[0]) - i;
                    [turned.select(back, i) / a, turned.select(splat(j, b) - j, j) / b, truth(turned)]
                })
            } else {
                self.map(simd, &[], &targets, #[inline(always)] move |[]| {
                    let [i, j] = next_points(&mut lanes, width, last, start);
                    [i / a, j / b]
                })
            }
        });
    }

    /// Fills `target` with the bilinear blend, at the coordinates in `a` and `b`, of the values at (0, 0), (1, 0),
    /// (0, 1) and (1, 1). It is exact at the corners.
    pub fn bilinear(&mut self, target: Register, [a, b]: [Register; 2], corners: [f32; 4]) {
        let inputs = [Operand::Register(a), Operand::Register(b)];
        if corners.iter().all(|&corner| corner == corners[0]) {
            dispatch!(self.level, simd => self.map(simd, &[], &[target], #[inline(always)] move |[]| [F::splat(simd, corners[0])]));
        } else if corners[..2] == corners[2..]
            || (corners[0] == corners[1] && corners[2] == corners[3])
        {
            let (input, end) = if corners[0] == corners[1] {
                (&inputs[1..], corners[2])
            } else {
                (&inputs[..1], corners[1])
            };
            dispatch!(self.level, simd => self.map(simd, input, &[target], #[inline(always)] move |[t]| {
                [lerp(splat(t, corners[0]), splat(t, end), t)]
            }));
        } else {
            dispatch!(self.level, simd => self.map(simd, &inputs, &[target], #[inline(always)] move |[a, b]| {
                let near = lerp(splat(a, corners[0]), splat(a, corners[1]), a);
                [lerp(near, lerp(splat(a, corners[2]), splat(a, corners[3]), a), b)]
            }));
        }
    }
}

#[inline(always)]
fn next_points<S: Simd>(lanes: &mut F<S>, width: f32, last: f32, start: [f32; 2]) -> [F<S>; 2] {
    let lane = min(*lanes, splat(*lanes, last));
    *lanes += LANES as f32;
    let row = ((lane + 0.5) * (1.0 / width)).floor();
    [lane - row * width + start[0], row + start[1]]
}

#[inline(always)]
fn lerp<S: Simd>(from: F<S>, to: F<S>, t: F<S>) -> F<S> {
    fma(t, to, fma(-t, from, from))
}
