//! A shot's file, and the changes that lie over it. Where both alter a key, the later counts.

use std::collections::BTreeMap;

use toml_edit::{DocumentMut, Item, Value};

use super::keys::{KeyStep, ShotKey, same, value_of};
use super::rewrite::rewritten;
use crate::{Error, Result};

/// A key with no value is absent from the shot.
pub type KeyValues = BTreeMap<ShotKey, Option<Value>>;

/// The keys that say which faces of a mesh move, and so mean nothing for another.
pub const KEYS_OF_ONE_MESH: [&str; 5] = ["only", "where", "pick", "fade", "at_xz"];

#[derive(Clone, Default)]
pub struct Changes {
    /// As it was last seen.
    file: DocumentMut,
    unsaved: KeyValues,
    /// What each key that the page has changed held before that. It outlasts a save, so a saved value can be reset.
    originals: KeyValues,
}

impl Changes {
    pub fn file(&self) -> &DocumentMut {
        &self.file
    }

    /// The file with the changes made.
    pub fn text(&self) -> Result<String> {
        let text = rewritten(&self.file, &self.unsaved);
        text.ok_or_else(|| Error::new("a value belongs to a table that the shot does not have"))
    }

    pub fn shot(&self) -> Result<DocumentMut> {
        self.text()?.parse().map_err(Error::new)
    }

    /// Those that the file does not hold.
    pub fn unsaved(&self) -> impl Iterator<Item = (&ShotKey, &Option<Value>)> {
        let all = self.unsaved.iter();
        all.filter(|(key, value)| !same(key.value_in(&self.file).as_ref(), value.as_ref()))
    }

    /// Nothing unless the page has changed the key.
    pub fn original(&self, key: &ShotKey) -> Option<&Option<Value>> {
        self.originals.get(key)
    }

    pub fn changed_keys(&self) -> Vec<ShotKey> {
        self.originals.keys().cloned().collect()
    }

    pub fn value(&self, key: &ShotKey) -> Option<Value> {
        let changed = self.unsaved.get(key).cloned();
        changed.unwrap_or_else(|| key.value_in(&self.file))
    }

    /// A change that is part of the shot as it was given, and so is not reset.
    pub fn give(&mut self, key: ShotKey, value: Option<Value>) {
        self.unsaved.insert(key, value);
    }

    pub fn set(&mut self, key: ShotKey, value: Option<Value>) {
        let before = self.value(&key);
        self.originals.entry(key.clone()).or_insert(before);
        self.give(key, value);
    }

    pub fn reset(&mut self, key: &ShotKey) {
        if let Some(original) = self.originals.remove(key) {
            self.give(key.clone(), original);
        }
    }

    /// Passes each value that is not in the file yet through `respell`, which must keep its meaning.
    pub fn respell(&mut self, respell: impl Fn(&ShotKey, &mut Value)) {
        for (key, value) in &mut self.unsaved {
            value.iter_mut().for_each(|value| respell(key, value));
        }
    }

    /// `file` now holds the changes.
    pub fn saved(&mut self, file: DocumentMut) {
        self.file = file;
        self.unsaved.clear();
    }

    /// The file has been edited. A change to a key that was edited too is the older, and is dropped.
    pub fn follow(&mut self, file: DocumentMut) {
        let carried = |values: &KeyValues| -> KeyValues {
            let values = values.iter();
            let moved = values.map(|(key, value)| Some((self.carried(key, &file)?, value.clone())));
            moved.flatten().collect()
        };
        (self.unsaved, self.originals) = (carried(&self.unsaved), carried(&self.originals));
        self.file = file;
    }

    /// Where a key is in the edited file, unless the edit overrules a change to it.
    fn carried(&self, key: &ShotKey, edited: &DocumentMut) -> Option<ShotKey> {
        // A list that a flag gave is not in the file, and what lies within it goes as it goes.
        let mut outer = (1..key.0.len()).map(|length| ShotKey(key.0[..length].to_vec()));
        if let Some(list) = outer.find(|outer| self.unsaved.contains_key(outer)) {
            let moved = self.carried(&list, edited)?;
            return Some(ShotKey([&moved.0, &key.0[list.0.len()..]].concat()));
        }
        let moved = relocated(key, &self.file, edited)?;
        let is_untouched = |name: &str| {
            let old = key.parent().key(name).value_in(&self.file);
            same(
                old.as_ref(),
                moved.parent().key(name).value_in(edited).as_ref(),
            )
        };
        let mut names = [key.name()].into_iter().chain(rivals(key).iter().copied());
        names.all(is_untouched).then_some(moved)
    }
}

/// The keys beside this one that decide the same thing.
fn rivals(key: &ShotKey) -> &'static [&'static str] {
    match key.name() {
        _ if key.is_parameter() => &[],
        "eye" | "target" | "orbit" => &["eye", "target", "orbit"],
        "dice" | "edge" => &["dice", "edge"],
        "simplify" | "simplify_error" => &["simplify", "simplify_error"],
        name if KEYS_OF_ONE_MESH.contains(&name) => &["mesh"],
        _ => &[],
    }
}

/// Follows an object, a light or a later displacement to its new place in its list.
fn relocated(key: &ShotKey, old: &DocumentMut, new: &DocumentMut) -> Option<ShotKey> {
    let mut moved = ShotKey::default();
    for (depth, step) in key.0.iter().enumerate() {
        moved = match step {
            KeyStep::Name(name) => moved.key(name),
            KeyStep::Index(index) => {
                let before = ShotKey(key.0[..depth].to_vec()).item_in(old)?;
                moved.at(new_index(*index, before, moved.item_in(new)?)?)
            }
        };
    }
    Some(moved)
}

/// That of the same table or, if it was edited, of the one with its name or shader that is new.
fn new_index(index: usize, before: &Item, after: &Item) -> Option<usize> {
    let tables = |list: &Item| -> Vec<Value> {
        (0..)
            .map_while(|at: usize| value_of(list.get(at)?))
            .collect()
    };
    let (before, after) = (tables(before), tables(after));
    let own = before.get(index)?;
    let label = |table: &Value| {
        let table = table.as_inline_table()?;
        Some(
            table
                .get("name")
                .or(table.get("shader"))?
                .as_str()?
                .to_owned(),
        )
    };
    let is_new = |table: &Value| !before.iter().any(|old| same(Some(old), Some(table)));
    let nearest = |fits: &dyn Fn(&Value) -> bool| {
        let fitting = (0..after.len()).filter(|&at| fits(&after[at]));
        fitting.min_by_key(|at| at.abs_diff(index))
    };
    nearest(&|table| same(Some(own), Some(table)))
        .or_else(|| nearest(&|table| label(table) == label(own) && is_new(table)))
}
