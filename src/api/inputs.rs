use std::collections::BTreeMap;
use std::env::current_dir;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::{Error, Result};

/// The files that a run has read, each with its size and time when it was first seen.
#[derive(Clone, Default)]
pub struct InputStamps {
    stamps: BTreeMap<PathBuf, Option<(u64, SystemTime)>>,
    /// The working folder in which the first was read.
    folder: Option<PathBuf>,
}

impl InputStamps {
    pub fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths {
            self.folder = self.folder.take().or_else(|| current_dir().ok());
            self.stamps
                .entry(path)
                .or_insert_with_key(|path| stamp(path));
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.stamps.keys().cloned()
    }

    /// Fails unless the same job would give the same result now.
    pub fn expect_unchanged(&self) -> Result<()> {
        let mut stamps = self.stamps.iter();
        let Some((path, _)) = stamps.find(|(path, seen)| stamp(path) != **seen) else {
            return Ok(());
        };
        let cause = match path.is_relative() && self.folder != current_dir().ok() {
            true => {
                "this is needed again, and the working folder has changed; go back, or give an absolute path"
            }
            false => {
                "this has changed or gone since the result was made, and is needed again; run anew"
            }
        };
        Err(Error::in_file(path, cause))
    }
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let file = path.metadata().ok().filter(|file| file.is_file())?;
    Some((file.len(), file.modified().ok()?))
}
