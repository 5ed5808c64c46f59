//! What a run tells whoever started it, as it goes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::FrameReport;
use crate::evaluator::batch::Cancel;
use crate::evaluator::{Executable, Log, Messages, Profile};
use crate::language::{Diagnostic, Severity};
use crate::support::lock::locked;
use crate::support::{files, limits};
use crate::{Error, Result};

pub trait Listener: Sync {
    fn diagnostic(&self, _diagnostic: &Diagnostic) {}
    /// What a shader's `printf` made.
    fn printed(&self, _text: &str) {}
    /// The part of the whole run that is done, from 0 to 1.
    fn progress(&self, _done: f64) {}
    /// What the run is doing now, such as `simplifying`, and the part of that which is done, if it is known.
    fn stage(&self, _doing: &'static str, _done: Option<f64>) {}
    fn frame(&self, _report: &FrameReport) {}
}

pub struct Silent;

impl Listener for Silent {}

/// The files that a run has read, or has tried to.
pub type Inputs = Arc<Mutex<BTreeSet<PathBuf>>>;

/// What every stage is given beside its values.
pub struct Context<'a> {
    pub journal: Journal<'a>,
    pub cancel: Cancel,
}

impl<'a> Context<'a> {
    pub fn new(listener: &'a dyn Listener) -> Self {
        Self {
            journal: Journal::new(listener),
            cancel: Cancel::default(),
        }
    }

    /// Tells of a stage that may take long. It fails if the run has been cancelled.
    pub fn begin(&self, doing: &'static str) -> Result<()> {
        self.journal.listener.stage(doing, None);
        self.cancel.check()
    }

    /// The same, for one that knows how far it has come.
    pub fn go_on(&self, doing: &'static str, done: f64) -> Result<()> {
        self.journal.listener.stage(doing, Some(done));
        self.cancel.check()
    }
}

/// What a run has read and said so far.
pub struct Journal<'a> {
    /// The named spaces that a shader has asked for.
    pub(super) spaces_used: Arc<Mutex<BTreeSet<String>>>,
    profile: Mutex<Profile>,
    pub listener: &'a dyn Listener,
    pub(super) inputs: Inputs,
    /// Each is told once, however many frames meet it.
    told: Mutex<Vec<Told>>,
}

struct Told {
    diagnostic: Diagnostic,
    wording: MessageGist,
}

impl<'a> Journal<'a> {
    pub fn new(listener: &'a dyn Listener) -> Self {
        Self {
            listener,
            inputs: Inputs::default(),
            told: Mutex::default(),
            spaces_used: Arc::default(),
            profile: Mutex::default(),
        }
    }

    /// The same journal, from now on with another listener.
    pub fn heard_by(self, listener: &dyn Listener) -> Journal<'_> {
        Journal {
            listener,
            inputs: self.inputs,
            told: self.told,
            spaces_used: self.spaces_used,
            profile: self.profile,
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
            .map(|told| &told.diagnostic)
            .filter(|told| told.severity == Severity::Warning)
            .cloned()
            .collect()
    }

    /// Drops a repeat, and a message that differs only in its names from too many others.
    pub fn tell(&self, mut diagnostic: Diagnostic) {
        let wording = MessageGist::of(&diagnostic.message);
        let place = (&diagnostic.file, diagnostic.line, diagnostic.column);
        let mut told = locked(&self.told);
        let mut alike = 0;
        for earlier in told.iter() {
            let Diagnostic {
                file, line, column, ..
            } = &earlier.diagnostic;
            if (file, *line, *column) != place {
                continue;
            } else if earlier.wording.gist == wording.gist {
                return;
            }
            alike += usize::from(earlier.wording.pattern == wording.pattern);
        }
        let most = limits::ALIKE_MESSAGES;
        if alike > most {
            return;
        } else if alike == most {
            let message = &diagnostic.message;
            let note = format!("only the first {most} messages like this are shown: {message}");
            // It keeps the place, so that it is counted among them.
            diagnostic = Diagnostic {
                file: diagnostic.file,
                line: diagnostic.line,
                column: diagnostic.column,
                ..Diagnostic::unplaced(Severity::Note, note)
            };
        }
        self.listener.diagnostic(&diagnostic);
        told.push(Told {
            diagnostic,
            wording,
        });
    }

    pub fn say(&self, severity: Severity, message: impl Into<String>) {
        self.tell(Diagnostic::unplaced(severity, message));
    }

    /// Passes on what a shader printed and warned of, given the logs of its batches in order.
    pub(super) fn tell_logs(&self, executable: &Executable, logs: &[Log]) {
        let mut messages = Messages::default();
        executable.tell(logs, &mut messages, &mut locked(&self.profile));
        for text in &messages.printed {
            self.listener.printed(text);
        }
        for diagnostic in messages.diagnostics {
            self.tell(diagnostic);
        }
    }

    pub fn profile(&self) -> Profile {
        locked(&self.profile).clone()
    }

    /// With `strict`, a warning is a failure.
    pub fn enforce(&self, strict: bool) -> Result<()> {
        if strict && !self.warnings().is_empty() {
            let message = "there are warnings, and `strict` makes them fail";
            return Err(Error::of_shader(message));
        }
        Ok(())
    }

    /// Refuses to write over a file that the run has read.
    pub fn protect_inputs(&self, outputs: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        for output in outputs {
            let real = files::resolved(&output);
            if real.exists()
                && self
                    .inputs()
                    .iter()
                    .any(|input| files::resolved(input) == real)
            {
                return Err(Error::in_file(
                    &output,
                    "this is one of the inputs, so it is not overwritten",
                ));
            }
        }
        Ok(())
    }
}

/// A message without the parts that vary.
struct MessageGist {
    /// Without its measurements, which change from frame to frame. A measurement is a number that stands alone and
    /// outside quotes, so the digits of `rock1` and of a file's name stay.
    gist: String,
    /// Without any digits or anything in quotes, which change from object to object.
    pattern: String,
}

impl MessageGist {
    fn of(message: &str) -> Self {
        let is_in_number = |c: char| c.is_ascii_digit() || "+-.,:;%()[]e".contains(c);
        let mut gist = String::new();
        let mut pattern = String::new();
        for (index, part) in message.split(['`', '"']).enumerate() {
            let is_quoted = index % 2 == 1;
            if is_quoted {
                gist.extend(["`", part, "`"]);
                continue;
            }
            for word in part.split(' ') {
                if !word.chars().all(is_in_number) {
                    gist.extend([word, " "]);
                    pattern.extend(word.split(|c: char| c.is_ascii_digit()));
                }
            }
        }
        Self { gist, pattern }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count_told(messages: impl Iterator<Item = String>) -> usize {
        let journal = Journal::new(&Silent);
        for message in messages {
            journal.say(Severity::Warning, message);
        }
        journal.warnings().len()
    }

    #[test]
    fn names_make_a_message_new_and_measurements_do_not() {
        for (template, expected) in [
            ("`rock#` is open", 3),
            ("`rock # left` is open", 3),
            ("\"#\" has no data", 3),
            ("tile#.obj: lines are left out", 3),
            ("`rock1` runs from -#.5 to #e-7, at #,000 vertices", 1),
        ] {
            let messages = ["1", "2", "30"].map(|number| template.replace('#', number));
            assert_eq!(count_told(messages.into_iter()), expected, "{template}");
        }
    }

    #[test]
    fn a_crowd_does_not_give_a_warning_for_each_object() {
        let messages = (0..10_000).map(|number| format!("`rock{number:x}` is open"));
        assert_eq!(count_told(messages), limits::ALIKE_MESSAGES);
    }
}
