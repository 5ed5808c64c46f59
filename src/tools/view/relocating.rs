//! Finds an object, a light or a later displacement again, once its list has been edited by hand.

use std::cmp::Reverse;

use toml_edit::{DocumentMut, Item, Value};

use super::keys::{KeyStep, ShotKey, same, value_of};

/// Where a key of the `old` shot is in the `new` one.
pub fn relocated(key: &ShotKey, old: &DocumentMut, new: &DocumentMut) -> Option<ShotKey> {
    let tables = |list: &Item| Vec::from_iter((0..).map_while(|at: usize| value_of(list.get(at)?)));
    let mut moved = ShotKey::default();
    for (depth, step) in key.0.iter().enumerate() {
        moved = match step {
            KeyStep::Name(name) => moved.key(name),
            KeyStep::Index(index) => {
                let before = tables(ShotKey(key.0[..depth].to_vec()).item_in(old)?);
                moved.at(new_index(*index, &before, &tables(moved.item_in(new)?))?)
            }
        };
    }
    Some(moved)
}

/// That of the same table or, if it was edited, of the new one that is most like it.
pub fn new_index(index: usize, before: &[Value], after: &[Value]) -> Option<usize> {
    let own = before.get(index)?;
    let equals = |a: &Value, b: &Value| same(Some(a), Some(b));
    let distance = |at: &usize| at.abs_diff(index);
    let unchanged = (0..after.len()).filter(|&at| equals(own, &after[at]));
    unchanged.min_by_key(distance).or_else(|| {
        let may_be_renamed =
            |at: usize| at == index && before.len() == after.len() && likeness(own, &after[at]) > 0;
        let related =
            (0..after.len()).filter(|&at| label(&after[at]) == label(own) || may_be_renamed(at));
        let new = related.filter(|&at| !before.iter().any(|old| equals(old, &after[at])));
        new.min_by_key(|at| {
            (
                label(&after[*at]) != label(own),
                Reverse(likeness(own, &after[*at])),
                distance(at),
            )
        })
    })
}

fn label(table: &Value) -> Option<&str> {
    let table = table.as_inline_table()?;
    table.get("name").or(table.get("shader"))?.as_str()
}

/// How many of their numbers and strings agree.
fn likeness(a: &Value, b: &Value) -> usize {
    match (a, b) {
        (Value::InlineTable(a), Value::InlineTable(b)) => {
            let shared = a
                .iter()
                .filter_map(|(name, a)| Some(likeness(a, b.get(name)?)));
            shared.sum()
        }
        (Value::Array(a), Value::Array(b)) => a.iter().zip(b).map(|(a, b)| likeness(a, b)).sum(),
        _ => usize::from(same(Some(a), Some(b))),
    }
}
