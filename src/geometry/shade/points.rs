//! Writes the fields for loose points. Each is the middle of a tiny grid, so that derivatives work.

use std::ops::Range;

use glam::{Vec2, Vec3};

use super::Needs;
use super::weld::{Routes, Span};
use crate::batch::Field;
use crate::geometry::ControlMesh;
use crate::simd::Registers;

pub fn fill(
    mesh: &ControlMesh,
    needs: &Needs,
    points: Range<usize>,
    registers: &mut Registers,
    routes: &mut Routes,
) {
    let side = 2 * needs.border + 1;
    registers.set_window(0..points.len() * side * side);
    registers.set_row_length(side);
    for (k, point) in points.clone().enumerate() {
        routes.inner.push(Span {
            lane: k * side * side + side * side / 2,
            vertices: point..point + 1,
            backwards: false,
        });
    }
    for lane in 0..registers.window().len() {
        let point = (points.start + lane / (side * side)).min(points.end - 1);
        let (centre, wedge) = (mesh.points[point], &mesh.wedges[point]);
        let along = Vec3::X.reject_from_normalized(wedge.normal);
        let along = if along.length() > 0.1 {
            along.normalize()
        } else {
            Vec3::Y.cross(wedge.normal).normalize_or(Vec3::Z)
        };
        let across = wedge.normal.cross(along);
        let step = step_at(centre);
        let offset = (Vec2::new((lane % side) as f32, (lane / side % side) as f32)
            - needs.border as f32)
            * step;
        let position = if offset == Vec2::ZERO {
            centre
        } else {
            centre + along * offset.x + across * offset.y
        };
        let st = mesh
            .projector
            .as_ref()
            .map_or(wedge.st + offset, |projector| {
                projector.st(
                    position.as_dvec3(),
                    &projector.chart(centre.as_dvec3(), wedge.normal.as_dvec3()),
                )
            });

        let mut set = |field: Field, values: &[f32]| {
            if matches!(field, Field::P | Field::N | Field::St) || needs.fields.contains(field) {
                values
                    .iter()
                    .enumerate()
                    .for_each(|(k, &value)| registers.lanes_mut(field.register(k))[lane] = value);
            }
        };
        set(Field::P, &position.to_array());
        set(Field::N, &wedge.normal.to_array());
        set(Field::Ng, &wedge.normal.to_array());
        set(Field::DPdu, &along.to_array());
        set(Field::DPdv, &across.to_array());
        set(Field::St, &st.to_array());
        set(Field::Uv, &offset.to_array());
        set(Field::Steps, &[step; 2]);
        set(Field::Jacobian, &[1.0 / step, 0.0, 0.0, 1.0 / step]);
        let attributes = needs
            .attributes
            .iter()
            .map(|&index| &mesh.attributes()[index]);
        let values = attributes.flat_map(|attribute| {
            &attribute.values[point * attribute.kind.width()..][..attribute.kind.width()]
        });
        for (component, &value) in values.enumerate() {
            registers.lanes_mut(Field::attribute_register(component))[lane] = value;
        }
    }
}

/// A power of two: about a thousandth, or more where coordinates are too large to resolve that.
fn step_at(point: Vec3) -> f32 {
    const EXPONENT: u32 = 0x7f80_0000;
    f32::from_bits(point.abs().max_element().max(16.0).to_bits() & EXPONENT) / 16_384.0
}
