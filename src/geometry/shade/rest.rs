//! What each vertex is before any shader runs: its fields, and where it came from in the file.
//!
//! A shared vertex lies on several patches. One of them is its *home*, and the vertex is evaluated there alone.

use std::borrow::Cow;
use std::ops::Range;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::channel::twins;
use super::places::{Place, SurfacePoint, SurfaceSampler};
use super::task::in_runs;
use crate::evaluator::batch::Field;
use crate::geometry::control::{FaceId, Handle};
use crate::geometry::dice::Patch;
use crate::geometry::shares::each_thread_takes;
use crate::geometry::{Diced, Origin, Provenance};
use crate::support::bulk::Bulk;

/// The vertices where they were diced.
#[derive(Clone, Debug, Default)]
pub struct Rest {
    /// Twins have the same, to the bit.
    pub positions: Bulk<Vec3>,
    pub normals: Bulk<Vec3>,
}

/// Something that every vertex has at rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RestQuantity {
    Field(Field),
    /// One of the mesh's attributes, and the float of it.
    Attribute(usize, usize),
    /// The side of a micropolygon, along a row (0) or across the rows (1).
    Step(usize),
}

impl RestQuantity {
    pub fn width(self) -> usize {
        match self {
            Self::Field(field) => field.width(),
            Self::Attribute(..) => 1,
            Self::Step(_) => 3,
        }
    }

    #[inline]
    fn at(self, spot: &SurfacePoint) -> Vec4 {
        match self {
            Self::Field(field) => spot.field(field),
            Self::Attribute(index, component) => Vec4::splat(spot.attribute(index, component)),
            Self::Step(axis) => spot.step(axis).extend(0.0),
        }
    }
}

impl Diced {
    pub fn rest(&self) -> Rest {
        self.rest_where(&[])
    }

    /// Vertices that are not `wanted` may be left at zero. If it is empty, all are wanted.
    pub(super) fn rest_where(&self, wanted: &[bool]) -> Rest {
        let quantities = [Field::P, Field::N].map(RestQuantity::Field);
        let mut arrays =
            quantities.map(|quantity| (quantity, Bulk::zeroed(3 * self.vertex_count())));
        let homes = self.homes();
        self.evaluate(&mut arrays, || Cow::Borrowed(&homes[..]), wanted);
        let [mut positions, normals] = arrays.map(|(_, values)| values.regroup::<Vec3>());

        // Twins have homes on different faces, and round differently. One on a held face has the say.
        let leader = |twin: u32| self.topology.leader(twin) as usize;
        let is_held = |&twin: &u32| {
            let home = self.layout.patch(homes[twin as usize] as usize);
            self.layout.mesh.is_held(home.face)
        };
        for twin in twins(self).filter(is_held) {
            positions[leader(twin)] = positions[twin as usize];
        }
        for twin in twins(self) {
            positions[twin as usize] = positions[leader(twin)];
        }
        Rest { positions, normals }
    }

    pub fn provenance(&self) -> Provenance {
        let mesh = &self.layout.mesh;
        let alone = |point: usize| Origin {
            positions: [point as u32; 4],
            weights: [1.0, 0.0, 0.0, 0.0],
        };
        let mut vertices: Vec<_> = (0..self.vertex_count())
            .into_par_iter()
            .map(alone)
            .collect();
        let (homes, length) = (&self.homes(), each_thread_takes(vertices.len()));
        vertices
            .par_chunks_mut(length)
            .enumerate()
            .for_each(|(run, origins)| {
                let start = run * length;
                self.for_each_place(homes, start..start + origins.len(), |vertex, place| {
                    origins[vertex - start] =
                        mesh.origin_at(FaceId::new(place.face as usize), place.uv);
                });
            });
        let mut faces = Vec::with_capacity(self.topology.triangles.len());
        self.for_each_patch(|patch, triangles| {
            faces.extend(std::iter::repeat_n(
                mesh.source_face(patch.face),
                triangles.len(),
            ));
        });
        Provenance { faces, vertices }
    }

    /// For each shared vertex, the index of its first held patch, or else of its first patch.
    pub(super) fn homes(&self) -> Vec<u32> {
        let layout = &self.layout;
        let mut homes = vec![0; layout.shared_count()];
        let mut claim = |index: usize| {
            for &vertex in layout.patch(index).rim {
                homes[vertex as usize] = index as u32;
            }
        };
        let backwards = (0..layout.patch_count()).rev();
        backwards.clone().for_each(&mut claim);
        if layout.mesh.choice().is_some() {
            let is_held = |&index: &usize| layout.mesh.is_held(layout.patch(index).face);
            backwards.filter(is_held).for_each(claim);
        }
        homes
    }

    /// Writes each quantity at the vertices, at the start of its array. The homes are asked for only if they are needed.
    /// `wanted` is as for [`Self::rest_where`].
    pub(super) fn evaluate<'a>(
        &self,
        arrays: &mut [(RestQuantity, Bulk<f32>)],
        homes: impl FnOnce() -> Cow<'a, [u32]>,
        wanted: &[bool],
    ) {
        let copy = |(quantity, values): &mut (RestQuantity, Bulk<f32>)| {
            self.copy_from_wedges(*quantity, values)
        };
        let copied: Vec<bool> = if each_thread_takes(self.vertex_count()) < self.vertex_count() {
            arrays.par_iter_mut().map(copy).collect()
        } else {
            arrays.iter_mut().map(copy).collect()
        };
        let others = arrays.iter_mut().zip(copied).filter(|(_, copied)| !copied);
        let (quantities, targets): (Vec<RestQuantity>, Vec<_>) = others
            .map(|((quantity, values), _)| (*quantity, (values, quantity.width())))
            .unzip();
        if quantities.is_empty() {
            return;
        }
        let homes = homes();
        let homes = &homes[..];
        let count = self.vertex_count();
        let length = each_thread_takes(count);
        let runs = in_runs(targets.into_iter(), count, length);
        runs.into_par_iter().for_each(|(start, mut parts)| {
            let mut sampler = SurfaceSampler::new(&self.layout.mesh);
            self.for_each_place(homes, start..count.min(start + length), |vertex, place| {
                if wanted.get(vertex) == Some(&false) {
                    return;
                }
                let spot = sampler.at(place);
                for (quantity, part) in quantities.iter().zip(&mut parts) {
                    let width = quantity.width();
                    let targets = &mut part[(vertex - start) * width..][..width];
                    let values = quantity.at(&spot).to_array();
                    targets
                        .iter_mut()
                        .zip(values)
                        .for_each(|(target, value)| *target = value);
                }
            });
        });
    }

    /// Where polygons are not diced, each vertex is a wedge. Returns whether that gave the quantity.
    fn copy_from_wedges(&self, quantity: RestQuantity, values: &mut [f32]) -> bool {
        let mesh = &self.layout.mesh;
        if !self.layout.is_undiced() || mesh.is_curved() {
            return false;
        }
        fn write<const N: usize>(values: &mut [f32], given: impl Iterator<Item = [f32; N]>) {
            let targets = values.as_chunks_mut().0.iter_mut();
            targets
                .zip(given)
                .for_each(|(target, value)| *target = value);
        }
        let wedges = (0..self.vertex_count()).map(|vertex| mesh.wedge_at(vertex));
        match quantity {
            RestQuantity::Field(Field::P) if mesh.is_points() => {
                write(values, mesh.points.iter().map(Vec3::to_array))
            }
            RestQuantity::Field(Field::P) => write(
                values,
                wedges.map(|wedge| mesh.point(wedge.point).to_array()),
            ),
            RestQuantity::Field(Field::N) => {
                write(values, wedges.map(|wedge| wedge.normal.to_array()))
            }
            RestQuantity::Field(Field::St) if mesh.projector.is_none() => {
                write(values, wedges.map(|wedge| wedge.st.to_array()));
            }
            RestQuantity::Attribute(index, component) => {
                let attribute = &mesh.attributes()[index];
                let rows = attribute.values.chunks_exact(attribute.kind.width());
                write(values, rows.map(|row| [row[component]]));
            }
            _ => return false,
        }
        true
    }

    /// Visits each of some vertices at its home, patch by patch.
    fn for_each_place(
        &self,
        homes: &[u32],
        vertices: Range<usize>,
        mut visit: impl FnMut(usize, &Place),
    ) {
        for (patch, index) in self.layout.all_patches().zip(0..) {
            let is_at_home = |&vertex: &u32| {
                vertices.contains(&(vertex as usize)) && homes[vertex as usize] == index
            };
            let inner = self.layout.inner_vertices(patch);
            let has_inner = inner.start.max(vertices.start) < inner.end.min(vertices.end);
            let has_shared = patch.rim.iter().any(is_at_home);
            if !has_shared && !has_inner {
                continue;
            }
            let mut place = first_place(patch);
            for (vertex, uv) in patch.rim.iter().zip(patch.shape.rim_places()) {
                if is_at_home(vertex) {
                    place.uv = uv;
                    visit(*vertex as usize, &place);
                }
            }
            if has_inner {
                for (vertex, uv) in inner.zip(patch.shape.inner_places()) {
                    if vertices.contains(&vertex) {
                        place.uv = uv;
                        visit(vertex, &place);
                    }
                }
            }
        }
    }
}

fn first_place(patch: Patch) -> Place {
    let lattice = &patch.shape.lattice;
    Place {
        face: patch.face.number(),
        uv: lattice.origin,
        steps: [lattice.step(0), lattice.step(1)],
    }
}
