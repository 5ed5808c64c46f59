//! The tree of steps with a register for each node.
//!
//! Registers are given out backwards: a node takes one at its last reading and frees it where it is made, so a result
//! usually overwrites one of its own inputs.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::batch::{Field, FieldSet};
use crate::graph::{self, Node, Op, Operation, Purpose, Site, Step, Value, Wording};
use crate::simd::{Operand, Register};

pub struct Operate {
    pub operation: Operation,
    pub inputs: Box<[Operand]>,
    pub outputs: Box<[Register]>,
    pub site: Site,
}

pub struct Loop {
    /// What each carried register takes before the first round, and after each.
    pub carried: Vec<(Register, [Operand; 2])>,
    pub body: Vec<Instruction>,
    pub real: Operand,
    pub wanted: Operand,
    pub site: Site,
}

pub struct Report {
    pub purpose: Purpose,
    pub condition: Operand,
    pub mask: Operand,
    pub values: Box<[Operand]>,
    pub wording: Wording,
    pub site: Site,
}

pub enum Instruction {
    Operate(Operate),
    Guard {
        condition: Operand,
        body: Vec<Instruction>,
        results: Vec<Register>,
    },
    Loop(Box<Loop>),
    /// An index into the plan's reports.
    Report(usize),
    /// Instructions that read no neighbours, so they can run on a few lanes at a time, within the cache.
    Strips(Vec<Instruction>),
}

pub struct Plan {
    pub instructions: Vec<Instruction>,
    pub reports: Vec<Report>,
    pub constants: Vec<f32>,
    pub register_count: usize,
    pub results: Vec<Operand>,
    pub fields: FieldSet,
    /// Whether any of the attribute registers is read, for each in turn.
    pub attributes: Vec<bool>,
    /// How many rings of neighbours a vertex's results depend on.
    pub border: usize,
}

impl Plan {
    /// `inputs` are the nodes that start in registers, which are never overwritten.
    pub fn new(
        steps: &[Step],
        results: &[Value],
        inputs: &[(Node, Register)],
        node_count: usize,
        attribute_components: usize,
    ) -> Self {
        let first_attribute = Field::attribute_register(0).0;
        let reserved = inputs
            .iter()
            .map(|input| input.1.0 + 1)
            .fold(first_attribute + attribute_components as u32, u32::max);
        let mut allocator = Allocator {
            registers: vec![None; node_count],
            count: reserved,
            ..Allocator::default()
        };
        for &(node, register) in inputs {
            allocator.registers[node.index()] = Some(register);
        }
        let operands = allocator.read(results).into();
        let instructions = allocator.block(steps, false);
        let read: BTreeSet<_> = free_nodes(steps)
            .into_iter()
            .chain(results.iter().filter_map(|value| value.node()))
            .collect();
        let is_read = |register: Register| {
            inputs
                .iter()
                .any(|input| input.1 == register && read.contains(&input.0))
        };
        let is_wanted =
            |field: &Field| (0..field.width()).any(|component| is_read(field.register(component)));
        Self {
            instructions,
            results: operands,
            fields: Field::ALL
                .into_iter()
                .filter(is_wanted)
                .fold(FieldSet::default(), FieldSet::with),
            attributes: (first_attribute..reserved)
                .map(|number| is_read(Register(number)))
                .collect(),
            border: border(steps, &mut vec![0; node_count]),
            reports: allocator.reports,
            constants: allocator.constants,
            register_count: allocator.count as usize,
        }
    }
}

#[derive(Default)]
struct Allocator {
    /// For each node that is alive.
    registers: Vec<Option<Register>>,
    /// Lasting registers, and transient ones.
    free: [Vec<Register>; 2],
    /// The nodes that the current run of strips makes. Those that are read after it have registers already.
    made_in_strips: BTreeSet<Node>,
    count: u32,
    constants: Vec<f32>,
    constant_numbers: FxHashMap<u32, u32>,
    reports: Vec<Report>,
}

impl Allocator {
    fn register(&mut self, node: Node) -> Register {
        *self.registers[node.index()].get_or_insert_with(|| {
            let is_transient = self.made_in_strips.contains(&node);
            self.free[usize::from(is_transient)]
                .pop()
                .unwrap_or_else(|| {
                    let new = Register(self.count);
                    self.count += 1;
                    if is_transient { new.transient() } else { new }
                })
        })
    }

    fn operand(&mut self, value: Value) -> Operand {
        match value {
            Value::Varying(node) => Operand::Register(self.register(node)),
            Value::Uniform(bits) => {
                Operand::Constant(*self.constant_numbers.entry(bits).or_insert_with(|| {
                    self.constants.push(f32::from_bits(bits));
                    self.constants.len() as u32 - 1
                }))
            }
        }
    }

    fn read(&mut self, values: &[Value]) -> Box<[Operand]> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    fn release(&mut self, nodes: impl Iterator<Item = Node>) {
        for register in nodes.filter_map(|node| self.registers[node.index()].take()) {
            self.free[usize::from(register.is_transient())].push(register);
        }
    }

    fn block(&mut self, steps: &[Step], in_strips: bool) -> Vec<Instruction> {
        let mut instructions = Vec::new();
        let reach: Vec<_> = steps
            .iter()
            .map(|step| (step, !in_strips && step.reads_neighbours()))
            .collect();
        for run in reach.chunk_by(|a, b| a.1 == b.1).rev() {
            let is_local = !run[0].1;
            if is_local && !in_strips {
                self.made_in_strips = run
                    .iter()
                    .flat_map(|step| made_nodes(std::slice::from_ref(step.0)))
                    .collect();
            }
            let mut lowered: Vec<_> = run
                .iter()
                .rev()
                .map(|step| self.step(step.0, is_local))
                .collect();
            if is_local && !in_strips {
                self.made_in_strips.clear();
                lowered.reverse();
                lowered = vec![Instruction::Strips(lowered)];
            }
            instructions.append(&mut lowered);
        }
        instructions.reverse();
        instructions
    }

    fn step(&mut self, step: &Step, in_strips: bool) -> Instruction {
        match step {
            Step::Op(op) => Instruction::Operate(self.op(op)),
            Step::Guard(condition, steps) => {
                let results = made_nodes(steps)
                    .into_iter()
                    .filter_map(|node| self.registers[node.index()])
                    .collect();
                let body = self.block(steps, in_strips);
                Instruction::Guard {
                    condition: self.operand(*condition),
                    body,
                    results,
                }
            }
            Step::Loop(repeated) => {
                Instruction::Loop(Box::new(self.repeat(step, repeated, in_strips)))
            }
            Step::Report(report) => {
                let graph::Report {
                    purpose,
                    condition,
                    mask,
                    ref values,
                    ref wording,
                    site,
                } = **report;
                let (condition, mask, values) = (
                    self.operand(condition),
                    self.operand(mask),
                    self.read(values),
                );
                self.reports.push(Report {
                    purpose,
                    condition,
                    mask,
                    values,
                    wording: wording.clone(),
                    site,
                });
                Instruction::Report(self.reports.len() - 1)
            }
        }
    }

    fn op(&mut self, op: &Op) -> Operate {
        let outputs = op.results().map(|node| self.register(node)).collect();
        if op.operation.reads_neighbours() {
            self.read(&op.inputs);
        }
        self.release(op.results());
        Operate {
            operation: op.operation.clone(),
            inputs: self.read(&op.inputs),
            outputs,
            site: op.site,
        }
    }

    fn repeat(&mut self, step: &Step, repeated: &graph::Loop, in_strips: bool) -> Loop {
        // What comes from outside must last through every round.
        for node in free_nodes(std::slice::from_ref(step)) {
            self.register(node);
        }
        let carried = repeated.carried.iter().map(|carried| {
            (
                self.register(carried.node),
                [self.operand(carried.initial), self.operand(carried.next)],
            )
        });
        let carried = carried.collect();
        let (real, wanted) = (self.operand(repeated.real), self.operand(repeated.wanted));
        let body = self.block(&repeated.steps, in_strips);
        self.release(repeated.carried.iter().map(|carried| carried.node));
        Loop {
            carried,
            body,
            real,
            wanted,
            site: repeated.site,
        }
    }
}

fn visit<'a>(steps: &'a [Step], visitor: &mut impl FnMut(&'a Step)) {
    for step in steps {
        visitor(step);
        visit(step.children(), visitor);
    }
}

fn made_nodes(steps: &[Step]) -> BTreeSet<Node> {
    let mut made = BTreeSet::new();
    visit(steps, &mut |step| match step {
        Step::Op(op) => made.extend(op.results()),
        Step::Loop(repeated) => made.extend(repeated.carried.iter().map(|carried| carried.node)),
        Step::Guard(..) | Step::Report(_) => {}
    });
    made
}

/// The nodes that the steps read but do not make.
fn free_nodes(steps: &[Step]) -> Vec<Node> {
    let mut read = BTreeSet::new();
    visit(steps, &mut |step| {
        read.extend(
            step.reads_first()
                .into_iter()
                .chain(step.reads_last())
                .filter_map(Value::node),
        )
    });
    read.difference(&made_nodes(steps)).copied().collect()
}

/// The longest chain of derivatives. A loop counts as one round, since its length is not known.
fn border(steps: &[Step], depths: &mut [usize]) -> usize {
    let deepest = |values: &[Value], depths: &[usize]| {
        values
            .iter()
            .filter_map(|value| value.node())
            .map(|node| depths[node.index()])
            .max()
            .unwrap_or(0)
    };
    let mut widest = 0;
    for step in steps {
        match step {
            Step::Op(op) => {
                let depth =
                    deepest(&op.inputs, depths) + usize::from(op.operation.reads_neighbours());
                op.results().for_each(|node| depths[node.index()] = depth);
                widest = widest.max(depth);
            }
            Step::Guard(_, steps) => widest = widest.max(border(steps, depths)),
            Step::Loop(repeated) => {
                let entering = deepest(&step.reads_first(), depths);
                repeated
                    .carried
                    .iter()
                    .for_each(|carried| depths[carried.node.index()] = entering);
                widest = widest.max(border(&repeated.steps, depths));
                let leaving = deepest(&step.reads_last(), depths);
                repeated
                    .carried
                    .iter()
                    .for_each(|carried| depths[carried.node.index()] = leaving);
            }
            Step::Report(_) => {}
        }
    }
    widest
}
