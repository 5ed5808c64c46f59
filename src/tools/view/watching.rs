//! Counts the changes to the files that the viewer has read.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

use crate::support::watch::Watch;

/// Of each folder of headers, so many entries are looked at for folders within it.
const MOST_ENTRIES: usize = 200;

#[derive(Default)]
pub struct WatchedFiles {
    /// Rises each time that a file changes.
    pub version: u64,
    watch: Option<Watch>,
    /// What `watch` was made from.
    inputs: BTreeSet<PathBuf>,
    has_failed: bool,
}

impl WatchedFiles {
    /// Looks at the files, and gives the version.
    pub fn look(&mut self) -> u64 {
        if self.watch.as_mut().is_some_and(Watch::has_changed) {
            self.version += 1;
        }
        self.version
    }

    /// Watches the inputs of the work that began at `started`, unless it does already.
    pub fn follow(&mut self, inputs: &BTreeSet<PathBuf>, has_failed: bool, started: SystemTime) {
        if self.inputs == *inputs && self.has_failed == has_failed {
            return;
        }
        // A change that the old watch has not reported yet must not be lost with it.
        if self.watch.as_ref().is_some_and(Watch::is_out_of_date) {
            self.version += 1;
        }
        self.watch = Some(Watch::new(inputs.clone(), has_failed, started));
        self.inputs = inputs.clone();
        self.has_failed = has_failed;
    }
}

/// The folders in which a header may appear. A folder changes when it gains or loses a file.
pub fn folders_of_headers(include: &[PathBuf]) -> Vec<PathBuf> {
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let within = |folder| {
        WalkDir::new(folder)
            .into_iter()
            .filter_entry(is_shown)
            .take(MOST_ENTRIES)
            .flatten()
    };
    let entries = include.iter().flat_map(within);
    let folders = entries.filter(|entry| entry.file_type().is_dir());
    let folders = folders.map(DirEntry::into_path);
    folders.chain(include.iter().cloned()).collect()
}
