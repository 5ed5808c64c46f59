//! The driver: preprocess, parse, check.

use std::path::{Path, PathBuf};

use super::check::check;
use super::parse::parse;
use super::preprocess::preprocess;
use super::tree::Program;
use super::{Diagnostic, Library, Options, Problem, Sources, Span, Unsaved};
use crate::{Error, Result, files, limits};

pub const MOST_DIAGNOSTICS: usize = 50;

/// The text of a shader or header, and what to call it.
pub struct Input {
    pub name: String,
    pub text: String,
    pub path: Option<PathBuf>,
}

impl Input {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::text(&files::read(path, limits::SOURCE_BYTES)?).into_owned();
        Ok(Self {
            name: path.display().to_string(),
            text,
            path: Some(path.to_owned()),
        })
    }
}

pub struct Compilation {
    /// `None` after an error, and for a file with no shader in it.
    pub program: Option<Program>,
    pub diagnostics: Vec<Diagnostic>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
}

pub fn compile(input: &Input, options: &Options, library: &dyn Library) -> Result<Compilation> {
    with_deep_stack(|| {
        let mut sources = Sources::default();
        let mut problems = Vec::new();
        let main = sources.add(input.name.clone(), &input.text, input.path.clone(), None);
        let checked = preprocess(
            main,
            options,
            library,
            &Unsaved::default(),
            &mut sources,
            &mut problems,
        )
        .and_then(|tokens| {
            parse(&tokens, &sources)
                .map_err(|found| problems.extend(found))
                .ok()
        })
        .map(|items| check(&items, library, &mut sources, &mut problems, None));
        let failed = problems.iter().any(Problem::is_error);
        let is_header = files::extension(Path::new(&input.name)) != "sl";
        if !failed && !is_header && checked.as_ref().is_some_and(Option::is_none) {
            problems.push(Problem::warning(
                Span {
                    file: main,
                    ..Span::default()
                },
                "there is no shader in this file",
            ));
        }
        if problems.len() > MOST_DIAGNOSTICS {
            problems.sort_by_key(|problem| problem.severity as u8);
        }
        Compilation {
            diagnostics: problems
                .iter()
                .take(MOST_DIAGNOSTICS)
                .map(|problem| Diagnostic::new(problem, &sources))
                .collect(),
            files: sources.paths().cloned().collect(),
            program: checked
                .flatten()
                .filter(|_| !failed)
                .map(|program| Program { sources, ..program }),
        }
    })
}

/// Runs `work` on a stack that holds the deepest tree within the limits. Only the part that is used takes memory.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(128 << 20)
            .spawn_scoped(scope, work);
        let thread =
            thread.map_err(|cause| Error::new(format!("cannot start a thread: {cause}")))?;
        Ok(thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
