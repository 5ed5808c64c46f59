//! Writes the fields for loose points. Each has one lane, unless the shader needs it to be the middle of a tiny grid.

use std::ops::Range;

use glam::{Vec2, Vec3};

use super::tile::{LaneSpan, Routes};
use crate::evaluator::batch::Field;
use crate::evaluator::simd::Registers;
use crate::geometry::control::{FaceChart, Wedge};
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
    if each == 1 {
        routes.inner.push(span(0, points.clone()));
    }
    if let (1, [wedge]) = (each, &mesh.wedges[..]) {
        // With nothing stored in between, what the points share costs no more than filling a register.
        let (shared, first) = (PointLane::of(wedge), points.start);
        let lanes = mesh.points[points].iter().enumerate();
        let lanes = lanes.map(move |(k, &centre)| shared.at(first + k, centre));
        return write_fields(mesh, needs, lanes, registers);
    }
    let patches = patches(mesh, points.clone());
    if each == 1 {
        return write_fields(mesh, needs, patches.iter().copied(), registers);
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
    let lanes = Vec::from_iter((0..count).map_while(in_grid));
    write_fields(mesh, needs, lanes.iter().copied(), registers);
}

/// A place in the plane across a point's normal.
#[derive(Clone, Copy)]
struct PointLane {
    point: usize,
    centre: Vec3,
    normal: Vec3,
    along: Vec3,
    across: Vec3,
    step: f32,
    /// How far it is from the point.
    steps: Vec2,
}

impl PointLane {
    /// At the origin.
    fn of(&Wedge { normal, .. }: &Wedge) -> Self {
        let along = Vec3::X.reject_from_normalized(normal);
        let along = match along.length() > 0.1 {
            true => along.normalize(),
            false => Vec3::Y.cross(normal).normalize_or(Vec3::Z),
        };
        Self {
            point: 0,
            centre: Vec3::ZERO,
            normal,
            along,
            across: normal.cross(along),
            step: step_at(Vec3::ZERO),
            steps: Vec2::ZERO,
        }
    }

    #[inline]
    fn at(self, point: usize, centre: Vec3) -> Self {
        Self {
            point,
            centre,
            step: step_at(centre),
            steps: Vec2::ZERO,
            ..self
        }
    }

    #[inline]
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
    let mut last = PointLane::of(mesh.wedge_at(points.start));
    let patch = |point: usize| {
        let wedge = mesh.wedge_at(point);
        if wedge.normal != last.normal {
            last = PointLane::of(wedge);
        }
        PointLane {
            normal: wedge.normal,
            ..last.at(point, mesh.points[point])
        }
    };
    points.map(patch).collect()
}

fn write_fields(
    mesh: &ControlMesh,
    needs: &Needs,
    lanes: impl ExactSizeIterator<Item = PointLane> + Clone,
    registers: &mut Registers,
) {
    let mut writer = FieldWriter {
        needs,
        lanes: lanes.clone(),
        registers,
    };
    let one_chart = mesh
        .projector
        .as_ref()
        .and_then(|projector| projector.one_chart());
    let st = |lane: &PointLane, steps: Vec2| match (&mesh.projector, &one_chart) {
        (Some(projector), Some(chart)) => projector.st(lane.position(steps).as_dvec3(), chart),
        (Some(projector), None) => {
            let chart = projector.chart(lane.centre.as_dvec3(), lane.normal.as_dvec3());
            projector.st(lane.position(steps).as_dvec3(), &chart)
        }
        (None, _) => mesh.wedge_at(lane.point).st + steps * lane.step,
    };
    writer.write(Field::P, |lane| lane.position(lane.steps).to_array());
    writer.write(Field::N, |lane| lane.normal.to_array());
    writer.write(Field::Ng, |lane| lane.normal.to_array());
    writer.write(Field::DPdu, |lane| lane.along.to_array());
    writer.write(Field::DPdv, |lane| lane.across.to_array());
    // The same as `st`, but with no branch left in it, the commonest case becomes a loop over vectors.
    match (&mesh.projector, &one_chart) {
        (Some(projector), &Some(FaceChart::Flat(gradients))) => writer.write(Field::St, |lane| {
            projector
                .flat_st(lane.position(lane.steps).as_dvec3(), gradients)
                .to_array()
        }),
        _ => writer.write(Field::St, |lane| st(lane, lane.steps).to_array()),
    }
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
        let values = lanes
            .clone()
            .map(|lane| attribute.at(lane.point)[component]);
        let count = values.len();
        let own = registers.lanes_mut(Field::attribute_register(number));
        own.iter_mut()
            .zip(values)
            .for_each(|(lane, value)| *lane = value);
        pad(own, count);
    }
}

/// `s` and `t` are compared this many steps to each side, so that their rounding does not show.
const ST_STEPS: f32 = 16.0;

struct FieldWriter<'a, Lanes> {
    needs: &'a Needs,
    lanes: Lanes,
    registers: &'a mut Registers,
}

impl<Lanes: ExactSizeIterator<Item = PointLane> + Clone> FieldWriter<'_, Lanes> {
    fn write<const WIDTH: usize>(
        &mut self,
        field: Field,
        value: impl Fn(&PointLane) -> [f32; WIDTH],
    ) {
        if !self.needs.includes(field) {
            return;
        }
        let count = self.lanes.len();
        let mut components = self.registers.several_mut::<WIDTH>(field.register(0));
        let own = components.each_mut().map(|lanes| &mut lanes[..count]);
        for (index, lane) in (0..count).zip(self.lanes.clone()) {
            let value = value(&lane);
            for component in 0..WIDTH {
                own[component][index] = value[component];
            }
        }
        components.into_iter().for_each(|lanes| pad(lanes, count));
    }
}

/// Lanes of padding repeat the last value.
fn pad(lanes: &mut [f32], count: usize) {
    let (own, padding) = lanes.split_at_mut(count);
    padding.fill(own.last().copied().unwrap_or_default());
}

/// A power of two: about a thousandth, or more where coordinates are too large to resolve that.
#[inline]
fn step_at(point: Vec3) -> f32 {
    const EXPONENT: u32 = 0x7f80_0000;
    let power = |number: f32| f32::from_bits(number.to_bits() & EXPONENT);
    point.map(power).max(Vec3::splat(16.0)).max_element() / 16_384.0
}
