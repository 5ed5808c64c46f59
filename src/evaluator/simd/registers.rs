//! Storage for one batch: rows of lanes, and constants.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, f32x16, prelude::*};

use super::InstructionSet;
use super::differences::{BlockRun, Differences, STAGED_OWN, STAGED_ROW, stage};

/// Lanes in a block. Kernels work on whole blocks.
pub const LANES: usize = 16;

/// The most blocks that a chain works on at once. Each register has room for a last group that passes the window.
pub(super) const LARGEST_GROUP: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Block(pub [f32; LANES]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    level: Level,
}

impl Registers {
    pub fn new(set: InstructionSet, count: usize, capacity: usize, constants: &[f32]) -> Self {
        // The cache has 64 sets of blocks, and this pitch spreads the strips of successive registers over all of them.
        // It also keeps nearby registers far apart modulo 4 KiB, within which a load waits for a store that it resembles.
        let needed = capacity.div_ceil(LANES) + LARGEST_GROUP - 1;
        let pitch = if needed < 32 {
            needed | 1
        } else {
            (needed + 26) / 64 * 64 + 37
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

    #[inline(always)]
    pub fn level(&self) -> Level {
        self.level
    }

    /// Chooses the lanes that everything below works on. Both ends are multiples of [`LANES`].
    pub fn set_window(&mut self, lanes: Range<usize>) {
        self.window = lanes.start / LANES..lanes.end.div_ceil(LANES);
        assert!(self.window.start <= self.window.end && self.window.end <= self.pitch);
    }

    #[inline]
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

    /// The lanes of `N` consecutive registers that are not transient.
    pub fn several_mut<const N: usize>(&mut self, first: Register) -> [&mut [f32]; N] {
        let mut next = self.one_by_one(first);
        std::array::from_fn(|_| next())
    }

    /// The same for `N` times three.
    pub fn triples_mut<const N: usize>(&mut self, first: Register) -> [[&mut [f32]; 3]; N] {
        let mut next = self.one_by_one(first);
        std::array::from_fn(|_| [next(), next(), next()])
    }

    fn one_by_one<'a>(&'a mut self, first: Register) -> impl FnMut() -> &'a mut [f32] {
        let window = self.window.clone();
        let mut registers = self.blocks[first.index() * self.pitch..].chunks_exact_mut(self.pitch);
        move || {
            let blocks = registers.next().expect("the registers exist");
            bytemuck::cast_slice_mut(&mut blocks[window.clone()])
        }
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

    /// How far apart successive registers are among [`Self::all_lanes`].
    #[inline(always)]
    pub(super) fn pitch_in_lanes(&self) -> usize {
        self.pitch * LANES
    }

    #[inline(always)]
    pub(super) fn all_lanes(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.blocks)
    }

    /// Applies `function` to each block of the window. An output may be one of the inputs.
    #[inline(always)]
    pub fn map<S: Simd, const I: usize, const O: usize>(
        &mut self,
        simd: S,
        inputs: &[Operand],
        outputs: &[Register],
        mut function: impl FnMut([f32x16<S>; I]) -> [f32x16<S>; O],
    ) {
        let (sources, targets) = self.locate_all::<I, O>(inputs, outputs);
        let base = self.blocks.as_mut_ptr();
        for block in 0..self.window.end - self.window.start {
            let bytes = block * size_of::<Block>();
            let mut values = [f32x16::splat(simd, 0.0); I];
            for (value, (first, step)) in values.iter_mut().zip(sources) {
                // A constant stays at its one block. A mask says so with no counter to keep for each input.
                let bytes = bytes & step.wrapping_neg();
                // SAFETY: `locate` checked the whole run of blocks. Checking each would cost as much as an addition.
                let block = unsafe { &*base.add(first).byte_add(bytes) };
                *value = f32x16::load_array_ref(simd, &block.0);
            }
            let results = function(values);
            for k in 0..O {
                // SAFETY: as above; the references to the inputs have ended.
                results[k].store_array(unsafe { &mut (*base.add(targets[k] + block)).0 });
            }
        }
    }

    /// Like [`Self::map`], but `function` also gets each input's neighbours along and across the rows.
    /// No output may be an input. A lane stands in for a neighbour that lies outside the window.
    #[inline(always)]
    pub fn map_differences<S: Simd, const I: usize, const O: usize>(
        &mut self,
        simd: S,
        inputs: &[Operand],
        outputs: &[Register],
        mut function: impl FnMut([Differences<S>; I]) -> [f32x16<S>; O],
    ) {
        let (sources, targets) = self.locate_all::<I, O>(inputs, outputs);
        assert!(sources.iter().all(|(first, _)| !targets.contains(first)));
        let length = self.window.len() * LANES;
        let row = self.row_length.max(1);
        // A constant is rare here, so it is laid out as a register is, and the loop need not tell them apart.
        let laid_out = sources.map(|(first, step)| match step {
            0 => vec![self.blocks[first].0[0]; length],
            _ => Vec::new(),
        });
        let base = self.blocks.as_mut_ptr();
        let mut stages = [[0.0; 3 * STAGED_ROW]; I];
        let mut first = 0;
        while first < length {
            let stretch = BlockRun::starting_at(first, length, row);
            let mut starts = [std::ptr::null::<f32>(); I];
            for (k, &(source, step)) in sources.iter().enumerate() {
                let lanes: &[f32] = match step {
                    0 => &laid_out[k],
                    // SAFETY: `locate` checked this run of blocks, and no output is among them.
                    _ => unsafe { std::slice::from_raw_parts(base.add(source).cast(), length) },
                };
                starts[k] = if stretch.is_staged {
                    stage(lanes, first, row, &mut stages[k]);
                    stages[k].as_ptr().wrapping_add(STAGED_OWN)
                } else {
                    lanes.as_ptr().wrapping_add(first)
                };
            }
            for block in 0..stretch.blocks {
                let mut given = [Differences::new(simd, [&[0.0; LANES]; 5]); I];
                for k in 0..I {
                    // SAFETY: a stretch's neighbours lie within the window, or within the stage.
                    given[k] = Differences::new(simd, unsafe {
                        let own = starts[k].add(block * LANES);
                        [
                            &*own.cast(),
                            &*own.sub(1).cast(),
                            &*own.add(1).cast(),
                            &*own.sub(stretch.to_row_before).cast(),
                            &*own.add(stretch.to_row_after).cast(),
                        ]
                    });
                }
                let results = function(given);
                for k in 0..O {
                    let target = targets[k] + first / LANES + block;
                    // SAFETY: `locate` checked this run of blocks.
                    results[k].store_array(unsafe { &mut (*base.add(target)).0 });
                }
            }
            first += stretch.blocks * LANES;
        }
    }
}
