//! Shaders and meshes.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rumple::{Compiler, Mesh, Monitor, Per, Shader};

use crate::errors;
use crate::threads::{self, Deep};

#[pyclass(frozen, module = "rumple._native")]
pub struct NativeShader(pub Arc<Deep<Shader>>);

/// The fields of `rumple.Parameter`.
type ParameterFields = (String, String, bool, bool, Option<String>, Option<String>);

fn compiler(include: Vec<PathBuf>, define: Vec<(String, String)>) -> Compiler {
    let compiler = include.into_iter().fold(Compiler::new(), Compiler::include);
    let with = |compiler: Compiler, (name, value): &(String, String)| compiler.define(name, value);
    define.iter().fold(compiler, with)
}

#[pymethods]
impl NativeShader {
    #[staticmethod]
    fn compile(
        py: Python,
        text: String,
        include: Vec<PathBuf>,
        define: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let compile = move || compiler(include, define).compile(&text);
        threads::run(py, &Monitor::new(), compile).map(|shader| Self(Arc::new(shader.into())))
    }

    #[staticmethod]
    fn open(
        py: Python,
        path: PathBuf,
        include: Vec<PathBuf>,
        define: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let open = move || compiler(include, define).open(path);
        threads::run(py, &Monitor::new(), open).map(|shader| Self(Arc::new(shader.into())))
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn kind(&self) -> &str {
        self.0.kind()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    fn parameters(&self) -> Vec<ParameterFields> {
        let all = self.0.parameters().into_iter();
        all.map(|one| {
            (
                one.name,
                one.ty,
                one.output,
                one.varying,
                one.default,
                one.comment,
            )
        })
        .collect()
    }
}

#[pyclass(frozen, module = "rumple._native")]
pub struct NativeMesh(pub Mesh);

/// A row of numbers for each vertex or, if the flag is set, for each corner.
#[derive(FromPyObject)]
struct MeshValues<'py>(PyReadonlyArray2<'py, f32>, bool);

impl MeshValues<'_> {
    fn per(&self) -> Per {
        if self.1 { Per::Corner } else { Per::Vertex }
    }
}

fn rows<'a, const N: usize>(array: &'a PyReadonlyArray2<f32>) -> PyResult<&'a [[f32; N]]> {
    Ok(array.as_slice()?.as_chunks().0)
}

#[pymethods]
impl NativeMesh {
    /// It keeps the interpreter's lock, so that no Python code writes to the arrays while they are copied.
    #[new]
    fn new(
        positions: PyReadonlyArray2<f32>,
        corners: PyReadonlyArray1<u32>,
        sizes: PyReadonlyArray1<u32>,
        normals: Option<MeshValues>,
        st: Option<MeshValues>,
        attributes: Vec<(String, MeshValues)>,
    ) -> PyResult<Self> {
        let sizes = sizes.as_slice()?.iter().copied();
        let mut mesh = Mesh::from_faces(rows(&positions)?, corners.as_slice()?, sizes);
        if let Some(given) = &normals {
            let rows = rows(&given.0)?;
            mesh = mesh.and_then(|mesh| mesh.with_normals(given.per(), rows));
        }
        if let Some(given) = &st {
            let rows = rows(&given.0)?;
            mesh = mesh.and_then(|mesh| mesh.with_st(given.per(), rows));
        }
        for (name, given) in &attributes {
            let (width, values) = (given.0.shape()[1], given.0.as_slice()?);
            mesh = mesh.and_then(|mesh| mesh.with_attribute(name, given.per(), width, values));
        }
        mesh.map(Self).map_err(errors::raised)
    }
}
