//! What a run has to tell the author.

use glam::Vec3;

use super::plan::Plan;
use super::shaders::Shaders;
use crate::batch::Field;
use crate::graph::Site;
use crate::lang::{Diagnostic, Problem, Severity};
use crate::limits;
use crate::simd::Registers;
use crate::sorting::Order;

/// Something that happened at a vertex.
#[derive(Clone, Debug)]
pub struct VertexProblem {
    pub site: Site,
    message: String,
    position: Vec3,
}

impl VertexProblem {
    pub fn at(site: Site, message: String, registers: &Registers, lane: usize) -> Self {
        let position =
            Vec3::from_array([0, 1, 2].map(|axis| registers.lanes(Field::P.register(axis))[lane]));
        Self {
            site,
            message,
            position,
        }
    }

    pub fn diagnostic(&self, severity: Severity, shaders: &Shaders) -> Diagnostic {
        let Vec3 { x, y, z } = self.position;
        let problem = Problem {
            severity,
            ..Problem::error(self.site.span, self.message.clone())
        };
        let help = format!("first seen at the vertex ({x}, {y}, {z})");
        shaders.diagnostic(problem.help(help), self.site)
    }
}

/// Of one batch.
#[derive(Default)]
pub struct Log {
    pub(super) warnings: Vec<VertexProblem>,
    /// The report that each `printf` came from. Most are never shown, so they are worded later.
    pub(super) printed: Vec<u32>,
    pub(super) printed_values: Vec<f32>,
    /// Where a vertex stopped being finite, and whether that is only by way of its neighbours.
    pub(super) non_finite: Option<(VertexProblem, bool)>,
}

/// Of one frame.
#[derive(Debug, Default)]
pub struct Messages {
    pub diagnostics: Vec<Diagnostic>,
    pub printed: Vec<String>,
}

impl Messages {
    pub(super) fn add(&mut self, logs: &[Log], plan: &Plan, shaders: &Shaders) {
        let non_finite = logs
            .iter()
            .filter_map(|log| log.non_finite.as_ref())
            .min_by_key(|found| found.1);
        let mut problems: Vec<_> = logs.iter().flat_map(|log| &log.warnings).collect();
        problems.order_by_key(|problem| problem.site);
        problems.dedup_by_key(|problem| (problem.site.shader, problem.site.span));
        for problem in problems
            .into_iter()
            .take(limits::WARNINGS)
            .chain(non_finite.map(|found| &found.0))
        {
            self.diagnostics
                .push(problem.diagnostic(Severity::Warning, shaders));
        }
        let lines = logs.iter().flat_map(|log| {
            log.printed.iter().scan(0, |used, &number| {
                let report = &plan.reports[number as usize];
                *used += report.values.len();
                Some((report.wording)(
                    &log.printed_values[*used - report.values.len()..*used],
                ))
            })
        });
        self.printed.extend(lines.take(limits::PRINTED_LINES + 1));
        if self.printed.len() > limits::PRINTED_LINES {
            self.printed.truncate(limits::PRINTED_LINES);
            let message = format!(
                "`printf` shows only its first {} lines in a frame",
                limits::PRINTED_LINES
            );
            self.diagnostics
                .push(Diagnostic::unplaced(Severity::Note, message));
        }
    }
}
