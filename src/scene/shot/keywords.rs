//! A shot whose keys a program gives as values. They are written as TOML, so that one reader serves both.

use clap::Args;
use serde_json::{Map, Value};

use super::Shot;
use super::file::parse;
use crate::scene::settings::keys::{Keys, Misread};
use crate::{Error, Result};

impl Shot {
    /// Its paths start at the current folder, as those of flags do.
    pub fn of_keywords(keywords: &Map<String, Value>) -> Result<Self> {
        let text = Vec::from_iter(keywords.iter().map(entry)).join("\n");
        parse(&text).map_err(|Misread { span, message }| {
            let before = text.get(..span.start).unwrap_or_default();
            let key = keywords.keys().nth(before.matches('\n').count());
            let key = key.map_or("", String::as_str);
            let is_about_key = before.is_empty() || before.ends_with('\n');
            match is_about_key {
                true => Error::of_setting(key, message),
                false => Error::of_setting(key, format!("`{key}`: {message}")),
            }
        })
    }

    /// Each key of the top of a shot, with the help of its flag if it has one.
    pub fn keywords() -> Vec<(&'static str, Option<String>)> {
        let command = Self::augment_args(clap::Command::new(""));
        let help = |key: &str| {
            let mut flags = command.get_arguments();
            let flag = flags.find(|flag| flag.get_id() == key || flag.get_long() == Some(key))?;
            flag.get_help().map(ToString::to_string)
        };
        let keys = Keys::asked_for(Self::from_keys).into_iter();
        keys.map(|key| (key, help(key))).collect()
    }
}

/// On one line.
fn entry((key, value): (&String, &Value)) -> String {
    format!("{} = {}", quoted(key), inline(value))
}

fn inline(value: &Value) -> String {
    match value {
        // That is what JSON makes of a number that is not finite.
        Value::Null => "nan".into(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::String(text) => quoted(text),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(",")),
        Value::Object(table) => {
            format!("{{{}}}", Vec::from_iter(table.iter().map(entry)).join(","))
        }
    }
}

/// TOML's strings are JSON's, except that they must escape one more character.
fn quoted(text: &str) -> String {
    Value::from(text).to_string().replace('\x7f', "\\u007f")
}
