//! Kernels of centred differences on the grid.

use fearless_simd::{dispatch, mask32x16, prelude::*};
use glam::Vec3;

use super::kernel::{F, cross, dot, normalize, splat};
use super::{Kernel, LANES, Operand, Reach, Register, Registers};

/// Declares kernels whose bodies see their inputs, and the inputs' differences along and across the rows.
macro_rules! stencils {
    ($($(#[$doc:meta])* $name:ident($at:pat, $along:pat, $across:pat) $inputs:literal -> $outputs:literal = $body:expr;)*) => {$(
        $(#[$doc])*
        pub static $name: Kernel = Kernel {
            name: stringify!($name),
            outputs: $outputs,
            reach: Reach::Neighbours,
            run: |registers, inputs, outputs| {
                #[inline(always)]
                fn block<S: Simd>($at: [F<S>; $inputs], $along: [F<S>; $inputs], $across: [F<S>; $inputs]) -> [F<S>; $outputs] {
                    $body
                }
                dispatch!(registers.level, simd => {
                    registers.map_differences(simd, inputs, outputs, #[inline(always)] |a, b, c| block(a, b, c))
                })
            },
        };
    )*};
}

stencils! {
    /// The derivative of the first input by a parameter, given how fast that moves along and across the rows.
    DERIVATIVE([_, along_rate, across_rate], along, across) 3 -> 1 = [(along[0] * along_rate + across[0] * across_rate) * 0.5];
    AREA(_, along, across) 3 -> 1 = {
        let n = cross(along, across);
        [dot(n, n).sqrt() * 0.25]
    };
    /// The unit normal of a point, on a mesh of flat faces.
    FLAT_NORMAL(_, along, across) 3 -> 3 = normalize(cross(along, across));
}

/// The unit normal of a point on a curved or smooth-shaded mesh; the other inputs are `P` and `N` at rest.
///
/// The part of each tangent at rest that leaves the smooth tangent plane is taken off the displaced tangent, so the
/// facets do not show.
pub static SMOOTH_NORMAL: Kernel = Kernel {
    name: "SMOOTH_NORMAL",
    outputs: 3,
    reach: Reach::Neighbours,
    run: |registers, inputs, outputs| {
        let (mut poles, mut first) = (Vec::new(), 0);
        dispatch!(registers.level, simd => {
            registers.map_differences(simd, inputs, outputs, #[inline(always)] |at, along, across| {
                let pinched = (is_zero(&along[3..6]) ^ is_zero(&across[3..6])).to_bitmask();
                if pinched != 0 {
                    poles.push((first, pinched));
                }
                first += LANES;
                smooth_normal(at, along, across)
            })
        });
        for (first, pinched) in poles {
            let lanes = (0..LANES).filter(|lane| pinched >> lane & 1 != 0);
            lanes.for_each(|lane| mend_pole(registers, inputs, outputs, first + lane));
        }
    },
};

#[inline(always)]
fn is_zero<S: Simd>(triple: &[F<S>]) -> mask32x16<S> {
    triple[0].simd_eq(0.0) & triple[1].simd_eq(0.0) & triple[2].simd_eq(0.0)
}

#[inline(always)]
fn smooth_normal<S: Simd>(at: [F<S>; 9], along: [F<S>; 9], across: [F<S>; 9]) -> [F<S>; 3] {
    let n = [at[6], at[7], at[8]];
    let (rest_along, rest_across) = (
        [along[3], along[4], along[5]],
        [across[3], across[4], across[5]],
    );
    let (tilt_along, tilt_across) = (dot(rest_along, n), dot(rest_across, n));
    let facing = dot(cross(rest_along, rest_across), n);
    let side = facing
        .simd_lt(0.0)
        .select(splat(facing, -1.0), splat(facing, 1.0));
    let (mut first, mut second) = (n, n);
    for axis in 0..3 {
        first[axis] = (along[axis] - n[axis] * tilt_along) * side;
        second[axis] = across[axis] - n[axis] * tilt_across;
    }
    normalize(cross(first, second))
}

/// At a pole a whole row is one point. The change of the tangent from row to row stands in for the tangent.
fn mend_pole(registers: &mut Registers, inputs: &[Operand], outputs: &[Register], lane: usize) {
    let row = registers.row_length();
    if lane <= row || lane + row + 1 >= registers.window().len() {
        return;
    }
    let read = |first: usize, lane: usize| {
        let axis = |axis: usize| registers.get(inputs[first + axis], lane);
        Vec3::new(axis(0), axis(1), axis(2))
    };
    let difference = |first: usize, lane: usize, step: usize| {
        read(first, lane + step) - read(first, lane - step)
    };
    let (step, n) = (
        if difference(3, lane, 1) == Vec3::ZERO {
            row
        } else {
            1
        },
        read(6, lane),
    );
    let tangents = |first| {
        [
            difference(first, lane, step),
            difference(first, lane + row, 1) - difference(first, lane - row, 1),
        ]
    };
    let ([a, b], [rest_a, rest_b]) = (tangents(0), tangents(3));
    let normal =
        (a - n * rest_a.dot(n)).cross(b - n * rest_b.dot(n)) * rest_a.cross(rest_b).dot(n).signum();
    for (&output, value) in outputs.iter().zip(normal.normalize_or(n).to_array()) {
        registers.lanes_mut(output)[lane] = value;
    }
}
