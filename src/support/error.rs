//! The one error type. It is data until it is shown.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use super::diagnostic::{Diagnostic, Severity};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A room's own error, an I/O error or a message.
type Fault = dyn std::error::Error + Send + Sync;

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A shader does not compile, or stopped at run time.
    Shader,
    /// The work was stopped, through its [`Monitor`](crate::Monitor).
    Cancelled,
    /// Anything else: a file, a setting or a limit.
    Other,
}

/// A failure, worded for the person who has to mend it.
#[derive(Clone)]
pub struct Error {
    cause: Cause,
    file: Option<Arc<Path>>,
    object: Option<Arc<str>>,
    /// What its words already name.
    culprit: Option<Arc<Culprit>>,
}

enum Culprit {
    Setting(String),
    Line(PathBuf, usize),
}

#[derive(Clone)]
enum Cause {
    Diagnostics(Arc<[Diagnostic]>),
    Cancelled,
    Fault(Arc<Fault>),
}

impl Error {
    fn of(cause: Cause) -> Self {
        Self {
            cause,
            file: None,
            object: None,
            culprit: None,
        }
    }

    pub(crate) fn new(fault: impl Into<Box<Fault>>) -> Self {
        Self::of(Cause::Fault(fault.into().into()))
    }

    pub(crate) fn in_file(path: &Path, fault: impl Into<Box<Fault>>) -> Self {
        Self {
            file: Some(path.into()),
            ..Self::new(fault)
        }
    }

    /// `message` names the file and the line itself.
    pub(crate) fn at_line(path: &Path, line: usize, message: String) -> Self {
        Self {
            culprit: Some(Culprit::Line(path.into(), line).into()),
            ..Self::new(message)
        }
    }

    /// `message` names the key itself.
    pub(crate) fn of_setting(key: &str, message: String) -> Self {
        Self {
            culprit: Some(Culprit::Setting(key.into()).into()),
            ..Self::new(message)
        }
    }

    /// A shader's fault that belongs to none of its lines.
    pub(crate) fn of_shader(message: impl Into<String>) -> Self {
        Self::diagnosed([Diagnostic::unplaced(Severity::Error, message)])
    }

    pub(crate) fn diagnosed(diagnostics: impl Into<Arc<[Diagnostic]>>) -> Self {
        Self::of(Cause::Diagnostics(diagnostics.into()))
    }

    pub(crate) fn cancelled() -> Self {
        Self::of(Cause::Cancelled)
    }

    /// Says which object of a scene it is about, if the object has a name.
    pub(crate) fn about(mut self, object: Option<&str>) -> Self {
        self.object = self.object.or(object.map(Arc::from));
        self
    }

    /// Whether the shader or something else is at fault.
    pub fn kind(&self) -> ErrorKind {
        match self.cause {
            Cause::Diagnostics(_) => ErrorKind::Shader,
            Cause::Cancelled => ErrorKind::Cancelled,
            Cause::Fault(_) => ErrorKind::Other,
        }
    }

    /// The file that it is about. Of several mistakes in a shader, the first says which.
    pub fn file(&self) -> Option<&Path> {
        self.place().map(|(file, _)| file).or(self.file.as_deref())
    }

    /// The line of that file, from 1, if it is a shader, a header, a shot or a RIB scene.
    pub fn line(&self) -> Option<usize> {
        self.place().map(|(_, line)| line)
    }

    /// The column of that line, from 1, unless the file is a shot.
    pub fn column(&self) -> Option<usize> {
        self.first_placed().map(|first| first.column)
    }

    /// The key that [`Job::set`](crate::Job::set) was given, if there is no such key or its value cannot be read.
    pub fn setting(&self) -> Option<&str> {
        match self.culprit.as_deref()? {
            Culprit::Setting(key) => Some(key),
            Culprit::Line(..) => None,
        }
    }

    /// The object of a scene that it is about, if that has a name.
    pub fn object(&self) -> Option<&str> {
        self.object.as_deref()
    }

    /// What the operating system said, if it could not read the file.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        match &self.cause {
            Cause::Fault(fault) => fault.downcast_ref().map(io::Error::kind),
            _ => None,
        }
    }

    /// The compiler's or the evaluator's errors, if that is what it holds.
    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        match &self.cause {
            Cause::Diagnostics(all) => all,
            _ => &[],
        }
    }

    fn place(&self) -> Option<(&Path, usize)> {
        if let Some(Culprit::Line(file, line)) = self.culprit.as_deref() {
            return Some((file, *line));
        }
        let first = self.first_placed()?;
        Some((Path::new(&first.file), first.line))
    }

    fn first_placed(&self) -> Option<&Diagnostic> {
        self.diagnostics().iter().find(|one| one.line > 0)
    }

    /// The message as a terminal shows it.
    pub(crate) fn styled(&self) -> String {
        let words = self.worded(Diagnostic::styled);
        match self.kind() {
            ErrorKind::Shader => words,
            _ => format!("\x1b[1;91merror\x1b[0m: {words}"),
        }
    }

    fn worded(&self, show: fn(&Diagnostic) -> String) -> String {
        let cause = match &self.cause {
            Cause::Diagnostics(all) => Vec::from_iter(all.iter().map(show)).join("\n\n"),
            Cause::Cancelled => "the run was cancelled".into(),
            Cause::Fault(fault) => fault.to_string(),
        };
        let words = match &self.file {
            Some(file) => format!("{}: {cause}", file.display()),
            None => cause,
        };
        match (&self.object, self.kind()) {
            (None, _) => words,
            (Some(name), ErrorKind::Shader) => {
                format!("{}\nin the object `{name}`", words.trim_end())
            }
            (Some(name), _) => format!("the object `{name}`: {words}"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A name or a line that it quotes may hold a terminal's escapes.
        anstream::adapter::strip_str(&self.worded(Diagnostic::to_string)).fmt(f)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
