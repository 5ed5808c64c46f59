//! What a shader offers to those who use it.

use std::path::Path;

use serde::Serialize;

use super::{Journal, Silent, accept, compile_file};
use crate::Result;
use crate::evaluator::builtins::shaders;
use crate::language::Options;
use crate::language::tree::{Program, ShaderParameter, Storage};

pub use shaders::names as built_in_shaders;

/// The text of a built-in shader or header.
pub fn built_in_source(name: &str) -> Option<&'static str> {
    shaders::find(name).or_else(|| shaders::find(&format!("{name}.sl")))
}

#[derive(Debug, Serialize)]
pub struct ShaderInfo {
    pub name: String,
    pub kind: &'static str,
    pub comment: Option<String>,
    pub parameters: Vec<ParameterInfo>,
}

impl ShaderInfo {
    pub fn read(path: &Path, options: &Options) -> Result<Self> {
        let program = accept(
            compile_file(path, options)?,
            &path.to_string_lossy(),
            &Journal::new(&Silent),
        )?;
        Ok(Self::of(&program))
    }

    pub fn of(program: &Program) -> Self {
        let shader = &program.shader;
        Self {
            name: shader.name.clone(),
            kind: shader.kind.name(),
            comment: program.sources.comment_above(shader.span),
            parameters: parameters(program),
        }
    }
}

/// One parameter of a shader.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ParameterInfo {
    /// As the shader spells it.
    pub name: String,
    /// Such as `float` or `point[3]`.
    #[serde(rename = "type")]
    pub ty: String,
    /// Whether the shader gives it a value for each vertex.
    pub output: bool,
    /// Whether it may differ between vertices.
    pub varying: bool,
    /// As it is written.
    pub default: Option<String>,
    /// The one beside it or above it.
    pub comment: Option<String>,
}

fn parameters(program: &Program) -> Vec<ParameterInfo> {
    let written = |span| {
        program
            .sources
            .text(program.sources.outermost(span))
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let describe = |parameter: &ShaderParameter| {
        let variable = program.variable(parameter.declaration.variable);
        let length = parameter
            .declaration
            .length
            .as_ref()
            .map(|length| format!("{}[{}]", variable.ty.base.name(), written(length.span)));
        ParameterInfo {
            name: variable.name.clone(),
            ty: length.unwrap_or_else(|| variable.ty.to_string()),
            output: parameter.output,
            varying: variable.storage == Storage::Varying,
            default: parameter.default.map(written),
            comment: program
                .sources
                .comment_of_parameter(variable.span, program.shader.span),
        }
    };
    program.shader.parameters.iter().map(describe).collect()
}
