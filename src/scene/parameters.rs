//! Values for the parameters of a shader, and where they were written.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::Track;
use crate::Error;

/// By name.
pub type Parameters = BTreeMap<String, Parameter>;

#[derive(Clone, Debug)]
pub struct Parameter {
    pub track: Track,
    pub need: Need,
    pub place: Option<Place>,
}

/// What it means if the shader has no parameter of the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// It is an error.
    Required,
    /// The value was given to several objects at once. It is an error only if none of their shaders takes it.
    Shared,
    /// The value is passed over, as RenderMan does. So is one of the wrong type, with a warning.
    Optional,
}

impl<T: Into<Track>> From<T> for Parameter {
    fn from(value: T) -> Self {
        Self {
            track: value.into(),
            need: Need::Required,
            place: None,
        }
    }
}

/// Two values that are the same give the same result, wherever they were written.
impl PartialEq for Parameter {
    fn eq(&self, other: &Self) -> bool {
        self.track == other.track && self.need == other.need
    }
}

impl Parameter {
    /// An error about this value, with its line if a file gave it.
    pub fn error(&self, message: impl AsRef<str>) -> Error {
        match &self.place {
            Some(place) => place.error(message.as_ref()),
            None => Error::new(message.as_ref()),
        }
    }
}

/// A file that describes a scene.
pub struct Document {
    pub path: PathBuf,
    pub text: String,
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

#[derive(Clone, Debug)]
pub struct Place {
    pub document: Arc<Document>,
    /// In bytes from the start of the text.
    pub offset: usize,
}

impl Place {
    /// Names the file and the line, and shows the line.
    pub fn error(&self, message: &str) -> Error {
        let Document { path, text } = &*self.document;
        let before = text.get(..self.offset).unwrap_or_default();
        let number = before.matches('\n').count() + 1;
        let line = text.lines().nth(number - 1).unwrap_or_default();
        let line: String = line.chars().take(200).collect();
        Error::new(format!(
            "{}:{number}: {message}\n{number:>5} | {line}",
            path.display()
        ))
    }
}
