//! Joins the evaluator to what feeds it: the grids of a diced mesh, or plain lists of points.

use std::ops::Range;

use glam::{Affine3A, Mat4, Vec3};
use rayon::prelude::*;

use super::bindings::Bindings;
use crate::Result;
use crate::batch::{Field, Settled};
use crate::eval::{Executable, Log};
use crate::geometry::{AttributeKind, BATCH_LANES, BatchShader, Needs, Outputs};
use crate::lang::Base;
use crate::simd::{Operand, Register, Registers};

pub struct OnGrids<'a> {
    executable: &'a Executable,
    needs: Needs,
    outputs: Outputs,
    /// From where the mesh was diced to where it is in this frame.
    motion: Option<Affine3A>,
}

impl<'a> OnGrids<'a> {
    const SCRATCH: usize = 4;

    /// The first `settled` results are those of a displacement.
    pub fn new(
        executable: &'a Executable,
        settled: usize,
        bindings: &Bindings,
        motion: Mat4,
    ) -> Self {
        let (settled, extras) = executable.results().split_at(settled);
        let kind = |base: Base| match base {
            Base::Float => AttributeKind::Float,
            Base::Color => AttributeKind::Color,
            _ => AttributeKind::Triple,
        };
        let outputs = Outputs {
            settled: Settled::from_array(std::array::from_fn(|index| match settled.get(index) {
                Some(Operand::Register(register)) => *register,
                _ => Field::Real.register(0),
            })),
            extras: extras.to_vec(),
            attributes: executable
                .outputs()
                .iter()
                .map(|output| (output.name.clone(), kind(output.base)))
                .collect(),
            scratch: std::array::from_fn(|index| {
                Register((executable.register_count() + index) as u32)
            }),
        };
        let attributes = bindings.needed(|component| executable.reads_attribute(component));
        let needs = Needs {
            fields: executable.fields(),
            attributes,
            border: executable.border(),
            ..Default::default()
        };
        Self {
            executable,
            needs,
            outputs,
            motion: (motion != Mat4::IDENTITY).then(|| Affine3A::from_mat4(motion)),
        }
    }

    fn place(&self, motion: Affine3A, registers: &mut Registers) {
        let for_normals = motion.matrix3.inverse().transpose();
        let always = [Field::P, Field::N].into_iter();
        for field in always.chain(
            [Field::Ng, Field::DPdu, Field::DPdv]
                .into_iter()
                .filter(|&field| self.needs.fields.contains(field)),
        ) {
            let axes = [0, 1, 2].map(|axis| field.register(axis));
            for lane in 0..registers.window().len() {
                let value = Vec3::from_array(axes.map(|axis| registers.lanes(axis)[lane]));
                let moved = match field {
                    Field::P => motion.transform_point3(value),
                    Field::N | Field::Ng => (for_normals * value).normalize_or(value),
                    _ => motion.transform_vector3(value),
                };
                axes.into_iter()
                    .zip(moved.to_array())
                    .for_each(|(axis, moved)| registers.lanes_mut(axis)[lane] = moved);
            }
        }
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
        self.executable.registers(Self::SCRATCH, BATCH_LANES)
    }

    fn registers<'a>(&self, worker: &'a mut Registers) -> &'a mut Registers {
        worker
    }

    fn run(&self, registers: &mut Registers) -> Result<Log> {
        if let Some(motion) = self.motion {
            self.place(motion, registers);
        }
        self.executable.run(registers)
    }
}

/// Points in a batch. With no neighbours to hold, one strip of the evaluator is enough.
const POINTS: usize = 512;

/// Runs a surface shader that takes no derivatives on `count` points, whose fields `fill` writes, and gives `Ci`.
pub fn on_points(
    executable: &Executable,
    count: usize,
    fill: impl Fn(Range<usize>, &mut Registers) + Sync,
) -> Result<(Vec<Vec3>, Vec<Log>)> {
    let mut colors = vec![Vec3::ZERO; count];
    let run = |registers: &mut Registers, (batch, colors): (usize, &mut [Vec3])| {
        registers.set_window(0..colors.len());
        fill(batch * POINTS..batch * POINTS + colors.len(), registers);
        let (real, padding) = registers
            .lanes_mut(Field::Real.register(0))
            .split_at_mut(colors.len());
        real.fill(1.0);
        padding.fill(0.0);
        let log = executable.run(registers)?;
        for (axis, &result) in executable.results().iter().enumerate() {
            colors
                .iter_mut()
                .enumerate()
                .for_each(|(lane, color)| color[axis] = registers.get(result, lane));
        }
        Ok(log)
    };
    let batches = colors.par_chunks_mut(POINTS).enumerate().with_min_len(16);
    let logs: Vec<Result<Log>> = batches
        .map_init(|| executable.registers(0, POINTS), run)
        .collect();
    Ok((colors, logs.into_iter().collect::<Result<_>>()?))
}

/// Writes the first lanes of consecutive registers.
pub fn spread<const N: usize>(
    registers: &mut Registers,
    first: Register,
    values: impl Iterator<Item = [f32; N]> + Clone,
) {
    for component in 0..N {
        let lanes = registers.lanes_mut(Register(first.0 + component as u32));
        lanes
            .iter_mut()
            .zip(values.clone())
            .for_each(|(lane, value)| *lane = value[component]);
    }
}
