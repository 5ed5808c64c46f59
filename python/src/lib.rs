//! The native half of the Python package. It only carries values across: `rumple/` gives them their Python shape, and
//! the `rumple` crate does the work.
//!
//! `inputs` are a shader and a mesh, `job` adds the `settings`, and a `frame` lends its `arrays` to numpy. `threads` is
//! where all of it runs, and `errors` turns its failures into exceptions.

#![forbid(unsafe_code)]

mod arrays;
mod errors;
mod frame;
mod inputs;
mod job;
mod settings;
mod threads;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::frame::NativeFrame;
    #[pymodule_export]
    use crate::inputs::{NativeMesh, NativeShader};
    #[pymodule_export]
    use crate::job::{NativeAnimation, NativeJob};
    #[pymodule_export]
    use crate::threads::NativeMonitor;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn built_in_shaders() -> Vec<&'static str> {
        rumple::Shader::built_in().collect()
    }

    #[pyfunction]
    fn keywords() -> Vec<(&'static str, Option<String>)> {
        rumple::Job::keys()
    }

    /// Turns this process into the program, and ends it as that would.
    #[pyfunction]
    fn command(words: Vec<OsString>) {
        // A viewer or a language server must not live on with one of its threads gone.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            report(panic);
            std::process::abort();
        }));
        std::process::exit(rumple::cli::main(&words).into())
    }
}
