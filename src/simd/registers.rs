//! Storage for one batch: rows of lanes, and constants.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, f32x16, prelude::*};

use super::InstructionSet;

/// Lanes in a block. Kernels work on whole blocks.
pub const LANES: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Block([f32; LANES]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Register(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    /// An index into the constants that the registers were made with.
    Constant(u32),
}

pub struct Registers {
    /// The registers, `pitch` blocks apart, and after them one block for each constant.
    blocks: Vec<Block>,
    pitch: usize,
    first_constant: usize,
    /// The blocks of each register that kernels work on; it ends at or before `pitch`.
    window: Range<usize>,
    /// How many lanes lie between a vertex and its neighbour in the next row.
    row_length: usize,
    pub(super) level: Level,
}

impl Registers {
    pub fn new(set: InstructionSet, count: usize, capacity: usize, constants: &[f32]) -> Self {
        // An odd pitch spreads the registers over the sets of the cache.
        let pitch = capacity.div_ceil(LANES) | 1;
        let mut blocks = bytemuck::zeroed_vec(count * pitch + constants.len());
        for (block, &constant) in blocks[count * pitch..].iter_mut().zip(constants) {
            *block = Block([constant; LANES]);
        }
        Self { blocks, pitch, first_constant: count * pitch, window: 0..0, row_length: 0, level: set.level }
    }

    /// Chooses the lanes that everything below works on. Both ends are multiples of [`LANES`].
    pub fn set_window(&mut self, lanes: Range<usize>) {
        self.window = lanes.start / LANES..lanes.end.div_ceil(LANES);
        assert!(self.window.start <= self.window.end && self.window.end <= self.pitch);
    }

    pub fn window(&self) -> Range<usize> {
        self.window.start * LANES..self.window.end * LANES
    }

    pub fn set_row_length(&mut self, lanes: usize) {
        self.row_length = lanes;
    }

    pub fn row_length(&self) -> usize {
        self.row_length
    }

    #[inline(always)]
    fn blocks_of(&self, register: Register) -> Range<usize> {
        let first = register.0 as usize * self.pitch;
        first + self.window.start..first + self.window.end
    }

    #[inline(always)]
    pub fn lanes(&self, register: Register) -> &[f32] {
        bytemuck::cast_slice(&self.blocks[self.blocks_of(register)])
    }

    #[inline(always)]
    pub fn lanes_mut(&mut self, register: Register) -> &mut [f32] {
        let blocks = self.blocks_of(register);
        bytemuck::cast_slice_mut(&mut self.blocks[blocks])
    }

    /// One lane of the window.
    #[inline]
    pub fn get(&self, operand: Operand, lane: usize) -> f32 {
        match operand {
            Operand::Register(register) => self.lanes(register)[lane],
            Operand::Constant(index) => self.blocks[self.first_constant + index as usize].0[0],
        }
    }

    /// Where an operand's first block is, and how many blocks further each next one lies: 1 or 0.
    #[inline(always)]
    fn locate(&self, operand: Operand) -> (usize, usize) {
        let (first, step) = match operand {
            Operand::Register(register) => (self.blocks_of(register).start, 1),
            Operand::Constant(index) => (self.first_constant + index as usize, 0),
        };
        assert!(first + (self.window.len() * step).max(1 - step) <= self.blocks.len());
        (first, step)
    }

    /// Applies `function` to each block of the window. An output may be one of the inputs.
    #[inline(always)]
    pub(super) fn map<S: Simd, const I: usize, const O: usize>(
        &mut self,
        simd: S,
        inputs: &[Operand],
        outputs: &[Register],
        mut function: impl FnMut([f32x16<S>; I]) -> [f32x16<S>; O],
    ) {
        let mut sources = [(0, 0); I];
        for k in 0..I {
            sources[k] = self.locate(inputs[k]);
        }
        let mut targets = [0; O];
        for k in 0..O {
            targets[k] = self.locate(Operand::Register(outputs[k])).0;
        }
        let base = self.blocks.as_mut_ptr();
        for block in 0..self.window.len() {
            let mut values = [f32x16::splat(simd, 0.0); I];
            for (value, (at, step)) in values.iter_mut().zip(&mut sources) {
                // SAFETY: `locate` checked the whole run of blocks. Checking each would cost as much as an addition.
                *value = f32x16::load_array_ref(simd, unsafe { &(*base.add(*at)).0 });
                *at += *step;
            }
            let results = function(values);
            for k in 0..O {
                // SAFETY: as above; the references to the inputs have ended.
                results[k].store_array(unsafe { &mut (*base.add(targets[k] + block)).0 });
            }
        }
    }

    /// Like [`Self::map`], but `function` also gets each input's centred differences along and across the rows.
    /// No output may be an input. Lanes whose neighbours lie outside the window get differences of no meaning.
    #[inline(always)]
    pub(super) fn map_differences<S: Simd, const I: usize, const O: usize>(
        &mut self,
        simd: S,
        inputs: &[Operand],
        outputs: &[Register],
        function: impl Fn([f32x16<S>; I], [f32x16<S>; I], [f32x16<S>; I]) -> [f32x16<S>; O],
    ) {
        let mut sources = [(0, 0); I];
        for k in 0..I {
            sources[k] = self.locate(inputs[k]);
        }
        let mut targets = [0; O];
        for k in 0..O {
            targets[k] = self.locate(Operand::Register(outputs[k])).0;
        }
        let (length, row) = (self.window.len() * LANES, self.row_length.max(1));
        let base = self.blocks.as_mut_ptr();
        for block in 0..self.window.len() {
            let lane = block * LANES;
            let inside = lane >= row && lane + LANES + row <= length;
            let [mut values, mut along, mut across] = [[f32x16::splat(simd, 0.0); I]; 3];
            for (k, &(first, step)) in sources.iter().enumerate() {
                // SAFETY: `locate` checked this run of blocks, and the slice ends before anything is stored.
                let lanes =
                    unsafe { std::slice::from_raw_parts(base.add(first).cast::<f32>(), (length * step).max(LANES)) };
                values[k] = f32x16::from_slice(simd, &lanes[lane * step..][..LANES]);
                if step == 1 && inside {
                    // SAFETY: `inside` says that a block one row away, in either direction, is within the slice.
                    let at = |lane: usize| unsafe { &*lanes.as_ptr().add(lane).cast::<[f32; LANES]>() };
                    along[k] = f32x16::load_array_ref(simd, at(lane + 1)) - f32x16::load_array_ref(simd, at(lane - 1));
                    across[k] =
                        f32x16::load_array_ref(simd, at(lane + row)) - f32x16::load_array_ref(simd, at(lane - row));
                } else if step == 1 {
                    along[k] = f32x16::load_array(simd, differences_at_end(lanes, lane, 1));
                    across[k] = f32x16::load_array(simd, differences_at_end(lanes, lane, row));
                }
            }
            let results = function(values, along, across);
            for k in 0..O {
                // SAFETY: `locate` checked this run of blocks.
                results[k].store_array(unsafe { &mut (*base.add(targets[k] + block)).0 });
            }
        }
    }
}

/// A block of differences in which a neighbour that is missing is the lane itself.
#[inline(never)]
fn differences_at_end(lanes: &[f32], first: usize, distance: usize) -> [f32; LANES] {
    std::array::from_fn(|offset| {
        let lane = first + offset;
        lanes.get(lane + distance).unwrap_or(&lanes[lane]) - lanes[lane.checked_sub(distance).unwrap_or(lane)]
    })
}
