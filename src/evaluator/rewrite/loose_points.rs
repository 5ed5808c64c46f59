//! Derivatives at loose points, which have no neighbours.
//!
//! How the fields change over a tiny step along `i` and `j` is known, and each value's *changes* are carried forward
//! beside it. This is forward differentiation. It takes one lane a point, and it holds however late the time and however
//! far the point, since a sum passes changes on whole, whatever is added.
//!
//! A step that is smooth everywhere has its slopes from the table. Any other is run again a little to each side of each
//! input, and its slope is the difference over the distance between those two floats, which is exact. Only what a varying
//! loop makes is differenced on a tiny grid round the point.

use rustc_hash::FxHashMap;

use crate::evaluator::Listing;
use crate::evaluator::batch::Field;
use crate::evaluator::graph::{
    Graph, Node, Op, Step, Value, Values, reads_and_makes, without_guards,
};
use crate::evaluator::operations::Operation::*;
use crate::evaluator::operations::Rule;
use crate::evaluator::simd::Register;
use crate::support::limits;

/// Differences on the grid are good to a few thousandths until a constant this large is added, or a coordinate is this large.
const LARGE_OFFSET: f32 = 8.0;
const FAR: f32 = 32.0;
/// The step of a point's grid near the origin. Further out the grid is coarser, but slopes are still measured over this.
const FINE_STEP: f32 = 1.0 / 1024.0;
/// Slopes are measured over at least this part of the input, which is two floats or more.
const LEAST_PART: f32 = 1.0 / (1 << 22) as f32;
/// A step with more inputs would be run again too often.
const MOST_INPUTS: usize = 12;

/// Along `i` and along `j`.
type Changes = [Value; 2];

/// For a listing whose derivatives are nested `depth` deep, at points with no coordinate past `reach`. Nothing if it needs
/// the grid anyway, and plain differences will do there.
pub fn by_chain_rule(mut listing: Listing, depth: usize, reach: f32) -> Option<Listing> {
    let adds_much = |step: &Step| {
        let Step::Op(op) = step else { return false };
        let mut constants = op.inputs.iter().filter_map(|input| input.uniform());
        matches!(op.operation(), Some(Add | Sub))
            && constants.any(|constant| constant.abs() > LARGE_OFFSET)
    };
    if depth == 0 {
        return None;
    }
    listing.steps = without_guards(std::mem::take(&mut listing.steps), |_| true);
    let would_round = reach >= FAR || listing.steps.iter().any(adds_much);
    for _ in 0..depth {
        // Each level can multiply the steps.
        if listing.steps.len() > limits::OPERATIONS / 4 {
            break;
        }
        listing = serve_innermost(listing).pruned();
    }
    (would_round || !listing.steps.iter().any(Step::reads_neighbours)).then_some(listing)
}

/// Serves the derivatives whose arguments come from no other. What that writes is arithmetic, so the next ones can follow it.
fn serve_innermost(listing: Listing) -> Listing {
    let mut is_late = vec![false; listing.node_count];
    let mut is_innermost = |step: &Step| {
        let (reads, makes) = reads_and_makes(step);
        let waits = reads.iter().any(|node| is_late[node.index()]);
        let is_derivative = matches!(step, Step::Op(op) if is_served(op));
        makes
            .iter()
            .for_each(|node| is_late[node.index()] = waits || is_derivative);
        is_derivative && !waits
    };
    let served: Vec<_> = listing.steps.iter().map(&mut is_innermost).collect();
    let differentiated = differentiated_nodes(&listing, &served);

    let mut graph = Graph::after(&listing.inputs, listing.node_count);
    let [step] = graph.field(Field::Steps);
    let mut rule = ChainRule {
        fineness: graph.div(FINE_STEP, step),
        graph,
        changes: FxHashMap::default(),
    };
    for &(node, register) in &listing.inputs {
        let changes = changes_of_input(&mut rule.graph, register, step);
        rule.changes.insert(node, changes);
    }
    for (step, is_served) in listing.steps.into_iter().zip(served) {
        match step {
            Step::Op(op) if is_served => rule.serve(&op),
            Step::Op(op)
                if is_followed(&op) && op.results().any(|node| differentiated[node.index()]) =>
            {
                rule.follow(op)
            }
            step => rule.graph.push(step),
        }
    }
    Listing::of(rule.graph, listing.results)
}

/// A point stands for a flat piece of surface, on which all else is constant.
fn changes_of_input(graph: &mut Graph, register: Register, step: Value) -> Changes {
    match Field::of(register) {
        Some((Field::P, axis)) => [Field::DPdu, Field::DPdv].map(|field| {
            let tangent = graph.input(field.register(axis));
            graph.mul(tangent, step)
        }),
        Some((Field::St, axis)) => {
            [0, 2].map(|first| graph.input(Field::StChanges.register(first + axis)))
        }
        Some((Field::Uv, 0)) => [step, Value::ZERO],
        Some((Field::Uv, _)) => [Value::ZERO, step],
        _ => [Value::ZERO; 2],
    }
}

/// Whether it is a derivative that can be made from the changes of its argument.
fn is_served(op: &Op) -> bool {
    matches!(
        op.operation(),
        Some(Area | Derivative | ModestDerivative | FlatNormal)
    )
}

/// Whether changes can be carried through it.
fn is_followed(op: &Op) -> bool {
    !op.operator.reads_neighbours() && op.inputs.len() <= MOST_INPUTS
}

/// The inputs whose changes matter to a step's. A step whose result only ever jumps has none.
fn smooth_inputs(op: &Op) -> &[Value] {
    match op.operation() {
        Some(Derivative | ModestDerivative) => &op.inputs[..1],
        Some(Select) => &op.inputs[1..],
        Some(operation) if operation.rule() == Rule::Jumps => &[],
        _ => &op.inputs,
    }
}

/// For each node, whether its changes are needed.
fn differentiated_nodes(listing: &Listing, served: &[bool]) -> Vec<bool> {
    let mut needed = vec![false; listing.node_count];
    for (step, &is_served) in listing.steps.iter().zip(served).rev() {
        let Step::Op(op) = step else { continue };
        if is_served || (is_followed(op) && op.results().any(|node| needed[node.index()])) {
            for node in smooth_inputs(op).iter().filter_map(|input| input.node()) {
                needed[node.index()] = true;
            }
        }
    }
    needed
}

struct ChainRule {
    graph: Graph,
    changes: FxHashMap<Node, Changes>,
    /// [`FINE_STEP`] as a part of the grid's step.
    fineness: Value,
}

impl ChainRule {
    fn changes_of(&mut self, value: Value) -> Changes {
        let Some(node) = value.node() else {
            return [Value::ZERO; 2];
        };
        let axes = [[Value::ONE, Value::ZERO], [Value::ZERO, Value::ONE]];
        let on_the_grid = || axes.map(|[i, j]| self.graph.op(Derivative, &[value, i, j]));
        *self.changes.entry(node).or_insert_with(on_the_grid)
    }

    /// Makes a derivative from the changes of its argument.
    fn serve(&mut self, op: &Op) {
        self.graph.site = op.site;
        let changes: Vec<_> = smooth_inputs(op)
            .iter()
            .map(|&input| self.changes_of(input))
            .collect();
        let graph = &mut self.graph;
        if matches!(op.operation(), Some(Derivative | ModestDerivative)) {
            return graph.remake_derivative(op, changes[0]);
        }
        let cross = [(1, 2), (2, 0), (0, 1)].map(|(a, b)| {
            let forward = graph.sum_of_products([(changes[a][0], changes[b][1])]);
            let backward = graph.sum_of_products([(changes[b][0], changes[a][1])]);
            graph.sub(forward, backward)
        });
        if op.operation() == Some(Area) {
            let square = graph.dot(&cross, &cross);
            graph.remake(op, Sqrt, &[square]);
        } else {
            graph.remake(op, Normalize, &cross);
        }
    }

    /// Writes a step, and the changes of its results.
    fn follow(&mut self, op: Op) {
        self.graph.site = op.site;
        self.graph.push(Step::Op(op.clone()));
        let changes: Vec<_> = smooth_inputs(&op)
            .iter()
            .map(|&input| self.changes_of(input))
            .collect();
        if op.operation() == Some(Select) {
            let choose = |axis: usize| {
                self.graph
                    .select(op.inputs[0], changes[0][axis], changes[1][axis])
            };
            let chosen = [0, 1].map(choose);
            self.changes.insert(op.first, chosen);
            return;
        }
        // For each input, the slope of each result.
        let is_smooth = op.operation().is_some_and(|operation| {
            operation.rule() == Rule::Arithmetic
                || matches!(operation, SinCos | Sin | Cos | Exp | Mix)
        });
        let slopes: Vec<Values> = if is_smooth {
            let of_results = (0..op.operator.outputs()).map(|k| op.slopes(&mut self.graph, k));
            let of_results: Vec<_> = of_results.collect();
            let of_input = |input: usize| of_results.iter().map(|slopes| slopes[input]).collect();
            (0..changes.len()).map(of_input).collect()
        } else {
            let measured = |k: usize| self.measured_slopes(&op, k, changes[k]);
            (0..changes.len()).map(measured).collect()
        };
        for (result, node) in op.results().enumerate() {
            let of_result = [0, 1].map(|axis| {
                let terms = slopes.iter().zip(&changes);
                self.graph
                    .sum_of_products(terms.map(|(slopes, changes)| (slopes[result], changes[axis])))
            });
            self.changes.insert(node, of_result);
        }
    }

    /// How fast each result of a step changes with its input `k`, which itself has `changes`.
    fn measured_slopes(&mut self, op: &Op, k: usize, changes: Changes) -> Values {
        if changes == [Value::ZERO; 2] {
            return Values::from_elem(Value::ZERO, op.operator.outputs());
        }
        let graph = &mut self.graph;
        let input = op.inputs[k];
        let [along, across, size] =
            [changes[0], changes[1], input].map(|value| graph.op(Abs, &[value]));
        let change = graph.op(Max, &[along, across]);
        let wanted = graph.op(Mul, &[change, self.fineness]);
        let least = graph.op(Mul, &[size, LEAST_PART.into()]);
        let reach = graph.op(Max, &[wanted, least]);
        let ends = [Add, Sub].map(|kernel| graph.op(kernel, &[input, reach]));
        let [above, below] = ends.map(|end| {
            let mut inputs = op.inputs.clone();
            inputs[k] = end;
            graph.apply(op.operator.clone(), inputs)
        });
        let run = graph.op(Sub, &ends);
        let slope = |(&above, &below): (&Value, &Value)| {
            let rise = graph.op(Sub, &[above, below]);
            let slope = graph.op(Div, &[rise, run]);
            // Where the input stands still, the run may be 0.
            graph.op(Select, &[wanted, slope, Value::ZERO])
        };
        above.iter().zip(&below).map(slope).collect()
    }
}
