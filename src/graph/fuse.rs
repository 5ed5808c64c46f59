//! Joins an operation with the only one that reads it, where one kernel does both.

use rustc_hash::FxHashMap;

use super::{Node, Op, Operation, Step, Value};
use crate::simd::fused;

pub fn fuse(steps: &mut Vec<Step>, results: &[Value], node_count: usize) {
    let mut readers = vec![0; node_count];
    count(results, &mut readers);
    count_readers(steps, &mut readers);
    fuse_block(steps, &readers);
}

fn count(values: &[Value], readers: &mut [u32]) {
    values
        .iter()
        .filter_map(|value| value.node())
        .for_each(|node| readers[node.index()] += 1);
}

fn count_readers(steps: &[Step], readers: &mut [u32]) {
    for step in steps {
        count(&step.reads_first(), readers);
        count_readers(step.children(), readers);
        count(&step.reads_last(), readers);
    }
}

fn fuse_block(steps: &mut Vec<Step>, readers: &[u32]) {
    let mut kept: Vec<Option<Step>> = Vec::with_capacity(steps.len());
    // Where each result with one reader is made.
    let mut made_at = FxHashMap::default();
    for mut step in steps.drain(..) {
        match &mut step {
            Step::Op(op) => {
                while absorb_an_input(op, &mut kept, &made_at) {}
                if readers[op.first.index()] == 1 {
                    made_at.insert(op.first, kept.len());
                }
            }
            Step::Guard(_, steps) => fuse_block(steps, readers),
            Step::Loop(repeated) => fuse_block(&mut repeated.steps, readers),
            Step::Report(_) => {}
        }
        kept.push(Some(step));
    }
    steps.extend(kept.into_iter().flatten());
}

fn absorb_an_input(
    op: &mut Op,
    kept: &mut [Option<Step>],
    made_at: &FxHashMap<Node, usize>,
) -> bool {
    // The latest input first: taking an older one would keep its own inputs alive for longer.
    let found = op
        .inputs
        .iter()
        .enumerate()
        .rev()
        .find_map(|(position, input)| {
            let at = *made_at.get(&input.node()?)?;
            let Some(Step::Op(inner)) = &kept[at] else {
                return None;
            };
            let joined = fused::fuse(op.operation.kernel()?, position, inner.operation.kernel()?)?;
            Some((position, at, joined, inner.inputs.clone()))
        });
    let Some((position, at, joined, inner_inputs)) = found else {
        return false;
    };
    kept[at] = None;
    op.inputs.remove(position);
    op.inputs.insert_many(0, inner_inputs);
    op.operation = Operation::Kernel(joined);
    true
}
