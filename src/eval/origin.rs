//! Finds the operation that first made a value that is not finite.

use super::machine::{Observer, Unobserved};
use super::plan::Operate;
use crate::graph::Site;
use crate::simd::arithmetic::SELECT;
use crate::simd::{Operand, Register, Registers};

#[derive(Clone, Copy)]
pub struct Origin {
    pub site: Site,
    pub value: f32,
    /// It came from a neighbouring vertex, whose own origin says more.
    pub from_neighbour: bool,
}

/// Follows one lane.
pub struct Tracer {
    lane: usize,
    /// For each register that is not finite there.
    origins: Vec<Option<Origin>>,
}

impl Tracer {
    pub fn new(lane: usize, register_count: usize) -> Self {
        Self {
            lane,
            origins: vec![None; register_count],
        }
    }

    pub fn origin(&self, operand: Operand) -> Option<Origin> {
        match operand {
            Operand::Register(register) => self.origins[register.index()],
            Operand::Constant(_) => None,
        }
    }
}

impl Observer for Tracer {
    fn operate(&mut self, operate: &Operate, registers: &mut Registers) {
        let mut sources = &operate.inputs[..];
        if operate.operation.kernel() == Some(&SELECT) {
            sources = if registers.get(sources[0], self.lane) == 0.0 {
                &sources[2..]
            } else {
                &sources[1..2]
            };
        }
        let inherited = sources.iter().find_map(|&source| self.origin(source));
        Unobserved.operate(operate, registers);
        for &output in &operate.outputs {
            let value = registers.lanes(output)[self.lane];
            let own = Origin {
                site: operate.site,
                value,
                from_neighbour: operate.operation.reads_neighbours(),
            };
            self.origins[output.index()] = (!value.is_finite()).then(|| inherited.unwrap_or(own));
        }
    }

    fn copied(&mut self, from: Operand, to: Register) {
        self.origins[to.index()] = self.origin(from);
    }
}
