//! A run, of one frame or of each in turn.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use rumple::{Animation, Job, Monitor, Shader};

use crate::frame::NativeFrame;
use crate::inputs::NativeShader;
use crate::settings::Keywords;
use crate::threads::{self, Deep, NativeMonitor};

#[pyclass(frozen, module = "rumple._native")]
pub struct NativeJob(Arc<OwnedJob>);

/// What a [`Job`] borrows.
struct OwnedJob {
    shader: Option<Arc<Deep<Shader>>>,
    /// For want of a `shader`.
    path: PathBuf,
    keywords: Keywords,
}

impl OwnedJob {
    fn job(&self, monitor: &Monitor) -> Job<'_> {
        let mut job = match &self.shader {
            Some(shader) => Job::of(shader),
            None => Job::open(&self.path),
        };
        for (key, value) in &self.keywords.values {
            job = job.set(key, value);
        }
        for (name, shader) in &self.keywords.shaders {
            job = job.with_shader(name, shader);
        }
        for (name, mesh) in &self.keywords.meshes {
            job = job.with_mesh(name, mesh);
        }
        job.monitored(monitor)
    }
}

#[pymethods]
impl NativeJob {
    #[new]
    fn new(
        subject: &Bound<PyAny>,
        keywords: &Bound<PyDict>,
        simpler: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let (shader, path) = match subject.cast::<NativeShader>() {
            Ok(shader) => (Some(shader.get().0.clone()), PathBuf::new()),
            Err(_) => (None, subject.extract()?),
        };
        Ok(Self(Arc::new(OwnedJob {
            shader,
            path,
            keywords: Keywords::read(keywords, simpler)?,
        })))
    }

    fn displace(&self, py: Python, monitor: &NativeMonitor) -> PyResult<NativeFrame> {
        let (owned, heard) = (self.0.clone(), monitor.0.clone());
        threads::run(py, &monitor.0, move || owned.job(&heard).displace()).map(NativeFrame::new)
    }

    fn draw(&self, py: Python, monitor: &NativeMonitor) -> PyResult<NativeFrame> {
        let (owned, heard) = (self.0.clone(), monitor.0.clone());
        threads::run(py, &monitor.0, move || owned.job(&heard).draw()).map(NativeFrame::new)
    }

    fn frames(&self, py: Python, monitor: &NativeMonitor) -> PyResult<NativeAnimation> {
        let (owned, heard) = (self.0.clone(), monitor.0.clone());
        let frames = threads::run(py, &monitor.0, move || owned.job(&heard).frames())?;
        Ok(NativeAnimation {
            frames: Arc::new(Mutex::new(frames).into()),
            monitor: monitor.0.clone(),
        })
    }
}

#[pyclass(frozen, module = "rumple._native")]
pub struct NativeAnimation {
    frames: Arc<Deep<Mutex<Animation>>>,
    monitor: Monitor,
}

#[pymethods]
impl NativeAnimation {
    fn next_frame(&self, py: Python) -> PyResult<Option<NativeFrame>> {
        let frames = self.frames.clone();
        let next = move || match frames.lock() {
            Ok(mut frames) => frames.next().transpose(),
            // The panic that poisoned it was raised, and ended the animation.
            Err(_) => Ok(None),
        };
        Ok(threads::run(py, &self.monitor, next)?.map(NativeFrame::new))
    }
}
