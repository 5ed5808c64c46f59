//! Shot files.

use std::path::Path;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Shot;
use super::object_keys::anchor_shader;
use crate::Result;
use crate::scene::settings::keys::{self, Misread, Read};
use crate::scene::{Document, DocumentPlace};
use crate::support::{files, limits};

impl Shot {
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_text(
            path,
            Self::text_of(&files::read(path, limits::SOURCE_BYTES)?),
        )
    }

    /// With plain spaces and line ends.
    pub fn text_of(bytes: &[u8]) -> String {
        files::text(bytes)
            .replace('\u{a0}', " ")
            .replace("\r\n", "\n")
            .replace('\r', "\n")
    }

    /// As if the file at `path` held this text.
    pub fn from_text(path: &Path, text: String) -> Result<Self> {
        let document = Arc::new(Document {
            path: path.to_owned(),
            text,
        });
        let mut shot = parse(&document.text).map_err(|Misread { span, message }| {
            let written = document.text.get(span.clone()).unwrap_or_default();
            let place = DocumentPlace {
                document: document.clone(),
                offset: span.start,
            };
            place.error(&with_advice(message, written))
        })?;
        shot.document = Some(document);
        shot.anchor_paths();
        Ok(shot)
    }

    fn anchor_paths(&mut self) {
        let folder = self.folder().to_owned();
        // A shot that was written on Windows runs anywhere.
        let anchored = |path: &Path| folder.join(path.to_string_lossy().replace('\\', "/"));
        self.object.anchor_paths(anchored);
        for (_, object) in &mut self.objects {
            object.anchor_paths(anchored);
        }
        self.picture.anchor_paths(anchored);
        for light in self.lights.iter_mut().flatten() {
            anchor_shader(&mut light.shader, anchored);
        }
        let written = self
            .delivery
            .outputs
            .iter_mut()
            .chain(self.delivery.report.iter_mut().filter(|path| *path != "-"));
        for path in self.preprocessor.include.iter_mut().chain(written) {
            *path = anchored(path);
        }
    }
}

pub(super) fn parse(text: &str) -> Read<Shot> {
    let table = DeTable::parse(text)
        .map_err(|error| Misread::at(error.span().unwrap_or_default(), error.message()))?;
    let span = table.span();
    keys::table(
        &Spanned::new(span, DeValue::Table(table.into_inner())),
        Shot::from_keys,
    )
}

/// `written` is the text that the message is about.
fn with_advice(message: String, written: &str) -> String {
    if written.contains(['“', '”', '‘', '’']) {
        format!("{message}; TOML needs straight quotes")
    } else if message.contains("escape") || message.contains("unicode") {
        format!("{message}; write a Windows path in single quotes, or with `/`")
    } else {
        message
    }
}
