//! What each request means. All of them have passed the server's guards.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use super::Invocation;
use super::actions::PageAction;
use super::command::command;
use super::describe::describe;
use super::download::download;
use super::http::Reply;
use super::model::{Model, Work};
use super::picture::{Heard, costs, picture, probe};
use super::sources::sources_on_disk;
use crate::Result;
use crate::pipeline::{Context, Silent};
use crate::support::lock::locked;
use crate::support::watch;

/// A request for changes is answered after this long even if there are none, so that no browser gives up on it.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// Enough to learn whether the shot runs.
const TRIAL_PIXELS: u32 = 1024;

macro_rules! page {
    ($($name:literal: $kind:literal),* $(,)?) => { &[$(($name, concat!($kind, "; charset=utf-8"), include_str!(concat!("page/", $name)))),*] };
}

/// The only files that are served.
const PAGE: &[(&str, &str, &str)] = page![
    "index.html": "text/html",
    "style.css": "text/css",
    "icon.svg": "image/svg+xml",
    "main.js": "text/javascript",
    "server.js": "text/javascript",
    "elements.js": "text/javascript",
    "drawing.js": "text/javascript",
    "camera.js": "text/javascript",
    "controls.js": "text/javascript",
    "inputs.js": "text/javascript",
    "probe.js": "text/javascript",
    "source.js": "text/javascript",
    "timeline.js": "text/javascript",
    "actions.js": "text/javascript",
];

/// The body of any request. Each route reads the fields that it needs.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Asked {
    actions: Vec<PageAction>,
    /// About how many pixels a draft has. With none, the picture is sharp.
    draft: Option<u32>,
    /// Of a probe, in parts of the picture's width and height.
    place: [f32; 2],
    /// The extension of a download.
    format: String,
    /// The version that the page has seen.
    since: u64,
}

pub struct PageRoutes {
    model: Model,
}

impl PageRoutes {
    pub fn new(invocation: Invocation) -> Self {
        let model = Model::new(invocation);
        Self { model }
    }

    pub fn get(&self, name: &str) -> Reply {
        let name = if name.is_empty() { "index.html" } else { name };
        match PAGE.iter().find(|file| file.0 == name) {
            Some(&(_, kind, text)) => Reply {
                status: 200,
                kind,
                body: text.into(),
            },
            None => Reply::refusal(404, "there is no such page"),
        }
    }

    pub fn post(&self, name: &str, body: &[u8]) -> Reply {
        let Ok(asked) = serde_json::from_str::<Asked>(&String::from_utf8_lossy(body)) else {
            return Reply::refusal(400, "the request is not understood");
        };
        let model = &self.model;
        let reply = match name {
            "changes" => Ok(self.changes(asked.since)),
            "act" => model
                .act(asked.actions)
                .map(|()| Reply::field("version", model.version())),
            "picture" => self.picture(asked.draft),
            "describe" => Ok(self.describe()),
            "probe" => model
                .slow_work(&Silent, |work| probe(work, asked.place))
                .map(|one| Reply::json(&one)),
            "costs" => model
                .slow_work(&Silent, costs)
                .map(|costs| Reply::json(&costs)),
            "download" => self.download(&asked.format),
            "command" => self
                .quietly(|work| command(&work))
                .map(|text| Reply::field("command", text)),
            "save" => self.save(),
            _ => Ok(Reply::refusal(404, "there is no such request")),
        };
        reply.unwrap_or_else(|error| Reply::refusal(422, &error.to_string()))
    }

    fn quietly<T>(&self, task: impl FnOnce(Work) -> Result<T>) -> Result<T> {
        self.model.work(&Context::new(&Silent), task)
    }

    fn changes(&self, since: u64) -> Reply {
        let started = Instant::now();
        let mut version = self.model.version();
        while version == since && started.elapsed() < LONGEST_WAIT {
            std::thread::sleep(watch::INTERVAL);
            version = self.model.version();
        }
        Reply::field("version", version)
    }

    /// A draft is left to finish, or a drag would never show anything.
    fn picture(&self, draft: Option<u32>) -> Result<Reply> {
        let heard = Heard::default();
        let draw = |work: Work| picture(work, draft, &heard);
        let shown = match draft {
            Some(_) => self.model.work(&Context::new(&heard), draw).map(Some),
            None => self.model.slow_work(&heard, draw),
        };
        match shown {
            Err(error) if self.runs_unpainted() && self.model.stop_painting() => {
                Ok(Reply::field("unpainted", error.to_string()))
            }
            shown => Ok(Reply::json(&shown?)),
        }
    }

    /// Whether something is painted, and the shot runs without that.
    fn runs_unpainted(&self) -> bool {
        let outcome = self.quietly(|mut work| match work.frame.scene.picture.show.take() {
            Some(_) => picture(work, Some(TRIAL_PIXELS), &Heard::default()).map(|_| true),
            None => Ok(false),
        });
        outcome.unwrap_or(false)
    }

    /// A shot that does not compile still has sources to show.
    fn describe(&self) -> Reply {
        let subject = self.model.subject();
        let title = subject.file_name().unwrap_or_default().to_string_lossy();
        let described = self.quietly(|work| {
            Ok(json!({ "title": title, "files": work.sources, "shot": describe(&work)? }))
        });
        let broken = |_| json!({ "title": title, "files": sources_on_disk(&self.model.inputs()) });
        Reply::json(&described.unwrap_or_else(broken))
    }

    /// One line of JSON, and then the file.
    fn download(&self, format: &str) -> Result<Reply> {
        let heard = Heard::default();
        let (name, bytes) = self
            .model
            .work(&Context::new(&heard), |work| download(work, format))?;
        let said: Vec<_> = locked(&heard.said)
            .iter()
            .map(|one| one.message.clone())
            .collect();
        let head = format!("{}\n", json!({ "name": name, "said": said }));
        Ok(Reply {
            status: 200,
            kind: "application/octet-stream",
            body: [head.into_bytes(), bytes].concat(),
        })
    }

    /// A shot that cannot be drawn is not saved.
    fn save(&self) -> Result<Reply> {
        self.quietly(|work| picture(work, Some(TRIAL_PIXELS), &Heard::default()))?;
        Ok(Reply::field("path", self.model.save()?.to_string_lossy()))
    }
}
