//! Derivatives at the vertices, as sums over the triangles round each.

use glam::{Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::Rings;
use crate::geometry::dice::zeroed_floats;
use crate::geometry::shares::each_thread_takes;
use crate::geometry::{Diced, VertexId};
use crate::support::bulk::Bulk;
use crate::support::error::Result;

/// An edge that is short beside its distance from the origin has a direction that is mostly rounding. The square of
/// this part of the distance, about a hundred roundings, is added to its squared length when it is weighed.
const ROUNDING: f32 = 1.0 / (1 << 17) as f32;

/// The triangles of a mesh, and those of its ghosts.
#[derive(Clone, Copy)]
pub struct Triangles<'a> {
    pub diced: &'a Diced,
    /// As [`Rings::open_corners`], or none.
    pub open_corners: &'a [[VertexId; 3]],
}

/// How a ghost gets a value from its vertex, and from the neighbour that it mirrors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extension {
    Constant,
    Linear,
    /// Linear, and then at unit length.
    Direction,
}

impl Triangles<'_> {
    /// The vertices and the ghosts.
    pub fn lanes(&self) -> usize {
        self.diced.vertex_count() + 2 * self.open_corners.len()
    }

    /// Writes the values of the ghosts, which follow those of the vertices.
    pub fn extend(&self, values: &mut [f32], width: usize, extension: Extension) {
        let (vertices, ghosts) = values.split_at_mut(self.diced.vertex_count() * width);
        let row = |vertex: VertexId| &vertices[vertex as usize * width..][..width];
        let pairs = self
            .open_corners
            .iter()
            .flat_map(|&[v, b, c]| [[v, b], [v, c]]);
        for (ghost, pair) in ghosts.chunks_exact_mut(width).zip(pairs) {
            let [own, mirrored] = pair.map(row);
            for k in 0..width {
                ghost[k] = match extension {
                    Extension::Constant => own[k],
                    _ => own[k] + (own[k] - mirrored[k]),
                };
            }
            if extension == Extension::Direction {
                unit(Vec3::from_slice(ghost)).write_to_slice(ghost);
            }
        }
    }

    /// The mean area of the micropolygons round each vertex. A micropolygon is two triangles.
    pub fn areas(&self, points: &[Vec3]) -> Result<Bulk<f32>> {
        let sums = self.sum(|corners| {
            let [a, b, c] = corners.map(|corner| points[corner]);
            [[(b - a).cross(c - a).length(), 1.0]; 3]
        })?;
        let mean = |&[area, count]: &[f32; 2]| area / count.max(1.0);
        let mut areas: Bulk<_> = sums.as_chunks().0.iter().map(mean).collect();
        self.extend(&mut areas, 1, Extension::Constant);
        Ok(areas)
    }

    /// The unit normal of `points`.
    ///
    /// Each corner gives the cross product of its two edges, each divided by its squared length at rest. These are
    /// Nelson Max's weights. They favour the nearer neighbours as a centred difference on an uneven grid does, so
    /// that the normals do not show where small triangles meet large ones.
    ///
    /// With `smooth` normals, the part of each edge at rest that leaves the smooth tangent plane is first taken off the
    /// moved edge, as on grids. Points that have not moved then give back the smooth normal.
    pub fn normals(
        &self,
        points: &[Vec3],
        rest: &[Vec3],
        smooth: Option<&[Vec3]>,
    ) -> Result<Bulk<f32>> {
        let mut sums = self.sum(|corners| {
            let at_rest = CornerVectors::gather(rest, corners);
            let [rest_next, rest_previous] = at_rest.edges();
            let [mut next, mut previous] = CornerVectors::gather(points, corners).edges();
            let least = at_rest.dot(at_rest) * (ROUNDING * ROUNDING) + 1e-30;
            let mut weights =
                [rest_next, rest_previous].map(|edge| Vec4::ONE / (edge.dot(edge) + least));
            if let Some(smooth) = smooth {
                let normal = CornerVectors::gather(smooth, corners);
                next = next.minus(normal.times(rest_next.dot(normal)));
                previous = previous.minus(normal.times(rest_previous.dot(normal)));
                let faces_away = rest_next.cross(rest_previous).dot(normal).cmplt(Vec4::ZERO);
                weights[0] = Vec4::select(faces_away, -weights[0], weights[0]);
            }
            next.times(weights[0])
                .cross(previous.times(weights[1]))
                .scatter()
        })?;
        let normals = sums.as_chunks_mut::<3>().0;
        Rings::of(self.diced).join_seams(self.diced, normals);
        let each = each_thread_takes(normals.len());
        normals.par_chunks_mut(each).for_each(|normals| {
            for normal in normals {
                *normal = unit(Vec3::from_array(*normal)).to_array();
            }
        });
        self.extend(&mut sums, 3, Extension::Direction);
        Ok(sums)
    }

    /// How much three floats change over each of a vertex's two `steps`. Their gradients over the surface are the
    /// means, by area, of their gradients in the triangles round it.
    pub fn changes(
        &self,
        values: &[Vec3],
        rest: &[Vec3],
        steps: [&[Vec3]; 2],
    ) -> Result<[Bulk<f32>; 2]> {
        let sums = self.sum(|corners| {
            let [a, b, c] = corners;
            let edges = [rest[b] - rest[a], rest[c] - rest[a]];
            let facet = edges[0].cross(edges[1]);
            let area = facet.length();
            let normal = facet / area.max(f32::MIN_POSITIVE);
            // The gradients of the weights of corners `b` and `c`, times the area.
            let towards = [edges[1].cross(normal), normal.cross(edges[0])];
            let rises = [values[b] - values[a], values[c] - values[a]];
            corners.map(|corner| {
                let [along, across] = steps.map(|steps| {
                    rises[0] * towards[0].dot(steps[corner])
                        + rises[1] * towards[1].dot(steps[corner])
                });
                [
                    along.x, along.y, along.z, across.x, across.y, across.z, area,
                ]
            })
        })?;
        Ok([0, 3].map(|first| {
            let mean = |sum: &[f32; 7]| {
                (Vec3::from_slice(&sum[first..]) / sum[6].max(f32::MIN_POSITIVE)).to_array()
            };
            let means: Vec<_> = sums.as_chunks().0.iter().map(mean).collect();
            let mut means = Bulk::from(means.into_flattened());
            self.extend(&mut means, 3, Extension::Constant);
            means
        }))
    }

    /// Adds up what each triangle gives to each of its corners. Each thread takes a range of the vertices and goes
    /// through all the triangles for them, so every sum is in the order of the triangles, however many threads there are.
    fn sum<const N: usize>(
        &self,
        share: impl Fn([usize; 3]) -> [[f32; N]; 3] + Sync,
    ) -> Result<Bulk<f32>> {
        let count = self.diced.vertex_count();
        let mut floats = zeroed_floats(self.lanes(), N)?;
        let each = each_thread_takes(count);
        let ranges = floats.as_chunks_mut::<N>().0[..count].par_chunks_mut(each);
        ranges.enumerate().for_each(|(number, sums)| {
            let own = self.diced.topology.triangles.iter();
            let own = own.map(|triangle| triangle.map(|corner| corner as usize));
            let of_ghosts = self.open_corners.iter().zip((count..).step_by(2));
            let of_ghosts = of_ghosts.map(|(open, ghost)| [open[0] as usize, ghost, ghost + 1]);
            own.chain(of_ghosts).for_each(|corners| {
                let slots = corners.map(|corner| corner.wrapping_sub(number * each));
                if slots.iter().all(|&slot| slot >= sums.len()) {
                    return;
                }
                for (slot, given) in slots.into_iter().zip(share(corners)) {
                    if let Some(sum) = sums.get_mut(slot) {
                        *sum = std::array::from_fn(|k| sum[k] + given[k]);
                    }
                }
            });
        });
        Ok(floats)
    }
}

/// Zero stays zero, and what is not finite stays so.
fn unit(vector: Vec3) -> Vec3 {
    match vector.length() {
        0.0 => vector,
        length => vector * (1.0 / length),
    }
}

/// A vector at each corner of a triangle: x, y and z, each with a lane for each corner. So the three corners are
/// worked out at once.
#[derive(Clone, Copy)]
struct CornerVectors([Vec4; 3]);

impl CornerVectors {
    #[inline(always)]
    fn gather(vectors: &[Vec3], [a, b, c]: [usize; 3]) -> Self {
        let [a, b, c] = [vectors[a], vectors[b], vectors[c]];
        Self([
            Vec4::new(a.x, b.x, c.x, c.x),
            Vec4::new(a.y, b.y, c.y, c.y),
            Vec4::new(a.z, b.z, c.z, c.z),
        ])
    }

    #[inline(always)]
    fn scatter(self) -> [[f32; 3]; 3] {
        let [x, y, z] = self.0;
        [[x.x, y.x, z.x], [x.y, y.y, z.y], [x.z, y.z, z.z]]
    }

    /// From each corner to the next, and to the previous.
    #[inline(always)]
    fn edges(self) -> [Self; 2] {
        let [x, y, z] = self.0;
        let next = Self([x.yzxx(), y.yzxx(), z.yzxx()]);
        let previous = Self([x.zxyy(), y.zxyy(), z.zxyy()]);
        [next.minus(self), previous.minus(self)]
    }

    #[inline(always)]
    fn minus(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[0] - b[0], a[1] - b[1], a[2] - b[2]])
    }

    #[inline(always)]
    fn times(self, factor: Vec4) -> Self {
        let a = self.0;
        Self([a[0] * factor, a[1] * factor, a[2] * factor])
    }

    #[inline(always)]
    fn dot(self, Self(b): Self) -> Vec4 {
        let a = self.0;
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    }

    #[inline(always)]
    fn cross(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([
            a[1] * b[2] - a[2] * b[1],
            a[2] * b[0] - a[0] * b[2],
            a[0] * b[1] - a[1] * b[0],
        ])
    }
}
