//! A variable that is to be shown, whether or not it is an output.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::evaluator::ShaderFault;
use crate::language::tree::{Program, Variable, VariableId};
use crate::language::{FileId, Global, ShaderKind, Span, Type};
use crate::support::files;
use crate::support::words::choices;

/// The value is the last that the variable takes, or the last that it has on a line. It is NaN at the vertices that
/// never get there.
#[derive(Clone)]
pub struct Watch {
    /// As the user wrote it.
    pub label: String,
    pub program: Arc<Program>,
    name: String,
    scope: Watched,
}

#[derive(Clone)]
enum Watched {
    Variable(VariableId),
    /// Any variable of the name, within these bytes.
    Line(FileId, Range<u32>),
}

impl Watch {
    /// Reads `NAME`, `NAME:LINE` or `NAME:FILE:LINE`. `programs` are an object's displacements, then its surface.
    ///
    /// A `FILE` that leads to a file from `folder` means that one, and no other of its name.
    /// `others` are what else could have been meant, for a message.
    pub fn find(
        text: &str,
        programs: &[Arc<Program>],
        folder: &Path,
        others: &[&str],
    ) -> Result<Self, ShaderFault> {
        let (name, place) = text.split_once(':').unwrap_or((text, ""));
        let found = match place {
            "" => anywhere(name, programs, others)?,
            _ => on_a_line(name, place, programs, folder)?,
        };
        Ok(Self {
            label: text.into(),
            program: found.0.clone(),
            name: name.into(),
            scope: found.1,
        })
    }

    /// Whether it belongs to a displacement, which then has it as an output. Otherwise it replaces `Ci`.
    pub fn is_of_displacement(&self) -> bool {
        self.program.shader.kind == ShaderKind::Displacement
    }

    /// The global that it is, unless it is tied to a line.
    pub(super) fn global(&self) -> Option<VariableId> {
        match self.scope {
            Watched::Variable(id) if id.index() < Global::ALL.len() => Some(id),
            _ => None,
        }
    }

    /// Whether this use of a variable of its program is one to keep the value of.
    pub(super) fn sees(&self, id: VariableId, at: Span, is_assigned: bool) -> bool {
        match &self.scope {
            Watched::Variable(own) => is_assigned && id == *own,
            Watched::Line(file, bytes) => {
                let variable = self.program.variable(id);
                let mut places = self.program.sources.chain(at);
                variable.name == self.name
                    && can_be_shown(variable)
                    && places.any(|at| at.file == *file && bytes.contains(&at.start))
            }
        }
    }
}

fn can_be_shown(variable: &Variable) -> bool {
    variable.ty == Type::FLOAT || variable.ty.is_triple()
}

/// The variables that the author declared, those of the shader's own file last.
fn declared(program: &Program) -> Vec<(VariableId, &Variable)> {
    let file = |variable: &Variable| program.sources.outermost(variable.span).file;
    let all = (0..).map(VariableId).zip(&program.variables);
    let mut own: Vec<_> = all.skip(Global::ALL.len()).collect();
    own.retain(|(_, variable)| !program.sources.is_of_a_builtin(file(variable)));
    own.sort_by_key(|(_, variable)| file(variable) == FileId::MAIN);
    own
}

type Found<'a> = Result<(&'a Arc<Program>, Watched), ShaderFault>;

/// The last of them first.
fn of_kind(programs: &[Arc<Program>], kind: ShaderKind) -> impl Iterator<Item = &Arc<Program>> {
    programs
        .iter()
        .rev()
        .filter(move |one| one.shader.kind == kind)
}

fn as_global(global: Global, programs: &[Arc<Program>]) -> Found<'_> {
    let kind = match global {
        Global::Ci | Global::Oi | Global::I | Global::E => ShaderKind::Surface,
        _ => ShaderKind::Displacement,
    };
    let suitable = of_kind(programs, kind).next().or(programs.last());
    let program = suitable.ok_or(ShaderFault::NoShader)?;
    // A variable of the shader's own file hides the global; one in some header does not.
    let hiding = declared(program).into_iter().rfind(|(_, variable)| {
        variable.name == global.name()
            && variable.span.file == FileId::MAIN
            && variable.span > program.shader.span
    });
    let id = match hiding {
        Some((id, variable)) if can_be_shown(variable) => id,
        _ => global.into(),
    };
    Ok((program, Watched::Variable(id)))
}

fn anywhere<'a>(name: &str, programs: &'a [Arc<Program>], others: &[&str]) -> Found<'a> {
    if let Some(&global) = Global::ALL.iter().find(|global| global.name() == name) {
        return as_global(global, programs);
    }
    let displacements = of_kind(programs, ShaderKind::Displacement);
    for program in displacements.chain(of_kind(programs, ShaderKind::Surface)) {
        let mut variables = declared(program).into_iter();
        let Some((id, variable)) = variables.rfind(|(_, variable)| variable.name == name) else {
            continue;
        };
        return match can_be_shown(variable) {
            true => Ok((program, Watched::Variable(id))),
            false => Err(ShaderFault::CannotBeShown(name.into(), variable.ty)),
        };
    }
    Err(no_such_variable(name, programs, others))
}

fn no_such_variable(name: &str, programs: &[Arc<Program>], others: &[&str]) -> ShaderFault {
    let variables = programs.iter().flat_map(|program| declared(program));
    let in_main_files = variables.filter(|(_, variable)| variable.span.file == FileId::MAIN);
    let mut known: Vec<_> = in_main_files.map(|(_, variable)| &*variable.name).collect();
    known.sort();
    known.dedup();
    let known = others.iter().copied().chain(known);
    let hint = match name {
        // `bake` has a `height`.
        "height" => "; `displacement` is the distance moved".into(),
        _ => choices(name, known),
    };
    let name = name.into();
    ShaderFault::NoSuchVariable { name, hint }
}

fn on_a_line<'a>(
    name: &str,
    place: &str,
    programs: &'a [Arc<Program>],
    folder: &Path,
) -> Found<'a> {
    let (file_name, line) = place.rsplit_once(':').unwrap_or(("", place));
    let number: usize = line
        .parse()
        .map_err(|_| ShaderFault::NoLineNumber(line.into()))?;
    let exact = Some(files::resolved(&folder.join(file_name))).filter(|path| path.is_file());
    for program in programs {
        let sources = &program.sources;
        let file = match file_name {
            "" => Some(FileId::MAIN),
            _ if exact.is_some() => sources
                .authors_files()
                .find(|&id| sources.file(id).path.as_deref().map(files::resolved) == exact),
            _ => sources.find(file_name),
        };
        let Some(line) = file.and_then(|file| sources.line(file, number)) else {
            continue;
        };
        let is_in_a_word = |character: char| character.is_alphanumeric() || character == '_';
        let code = sources.text(line).split("//").next().unwrap_or_default();
        let mut words = code.split(|character| !is_in_a_word(character));
        let mut variables = program.variables.iter();
        if words.any(|word| word == name)
            && variables.any(|one| one.name == name && can_be_shown(one))
        {
            return Ok((program, Watched::Line(line.file, line.start..line.end)));
        }
    }
    let (name, place) = (name.into(), place.into());
    Err(ShaderFault::NotOnLine { name, place })
}
