//! Small meshes for tests.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::geometry::{Mesh, Topology};

/// `cells` by `cells` quads, placed by their `s` and `t`. Vertices that land on one place become twins.
pub fn grid(cells: u32, place: impl Fn(Vec2) -> Vec3) -> Mesh {
    let side = cells + 1;
    let st: Vec<_> = (0..side * side)
        .map(|k| Vec2::new((k % side) as f32, (k / side) as f32) / cells as f32)
        .collect();
    let positions: Vec<_> = st.iter().map(|&st| place(st)).collect();
    let mut first_at = std::collections::BTreeMap::new();
    let leader = |(position, vertex): (&Vec3, u32)| {
        *first_at
            .entry((*position + 0.0).to_array().map(f32::to_bits))
            .or_insert(vertex)
    };
    let leaders = positions.iter().zip(0..).map(leader).collect();
    let quad = |k: u32| {
        let corner = k / cells * side + k % cells;
        [
            [corner, corner + 1, corner + side + 1],
            [corner, corner + side + 1, corner + side],
        ]
    };
    let triangles = (0..cells * cells).flat_map(quad).collect();
    Mesh {
        topology: Arc::new(Topology { triangles, leaders }),
        normals: vec![Vec3::Y; positions.len()].into(),
        positions: positions.into(),
        st: st.into(),
        ..Default::default()
    }
}

/// From -1 to 1 in X and Z, facing up.
pub fn sheet(cells: u32) -> Mesh {
    grid(cells, |st| {
        Vec3::new(2.0 * st.x - 1.0, 0.0, 1.0 - 2.0 * st.y)
    })
}

/// Closed, with a seam each way.
pub fn torus(cells: u32) -> Mesh {
    grid(cells, |st| {
        let [(sin_s, cos_s), (sin_t, cos_t)] = st
            .fract()
            .to_array()
            .map(|turn| libm::sincosf(turn * std::f32::consts::TAU));
        let radius = 1.0 + 0.4 * cos_t;
        Vec3::new(radius * sin_s, 0.4 * sin_t, radius * cos_s)
    })
}
