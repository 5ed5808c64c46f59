//! Runs again when an input changes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use notify::{RecursiveMode, Watcher};

use super::terminal::say;
use crate::{Error, Result, files};

/// An editor saves in several steps; the run waits until they have stopped for this long.
const SETTLING: Duration = Duration::from_millis(60);

/// `run` gives its outcome and the files that it read. This returns only if the watching itself fails.
pub fn watch(run: impl Fn() -> (Result<()>, Vec<PathBuf>)) -> Result<()> {
    let failed =
        |cause: &dyn std::fmt::Display| Error::new(format!("cannot watch for changes: {cause}"));
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender).map_err(|cause| failed(&cause))?;
    let mut watched = BTreeSet::new();
    loop {
        let started = SystemTime::now();
        let (outcome, inputs) = run();
        let inputs: BTreeSet<_> = inputs.iter().map(|input| files::resolved(input)).collect();
        // Editors replace a file, so it is the folder that is watched.
        for folder in inputs
            .iter()
            .filter_map(|input| input.parent())
            .filter(|folder| folder.is_dir())
        {
            if watched.insert(folder.to_owned()) {
                watcher
                    .watch(folder, RecursiveMode::NonRecursive)
                    .map_err(|cause| failed(&cause))?;
            }
        }
        if let Err(error) = &outcome {
            say(error.styled());
        }
        say("watching for changes; Ctrl-C stops");
        // After a failure, a new header may be the mend.
        let matters = |path: &PathBuf| {
            inputs.contains(path)
                || (outcome.is_err()
                    && ["h", "sl", "slh", "inc"].contains(&&*files::extension(path)))
        };
        let saved_meanwhile = |path: &PathBuf| {
            path.metadata()
                .and_then(|file| file.modified())
                .is_ok_and(|time| time > started && time < SystemTime::now())
        };
        let mut changed = inputs.iter().any(saved_meanwhile);
        while !changed {
            let event = events.recv().map_err(|cause| failed(&cause))?;
            changed =
                event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(matters));
        }
        std::thread::sleep(SETTLING);
        events.try_iter().for_each(drop);
    }
}
