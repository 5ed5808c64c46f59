//! The surface round a vertex, as far as the arguments of an exported function tell it.
//!
//! As at a loose point, it is the plane across `N`, and derivatives are taken along two unit axes in that plane.

use glam::{DMat4, DVec3};

use super::routine::Routine;
use crate::evaluator::batch::Field;
use crate::evaluator::graph::{Graph, Interval, Triple, Value, Values};
use crate::evaluator::operations::Operation::{Add, Mul, Neg, Select, Sqrt, Sub};
use crate::evaluator::simd::Register;

/// How `s` and `t` run. `u` and `v` are the same two.
#[derive(Clone, Copy)]
pub enum Surface {
    /// Where `s` and `t` are 0, and how `P` changes with each.
    Plane { corner: DVec3, tangents: [DVec3; 2] },
    /// The caller says, by `dPds` and `dPdt`.
    Mesh,
}

impl Surface {
    /// That of loose points, whose parameters move as far as they do.
    const LOOSE: Self = Self::Plane {
        corner: DVec3::ZERO,
        tangents: [DVec3::X, DVec3::NEG_Z],
    };

    /// The primitive `plane`, so far across and so placed.
    pub fn plane(size: f64, placement: DMat4) -> Self {
        Self::Plane {
            corner: placement.transform_point3(DVec3::new(-0.5, 0.0, 0.5) * size),
            tangents: [DVec3::X, DVec3::NEG_Z].map(|axis| placement.transform_vector3(axis * size)),
        }
    }

    /// A shader that never asks about the parameters gets those of loose points, on any mesh.
    pub(super) fn as_seen_by(self, routine: &Routine) -> Self {
        let asking: &[Field] = match self {
            Self::Plane { .. } => &[Field::St, Field::Uv],
            Self::Mesh => &[Field::St, Field::Uv, Field::DPdu, Field::DPdv],
        };
        let asks = |register| Field::of(register).is_some_and(|(field, _)| asking.contains(&field));
        if routine.inputs_read(asks).is_empty() {
            Self::LOOSE
        } else {
            self
        }
    }
}

/// The two axes at a vertex, and the parameters in terms of them.
pub struct Axes {
    normal: Triple,
    units: [Triple; 2],
    /// How far a unit of `s` goes along each axis, and then a unit of `t`.
    jacobian: [Value; 4],
}

impl Axes {
    pub fn new(graph: &mut Graph, surface: Surface) -> Self {
        let given: Triple = graph.field(Field::N);
        let normal = normalized(graph, &given);
        let (first, spare, jacobian) = match surface {
            Surface::Plane {
                tangents: [by_s, by_t],
                ..
            } => {
                let (along, up) = (
                    by_s.normalize_or(DVec3::X),
                    by_s.cross(by_t).normalize_or(DVec3::Y),
                );
                let jacobian = [
                    by_s.length(),
                    0.0,
                    by_t.dot(along),
                    by_t.dot(up.cross(along)),
                ];
                (
                    constant(along),
                    constant(up),
                    Some(jacobian.map(|rate| Value::from(rate as f32))),
                )
            }
            Surface::Mesh => {
                let [by_s, by_t]: [Triple; 2] =
                    [Field::DPdu, Field::DPdv].map(|field| graph.field(field));
                (normalized(graph, &by_s), by_t, None)
            }
        };
        let along = across_normal(graph, first, spare, normal);
        let units = [along, graph.cross(&normal, &along)];
        for (unit, name) in [(normal, "N"), (units[0], "along"), (units[1], "across")] {
            graph.name_components(&unit, name);
        }
        let jacobian = jacobian.unwrap_or_else(|| {
            std::array::from_fn(|k| {
                let tangent: Triple = graph.field([Field::DPdu, Field::DPdv][k / 2]);
                dot(graph, &tangent, &units[k % 2])
            })
        });
        Self {
            normal,
            units,
            jacobian,
        }
    }

    /// What a field holds, if it is no argument. `edge` is the side of a micropolygon.
    pub fn field(&self, graph: &mut Graph, register: Register, edge: f32) -> Option<Value> {
        let (field, k) = Field::of(register)?;
        let rates = |parameter: usize| [0, 1].map(|axis| self.jacobian[2 * parameter + axis]);
        let mut tangent = |parameter| {
            graph.sum_of_products(
                rates(parameter)
                    .into_iter()
                    .zip(self.units.map(|unit| unit[k])),
            )
        };
        Some(match field {
            Field::P | Field::St => return None,
            Field::N | Field::Ng => self.normal[k],
            Field::DPdu => tangent(0),
            Field::DPdv => tangent(1),
            Field::Uv => graph.input(Field::St.register(k)),
            Field::Steps => {
                let square = dot(graph, &rates(k), &rates(k));
                let length = graph.op(Sqrt, &[square]);
                graph.div(edge, length)
            }
            Field::Jacobian => self.jacobian[k],
            Field::Real | Field::Fade => Value::ONE,
            Field::Object | Field::StChanges => Value::ZERO,
        })
    }

    /// How an argument changes along each axis.
    pub fn changes(&self, graph: &mut Graph, register: Register) -> Option<Values> {
        let [a, b, c, d] = self.jacobian;
        match Field::of(register)? {
            (Field::P, k) => Some(self.units.iter().map(|unit| unit[k]).collect()),
            (Field::St, k) => {
                let [minus_b, minus_c] = [b, c].map(|rate| graph.op(Neg, &[rate]));
                let determinant = dot(graph, &[a, b], &[d, minus_c]);
                let row = [[d, minus_c], [minus_b, a]][k];
                Some(
                    row.iter()
                        .map(|&rate| graph.div(rate, determinant))
                        .collect(),
                )
            }
            _ => None,
        }
    }
}

/// The unit vector across `normal` that is nearest to `wanted`. Where those are nearly one line, it is across `spare`.
fn across_normal(graph: &mut Graph, wanted: Triple, spare: Triple, normal: Triple) -> Triple {
    let height = dot(graph, &wanted, &normal);
    let above = graph.each(Mul, &[&normal, &[height]]);
    let level = graph.each(Sub, &[&wanted, &above]);
    let square = dot(graph, &level, &level);
    let is_long = graph.less(0.01, square);
    let other = graph.cross(&spare, &normal);
    let chosen = graph.each(Select, &[&[is_long], &level, &other]);
    normalized(graph, &chosen)
}

/// The point of a plane over `x` and `z`, its normal, and its `s` and `t`. Nothing unless it is a plane that has one.
pub fn over(graph: &mut Graph, surface: Surface, [x, z]: [Value; 2]) -> Option<Vec<Value>> {
    let Surface::Plane {
        corner,
        tangents: [by_s, by_t],
    } = surface
    else {
        return None;
    };
    let normal = by_s.cross(by_t);
    if normal.y.abs() <= 1e-3 * normal.length() {
        return None;
    }
    // Each is linear in `x` and `z`, with these two rates and this value at the corner.
    let linear = [
        (-normal.x / normal.y, -normal.z / normal.y, corner.y),
        (-by_t.z / normal.y, by_t.x / normal.y, 0.0),
        (by_s.z / normal.y, -by_s.x / normal.y, 0.0),
    ];
    let [y, s, t] = linear.map(|(by_x, by_z, start)| {
        let rates = [by_x, by_z].map(|rate| Value::from(rate as f32));
        let moved = dot(graph, &[x, z], &rates);
        let at_origin = (start - by_x * corner.x - by_z * corner.z) as f32 + 0.0;
        graph.op(Add, &[moved, at_origin.into()])
    });
    Some([&[x, y, z][..], &constant(normal.normalize()), &[s, t]].concat())
}

fn constant(vector: DVec3) -> Triple {
    // Adding zero turns -0 into 0.
    vector.to_array().map(|axis| Value::from(axis as f32 + 0.0))
}

pub fn dot(graph: &mut Graph, a: &[Value], b: &[Value]) -> Value {
    graph.sum_of_products(a.iter().copied().zip(b.iter().copied()))
}

/// 0 at and below zero, where its slope is 0 too.
pub fn root(graph: &mut Graph, square: Value) -> Value {
    let is_positive = graph.less(0.0, square);
    let root = graph.op(Sqrt, &[square]);
    graph.select(is_positive, root, 0.0)
}

/// Zero stays zero.
pub fn normalized(graph: &mut Graph, vector: &[Value]) -> Triple {
    let square = dot(graph, vector, vector);
    let is_positive = graph.less(0.0, square);
    let length = graph.op(Sqrt, &[square]);
    let inverse = graph.div(1.0, length);
    let scale = graph.select(is_positive, inverse, 0.0);
    std::array::from_fn(|axis| {
        let unit = graph.mul(vector[axis], scale);
        if unit != scale {
            graph.assume(unit, Interval::SIGNED_UNIT);
        }
        unit
    })
}
