//! A shot's file, and the changes that lie over it. Where both alter a key, the later counts.

use std::collections::BTreeMap;

use toml_edit::{DocumentMut, Value};

use super::keys::{ShotKey, same};
use super::relocating::relocated;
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
    /// Unsaved values that their shader cannot take just now. A slip in its text must not lose them.
    set_aside: KeyValues,
}

/// All that is known of one key, so that it can be put back.
#[derive(Clone)]
pub struct KeyState {
    pub key: ShotKey,
    value: Option<Value>,
    original: Option<Option<Value>>,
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

    pub fn value(&self, key: &ShotKey) -> Option<Value> {
        match self.unsaved.get(key) {
            Some(changed) => changed.clone(),
            None if self.unsaved_list_round(key).is_some() => key.value_in(&self.shot().ok()?),
            None => key.value_in(&self.file),
        }
    }

    /// A list that a flag gave is not in the file, and nor is what lies within it.
    fn unsaved_list_round(&self, key: &ShotKey) -> Option<ShotKey> {
        let mut outer = (1..key.0.len()).map(|length| ShotKey(key.0[..length].to_vec()));
        outer.find(|outer| self.unsaved.contains_key(outer))
    }

    pub fn state(&self, key: ShotKey) -> KeyState {
        let (value, original) = (self.value(&key), self.original(&key).cloned());
        KeyState {
            key,
            value,
            original,
        }
    }

    pub fn put_back(
        &mut self,
        KeyState {
            key,
            value,
            original,
        }: KeyState,
    ) {
        self.originals.remove(&key);
        self.originals
            .extend(original.map(|original| (key.clone(), original)));
        self.give(key, value);
    }

    /// Takes those of the page's unsaved values that are unfit out of the shot, until [`Self::take_up_again`].
    pub fn set_aside(&mut self, is_unfit: impl Fn(&ShotKey) -> bool) {
        let unfit = self.unsaved.extract_if(.., |key, value| {
            value.is_some() && self.originals.contains_key(key) && is_unfit(key)
        });
        self.set_aside.extend(unfit);
    }

    pub fn take_up_again(&mut self) {
        self.unsaved.append(&mut self.set_aside);
    }

    /// A change that is part of the shot as it was given, and so is not reset.
    pub fn give(&mut self, key: ShotKey, value: Option<Value>) {
        self.set_aside.remove(&key);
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
        self.take_up_again();
        let carried = |values: &KeyValues| -> KeyValues {
            let values = values.iter();
            let moved = values.map(|(key, value)| Some((self.carried(key, &file)?, value.clone())));
            moved.flatten().collect()
        };
        (self.unsaved, self.originals) = (carried(&self.unsaved), carried(&self.originals));
        self.file = file;
    }

    /// Where a key is in the edited file, unless the edit overrules a change to it.
    pub fn carried(&self, key: &ShotKey, edited: &DocumentMut) -> Option<ShotKey> {
        if let Some(list) = self.unsaved_list_round(key) {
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
