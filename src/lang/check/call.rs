//! Calls, and the choice among overloads.

use super::checker::Checker;
use crate::lang::ast::{self, ExpressionKind as Written};
use crate::lang::tree::{BuiltinTraits, Callee, Expression, FunctionId, Kind};
use crate::lang::types::Conversion;
use crate::lang::{Base, Overload, Problem, Signature, Span, Type, habits};

#[derive(Clone, Copy)]
pub(super) enum Candidate {
    Authors(FunctionId),
    Builtin(&'static Overload),
}

/// Lower is better. The author's function wins over a built-in unless only the built-in takes a float as it is.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    promotions: usize,
    builtin: bool,
    recolorings: usize,
    relabellings: usize,
    /// With nothing to choose by, `noise()` and its like give a float.
    gives_more_than_a_float: bool,
}

impl Checker<'_> {
    fn signature<'c>(&'c self, candidate: &'c Candidate) -> &'c Signature {
        match candidate {
            Candidate::Authors(id) => &self.defined[id.0 as usize].signature,
            Candidate::Builtin(overload) => &overload.signature,
        }
    }

    fn builtins(&self, name: &str) -> impl Iterator<Item = Candidate> {
        self.library.overloads(name).iter().map(Candidate::Builtin)
    }

    /// The nearest and latest first.
    fn candidates(&self, name: &str) -> Vec<Candidate> {
        let authors = self
            .scopes
            .iter()
            .rev()
            .filter_map(|scope| scope.functions.get(name))
            .flat_map(|ids| ids.iter().rev());
        authors
            .copied()
            .map(Candidate::Authors)
            .chain(self.builtins(name))
            .collect()
    }

    pub fn is_string_only(&self, name: &str) -> bool {
        self.find_variable(name)
            .is_some_and(|id| self.variable(id).ty == Type::STRING)
            && self.candidates(name).is_empty()
    }

    pub fn call(
        &mut self,
        name: &ast::Name,
        written: &[ast::Expression],
        span: Span,
    ) -> Expression {
        let (mut arguments, mut channel) = (Vec::new(), Vec::new());
        for argument in written {
            arguments.push(match &argument.kind {
                // `texture(name[1], ...)` is short for the option "channel".
                Written::Index(whole, index)
                    if arguments.is_empty()
                        && ["texture", "environment", "shadow", "bump"].contains(&&*name.text) =>
                {
                    let whole = self.expression(whole);
                    if whole.ty == Type::STRING {
                        channel = vec![
                            Expression::text("channel", index.span),
                            self.expression_as(index, Type::FLOAT),
                        ];
                        whole
                    } else {
                        self.index(whole, index, argument.span)
                    }
                }
                _ => self.expression(argument),
            });
        }
        arguments.append(&mut channel);
        let mut candidates = self.candidates(&name.text);
        if self.best(&candidates, &arguments).is_none()
            && !self.body.in_builtin
            && self.later.contains_key(&name.text)
        {
            self.define_later_functions(&name.text);
            candidates = self.candidates(&name.text);
        }
        self.resolve(name, &candidates, arguments, span)
    }

    /// A call that the language makes on the author's behalf.
    pub fn builtin_call(
        &mut self,
        name: &str,
        arguments: Vec<Expression>,
        span: Span,
    ) -> Expression {
        let candidates: Vec<_> = self.builtins(name).collect();
        self.resolve(
            &ast::Name {
                text: name.into(),
                span,
            },
            &candidates,
            arguments,
            span,
        )
    }

    fn rank(&self, candidate: &Candidate, arguments: &[Expression]) -> Option<Rank> {
        let signature = self.signature(candidate);
        if !signature.takes(arguments.len()) {
            return None;
        }
        let mut counts = [0; 4];
        for (index, argument) in arguments.iter().enumerate() {
            let Some(parameter) = signature.parameter(index) else {
                // A free list is a last resort.
                counts[Conversion::Promote as usize] += 2;
                continue;
            };
            let conversion = argument.ty.conversion_to(parameter.ty)?;
            if parameter.output && conversion == Conversion::Promote && argument.root().is_some() {
                return None;
            }
            counts[conversion as usize] += 1;
        }
        let [_, relabellings, recolorings, promotions] = counts;
        let builtin = matches!(candidate, Candidate::Builtin(_));
        Some(Rank {
            promotions,
            builtin,
            recolorings,
            relabellings,
            gives_more_than_a_float: signature.result != Type::FLOAT,
        })
    }

    fn best(&self, candidates: &[Candidate], arguments: &[Expression]) -> Option<Candidate> {
        let ranked = candidates
            .iter()
            .filter_map(|candidate| Some((self.rank(candidate, arguments)?, candidate)));
        ranked
            .min_by(|a, b| a.0.cmp(&b.0))
            .map(|(_, &candidate)| candidate)
    }

    fn resolve(
        &mut self,
        name: &ast::Name,
        candidates: &[Candidate],
        arguments: Vec<Expression>,
        span: Span,
    ) -> Expression {
        let Some(chosen) = self.best(candidates, &arguments) else {
            let problem = self.mismatch(name, candidates, &arguments);
            if candidates.is_empty() {
                self.body.needs.missing.push(self.problems.len());
            }
            return self.fail(problem);
        };
        if arguments.iter().any(|argument| argument.ty.is_unknown()) {
            return Expression::unknown(span);
        }
        let converted = arguments.into_iter().enumerate().map(|(index, argument)| {
            match self
                .signature(&chosen)
                .parameter(index)
                .map(|parameter| parameter.ty)
            {
                Some(ty) => self.convert(argument, ty),
                None => argument,
            }
        });
        let arguments = converted.collect();
        self.apply(&chosen, arguments, span)
            .unwrap_or_else(|| Expression::unknown(span))
    }

    fn apply(
        &mut self,
        candidate: &Candidate,
        mut arguments: Vec<Expression>,
        span: Span,
    ) -> Option<Expression> {
        let callee = match candidate {
            Candidate::Authors(id) => Callee::Function(*id),
            Candidate::Builtin(overload) => {
                let traits = BuiltinTraits {
                    varying: overload.varying,
                };
                match &overload.source {
                    Some(statements) => {
                        Callee::Function(self.builtin_function(overload, statements, traits)?)
                    }
                    None => Callee::Builtin(overload.id, traits),
                }
            }
        };
        let signature = self.signature(candidate);
        let is_output = |index: &usize| {
            signature
                .parameter(*index)
                .is_some_and(|parameter| parameter.output)
        };
        let mut written: Vec<_> = (0..arguments.len()).filter(is_output).collect();
        let ty = signature.result;
        for argument in written
            .iter()
            .map(|&index| &arguments[index])
            .filter(|argument| argument.root().is_none())
        {
            let name = &self.signature(candidate).name;
            self.report(Problem::warning(
                argument.span,
                format!("`{name}` writes to this argument, but it is not a variable"),
            ));
        }
        if let Callee::Function(id) = callee {
            let function = &self.functions[id.0 as usize];
            let (parameters, writes, own_depth) = (
                function.parameters.clone(),
                function.writes.clone(),
                self.variable(function.result).depth,
            );
            for &borrowed in &parameters[arguments.len()..] {
                let (text, ty) = (
                    self.variable(borrowed).name.as_str().into(),
                    self.variable(borrowed).ty,
                );
                arguments.push(Expression {
                    kind: Kind::Variable(self.external(&ast::Name { text, span }, ty)?),
                    ty,
                    span,
                });
            }
            written = (0..parameters.len())
                .filter(|&index| writes.contains(&parameters[index]))
                .collect();
            let outer: Vec<_> = writes
                .into_iter()
                .filter(|&id| self.variable(id).depth < own_depth)
                .map(|id| (id, span))
                .collect();
            self.body.writes.extend(outer);
            self.body.needs.functions.push(id);
            self.body.directional |= self.defined[id.0 as usize].directional;
        }
        self.body.writes.extend(
            written
                .iter()
                .filter_map(|&index| Some((arguments[index].root()?, span))),
        );
        Some(Expression {
            kind: Kind::Call {
                callee,
                arguments,
                written,
            },
            ty,
            span,
        })
    }

    /// Turns a call into the overload with the same parameters whose result suits `ty` better, if there is one.
    pub fn choose_by_result(&mut self, call: &mut Expression, ty: Type) -> bool {
        let (Some(better), Kind::Call { arguments, .. }) =
            (self.better_by_result(call, ty), &mut call.kind)
        else {
            return false;
        };
        let arguments = std::mem::take(arguments);
        *call = self
            .apply(&better, arguments, call.span)
            .unwrap_or_else(|| Expression::unknown(call.span));
        true
    }

    pub fn better_by_result(&self, call: &Expression, ty: Type) -> Option<Candidate> {
        let Kind::Call {
            callee, arguments, ..
        } = &call.kind
        else {
            return None;
        };
        let candidates = match *callee {
            Callee::Function(id) if self.functions[id.0 as usize].builtin.is_none() => {
                let mut candidates = self.candidates(&self.defined[id.0 as usize].signature.name);
                candidates.retain(|candidate| matches!(candidate, Candidate::Authors(_)));
                candidates
            }
            Callee::Function(id) => self
                .builtins(&self.defined[id.0 as usize].signature.name)
                .collect(),
            Callee::Builtin(id, _) => self.builtins(self.library.name(id)).collect(),
        };
        let fits_exactly = |candidate: &&Candidate| {
            let signature = self.signature(candidate);
            let exact = |(index, argument): (usize, &Expression)| {
                signature
                    .parameter(index)
                    .is_none_or(|parameter| parameter.ty == argument.ty)
            };
            signature.takes(arguments.len()) && arguments.iter().enumerate().all(exact)
        };
        let suitability = |result: Type| {
            result
                .conversion_to(ty)
                .map_or(u8::MAX, |conversion| conversion as u8)
        };
        // `texture()` gives no direction, and a height is what a displacement wants of it.
        let suits = |candidate: &&Candidate| {
            self.signature(candidate).result.base != Base::Color || ty.base == Base::Color
        };
        let order = |candidate: &&Candidate| {
            (
                suitability(self.signature(candidate).result),
                self.rank(candidate, arguments),
            )
        };
        let better = candidates
            .iter()
            .filter(fits_exactly)
            .filter(suits)
            .min_by_key(order);
        better
            .copied()
            .filter(|better| suitability(self.signature(better).result) < suitability(call.ty))
    }

    fn mismatch(
        &self,
        name: &ast::Name,
        candidates: &[Candidate],
        arguments: &[Expression],
    ) -> Problem {
        if self
            .body
            .name
            .iter()
            .chain(&self.unfinished)
            .any(|unfinished| *unfinished == name.text)
            && candidates.is_empty()
        {
            return Problem::error(
                name.span,
                format!(
                    "`{}` calls itself, and the language has no recursion",
                    name.text
                ),
            )
            .help("write it as a loop");
        }
        if candidates.is_empty() {
            let problem =
                Problem::error(name.span, format!("there is no function `{}`", name.text));
            let declared = self
                .scopes
                .iter()
                .flat_map(|scope| scope.functions.keys().map(|name| &**name));
            return if let Some(help) = habits::instead_of_function(&name.text) {
                problem.help(help)
            } else if self.worth_suggesting() {
                problem.suggest(
                    &name.text,
                    declared.chain(self.library.names().into_iter().map(|name| name as &str)),
                )
            } else {
                problem
            };
        }
        let given: Vec<_> = arguments
            .iter()
            .map(|argument| argument.ty.to_string())
            .collect();
        let authors = candidates
            .iter()
            .filter(|candidate| matches!(candidate, Candidate::Authors(_)));
        let existing: Vec<_> = authors
            .map(|candidate| self.signature(candidate).to_string())
            .chain(self.library.forms(&name.text))
            .collect();
        let problem = Problem::error(
            name.span,
            format!(
                "`{}` cannot be called with ({})",
                name.text,
                given.join(", ")
            ),
        )
        .help(format!("it is declared as\n{}", existing.join("\n")));
        match candidates[0] {
            Candidate::Authors(id) => problem.see(self.defined[id.0 as usize].span, "defined here"),
            Candidate::Builtin(_) => problem,
        }
    }
}
