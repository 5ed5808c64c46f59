//! How a test turned out.

use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path};

use super::figures::Figure;
use super::finding::{Finding, Spread};
use crate::formats::encode_png;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Passed,
    /// Its first reference was written.
    Recorded,
    Updated,
    /// A light, or a `.sl` file with no shader in it.
    Skipped,
    /// A difference, a broken assertion or a shader error.
    Failed,
    /// Something else kept it from running.
    Broken,
}

#[derive(Default)]
pub struct Outcome {
    pub name: String,
    pub status: Status,
    pub seconds: f64,
    /// What is wrong, or what changed. They may hold terminal colours.
    pub messages: Vec<String>,
    pub illustrations: Vec<Illustration>,
    /// The named objects that differ from the reference, or break an assertion.
    pub objects: BTreeSet<String>,
    /// What is worth knowing, even if it passes.
    pub notes: Vec<String>,
    /// Which files have changed since the reference, if the test differs from it.
    pub changed_sources: Option<String>,
}

pub struct Illustration {
    pub title: String,
    /// Before, after and the heat map, as PNG files. The first may be absent.
    pub pictures: [Option<Vec<u8>>; 3],
    /// The distance that the hottest colour stands for.
    pub greatest: Option<f32>,
}

impl Status {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Broken)
    }

    pub fn count_in(self, outcomes: &[Outcome]) -> usize {
        outcomes.iter().filter(|one| one.status == self).count()
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "ok",
            Self::Recorded => "recorded",
            Self::Updated => "updated",
            Self::Skipped => "skipped",
            Self::Failed => "FAILED",
            Self::Broken => "ERROR",
        }
    }
}

impl Outcome {
    pub fn of_unused(reference: &Path) -> Self {
        let name = reference.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        Self {
            messages: vec![format!(
                "no test uses {name}; rename it to follow its shot, scene or shader, or delete it"
            )],
            name,
            status: Status::Failed,
            ..Self::default()
        }
    }

    pub(super) fn illustrate(&mut self, title: String, figure: &Figure, finding: &Finding) {
        let pictures = [
            figure.before.as_ref(),
            Some(&figure.after),
            Some(&figure.heat),
        ];
        let pictures = pictures.map(|picture| encode_png(picture?).ok());
        let greatest = finding.spread.as_ref().map(Spread::greatest);
        self.illustrations.push(Illustration {
            title,
            pictures,
            greatest,
        });
    }

    /// All that there is to tell.
    fn explanation(&self) -> String {
        self.messages
            .iter()
            .chain(&self.changed_sources)
            .cloned()
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub(super) fn plain_name(&self) -> String {
        printable(&self.name)
    }

    pub fn plain_messages(&self) -> String {
        printable(&anstream::adapter::strip_str(&self.explanation()).to_string())
    }
}

/// Without the characters that XML cannot hold, even escaped.
fn printable(text: &str) -> String {
    text.replace(
        |letter: char| {
            (letter.is_control() && !"\n\t".contains(letter)) || "\u{fffe}\u{ffff}".contains(letter)
        },
        "\u{fffd}",
    )
}
