//! Shaders made ready for the batches of one frame.

use std::sync::{Arc, Mutex, OnceLock};

use super::log::Finding;
use super::machine::{Machine, Unobserved};
use super::origin::Tracer;
use super::plan::Plan;
use super::profile::Timer;
use super::specialize::{Specialized, Walker, displace, image, shade, stay};
use super::{Conditions, Instance, Log, Look, Messages, Output, Profile};
use crate::batch::{Field, FieldSet, Settled};
use crate::graph::{Node, Purpose, Remark, Site, Step, Value, Values, fuse, prune};
use crate::lang::tree::Program;
use crate::lang::{Diagnostic, Problem, Severity, Sources, with_deep_stack};
use crate::lock::locked;
use crate::simd::{InstructionSet, Operand, Register, Registers};
use crate::{Error, Result, limits};

/// Among the results of a displacement, the flag of a vertex that was not finite.
const NOT_FINITE: usize = 7;

/// How deep a walk may go on the caller's own stack. Few shaders go deeper, and those get a thread with a large one.
const SHALLOW_DEPTH: usize = 64;

/// The steps that are needed, before any are fused.
#[derive(Clone)]
pub struct Listing {
    pub steps: Vec<Step>,
    pub results: Vec<Value>,
    pub inputs: Vec<(Node, Register)>,
    pub node_count: usize,
}

impl Listing {
    fn pruned(mut self) -> Self {
        prune(&mut self.steps, &self.results, self.node_count);
        self
    }

    fn plan(&self, attribute_components: usize) -> Plan {
        let mut steps = self.steps.clone();
        fuse(&mut steps, &self.results, self.node_count);
        let Self {
            results,
            inputs,
            node_count,
            ..
        } = self;
        Plan::new(&steps, results, inputs, *node_count, attribute_components)
    }
}

pub struct Executable {
    plan: Plan,
    listing: Listing,
    /// `P` and `N` as a displacement left them, which is where the trace of a NaN starts.
    unsettled: Values,
    /// The plan for that trace, which must not be fused if it is to name a line.
    unfused: OnceLock<Plan>,
    attribute_components: usize,
    /// By the number in a [`Site`].
    programs: Vec<Arc<Program>>,
    remarks: Vec<Remark>,
    outputs: Vec<Output>,
    max_iterations: u64,
    is_opaque: bool,
    needs_surface_at_rest: bool,
    timer: Option<Arc<Mutex<Timer>>>,
}

impl Executable {
    /// How many of a displacement's results come from `SETTLE`.
    pub const SETTLED: usize = Settled::<Operand>::COUNT;

    /// How many floats an imager takes and gives: `Ci`, `Oi` and `alpha`.
    pub const PIXEL: usize = 7;

    /// A stack of one.
    pub fn displacement(shader: &Instance, conditions: &Conditions) -> Result<Self> {
        Self::displacements(std::slice::from_ref(shader), conditions)
    }

    /// Runs the shaders in turn. Its results are the [`Settled`] floats, then the components of its outputs.
    ///
    /// The stack may be empty, and may end in a surface shader that moves `P`.
    pub fn displacements(stack: &[Instance], conditions: &Conditions) -> Result<Self> {
        if stack.is_empty() {
            return Self::new(stay(conditions), Vec::new(), conditions);
        }
        let instances: Vec<_> = stack.iter().collect();
        Self::specialize(&instances, conditions, |walker| displace(walker, stack))
    }

    /// Its results are `Ci`. With `stored`, it takes the displacement's results in place of the surface at rest.
    pub fn surface(
        displacement: &Instance,
        look: &Look,
        conditions: &Conditions,
        stored: bool,
    ) -> Result<Self> {
        let stack = std::slice::from_ref(displacement);
        let mut executable = Self::surfaces(stack, look, conditions, stored)?;
        executable.plan.results.truncate(3);
        Ok(executable)
    }

    /// Its results are `Ci`, then `Oi`. With `stored`, it takes the stack's results in place of the surface at rest,
    /// if [`runs_on_points`](Self::runs_on_points) then says that it can.
    pub fn surfaces(
        stack: &[Instance],
        look: &Look,
        conditions: &Conditions,
        stored: bool,
    ) -> Result<Self> {
        let instances: Vec<_> = stack.iter().chain(look.instances()).collect();
        Self::specialize(&instances, conditions, |walker| {
            shade(walker, stack, look, stored)
        })
    }

    /// Takes a pixel's place in `P`, and its `Ci`, `Oi` and `alpha` in the first attribute registers. Its results are
    /// the same three.
    pub fn imager(imager: &Instance, conditions: &Conditions) -> Result<Self> {
        Self::specialize(&[imager], conditions, |walker| image(walker, imager))
    }

    /// `instances` are in the order of their numbers, and there is at least one.
    fn specialize<'a>(
        instances: &[&'a Instance],
        conditions: &'a Conditions,
        walk: impl Fn(Walker<'a>) -> Specialized + Sync,
    ) -> Result<Self> {
        let programs = || instances.iter().map(|one| one.program.clone()).collect();
        let to_depth = |depth| walk(Walker::new(instances[0], conditions, depth));
        let shallow = to_depth(SHALLOW_DEPTH);
        if !shallow.too_deep {
            return Self::new(shallow, programs(), conditions);
        }
        drop(shallow);
        with_deep_stack(|| Self::new(to_depth(limits::DEPTH), programs(), conditions))?
    }

    fn new(
        specialized: Specialized,
        programs: Vec<Arc<Program>>,
        conditions: &Conditions,
    ) -> Result<Self> {
        let Specialized {
            mut graph,
            results,
            unsettled,
            outputs,
            needs_surface_at_rest,
            ..
        } = specialized;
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
        let is_opaque = results.get(3..6) == Some(&[Value::ONE; 3]);
        let listing = Listing {
            steps: graph.take_steps(),
            node_count: graph.node_count(),
            results,
            inputs: graph.inputs,
        }
        .pruned();
        let plan = listing.plan(conditions.attribute_components);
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
            is_opaque,
            needs_surface_at_rest,
            plan,
            listing,
            unsettled,
            unfused: OnceLock::new(),
            attribute_components: conditions.attribute_components,
            programs,
            remarks: graph.remarks,
            outputs,
            max_iterations: conditions.max_iterations,
            timer: None,
        })
    }

    pub fn listing(&self) -> Listing {
        self.listing.clone()
    }

    /// The same shaders with other steps. It traces a NaN only if it is `traced`, and its logs are for `self` to tell.
    pub fn with_listing(&self, listing: Listing, traced: bool) -> Self {
        let listing = listing.pruned();
        Self {
            plan: listing.plan(self.attribute_components),
            listing,
            unsettled: if traced {
                self.unsettled.clone()
            } else {
                Values::new()
            },
            unfused: OnceLock::new(),
            programs: self.programs.clone(),
            remarks: Vec::new(),
            outputs: self.outputs.clone(),
            timer: self.timer.clone(),
            ..*self
        }
    }

    /// Of a surface: the same with `Oi` as its only results, and nothing to tell.
    pub fn opacity_alone(&self) -> Self {
        let mut listing = self.listing();
        listing.results.drain(..3);
        drop_reports(&mut listing.steps);
        self.with_listing(listing, false)
    }

    /// Makes it time its lines, which slows it.
    pub fn profiled(self, wanted: bool) -> Self {
        Self {
            timer: wanted.then(Arc::default),
            ..self
        }
    }

    /// Of a surface: whether `Oi` is 1 at every vertex.
    pub fn is_opaque(&self) -> bool {
        self.is_opaque
    }

    /// Of a surface on a stored displacement: whether all that it reads is kept in the displaced mesh. That is `P`,
    /// `N`, `St` and the outputs.
    pub fn runs_on_points(&self) -> bool {
        !self.needs_surface_at_rest && reads_only_vertices(&self.plan, self.attribute_components)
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
        if !self.unsettled.is_empty() && registers.any(self.plan.results[NOT_FINITE]) {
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
        let Listing {
            steps,
            inputs,
            node_count,
            ..
        } = &self.listing;
        let unfused = || Plan::new(steps, &self.unsettled, inputs, *node_count, 0);
        let plan = self.unfused.get_or_init(unfused);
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
                span: self.programs[0].shader.span,
                ..Site::default()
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

fn reads_only_vertices(plan: &Plan, attribute_components: usize) -> bool {
    let is_kept = |field: &Field| matches!(field, Field::P | Field::N | Field::St | Field::Real);
    let mut lost_fields = Field::ALL.into_iter().filter(|field| !is_kept(field));
    let mut of_the_mesh = plan.attributes.iter().take(attribute_components);
    plan.border == 0
        && !lost_fields.any(|field| plan.fields.contains(field))
        && !of_the_mesh.any(|&is_read| is_read)
}

fn drop_reports(steps: &mut Vec<Step>) {
    steps.retain(|step| !matches!(step, Step::Report(_)));
    for step in steps {
        match step {
            Step::Guard(_, steps) => drop_reports(steps),
            Step::Loop(repeated) => drop_reports(&mut repeated.steps),
            Step::Op(_) | Step::Report(_) => {}
        }
    }
}
