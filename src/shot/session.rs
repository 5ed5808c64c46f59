//! What a run tells whoever started it, as it goes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::FrameReport;
use crate::eval::Messages;
use crate::lang::{Diagnostic, Severity};
use crate::lock::locked;

pub trait Listener: Sync {
    fn diagnostic(&self, _diagnostic: &Diagnostic) {}
    /// What a shader's `printf` made.
    fn printed(&self, _text: &str) {}
    /// The part of the whole run that is done, from 0 to 1.
    fn progress(&self, _done: f64) {}
    fn frame(&self, _report: &FrameReport) {}
}

pub struct Silent;

impl Listener for Silent {}

/// The files that a run has read, or has tried to.
pub type Inputs = Arc<Mutex<BTreeSet<PathBuf>>>;

pub struct Session<'a> {
    pub listener: &'a dyn Listener,
    pub(super) inputs: Inputs,
    /// Each is told once, however many frames meet it.
    told: Mutex<Vec<Diagnostic>>,
}

impl<'a> Session<'a> {
    pub fn new(listener: &'a dyn Listener) -> Self {
        Self {
            listener,
            inputs: Inputs::default(),
            told: Mutex::default(),
        }
    }

    pub fn inputs(&self) -> BTreeSet<PathBuf> {
        locked(&self.inputs).clone()
    }

    pub fn add_inputs(&self, paths: impl IntoIterator<Item = PathBuf>) {
        locked(&self.inputs).extend(paths);
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        locked(&self.told)
            .iter()
            .filter(|told| told.severity == Severity::Warning)
            .cloned()
            .collect()
    }

    pub fn tell(&self, diagnostic: Diagnostic) {
        let same_place = |told: &Diagnostic| {
            (&told.file, told.line, told.column)
                == (&diagnostic.file, diagnostic.line, diagnostic.column)
        };
        // At run time a message may hold a value, which changes from frame to frame.
        let gist = |one: &Diagnostic| {
            one.message
                .replace(|c: char| c.is_ascii_digit() || "-.".contains(c), "")
        };
        let mut told = locked(&self.told);
        if !told
            .iter()
            .any(|told| same_place(told) && gist(told) == gist(&diagnostic))
        {
            self.listener.diagnostic(&diagnostic);
            told.push(diagnostic);
        }
    }

    pub(super) fn say(&self, severity: Severity, message: impl Into<String>) {
        self.tell(Diagnostic::unplaced(severity, message));
    }

    pub(super) fn pass_on(&self, messages: Messages) {
        messages
            .printed
            .iter()
            .for_each(|text| self.listener.printed(text));
        messages
            .diagnostics
            .into_iter()
            .for_each(|diagnostic| self.tell(diagnostic));
    }
}
