//! Lends memory to numpy with no copy, through its array interface.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

/// Whatever keeps some numbers where they are, and unchanged, for as long as it lives.
pub type Owner = Arc<dyn Send + Sync>;

pub trait Number {
    /// As numpy spells it, in this machine's byte order.
    const TYPE: &str;
}

impl Number for f32 {
    const TYPE: &str = "=f4";
}

impl Number for u32 {
    const TYPE: &str = "=u4";
}

impl Number for u8 {
    const TYPE: &str = "|u1";
}

/// An array that numpy makes of this keeps it as its `base`, and is read-only.
#[pyclass(frozen, module = "rumple._native")]
pub struct Loan {
    _owner: Owner,
    address: usize,
    number: &'static str,
    shape: Vec<usize>,
}

impl Loan {
    /// `numbers` belong to `owner`. `row` is the shape after its first axis, which is as long as the numbers make it.
    pub fn new<T: Number>(owner: Owner, numbers: &[T], row: &[usize]) -> Self {
        let rows = numbers.len().checked_div(row.iter().product()).unwrap_or(0);
        Self {
            _owner: owner,
            address: numbers.as_ptr().expose_provenance(),
            number: T::TYPE,
            shape: [&[rows], row].concat(),
        }
    }

    pub fn of_rows<T: Number, const N: usize>(owner: Owner, rows: &[[T; N]]) -> Self {
        Self::new(owner, rows.as_flattened(), &[N])
    }
}

#[pymethods]
impl Loan {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("shape", PyTuple::new(py, &self.shape)?)?;
        interface.set_item("typestr", self.number)?;
        interface.set_item("data", (self.address, true))?;
        Ok(interface)
    }
}
