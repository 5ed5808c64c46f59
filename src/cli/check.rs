//! `rumple check`.

use std::path::{Path, PathBuf};

use clap::Args;
use rayon::prelude::*;

use super::command::Verdict;
use super::flags::Preprocessor;
use super::terminal::{print_json, say};
use crate::Result;
use crate::builtins::table;
use crate::lang::{Diagnostic, MOST_DIAGNOSTICS, Options, Severity, pedantic, with_deep_stack};
use crate::pipeline::compile_file;
use crate::words::counted;

#[derive(Args)]
pub struct Arguments {
    /// Shaders of any kind, and headers
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    preprocessor: Preprocessor,
    /// Fail on any warning
    #[arg(long)]
    strict: bool,
    /// Also look for mistakes that compile, and fail on any warning
    #[arg(long)]
    pedantic: bool,
    /// Print the diagnostics as a JSON array, on standard output
    #[arg(long)]
    json: bool,
}

fn diagnose(file: &Path, options: &Options, is_pedantic: bool) -> Result<Vec<Diagnostic>> {
    let mut compiled = compile_file(file, options)?;
    if let Some(program) = compiled.program.as_ref().filter(|_| is_pedantic) {
        let problems = with_deep_stack(|| pedantic(program, table()))?;
        let shown = problems.iter().take(MOST_DIAGNOSTICS);
        compiled
            .diagnostics
            .extend(shown.map(|problem| Diagnostic::new(problem, &program.sources)));
    }
    Ok(compiled.diagnostics)
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let options = arguments.preprocessor.options();
    let compiled: Vec<_> = arguments
        .files
        .par_iter()
        .map(|file| diagnose(file, &options, arguments.pedantic))
        .collect();
    let mut diagnostics = Vec::new();
    let mut unreadable = Vec::new();
    for (file, outcome) in arguments.files.iter().zip(compiled) {
        diagnostics.extend(outcome.unwrap_or_else(|error| {
            unreadable.push(file);
            vec![Diagnostic {
                file: file.display().to_string(),
                ..Diagnostic::unplaced(Severity::Error, error.to_string())
            }]
        }));
    }
    let count = |severity| {
        diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == severity)
            .count()
    };
    let [errors, warnings] = [Severity::Error, Severity::Warning].map(count);
    if arguments.json {
        print_json(&diagnostics);
    } else {
        diagnostics
            .iter()
            .for_each(|diagnostic| say(format!("{}\n", diagnostic.styled)));
        let files = counted(arguments.files.len(), "file", "files");
        say(format!(
            "{files}: {}, {}",
            counted(errors, "error", "errors"),
            counted(warnings, "warning", "warnings")
        ));
    }
    if !unreadable.is_empty() {
        return Err(crate::Error::new(format!(
            "{} could not be read",
            counted(unreadable.len(), "file", "files")
        )));
    }
    Ok(Verdict::of(
        errors == 0 && (warnings == 0 || !(arguments.strict || arguments.pedantic)),
    ))
}
