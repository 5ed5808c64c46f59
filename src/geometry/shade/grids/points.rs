//! Writes the fields for loose points. Each has one lane, unless the shader needs it to be the middle of a tiny grid.

use std::ops::Range;

use glam::{Vec2, Vec3};

use super::tile::{LaneSpan, Routes};
use crate::evaluator::batch::Field;
use crate::evaluator::simd::Registers;
use crate::geometry::shade::places::attribute_components;
use crate::geometry::{ControlMesh, Needs};

pub fn lanes_each(border: usize) -> usize {
    (2 * border + 1).pow(2)
}

pub fn fill(
    mesh: &ControlMesh,
    needs: &Needs,
    points: Range<usize>,
    registers: &mut Registers,
    routes: &mut Routes,
) {
    let side = 2 * needs.border + 1;
    let each = lanes_each(needs.border);
    registers.set_window(0..points.len() * each);
    registers.set_row_length(side);
    let span = |lane: usize, vertices: Range<usize>| LaneSpan {
        lane,
        vertices,
        backwards: false,
    };
    let count = registers.window().len();
    let patches = patches(mesh, points.clone());
    if each == 1 {
        routes.inner.push(span(0, points));
        return write_fields(mesh, needs, &patches, registers);
    }
    let middles = points
        .enumerate()
        .map(|(k, point)| span(k * each + each / 2, point..point + 1));
    routes.inner.extend(middles);
    let in_grid = |lane: usize| {
        let steps =
            Vec2::new((lane % side) as f32, (lane / side % side) as f32) - needs.border as f32;
        patches
            .get(lane / each)
            .map(|patch| PointLane { steps, ..*patch })
    };
    write_fields(
        mesh,
        needs,
        &Vec::from_iter((0..count).map_while(in_grid)),
        registers,
    );
}

/// A place in the plane across a point's normal.
#[derive(Clone, Copy)]
struct PointLane {
    point: usize,
    centre: Vec3,
    along: Vec3,
    across: Vec3,
    step: f32,
    /// How far it is from the point.
    steps: Vec2,
}

impl PointLane {
    fn position(&self, steps: Vec2) -> Vec3 {
        let offset = steps * self.step;
        // Adding nothing would turn -0 into 0.
        match steps == Vec2::ZERO {
            true => self.centre,
            false => self.centre + self.along * offset.x + self.across * offset.y,
        }
    }
}

fn patches(mesh: &ControlMesh, points: Range<usize>) -> Vec<PointLane> {
    // The points of a table mostly have one normal.
    let mut last = [Vec3::ZERO; 3];
    let patch = |point: usize| {
        let (centre, normal) = (mesh.points[point], mesh.wedges[point].normal);
        if normal != last[0] {
            let along = Vec3::X.reject_from_normalized(normal);
            let along = match along.length() > 0.1 {
                true => along.normalize(),
                false => Vec3::Y.cross(normal).normalize_or(Vec3::Z),
            };
            last = [normal, along, normal.cross(along)];
        }
        PointLane {
            point,
            centre,
            along: last[1],
            across: last[2],
            step: step_at(centre),
            steps: Vec2::ZERO,
        }
    };
    points.map(patch).collect()
}

fn write_fields(mesh: &ControlMesh, needs: &Needs, lanes: &[PointLane], registers: &mut Registers) {
    let mut writer = FieldWriter {
        needs,
        lanes,
        registers,
    };
    let normal = |lane: &PointLane| mesh.wedges[lane.point].normal;
    let one_chart = mesh
        .projector
        .as_ref()
        .and_then(|projector| projector.one_chart());
    let st = |lane: &PointLane, steps: Vec2| match (&mesh.projector, &one_chart) {
        (Some(projector), Some(chart)) => projector.st(lane.position(steps).as_dvec3(), chart),
        (Some(projector), None) => {
            let chart = projector.chart(lane.centre.as_dvec3(), normal(lane).as_dvec3());
            projector.st(lane.position(steps).as_dvec3(), &chart)
        }
        (None, _) => mesh.wedges[lane.point].st + steps * lane.step,
    };
    writer.write(Field::P, |lane| lane.position(lane.steps).to_array());
    writer.write(Field::N, |lane| normal(lane).to_array());
    writer.write(Field::Ng, |lane| normal(lane).to_array());
    writer.write(Field::DPdu, |lane| lane.along.to_array());
    writer.write(Field::DPdv, |lane| lane.across.to_array());
    writer.write(Field::St, |lane| st(lane, lane.steps).to_array());
    writer.write(Field::StChanges, |lane| {
        let change = |axis: Vec2| {
            (st(lane, axis * ST_STEPS) - st(lane, axis * -ST_STEPS)) / (2.0 * ST_STEPS)
        };
        let [along, across] = Vec2::AXES.map(change);
        [along.x, along.y, across.x, across.y]
    });
    writer.write(Field::Uv, |lane| (lane.steps * lane.step).to_array());
    writer.write(Field::Steps, |lane| [lane.step; 2]);
    writer.write(Field::Jacobian, |lane| {
        [1.0 / lane.step, 0.0, 0.0, 1.0 / lane.step]
    });
    writer.write(Field::Fade, |_| [1.0]);
    writer.write(Field::Object, |_| [mesh.number() as f32]);
    for (number, (index, component)) in attribute_components(mesh, needs).into_iter().enumerate() {
        let attribute = &mesh.attributes()[index];
        let values = lanes.iter().map(|lane| attribute.at(lane.point)[component]);
        put(
            registers.lanes_mut(Field::attribute_register(number)),
            values,
        );
    }
}

/// `s` and `t` are compared this many steps to each side, so that their rounding does not show.
const ST_STEPS: f32 = 16.0;

struct FieldWriter<'a> {
    needs: &'a Needs,
    lanes: &'a [PointLane],
    registers: &'a mut Registers,
}

impl FieldWriter<'_> {
    fn write<const WIDTH: usize>(
        &mut self,
        field: Field,
        value: impl Fn(&PointLane) -> [f32; WIDTH],
    ) {
        if self.needs.includes(field) {
            let values: Vec<_> = self.lanes.iter().map(value).collect();
            for component in 0..WIDTH {
                let lanes = self.registers.lanes_mut(field.register(component));
                put(lanes, values.iter().map(|value| value[component]));
            }
        }
    }
}

/// Lanes of padding repeat the last value.
fn put(lanes: &mut [f32], values: impl ExactSizeIterator<Item = f32>) {
    let (own, padding) = lanes.split_at_mut(values.len());
    own.iter_mut()
        .zip(values)
        .for_each(|(lane, value)| *lane = value);
    padding.fill(own.last().copied().unwrap_or_default());
}

/// A power of two: about a thousandth, or more where coordinates are too large to resolve that.
fn step_at(point: Vec3) -> f32 {
    const EXPONENT: u32 = 0x7f80_0000;
    f32::from_bits(point.abs().max_element().max(16.0).to_bits() & EXPONENT) / 16_384.0
}
