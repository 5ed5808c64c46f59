//! Kernels that write the fields of a grid.

use fearless_simd::{dispatch, prelude::*};

use super::kernel::{F, fma, splat};
use super::{Operand, Register, Registers};

impl Registers {
    /// Fills `target` with the bilinear blend, at the coordinates in `a` and `b`, of the values at (0, 0), (1, 0),
    /// (0, 1) and (1, 1). It is exact at the corners.
    pub fn bilinear(&mut self, target: Register, [a, b]: [Register; 2], corners: [f32; 4]) {
        let inputs = [Operand::Register(a), Operand::Register(b)];
        if corners.iter().all(|&corner| corner == corners[0]) {
            dispatch!(self.level, simd => self.map(simd, &[], &[target], #[inline(always)] |[]| [F::splat(simd, corners[0])]));
        } else {
            dispatch!(self.level, simd => self.map(simd, &inputs, &[target], #[inline(always)] |[a, b]| {
                let near = lerp(splat(a, corners[0]), splat(a, corners[1]), a);
                [lerp(near, lerp(splat(a, corners[2]), splat(a, corners[3]), a), b)]
            }));
        }
    }
}

#[inline(always)]
fn lerp<S: Simd>(from: F<S>, to: F<S>, t: F<S>) -> F<S> {
    fma(t, to, fma(-t, from, from))
}
