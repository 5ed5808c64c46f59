//! Statements and declarations.

use super::branch::Destination;
use super::reference::Reference;
use super::walker::Walker;
use crate::graph::{Purpose, Value, Values};
use crate::lang::Jump;
use crate::lang::tree::{Declaration, Statement, Storage};
use crate::limits;

impl Walker<'_> {
    pub fn block(&mut self, statements: &[Statement]) {
        let height = self.memory.height();
        self.depth += 1;
        self.statements(statements);
        self.depth -= 1;
        self.memory.release(height);
    }

    /// What they declare stays.
    pub fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            if !self.spend(1) || self.stopped() {
                return;
            }
            match statement {
                Statement::Declare(declaration) => self.declare(declaration, None),
                Statement::Evaluate(expression) => drop(self.evaluate(expression)),
                Statement::Block(statements) => self.block(statements),
                Statement::If {
                    condition,
                    then,
                    otherwise,
                } => {
                    let truth = self.condition(condition);
                    let arm = |walker: &mut Self, statements| {
                        walker.block(statements);
                        walker.at(condition.span);
                    };
                    self.branch(
                        truth,
                        |walker| arm(walker, then),
                        |walker| arm(walker, otherwise),
                    );
                }
                Statement::Loop(repeated) => self.repeat(repeated),
                Statement::Jump {
                    jump: Jump::Break,
                    outer,
                } => self.jump(Destination::Break, *outer),
                Statement::Jump {
                    jump: Jump::Continue,
                    outer,
                } => self.jump(Destination::Continue, *outer),
                Statement::Return => self.jump(Destination::Return, 0),
                Statement::Lighting(lighting) => self.lighting(lighting),
            }
        }
    }

    /// `given` takes the place of the declaration's own value.
    pub fn declare(&mut self, declaration: &Declaration, given: Option<Values>) {
        let variable = self.program().variable(declaration.variable);
        let (width, is_given) = (variable.ty.base.width(), given.is_some());
        let length = declaration
            .length
            .as_ref()
            .map(|length| self.evaluate(length)[0]);
        let is_uniform = variable.storage == Storage::Uniform;
        let own = |walker: &mut Self| {
            declaration
                .value
                .as_ref()
                .map(|value| walker.evaluate_for(value, is_uniform))
        };
        let mut values = given.or_else(|| own(self)).unwrap_or_default();
        self.at(variable.span);
        match length.map(Value::uniform) {
            None if variable.ty.array => {}
            None => values.resize(width, Value::ZERO),
            Some(Some(length)) if (0.0..=limits::ARRAY_LENGTH as f32).contains(&length) => {
                let size = length as usize * width;
                if !is_given
                    && declaration
                        .value
                        .as_ref()
                        .is_some_and(|value| !value.ty.array)
                {
                    values = values.iter().copied().cycle().take(size).collect();
                } else if values.len() > size || (is_given && values.len() < size) {
                    let message = format!(
                        "`{}` holds {length} elements, and is given {}",
                        variable.name,
                        values.len() / width
                    );
                    self.graph.remark(Purpose::Error, message);
                }
                values.resize(size, Value::ZERO);
            }
            Some(Some(length)) => {
                let message = format!(
                    "an array of {length} elements is outside the limit of 0 to {}",
                    limits::ARRAY_LENGTH
                );
                self.graph.remark(Purpose::Error, message);
            }
            Some(None) => self.graph.remark(
                Purpose::Error,
                "the length of an array must be uniform".into(),
            ),
        }
        self.work += values.len() / 8;
        self.frame.variables[declaration.variable.index()] =
            Reference::to(self.memory.allocate(&values));
    }
}
