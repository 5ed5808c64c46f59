//! The values that passes load and store, at every vertex and ghost.

use std::borrow::Cow;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::derivatives::{Extension, Triangles};
use crate::evaluator::batch::{Array, Column, Field, Motion, RingDerivative};
use crate::geometry::dice::zeroed_floats;
use crate::geometry::shade::places::attribute_components;
use crate::geometry::shade::rest::RestQuantity;
use crate::geometry::shade::task::PassTask;
use crate::geometry::{BatchShader, Diced};
use crate::support::bulk::Bulk;
use crate::support::error::Result;

pub struct PassArrays<'a> {
    pub triangles: Triangles<'a>,
    /// Each has a whole number of floats for each lane.
    arrays: FxHashMap<Array, Bulk<f32>>,
    /// The sides of each vertex's micropolygon, if any pass takes a change along them.
    steps: [Bulk<f32>; 2],
    made: usize,
}

impl<'a> PassArrays<'a> {
    /// Evaluates what the passes read of the surface at rest, and `P` and `St`.
    pub fn at_rest<S: BatchShader>(
        triangles: Triangles<'a>,
        shader: &S,
        passes: &[PassTask<S>],
    ) -> Result<Self> {
        let diced = triangles.diced;
        let attributes = attribute_components(&diced.layout.mesh, shader.needs());
        let mut names = vec![Array::Field(Field::P), Array::Field(Field::St)];
        let mut quantities = vec![
            RestQuantity::Field(Field::P),
            RestQuantity::Field(Field::St),
        ];
        let mut wants_facets = false;
        for array in passes.iter().flat_map(|task| task.pass.reads()) {
            let quantity = match array {
                Array::Field(Field::Real) | Array::Made(_) => continue,
                Array::Field(Field::Ng) if !diced.layout.mesh.is_curved() => {
                    wants_facets = true;
                    continue;
                }
                _ if names.contains(&array) => continue,
                Array::Field(field) => RestQuantity::Field(field),
                Array::Attribute(number) => {
                    RestQuantity::Attribute(attributes[number].0, attributes[number].1)
                }
            };
            names.push(array);
            quantities.push(quantity);
        }
        let mut derivatives = passes.iter().flat_map(|task| &task.pass.derivatives);
        if derivatives.any(|derivative| matches!(derivative, RingDerivative::Change(_))) {
            quantities.extend([RestQuantity::Step(0), RestQuantity::Step(1)]);
        }

        let mut values = evaluate(triangles, &quantities, shader.motion())?.into_iter();
        let arrays = names.into_iter().zip(&mut values).collect();
        let mut arrays = Self {
            triangles,
            arrays,
            steps: std::array::from_fn(|_| values.next().unwrap_or_default()),
            made: 0,
        };
        // The polygons at a vertex face different ways, so its `Ng` is their mean.
        if wants_facets {
            let rest = arrays.triples(Array::Field(Field::P));
            let facets = triangles.normals(rest, rest, None)?;
            arrays.arrays.insert(Array::Field(Field::Ng), facets);
        }
        Ok(arrays)
    }

    fn triples(&self, array: Array) -> &[Vec3] {
        bytemuck::cast_slice(&self.arrays[&array])
    }

    /// Adds the next of the arrays that passes make.
    pub fn add(&mut self, values: Bulk<f32>) {
        self.arrays.insert(Array::Made(self.made), values);
        self.made += 1;
    }

    pub fn add_derivative(&mut self, derivative: RingDerivative) -> Result<()> {
        let triangles = self.triangles;
        let rest = self.triples(Array::Field(Field::P));
        let made = match derivative {
            RingDerivative::Area(of) => vec![triangles.areas(self.triples(of))?],
            RingDerivative::Normal(of, None) => {
                vec![triangles.normals(self.triples(of), rest, None)?]
            }
            RingDerivative::Normal(of, Some([rest, smooth])) => {
                let [points, rest, smooth] = [of, rest, smooth].map(|array| self.triples(array));
                vec![triangles.normals(points, rest, Some(smooth))?]
            }
            RingDerivative::Change(of) => {
                let steps = [0, 1].map(|axis| bytemuck::cast_slice(&self.steps[axis]));
                triangles.changes(self.triples(of), rest, steps)?.into()
            }
        };
        made.into_iter().for_each(|values| self.add(values));
        Ok(())
    }

    /// Frees what passes have made and is not `needed` again.
    pub fn keep_only(&mut self, needed: &[Array]) {
        self.arrays
            .retain(|array, _| matches!(array, Array::Field(_)) || needed.contains(array));
    }

    /// Copies one float of each lane from `start` on. Lanes past the last repeat it.
    pub fn load(&self, column: Column, start: usize, lanes: &mut [f32]) {
        fn copy<const WIDTH: usize>(values: &[f32], component: usize, lanes: &mut [f32]) {
            for (lane, row) in lanes.iter_mut().zip(values.as_chunks::<WIDTH>().0) {
                *lane = row[component % WIDTH];
            }
        }
        let values = &self.arrays[&column.array];
        let count = self.triangles.lanes();
        let width = values.len() / count;
        let copy = match width {
            1 => copy::<1>,
            2 => copy::<2>,
            3 => copy::<3>,
            _ => copy::<4>,
        };
        copy(&values[start * width..], column.component, lanes);
        if let Some(padding) = lanes.get_mut(count - start..) {
            padding.fill(values[(count - 1) * width + column.component]);
        }
    }

    /// A field at the vertices alone.
    pub fn take(&mut self, field: Field) -> Bulk<f32> {
        let mut values = self.arrays.remove(&Array::Field(field)).unwrap_or_default();
        values.truncate(self.triangles.diced.vertex_count() * field.width());
        values
    }
}

/// Each quantity at each vertex and ghost, where the mesh is in this frame.
fn evaluate(
    triangles: Triangles,
    quantities: &[RestQuantity],
    motion: Option<Motion>,
) -> Result<Vec<Bulk<f32>>> {
    let diced = triangles.diced;
    let zeros = |&quantity: &RestQuantity| {
        Ok((
            quantity,
            zeroed_floats(triangles.lanes(), quantity.width())?,
        ))
    };
    let mut arrays = quantities.iter().map(zeros).collect::<Result<Vec<_>>>()?;
    let has_size = |quantity: &RestQuantity| {
        matches!(
            quantity,
            RestQuantity::Step(_) | RestQuantity::Field(Field::Steps | Field::DPdu | Field::DPdv)
        )
    };
    let homes = || match quantities.iter().any(has_size) {
        true => Cow::Owned(typical_homes(diced)),
        false => Cow::Owned(diced.homes()),
    };
    diced.evaluate(&mut arrays, homes, &[]);

    for (quantity, values) in &mut arrays {
        if let Some((motion, field)) = motion.zip(moves_as(*quantity)) {
            for value in bytemuck::cast_slice_mut::<f32, Vec3>(values) {
                *value = motion.apply(field, *value);
            }
        }
        if *quantity == RestQuantity::Field(Field::Fade) {
            let vertices = values.iter_mut().zip(diced.held_vertices());
            for (fade, _) in vertices.filter(|&(_, &is_held)| is_held) {
                *fade = 0.0;
            }
        }
        triangles.extend(values, quantity.width(), extension_to_ghosts(*quantity));
    }
    Ok(arrays.into_iter().map(|(_, values)| values).collect())
}

/// The field that a motion changes in the same way, unless it leaves this quantity alone.
fn moves_as(quantity: RestQuantity) -> Option<Field> {
    match quantity {
        RestQuantity::Field(field) => Motion::FIELDS.contains(&field).then_some(field),
        RestQuantity::Step(_) => Some(Field::DPdu),
        RestQuantity::Attribute(..) => None,
    }
}

fn extension_to_ghosts(quantity: RestQuantity) -> Extension {
    match quantity {
        RestQuantity::Field(Field::N | Field::Ng) => Extension::Direction,
        RestQuantity::Field(Field::P | Field::St | Field::Fade) | RestQuantity::Attribute(..) => {
            Extension::Linear
        }
        _ => Extension::Constant,
    }
}

/// For each shared vertex, the patch whose micropolygons are nearest in area to the mean of its patches'. A sliver
/// would give the vertex a filter of the wrong width.
fn typical_homes(diced: &Diced) -> Vec<u32> {
    let layout = &diced.layout;
    let areas = layout.all_patches().map(|patch| {
        let corners = layout.mesh.face(patch.face).wedges();
        let point = |corner: usize| layout.mesh.point(layout.mesh.wedge(corners[corner]).point);
        let of_face = (point(2) - point(0)).cross(point(corners.len() - 1) - point(1));
        // A quad's diagonals span twice its area, and a triangle's sides twice half a square.
        let of_square = of_face.length() / (corners.len() - 2) as f32;
        let lattice = &patch.shape.lattice;
        of_square * lattice.step(0).perp_dot(lattice.step(1)).abs() as f32
    });
    let areas: Vec<f32> = areas.collect();

    let mut sums = vec![[0.0_f32; 2]; layout.shared_count()];
    for (patch, area) in layout.all_patches().zip(&areas) {
        for &vertex in patch.rim {
            let [sum, count] = &mut sums[vertex as usize];
            *sum += area;
            *count += 1.0;
        }
    }
    // Each vertex's mean, and how far from it the best patch so far is.
    for sum in &mut sums {
        *sum = [sum[0] / sum[1], f32::INFINITY];
    }
    let mut homes = vec![0; layout.shared_count()];
    for ((patch, area), index) in layout.all_patches().zip(&areas).zip(0..) {
        for &vertex in patch.rim {
            let [mean, best] = &mut sums[vertex as usize];
            // An area that overflows is still better than no home.
            let miss = (area - *mean).abs().min(f32::MAX);
            if miss < *best {
                *best = miss;
                homes[vertex as usize] = index;
            }
        }
    }
    homes
}
