//! Values for the parameters of a shader, and where they were written.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use super::Track;
use super::settings::BadValue;
use crate::Error;
use crate::support::words::choices;

/// By name.
pub type Parameters = BTreeMap<String, Parameter>;

#[derive(Clone, Debug)]
pub struct Parameter {
    pub track: Track,
    pub need: Need,
    pub place: Option<DocumentPlace>,
    /// Where its name goes as a key of a shot, if it is one. That is the likely meaning if no shader takes it.
    pub home_as_key: Option<&'static str>,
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
            home_as_key: None,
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

    /// What may have been meant by its `name`, which is not among the `known` parameters. It follows a message.
    pub fn alternatives<'a>(&self, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
        match self.home_as_key {
            Some(home) => format!("; the key `{name}` goes {home}"),
            None => choices(name, known),
        }
    }
}

/// A value for a parameter, a space or an expectation, by its name. Of two with one name, the later counts.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub name: String,
    pub track: Track,
    /// Where the name is in its file, in bytes. A flag has none.
    pub offset: Option<usize>,
}

impl FromStr for Assignment {
    type Err = BadValue;

    fn from_str(text: &str) -> Result<Self, BadValue> {
        let (name, value) = text
            .split_once('=')
            .ok_or(BadValue::Breaks("write it as NAME=VALUE"))?;
        Ok(Self {
            name: name.trim().into(),
            track: value.into(),
            offset: None,
        })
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
pub struct DocumentPlace {
    pub document: Arc<Document>,
    /// In bytes from the start of the text.
    pub offset: usize,
}

impl DocumentPlace {
    /// Names the file and the line, and shows the line.
    pub fn error(&self, message: &str) -> Error {
        let Document { path, text } = &*self.document;
        let before = text.get(..self.offset).unwrap_or_default();
        let number = before.matches('\n').count() + 1;
        let line = text.lines().nth(number - 1).unwrap_or_default();
        let line: String = line.chars().take(200).collect();
        let file = path.display();
        let message = format!("{file}:{number}: {message}\n{number:>5} | {line}");
        Error::at_line(path, number, message)
    }
}
