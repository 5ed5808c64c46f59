use std::sync::{Arc, Mutex};

use crate::evaluator::batch::Cancel;
use crate::language::{Diagnostic, Severity};
use crate::pipeline::{Context, Journal, Listener};
use crate::support::lock::locked;

/// Hears what a run says, and can stop it from another thread. Its clones are the same monitor.
#[derive(Clone, Default)]
pub struct Monitor {
    cancel: Cancel,
    messages: Arc<Inbox>,
}

/// What `rumple run` would show on the terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Message {
    /// What a shader's `printf` made.
    Printed(String),
    /// Something that is likely to be a mistake.
    Warning(String),
    /// Something that is worth knowing.
    Note(String),
}

#[derive(Default)]
struct Inbox(Mutex<Vec<Message>>);

impl Monitor {
    /// One that has heard nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The work fails with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled), and writes no file. So does any later
    /// work with this monitor.
    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// What was said since the last call, even by a run that failed.
    pub fn take_messages(&self) -> Vec<Message> {
        std::mem::take(&mut locked(&self.messages.0))
    }

    pub(super) fn context(&self) -> Context<'_> {
        self.resume(Journal::new(&*self.messages))
    }

    pub(super) fn resume(&self, journal: Journal) -> Context<'_> {
        Context {
            journal: journal.heard_by(&*self.messages),
            cancel: self.cancel.clone(),
        }
    }
}

impl std::fmt::Debug for Monitor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Monitor").finish_non_exhaustive()
    }
}

impl Listener for Inbox {
    fn diagnostic(&self, diagnostic: &Diagnostic) {
        locked(&self.0).push(match diagnostic.severity {
            Severity::Note => Message::Note(diagnostic.to_string()),
            _ => Message::Warning(diagnostic.to_string()),
        });
    }

    fn printed(&self, text: &str) {
        locked(&self.0).push(Message::Printed(text.into()));
    }
}
