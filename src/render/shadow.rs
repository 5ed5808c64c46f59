//! Shadow maps that spend their texels on what the camera sees.
//!
//! The vertices in view are grouped by their distance from the camera and, for a point light, by the side of the light
//! that they are on. Each group gets a depth map that just holds it.

use fearless_simd::{dispatch, prelude::*};
use glam::{DMat4, DVec4, Mat3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::Camera;
use super::camera::view_axes;
use super::runs::{Scene, Shapes};
use super::screen::Screen;
use super::tile::{TILE_SIDE, Tile, UNCOVERED};
use crate::simd::{F, InstructionSet, LANES, dot, normalize, splat};

type Block = [f32; LANES];

/// One range of distances ends at most this many times as far away as it starts, until there are `RANGES`.
const RANGE_RATIO: f32 = 4.0;
const RANGES: usize = 5;
const SIDES: usize = 6;
/// Texels round a group, for the filter and the offset along the normal.
const MARGIN: f32 = 8.0;
const FEWEST_TEXELS: usize = 512 * 512;
const LONGEST_SIDE: f32 = 8_192.0;
/// Vertices in one parallel job.
const JOB: usize = 1 << 14;

#[derive(Clone, Copy, Debug)]
pub enum ShadowLight {
    Distant { towards_scene: Vec3 },
    Point { from: Vec3 },
}

pub struct ShadowMap {
    /// Nearest to the camera first.
    layers: Vec<Layer>,
}

/// Space as a light sees it.
#[derive(Clone, Copy)]
struct LightView {
    origin: Vec3,
    /// Looks down -Z.
    rotation: Mat3,
    is_perspective: bool,
}

impl LightView {
    #[inline(always)]
    fn local(&self, position: Vec3) -> Vec3 {
        self.rotation * (position - self.origin)
    }

    /// The place on the map, before scaling to texels, and the nearness.
    fn project(&self, local: Vec3) -> Vec3 {
        if self.is_perspective { local.with_z(1.0) / -local.z } else { local }
    }

    fn world_to_clip(&self) -> DMat4 {
        let to_local = DMat4::from_mat3(self.rotation.as_dmat3()) * DMat4::from_translation(-self.origin.as_dvec3());
        let perspective = DMat4::from_cols(DVec4::X, DVec4::Y, DVec4::NEG_W, DVec4::Z);
        if self.is_perspective { perspective * to_local } else { to_local }
    }
}

/// Vertices that share a depth map, and the rectangle that holds them as the light sees them.
#[derive(Clone, Copy)]
struct Group {
    low: Vec2,
    high: Vec2,
    vertices: usize,
}

impl Group {
    const EMPTY: Self = Self { low: Vec2::MAX, high: Vec2::MIN, vertices: 0 };

    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), vertices: self.vertices + other.vertices }
    }
}

/// One depth map.
struct Layer {
    view: LightView,
    centre: Vec2,
    /// The side of a texel, in the units of [`LightView::project`].
    texel: f32,
    size: [usize; 2],
    nearness: Vec<f32>,
}

impl ShadowMap {
    pub fn new(light: ShadowLight, camera: &Camera, positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let (to_camera, half_extent) = (camera.axes().transpose(), camera.half_extent() * 1.2);
        let distance_if_seen = |position: Vec3| {
            let local = to_camera * (position - camera.eye);
            (local.z < 0.0 && local.truncate().abs().cmple(half_extent * -local.z).all()).then_some(-local.z)
        };
        let seen = || positions.par_iter().with_min_len(JOB).filter_map(|&at| Some((at, distance_if_seen(at)?)));
        let (nearest, farthest) = seen()
            .map(|(_, distance)| (distance, distance))
            .reduce(|| (f32::MAX, 0.0), |a, b| (a.0.min(b.0), a.1.max(b.1)));
        if triangles.is_empty() || nearest > farthest {
            return Self { layers: Vec::new() };
        }
        let range_ends = range_ends(nearest, farthest);
        let views = light_views(light, camera, (nearest + farthest) / 2.0);

        let empty = || [Group::EMPTY; RANGES * SIDES];
        let jobs = positions.par_chunks(JOB).map(|positions| {
            let mut groups = empty();
            for (position, distance) in positions.iter().filter_map(|&at| Some((at, distance_if_seen(at)?))) {
                let side = side_of(&views, position);
                let place = views[side].project(views[side].local(position)).truncate();
                let group = &mut groups[range_ends.iter().filter(|&&end| distance > end).count() * SIDES + side];
                if place.is_finite() {
                    *group = group.union(Group { low: place, high: place, vertices: 1 });
                }
            }
            groups
        });
        let groups = jobs.reduce(empty, |a, b| std::array::from_fn(|index| a[index].union(b[index])));
        let groups: Vec<_> = groups.into_iter().enumerate().filter(|(_, group)| group.vertices > 0).collect();

        let pixels = (camera.size[0] as f32 * camera.size[1] as f32).clamp(65_536.0, 4e6);
        let most_texels = pixels * (4.0 / groups.len() as f32).min(1.5);
        let layer = |&(index, group): &(usize, Group)| {
            // Shadows are looked up at vertices, so an edge that is sharper than their spacing comes out jagged.
            let texels = most_texels.min(group.vertices.max(FEWEST_TEXELS) as f32);
            Layer::new(views[index % SIDES], group, texels, positions, triangles)
        };
        Self { layers: groups.iter().map(layer).collect() }
    }

    /// The share of the light that reaches each of some points of the surface; 1 outside the map.
    pub fn visibilities(&self, positions: [&Block; 3], normals: [&Block; 3]) -> Block {
        let mut shares = [None; LANES];
        for layer in &self.layers {
            let lookups = dispatch!(InstructionSet::chosen().level, simd => layer.lookups(simd, positions, normals));
            for (lane, share) in shares.iter_mut().enumerate().filter(|(_, share)| share.is_none()) {
                *share = layer.filtered(Vec3::new(lookups[0][lane], lookups[1][lane], lookups[2][lane]));
            }
            if shares.iter().all(Option::is_some) {
                break;
            }
        }
        shares.map(|share| share.unwrap_or(1.0))
    }

    #[cfg(test)]
    pub fn visibility(&self, position: Vec3, normal: Vec3) -> f32 {
        let [positions, normals] = [position, normal].map(|triple| triple.to_array().map(|value| [value; LANES]));
        self.visibilities(positions.each_ref(), normals.each_ref())[0]
    }
}

/// Where each range of distances but the last ends.
fn range_ends(nearest: f32, farthest: f32) -> Vec<f32> {
    let span = libm::logf(farthest / nearest);
    let count = ((span / libm::logf(RANGE_RATIO)) as usize).min(RANGES - 1) + 1;
    (1..count).map(|range| nearest * libm::expf(span * range as f32 / count as f32)).collect()
}

/// One view for a distant light; for a point, the six faces of a cube, the first of them towards what is seen.
fn light_views(light: ShadowLight, camera: &Camera, distance: f32) -> Vec<LightView> {
    let camera_axes = camera.axes();
    let view = |origin, direction: Vec3, is_perspective| {
        // The fewest texels are wasted if the map lines up with the ground under a low light, or else with the picture.
        let is_low = direction.normalize_or_zero().dot(camera.up.normalize_or_zero()).abs() < 0.8;
        let up = if is_low { camera.up } else { camera_axes.x_axis };
        LightView { origin, rotation: view_axes(direction, up).transpose(), is_perspective }
    };
    match light {
        ShadowLight::Distant { towards_scene } => vec![view(camera.eye, towards_scene, false)],
        ShadowLight::Point { from } => {
            let axes = view_axes(camera.eye - camera_axes.z_axis * distance - from, camera_axes.x_axis);
            let directions = [-axes.z_axis, axes.z_axis, axes.x_axis, -axes.x_axis, axes.y_axis, -axes.y_axis];
            directions.map(|direction| view(from, direction, true)).to_vec()
        }
    }
}

fn side_of(views: &[LightView], position: Vec3) -> usize {
    // Favouring the first face lets one map serve a light that is close to the subject.
    let ahead = |side: usize| -views[side].local(position).z * if side == 0 { 1.5 } else { 1.0 };
    (1..views.len()).fold(0, |best, side| if ahead(side) > ahead(best) { side } else { best })
}

impl Layer {
    fn new(
        view: LightView,
        Group { low, high, .. }: Group,
        texels: f32,
        positions: &[Vec3],
        triangles: &[[u32; 3]],
    ) -> Self {
        let (centre, extent) = ((low + high) / 2.0, high - low);
        // Texels finer than the precision of the positions would only show rounding.
        let finest = 1e-6 * if view.is_perspective { 10.0 } else { view.origin.length() + centre.length() + 1e-6 };
        let texel = (extent.x / texels * extent.y).sqrt().max(extent.max_element() / LONGEST_SIDE).max(finest);
        let size = extent.to_array().map(|length| ((length / texel).min(LONGEST_SIDE) + 2.0 * MARGIN) as usize);

        let [scale_x, scale_y] = size.map(|texels| 2.0 / (texels as f64 * f64::from(texel)));
        let fit =
            DMat4::from_scale([scale_x, scale_y, 1.0].into()) * DMat4::from_translation(-centre.extend(0.0).as_dvec3());
        let screen = Screen::new(fit * view.world_to_clip(), size.map(|texels| texels as i32), positions);
        let scene = Scene::new(screen, Shapes::Triangles(triangles), TILE_SIDE as i32);
        let mut nearness = vec![UNCOVERED; size[0] * size[1]];
        let bands = nearness.par_chunks_mut(size[0] * TILE_SIDE).enumerate().with_max_len(1);
        bands.for_each_init(Tile::new, |tile, (band, texels)| {
            let keep = |tile: &Tile<0>| {
                let (left, length) = (tile.bounds.left as usize, tile.bounds.width() as usize);
                for (row, texels) in tile.rows().iter().zip(texels.chunks_mut(size[0])) {
                    texels[left..left + length].copy_from_slice(&row.nearness[..length]);
                }
            };
            scene.draw_band(band, tile, |_| [], keep);
        });
        Self { view, centre, texel, size, nearness }
    }

    /// For each point, the corner of the filter's footprint in texels, and the nearness.
    #[inline(always)]
    fn lookups<S: Simd>(&self, simd: S, positions: [&Block; 3], normals: [&Block; 3]) -> [Block; 3] {
        let (view, zero, one) = (self.view, F::splat(simd, 0.0), F::splat(simd, 1.0));
        let (mut position, mut normal) = ([zero; 3], [zero; 3]);
        for axis in 0..3 {
            position[axis] = F::load_array_ref(simd, positions[axis]) - view.origin[axis];
            normal[axis] = F::load_array_ref(simd, normals[axis]);
        }
        let (mut local, normal) = (rotated(view.rotation, position), normalize(rotated(view.rotation, normal)));
        let (to_light, ahead) = match view.is_perspective {
            true => (normalize([-local[0], -local[1], -local[2]]), -local[2]),
            false => ([zero, zero, one], one),
        };
        // Lift the point off its surface, on the lit side, until the footprint clears the surface's slope.
        let cosine = dot(normal, to_light);
        let lift = ((one - cosine * cosine).abs().sqrt() * 2.0 + 0.5).copysign(cosine);
        for axis in 0..3 {
            local[axis] += (normal[axis] * lift + to_light[axis]) * (ahead * self.texel);
        }
        let (shrink, nearness) = if view.is_perspective { (-one / local[2], -one / local[2]) } else { (one, local[2]) };
        let x = (local[0] * shrink - self.centre.x) * self.texel.recip() + (self.size[0] as f32 / 2.0 - 1.5);
        let y = (local[1] * shrink - self.centre.y) * -self.texel.recip() + (self.size[1] as f32 / 2.0 - 1.5);
        // What is behind the light is off the map.
        [ahead.simd_gt(0.0).select(x, -one).to_array(), y.to_array(), nearness.to_array()]
    }

    /// The visibility for one lookup, if its footprint lies on the map.
    #[inline(always)]
    fn filtered(&self, Vec3 { x, y, z: nearness }: Vec3) -> Option<f32> {
        let (left, top, width) = (x as i32 as usize, y as i32 as usize, self.size[0]);
        if !(x >= 0.0 && y >= 0.0 && left + 3 < width && top + 3 < self.size[1]) {
            return None;
        }
        let (mut shadows, mut total) = ([[0.0; 4]; 4], [0.0; 4]);
        for (row, shadows) in shadows.iter_mut().enumerate() {
            let texels: &[f32; 4] = self.nearness[(top + row) * width + left..].first_chunk()?;
            *shadows = std::array::from_fn(|k| if texels[k] > nearness { 1.0 } else { 0.0 });
            total = std::array::from_fn(|k| total[k] + shadows[k]);
        }
        let total = (total[0] + total[2]) + (total[1] + total[3]);
        if total == 0.0 || total == 16.0 {
            return Some(1.0 - total / 16.0);
        }
        let rows = shadows.into_iter().zip(spline_weights(y - top as f32));
        let columns: Vec4 = rows.map(|(shadows, weight)| Vec4::from(shadows) * weight).sum();
        Some((1.0 - columns.dot(spline_weights(x - left as f32).into())).max(0.0))
    }
}

#[inline(always)]
fn rotated<S: Simd>(rotation: Mat3, vector: [F<S>; 3]) -> [F<S>; 3] {
    let mut rotated = [splat(vector[0], 0.0); 3];
    for (axis, rotated) in rotated.iter_mut().enumerate() {
        let row = rotation.row(axis);
        *rotated = vector[0] * row.x + vector[1] * row.y + vector[2] * row.z;
    }
    rotated
}

/// The cubic B-spline at four texels, for a point `t` of the way from the second to the third.
fn spline_weights(t: f32) -> [f32; 4] {
    let s = 1.0 - t;
    let cubic = |near: f32| 4.0 + near * near * (3.0 * near - 6.0);
    [s * s * s, cubic(t), cubic(s), t * t * t].map(|weight| weight * (1.0 / 6.0))
}
