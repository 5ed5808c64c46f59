//! Readies the steps to be fused into [chains](crate::simd::Chain), in which each reads the result of the one before.
//!
//! A shader works on whole triples, so its steps come a component at a time: three products, then three sums. Here a
//! step moves up to follow the one whose result it is the first to read, if all else that it reads is ready. It never
//! passes a branch, a loop or a message. No value changes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Op, Operation, Step, Value};
use crate::simd::arithmetic::{FIXED_SMOOTHSTEP, MUL, SMOOTHSTEP, SQUARE};

/// Within these widths, a smoothstep's reciprocal neither overflows nor loses anything that its result would keep.
const ORDINARY_WIDTHS: std::ops::Range<f32> = 1e-6..1e12;

pub fn fuse(steps: &mut Vec<Step>, _results: &[Value], _node_count: usize) {
    reorder(steps);
}

fn reorder(steps: &mut Vec<Step>) {
    // The operations since the last step that none may pass, and what they make.
    let mut run = Vec::new();
    let mut made = FxHashSet::default();
    for mut step in std::mem::take(steps) {
        match &mut step {
            Step::Guard(_, inner) => reorder(inner),
            Step::Loop(repeated) => reorder(&mut repeated.steps),
            Step::Op(_) | Step::Report(_) => {}
        }
        match step {
            Step::Op(op) if !op.operation.reads_neighbours() => {
                made.extend(op.results().map(Value::Varying));
                run.push(cheaper(op));
            }
            // A derivative that needs nothing of the run goes before it, so that it does not cut the run in two.
            Step::Op(op) if !op.inputs.iter().any(|input| made.contains(input)) => {
                steps.push(Step::Op(op));
            }
            barrier => {
                steps.extend(reordered(std::mem::take(&mut run)));
                steps.push(barrier);
                made = FxHashSet::default();
            }
        }
    }
    steps.extend(reordered(run));
}

/// A kernel with the same results that suits a chain better, if there is one.
fn cheaper(mut op: Op) -> Op {
    let kernel = op.operation.kernel();
    match op.inputs[..] {
        [a, b] if kernel == Some(&MUL) && a == b => {
            op.operation = Operation::Kernel(&SQUARE);
            op.inputs.truncate(1);
        }
        [low, high, _] if kernel == Some(&SMOOTHSTEP) => {
            let width = high
                .uniform()
                .zip(low.uniform())
                .map(|(high, low)| high - low);
            if width.is_some_and(|width| ORDINARY_WIDTHS.contains(&width)) {
                op.operation = Operation::Kernel(&FIXED_SMOOTHSTEP);
            }
        }
        _ => {}
    }
    op
}

fn reordered(ops: Vec<Op>) -> Vec<Step> {
    let mut makers = FxHashMap::default();
    let mut first_readers = FxHashMap::default();
    for (place, op) in ops.iter().enumerate() {
        makers.extend(op.results().map(|node| (node, place)));
        for node in op.inputs.iter().filter_map(|input| input.node()) {
            first_readers.entry(node).or_insert(place);
        }
    }
    let mut waiting: Vec<_> = ops.into_iter().map(Some).collect();
    let mut ordered = Vec::with_capacity(waiting.len());
    for start in 0..waiting.len() {
        let mut next = Some(start);
        while let Some(op) = next.and_then(|place| waiting[place].take()) {
            let is_ready = |input: &Value| {
                let maker = input.node().and_then(|node| makers.get(&node));
                maker.is_none_or(|&maker| waiting[maker].is_none())
            };
            let can_follow =
                |reader: &Op| reader.operation.is_chained() && reader.inputs.iter().all(is_ready);
            next = first_readers.get(&op.first).copied().filter(|&reader| {
                op.operation.is_chained() && waiting[reader].as_ref().is_some_and(can_follow)
            });
            ordered.push(Step::Op(op));
        }
    }
    ordered
}
