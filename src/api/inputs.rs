use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::{Error, Result};

/// The files that a run has read, each with its size and time when it was first seen.
#[derive(Clone, Default)]
pub struct InputStamps(BTreeMap<PathBuf, Option<(u64, SystemTime)>>);

impl InputStamps {
    pub fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths {
            self.0.entry(path).or_insert_with_key(|path| stamp(path));
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.0.keys().cloned()
    }

    /// Fails unless the same job would give the same result now.
    pub fn expect_unchanged(&self) -> Result<()> {
        let cause =
            "this has changed or gone since the result was made, and is needed again; run anew";
        match self.0.iter().find(|(path, seen)| stamp(path) != **seen) {
            Some((path, _)) => Err(Error::in_file(path, cause)),
            None => Ok(()),
        }
    }
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let file = path.metadata().ok().filter(|file| file.is_file())?;
    Some((file.len(), file.modified().ok()?))
}
