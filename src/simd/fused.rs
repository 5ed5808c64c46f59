//! Common pairs of kernels as one, which saves a trip through memory. Each rounds exactly as the pair does.

use fearless_simd::prelude::*;

use super::Kernel;
use super::arithmetic::{ABS, ADD, DIV, FLOOR, LESS, LESS_OR_EQUAL, MUL, SELECT, SUB};
use super::kernel::{F, kernels};

/// `outer`, with the result of `inner` at one of `positions`, is `joined` of the inner's inputs and then the rest.
struct Fusion {
    outer: &'static Kernel,
    positions: &'static [usize],
    inner: &'static Kernel,
    joined: &'static Kernel,
}

macro_rules! fusions {
    ($($outer:ident $positions:tt $inner:ident => $name:ident($($input:ident),*) = $body:expr;)*) => {
        kernels! { $($name($($input),*) -> 1 = [$body];)* }
        static FUSIONS: &[Fusion] = &[$(Fusion { outer: &$outer, positions: &$positions, inner: &$inner, joined: &$name }),*];
    };
}

fusions! {
    ADD [0, 1] MUL => MUL_ADD(a, b, c) = a * b + c;
    SUB [0] MUL => MUL_SUB(a, b, c) = a * b - c;
    SUB [1] MUL => SUB_PRODUCT(a, b, c) = c - a * b;
    MUL [0, 1] MUL => MUL_MUL(a, b, c) = a * b * c;
    MUL [0, 1] ADD => ADD_MUL(a, b, c) = (a + b) * c;
    MUL [0, 1] SUB => SUB_MUL(a, b, c) = (a - b) * c;
    ADD [0, 1] ADD => ADD_ADD(a, b, c) = a + b + c;
    ADD [0, 1] DIV => DIV_ADD(a, b, c) = a / b + c;
    DIV [0] MUL => MUL_DIV(a, b, c) = a * b / c;
    DIV [0] SUB => SUB_DIV(a, b, c) = (a - b) / c;
    SUB [1] FLOOR => SUB_FLOOR(a, b) = b - a.floor();
    ADD [0, 1] MUL_MUL => MUL_MUL_ADD(a, b, c, d) = a * b * c + d;
    MUL [0, 1] MUL_ADD => MUL_ADD_MUL(a, b, c, d) = (a * b + c) * d;
    MUL_ADD [2] MUL => TWO_PRODUCTS(a, b, c, d) = a * b + c * d;
    MUL [0, 1] TWO_PRODUCTS => TWO_PRODUCTS_MUL(a, b, c, d, e) = (a * b + c * d) * e;
    SUB [0] TWO_PRODUCTS_MUL => PLANE_PHASE(a, b, c, d, e, f) = (a * b + c * d) * e - f;
    ABS [0] MUL_SUB => MUL_SUB_ABS(a, b, c) = (a * b - c).abs();
    SUB [1] MUL_SUB_ABS => RIDGE(a, b, c, d) = d - (a * b - c).abs();
    SELECT [0] LESS => SELECT_LESS(a, b, c, d) = a.simd_lt(b).select(c, d);
    SELECT [0] LESS_OR_EQUAL => SELECT_LESS_OR_EQUAL(a, b, c, d) = a.simd_le(b).select(c, d);
}

/// The one kernel that does `outer` with the result of `inner` as its input number `position`.
pub fn fuse(outer: &Kernel, position: usize, inner: &Kernel) -> Option<&'static Kernel> {
    let fits = |fusion: &&Fusion| {
        fusion.outer == outer && fusion.inner == inner && fusion.positions.contains(&position)
    };
    FUSIONS.iter().find(fits).map(|fusion| fusion.joined)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fused_kernel_rounds_like_its_parts() {
        let arity = |kernel: &Kernel| match kernel.name {
            "ABS" | "FLOOR" => 1,
            "MUL_MUL" | "MUL_ADD" | "MUL_SUB" | "MUL_SUB_ABS" => 3,
            "TWO_PRODUCTS" => 4,
            "TWO_PRODUCTS_MUL" => 5,
            _ => 2,
        };
        for fusion in FUSIONS {
            for (seed, &position) in (0..40).zip(fusion.positions.iter().cycle()) {
                let inputs: Vec<f32> = (0..8)
                    .map(|k| libm::sinf((seed * 8 + k) as f32) * 3.7)
                    .collect();
                let mut outer_inputs = inputs[arity(fusion.inner)..].to_vec();
                outer_inputs.insert(position, fusion.inner.apply(&inputs)[0]);
                assert_eq!(
                    fusion.joined.apply(&inputs),
                    fusion.outer.apply(&outer_inputs),
                    "{}",
                    fusion.joined.name
                );
            }
        }
    }
}
