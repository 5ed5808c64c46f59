//! The compiler's problems, and their fixes.

use gen_lsp_types::{
    CodeAction, CodeActionKind, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity,
    Location, Range, Uri,
};

use super::positions::replacing;
use super::workspace::{Unit, Workspace};
use crate::language::{FileId, Problem, Severity, Span};
use crate::support::limits;

pub fn diagnostics(workspace: &mut Workspace, uri: &Uri) -> Vec<Diagnostic> {
    let Some(unit) = workspace.unit(uri) else {
        return Vec::new();
    };
    let of_compiler = unit.analysis.problems.iter().map(|problem| {
        let severity = match problem.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Note => DiagnosticSeverity::Hint,
        };
        (problem, severity)
    });
    let pedantic = unit.analysis.pedantic.iter();
    let pedantic = pedantic.map(|problem| (problem, DiagnosticSeverity::Information));
    let mut all: Vec<_> = of_compiler.chain(pedantic).collect();
    all.sort_by_key(|(_, severity)| u32::from(*severity));
    let shown = all.into_iter().take(limits::DIAGNOSTICS);
    shown
        .map(|(problem, severity)| diagnostic(&unit, problem, severity))
        .collect()
}

/// A problem in a header is shown at the `#include` that leads to it.
fn diagnostic(unit: &Unit, problem: &Problem, severity: DiagnosticSeverity) -> Diagnostic {
    let sources = &unit.analysis.sources;
    let place = sources.outermost(problem.span);
    let mut includes = std::iter::successors(Some(place), |at| sources.file(at.file).included_at);
    let shown_at = includes
        .find(|at| at.file == FileId::MAIN)
        .unwrap_or_default();
    let mut message = problem.message.clone();
    if place.file != FileId::MAIN {
        let file = &sources.file(place.file).name;
        message = format!("{file}:{}: {message}", sources.position(place).0);
    }
    if let Some(help) = &problem.help {
        message += &format!("\n{help}");
    }
    let origin = (problem.span != shown_at).then(|| (problem.span, "it is here".to_owned()));
    let related = |(span, message): &(Span, String)| {
        Some(DiagnosticRelatedInformation {
            location: unit.location(*span)?,
            message: message.clone(),
        })
    };
    let places = origin.iter().chain(&problem.related);
    Diagnostic {
        range: unit.range(shown_at),
        severity: Some(severity),
        source: Some("rumple".into()),
        message: message.into(),
        related_information: Some(places.filter_map(related).collect()),
        ..Diagnostic::default()
    }
}

/// For the problems on the lines that are `asked` about.
pub fn fixes(workspace: &mut Workspace, uri: &Uri, asked: Range) -> Option<Vec<CodeAction>> {
    let unit = workspace.unit(uri)?;
    let fix = |problem: &Problem| {
        let text = problem.fix.as_ref()?;
        let range = unit.range(problem.span);
        let is_written_here = problem.span.file == FileId::MAIN && problem.span.via.is_none();
        let is_asked = range.start.line <= asked.end.line && asked.start.line <= range.end.line;
        if !is_written_here || !is_asked {
            return None;
        }
        Some(CodeAction {
            title: format!("Write `{text}`"),
            kind: Some(CodeActionKind::QuickFix),
            edit: Some(replacing([Location::new(uri.clone(), range)], text)),
            ..CodeAction::default()
        })
    };
    let problems = unit.analysis.problems.iter().chain(&unit.analysis.pedantic);
    Some(problems.filter_map(fix).collect())
}
