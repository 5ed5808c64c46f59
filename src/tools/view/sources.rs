//! The text of the shaders, and the variables in it that can be painted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::flags::relative;
use super::slots::Slot;
use crate::language::tree::{Expression, Kind, Program, Statement, VariableId};
use crate::language::{FileId, Global, Input, Span, Type};
use crate::pipeline::Shader;
use crate::support::files;

#[derive(Clone, Default, Serialize)]
pub struct SourceFile {
    /// As messages and the probe have it.
    name: String,
    /// What `show` calls it: its path from the shot's folder.
    label: String,
    text: String,
    /// The line, from 1, and the name.
    paintable: BTreeSet<(usize, String)>,
}

/// The shaders' own files first, and then their headers.
pub fn source_files(shaders: &[(Slot, Shader)], folder: &Path) -> Vec<SourceFile> {
    let mut seen = FxHashSet::default();
    let mut all: Vec<(bool, SourceFile)> = Vec::new();
    for (slot, shader) in shaders {
        let program = &*shader.program;
        if !seen.insert(std::ptr::from_ref(program)) {
            continue;
        }
        // The variables of a light are never watched.
        let mut mentions = slot.object().map(|_| mentions(program)).unwrap_or_default();
        for id in program.sources.authors_files() {
            let file = source_file(
                program,
                id,
                mentions.remove(&id).unwrap_or_default(),
                folder,
            );
            match all.iter_mut().find(|(_, known)| known.name == file.name) {
                Some((_, known)) => known.paintable.extend(file.paintable),
                None => all.push((id != FileId::MAIN, file)),
            }
        }
    }
    all.sort_by_key(|(is_header, _)| *is_header);
    all.into_iter().map(|(_, file)| file).collect()
}

fn source_file(
    program: &Program,
    id: FileId,
    mentions: Vec<(u32, &str)>,
    folder: &Path,
) -> SourceFile {
    let file = program.sources.file(id);
    let ends: Vec<_> = file
        .text
        .match_indices('\n')
        .map(|(at, _)| at as u32)
        .collect();
    let on_its_line =
        |(at, name): (u32, &str)| (ends.partition_point(|&end| end < at) + 1, name.into());
    let label = file
        .path
        .as_ref()
        .map(|path| relative(path, folder).display().to_string());
    SourceFile {
        name: file.name.clone(),
        label: label.unwrap_or_else(|| file.name.clone()),
        text: file.text.clone(),
        paintable: mentions.into_iter().map(on_its_line).collect(),
    }
}

/// The sources among `inputs` as they are now, for when they do not compile.
pub fn sources_on_disk(inputs: &BTreeSet<PathBuf>) -> Vec<SourceFile> {
    let is_source = |path: &&PathBuf| ["sl", "h", "slh", "inc"].contains(&&*files::extension(path));
    let read = inputs
        .iter()
        .filter(is_source)
        .filter_map(|path| Input::read(path).ok());
    read.map(|Input { name, text, .. }| SourceFile {
        label: name.clone(),
        name,
        text,
        ..SourceFile::default()
    })
    .collect()
}

/// For each file, the bytes at which a float or a triple is declared or used, with its name.
fn mentions(program: &Program) -> FxHashMap<FileId, Vec<(u32, &str)>> {
    let declared = (0..).map(VariableId).zip(&program.variables);
    let declared = declared.skip(Global::ALL.len());
    let mut all: Vec<(VariableId, Span)> = declared.map(|(id, one)| (id, one.span)).collect();
    let mut expressions = expressions_of(program);
    while let Some(expression) = expressions.pop() {
        match &expression.kind {
            Kind::Variable(id) => all.push((*id, expression.span)),
            Kind::Number(_) | Kind::Text(_) | Kind::Target => {}
            Kind::Convert(one) | Kind::Member(one, ..) | Kind::Negate(one) => expressions.push(one),
            Kind::Index(a, b) | Kind::Binary(_, a, b) => expressions.extend([&**a, b]),
            Kind::Assign { target, value, .. } => expressions.extend([&**target, value]),
            Kind::Choose(three) => expressions.extend(&**three),
            Kind::Compose(parts) | Kind::Send { parts, .. } => expressions.extend(parts),
            Kind::Call { arguments, .. } => expressions.extend(arguments),
        }
    }
    let mut by_file = FxHashMap::<_, Vec<_>>::default();
    for (id, span) in all {
        let variable = program.variable(id);
        if variable.ty == Type::FLOAT || variable.ty.is_triple() {
            by_file
                .entry(span.file)
                .or_default()
                .push((span.start, &*variable.name));
        }
    }
    by_file
}

/// Those that its statements hold directly.
fn expressions_of(program: &Program) -> Vec<&Expression> {
    let functions = program.functions.iter().map(|function| &function.body);
    let mut statements: Vec<_> = functions.chain([&program.shader.body]).flatten().collect();
    let mut expressions = Vec::new();
    while let Some(statement) = statements.pop() {
        match statement {
            Statement::Declare(declaration) => expressions.extend(&declaration.value),
            Statement::Evaluate(expression) => expressions.push(expression),
            Statement::Block(body) => statements.extend(body),
            Statement::If {
                condition,
                then,
                otherwise,
            } => {
                expressions.push(condition);
                statements.extend(then.iter().chain(otherwise));
            }
            Statement::Loop(looped) => {
                expressions.push(&looped.condition);
                statements.extend(looped.body.iter().chain(&looped.step));
            }
            Statement::Lighting(lighting) => {
                expressions.extend(
                    lighting
                        .position
                        .iter()
                        .chain(lighting.cone.iter().flatten()),
                );
                statements.extend(&lighting.body);
            }
            Statement::Jump { .. } | Statement::Return | Statement::Mark(_) => {}
        }
    }
    expressions
}

/// What `NAME:FILE:LINE` or `NAME:LINE` has become, if its line has moved. It is empty if the line has gone.
pub fn followed_variable(
    show: &str,
    before: &[SourceFile],
    after: &[SourceFile],
) -> Option<String> {
    let (rest, line) = show.rsplit_once(':')?;
    let (name, label) = rest.split_once(':').unwrap_or((rest, ""));
    let line: usize = line.parse().ok()?;
    let has_it = |file: &SourceFile, line| file.paintable.contains(&(line, name.into()));
    let fitting = || before.iter().filter(|file| has_it(file, line));
    let old = fitting().find(|file| file.label == label);
    let old = old.or_else(|| fitting().find(|file| Path::new(&file.name).ends_with(label)))?;
    let new = after.iter().find(|file| file.name == old.name)?;

    let [old_lines, new_lines] =
        [old, new].map(|file| Vec::from_iter(file.text.lines().map(str::trim)));
    let edits = capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines);
    let edit = edits
        .iter()
        .find(|edit| edit.old_range().contains(&(line - 1)))?;
    let (tag, was, is) = edit.as_tag_tuple();
    let expected = is.start + (line - 1 - was.start);
    // A line that was moved far is a deletion to the diff, and is known by its text.
    let is_it = |&at: &usize| match tag {
        DiffTag::Equal => at == expected,
        _ => is.contains(&at) || new_lines[at] == old_lines[line - 1],
    };
    let candidates = (0..new_lines.len())
        .filter(is_it)
        .filter(|at| has_it(new, at + 1));
    let likeness = |&at: &usize| strsim::levenshtein(new_lines[at], old_lines[line - 1]);
    match candidates.min_by_key(|at| (likeness(at), at.abs_diff(expected))) {
        Some(at) => (at + 1 != line).then(|| format!("{rest}:{}", at + 1)),
        None => Some(String::new()),
    }
}
