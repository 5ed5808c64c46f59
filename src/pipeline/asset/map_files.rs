//! Delivers an object's maps, frame by frame: to their files, or for embedding.

use std::path::{Path, PathBuf};

use super::demands::is_numbered;
use super::encode::{Encoder, is_float};
use super::maps::{Baker, Layer};
use super::plan::{Shaped, Subject};
use super::report::MapReport;
use crate::Result;
use crate::files::Draft;
use crate::formats::MaterialMap;
use crate::lang::Severity;
use crate::pipeline::numbered;
use crate::scene::{Green, MapRequest};

#[derive(Default)]
pub struct MapFiles {
    /// Whether each frame has maps of its own. If not, those of the first serve for all.
    is_flipbook: bool,
    /// Whether several objects are given the same files, so that each must add its name to them.
    is_shared: bool,
    /// Over all frames, if there are several and no range is given.
    measured: Vec<(String, [f32; 2])>,
    pub embedded: Vec<MaterialMap>,
    has_baked: bool,
}

impl MapFiles {
    pub fn new(
        subject: Subject,
        baker: &Baker,
        has_numbered_glb: bool,
        is_shared: bool,
    ) -> Result<Self> {
        let settings = subject.settings;
        let changes = |request: &MapRequest| {
            request
                .file
                .as_deref()
                .map_or(has_numbered_glb, is_numbered)
        };
        let is_flipbook = settings.maps().iter().any(changes);
        let must_measure = is_flipbook
            && settings.bake_range.is_none()
            && subject.frames_that_differ().len() > 1
            && !settings.maps().iter().all(is_float);
        Ok(Self {
            is_flipbook,
            is_shared,
            measured: if must_measure {
                baker.measure(subject)?
            } else {
                Vec::new()
            },
            ..Self::default()
        })
    }

    /// Whether the next frame is to be baked.
    pub fn is_due(&self) -> bool {
        self.is_flipbook || !self.has_baked
    }

    /// The files of the subject's frame. `written` is the mesh that the maps are for.
    pub fn bake(
        &mut self,
        subject: Subject,
        baker: &Baker,
        written: &Shaped,
        reports: &mut Vec<MapReport>,
    ) -> Result<Vec<Draft>> {
        let is_first = !std::mem::replace(&mut self.has_baked, true);
        let layers = baker.bake(subject, written)?;
        let size = baker.map_size();
        let green = subject.settings.bake_green.unwrap_or(Green::Up);
        let mut drafts = Vec::new();
        self.embedded.clear();
        for request in subject.settings.maps() {
            let encoder = Encoder::new(request, &layers, size, green, |layer| {
                self.range_of(layer, subject)
            });
            let path = request
                .file
                .as_deref()
                .map(|file| self.path_for(file, subject));
            match &path {
                Some(path) => {
                    drafts.push(encoder.write(request, &numbered(path, subject.frame.number))?)
                }
                None => self.embedded.push(encoder.embed(request)?),
            }
            let report = |&(layer, range): &(&Layer, _)| MapReport {
                object: subject.object().name().map(String::from),
                name: layer.quantity.name.clone(),
                file: path.as_ref().map(|path| path.display().to_string()),
                size: [size.width, size.height],
                range,
            };
            reports.extend(encoder.layers.iter().filter(|_| is_first).map(report));
        }
        Ok(drafts)
    }

    fn range_of(&self, layer: &Layer, subject: Subject) -> [f32; 2] {
        let name = &layer.quantity.name;
        let Some(given) = subject.settings.bake_range else {
            let measured = self.measured.iter().find(|measured| measured.0 == *name);
            let [low, high] = measured.map_or_else(|| layer.range(), |measured| measured.1);
            if high > low {
                return [low, high];
            }
            // What never changes is black.
            return [low, low + low.abs().max(1.0)];
        };
        let [black, white] = given.0;
        let [low, high] = layer.range();
        let slack = (white - black).abs() / 65_535.0;
        if low < black.min(white) - slack || high > black.max(white) + slack {
            let message = format!(
                "`{name}` runs from {low} to {high}, and is cut off at the `bake_range` of {black}..{white}"
            );
            subject.context.journal.say(Severity::Warning, message);
        }
        given.0
    }

    /// `height.png` becomes `lid.height.png`.
    fn path_for(&self, file: &Path, subject: Subject) -> PathBuf {
        let Some(name) = subject.object().name().filter(|_| self.is_shared) else {
            return file.to_owned();
        };
        let name = name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
        file.with_file_name(format!(
            "{name}.{}",
            file.file_name().unwrap_or_default().to_string_lossy()
        ))
    }
}
