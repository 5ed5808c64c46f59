//! Kernels that need no approximation.

use fearless_simd::{prelude::*, u32x16};

use super::kernel::{F, dot, kernels, max, min, normalize, splat, truth};
use super::{Kernel, LANES, Reach};

kernels! {
    COPY(a) -> 1 = [a];
    ADD(a, b) -> 1 = [a + b];
    SUB(a, b) -> 1 = [a - b];
    MUL(a, b) -> 1 = [a * b];
    DIV(a, b) -> 1 = [a / b];
    NEG(a) -> 1 = [-a];
    ABS(a) -> 1 = [a.abs()];
    SIGN(a) -> 1 = [truth(a.simd_gt(0.0)) - truth(a.simd_lt(0.0))];
    FLOOR(a) -> 1 = [a.floor()];
    CEIL(a) -> 1 = [a.ceil()];
    /// Halves go away from zero.
    ROUND(a) -> 1 = [a.round()];
    /// The result has the sign of `b` and is smaller than it; it is 0 where `b` is.
    MOD(a, b) -> 1 = {
        let rest = a - b * (a / b).floor();
        // The quotient may have rounded up to a whole number.
        let rest = (rest * b).simd_lt(0.0).select(rest + b, rest);
        // A rest just short of `b` may have rounded up to it, and then the float before `b` is the nearest answer.
        let before_b: F<S> = (b.bitcast::<u32x16<S>>() - 1).bitcast();
        let rest = rest.abs().simd_ge(b.abs()).select(before_b, rest);
        // Where `a` is so large that floats lie further apart than `b`, even the sign can be lost.
        let is_lost = (rest * b).simd_lt(0.0) | b.simd_eq(0.0);
        [is_lost.select(splat(a, 0.0), rest)]
    };
    MIN(a, b) -> 1 = [min(a, b)];
    MAX(a, b) -> 1 = [max(a, b)];
    CLAMP(a, low, high) -> 1 = [a.simd_lt(low).select(low, min(a, high))];
    MIX(a, b, t) -> 1 = [a * (splat(t, 1.0) - t) + b * t];
    SMOOTHSTEP(low, high, x) -> 1 = {
        let t = (x - low) / (high - low);
        let eased = t * t * (splat(t, 3.0) - (t + t));
        [x.simd_lt(low).select(splat(t, 0.0), x.simd_ge(high).select(splat(t, 1.0), eased))]
    };
    /// 0 below zero.
    SQRT(a) -> 1 = [max(a, splat(a, 0.0)).sqrt()];
    LESS(a, b) -> 1 = [truth(a.simd_lt(b))];
    LESS_OR_EQUAL(a, b) -> 1 = [truth(a.simd_le(b))];
    EQUAL(a, b) -> 1 = [truth(a.simd_eq(b))];
    UNEQUAL(a, b) -> 1 = [truth(!a.simd_eq(b))];
    SELECT(condition, a, b) -> 1 = [condition.simd_eq(0.0).select(b, a)];
    DOT(ax, ay, az, bx, by, bz) -> 1 = [dot([ax, ay, az], [bx, by, bz])];
    NORMALIZE(x, y, z) -> 3 = normalize([x, y, z]);
    /// Uniform on 0..1, and unrelated for any two inputs that differ.
    HASH(a, b, c, d, salt) -> 1 = {
        let mut state = u32x16::splat(a.simd, 0x9e37_79b9);
        for input in [salt, a, b, c, d] {
            // Adding zero turns -0 into 0.
            state ^= (input + 0.0).bitcast::<u32x16<S>>();
            state = (state ^ (state >> 16)) * 0x7feb_352d;
            state = (state ^ (state >> 15)) * 0x846c_a68b;
            state ^= state >> 16;
        }
        [((state >> 9) | 0x3f80_0000).bitcast::<F<S>>() - 1.0]
    };
    /// What a displacement shader's results become: `P`, a unit `N`, the signed distance moved, and a flag that is
    /// set where they were not finite, so that the vertex stays at rest.
    SETTLE(px, py, pz, nx, ny, nz, rx, ry, rz, mx, my, mz) -> 8 =
        settle([px, py, pz], normalize([nx, ny, nz]), [rx, ry, rz], [mx, my, mz]);
    /// The same, for an `N` that has been normalized.
    SETTLE_UNIT(px, py, pz, nx, ny, nz, rx, ry, rz, mx, my, mz) -> 8 =
        settle([px, py, pz], [nx, ny, nz], [rx, ry, rz], [mx, my, mz]);
}

#[inline(always)]
fn settle<S: Simd>(
    p: [F<S>; 3],
    n: [F<S>; 3],
    rest: [F<S>; 3],
    rest_normal: [F<S>; 3],
) -> [F<S>; 8] {
    let moved = [p[0] - rest[0], p[1] - rest[1], p[2] - rest[2]];
    let (square, length) = (dot(moved, moved), dot(n, n));
    let distance = square.sqrt();
    let signed = dot(moved, rest_normal)
        .simd_lt(0.0)
        .select(-distance, distance);
    let fine = (square + length).is_finite();
    let turned = fine & length.simd_gt(0.0);
    let zero = splat(square, 0.0);
    if turned.all_true() {
        return [p[0], p[1], p[2], n[0], n[1], n[2], signed, zero];
    }
    let mut settled = [zero; 8];
    for axis in 0..3 {
        settled[axis] = fine.select(p[axis], rest[axis]);
        settled[3 + axis] = turned.select(n[axis], rest_normal[axis]);
    }
    (settled[6], settled[7]) = (fine.select(signed, zero), truth(!fine));
    settled
}

/// The first input says which of the others to take; it is clamped to those there are.
pub static PICK: Kernel = Kernel {
    name: "PICK",
    outputs: 1,
    reach: Reach::Lane,
    run: |registers, inputs, outputs| {
        for block in 0..registers.window().len() / LANES {
            let choices = registers.block(inputs[0], block);
            let pick = |lane: usize| inputs[1 + (choices[lane] as usize).min(inputs.len() - 2)];
            let picked: [f32; LANES] =
                std::array::from_fn(|lane| registers.block(pick(lane), block)[lane]);
            registers.lanes_mut(outputs[0])[block * LANES..][..LANES].copy_from_slice(&picked);
        }
    },
};
