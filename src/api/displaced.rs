use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::inputs::InputStamps;
use super::{DetailLevel, DisplacedObject, Monitor, Picture};
use crate::Result;
use crate::formats::{OutputKind, output_kind};
use crate::pipeline::{ExportCache, Product, Report, RunRequest, deliver, writes_maps};
use crate::scene::Frames;

/// What a job made in one frame. It is cheap to clone, and threads can share it.
///
/// Its arrays are those of the finest level of the first of its [`objects`](Self::objects).
///
/// To draw it, to test it or to save several frames, the job runs again. That fails if one of its files has changed.
#[derive(Clone)]
pub struct Displaced {
    pub(super) record: Arc<FrameRecord>,
    monitor: Option<Monitor>,
}

pub(super) struct FrameRecord {
    pub product: Product,
    pub picture: OnceLock<Picture>,
    pub report: Report,
    pub warnings: Vec<String>,
    pub request: Arc<RunRequest>,
    pub inputs: InputStamps,
    pub exports: Arc<ExportCache>,
    /// Whether it is the first of several frames, and all of them are saved and tested.
    pub stands_for_all: bool,
}

impl Displaced {
    pub(super) fn new(record: FrameRecord) -> Self {
        Self {
            record: Arc::new(record),
            monitor: None,
        }
    }

    /// The same result, with a monitor for saving, drawing and testing it.
    #[must_use]
    pub fn monitored(&self, monitor: &Monitor) -> Self {
        Self {
            record: self.record.clone(),
            monitor: Some(monitor.clone()),
        }
    }

    pub(super) fn monitor(&self) -> Monitor {
        self.monitor.clone().unwrap_or_default()
    }

    /// In the scene's order. There is at least one.
    pub fn objects(&self) -> impl ExactSizeIterator<Item = DisplacedObject<'_>> {
        let product = &self.record.product;
        (0..product.assets.len()).map(move |index| DisplacedObject { product, index })
    }

    pub(super) fn finest(&self) -> DetailLevel<'_> {
        let product = &self.record.product;
        DisplacedObject { product, index: 0 }.levels()[0]
    }

    /// As [`DetailLevel::positions`].
    pub fn positions(&self) -> &[[f32; 3]] {
        self.finest().positions()
    }

    /// As [`DetailLevel::normals`].
    pub fn normals(&self) -> &[[f32; 3]] {
        self.finest().normals()
    }

    /// As [`DetailLevel::texture_coordinates`].
    pub fn texture_coordinates(&self) -> &[[f32; 2]] {
        self.finest().texture_coordinates()
    }

    /// As [`DetailLevel::triangles`].
    pub fn triangles(&self) -> &[[u32; 3]] {
        self.finest().triangles()
    }

    /// An `output` parameter: one number for each vertex, or three.
    pub fn output(&self, name: &str) -> Option<&[f32]> {
        let found = self.finest().outputs().find(|output| output.0 == name);
        found.map(|(_, values)| values)
    }

    /// Its number, from 1.
    pub fn frame(&self) -> u32 {
        self.record.product.frame.number
    }

    /// The `time` of its shaders, in seconds.
    pub fn time(&self) -> f32 {
        let timeline = &self.record.product.prepared.scene.timeline;
        timeline.time_of(self.frame())
    }

    /// What the run has warned of, in this frame or before it.
    pub fn warnings(&self) -> &[String] {
        &self.record.warnings
    }

    /// The JSON that `--report` writes: of the whole run if `output` or `report` is set, and otherwise of this frame alone.
    pub fn report(&self) -> String {
        serde_json::to_string(&self.record.report).unwrap_or_default()
    }

    /// As `rumple run` draws this frame, with the job's camera, lights and surface. It is drawn once.
    pub fn picture(&self) -> Result<Picture> {
        let record = &*self.record;
        if let Some(picture) = record.picture.get() {
            return Ok(picture.clone());
        }
        record.inputs.expect_unchanged()?;
        let monitor = self.monitor();
        let picture = Picture::draw(&record.request, Some(self.frame()), &monitor.context())?;
        Ok(record.picture.get_or_init(|| picture).clone())
    }

    /// As [`Self::save_all`], with one file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_all(&[path.as_ref().to_owned()]).map(drop)
    }

    /// Writes the meshes, tables and pictures that `rumple run` would with these outputs, and names every file, baked
    /// maps too. With no paths, the outputs are the job's own. A failure leaves the existing files as they were.
    ///
    /// What [`Job::displace`](super::Job::displace) gave saves all the job's frames, and a frame of an
    /// [`Animation`](super::Animation) only itself.
    pub fn save_all(&self, paths: &[PathBuf]) -> Result<Vec<String>> {
        let record = &*self.record;
        let is_picture = |path: &PathBuf| matches!(output_kind(path), Ok(OutputKind::Picture));
        // With no mesh beside them, maps are baked on another dicing.
        let suits = match paths.iter().all(is_picture) {
            true => !writes_maps(&record.product.prepared.scene),
            false => record.product.is_diced_for_meshes,
        };
        if paths.is_empty() || record.stands_for_all || !suits {
            return self.deliver_anew(paths);
        }
        let monitor = self.monitor();
        let context = monitor.context();
        context.journal.add_inputs(record.inputs.paths());
        let picture = || Ok(self.picture()?.0);
        (record.product).write(paths, &picture, &record.exports, &context)
    }

    fn deliver_anew(&self, paths: &[PathBuf]) -> Result<Vec<String>> {
        self.record.inputs.expect_unchanged()?;
        let mut request = RunRequest::clone(&self.record.request);
        let is_one_frame = !self.record.stands_for_all;
        if is_one_frame {
            request.flags.delivery.part = Some(Frames::only(self.frame()));
        }
        if !paths.is_empty() {
            request.flags.delivery.outputs = paths.to_vec();
        }
        let monitor = self.monitor();
        let context = monitor.context();
        let mut written = Vec::new();
        for (scenes, mut delivery) in request.runs(&context.journal)? {
            if !paths.is_empty() {
                (delivery.report, delivery.is_one_frame) = (None, is_one_frame);
            }
            written.extend(deliver(scenes, &delivery, &context)?.outputs);
        }
        Ok(written)
    }
}

impl fmt::Debug for Displaced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Displaced")
            .field("frame", &self.frame())
            .field("vertices", &self.positions().len())
            .field("triangles", &self.triangles().len())
            .finish_non_exhaustive()
    }
}
