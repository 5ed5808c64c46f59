//! Shaders made ready for the batches of one frame.

use std::sync::{Arc, Mutex, OnceLock};

use super::log::Finding;
use super::machine::{Machine, Unobserved};
use super::origin::Tracer;
use super::plan::Plan;
use super::profile::Timer;
use super::specialize::{Residue, displace, shade};
use super::{Conditions, Instance, Log, Look, Messages, Output, Profile};
use crate::batch::{Field, FieldSet, Settled};
use crate::graph::{Node, Purpose, Remark, Site, Step, Values, fuse, prune};
use crate::lang::tree::Program;
use crate::lang::{Diagnostic, Problem, Severity, Sources, with_deep_stack};
use crate::lock::locked;
use crate::simd::{InstructionSet, Operand, Register, Registers};
use crate::{Error, Result, limits};

/// Among the results of a displacement, the flag of a vertex that was not finite.
const NOT_FINITE: usize = 7;

/// The steps before any were fused, which is what the trace of a NaN needs to name a line.
struct Unfused {
    steps: Vec<Step>,
    results: Values,
    inputs: Vec<(Node, Register)>,
    node_count: usize,
    plan: OnceLock<Plan>,
}

pub struct Executable {
    plan: Plan,
    unfused: Unfused,
    /// By the number in a [`Site`].
    programs: Vec<Arc<Program>>,
    remarks: Vec<Remark>,
    outputs: Vec<Output>,
    max_iterations: u64,
    timer: Option<Mutex<Timer>>,
}

impl Executable {
    /// How many of a displacement's results come from `SETTLE`.
    pub const SETTLED: usize = Settled::<Operand>::COUNT;

    /// Its results are those of `SETTLE`, then the components of its outputs.
    pub fn displacement(shader: &Instance, conditions: &Conditions) -> Result<Self> {
        with_deep_stack(|| {
            Self::new(
                displace(shader, conditions),
                vec![shader.program.clone()],
                conditions,
            )
        })?
    }

    /// Its results are `Ci`. With `stored`, it takes the displacement's results in place of the surface at rest.
    pub fn surface(
        displacement: &Instance,
        look: &Look,
        conditions: &Conditions,
        stored: bool,
    ) -> Result<Self> {
        let instances = [displacement, &look.surface]
            .into_iter()
            .chain(look.lights.iter().map(|light| &light.instance));
        let programs = instances.map(|instance| instance.program.clone()).collect();
        with_deep_stack(|| {
            Self::new(
                shade(displacement, look, conditions, stored),
                programs,
                conditions,
            )
        })?
    }

    fn new(residue: Residue, programs: Vec<Arc<Program>>, conditions: &Conditions) -> Result<Self> {
        let Residue {
            mut graph,
            results,
            unsettled,
            outputs,
        } = residue;
        let failure = |site: Site, message: String| {
            Error::in_shader(
                Diagnostic::new(
                    &Problem::error(site.span, message),
                    &programs[site.shader].sources,
                )
                .styled,
            )
        };
        if let Some(error) = graph
            .remarks
            .iter()
            .find(|remark| remark.purpose == Purpose::Error)
        {
            return Err(failure(error.site, error.message.clone()));
        }
        let (mut steps, node_count) = (graph.take_steps(), graph.node_count());
        prune(&mut steps, &results, node_count);
        let unfused = Unfused {
            steps: steps.clone(),
            results: unsettled,
            inputs: graph.inputs,
            node_count,
            plan: OnceLock::new(),
        };
        fuse(&mut steps, &results, node_count);
        let plan = Plan::new(
            &steps,
            &results,
            &unfused.inputs,
            node_count,
            conditions.attribute_components,
        );
        if plan.register_count > limits::LIVE_VALUES {
            let limit = limits::LIVE_VALUES;
            return Err(failure(
                graph.site,
                format!("this shader holds more varying floats at once than the limit of {limit}"),
            ));
        } else if plan.border > limits::DERIVATIVE_DEPTH {
            let limit = limits::DERIVATIVE_DEPTH;
            return Err(failure(
                graph.site,
                format!(
                    "this shader takes derivatives of derivatives past the limit of {limit} deep"
                ),
            ));
        }
        Ok(Self {
            plan,
            unfused,
            programs,
            remarks: graph.remarks,
            outputs,
            max_iterations: conditions.max_iterations,
            timer: None,
        })
    }

    /// Makes it time its lines, which slows it.
    pub fn profiled(self, wanted: bool) -> Self {
        Self {
            timer: wanted.then(Mutex::default),
            ..self
        }
    }

    pub fn fields(&self) -> FieldSet {
        self.plan.fields
    }

    pub fn reads_attribute(&self, component: usize) -> bool {
        self.plan.attributes.get(component) == Some(&true)
    }

    pub fn border(&self) -> usize {
        self.plan.border
    }

    pub fn results(&self) -> &[Operand] {
        &self.plan.results
    }

    pub fn outputs(&self) -> &[Output] {
        &self.outputs
    }

    /// The first register that the shader leaves alone.
    pub fn register_count(&self) -> usize {
        self.plan.register_count
    }

    pub fn registers(&self, spare: usize, lanes: usize) -> Registers {
        Registers::new(
            InstructionSet::chosen(),
            self.plan.register_count + spare,
            lanes,
            &self.plan.constants,
        )
    }

    fn sources(&self, site: Site) -> &Sources {
        &self.programs[site.shader].sources
    }

    /// Runs on the window, whose fields have been filled; `P` and `Real` always.
    pub fn run(&self, registers: &mut Registers) -> Result<Log> {
        let outcome = match &self.timer {
            None => Machine::run(&self.plan, registers, &mut Unobserved, self.max_iterations),
            Some(total) => {
                let mut timer = Timer::default();
                let outcome = Machine::run(&self.plan, registers, &mut timer, self.max_iterations);
                locked(total).add(timer);
                outcome
            }
        };
        let stopped = |found: Finding| {
            Error::in_shader(
                found
                    .diagnostic(Severity::Error, self.sources(found.site))
                    .styled,
            )
        };
        let mut log = outcome.map_err(stopped)?;
        if !self.unfused.results.is_empty() && registers.any(self.plan.results[NOT_FINITE]) {
            log.non_finite = self.trace(registers);
        }
        Ok(log)
    }

    /// Runs the batch again to see where a vertex stopped being finite.
    fn trace(&self, batch: &Registers) -> Option<(Finding, bool)> {
        let real = batch.lanes(Field::Real.register(0));
        let is_lost = |&lane: &usize| {
            real[lane] != 0.0 && batch.get(self.plan.results[NOT_FINITE], lane) != 0.0
        };
        let lost: Vec<_> = (0..real.len()).filter(is_lost).collect();
        let first = *lost.first()?;
        let Unfused {
            steps,
            results,
            inputs,
            node_count,
            plan,
        } = &self.unfused;
        let plan = plan.get_or_init(|| Plan::new(steps, results, inputs, *node_count, 0));
        let mut registers = Registers::new(
            InstructionSet::chosen(),
            plan.register_count,
            real.len(),
            &plan.constants,
        );
        registers.set_window(0..real.len());
        registers.set_row_length(batch.row_length());
        inputs.iter().for_each(|&(_, input)| {
            registers
                .lanes_mut(input)
                .copy_from_slice(batch.lanes(input))
        });
        Machine::run(plan, &mut registers, &mut Unobserved, self.max_iterations).ok()?;
        // A normal is often lost only because a neighbour's position is.
        let has_lost_position = |&lane: &usize| {
            plan.results[..3]
                .iter()
                .any(|&p| !registers.get(p, lane).is_finite())
        };
        let lane = lost
            .iter()
            .copied()
            .find(has_lost_position)
            .unwrap_or(first);
        let mut tracer = Tracer::new(lane, plan.register_count);
        Machine::run(plan, &mut registers, &mut tracer, self.max_iterations).ok()?;
        let Some(origin) = plan
            .results
            .iter()
            .find_map(|&result| tracer.origin(result))
        else {
            let site = Site {
                shader: 0,
                span: self.programs[0].shader.span,
            };
            let message =
                "`P` or `N` ends up too large to be finite, so the vertex stays where it was";
            return Some((Finding::at(site, message.into(), batch, lane), true));
        };
        let made = if origin.value.is_nan() {
            "a NaN"
        } else {
            "an infinity"
        };
        let message = format!(
            "this makes {made}, so `P` or `N` is not finite and the vertex stays where it was"
        );
        Some((
            Finding::at(origin.site, message, batch, lane),
            origin.from_neighbour,
        ))
    }

    /// Adds what the frame has to say, given the logs of its batches in order.
    pub fn tell(&self, logs: &[Log], messages: &mut Messages, profile: &mut Profile) {
        for Remark {
            purpose,
            message,
            site,
        } in &self.remarks
        {
            match purpose {
                Purpose::Print => messages.printed.push(message.clone()),
                _ => messages.diagnostics.push(Diagnostic::new(
                    &Problem::warning(site.span, message),
                    self.sources(*site),
                )),
            }
        }
        messages.add(logs, &self.plan, |site| self.sources(site));
        if let Some(timer) = &self.timer {
            let timer = std::mem::take(&mut *locked(timer));
            profile.add(timer, |site| self.sources(site));
        }
    }
}
