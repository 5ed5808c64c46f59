//! One frame's result.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use rumple::{DetailLevel, Displaced, DisplacedObject, Monitor};

use crate::arrays::Loan;
use crate::threads::{self, Deep, NativeMonitor};

#[pyclass(frozen, module = "rumple._native")]
pub struct NativeFrame(Arc<Deep<Displaced>>);

#[derive(IntoPyObject)]
struct LevelArrays {
    positions: Loan,
    normals: Loan,
    st: Loan,
    triangles: Loan,
    outputs: Vec<(String, Loan)>,
    tangents: Option<Loan>,
    error: Option<f32>,
}

impl NativeFrame {
    pub fn new(displaced: Displaced) -> Self {
        Self(Arc::new(displaced.into()))
    }

    fn arrays(&self, level: DetailLevel) -> LevelArrays {
        let owner = || self.0.clone();
        let output = |(name, values): (&str, &[f32])| {
            let is_float = values.len() == level.positions().len();
            let row: &[usize] = if is_float { &[] } else { &[3] };
            (name.into(), Loan::new(owner(), values, row))
        };
        LevelArrays {
            positions: Loan::of_rows(owner(), level.positions()),
            normals: Loan::of_rows(owner(), level.normals()),
            st: Loan::of_rows(owner(), level.texture_coordinates()),
            triangles: Loan::of_rows(owner(), level.triangles()),
            outputs: level.outputs().map(output).collect(),
            tangents: level.tangents().map(|all| Loan::of_rows(owner(), all)),
            error: level.error(),
        }
    }

    fn object(&self, index: usize) -> PyResult<DisplacedObject<'_>> {
        let object = self.0.objects().nth(index);
        object.ok_or_else(|| PyIndexError::new_err(index))
    }

    fn work<T: Send + 'static>(
        &self,
        py: Python,
        monitor: &Monitor,
        work: impl FnOnce(Displaced) -> rumple::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let displaced = self.0.monitored(monitor);
        threads::run(py, monitor, move || work(displaced))
    }
}

#[pymethods]
impl NativeFrame {
    fn frame(&self) -> u32 {
        self.0.frame()
    }

    fn time(&self) -> f32 {
        self.0.time()
    }

    fn report(&self) -> String {
        self.0.report()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    fn names(&self) -> Vec<Option<&str>> {
        self.0.objects().map(DisplacedObject::name).collect()
    }

    fn levels(&self, object: usize) -> PyResult<Vec<LevelArrays>> {
        let levels = self.object(object)?.levels().into_iter();
        Ok(levels.map(|level| self.arrays(level)).collect())
    }

    fn bones(&self, object: usize) -> PyResult<Loan> {
        Ok(Loan::of_rows(self.0.clone(), self.object(object)?.bones()))
    }

    fn maps(&self, py: Python, object: usize) -> PyResult<Vec<(String, Loan)>> {
        self.work(py, &Monitor::new(), move |displaced| {
            let objects = displaced.objects().nth(object).into_iter();
            let maps = objects.flat_map(DisplacedObject::maps).map(|map| {
                let ([width, height], texels) = (map.size(), Arc::new(map.to_floats()));
                let row = [width, texels.len() / (width * height)];
                (map.name().into(), Loan::new(texels.clone(), &texels, &row))
            });
            Ok(maps.collect())
        })
    }

    fn pixels(&self, py: Python, monitor: &NativeMonitor) -> PyResult<Loan> {
        self.work(py, &monitor.0, |displaced| {
            let picture = displaced.picture()?;
            let pixels = Arc::new(picture.to_rgba8());
            let row = [picture.size()[0] as usize, 4];
            Ok(Loan::new(pixels.clone(), pixels.as_flattened(), &row))
        })
    }

    fn png(&self, py: Python, monitor: &NativeMonitor) -> PyResult<Vec<u8>> {
        self.work(py, &monitor.0, |displaced| displaced.picture()?.to_png())
    }

    fn save(
        &self,
        py: Python,
        monitor: &NativeMonitor,
        paths: Vec<PathBuf>,
    ) -> PyResult<Vec<String>> {
        self.work(py, &monitor.0, move |displaced| displaced.save_all(&paths))
    }

    /// Whether it passed, and what there is to tell. The page is written only for a failure.
    fn test(
        &self,
        py: Python,
        monitor: &NativeMonitor,
        reference: PathBuf,
        update: bool,
        html: Option<PathBuf>,
    ) -> PyResult<(bool, String)> {
        self.work(py, &monitor.0, move |displaced| {
            let outcome = displaced.test(reference, update)?;
            if let Some(path) = html.filter(|_| !outcome.passed()) {
                outcome.save_html(path)?;
            }
            Ok((outcome.passed(), outcome.explanation()))
        })
    }
}
