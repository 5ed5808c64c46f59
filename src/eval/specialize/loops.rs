//! Loops: unrolled while their condition is uniform, and otherwise left for run time.

use std::collections::BTreeSet;

use super::branch::Destination;
use super::walker::Walker;
use crate::batch::Field;
use crate::graph::{self, Bounds, Carried, Value};
use crate::lang::tree::Loop;
use crate::simd::arithmetic::HASH;

/// Unrolling stops once the whole shader has this many steps, or has taken this much work.
const UNROLLED_STEPS: usize = 30_000;
const UNROLLED_WORK: usize = crate::limits::UNIFORM_WORK / 4;
/// A loop that some lanes have left is unrolled no further than this, since all may have.
const UNROLLED_AFTER_AN_EXIT: u64 = 32;

impl Walker<'_> {
    pub fn repeat(&mut self, repeated: &Loop) {
        let (target, earlier_exits) = (self.targets.len(), self.exits.len());
        self.catching(Destination::Break, |walker| {
            for round in 0.. {
                let condition = walker.condition(&repeated.condition);
                if condition == Value::ZERO || walker.stopped() {
                    break;
                }
                let some_left = walker.exits.len() > earlier_exits;
                let most = if some_left {
                    UNROLLED_AFTER_AN_EXIT
                } else {
                    walker.conditions.max_iterations
                };
                let affordable =
                    walker.graph.step_count() < UNROLLED_STEPS && walker.work < UNROLLED_WORK;
                if condition != Value::ONE || round >= most || !affordable {
                    return walker.leave_for_run_time(repeated, condition, target);
                } else if some_left {
                    let staying = walker.mask_since(target);
                    walker.for_those_left(staying, |walker| walker.iteration(repeated));
                } else {
                    walker.iteration(repeated);
                }
                if walker.stopped() {
                    break;
                }
            }
        });
    }

    fn iteration(&mut self, repeated: &Loop) {
        self.catching(Destination::Continue, |walker| walker.block(&repeated.body));
        self.block(&repeated.step);
    }

    fn carry(&mut self, initial: Value, bounds: Bounds) -> (Carried, Value) {
        let node = self.graph.new_node(bounds);
        (
            Carried {
                node,
                initial,
                next: Value::Varying(node),
            },
            Value::Varying(node),
        )
    }

    /// The rest of a loop whose condition has just given `entering`.
    fn leave_for_run_time(&mut self, repeated: &Loop, entering: Value, break_target: usize) {
        self.at(repeated.span);
        let (site, enclosing, outer_round) = (self.graph.site, self.mask(), self.round);
        let places = repeated
            .writes
            .iter()
            .flat_map(|variable| self.frame.variables[variable.0 as usize].places());
        let cells: BTreeSet<_> = places.cloned().flatten().collect();
        self.work += cells.len();
        let mut variables = Vec::new();
        for &cell in cells.range(..self.memory.height()) {
            let (carried, value) = self.carry(self.memory.get(cell), Bounds::ANY);
            self.memory.set(cell, value);
            variables.push((cell, carried));
        }
        let (mut running, is_running) = self.carry(entering, Bounds::TRUTH);
        let first_round = self.graph.op(&HASH, &[outer_round; 5]);
        let (mut round, this_round) = self.carry(first_round, Bounds::ANY);

        self.graph.open();
        let earlier_exits = self.exits.len();
        self.within.push(is_running);
        self.round = this_round;
        self.iteration(repeated);
        let again = if self.record_exit() {
            Value::ZERO
        } else {
            self.condition(&repeated.condition)
        };
        self.round = outer_round;
        self.within.pop();
        self.at(repeated.span);

        // A lane that has stopped keeps what it held then.
        let exits = self.exits.split_off(earlier_exits);
        for (cell, carried) in &mut variables {
            let before = Value::Varying(carried.node);
            let after = self.after_exits(*cell, before, &exits);
            carried.next = self.graph.select(is_running, after, before);
        }
        let again = exits.iter().fold(again, |again, exit| {
            self.graph.select(exit.mask, 0.0, again)
        });
        running.next = self.graph.and(is_running, again);
        round.next = self.graph.add(this_round, 1.0);
        let mut jumps = Vec::new();
        for exit in exits.iter().filter(|exit| exit.target < break_target) {
            let (mut taken, was_taken) = self.carry(Value::ZERO, Bounds::TRUTH);
            taken.next = self.graph.or(was_taken, exit.mask);
            jumps.push((exit.target, taken));
        }
        let ([is_real], wanted) = (
            self.graph.field(Field::Real),
            self.graph.and(running.next, enclosing),
        );
        let real = self.graph.and(wanted, is_real);
        let carried = variables
            .iter()
            .chain(&jumps)
            .map(|pair| pair.1)
            .chain([running, round])
            .collect();
        self.graph.close_loop(graph::Loop {
            carried,
            steps: Vec::new(),
            real,
            wanted,
            running: running.next,
            site,
        });

        for (cell, carried) in variables {
            let result = Value::Varying(carried.node);
            self.memory.set(
                cell,
                if carried.next == result {
                    carried.initial
                } else {
                    result
                },
            );
        }
        for (target, taken) in jumps {
            self.add_exit(target, Value::Varying(taken.node));
        }
    }
}
