//! A shot: everything that says what a run does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, de};
use toml::Spanned;

use super::track::Moment;
use super::{Background, Frames, Literal, MeshSource, Named, Show, Size, TestSettings, Track};
use crate::geometry::Projection;
use crate::lang::Options;
use crate::{Error, Result};

/// By name. A name that a file gave knows its place there.
pub type Parameters = BTreeMap<Spanned<String>, Track>;

/// The keys are described in `docs/shots.md`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shot {
    pub shader: Option<PathBuf>,
    pub params: Parameters,
    pub spaces: Parameters,
    #[serde(deserialize_with = "one_or_more")]
    pub include: Vec<PathBuf>,
    #[serde(deserialize_with = "one_or_more")]
    pub define: Vec<String>,
    pub strict: bool,
    pub max_iterations: Option<u64>,

    pub mesh: MeshSource,
    pub dice: Option<u32>,
    pub edge: Option<f32>,
    pub subdiv: bool,
    pub crease: Option<f32>,
    pub projection: Option<Named<Projection>>,
    pub max_triangles: Option<u64>,
    pub max_vertices: Option<u64>,

    pub time: f64,
    pub frames: Frames,
    pub part: Option<Frames>,
    pub fps: Option<f64>,

    #[serde(deserialize_with = "one_or_more")]
    pub output: Vec<PathBuf>,
    pub report: Option<PathBuf>,
    pub profile: bool,

    pub surface: Option<PathBuf>,
    pub surface_params: Parameters,
    pub color: Option<Track>,
    pub lights: Option<Vec<LightSettings>>,
    pub shadows: Option<bool>,
    pub camera: CameraSettings,
    pub background: Option<Background>,
    pub size: Option<Size>,
    pub samples: Option<u32>,
    pub micropolygon: Option<f32>,
    pub show: Option<Show>,

    pub test: TestSettings,
    /// The file that it was read from, and its text.
    #[serde(skip)]
    pub file: Option<(PathBuf, String)>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CameraSettings {
    pub eye: Option<Track>,
    pub target: Option<Track>,
    pub up: Option<Track>,
    pub fov: Option<Track>,
    pub orbit: Option<Track>,
    pub zoom: Option<Track>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LightSettings {
    pub shader: PathBuf,
    #[serde(default)]
    pub params: Parameters,
}

fn one_or_more<'de, D: Deserializer<'de>, T: From<String>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    match Track::deserialize(deserializer)?.constant() {
        Some(Literal::Text(text)) => Ok(vec![text.into()]),
        Some(Literal::Texts(texts)) => Ok(texts.into_iter().map(T::from).collect()),
        Some(Literal::Numbers(none)) if none.is_empty() => Ok(Vec::new()),
        _ => Err(de::Error::custom("expected a string or a list of strings")),
    }
}

impl Shot {
    /// Sets a parameter or a space, in place of what a file said.
    pub fn set(parameters: &mut Parameters, name: &str, value: impl Into<Track>) {
        parameters.remove(name);
        parameters.insert(Spanned::new(0..0, name.to_owned()), value.into());
    }

    pub fn shader_path(&self) -> Result<&Path> {
        self.shader
            .as_deref()
            .ok_or_else(|| Error::new("the shot names no shader; add `shader = \"file.sl\"`"))
    }

    pub fn options(&self) -> Options {
        Options {
            include: self.include.clone(),
            define: self.define.clone(),
        }
    }

    pub fn fps(&self) -> f64 {
        self.fps.unwrap_or(24.0)
    }

    pub fn size(&self) -> [u32; 2] {
        self.size.map_or([1280, 720], |size| size.0)
    }

    pub fn moment(&self, frame: u32) -> Moment {
        Moment {
            frame,
            frames: self.frames,
        }
    }

    /// In seconds.
    pub fn time_of(&self, frame: u32) -> f32 {
        (self.time + (f64::from(frame) - 1.0) / self.fps()) as f32
    }

    /// Refuses the settings that make no sense, whatever the shader and the mesh.
    pub(super) fn validate(&self) -> Result<()> {
        let part = self.part.unwrap_or(self.frames);
        let rules = [
            (
                self.dice.is_none() || self.edge.is_none(),
                "give `dice` or `edge`, not both",
            ),
            (self.dice != Some(0), "`dice` must be at least 1"),
            (
                self.edge.is_none_or(|edge| edge > 0.0 && edge.is_finite()),
                "`edge` must be a length above zero",
            ),
            (
                self.crease
                    .is_none_or(|angle| (0.0..=180.0).contains(&angle)),
                "`crease` must be from 0 to 180 degrees",
            ),
            ((self.time as f32).is_finite(), "`time` must be finite"),
            (
                (1e-3..=1e6).contains(&self.fps()),
                "`fps` must be from 0.001 to 1,000,000",
            ),
            (
                part.first >= self.frames.first && part.last <= self.frames.last,
                "`part` must lie within `frames`",
            ),
            (
                self.samples
                    .is_none_or(|samples| (1..=8).contains(&samples)),
                "`samples` must be from 1 to 8",
            ),
            (
                self.micropolygon
                    .is_none_or(|side| (0.1..=1e3).contains(&side)),
                "`micropolygon` must be from 0.1 to 1000 pixels",
            ),
            (
                self.max_iterations != Some(0),
                "`max_iterations` must be at least 1",
            ),
        ];
        rules
            .into_iter()
            .find(|rule| !rule.0)
            .map_or(Ok(()), |(_, message)| Err(self.error(None, message)))
    }

    /// Settings that have a meaning, but hardly the one intended.
    pub(super) fn likely_mistakes(&self) -> impl Iterator<Item = String> {
        let ranges = self
            .params
            .iter()
            .filter(|(_, track)| self.frames.count() == 1 && track.is_range());
        let ranges = ranges.map(|(name, _)| {
            format!(
                "`{}` moves over the frames, but there is only one; set `frames`",
                name.get_ref()
            )
        });
        let color = self
            .color
            .as_ref()
            .and_then(|color| color.numbers(self.moment(self.frames.first)).ok());
        let is_in_bytes = color.is_some_and(|color| color.iter().any(|&channel| channel > 16.0));
        ranges.chain(
            is_in_bytes.then(|| "`color` is linear light, in which white is 1 and not 255".into()),
        )
    }

    /// An error about a key, with its line if a file gave it.
    pub fn error(&self, key: Option<&Spanned<String>>, message: impl AsRef<str>) -> Error {
        match (&self.file, key.map(Spanned::span)) {
            (Some((path, text)), Some(span)) if !span.is_empty() => {
                super::file::error_at(path, text, span, message.as_ref())
            }
            _ => Error::new(message.as_ref()),
        }
    }
}
