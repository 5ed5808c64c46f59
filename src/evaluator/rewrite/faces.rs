//! Finds whether a vertex's results depend on which of its faces it is shaded with.
//!
//! `u`, `v` and the directions that go with them belong to a face, so on grids a shared vertex gets the mean of what its
//! faces make of them. One lane for the vertex cannot give that mean. The common use comes out nearly alike on every face,
//! though: a tangent or a derivative whose sign is dropped, as in the width of a filter.

use crate::evaluator::Listing;
use crate::evaluator::batch::Field;
use crate::evaluator::graph::{Op, Step, Value, walk};
use crate::evaluator::operations::Operation::*;

/// What a step does with a value that depends on the face.
enum Effect {
    /// Its results no longer depend on it.
    Harmless,
    PassesOn,
    /// It may make anything of it.
    Shows,
}

/// Whether a value is *marked*: whether it depends on the face, by way of the fields that are being followed.
type IsMarked<'a> = &'a dyn Fn(Value) -> bool;

pub fn depends_on_faces(listing: &Listing) -> bool {
    shows(listing, &[Field::Uv], |_, _| Effect::Shows)
        || shows(
            listing,
            &[Field::Jacobian, Field::DPdu, Field::DPdv],
            use_of_direction,
        )
}

/// The Jacobian gives a derivative a sign that is the face's choice.
fn use_of_direction(op: &Op, is_marked: IsMarked) -> Effect {
    if matches!(op.operation(), Some(Derivative | ModestDerivative)) && !is_marked(op.inputs[0]) {
        Effect::PassesOn
    } else {
        use_of_signed(op, is_marked)
    }
}

/// Of a step with some marked inputs, whose signs are a face's choice.
fn use_of_signed(op: &Op, is_marked: IsMarked) -> Effect {
    let inputs = &op.inputs[..];
    let (first_half, second_half) = inputs.split_at(inputs.len() / 2);
    let all_marked = |values: &[Value]| {
        values
            .iter()
            .all(|&value| is_marked(value) || value == Value::ZERO)
    };
    match op.operation() {
        Some(Mul | Dot) if first_half == second_half => Effect::Harmless,
        Some(Equal | Unequal) if inputs.contains(&Value::ZERO) => Effect::Harmless,
        Some(Abs) => Effect::Harmless,
        Some(Mul | Div | Neg | Identity | Dot) => Effect::PassesOn,
        Some(Add | Sub) if all_marked(inputs) => Effect::PassesOn,
        Some(Select) if !is_marked(inputs[0]) => Effect::PassesOn,
        _ => Effect::Shows,
    }
}

/// Marks the `fields`, and follows the marks through the steps. `use_in` judges each step that has a marked input.
fn shows(listing: &Listing, fields: &[Field], use_in: fn(&Op, IsMarked) -> Effect) -> bool {
    let mut marked = vec![false; listing.node_count];
    for &(node, register) in &listing.inputs {
        let holds = |field: &Field| (0..field.width()).any(|k| field.register(k) == register);
        marked[node.index()] = fields.iter().any(holds);
    }
    let mut is_shown = false;
    walk(&listing.steps, &mut |step| {
        let Step::Op(op) = step else { return };
        let is_marked = |value: Value| value.node().is_some_and(|node| marked[node.index()]);
        if !op.inputs.iter().copied().any(is_marked) {
            return;
        }
        match use_in(op, &is_marked) {
            Effect::PassesOn => op.results().for_each(|node| marked[node.index()] = true),
            Effect::Shows => is_shown = true,
            Effect::Harmless => {}
        }
    });

    // What a loop carries, a condition and a message are not followed further.
    let mut kept = listing.results.clone();
    walk(&listing.steps, &mut |step| {
        if !matches!(step, Step::Op(_)) {
            kept.extend(step.reads_first().into_iter().chain(step.reads_last()));
        }
    });
    let mut kept_nodes = kept.into_iter().filter_map(Value::node);
    is_shown || kept_nodes.any(|node| marked[node.index()])
}
