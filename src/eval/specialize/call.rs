//! Calls. A function is inlined, and a built-in adds its own steps.

use super::branch::Destination;
use super::reference::Reference;
use super::walker::Walker;
use crate::builtins::{Argument, Call, table, when_unlit};
use crate::graph::{Purpose, Value, Values};
use crate::lang::tree::{Callee, Expression, FunctionId};
use crate::lang::{BuiltinId, Global, Library, Type};

impl Walker<'_> {
    pub fn call(
        &mut self,
        callee: Callee,
        arguments: &[Expression],
        written: &[usize],
        call: &Expression,
    ) -> Values {
        let references: Vec<_> = arguments
            .iter()
            .map(|argument| self.reference(argument))
            .collect();
        self.at(call.span);
        if let Some(number) = self.without_light(callee) {
            return Values::from_elem(number.into(), call.ty.base.width());
        }
        let result = match callee {
            Callee::Function(id) => self.inline(id, references),
            Callee::Builtin(id, _) => {
                let passed = arguments.iter().zip(&references);
                let passed = passed.map(|(argument, reference)| Argument {
                    ty: argument.ty,
                    values: self.load(reference),
                });
                let (passed, outputs): (_, Vec<_>) = (
                    passed.collect(),
                    written
                        .iter()
                        .map(|&index| (index, &references[index]))
                        .collect(),
                );
                self.builtin(id, passed, &outputs, call.ty.base.width())
            }
        };
        self.at(call.span);
        result
    }

    /// The number that stands in for a built-in while a surface is unlit.
    fn without_light(&self, callee: Callee) -> Option<f32> {
        if !self.unlit {
            return None;
        }
        match callee {
            Callee::Builtin(id, _) => when_unlit(table().name(id)),
            Callee::Function(id) => {
                let function = &self.program().functions[id.index()];
                function.builtin?;
                when_unlit(&self.program().variable(function.result).name)
            }
        }
    }

    fn inline(&mut self, id: FunctionId, arguments: Vec<Reference>) -> Values {
        let function = &self.program().functions[id.index()];
        let width = self.program().variable(function.result).ty.base.width();
        let result = self.memory.allocate(&Values::from_elem(Value::ZERO, width));
        self.frame.variables[function.result.index()] = Reference::to(result.clone());
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            self.frame.variables[parameter.index()] = argument;
        }
        let outer = std::mem::replace(&mut self.frame.in_builtin, function.builtin.is_some());
        self.catching(Destination::Return, |walker| walker.block(&function.body));
        self.frame.in_builtin = outer;
        self.memory.read(result)
    }

    fn builtin(
        &mut self,
        id: BuiltinId,
        mut arguments: Vec<Argument>,
        outputs: &[(usize, &Reference)],
        width: usize,
    ) -> Values {
        self.work += arguments
            .iter()
            .map(|argument| argument.values.len())
            .sum::<usize>();
        let is_varying_text = |(index, argument): &(usize, &Argument)| {
            argument.ty == Type::STRING
                && argument.values[0].uniform().is_none()
                && outputs.iter().all(|output| output.0 != *index)
        };
        if let Some((index, _)) = arguments.iter().enumerate().find(is_varying_text) {
            return self.for_each_text(arguments[index].values[0], width, |walker, text| {
                let mut arguments = arguments.clone();
                arguments[index].values[0] = text;
                walker.builtin(id, arguments, outputs, width)
            });
        }
        self.calls += 1;
        self.reporter();
        let globals =
            self.place(Global::ALL[0]).start..self.place(Global::ALL[Global::ALL.len() - 1]).end;
        let mut call = Call {
            name: table().name(id),
            shaders: &self.frame.shaders,
            graph: &mut self.graph,
            surroundings: &self.frame.instance.surroundings,
            messages: &self.messages,
            arguments: &mut arguments,
            width,
            globals: self.memory.view(globals),
            salt: [self.round, (self.calls as f32).into()],
            wants_uniform: self.wants_uniform,
            unlit: self.unlit,
            faceted_normals: self.frame.faceted_normals,
        };
        let values = table().call(id, &mut call);
        for &(index, reference) in outputs {
            self.store(reference, &arguments[index].values);
        }
        values
    }

    /// Makes a call for each string that `text` may be, in the lanes where it is.
    fn for_each_text(
        &mut self,
        text: Value,
        width: usize,
        call: impl Fn(&mut Self, Value) -> Values,
    ) -> Values {
        let (bounds, known) = (self.graph.bounds(text), self.graph.strings.count());
        let unforeseen = self.graph.outside(text, 0.0, known as f32 - 1.0);
        self.reporter().report(Purpose::Error, unforeseen, &[], |_| {
            "this string is made further on in a varying loop; give it a variable before the loop".into()
        });
        let mut values = Values::from_elem(Value::ZERO, width);
        for number in bounds.low as usize..known.min((bounds.high as usize).saturating_add(1)) {
            if self.spend(1) {
                let (candidate, others) = (Value::from(number as f32), values.clone());
                let here = self.graph.equal(text, candidate);
                values = self.choose(
                    here,
                    values.len(),
                    |walker| call(walker, candidate),
                    |_| others,
                );
            }
        }
        values
    }
}
