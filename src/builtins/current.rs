//! Between the world, where the pipeline works, and `"current"` space, where a shader does.
//!
//! They are one space unless [`Surroundings::world_to_current`] is set, and then these functions add no steps.

use glam::{DMat3, DMat4};

use super::Surroundings;
use crate::graph::{Graph, Triple, Value};
use crate::lang::Base;
use crate::simd::arithmetic::NORMALIZE;

/// A point, vector or normal through a matrix without perspective.
pub fn transformed(graph: &mut Graph, matrix: DMat4, kind: Base, value: Triple) -> Triple {
    let linear = match kind {
        Base::Normal => DMat3::from_mat4(matrix).inverse().transpose(),
        _ => DMat3::from_mat4(matrix),
    };
    let weight_of_shift = Value::from(f32::from(kind == Base::Point));
    std::array::from_fn(|axis| {
        let row = linear.row(axis).as_vec3().to_array().map(Value::from);
        let shift = (Value::from(matrix.w_axis[axis] as f32), weight_of_shift);
        graph.sum_of_products(value.into_iter().zip(row).chain([shift]))
    })
}

impl Surroundings {
    /// A unit normal stays one.
    pub fn world_to_current(&self, graph: &mut Graph, kind: Base, value: Triple) -> Triple {
        let Some(matrix) = self.world_to_current else {
            return value;
        };
        let moved = transformed(graph, matrix, kind, value);
        if kind != Base::Normal {
            return moved;
        }
        let unit = graph.ops(&NORMALIZE, &moved);
        [unit[0], unit[1], unit[2]]
    }

    /// Where `start` ends up, if it went from `before` to `after` in the current space.
    ///
    /// Only the offset is converted, so a vertex that a shader leaves alone takes no rounding from the round trip.
    pub fn moved_in_world(
        &self,
        graph: &mut Graph,
        start: Triple,
        before: Triple,
        after: Triple,
    ) -> Triple {
        let Some(matrix) = self.world_to_current else {
            return after;
        };
        if before == after {
            return start;
        }
        let offset = [0, 1, 2].map(|axis| graph.sub(after[axis], before[axis]));
        let offset = transformed(graph, matrix.inverse(), Base::Vector, offset);
        [0, 1, 2].map(|axis| graph.add(start[axis], offset[axis]))
    }

    /// At any length.
    pub fn normal_in_world(&self, graph: &mut Graph, normal: Triple) -> Triple {
        match self.world_to_current {
            Some(matrix) => transformed(graph, matrix.inverse(), Base::Normal, normal),
            None => normal,
        }
    }

    /// Whether the current space has the other handedness than the world.
    pub fn is_mirrored(&self) -> bool {
        self.world_to_current
            .is_some_and(|matrix| matrix.determinant() < 0.0)
    }
}
