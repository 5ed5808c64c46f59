//! Shaders made ready for the batches of one frame.

use std::sync::{Arc, Mutex, OnceLock};

use super::listing::Listing;
use super::log::VertexProblem;
use super::machine::{Machine, Unobserved};
use super::origin::Rerun;
use super::plan::Plan;
use super::probe::{Readings, Taps};
use super::profile::Timer;
use super::shaders::ShaderSet;
use super::specialize::{Specialized, Walker, displace, image, shade, stay};
use super::{Conditions, Instance, Log, Look, Messages, Output, Probe, Profile};
use crate::evaluator::ShaderFault;
use crate::evaluator::batch::{Field, FieldSet, Settled};
use crate::evaluator::graph::{
    Names, Purpose, Remark, Site, Step, Value, Values, drop_reports, walk,
};
use crate::evaluator::simd::{InstructionSet, Operand, Registers};
use crate::language::tree::Program;
use crate::language::{Problem, Severity, ShaderKind, with_deep_stack};
use crate::support::limits;
use crate::support::lock::locked;
use crate::{Error, Result};

/// Among the results of a displacement, the flag of a vertex that was not finite.
const NOT_FINITE: usize = Executable::SETTLED - 1;

/// How deep a walk may go on the caller's own stack. Few shaders go deeper, and those get a thread with a large one.
const SHALLOW_DEPTH: usize = 64;

pub struct Executable {
    plan: Plan,
    listing: Listing,
    /// `P` and `N` as a displacement left them, which is where the trace of a NaN starts.
    unsettled: Values,
    /// The plan for that trace, which must not be fused if it is to name a line.
    unfused: OnceLock<Plan>,
    attribute_components: usize,
    shaders: Arc<ShaderSet>,
    remarks: Vec<Remark>,
    names: Names,
    outputs: Vec<Output>,
    max_iterations: u64,
    is_opaque: bool,
    needs_surface_at_rest: bool,
    timer: Option<Arc<Mutex<Timer>>>,
    /// Where the taps of a probe leave what they see.
    readings: Option<Readings>,
}

/// What a displacement's new `P` depends on.
pub enum Movement {
    /// It is the old one.
    None,
    /// It moves, and to the same place at any dicing.
    Fixed,
    /// It depends on how far apart the vertices are, as in a shader that fades its detail.
    FollowsTheDicing,
}

impl Executable {
    /// How many of a displacement's results come from `Settle`.
    pub const SETTLED: usize = Settled::<Operand>::COUNT;

    /// How many floats an imager takes and gives: `Ci`, `Oi` and `alpha`.
    pub const PIXEL: usize = 7;

    /// Runs the shaders in turn. Its results are the [`Settled`] floats, then the components of its outputs.
    ///
    /// The stack may be empty, and may end in a surface shader that moves `P`.
    pub fn displacements(stack: &[Instance], conditions: &Conditions) -> Result<Self> {
        if stack.is_empty() {
            return Self::new(stay(conditions), Vec::new(), conditions);
        }
        let instances: Vec<_> = stack.iter().collect();
        Self::specialize(&instances, conditions, &|walker| displace(walker, stack))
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
        Self::specialize(&instances, conditions, &|walker| {
            shade(walker, stack, look, stored)
        })
    }

    /// Takes a pixel's place in `P`, and its `Ci`, `Oi` and `alpha` in the first attribute registers. Its results are
    /// the same three.
    pub fn imager(imager: &Instance, conditions: &Conditions) -> Result<Self> {
        Self::specialize(&[imager], conditions, &|walker| image(walker, imager))
    }

    /// A stack, and the surface on it if there is a `look`, with a tap at all that they do.
    pub fn probe(
        stack: &[Instance],
        look: Option<&Look>,
        conditions: &Conditions,
    ) -> Result<Probe> {
        let instances: Vec<_> = stack
            .iter()
            .chain(look.into_iter().flat_map(Look::instances))
            .collect();
        let first = instances
            .first()
            .ok_or_else(|| Error::new("there is no shader to probe"))?;
        with_deep_stack(|| {
            let mut walker = Walker::new(first, conditions, limits::DEPTH);
            walker.taps = Some(Taps::default());
            let mut specialized = match look {
                Some(look) => shade(walker, stack, look, false),
                None => displace(walker, stack),
            };
            // A probe shows a NaN where it is made, and needs no search for it.
            specialized.unsettled.clear();
            let taps = specialized.taps.take().unwrap_or_default();
            let programs = instances.iter().map(|one| one.program.clone()).collect();
            let mut executable = Self::new(specialized, programs, conditions)?;
            let readings = executable.readings.insert(Readings::default()).clone();
            Ok(Probe {
                executable,
                taps,
                readings,
            })
        })?
    }

    /// `instances` are in the order of their numbers, and there is at least one.
    fn specialize<'a>(
        instances: &[&'a Instance],
        conditions: &'a Conditions,
        walk: &(dyn Fn(Walker<'a>) -> Specialized + Sync),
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
        mut programs: Vec<Arc<Program>>,
        conditions: &Conditions,
    ) -> Result<Self> {
        let Specialized {
            mut graph,
            results,
            unsettled,
            outputs,
            needs_surface_at_rest,
            calls,
            co_shaders,
            ..
        } = specialized;
        programs.extend(co_shaders);
        let displaces = |program: &&Arc<Program>| program.shader.kind == ShaderKind::Displacement;
        let stacked = programs.iter().filter(displaces).count();
        let shaders = Arc::new(ShaderSet { programs, calls });
        let is_error = |remark: &&Remark| remark.purpose == Purpose::Error;
        if let Some(error) = graph.remarks.iter().find(is_error) {
            return Err(shaders.failure(error.site, error.message.clone()));
        }
        let is_opaque = results.get(3..6) == Some(&[Value::ONE; 3]);
        let (site, remarks) = (graph.site, std::mem::take(&mut graph.remarks));
        let names = std::mem::take(&mut graph.names);
        let listing = Listing::of(graph, results).pruned();
        let plan = listing.plan(conditions.attribute_components);
        // A shader takes a level or two, unless it is itself at fault.
        if (limits::DERIVATIVE_DEPTH + 1..=3 * stacked).contains(&plan.border) {
            return Err(Error::new(ShaderFault::StackTooDeep(stacked, plan.border)));
        }
        within_limits(&plan).map_err(|fault| shaders.failure(site, fault.to_string()))?;
        Ok(Self {
            is_opaque,
            needs_surface_at_rest,
            plan,
            listing,
            unsettled,
            unfused: OnceLock::new(),
            attribute_components: conditions.attribute_components,
            shaders,
            remarks,
            names,
            outputs,
            max_iterations: conditions.max_iterations,
            timer: None,
            readings: None,
        })
    }

    /// What must not change when objects share an executable: its messages, its loops and its derivatives' reach.
    pub fn outline(&self) -> impl PartialEq + use<> {
        let mut loops = 0;
        walk(&self.listing.steps, &mut |step| {
            loops += usize::from(matches!(step, Step::Loop(_)));
        });
        let reports = self.plan.reports.len();
        (
            self.remarks.clone(),
            reports,
            loops,
            self.plan.border,
            self.is_opaque,
        )
    }

    pub fn steps(&self) -> &[Step] {
        &self.listing.steps
    }

    pub fn plan_as_text(&self) -> String {
        self.plan.to_string()
    }

    pub fn listing(&self) -> Listing {
        self.listing.clone()
    }

    /// The steps with nothing to tell, and the names of their values.
    pub fn for_export(&self) -> (Listing, Names) {
        let mut listing = self.listing();
        drop_reports(&mut listing.steps);
        (listing, self.names.clone())
    }

    pub fn max_iterations(&self) -> u64 {
        self.max_iterations
    }

    /// An error at a place in its shaders.
    pub fn failure(&self, site: Site, message: String) -> Error {
        self.shaders.failure(site, message)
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
            shaders: self.shaders.clone(),
            remarks: Vec::new(),
            names: Names::default(),
            outputs: self.outputs.clone(),
            timer: self.timer.clone(),
            readings: self.readings.clone(),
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

    /// Of a displacement: the same with the new `P` as its only results, finite or not, and nothing to tell.
    pub fn position_alone(&self) -> Self {
        let mut listing = self.listing();
        listing.results = self.unsettled.iter().take(3).copied().collect();
        drop_reports(&mut listing.steps);
        self.with_listing(listing, false)
    }

    /// Of a displacement.
    pub fn movement(&self) -> Movement {
        let plan = self.position_alone().plan;
        let is_at_rest = |(axis, result): (usize, &Operand)| matches!(result, Operand::Register(own) if *own == Field::P.register(axis));
        if plan.results.iter().enumerate().all(is_at_rest) {
            Movement::None
        } else if plan.fields.contains(Field::Steps) {
            Movement::FollowsTheDicing
        } else {
            Movement::Fixed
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

    pub(super) fn shaders(&self) -> &ShaderSet {
        &self.shaders
    }

    /// Runs on the window, whose fields have been filled; `P` and `Real` always.
    pub fn run(&self, registers: &mut Registers) -> Result<Log> {
        let rounds = self.max_iterations;
        let outcome = match (&self.readings, &self.timer) {
            (None, None) => Machine::run(&self.plan, registers, &mut Unobserved, rounds),
            (Some(readings), _) => {
                Machine::run(&self.plan, registers, &mut readings.clone(), rounds)
            }
            (None, Some(total)) => {
                let mut timer = Timer::default();
                let outcome = Machine::run(&self.plan, registers, &mut timer, rounds);
                locked(total).add(timer);
                outcome
            }
        };
        let stopped = |problem: VertexProblem| {
            Error::diagnosed([problem.diagnostic(Severity::Error, &self.shaders)])
        };
        let mut log = outcome.map_err(stopped)?;
        if !self.unsettled.is_empty() && registers.any(self.plan.results[NOT_FINITE]) {
            log.non_finite = self
                .rerun()
                .origin(registers, self.plan.results[NOT_FINITE]);
        }
        Ok(log)
    }

    fn rerun(&self) -> Rerun<'_> {
        let Listing {
            steps,
            inputs,
            node_count,
            ..
        } = &self.listing;
        let unfused = || Plan::new(steps, &self.unsettled, inputs, *node_count, 0);
        Rerun {
            plan: self.unfused.get_or_init(unfused),
            inputs,
            max_iterations: self.max_iterations,
            shader: self.shaders.programs[0].shader.span,
        }
    }

    /// Adds what the frame has to say, given the logs of its batches in order.
    pub fn tell(&self, logs: &[Log], messages: &mut Messages, profile: &mut Profile) {
        let mut warned = Vec::new();
        for remark in &self.remarks {
            let site = remark.site;
            if remark.purpose == Purpose::Print {
                messages.printed.push(remark.message.clone());
            } else if !warned.contains(&(site.shader, site.span)) {
                warned.push((site.shader, site.span));
                let problem = Problem::warning(site.span, &remark.message);
                let diagnostic = self.shaders.diagnostic(problem, site);
                messages.diagnostics.push(diagnostic);
            }
        }
        messages.add(logs, &self.plan, &self.shaders);
        if let Some(timer) = &self.timer {
            let timer = std::mem::take(&mut *locked(timer));
            profile.add(timer, &self.shaders);
        }
    }
}

fn within_limits(plan: &Plan) -> Result<(), ShaderFault> {
    if plan.register_count > limits::LIVE_VALUES {
        Err(ShaderFault::TooManyValues)
    } else if plan.border > limits::DERIVATIVE_DEPTH {
        Err(ShaderFault::DerivativesTooDeep)
    } else {
        Ok(())
    }
}

fn reads_only_vertices(plan: &Plan, attribute_components: usize) -> bool {
    let kept = [Field::P, Field::N, Field::St, Field::Real, Field::Object];
    let is_kept = |field: &Field| kept.contains(field);
    let mut lost_fields = Field::ALL.into_iter().filter(|field| !is_kept(field));
    let mut of_the_mesh = plan.attributes.iter().take(attribute_components);
    plan.border == 0
        && !lost_fields.any(|field| plan.fields.contains(field))
        && !of_the_mesh.any(|&is_read| is_read)
}
