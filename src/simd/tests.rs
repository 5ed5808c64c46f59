//! The kernels against `f64` and the `noise` crate, and against one another on every instruction set.

use noise::core::perlin::perlin_3d;
use noise::permutationtable::NoiseHasher;

use super::arithmetic::*;
use super::lookup::PERMUTATION;
use super::perlin::{NOISE, PERIODIC_NOISE};
use super::transcendental::*;
use super::{InstructionSet, Kernel, Operand, Register, Registers};

const COUNT: usize = 1 << 14;

/// The first result in every lane.
fn run(set: InstructionSet, kernel: &Kernel, inputs: &[Vec<f32>]) -> Vec<f32> {
    let numbered: Vec<_> = (0..(inputs.len() + kernel.outputs) as u32)
        .map(Register)
        .collect();
    let (sources, targets) = numbered.split_at(inputs.len());
    let mut registers = Registers::new(set, numbered.len(), COUNT, &[]);
    registers.set_window(0..COUNT);
    sources
        .iter()
        .zip(inputs)
        .for_each(|(&source, input)| registers.lanes_mut(source).copy_from_slice(input));
    let operands: Vec<_> = sources.iter().copied().map(Operand::Register).collect();
    (kernel.run)(&mut registers, &operands, targets);
    registers.lanes(targets[0]).to_vec()
}

/// One input for each range. Steps of unrelated irrational lengths spread the lanes over the whole box.
fn spread(ranges: &[[f64; 2]]) -> Vec<Vec<f32>> {
    let input = |([low, high], prime): (&[f64; 2], f64)| {
        (0..COUNT)
            .map(|lane| (low + (high - low) * (lane as f64 * prime.sqrt()).fract()) as f32)
            .collect()
    };
    ranges.iter().zip([2.0, 3.0, 5.0, 7.0]).map(input).collect()
}

/// The error is relative, for results larger than `floor`.
fn assert_close(
    kernel: &Kernel,
    inputs: &[Vec<f32>],
    floor: f64,
    allowed: f64,
    exact: impl Fn(&[f64]) -> f64,
) {
    for (lane, got) in run(InstructionSet::chosen(), kernel, inputs)
        .into_iter()
        .enumerate()
    {
        let arguments: Vec<_> = inputs.iter().map(|input| f64::from(input[lane])).collect();
        let wanted = exact(&arguments);
        let error = (f64::from(got) - wanted).abs() / wanted.abs().max(floor);
        assert!(
            error <= allowed,
            "{}{arguments:?} is {got}, not {wanted}: an error of {error:e}",
            kernel.name
        );
    }
}

#[test]
fn trigonometry_is_accurate() {
    for reach in [4.0, 1e5] {
        let angles = spread(&[[-reach, reach]]);
        assert_close(&SIN, &angles, 1.0, 1.5e-7, |x| x[0].sin());
        assert_close(&COS, &angles, 1.0, 1.5e-7, |x| x[0].cos());
    }
    assert_close(&SIN, &spread(&[[-1e-3, 1e-3]]), 1e-30, 1.5e-7, |x| {
        x[0].sin()
    });
    assert_close(&ATAN, &spread(&[[-9.0, 9.0]; 2]), 1e-30, 3e-7, |x| {
        x[0].atan2(x[1])
    });
}

#[test]
fn powers_and_logarithms_are_accurate() {
    assert_close(&EXP, &spread(&[[-87.0, 88.0]]), 0.0, 1.5e-7, |x| x[0].exp());
    let every_magnitude = spread(&[[-100.0, 88.0]])[0]
        .iter()
        .map(|power| power.exp())
        .collect();
    assert_close(&LOG, &[every_magnitude], 1e-30, 3e-7, |x| x[0].ln());
    assert_close(&LOG, &spread(&[[0.5, 2.0]]), 1e-30, 3e-7, |x| x[0].ln());
    assert_close(
        &POW,
        &spread(&[[0.01, 10.0], [-8.0, 8.0]]),
        0.0,
        1e-6,
        |x| x[0].powf(x[1]),
    );
    assert_close(&POW, &spread(&[[0.5, 1.0], [8.0, 100.0]]), 0.0, 1e-5, |x| {
        x[0].powf(x[1])
    });
}

/// Our hash of a corner, as the number that the crate has for the same gradient.
struct Hasher([usize; 16]);

impl NoiseHasher for Hasher {
    fn hash(&self, corner: &[isize]) -> usize {
        let hash = corner.iter().rfold(0, |hash, &index| {
            isize::from(PERMUTATION[((hash + index) & 255) as usize])
        });
        self.0[hash as usize & 15]
    }
}

#[test]
fn perlin_noise_is_that_of_the_noise_crate() {
    // The two repeat different gradients among their last four.
    let hasher = Hasher([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0, 9, 1, 11]);
    let their_scale = 2.0 / 3f64.sqrt();
    let inputs = spread(&[[-300.0, 300.0]; 3]);
    let theirs =
        |p: &[f64]| 0.5 + 0.5 * 0.936 * perlin_3d([p[0], p[1], p[2]].into(), &hasher) / their_scale;
    assert_close(NOISE[2], &inputs, 1.0, 2e-6, theirs);
    let periodic = [inputs, vec![vec![256.0; COUNT]; 3]].concat();
    assert_close(PERIODIC_NOISE[2], &periodic, 1.0, 2e-6, |p| theirs(&p[..3]));
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    let awkward = [
        0.0,
        -0.0,
        0.5,
        -0.5,
        1.0,
        -2.5,
        1e-40,
        8_388_609.0,
        -3e9,
        1e38,
        f32::INFINITY,
        f32::NAN,
    ];
    let mut inputs = spread(&[[-40.0, 40.0]; 4]);
    // Every combination of them, in the first three inputs.
    for (axis, input) in inputs.iter_mut().enumerate().take(3) {
        for (lane, value) in input.iter_mut().enumerate().take(awkward.len().pow(3)) {
            *value = awkward[lane / awkward.len().pow(axis as u32) % awkward.len()];
        }
    }
    let by_input_count: [&[&Kernel]; 4] = [
        &[
            &SIGN, &FLOOR, &CEIL, &ROUND, &SQRT, &SIN, &COS, &EXP, &LOG, NOISE[0],
        ],
        &[
            &DIV,
            &MOD,
            &MIN,
            &MAX,
            &LESS,
            &UNEQUAL,
            &ATAN,
            &POW,
            NOISE[1],
            PERIODIC_NOISE[0],
        ],
        &[&CLAMP, &MIX, &SMOOTHSTEP, &SELECT, &NORMALIZE, NOISE[2]],
        &[NOISE[3], PERIODIC_NOISE[1]],
    ];
    let sets = InstructionSet::available();
    for (last, kernels) in by_input_count.into_iter().enumerate() {
        for kernel in kernels {
            let baseline = run(sets[0], kernel, &inputs[..=last]);
            for set in &sets[1..] {
                for (lane, (got, wanted)) in run(*set, kernel, &inputs[..=last])
                    .iter()
                    .zip(&baseline)
                    .enumerate()
                {
                    let is_same =
                        got.to_bits() == wanted.to_bits() || (got.is_nan() && wanted.is_nan());
                    let arguments = inputs[..=last].iter().map(|input| input[lane]);
                    assert!(
                        is_same,
                        "{} of {:?} on {}: {got}, not {wanted}",
                        kernel.name,
                        Vec::from_iter(arguments),
                        set.name
                    );
                }
            }
        }
    }
}
