//! The last step of every displacement, which makes its results [`Settled`](crate::batch::Settled).

use fearless_simd::prelude::*;

use crate::simd::{
    F, Operand, Register, Registers, dispatch, dot, kernels, normalize, splat, truth,
};

kernels! {
    /// From `P` and `N` as the shader left them, and then as they were at rest.
    lanes SETTLE(px, py, pz, nx, ny, nz, rx, ry, rz, mx, my, mz) -> 8 = {
        let [nx, ny, nz] = normalize([nx, ny, nz]);
        settle([px, py, pz, nx, ny, nz, rx, ry, rz, mx, my, mz]).0
    };
    /// The same, for an `N` that has been normalized.
    custom SETTLE_UNIT(px, py, pz, nx, ny, nz, rx, ry, rz, mx, my, mz) -> 8 = settle_unit;
}

/// `P` and `N` are the first inputs and the first outputs.
const PASSED_THROUGH: usize = 6;

/// `P` and `N` nearly always stay as they are, in the registers where they are. Then they need not be stored.
fn settle_unit(registers: &mut Registers, inputs: &[Operand], outputs: &[Register]) {
    let stays = |place: usize| inputs[place] == Operand::Register(outputs[place]);
    let is_in_place = (0..PASSED_THROUGH).all(stays);
    dispatch!(registers.level(), simd => registers.map_some(simd, inputs, outputs, #[inline(always)] |values| {
        let (settled, is_unchanged) = settle(values);
        (settled, if is_unchanged && is_in_place { PASSED_THROUGH } else { 0 })
    }));
}

/// Also says whether `P` and `N` are unchanged in all the lanes.
#[inline(always)]
fn settle<S: Simd>(inputs: [F<S>; 12]) -> ([F<S>; 8], bool) {
    let [px, py, pz, nx, ny, nz, rx, ry, rz, mx, my, mz] = inputs;
    let moved = [px - rx, py - ry, pz - rz];
    let squared_distance = dot(moved, moved);
    let squared_normal = dot([nx, ny, nz], [nx, ny, nz]);
    let distance = squared_distance.sqrt();
    let is_inwards = dot(moved, [mx, my, mz]).simd_lt(0.0);
    let height = is_inwards.select(-distance, distance);
    let is_finite = (squared_distance + squared_normal).is_finite();
    let has_normal = is_finite & squared_normal.simd_gt(0.0);
    let zero = splat(px, 0.0);
    if has_normal.all_true() {
        return ([px, py, pz, nx, ny, nz, height, zero], true);
    }
    let settled = [
        is_finite.select(px, rx),
        is_finite.select(py, ry),
        is_finite.select(pz, rz),
        has_normal.select(nx, mx),
        has_normal.select(ny, my),
        has_normal.select(nz, mz),
        is_finite.select(height, zero),
        truth(!is_finite),
    ];
    (settled, false)
}
