//! Storage for one batch: rows of lanes, and constants.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, f32x16, prelude::*};

use super::InstructionSet;

/// Lanes in a block. Kernels work on whole blocks.
pub const LANES: usize = 16;

/// The most blocks that a chain works on at once. Each register has room for a last group that passes the window.
pub(super) const LARGEST_GROUP: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Block(pub [f32; LANES]);

/// A block of an input, with the blocks that hold each lane's neighbours.
#[derive(Clone, Copy)]
pub struct Differences<S: Simd> {
    pub value: f32x16<S>,
    /// The lanes before and after, within the row.
    pub in_row: [f32x16<S>; 2],
    /// The lanes in the row before and the row after.
    pub in_column: [f32x16<S>; 2],
}

impl<S: Simd> Differences<S> {
    /// From the blocks in the order of the fields.
    #[inline(always)]
    fn new(simd: S, [own, left, right, above, below]: [&[f32; LANES]; 5]) -> Self {
        Self {
            value: f32x16::load_array_ref(simd, own),
            in_row: [
                f32x16::load_array_ref(simd, left),
                f32x16::load_array_ref(simd, right),
            ],
            in_column: [
                f32x16::load_array_ref(simd, above),
                f32x16::load_array_ref(simd, below),
            ],
        }
    }

    /// Over two steps along the row.
    #[inline(always)]
    pub fn along(self) -> f32x16<S> {
        self.in_row[1] - self.in_row[0]
    }

    /// Over two steps across the rows.
    #[inline(always)]
    pub fn across(self) -> f32x16<S> {
        self.in_column[1] - self.in_column[0]
    }
}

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
    level: Level,
}

impl Registers {
    pub fn new(set: InstructionSet, count: usize, capacity: usize, constants: &[f32]) -> Self {
        // The cache has 64 sets of blocks, and this pitch spreads the strips of successive registers over all of them.
        let needed = capacity.div_ceil(LANES) + LARGEST_GROUP - 1;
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

    /// Where the window starts in a register, among [`Self::all_lanes`].
    #[inline(always)]
    pub(super) fn first_lane(&self, register: Register) -> usize {
        self.blocks_of(register).start * LANES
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
        self.map_some(
            simd,
            inputs,
            outputs,
            #[inline(always)]
            |values| (function(values), 0),
        );
    }

    /// Like [`Self::map`], but `function` also says how many of the first outputs hold their results already.
    #[inline(always)]
    pub fn map_some<S: Simd, const I: usize, const O: usize>(
        &mut self,
        simd: S,
        inputs: &[Operand],
        outputs: &[Register],
        mut function: impl FnMut([f32x16<S>; I]) -> ([f32x16<S>; O], usize),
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
            let (results, in_place) = function(values);
            for k in 0..O {
                if k >= in_place {
                    // SAFETY: as above; the references to the inputs have ended.
                    results[k].store_array(unsafe { &mut (*base.add(targets[k] + block)).0 });
                }
            }
        }
    }

    /// Like [`Self::map`], but `function` also gets each input's neighbours along and across the rows.
    /// No output may be an input. Lanes whose neighbours lie outside the window get differences of no meaning.
    #[inline(always)]
    pub(super) fn map_differences<S: Simd, const I: usize, const O: usize>(
        &mut self,
        simd: S,
        inputs: &[Operand],
        outputs: &[Register],
        mut function: impl FnMut([Differences<S>; I]) -> [f32x16<S>; O],
    ) {
        let (sources, targets) = self.locate_all::<I, O>(inputs, outputs);
        let length = self.window.len() * LANES;
        let row = self.row_length.max(1);
        let base = self.blocks.as_mut_ptr();
        // The blocks with a whole row before and after them get a loop of their own, which keeps more in registers.
        let blocks = self.window.len();
        let first_inside = row.div_ceil(LANES).min(blocks);
        let after_inside = (length.saturating_sub(row) / LANES).max(first_inside);
        for (near_end, inside) in [
            (0..first_inside, first_inside..after_inside),
            (after_inside..blocks, 0..0),
        ] {
            for block in near_end {
                let mut given = [Differences::new(simd, [&[0.0; LANES]; 5]); I];
                for k in 0..I {
                    let (first, step) = sources[k];
                    let count = (length * step).max(LANES);
                    // SAFETY: `locate` checked this run of blocks, and the slice ends before anything is stored.
                    let lanes =
                        unsafe { std::slice::from_raw_parts(base.add(first).cast::<f32>(), count) };
                    let mut spare = None;
                    let blocks = blocks_near_end(
                        lanes,
                        block * LANES * step,
                        [step, row * step],
                        &mut spare,
                    );
                    given[k] = Differences::new(simd, blocks);
                }
                let results = function(given);
                for k in 0..O {
                    // SAFETY: `locate` checked this run of blocks.
                    results[k].store_array(unsafe { &mut (*base.add(targets[k] + block)).0 });
                }
            }
            for block in inside {
                let lane = block * LANES;
                let mut given = [Differences::new(simd, [&[0.0; LANES]; 5]); I];
                for k in 0..I {
                    let (first, step) = sources[k];
                    // SAFETY: `locate` checked this run of blocks, and a block one row away in either direction is
                    // within it. Every lane of a constant is its first. The references end before anything is stored.
                    let at = |lane: usize| unsafe {
                        &*base.add(first).cast::<f32>().add(lane * step).cast()
                    };
                    let blocks = [
                        at(lane),
                        at(lane - 1),
                        at(lane + 1),
                        at(lane - row),
                        at(lane + row),
                    ];
                    given[k] = Differences::new(simd, blocks);
                }
                let results = function(given);
                for k in 0..O {
                    // SAFETY: `locate` checked this run of blocks.
                    results[k].store_array(unsafe { &mut (*base.add(targets[k] + block)).0 });
                }
            }
        }
    }
}

/// The block at `own`, and those before and after it at each of two distances, where some may run off the end.
///
/// A neighbour that is missing is the lane itself. Blocks that are partly missing are put together in `spare`.
#[inline(never)]
fn blocks_near_end<'a>(
    lanes: &'a [f32],
    own: usize,
    [near, far]: [usize; 2],
    spare: &'a mut Option<[[f32; LANES]; 4]>,
) -> [&'a [f32; LANES]; 5] {
    let whole = |start: usize| lanes.get(start..).and_then(<[f32]>::first_chunk);
    let mut blocks = [whole(own).unwrap_or(&[0.0; LANES]); 5];
    let starts = [
        own.wrapping_sub(near),
        own + near,
        own.wrapping_sub(far),
        own + far,
    ];
    let is_partial = |start: usize| {
        whole(start).is_none() && (start < lanes.len() || start.wrapping_add(LANES) < LANES)
    };
    if starts.into_iter().any(is_partial) {
        let lane_or_own = |start: usize, lane: usize| {
            *lanes
                .get(start.wrapping_add(lane))
                .unwrap_or(&lanes[own + lane])
        };
        let made = starts.map(|start| std::array::from_fn(|lane| lane_or_own(start, lane)));
        blocks[1..].copy_from_slice(&spare.insert(made).each_ref());
    } else {
        for (block, start) in blocks[1..].iter_mut().zip(starts) {
            *block = whole(start).unwrap_or(block);
        }
    }
    blocks
}
