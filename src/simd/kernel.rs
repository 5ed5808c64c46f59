//! What a kernel is, how one is declared, and the helpers that they share.

use std::cell::RefCell;

use fearless_simd::{dispatch, f32x16, mask32x16, prelude::*};
use smallvec::SmallVec;

use super::{InstructionSet, LANES, Operand, Register, Registers};

/// One block of lanes.
pub type F<S> = f32x16<S>;

/// Adding this rounds a float below 2²² to a whole number, which is then in the low bits of the sum.
pub(super) const ROUNDER: f32 = 12_582_912.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// A lane's results depend on that lane alone.
    Lane,
    /// They depend on the adjacent lanes of the grid too.
    Neighbours,
}

/// A function from some floats to some floats, at every lane of a window. Kernels are equal by identity.
#[derive(Debug)]
pub struct Kernel {
    #[cfg_attr(not(test), expect(dead_code, reason = "it is for debugging and tests"))]
    pub name: &'static str,
    pub outputs: usize,
    pub reach: Reach,
    pub run: fn(&mut Registers, &[Operand], &[Register]),
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Kernel {
    /// Whether it takes many times as long as an addition.
    pub fn is_costly(&self) -> bool {
        use super::perlin::{NOISE, PERIODIC_NOISE};
        use super::transcendental::{ATAN, EXP, LOG, POW};
        NOISE
            .iter()
            .chain(&PERIODIC_NOISE)
            .chain(&[&ATAN, &EXP, &LOG, &POW])
            .any(|costly| *costly == self)
    }

    /// The results for one lane, bit for bit as a batch would give them.
    pub fn apply(&self, inputs: &[f32]) -> SmallVec<[f32; 4]> {
        thread_local!(static SCRATCH: RefCell<(usize, Option<Registers>)> = const { RefCell::new((0, None)) });
        SCRATCH.with_borrow_mut(|(size, scratch)| {
            let count = inputs.len() + self.outputs;
            if count > *size {
                (*size, *scratch) = (count, None);
            }
            let registers = scratch
                .get_or_insert_with(|| Registers::new(InstructionSet::chosen(), count, LANES, &[]));
            registers.set_window(0..LANES);
            let numbered: SmallVec<[Register; 8]> = (0..count as u32).map(Register).collect();
            let (sources, targets) = numbered.split_at(inputs.len());
            for (&register, &value) in sources.iter().zip(inputs) {
                registers.lanes_mut(register).fill(value);
            }
            let operands: SmallVec<[Operand; 8]> =
                sources.iter().copied().map(Operand::Register).collect();
            (self.run)(registers, &operands, targets);
            targets
                .iter()
                .map(|&register| registers.lanes(register)[0])
                .collect()
        })
    }
}

impl Registers {
    /// Whether any lane of the window is not zero.
    pub fn any(&self, operand: Operand) -> bool {
        let Operand::Register(register) = operand else {
            return self.get(operand, 0) != 0.0;
        };
        let lanes = self.lanes(register);
        dispatch!(self.level, simd => any_set(simd, lanes))
    }
}

#[inline(always)]
fn any_set<S: Simd>(simd: S, lanes: &[f32]) -> bool {
    for block in lanes.chunks_exact(LANES) {
        if F::from_slice(simd, block).simd_eq(0.0).any_false() {
            return true;
        }
    }
    false
}

/// Declares kernels of [`Reach::Lane`]: `NAME(a, b) -> 1 = [a + b];`.
macro_rules! kernels {
    ($($(#[$doc:meta])* $name:ident($($input:ident),*) -> $outputs:literal = $body:expr;)*) => {$(
        $(#[$doc])*
        pub static $name: $crate::simd::Kernel = $crate::simd::Kernel {
            name: stringify!($name),
            outputs: $outputs,
            reach: $crate::simd::Reach::Lane,
            run: |registers, inputs, outputs| {
                #[inline(always)]
                fn block<S: Simd>([$($input),*]: [F<S>; [$(stringify!($input)),*].len()]) -> [F<S>; $outputs] {
                    $body
                }
                fearless_simd::dispatch!(registers.level, simd => registers.map(simd, inputs, outputs, #[inline(always)] |values| block(values)))
            },
        };
    )*};
}
pub(super) use kernels;

/// `value` in every lane, for the same instruction set as `like`.
#[inline(always)]
pub fn splat<S: Simd>(like: F<S>, value: f32) -> F<S> {
    F::splat(like.simd, value)
}

/// `a * b + c` with one rounding, on every processor.
#[inline(always)]
pub(super) fn fma<S: Simd>(a: F<S>, b: impl SimdInto<F<S>, S>, c: impl SimdInto<F<S>, S>) -> F<S> {
    a.mul_add_precise(b, c)
}

/// Truth as the language holds it: 1 or 0.
#[inline(always)]
pub(super) fn truth<S: Simd>(mask: mask32x16<S>) -> F<S> {
    mask.select(F::splat(mask.token(), 1.0), F::splat(mask.token(), 0.0))
}

// Processors disagree about the minimum of a NaN and a number, but not about a comparison. The x86 instruction is
// defined as exactly this comparison.
#[inline(always)]
pub(super) fn min<S: Simd>(a: F<S>, b: F<S>) -> F<S> {
    if has_x86_extremes(a.simd) {
        b.min(a)
    } else {
        b.simd_lt(a).select(b, a)
    }
}

#[inline(always)]
pub(super) fn max<S: Simd>(a: F<S>, b: F<S>) -> F<S> {
    if has_x86_extremes(a.simd) {
        b.max(a)
    } else {
        a.simd_lt(b).select(b, a)
    }
}

#[inline(always)]
fn has_x86_extremes<S: Simd>(_simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    return _simd.level().as_avx2().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
}

#[inline(always)]
pub fn dot<S: Simd>(a: [F<S>; 3], b: [F<S>; 3]) -> F<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub(super) fn cross<S: Simd>(a: [F<S>; 3], b: [F<S>; 3]) -> [F<S>; 3] {
    [
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    ]
}

/// Zero stays zero.
#[inline(always)]
pub fn normalize<S: Simd>(v: [F<S>; 3]) -> [F<S>; 3] {
    let square = dot(v, v);
    let scale = square
        .simd_eq(0.0)
        .select(square, splat(square, 1.0) / square.sqrt());
    [v[0] * scale, v[1] * scale, v[2] * scale]
}
