//! The two ways to run a shader over a diced mesh.

use std::sync::Arc;
use std::time::Instant;

use bytemuck::Pod;
use glam::Vec3;

use super::BatchShader;
use super::health::{Health, find_folds};
use super::run::{Shaded, shade};
use super::weld::{Channel, Sharing};
use crate::batch::{Cancel, Field};
use crate::error::{Error, Result};
use crate::geometry::{Attribute, Diced, Mesh};
use crate::simd::{Operand, Register};

pub struct Displaced {
    pub mesh: Mesh,
    /// The signed distance that each vertex moved.
    pub heights: Vec<f32>,
    /// Whether each vertex touches a folded micropolygon.
    pub folded: Vec<bool>,
    /// Whether the shader's result at each vertex was not finite, so that it stayed at rest.
    pub non_finite: Vec<bool>,
    pub health: Health,
    /// Filling the fields and running the shader, as wall time.
    pub shade_seconds: f64,
    pub weld_seconds: f64,
}

impl Diced {
    /// `progress` is told how many more vertices are finished. The logs come in an order that is always the same,
    /// and an error is the first in that order.
    pub fn displace<S: BatchShader>(
        &self,
        shader: &S,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<(Displaced, Vec<S::Log>)> {
        self.displace_until(shader, progress, &Cancel::default())
    }

    /// Like [`Self::displace`], but fails at the first batch after `cancel` is cancelled.
    pub fn displace_until<S: BatchShader>(
        &self,
        shader: &S,
        progress: &(dyn Fn(usize) + Sync),
        cancel: &Cancel,
    ) -> Result<(Displaced, Vec<S::Log>)> {
        let (started, outputs) = (Instant::now(), shader.outputs());
        let channel = |registers: &[Register], sharing| Channel {
            operands: registers.iter().copied().map(Operand::Register).collect(),
            sharing,
        };
        let mut channels = vec![
            channel(&outputs.settled.position, Sharing::All),
            channel(&outputs.settled.normal, Sharing::Smooth),
            channel(&[outputs.settled.height], Sharing::All),
            channel(&[outputs.settled.not_finite], Sharing::All),
            channel(&[0, 1].map(|axis| Field::St.register(axis)), Sharing::None),
        ];
        let mut extras = &outputs.extras[..];
        for (name, kind) in &outputs.attributes {
            let operands = extras
                .split_off(..kind.width())
                .ok_or_else(|| Error::new(format!("`{name}` has no value")))?;
            channels.push(Channel {
                operands: operands.to_vec(),
                sharing: Sharing::None,
            });
        }

        let undiced = self.layout.is_undiced();
        if !undiced {
            channels.push(channel(
                &[0, 1, 2].map(|axis| Field::P.register(axis)),
                Sharing::All,
            ));
        }

        let mut shaded = shade(self, shader, &channels, progress, cancel)?;
        let rest: Option<Vec<Vec3>> = shaded.values.pop_if(|_| !undiced).map(regroup);
        let mut values = shaded.values.into_iter();
        let [positions, normals, heights, failures, st] =
            std::array::from_fn(|_| values.next().unwrap_or_default());
        let attributes = outputs.attributes.iter().zip(values);
        let attributes = attributes.map(|((name, kind), values)| Attribute {
            name: name.clone(),
            kind: *kind,
            values,
        });
        let mut mesh = Mesh {
            topology: Arc::clone(&self.topology),
            positions: regroup(positions),
            normals: regroup(normals),
            st: regroup(st),
            attributes: attributes.collect(),
        };
        for normal in &mut mesh.normals[..self.layout.shared_count()] {
            *normal = normal.normalize_or(Vec3::Y);
        }

        let non_finite: Vec<_> = failures.iter().map(|&share| share > 0.0).collect();
        drop(failures);
        let control = &self.layout.mesh;
        let (folded, folded_count) = match rest {
            Some(rest) => find_folds(&mesh, self, |vertex| rest[vertex as usize]),
            None => find_folds(&mesh, self, |wedge| {
                control.points[control.wedges[wedge as usize].point as usize]
            }),
        };
        let health = Health::new(&mesh.topology, &heights, &non_finite, folded_count);
        let (shade_seconds, weld_seconds) = (
            shaded.seconds,
            started.elapsed().as_secs_f64() - shaded.seconds,
        );
        Ok((
            Displaced {
                mesh,
                heights,
                folded,
                non_finite,
                health,
                shade_seconds,
                weld_seconds,
            },
            shaded.logs,
        ))
    }

    /// Runs a shader over the same grids, and returns each of its extras at each vertex.
    pub fn sample<S: BatchShader>(&self, shader: &S) -> Result<Shaded<S::Log>> {
        self.sample_until(shader, &Cancel::default())
    }

    /// Like [`Self::sample`], but fails at the first batch after `cancel` is cancelled.
    pub fn sample_until<S: BatchShader>(
        &self,
        shader: &S,
        cancel: &Cancel,
    ) -> Result<Shaded<S::Log>> {
        let extras = shader.outputs().extras.iter();
        let channels: Vec<_> = extras
            .map(|&extra| Channel {
                operands: vec![extra],
                sharing: Sharing::None,
            })
            .collect();
        shade(self, shader, &channels, &|_| (), cancel)
    }
}

/// Floats as vectors, in place if the allocation allows.
fn regroup<T: Pod>(floats: Vec<f32>) -> Vec<T> {
    bytemuck::try_cast_vec(floats)
        .unwrap_or_else(|(_, floats)| bytemuck::pod_collect_to_vec(&floats))
}
