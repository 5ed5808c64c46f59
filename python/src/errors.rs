//! Failures as `rumple.Error`.

use pyo3::prelude::*;
use rumple::ErrorKind;

pyo3::import_exception!(rumple._errors, Error);
pyo3::import_exception!(rumple._errors, ShaderError);

pub fn raised(error: rumple::Error) -> PyErr {
    let fields = (
        error.to_string(),
        error.file().map(|file| file.as_os_str().to_owned()),
        error.line(),
        error.column(),
        error.setting().map(String::from),
    );
    match error.kind() {
        ErrorKind::Shader => ShaderError::new_err(fields),
        _ => Error::new_err(fields),
    }
}

/// A value that no key of a shot could have.
pub fn of_setting(key: &str, message: &str) -> PyErr {
    let message = format!("`{key}`: {message}");
    Error::new_err((message, None::<u8>, None::<u8>, None::<u8>, key.to_owned()))
}

pub fn internal(what: &str) -> PyErr {
    Error::new_err(format!("rumple has a fault of its own: {what}"))
}
