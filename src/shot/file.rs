//! Shot files.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use toml::de::DeTable;

use super::object_keys::anchor_shader;
use super::sections::{Misread, Sections};
use super::{ObjectKeys, Shot};
use crate::error::choices;
use crate::scene::{Document, Place};
use crate::{Result, files, limits};

#[derive(Deserialize)]
struct Name {
    name: String,
}

impl Shot {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::text(&files::read(path, limits::SOURCE_BYTES)?)
            .replace('\u{a0}', " ")
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let document = Arc::new(Document {
            path: path.to_owned(),
            text,
        });
        let mut shot = parse(&document.text).map_err(|Misread { span, message }| {
            let written = document.text.get(span.clone()).unwrap_or_default();
            let place = Place {
                document: document.clone(),
                offset: span.start,
            };
            place.error(&reworded(&message, written))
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
        self.asset.anchor_paths(anchored);
        let keys = &mut self.keys;
        for light in keys.lights.iter_mut().flatten() {
            anchor_shader(&mut light.shader, anchored);
        }
        for path in keys
            .include
            .iter_mut()
            .chain(&mut keys.output)
            .chain(&mut keys.report)
        {
            *path = anchored(path);
        }
    }
}

fn parse(text: &str) -> Result<Shot, Misread> {
    let table = DeTable::parse(text)?;
    let span = table.span();
    let mut top = Sections::new(table.into_inner(), span);
    let shot = Shot {
        object: top.take()?,
        objects: top
            .take_tables("objects")?
            .into_iter()
            .map(named_object)
            .collect::<Result<_, _>>()?,
        keys: top.take()?,
        picture: top.take()?,
        asset: top.take()?,
        methods: top.take()?,
        document: None,
    };
    top.finish()?;
    Ok(shot)
}

fn named_object(mut table: Sections) -> Result<(String, ObjectKeys), Misread> {
    let keys = ObjectKeys {
        asset: table.take()?,
        ..table.take()?
    };
    let name = table.take::<Name>();
    // A misspelt `name` is better told as that than as a missing one.
    table.finish()?;
    Ok((name?.name, keys))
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
