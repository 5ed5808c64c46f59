//! Joins the evaluator to the batches of a diced mesh.

use glam::{Mat4, Vec3};

use super::instances::Posed;
use crate::Result;
use crate::evaluator::batch::{Field, Motion, Pass, Settled};
use crate::evaluator::simd::{Operand, Register, Registers};
use crate::evaluator::{Executable, Listing, Log, by_chain_rule, in_passes};
use crate::geometry::{AttributeKind, BATCH_LANES, BatchShader, Needs, Outputs};
use crate::language::Base;
use crate::pipeline::prepare::bindings::Bindings;

/// An executable, as the geometry runs it.
pub struct OnGrids<'a> {
    whole: &'a Executable,
    /// What runs in its place: a pass of it, or its form for loose points.
    rewritten: Option<Executable>,
    /// How many of its results are those of a displacement.
    settled: usize,
    needs: Needs,
    outputs: Outputs,
    motion: Option<Motion>,
    /// If not, every derivative is a centred difference on a grid.
    may_be_rewritten: bool,
}

impl<'a> OnGrids<'a> {
    const SCRATCH: usize = 4;

    /// The first `settled` results are those of a displacement. It takes its derivatives as suits the mesh.
    pub fn posed(posed: Posed, executable: &'a Executable, settled: usize) -> Result<Self> {
        Ok(Self {
            may_be_rewritten: true,
            ..Self::new(executable, settled, &posed.object.bindings, posed.motion()?)
        })
    }

    /// Like [`Self::posed`], but it takes all its derivatives on grids.
    pub fn new(
        executable: &'a Executable,
        settled: usize,
        bindings: &Bindings,
        motion: Mat4,
    ) -> Self {
        let attributes = bindings.needed(|component| executable.reads_attribute(component));
        Self {
            whole: executable,
            rewritten: None,
            settled,
            needs: needs(executable, attributes),
            outputs: outputs(executable, settled),
            motion: Motion::new(motion),
            may_be_rewritten: false,
        }
    }

    /// Whether one of the two can run in place of both, on the same batches.
    pub fn is_like(&self, other: &Self) -> bool {
        std::ptr::eq(self.whole, other.whole)
            && self.needs.attributes == other.needs.attributes
            && self.motion == other.motion
    }

    fn executable(&self) -> &Executable {
        self.rewritten.as_ref().unwrap_or(self.whole)
    }

    fn with_executable(
        &self,
        executable: Executable,
        settled: usize,
        motion: Option<Motion>,
    ) -> Self {
        Self {
            whole: self.whole,
            settled,
            needs: needs(&executable, self.needs.attributes.clone()),
            outputs: outputs(&executable, settled),
            rewritten: Some(executable),
            motion,
            may_be_rewritten: false,
        }
    }

    fn listing(&self) -> Option<Listing> {
        self.may_be_rewritten.then(|| self.whole.listing())
    }

    fn move_fields(&self, motion: Motion, registers: &mut Registers) {
        for field in Motion::FIELDS {
            if !self.needs.includes(field) {
                continue;
            }
            let axes = [0, 1, 2].map(|axis| field.register(axis));
            for lane in 0..registers.window().len() {
                let value = Vec3::from_array(axes.map(|axis| registers.lanes(axis)[lane]));
                for (axis, moved) in axes.into_iter().zip(motion.apply(field, value).to_array()) {
                    registers.lanes_mut(axis)[lane] = moved;
                }
            }
        }
    }
}

fn needs(executable: &Executable, attributes: Vec<usize>) -> Needs {
    Needs {
        fields: executable.fields(),
        attributes,
        border: executable.border(),
    }
}

fn outputs(executable: &Executable, settled: usize) -> Outputs {
    let (settled, extras) = executable.results().split_at(settled);
    let kind = |base: Base| match base {
        Base::Float => AttributeKind::Float,
        Base::Color => AttributeKind::Color,
        _ => AttributeKind::Triple,
    };
    let attributes = executable.outputs().iter();
    Outputs {
        settled: Settled::from_array(std::array::from_fn(|index| match settled.get(index) {
            Some(Operand::Register(register)) => *register,
            _ => Field::Real.register(0),
        })),
        extras: extras.to_vec(),
        attributes: attributes
            .map(|output| (output.name.clone(), kind(output.base)))
            .collect(),
        scratch: std::array::from_fn(|index| {
            Register((executable.register_count() + index) as u32)
        }),
    }
}

impl BatchShader for OnGrids<'_> {
    type Worker = Registers;
    type Log = Log;

    fn needs(&self) -> &Needs {
        &self.needs
    }

    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn worker(&self) -> Registers {
        self.executable().registers(Self::SCRATCH, BATCH_LANES)
    }

    fn registers<'a>(&self, worker: &'a mut Registers) -> &'a mut Registers {
        worker
    }

    fn run(&self, registers: &mut Registers) -> Result<Log> {
        if let Some(motion) = self.motion {
            self.move_fields(motion, registers);
        }
        self.executable().run(registers)
    }

    fn motion(&self) -> Option<Motion> {
        self.motion
    }

    fn passes(&self) -> Option<Vec<(Pass, Self)>> {
        let passes = in_passes(self.listing()?)?;
        let last = passes.len() - 1;
        let runnable = passes
            .into_iter()
            .enumerate()
            .map(|(number, (pass, listing))| {
                let executable = self.whole.with_listing(listing, false);
                let settled = if number == last { self.settled } else { 0 };
                (pass, self.with_executable(executable, settled, None))
            });
        Some(runnable.collect())
    }

    fn for_loose_points(&self, reach: f32) -> Option<Self> {
        let moved = |point| {
            self.motion
                .map_or(point, |motion| motion.apply(Field::P, point))
        };
        let reach = reach + moved(Vec3::ZERO).abs().max_element();
        let executable = self.whole.with_listing(
            by_chain_rule(self.listing()?, self.needs.border, reach)?,
            true,
        );
        Some(self.with_executable(executable, self.settled, self.motion))
    }
}
