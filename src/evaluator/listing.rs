//! The steps of an executable before they are planned.

use super::plan::Plan;
use crate::evaluator::graph::{Graph, Node, Step, Value, fuse, prune};
use crate::evaluator::simd::Register;

/// The steps that are needed, before any are fused.
#[derive(Clone)]
pub struct Listing {
    pub steps: Vec<Step>,
    pub results: Vec<Value>,
    pub inputs: Vec<(Node, Register)>,
    pub node_count: usize,
}

impl Listing {
    pub fn of(mut graph: Graph, results: Vec<Value>) -> Self {
        Self {
            steps: graph.take_steps(),
            node_count: graph.node_count(),
            results,
            inputs: graph.inputs,
        }
    }

    pub fn pruned(mut self) -> Self {
        prune(&mut self.steps, &self.results, self.node_count);
        self
    }

    pub(super) fn plan(&self, attribute_components: usize) -> Plan {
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
