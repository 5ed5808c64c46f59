//! Shot files.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Background, MeshSource, Shot};
use crate::builtins::shaders;
use crate::error::choices;
use crate::{Error, Result, files, limits};

impl Shot {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::text(&files::read(path, limits::SOURCE_BYTES)?)
            .replace('\u{a0}', " ")
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let mut shot: Self = toml::from_str(&text).map_err(|fault| {
            let span = fault.span().unwrap_or_default();
            error_at(
                path,
                &text,
                span.clone(),
                &reworded(fault.message(), text.get(span).unwrap_or_default()),
            )
        })?;
        shot.file = Some((path.to_owned(), text));
        shot.anchor_paths();
        Ok(shot)
    }

    /// Where its relative paths start.
    pub fn folder(&self) -> &Path {
        self.file
            .as_ref()
            .and_then(|file| file.0.parent())
            .unwrap_or(Path::new(""))
    }

    fn anchor_paths(&mut self) {
        let folder = self.folder().to_owned();
        // A shot that was written on Windows runs anywhere.
        let anchored = |path: &Path| folder.join(path.to_string_lossy().replace('\\', "/"));
        let lights = self
            .lights
            .iter_mut()
            .flatten()
            .map(|light| &mut light.shader);
        for shader in self
            .shader
            .iter_mut()
            .chain(&mut self.surface)
            .chain(lights)
        {
            if !shaders::names().any(|name| **shader == *name) {
                *shader = anchored(shader);
            }
        }
        let mut others: Vec<&mut PathBuf> = self
            .include
            .iter_mut()
            .chain(&mut self.output)
            .chain(&mut self.report)
            .collect();
        if let MeshSource::File(path) = &mut self.mesh {
            others.push(path);
        }
        if let Some(Background::Map(path)) = &mut self.background {
            others.push(path);
        }
        others.into_iter().for_each(|path| *path = anchored(path));
    }
}

/// serde lists every key; the nearest is more use.
fn reworded(message: &str, written: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted
        .next()
        .filter(|_| message.starts_with("unknown field"))
    {
        Some(key) => format!("there is no key `{key}` here{}", choices(key, quoted)),
        None if message.contains("map, expected a sequence") => {
            "this is a list of tables: put its name in double brackets".into()
        }
        None if written.contains(['“', '”', '‘', '’']) => {
            format!("{message}; TOML needs straight quotes")
        }
        None if message.contains("escape") || message.contains("unicode") => {
            format!("{message}; write a Windows path in single quotes, or with `/`")
        }
        None => message.to_owned(),
    }
}

pub(super) fn error_at(path: &Path, text: &str, span: Range<usize>, message: &str) -> Error {
    let before = text.get(..span.start).unwrap_or_default();
    let number = before.matches('\n').count() + 1;
    let line: String = text
        .lines()
        .nth(number - 1)
        .unwrap_or_default()
        .chars()
        .take(200)
        .collect();
    Error::new(format!(
        "{}:{number}: {message}\n{number:>5} | {line}",
        path.display()
    ))
}
