//! The value of a keyword, as the data that a shot's key would have.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use rumple::{Mesh, Shader};
use serde_json::{Map, Value};

use crate::errors;
use crate::inputs::{NativeMesh, NativeShader};
use crate::threads::Deep;

/// More than any key has. It stops a list that holds itself.
const MOST_DEPTH: usize = 16;
/// More than the longest array of matrices has. It stops lists that hold one list many times over.
const MOST_VALUES: usize = 1 << 22;

/// A shader or a mesh among the values gets a name, and is kept beside them.
#[derive(Default)]
pub struct Keywords {
    pub values: Map<String, Value>,
    pub shaders: Vec<(String, Arc<Deep<Shader>>)>,
    pub meshes: Vec<(String, Mesh)>,
    count: usize,
}

impl Keywords {
    /// `simpler` gives a plainer form of any other value, as `default` does for `json.dumps`.
    pub fn read(keywords: &Bound<PyDict>, simpler: &Bound<PyAny>) -> PyResult<Self> {
        let mut all = Self::default();
        for (key, value) in entries(keywords)? {
            let data = all.data(&value, simpler, 0).map_err(|cause| {
                let py = keywords.py();
                match cause.is_instance_of::<pyo3::exceptions::PyException>(py) {
                    true => errors::of_setting(&key, &cause.value(py).to_string()),
                    false => cause,
                }
            })?;
            all.values.insert(key, data);
        }
        Ok(all)
    }

    fn data(
        &mut self,
        value: &Bound<PyAny>,
        simpler: &Bound<PyAny>,
        depth: usize,
    ) -> PyResult<Value> {
        self.count += 1;
        if depth > MOST_DEPTH || self.count > MOST_VALUES {
            return Err(errors::Error::new_err(
                "this is too large or too deep for a setting",
            ));
        }
        let mut inner = |value: &Bound<PyAny>| self.data(value, simpler, depth + 1);
        Ok(if let Ok(truth) = value.cast::<PyBool>() {
            truth.is_true().into()
        } else if value.is_instance_of::<PyInt>() {
            let whole = value.extract::<i64>().map(Value::from);
            whole.or_else(|_| value.extract::<f64>().map(Value::from))?
        } else if let Ok(number) = value.cast::<PyFloat>() {
            // numpy's rounding gives floats, which must still do for a count.
            match number.value() {
                whole if whole.fract() == 0.0 && (1.0..1e15).contains(&whole) => {
                    (whole as i64).into()
                }
                other => other.into(),
            }
        } else if let Ok(text) = value.cast::<PyString>() {
            text.to_cow()?.into()
        } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
            let items = value.try_iter()?.map(|item| inner(&item?));
            Value::Array(items.collect::<PyResult<_>>()?)
        } else if let Ok(table) = value.cast::<PyDict>() {
            let entries = entries(table)?.into_iter();
            let entries = entries.map(|(key, value)| Ok((key, inner(&value)?)));
            Value::Object(entries.collect::<PyResult<_>>()?)
        } else if let Ok(shader) = value.cast::<NativeShader>() {
            let shader = &shader.get().0;
            let name = format!("<memory>/{}/{}.sl", self.shaders.len(), shader.name());
            self.shaders.push((name.clone(), shader.clone()));
            name.into()
        } else if let Ok(mesh) = value.cast::<NativeMesh>() {
            let name = format!("<memory>/{}/mesh", self.meshes.len());
            self.meshes.push((name.clone(), mesh.get().0.clone()));
            name.into()
        } else {
            inner(&simpler.call1((value,))?)?
        })
    }
}

/// A key may be the number of a keyframe. `None` is as good as no entry.
fn entries<'py>(table: &Bound<'py, PyDict>) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
    // A copy, since Python code that runs meanwhile could change the table.
    let given = table
        .copy()?
        .into_iter()
        .filter(|(_, value)| !value.is_none());
    given
        .map(|(key, value)| Ok((key.str()?.to_cow()?.into_owned(), value)))
        .collect()
}
