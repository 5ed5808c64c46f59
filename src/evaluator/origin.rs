//! Finds the operation that first made a value that is not finite.

use super::log::{NonFinite, VertexProblem};
use super::machine::{Machine, Observer, Unobserved};
use super::plan::{Operate, Plan};
use crate::evaluator::batch::Field;
use crate::evaluator::graph::{Node, Site};
use crate::evaluator::operations::Operation::Select;
use crate::evaluator::simd::{InstructionSet, Operand, Register, Registers};
use crate::language::Span;

/// What it takes to run a batch again, one operation at a time.
pub struct Rerun<'a> {
    /// Its results are `P` and `N`, before they were settled.
    pub plan: &'a Plan,
    pub inputs: &'a [(Node, Register)],
    pub max_iterations: u64,
    /// The name of the first shader, which takes the blame if no line can.
    pub shader: Span,
}

impl Rerun<'_> {
    /// Where one of the vertices that are `lost` stopped being finite.
    pub fn origin(&self, batch: &Registers, lost: Operand) -> Option<NonFinite> {
        let plan = self.plan;
        let real = batch.lanes(Field::Real.register(0));
        let is_lost = |&lane: &usize| real[lane] != 0.0 && batch.get(lost, lane) != 0.0;
        let mut lost = (0..real.len()).filter(is_lost).peekable();
        let first = *lost.peek()?;
        let mut registers = self.copy_of(batch);
        Machine::run(plan, &mut registers, &mut Unobserved, self.max_iterations).ok()?;
        // A normal is often lost only because a neighbour's position is.
        let has_lost_position = |&lane: &usize| {
            let mut position = plan.results[..3].iter();
            position.any(|&axis| !registers.get(axis, lane).is_finite())
        };
        let lane = lost.find(has_lost_position).unwrap_or(first);
        let mut tracer = OriginTracer::new(lane, plan.register_count);
        Machine::run(plan, &mut registers, &mut tracer, self.max_iterations).ok()?;
        let Some(origin) = plan.results.iter().find_map(|&one| tracer.origin(one)) else {
            let site = Site {
                span: self.shader,
                ..Site::default()
            };
            let message =
                "`P` or `N` ends up too large to be finite, so the vertex stays where it was";
            return Some(NonFinite {
                problem: VertexProblem::at(site, message.into(), batch, lane),
                is_indirect: true,
            });
        };
        let made = if origin.value.is_nan() {
            "a NaN"
        } else {
            "an infinity"
        };
        let message = format!(
            "this makes {made}, so `P` or `N` is not finite and the vertex stays where it was"
        );
        Some(NonFinite {
            problem: VertexProblem::at(origin.site, message, batch, lane),
            is_indirect: origin.from_neighbour,
        })
    }

    fn copy_of(&self, batch: &Registers) -> Registers {
        let lanes = batch.window().len();
        let Plan {
            register_count,
            constants,
            ..
        } = self.plan;
        let mut registers =
            Registers::new(InstructionSet::chosen(), *register_count, lanes, constants);
        registers.set_window(0..lanes);
        registers.set_row_length(batch.row_length());
        for &(_, input) in self.inputs {
            registers
                .lanes_mut(input)
                .copy_from_slice(batch.lanes(input));
        }
        registers
    }
}

#[derive(Clone, Copy)]
struct Culprit {
    site: Site,
    value: f32,
    /// It came from a neighbouring vertex, whose own origin says more.
    from_neighbour: bool,
}

/// Follows one lane.
struct OriginTracer {
    lane: usize,
    /// For each register that is not finite there.
    origins: Vec<Option<Culprit>>,
}

impl OriginTracer {
    fn new(lane: usize, register_count: usize) -> Self {
        Self {
            lane,
            origins: vec![None; register_count],
        }
    }

    fn origin(&self, operand: Operand) -> Option<Culprit> {
        match operand {
            Operand::Register(register) => self.origins[register.index()],
            Operand::Constant(_) => None,
        }
    }
}

impl Observer for OriginTracer {
    fn operate(&mut self, operate: &Operate, registers: &mut Registers) {
        let mut sources = &operate.inputs[..];
        if operate.operator.operation() == Some(Select) {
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
            let own = Culprit {
                site: operate.site,
                value,
                from_neighbour: operate.operator.reads_neighbours(),
            };
            self.origins[output.index()] = (!value.is_finite()).then(|| inherited.unwrap_or(own));
        }
    }

    fn copied(&mut self, from: Operand, to: Register) {
        self.origins[to.index()] = self.origin(from);
    }
}
