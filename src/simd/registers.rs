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

impl Register {
    const TRANSIENT: u32 = 1 << 31;

    /// The same register, for values that last only as long as the window. Every window uses its first lanes, which
    /// therefore stay in the cache.
    pub fn transient(self) -> Self {
        Self(self.0 | Self::TRANSIENT)
    }

    pub fn is_transient(self) -> bool {
        self.0 & Self::TRANSIENT != 0
    }

    pub fn index(self) -> usize {
        (self.0 & !Self::TRANSIENT) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    /// An index into the constants that the registers were made with.
    Constant(u32),
}

pub struct Registers {
    /// The registers, `pitch` blocks apart, and after them one block for each constant.
    blocks: Vec<Block>,
    count: usize,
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
        // The cache has 64 sets of blocks, and this pitch spreads the strips of successive registers over all of them.
        let needed = capacity.div_ceil(LANES);
        let pitch = if needed < 32 {
            needed | 1
        } else {
            (needed + 30) / 64 * 64 + 33
        };
        let mut blocks = bytemuck::zeroed_vec(count * pitch + constants.len());
        for (block, &constant) in blocks[count * pitch..].iter_mut().zip(constants) {
            *block = Block([constant; LANES]);
        }
        Self {
            blocks,
            count,
            pitch,
            first_constant: count * pitch,
            window: 0..0,
            row_length: 0,
            level: set.level,
        }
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
        let first = register.index() * self.pitch
            + if register.is_transient() {
                0
            } else {
                self.window.start
            };
        first..first + (self.window.end - self.window.start)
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

    /// Where an operand's first block is, and how many blocks further each next one lies: 1 or 0. As many as the window
    /// has are in bounds, since it fits within the pitch.
    #[inline(always)]
    fn locate(&self, operand: Operand) -> (usize, usize) {
        match operand {
            Operand::Register(register) => {
                assert!(register.index() < self.count);
                (self.blocks_of(register).start, 1)
            }
            Operand::Constant(index) => {
                assert!(self.first_constant + (index as usize) < self.blocks.len());
                (self.first_constant + index as usize, 0)
            }
        }
    }

    #[inline(always)]
    fn locate_all<const I: usize, const O: usize>(
        &self,
        inputs: &[Operand],
        outputs: &[Register],
    ) -> ([(usize, usize); I], [usize; O]) {
        let mut sources = [(0, 0); I];
        for k in 0..I {
            sources[k] = self.locate(inputs[k]);
        }
        let mut targets = [0; O];
        for k in 0..O {
            targets[k] = self.locate(Operand::Register(outputs[k])).0;
        }
        (sources, targets)
    }

    /// One block of the window.
    #[inline]
    pub fn block(&self, operand: Operand, block: usize) -> &[f32; LANES] {
        let (first, step) = self.locate(operand);
        &self.blocks[first + block * step].0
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
        let (mut sources, targets) = self.locate_all::<I, O>(inputs, outputs);
        let base = self.blocks.as_mut_ptr();
        for block in 0..self.window.end - self.window.start {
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
        mut function: impl FnMut([f32x16<S>; I], [f32x16<S>; I], [f32x16<S>; I]) -> [f32x16<S>; O],
    ) {
        let (sources, targets) = self.locate_all::<I, O>(inputs, outputs);
        let (length, row) = (self.window.len() * LANES, self.row_length.max(1));
        let base = self.blocks.as_mut_ptr();
        for block in 0..self.window.len() {
            let lane = block * LANES;
            let inside = lane >= row && lane + LANES + row <= length;
            let [mut values, mut along, mut across] = [[f32x16::splat(simd, 0.0); I]; 3];
            for (k, &(first, step)) in sources.iter().enumerate() {
                // SAFETY: `locate` checked this run of blocks, and the slice ends before anything is stored.
                let lanes = unsafe {
                    std::slice::from_raw_parts(
                        base.add(first).cast::<f32>(),
                        (length * step).max(LANES),
                    )
                };
                values[k] = f32x16::from_slice(simd, &lanes[lane * step..][..LANES]);
                if step == 1 && inside {
                    // SAFETY: `inside` says that a block one row away, in either direction, is within the slice.
                    let at =
                        |lane: usize| unsafe { &*lanes.as_ptr().add(lane).cast::<[f32; LANES]>() };
                    along[k] = f32x16::load_array_ref(simd, at(lane + 1))
                        - f32x16::load_array_ref(simd, at(lane - 1));
                    across[k] = f32x16::load_array_ref(simd, at(lane + row))
                        - f32x16::load_array_ref(simd, at(lane - row));
                } else if step == 1 {
                    along[k] = differences_at_end(simd, lanes, lane, 1);
                    across[k] = differences_at_end(simd, lanes, lane, row);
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
#[inline(always)]
fn differences_at_end<S: Simd>(simd: S, lanes: &[f32], first: usize, distance: usize) -> f32x16<S> {
    let mut sides = [
        (first + distance, [0.0; LANES]),
        (first.wrapping_sub(distance), [0.0; LANES]),
    ];
    for (start, block) in &mut sides {
        *block = match lanes.get(*start..).and_then(<[f32]>::first_chunk) {
            Some(whole) => *whole,
            None => partial_block(lanes, *start, first),
        };
    }
    f32x16::load_array(simd, sides[0].1) - f32x16::load_array(simd, sides[1].1)
}

/// The block at `start`, which may have wrapped round, with lanes of the block at `own` where it runs off the end.
#[inline(never)]
fn partial_block(lanes: &[f32], start: usize, own: usize) -> [f32; LANES] {
    match lanes[own..].first_chunk() {
        Some(own) if start >= lanes.len() && start.wrapping_add(LANES) > LANES => *own,
        _ => std::array::from_fn(|lane| {
            *lanes
                .get(start.wrapping_add(lane))
                .unwrap_or(&lanes[own + lane])
        }),
    }
}
