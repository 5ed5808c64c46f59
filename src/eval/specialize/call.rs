//! Calls. A function is inlined, and a built-in adds its own steps.

use super::branch::Destination;
use super::memory::Place;
use super::walker::Walker;
use crate::builtins::{Argument, Call, table};
use crate::graph::{Purpose, Value, Values};
use crate::lang::tree::{Callee, Expression, FunctionId};
use crate::lang::{BuiltinId, Global, Library, Type};

impl Walker<'_> {
    pub fn call(&mut self, callee: Callee, arguments: &[Expression], written: &[usize], call: &Expression) -> Values {
        let references: Vec<_> = arguments.iter().map(|argument| self.reference(argument)).collect();
        self.at(call.span);
        // An element with a varying index is passed as a copy, and copied back.
        let mut places = Vec::with_capacity(references.len());
        for reference in &references {
            places.push(reference.only_place().unwrap_or_else(|| {
                let values = self.load(reference);
                self.memory.allocate(&values)
            }));
        }
        let result = match callee {
            Callee::Function(id) => self.inline(id, &places),
            Callee::Builtin(id, _) => {
                let typed: Vec<_> = arguments.iter().map(|argument| argument.ty).zip(places.iter().cloned()).collect();
                let passed =
                    typed.iter().map(|(ty, place)| Argument { ty: *ty, values: self.memory.read(place.clone()) });
                let outputs: Vec<_> = written.iter().map(|&index| (index, places[index].clone())).collect();
                self.builtin(id, passed.collect(), &outputs, call.ty)
            }
        };
        self.at(call.span);
        for &index in written.iter().filter(|&&index| references[index].only_place().is_none()) {
            self.store(&references[index], &self.memory.read(places[index].clone()));
        }
        result
    }

    fn inline(&mut self, id: FunctionId, arguments: &[Place]) -> Values {
        let function = &self.program().functions[id.0 as usize];
        let width = self.program().variable(function.result).ty.base.width();
        let result = self.memory.allocate(&Values::from_elem(Value::ZERO, width));
        for (variable, place) in function.parameters.iter().zip(arguments).chain([(&function.result, &result)]) {
            self.frame.places[variable.0 as usize] = place.clone();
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
        outputs: &[(usize, Place)],
        result: Type,
    ) -> Values {
        self.work += arguments.iter().map(|argument| argument.values.len()).sum::<usize>();
        let is_varying_text = |(index, argument): &(usize, &Argument)| {
            argument.ty == Type::STRING
                && argument.values[0].uniform().is_none()
                && outputs.iter().all(|output| output.0 != *index)
        };
        if let Some((index, _)) = arguments.iter().enumerate().find(is_varying_text) {
            return self.for_each_text(arguments[index].values[0], result, |walker, text| {
                let mut arguments = arguments.clone();
                arguments[index].values[0] = text;
                walker.builtin(id, arguments, outputs, result)
            });
        }
        self.calls += 1;
        self.reporter();
        let globals = self.place(Global::ALL[0]).start..self.place(Global::ALL[Global::ALL.len() - 1]).end;
        let mut call = Call {
            name: table().name(id),
            shader_name: &self.frame.instance.program.shader.name,
            graph: &mut self.graph,
            scene: &self.frame.instance.scene,
            messages: &self.messages,
            arguments: &mut arguments,
            result,
            globals: self.memory.view(globals),
            salt: [self.round, (self.calls as f32).into()],
            wants_uniform: self.wants_uniform,
        };
        let values = table().call(id, &mut call);
        for (index, place) in outputs {
            self.memory.write(place.clone(), &arguments[*index].values);
        }
        values
    }

    /// Makes a call for each string that `text` may be, in the lanes where it is.
    fn for_each_text(&mut self, text: Value, result: Type, call: impl Fn(&mut Self, Value) -> Values) -> Values {
        let (bounds, known) = (self.graph.bounds(text), self.graph.strings.count());
        let unforeseen = self.graph.outside(text, 0.0, known as f32 - 1.0);
        self.reporter().report(Purpose::Error, unforeseen, &[], |_| {
            "this string is made further on in a varying loop; give it a variable before the loop".into()
        });
        let mut values = Values::from_elem(Value::ZERO, result.base.width());
        for number in bounds.low as usize..known.min((bounds.high as usize).saturating_add(1)) {
            if self.spend(1) {
                let (candidate, others) = (Value::from(number as f32), values.clone());
                let here = self.graph.equal(text, candidate);
                values = self.choose(here, values.len(), |walker| call(walker, candidate), |_| others);
            }
        }
        values
    }
}
