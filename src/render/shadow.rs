//! Shadow maps that spend their texels on what the camera sees.
//!
//! The vertices in view are grouped by their distance from the camera and, for a point light, by the side of the light
//! that they are on. Each group gets a depth map that just holds it.

use fearless_simd::dispatch;
use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::camera::view_axes;
use super::depth_map::{Block, DepthMap, LightView};
use super::tile::greater;
use super::{Camera, Projection, Shape, Sides};
use crate::simd::{InstructionSet, LANES};

/// One range of distances ends at most this many times as far away as it starts, until there are `RANGES`.
const RANGE_RATIO: f32 = 4.0;
const RANGES: usize = 5;
const SIDES: usize = 6;
const FEWEST_TEXELS: usize = 512 * 512;
/// Vertices in one parallel job.
const JOB: usize = 1 << 14;

#[derive(Clone, Copy, Debug)]
pub enum ShadowLight {
    Distant { towards_scene: Vec3 },
    Point { from: Vec3 },
}

pub struct ShadowMap {
    /// Nearest to the camera first.
    layers: Vec<DepthMap>,
}

/// Vertices that share a depth map, and the rectangle that holds them as the light sees them.
#[derive(Clone, Copy)]
struct Group {
    low: Vec2,
    high: Vec2,
    vertices: usize,
}

impl Group {
    const EMPTY: Self = Self {
        low: Vec2::MAX,
        high: Vec2::MIN,
        vertices: 0,
    };

    fn add(&mut self, place: Vec2) {
        if place.is_finite() {
            self.low = self.low.min(place);
            self.high = self.high.max(place);
            self.vertices += 1;
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            vertices: self.vertices + other.vertices,
        }
    }
}

impl ShadowMap {
    /// `opacities` has those of each translucent shape's vertices, at the shape's index. Both sides of a triangle cast a
    /// shadow, and loose points cast none.
    pub fn new(
        light: ShadowLight,
        camera: &Camera,
        shapes: &[Shape],
        opacities: &[Vec<Vec3>],
    ) -> Self {
        let is_caster = |shape: &Shape<'_>| !shape.triangles.is_empty();
        let casters: Vec<_> = shapes
            .iter()
            .map(|shape| match is_caster(shape) {
                true => Shape {
                    sides: Sides::Both,
                    ..*shape
                },
                false => Shape::default(),
            })
            .collect();
        let groups = match shapes.iter().any(is_caster) {
            true => groups_in_view(light, camera, shapes),
            false => Vec::new(),
        };
        let pixels = (camera.size[0] as f32 * camera.size[1] as f32).clamp(65_536.0, 4e6);
        let most_texels = pixels * (4.0 / groups.len() as f32).min(1.5);
        let layer = |&(view, group): &(LightView, Group)| {
            // Shadows are looked up at vertices, so an edge that is sharper than their spacing comes out jagged.
            let texels = most_texels.min(group.vertices.max(FEWEST_TEXELS) as f32);
            let mut map = DepthMap::new(view, [group.low, group.high], texels);
            map.draw(&casters, opacities);
            map
        };
        Self {
            layers: groups.iter().map(layer).collect(),
        }
    }

    /// The share of the light that reaches each of some points of the surface; 1 outside the map.
    pub fn visibilities(&self, positions: [&Block; 3], normals: [&Block; 3]) -> Block {
        let mut shares = [None; LANES];
        for layer in &self.layers {
            let lookups = dispatch!(InstructionSet::chosen().level, simd => layer.lookups(simd, positions, normals));
            for (lane, share) in shares
                .iter_mut()
                .enumerate()
                .filter(|(_, share)| share.is_none())
            {
                *share = layer.filtered(Vec3::new(
                    lookups[0][lane],
                    lookups[1][lane],
                    lookups[2][lane],
                ));
            }
            if shares.iter().all(Option::is_some) {
                break;
            }
        }
        shares.map(|share| share.unwrap_or(1.0))
    }

    #[cfg(test)]
    pub fn visibility(&self, position: Vec3, normal: Vec3) -> f32 {
        let [positions, normals] =
            [position, normal].map(|triple| triple.to_array().map(|value| [value; LANES]));
        self.visibilities(positions.each_ref(), normals.each_ref())[0]
    }
}

/// The groups that have any vertices, nearest to the camera first, each with its view from the light.
fn groups_in_view(
    light: ShadowLight,
    camera: &Camera,
    shapes: &[Shape],
) -> Vec<(LightView, Group)> {
    let jobs: Vec<&[Vec3]> = shapes
        .iter()
        .flat_map(|shape| shape.positions.chunks(JOB))
        .collect();
    let depth_if_seen = camera.depths_in_view(1.2);
    let widen = |[a, b]: [f32; 2], [c, d]: [f32; 2]| [lesser(a, c), greater(b, d)];
    let depths = jobs.par_iter().map(|positions| {
        let depths = positions.iter().filter_map(|&at| depth_if_seen(at));
        depths.fold([f32::MAX, 0.0], |range, depth| widen(range, [depth; 2]))
    });
    let [nearest, farthest] = depths.reduce(|| [f32::MAX, 0.0], widen);
    if nearest > farthest {
        return Vec::new();
    }
    let range_ends = match camera.projection {
        Projection::Perspective => range_ends(nearest, farthest),
        Projection::Orthographic => Vec::new(),
    };
    let views = light_views(light, camera, (nearest + farthest) / 2.0);

    let empty = || [Group::EMPTY; RANGES * SIDES];
    let add_job = |mut groups: [Group; RANGES * SIDES], positions: &&[Vec3]| {
        for &position in *positions {
            let Some(depth) = depth_if_seen(position) else {
                continue;
            };
            let range = range_ends.iter().filter(|&&end| depth > end).count();
            let side = side_of(&views, position);
            let place = views[side].project(views[side].local(position));
            groups[range * SIDES + side].add(place.truncate());
        }
        groups
    };
    let union =
        |a: [Group; _], b: [Group; _]| std::array::from_fn(|index| a[index].union(b[index]));
    let groups = jobs.par_iter().fold(empty, add_job).reduce(empty, union);
    let filled = groups
        .into_iter()
        .enumerate()
        .filter(|(_, group)| group.vertices > 0);
    filled
        .map(|(index, group)| (views[index % SIDES], group))
        .collect()
}

fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// Where each range of distances but the last ends.
fn range_ends(nearest: f32, farthest: f32) -> Vec<f32> {
    let span = libm::logf(farthest / nearest);
    let count = ((span / libm::logf(RANGE_RATIO)) as usize).min(RANGES - 1) + 1;
    (1..count)
        .map(|range| nearest * libm::expf(span * range as f32 / count as f32))
        .collect()
}

/// One view for a distant light; for a point, the six faces of a cube, the first of them towards what is seen.
fn light_views(light: ShadowLight, camera: &Camera, distance: f32) -> Vec<LightView> {
    let camera_axes = camera.axes();
    let view = |origin, direction: Vec3, is_perspective| {
        // The fewest texels are wasted if the map lines up with the ground under a low light, or else with the picture.
        let is_low = direction
            .normalize_or_zero()
            .dot(camera.up.normalize_or_zero())
            .abs()
            < 0.8;
        let up = if is_low {
            camera.up
        } else {
            camera_axes.x_axis
        };
        LightView {
            origin,
            rotation: view_axes(direction, up).transpose(),
            is_perspective,
        }
    };
    match light {
        ShadowLight::Distant { towards_scene } => vec![view(camera.eye, towards_scene, false)],
        ShadowLight::Point { from } => {
            let axes = view_axes(
                camera.eye - camera_axes.z_axis * distance - from,
                camera_axes.x_axis,
            );
            let directions = [
                -axes.z_axis,
                axes.z_axis,
                axes.x_axis,
                -axes.x_axis,
                axes.y_axis,
                -axes.y_axis,
            ];
            directions
                .map(|direction| view(from, direction, true))
                .to_vec()
        }
    }
}

fn side_of(views: &[LightView], position: Vec3) -> usize {
    // Favouring the first face lets one map serve a light that is close to the subject.
    let ahead = |side: usize| -views[side].local(position).z * if side == 0 { 1.5 } else { 1.0 };
    (1..views.len()).fold(0, |best, side| {
        if ahead(side) > ahead(best) {
            side
        } else {
            best
        }
    })
}
