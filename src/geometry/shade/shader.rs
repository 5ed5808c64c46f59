//! What geometry needs to know of a shader.

use crate::evaluator::batch::{Field, FieldSet, Motion, Pass, Settled};
use crate::evaluator::simd::{Operand, Register, Registers};
use crate::geometry::AttributeKind;
use crate::support::error::Result;

/// The most lanes in a window.
pub const BATCH_LANES: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Needs {
    /// `P`, `N`, `St` and `Real` are filled whether or not they are here.
    pub fields: FieldSet,
    /// Indices into the mesh's attributes. Their components fill the attribute registers in this order.
    pub attributes: Vec<usize>,
    /// Rings of lanes round each grid: the depth of the shader's derivatives.
    pub border: usize,
}

impl Needs {
    /// Whether a field is to be filled.
    pub fn includes(&self, field: Field) -> bool {
        matches!(field, Field::P | Field::N | Field::St | Field::Real)
            || self.fields.contains(field)
    }
}

#[derive(Clone, Debug)]
pub struct Outputs {
    pub settled: Settled<Register>,
    pub extras: Vec<Operand>,
    /// How the extras, in order, are grouped into a mesh's attributes.
    pub attributes: Vec<(String, AttributeKind)>,
    /// Free for use while the fields are filled.
    pub scratch: [Register; 4],
}

pub trait BatchShader: Send + Sync + Sized {
    type Worker: Send;
    type Log: Send + Sync;

    fn needs(&self) -> &Needs;
    fn outputs(&self) -> &Outputs;
    /// Allocates registers of [`BATCH_LANES`] lanes.
    fn worker(&self) -> Self::Worker;
    fn registers<'a>(&self, worker: &'a mut Self::Worker) -> &'a mut Registers;
    /// Runs over the window, and leaves it, the fields and the attributes as they were.
    fn run(&self, worker: &mut Self::Worker) -> Result<Self::Log>;

    /// How `run` moves the fields first, if it does.
    fn motion(&self) -> Option<Motion> {
        None
    }

    /// The same shader in passes, for a dense mesh. They do not move their fields. Each but the last gives what it
    /// stores as its extras. Nothing if it must run on grids.
    fn passes(&self) -> Option<Vec<(Pass, Self)>> {
        None
    }

    /// A form for loose points, no coordinate of which is past `reach`.
    /// Nothing if it does as it is.
    fn for_loose_points(&self, _reach: f32) -> Option<Self> {
        None
    }
}
