//! Finding and compiling shaders, and setting their parameters.

use std::path::Path;
use std::sync::Arc;

use super::track::Moment;
use super::{Parameters, Session, Shot, Track};
use crate::builtins::{shaders, table};
use crate::error::{choices, closest};
use crate::eval::Setting;
use crate::lang::tree::Program;
use crate::lang::{Base, Compilation, Input, Options, Severity, ShaderKind, Type, compile};
use crate::{Error, Result, limits};

/// A file, or the name of a built-in shader.
pub fn compile_file(path: &Path, options: &Options) -> Result<Compilation> {
    let name = path.to_string_lossy();
    match shaders::find(&format!("{name}.sl")) {
        Some(text) if !path.is_file() => compile_text(&format!("<{name}>"), text, options),
        _ => {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let input =
                Input::read(path).map_err(|error| match closest(&stem, shaders::names()) {
                    Some(near) if !path.exists() => Error::new(format!(
                        "{error}; did you mean the built-in shader `{near}`?"
                    )),
                    _ => error,
                })?;
            compile(&input, options, table())
        }
    }
}

pub fn compile_text(name: &str, text: &str, options: &Options) -> Result<Compilation> {
    compile(
        &Input {
            name: name.into(),
            text: text.into(),
            path: None,
        },
        options,
        table(),
    )
}

impl Session<'_> {
    /// Tells the warnings. The errors are the failure.
    pub fn accept(&self, compilation: Compilation, name: &str) -> Result<Arc<Program>> {
        self.add_inputs(compilation.files);
        let (errors, others): (Vec<_>, _) = compilation
            .diagnostics
            .into_iter()
            .partition(|diagnostic| diagnostic.severity == Severity::Error);
        if compilation.program.is_none() && errors.is_empty() {
            return Err(Error::in_shader(
                Error::new(format!("{name}: there is no shader in this file")).styled(),
            ));
        }
        others
            .into_iter()
            .for_each(|diagnostic| self.tell(diagnostic));
        let rendered: Vec<_> = errors.into_iter().map(|error| error.styled).collect();
        compilation
            .program
            .map(Arc::new)
            .ok_or_else(|| Error::in_shader(rendered.join("\n\n")))
    }

    pub fn load(&self, path: &Path, shot: &Shot, kinds: &[ShaderKind]) -> Result<Arc<Program>> {
        self.add_inputs([path.to_owned()]);
        let program = self.accept(
            compile_file(path, &shot.options())?,
            &path.to_string_lossy(),
        )?;
        if !kinds.contains(&program.shader.kind) {
            let (found, wanted) = (program.shader.kind.name(), kinds[0].name());
            return Err(Error::in_file(
                path,
                format!("this is a {found} shader, and a {wanted} shader is wanted here"),
            ));
        }
        Ok(program)
    }

    /// A shader that is part of the program's own workings.
    pub(super) fn internal(&self, text: &str) -> Result<Arc<Program>> {
        self.accept(
            compile_text("<rumple>", text, &Options::default())?,
            "<rumple>",
        )
    }
}

/// For each of the program's parameters, what `given` says at this moment.
pub(super) fn settings(
    program: &Program,
    given: &Parameters,
    shot: &Shot,
    moment: Moment,
) -> Result<Vec<Option<Setting>>> {
    let variables: Vec<_> = program
        .shader
        .parameters
        .iter()
        .map(|one| program.variable(one.declaration.variable))
        .collect();
    let mut settings = vec![None; variables.len()];
    for (key, track) in given {
        let (name, shader) = (key.get_ref(), &program.shader.name);
        let Some(index) = variables
            .iter()
            .rposition(|variable| variable.name == *name)
        else {
            let known = choices(
                name,
                variables.iter().map(|variable| variable.name.as_str()),
            );
            return Err(shot.error(
                Some(key),
                format!("the shader `{shader}` has no parameter `{name}`{known}"),
            ));
        };
        let ty = variables[index].ty;
        let unfit = |cause| {
            shot.error(
                Some(key),
                format!("the parameter `{name}` is a {ty}: {cause}"),
            )
        };
        settings[index] = Some(setting(track, ty, moment).map_err(unfit)?);
    }
    Ok(settings)
}

pub(super) fn setting(track: &Track, ty: Type, moment: Moment) -> Result<Setting, String> {
    let width = ty.base.width();
    let fits = |count: usize| match count {
        _ if count > limits::ARRAY_LENGTH * width => Err(format!(
            "it is past the limit of {} elements",
            limits::ARRAY_LENGTH
        )),
        _ if ty.array && !count.is_multiple_of(width) => Err(format!(
            "it takes {width} numbers for each element, and {count} are given"
        )),
        _ if !ty.array && count != width => Err(format!(
            "it takes {width} value{}, not {count}",
            if width == 1 { "" } else { "s" }
        )),
        _ => Ok(()),
    };
    if ty.base == Base::String {
        let texts = track.texts(moment, ty.array)?;
        return fits(texts.len()).map(|()| Setting::Texts(texts));
    }
    let numbers = match track.numbers(moment)?[..] {
        [one] if !ty.array => (0..width)
            .map(|k| {
                if ty.base != Base::Matrix || k % 5 == 0 {
                    one
                } else {
                    0.0
                }
            })
            .collect(),
        ref all => all.to_vec(),
    };
    fits(numbers.len()).map(|()| Setting::Numbers(numbers))
}
