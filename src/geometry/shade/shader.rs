//! What geometry needs to know of a shader.

use crate::batch::{FieldSet, Settled};
use crate::error::Result;
use crate::geometry::AttributeKind;
use crate::simd::{Operand, Register, Registers};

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

#[derive(Clone, Debug)]
pub struct Outputs {
    pub settled: Settled<Register>,
    pub extras: Vec<Operand>,
    /// How the extras, in order, are grouped into a mesh's attributes.
    pub attributes: Vec<(String, AttributeKind)>,
    /// Free for use while the fields are filled.
    pub scratch: [Register; 4],
}

pub trait BatchShader: Sync {
    type Worker: Send;
    type Log: Send;

    fn needs(&self) -> &Needs;
    fn outputs(&self) -> &Outputs;
    /// Allocates registers of [`BATCH_LANES`] lanes.
    fn worker(&self) -> Self::Worker;
    fn registers<'a>(&self, worker: &'a mut Self::Worker) -> &'a mut Registers;
    /// Runs over the window, and leaves it, the fields and the attributes as they were.
    fn run(&self, worker: &mut Self::Worker) -> Result<Self::Log>;
}
