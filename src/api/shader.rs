use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Result;
use crate::language::tree::Program;
use crate::language::{Compilation, Diagnostic, Options};
use crate::pipeline::{
    Journal, ParameterInfo, ShaderInfo, Silent, accept, built_in_shaders, compile_file,
    compile_text,
};

/// A compiled shader. It is cheap to clone, and threads can share it.
#[derive(Clone)]
pub struct Shader {
    pub(super) program: Arc<Program>,
    pub(super) options: Options,
    /// What it was opened as, or else a name that no file has. What it makes is named after this.
    pub(super) path: PathBuf,
    /// Unless it was opened.
    text: Option<Arc<str>>,
    pub(super) diagnostics: Vec<Diagnostic>,
    warnings: Vec<String>,
}

impl Shader {
    /// Compiles the text of a shader.
    pub fn compile(source: &str) -> Result<Self> {
        Compiler::new().compile(source)
    }

    /// Compiles a file, or a built-in shader such as `"ocean"`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Compiler::new().open(path)
    }

    /// What the compiler warned of, each with its source line.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The names of the built-in shaders.
    pub fn built_in() -> impl Iterator<Item = &'static str> {
        built_in_shaders()
    }

    /// As its source declares it.
    pub fn name(&self) -> &str {
        &self.program.shader.name
    }

    /// Such as `"displacement"`, `"surface"` or `"light"`.
    pub fn kind(&self) -> &'static str {
        self.program.shader.kind.name()
    }

    /// In the order of their declarations.
    pub fn parameters(&self) -> Vec<ParameterInfo> {
        ShaderInfo::of(&self.program).parameters
    }

    /// It is compiled again if a job has folders or macros of its own, which would otherwise not reach it.
    pub(super) fn with_options(&self, more: &Options) -> Result<Self> {
        if more.include.is_empty() && more.define.is_empty() {
            return Ok(self.clone());
        }
        let mut options = self.options.clone();
        options.include.splice(..0, more.include.clone());
        options.define.extend(more.define.clone());
        let compiler = Compiler { options };
        match &self.text {
            Some(text) => compiler.compile(text),
            None => compiler.open(&self.path),
        }
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shader")
            .field("name", &self.program.shader.name)
            .finish_non_exhaustive()
    }
}

/// Compiles shaders that need an include path or macros.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Compiler {
    options: Options,
}

impl Compiler {
    /// One with no folders and no macros.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a folder to search for headers and maps, as `-I` does.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.include.push(folder.into());
        self
    }

    /// Defines a macro, as `-D` does.
    pub fn define(mut self, name: &str, value: &str) -> Self {
        self.options.define.push(format!("{name}={value}"));
        self
    }

    /// As [`Shader::compile`].
    pub fn compile(&self, source: &str) -> Result<Shader> {
        let shader = self.accept(compile_text("<shader>", source, &self.options)?, "<shader>")?;
        Ok(Shader {
            path: format!("<memory>/{}.sl", shader.name()).into(),
            text: Some(source.into()),
            ..shader
        })
    }

    /// As [`Shader::open`].
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Shader> {
        let path = path.as_ref();
        let shader = self.accept(compile_file(path, &self.options)?, &path.to_string_lossy())?;
        Ok(Shader {
            path: path.into(),
            ..shader
        })
    }

    fn accept(&self, compilation: Compilation, name: &str) -> Result<Shader> {
        let journal = Journal::new(&Silent);
        let program = accept(compilation, name, &journal)?;
        Ok(Shader {
            program,
            options: self.options.clone(),
            path: PathBuf::new(),
            text: None,
            warnings: plain(&journal.warnings()),
            diagnostics: journal.warnings(),
        })
    }
}

pub(super) fn plain(warnings: &[Diagnostic]) -> Vec<String> {
    warnings.iter().map(ToString::to_string).collect()
}
