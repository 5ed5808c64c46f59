//! The values that the page has given to the shaders of a RIB scene, which no key of a shot can reach one by one.

use std::collections::BTreeMap;
use std::mem::discriminant;

use toml_edit::{InlineTable, Value};

use super::keys::same;
use super::relocating::new_index;
use super::slots::{ControlValue, Slot};
use crate::scene::{Scene, ShaderUse};

#[derive(Clone, Default)]
pub struct RibValues {
    pub values: BTreeMap<(Slot, String), ControlValue>,
    /// The shaders as the file last had them, each as the table that a shot would have.
    shaders: Vec<(Slot, Value)>,
}

impl RibValues {
    /// The file has been read again. Each value goes where its shader has gone, unless the file has changed it too.
    pub fn follow(&mut self, scene: &Scene) {
        let described = |(slot, shader)| (slot, table_of(shader));
        let edited: Vec<_> = Slot::all_in(scene).into_iter().map(described).collect();
        let values = std::mem::take(&mut self.values).into_iter();
        let carried = values.filter_map(|((slot, name), value)| {
            Some(((self.carried(slot, &name, &edited)?, name), value))
        });
        (self.values, self.shaders) = (carried.collect(), edited);
    }

    fn carried(&self, slot: Slot, name: &str, edited: &[(Slot, Value)]) -> Option<Slot> {
        let of_its_kind = |all: &[(Slot, Value)]| -> (Vec<Slot>, Vec<Value>) {
            let alike = all
                .iter()
                .filter(|one| discriminant(&one.0) == discriminant(&slot));
            alike.cloned().unzip()
        };
        let [(slots, before), (new_slots, after)] = [&self.shaders[..], edited].map(of_its_kind);
        // A later frame may have more shaders than the one that was looked at.
        let Some(index) = slots.iter().position(|&one| one == slot) else {
            return Some(slot);
        };
        let moved = new_index(index, &before, &after)?;
        same(
            value_in(&before[index], name),
            value_in(&after[moved], name),
        )
        .then_some(new_slots[moved])
    }
}

/// Only to be compared with others.
fn table_of(shader: &ShaderUse) -> Value {
    let values = shader
        .params
        .iter()
        .map(|(name, given)| (name, format!("{:?}", given.track)));
    let source = Value::from(format!("{:?}", shader.source));
    InlineTable::from_iter([
        ("shader", source),
        ("params", InlineTable::from_iter(values).into()),
    ])
    .into()
}

fn value_in<'a>(table: &'a Value, name: &str) -> Option<&'a Value> {
    table
        .as_inline_table()?
        .get("params")?
        .as_inline_table()?
        .get(name)
}
