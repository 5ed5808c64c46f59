//! `rumple check`.

use std::path::PathBuf;

use clap::Args;
use rayon::prelude::*;

use super::command::Verdict;
use super::flags::Preprocessor;
use super::terminal::{print_json, say};
use crate::Result;
use crate::lang::{Diagnostic, Severity};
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
    /// Print the diagnostics as a JSON array, on standard output
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let options = arguments.preprocessor.options();
    let compiled: Vec<_> = arguments
        .files
        .par_iter()
        .map(|file| compile_file(file, &options).map(|done| done.diagnostics))
        .collect();
    let (mut diagnostics, mut unreadable) = (Vec::new(), Vec::new());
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
    let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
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
        errors == 0 && (warnings == 0 || !arguments.strict),
    ))
}
