//! Perlin's improved noise in one to four dimensions, with Aqsis's gradients and scales.
//!
//! The four bytes of a lane hash four corners of the cell at once.

use fearless_simd::{prelude::*, u8x16, u8x64, u32x16};

use super::Kernel;
use super::kernel::{F, ROUNDER, fma, kernels, max, splat};
use super::lookup::{PERMUTATION, Table};

kernels! {
    NOISE_1(x) -> 1 = [noise([x], None)];
    NOISE_2(x, y) -> 1 = [noise([x, y], None)];
    NOISE_3(x, y, z) -> 1 = [noise_3(x, y, z)];
    NOISE_4(x, y, z, w) -> 1 = [noise([x, y, z, w], None)];
    PERIODIC_1(x, px) -> 1 = [noise([x], Some([px]))];
    PERIODIC_2(x, y, px, py) -> 1 = [noise([x, y], Some([px, py]))];
    PERIODIC_3(x, y, z, px, py, pz) -> 1 = [noise([x, y, z], Some([px, py, pz]))];
    PERIODIC_4(x, y, z, w, px, py, pz, pw) -> 1 = [noise([x, y, z, w], Some([px, py, pz, pw]))];
}

/// By the number of dimensions, less one.
pub static NOISE: [&Kernel; 4] = [&NOISE_1, &NOISE_2, &NOISE_3, &NOISE_4];
pub static PERIODIC_NOISE: [&Kernel; 4] = [&PERIODIC_1, &PERIODIC_2, &PERIODIC_3, &PERIODIC_4];

const SCALES: [f32; 4] = [0.188, 0.507, 0.936, 0.87];

static HASHES: Table = Table::new(PERMUTATION);

/// The low four bits of two successive hashes, which is all that two corners along x need in three dimensions.
static HASH_PAIRS: Table = Table::new({
    let (mut pairs, mut i) = ([0; 256], 0);
    while i < 256 {
        pairs[i] = (PERMUTATION[i] & 15) | (PERMUTATION[(i + 1) % 256] << 4);
        i += 1;
    }
    pairs
});

/// For each axis and hash, the top byte of half the gradient as a float: its other bytes are zero.
const HALF_GRADIENTS: [[u8; 16]; 3] = {
    let (mut table, mut h) = ([[0; 16]; 3], 0);
    let half = 0.5f32.to_be_bytes()[0];
    while h < 16 {
        let first = if h < 8 { 0 } else { 1 };
        let second = if h < 4 {
            1
        } else if h == 12 || h == 14 {
            0
        } else {
            2
        };
        table[first][h] = half | ((h as u8 & 1) << 7);
        table[second][h] = half | ((h as u8 & 2) << 6);
        h += 1;
    }
    table
};

#[inline(always)]
fn fade<S: Simd>(t: F<S>) -> F<S> {
    t * t * t * fma(t, fma(t, 6.0, -15.0), 10.0)
}

#[inline(always)]
fn lerp<S: Simd>(t: F<S>, from: F<S>, to: F<S>) -> F<S> {
    fma(t, to - from, from)
}

#[inline(always)]
fn repeated<S: Simd>(simd: S, bytes: [u8; 16]) -> u8x64<S> {
    u8x64::block_splat(u8x16::load_array(simd, bytes))
}

/// A whole number modulo 256, in all four bytes of its lane.
#[inline(always)]
fn spread<S: Simd>(whole: F<S>) -> u8x64<S> {
    let low_bytes = repeated(
        whole.simd,
        [0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12],
    );
    (whole + ROUNDER)
        .bitcast::<u8x64<S>>()
        .swizzle_dyn_within_blocks(low_bytes)
}

#[inline(always)]
fn noise_3<S: Simd>(x: F<S>, y: F<S>, z: F<S>) -> F<S> {
    let simd = x.simd;
    let (i, j, k) = (x.floor(), y.floor(), z.floor());
    // Byte b of a lane is the corner at y + b / 2, z + b % 2.
    let of_k = HASHES.get(spread(k) + u32x16::splat(simd, 0x0100_0100).bitcast::<u8x64<S>>());
    let of_j =
        HASHES.get(of_k + (spread(j) + u32x16::splat(simd, 0x0101_0000).bitcast::<u8x64<S>>()));
    let pairs = HASH_PAIRS.get(of_j + spread(i));
    let (x, y, z) = (x - i, y - j, z - k);
    let (v, w) = (fade(y), fade(z));
    let near = square_of_corners(pairs & 15, [x, y, z], v, w);
    let far = square_of_corners(
        (pairs.bitcast::<u32x16<S>>() >> 4).bitcast::<u8x64<S>>() & 15,
        [x - 1.0, y, z],
        v,
        w,
    );
    fma(lerp(fade(x), near, far), SCALES[2], 0.5)
}

/// Half the blend of the four corners that share an x.
#[inline(always)]
fn square_of_corners<S: Simd>(hashes: u8x64<S>, [x, y, z]: [F<S>; 3], v: F<S>, w: F<S>) -> F<S> {
    let mut gradients = [hashes.bitcast::<u32x16<S>>(); 3];
    for axis in 0..3 {
        gradients[axis] = repeated(x.simd, HALF_GRADIENTS[axis])
            .swizzle_dyn_within_blocks(hashes)
            .bitcast();
    }
    let low = lerp(
        w,
        slope(gradients, 0, [x, y, z]),
        slope(gradients, 1, [x, y, z - 1.0]),
    );
    let high = lerp(
        w,
        slope(gradients, 2, [x, y - 1.0, z]),
        slope(gradients, 3, [x, y - 1.0, z - 1.0]),
    );
    lerp(v, low, high)
}

#[inline(always)]
fn slope<S: Simd>(gradients: [u32x16<S>; 3], byte: u32, offset: [F<S>; 3]) -> F<S> {
    let mut g = offset;
    for axis in 0..3 {
        g[axis] = ((gradients[axis] << (24 - 8 * byte)) & 0xff00_0000).bitcast();
    }
    fma(g[2], offset[2], fma(g[1], offset[1], g[0] * offset[0]))
}

/// Any number of dimensions. Bit n of a corner's number is its side along the n-th axis from the last.
#[inline(always)]
fn noise<S: Simd, const D: usize>(p: [F<S>; D], periods: Option<[F<S>; D]>) -> F<S> {
    let simd = p[0].simd;
    let mut hashes = [u8x64::splat(simd, 0); 4];
    let mut offsets = p;
    for n in 0..D {
        let axis = D - 1 - n;
        let mut sides = [p[axis].floor(), p[axis].floor() + 1.0];
        offsets[axis] -= sides[0];
        if let Some(periods) = periods {
            let period = max(periods[axis].round(), splat(p[0], 1.0));
            for side in &mut sides {
                *side -= period * (*side / period).floor();
            }
        }
        let (low, high) = (spread(sides[0]), spread(sides[1]));
        if n < 2 {
            let far_bytes: u8x64<S> = u32x16::splat(simd, [0xff00_ff00, 0xffff_0000][n]).bitcast();
            hashes[0] = HASHES.get(hashes[0] + ((low & !far_bytes) | (high & far_bytes)));
        } else {
            let known = 1 << (n - 2);
            for group in (0..2 * known).rev() {
                hashes[group] =
                    HASHES.get(hashes[group % known] + if group < known { low } else { high });
            }
        }
    }
    let mut values = [p[0]; 16];
    for corner in 0..1 << D {
        let mut offset = offsets;
        for n in 0..D {
            offset[D - 1 - n] -= ((corner >> n) & 1) as f32;
        }
        values[corner] = contribution(
            hashes[corner / 4].bitcast::<u32x16<S>>() >> (8 * (corner as u32 % 4)),
            &offset,
        );
    }
    for n in 0..D {
        let weight = fade(offsets[D - 1 - n]);
        for pair in 0..1 << (D - 1 - n) {
            values[pair] = lerp(weight, values[2 * pair], values[2 * pair + 1]);
        }
    }
    fma(values[0], 0.5 * SCALES[D - 1], 0.5)
}

#[inline(always)]
fn negated_by<S: Simd>(h: u32x16<S>, bit: u32, term: F<S>) -> F<S> {
    (term.bitcast::<u32x16<S>>() ^ ((h >> bit) << 31)).bitcast()
}

#[inline(always)]
fn contribution<S: Simd>(h: u32x16<S>, offset: &[F<S>]) -> F<S> {
    match *offset {
        [x] => negated_by(
            h,
            3,
            (((h & 7) | ROUNDER.to_bits()).bitcast::<F<S>>() - (ROUNDER - 1.0)) * x,
        ),
        [x, y] => {
            let x_first = (h & 4).simd_eq(0);
            negated_by(h, 0, x_first.select(x, y)) + negated_by(h, 1, x_first.select(y, x) * 2.0)
        }
        [x, y, z] => {
            let second = (h & 12)
                .simd_eq(0)
                .select(y, (h & 13).simd_eq(12).select(x, z));
            negated_by(h, 0, (h & 8).simd_eq(0).select(x, y)) + negated_by(h, 1, second)
        }
        _ => {
            negated_by(h, 0, (h & 24).simd_eq(24).select(offset[1], offset[0]))
                + negated_by(h, 1, (h & 16).simd_eq(0).select(offset[1], offset[2]))
                + negated_by(h, 2, (h & 24).simd_eq(0).select(offset[2], offset[3]))
        }
    }
}
