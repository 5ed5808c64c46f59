//! Values that differ from object to object, so that many objects can share one tree of steps.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Graph, Interval, LaneFunction, Node, Step, Value, Values};
use crate::evaluator::batch::Field;
use crate::evaluator::simd::LANES;

/// A row of floats for each of some objects. A lane finds its own row by [`Field::Object`].
#[derive(Clone, PartialEq)]
pub struct ByObject {
    /// The range of each column.
    ranges: Vec<[f32; 2]>,
    /// Gives the columns in which the rows differ.
    look_up: LaneFunction,
}

impl ByObject {
    /// There is a row for each of the objects' `numbers`. Nothing unless all are finite and of one length.
    pub fn new(numbers: &[u32], rows: &[Vec<f32>]) -> Option<Self> {
        let width = rows.first()?.len();
        let is_sound = |row: &Vec<f32>| row.len() == width && row.iter().all(|x| x.is_finite());
        if !rows.iter().all(is_sound) {
            return None;
        }
        let range = |column: usize| {
            let widen = |[low, high]: [f32; 2], row: &Vec<f32>| {
                [low.min(row[column]), high.max(row[column])]
            };
            rows.iter().fold([rows[0][column]; 2], widen)
        };
        let ranges: Vec<_> = (0..width).map(range).collect();
        let differs = |&column: &usize| ranges[column][0] != ranges[column][1];
        let columns: Vec<_> = (0..width).filter(differs).collect();
        let own_part = |row: &Vec<f32>| columns.iter().map(|&column| row[column]).collect();
        let table = numbers.iter().copied().zip(rows.iter().map(own_part));
        Some(Self {
            look_up: look_up(table.collect(), columns.len()),
            ranges,
        })
    }
}

fn look_up(rows: FxHashMap<u32, Vec<f32>>, width: usize) -> LaneFunction {
    LaneFunction::of_blocks(width, move |inputs, outputs, _| {
        let mut start = 0;
        // A block seldom holds more than one object.
        for same in inputs[0].chunk_by(|a, b| a == b) {
            let lanes = start..LANES.min(start + same.len());
            start = lanes.end;
            // Lanes of padding may hold any number.
            let row = rows.get(&(same[0] as u32)).map_or(&[][..], Vec::as_slice);
            for (column, output) in outputs.iter_mut().enumerate() {
                output[lanes.clone()].fill(row.get(column).copied().unwrap_or(0.0));
            }
        }
    })
}

impl Graph {
    fn object_number(&self) -> Option<Node> {
        let register = Field::Object.register(0);
        let input = self.inputs.iter().find(|input| input.1 == register);
        input.map(|input| input.0)
    }

    /// Whether any value so far differs from object to object.
    pub fn has_values_by_object(&self) -> bool {
        self.object_number().is_some()
    }

    /// Drops the steps so far, but for those that would have been uniform for one object alone. Gives what those make.
    pub fn keep_steps_by_object(&mut self) -> FxHashSet<Node> {
        let mut kept = FxHashSet::from_iter(self.object_number());
        for step in self.take_steps() {
            let Step::Op(op) = step else { continue };
            let is_kept = |input: &Value| input.node().is_none_or(|node| kept.contains(&node));
            if !kept.is_empty() && op.inputs.iter().all(is_kept) {
                kept.extend(op.results());
                self.push(Step::Op(op));
            }
        }
        kept
    }

    /// A column in which all the objects agree is uniform.
    pub fn by_object(&mut self, table: &ByObject) -> Values {
        self.row_of(table, |graph| graph.input(Field::Object.register(0)))
    }

    /// The row that has some other `number` than the object's.
    pub fn row_of(&mut self, table: &ByObject, number: impl FnOnce(&mut Self) -> Value) -> Values {
        let mut differing = Values::new();
        if table.look_up.outputs > 0 {
            let number = number(self);
            differing = self.on_each_lane(&table.look_up, &[number]);
        }
        let mut differing = differing.into_iter();
        let column = |&[low, high]: &[f32; 2]| {
            if low == high {
                return Value::from(low);
            }
            let value = differing.next().unwrap_or(Value::ZERO);
            self.assume(value, Interval::new(low, high));
            value
        };
        table.ranges.iter().map(column).collect()
    }
}
