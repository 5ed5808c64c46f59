//! Runs a program at one vertex, in the plainest way: left to right, with arguments passed by reference.

use std::ops::Range;

use super::program::{Expression, Program, Statement, Variable};

/// Products of numbers up to this are still whole in `f32`.
const LARGEST: f64 = 2_000.0;
const MOST_STEPS: usize = 20_000;

pub struct Vertex {
    /// `P`, then the shader's parameters.
    pub outputs: Vec<f64>,
    pub printed: Vec<String>,
    pub left_a_domain: bool,
}

type Value = Vec<f64>;

enum Jump {
    Break(usize),
    Continue(usize),
    Return(Value),
}

struct Machine<'a> {
    program: &'a Program,
    /// Only ever grows.
    cells: Vec<f64>,
    /// By the number of a variable.
    places: Vec<Range<usize>>,
    vertex: Vertex,
    steps: usize,
    gave_up: bool,
}

/// Nothing if the numbers grow too large or the work too long.
pub fn run(program: &Program, [x, y]: [i32; 2]) -> Option<Vertex> {
    let mut places = vec![0..1, 1..2, 2..5];
    places.resize(program.variable_count, 0..0);
    let vertex = Vertex {
        outputs: Vec::new(),
        printed: Vec::new(),
        left_a_domain: false,
    };
    let mut machine = Machine {
        program,
        cells: vec![x.into(), y.into(), 0.0, 0.0, 0.0],
        places,
        vertex,
        steps: 0,
        gave_up: false,
    };
    program
        .outputs
        .iter()
        .for_each(|&output| machine.declare(output, Value::new()));
    let outputs = 2..machine.cells.len();
    machine.block(&program.body);
    (!machine.gave_up).then(|| Vertex {
        outputs: machine.cells[outputs].to_vec(),
        ..machine.vertex
    })
}

/// A float goes with every component of a triple.
fn each(a: &[f64], b: &[f64], op: impl Fn(f64, f64) -> f64) -> Value {
    (0..a.len().max(b.len()))
        .map(|i| op(a[i % a.len()], b[i % b.len()]))
        .collect()
}

fn binary(op: &str, a: &[f64], b: &[f64]) -> Value {
    let truth = |holds: bool| vec![f64::from(holds)];
    match op {
        "=" => b.to_vec(),
        "+" | "+=" => each(a, b, |a, b| a + b),
        "-" | "-=" => each(a, b, |a, b| a - b),
        "*" | "*=" => each(a, b, |a, b| a * b),
        "min" => each(a, b, f64::min),
        "max" => each(a, b, f64::max),
        "mod" => each(a, b, f64::rem_euclid),
        "." => vec![each(a, b, |a, b| a * b).iter().sum()],
        "^" => [(1, 2), (2, 0), (0, 1)]
            .map(|(i, j)| a[i] * b[j] - a[j] * b[i])
            .to_vec(),
        "==" => truth(a == b),
        "!=" => truth(a != b),
        "<" => truth(a[0] < b[0]),
        "<=" | "step" => truth(a[0] <= b[0]),
        ">" => truth(a[0] > b[0]),
        ">=" => truth(a[0] >= b[0]),
        _ => unreachable!("{op}"),
    }
}

impl Machine<'_> {
    fn allocate(&mut self, value: Value) -> Range<usize> {
        self.cells.extend(&value);
        self.cells.len() - value.len()..self.cells.len()
    }

    fn declare(&mut self, variable: Variable, mut value: Value) {
        value.resize(variable.ty.width(), 0.0);
        self.places[variable.number] = self.allocate(value);
    }

    fn place(&mut self, expression: &Expression) -> Range<usize> {
        match expression {
            Expression::Variable(variable) => self.places[variable.number].clone(),
            Expression::Element(variable, index) => {
                let cell = self.places[variable.number].start + self.value(index)[0] as usize;
                cell..cell + 1
            }
            _ => {
                let value = self.value(expression);
                self.allocate(value)
            }
        }
    }

    fn holds(&mut self, condition: &Expression) -> bool {
        self.value(condition)[0] != 0.0
    }

    fn value(&mut self, expression: &Expression) -> Value {
        let value = self.unchecked_value(expression);
        self.steps += 1;
        self.gave_up |=
            self.steps > MOST_STEPS || value.iter().any(|number| number.abs() > LARGEST);
        if self.gave_up {
            vec![0.0; value.len()]
        } else {
            value
        }
    }

    fn unchecked_value(&mut self, expression: &Expression) -> Value {
        match expression {
            Expression::Number(number) => vec![f64::from(*number)],
            Expression::Variable(_) | Expression::Element(..) => {
                let place = self.place(expression);
                self.cells[place].to_vec()
            }
            Expression::Triple(parts) => parts.iter().flat_map(|part| self.value(part)).collect(),
            Expression::Unary("!", value) => vec![f64::from(!self.holds(value))],
            Expression::Unary(op, value) => binary(op, &[0.0], &self.value(value)),
            Expression::Binary("&&", sides) => {
                vec![f64::from(self.holds(&sides[0]) && self.holds(&sides[1]))]
            }
            Expression::Binary("||", sides) => {
                vec![f64::from(self.holds(&sides[0]) || self.holds(&sides[1]))]
            }
            Expression::Binary(op, sides) => {
                binary(op, &self.value(&sides[0]), &self.value(&sides[1]))
            }
            Expression::Choose(parts) => {
                let taken = if self.holds(&parts[0]) { 1 } else { 2 };
                self.value(&parts[taken])
            }
            Expression::Assign(op, sides) => {
                let place = self.place(&sides[0]);
                let old = self.cells[place.clone()].to_vec();
                let new = binary(op, &old, &self.value(&sides[1]));
                self.cells[place].copy_from_slice(&new);
                new
            }
            Expression::Increment(target) => {
                let cell = self.place(target).start;
                self.cells[cell] += 1.0;
                vec![self.cells[cell] - 1.0]
            }
            Expression::Builtin(name, arguments) => {
                let places: Vec<_> = arguments
                    .iter()
                    .map(|argument| self.place(argument))
                    .collect();
                let values: Vec<_> = places.into_iter().map(|place| &self.cells[place]).collect();
                match (*name, &values[..]) {
                    ("abs", [[x]]) => vec![x.abs()],
                    ("floor", [[x]]) => vec![x.floor()],
                    ("sqrt", [[x]]) => {
                        self.vertex.left_a_domain |= *x < 0.0;
                        vec![x.max(0.0).sqrt()]
                    }
                    _ => binary(name, values[0], values[1]),
                }
            }
            Expression::Call(number, arguments) => {
                let function = &self.program.functions[*number];
                let places: Vec<_> = arguments
                    .iter()
                    .map(|argument| self.place(argument))
                    .collect();
                for ((parameter, _), place) in function.parameters.iter().zip(places) {
                    self.places[parameter.number] = place;
                }
                match self.block(&function.body) {
                    Some(Jump::Return(value)) => value,
                    _ => vec![0.0; function.result.width()],
                }
            }
        }
    }

    fn block(&mut self, statements: &[Statement]) -> Option<Jump> {
        statements
            .iter()
            .find_map(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Option<Jump> {
        match statement {
            Statement::Declare(variable, values) => {
                let value = values.iter().flat_map(|value| self.value(value)).collect();
                self.declare(*variable, value);
            }
            Statement::Evaluate(expression) => drop(self.value(expression)),
            Statement::Print(value) => {
                let value = self.value(value)[0] as i32;
                self.vertex
                    .printed
                    .push(format!("{} {} {value}", self.cells[0], self.cells[1]));
            }
            Statement::If(condition, then, otherwise) => {
                let taken = if self.holds(condition) {
                    then
                } else {
                    otherwise
                };
                return self.block(taken);
            }
            Statement::Loop {
                counter,
                condition,
                step,
                body,
            } => {
                self.declare(*counter, Value::new());
                while self.holds(condition) {
                    match self.block(body) {
                        None | Some(Jump::Continue(1)) => {
                            drop(step.as_ref().map(|step| self.value(step)))
                        }
                        Some(Jump::Break(1)) => break,
                        Some(Jump::Break(levels)) => return Some(Jump::Break(levels - 1)),
                        Some(Jump::Continue(levels)) => return Some(Jump::Continue(levels - 1)),
                        returned => return returned,
                    }
                }
            }
            Statement::Break(levels) => return Some(Jump::Break(*levels)),
            Statement::Continue(levels) => return Some(Jump::Continue(*levels)),
            Statement::Return(value) => {
                return Some(Jump::Return(
                    value.iter().flat_map(|v| self.value(v)).collect(),
                ));
            }
        }
        None
    }
}
