//! The colour and opacity that an asset's materials give its surface.

use super::globals::{SurfaceState, given, triple};
use super::walker::Walker;
use crate::evaluator::batch::Field;
use crate::evaluator::builtins::color_of_map;
use crate::evaluator::graph::{ByObject, Graph, Value, Values};
use crate::evaluator::operations::Operation::{Clamp, Equal, Mul, Round};
use crate::evaluator::{Alpha, Material};

impl Walker<'_> {
    /// Multiplies `Cs` and `Os` by the material at each vertex.
    pub fn with_materials(&mut self, state: SurfaceState) -> SurfaceState {
        let conditions = self.conditions;
        let number = given(&mut self.graph, &conditions.material_number);
        // The place in the textures follows the number, unless it is `s` and `t`.
        let place = number.get(1..).and_then(|place| place.try_into().ok());
        let number = number.first().copied().unwrap_or(Value::ZERO);
        let materials = &conditions.materials;
        // The number has been interpolated, so it may be off by a rounding. The first and last rows are for no material.
        let number = self.graph.op(Round, &[number]);
        let row = self.graph.add(number, 1.0);
        let row = self.graph.op(
            Clamp,
            &[row, Value::ZERO, (materials.len() as f32 + 1.0).into()],
        );
        let plain = |material: &Material| {
            let values = with_alpha(
                &mut self.graph,
                material.factor.map(Value::from).into(),
                material.alpha,
            );
            Vec::from_iter(
                values
                    .iter()
                    .map(|value| value.uniform().filter(|x| x.is_finite()).unwrap_or(1.0)),
            )
        };
        let rows = [
            vec![vec![1.0; 4]],
            materials.iter().map(plain).collect(),
            vec![vec![1.0; 4]],
        ]
        .concat();
        let table = ByObject::new(&Vec::from_iter(0..rows.len() as u32), &rows);
        let plain = table.map_or(Values::from_elem(Value::ONE, 4), |table| {
            self.graph.row_of(&table, |_| row)
        });
        let numbered = materials.iter().enumerate();
        let mapped: Vec<_> = numbered
            .filter(|(_, material)| material.map.is_some())
            .collect();
        let tint = self.mapped_among(&mapped, number, place, &plain);
        SurfaceState {
            color: triple(&self.graph.each(Mul, &[&state.color, &tint[..3]])),
            opacity: triple(&self.graph.each(Mul, &[&state.opacity, &tint[3..]])),
            ..state
        }
    }

    /// Halves the list at each branch, so that a batch passes over all the materials that it does not have.
    fn mapped_among(
        &mut self,
        mapped: &[(usize, &Material)],
        number: Value,
        place: Option<[Value; 2]>,
        plain: &Values,
    ) -> Values {
        match *mapped {
            [] => plain.clone(),
            [(index, material)] => {
                let is_here = self.graph.op(Equal, &[number, (index as f32).into()]);
                let own = |walker: &mut Self| color_and_alpha(&mut walker.graph, material, place);
                self.choose(is_here, 4, &own, &|_| plain.clone())
            }
            _ => {
                let (first, second) = mapped.split_at(mapped.len() / 2);
                let is_first = self.graph.less(number, second[0].0 as f32);
                let among =
                    |half| move |walker: &mut Self| walker.mapped_among(half, number, place, plain);
                self.choose(is_first, 4, &among(first), &among(second))
            }
        }
    }
}

fn color_and_alpha(graph: &mut Graph, material: &Material, place: Option<[Value; 2]>) -> Values {
    let mut values: Values = material.factor.map(Value::from).into();
    if let Some((map, wraps)) = &material.map {
        let st = place.unwrap_or_else(|| graph.field(Field::St));
        let texel = color_of_map(graph, map, st, *wraps);
        values = graph.each(Mul, &[&values, &texel]);
    }
    with_alpha(graph, values, material.alpha)
}

fn with_alpha(graph: &mut Graph, mut values: Values, alpha: Alpha) -> Values {
    values[3] = match alpha {
        Alpha::Opaque => Value::ONE,
        Alpha::Blend => values[3],
        Alpha::Mask(cutoff) => {
            let is_cut = graph.less(values[3], cutoff);
            graph.not(is_cut)
        }
    };
    values
}
