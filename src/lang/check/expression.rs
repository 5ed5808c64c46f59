//! Expressions other than calls.

use super::checker::Checker;
use crate::lang::ast::{self, ExpressionKind as Written};
use crate::lang::tree::{Expression, Kind, Storage};
use crate::lang::{Base, BinaryOp, Global, Problem, Span, Type, habits};

impl Expression {
    pub(super) fn number(value: f32, span: Span) -> Self {
        Self {
            kind: Kind::Number(value),
            ty: Type::FLOAT,
            span,
        }
    }

    pub(super) fn text(text: &str, span: Span) -> Self {
        Self {
            kind: Kind::Text(text.into()),
            ty: Type::STRING,
            span,
        }
    }

    pub(super) fn unknown(span: Span) -> Self {
        Self {
            ty: Type::UNKNOWN,
            ..Self::number(0.0, span)
        }
    }
}

impl Checker<'_> {
    pub fn fail(&mut self, problem: Problem) -> Expression {
        let span = problem.span;
        self.report(problem);
        Expression::unknown(span)
    }

    pub fn expression_as(&mut self, expression: &ast::Expression, ty: Type) -> Expression {
        let checked = self.expression(expression);
        self.convert(checked, ty)
    }

    /// A value as a condition. A triple holds unless it is zero.
    pub fn truth(&mut self, expression: &ast::Expression) -> Expression {
        let (checked, span) = (self.expression(expression), expression.span);
        let checked = self.in_context(checked, Type::FLOAT);
        if checked.ty.is_triple() {
            return self.binary(
                BinaryOp::Unequal,
                checked,
                Expression::number(0.0, span),
                span,
            );
        }
        self.convert(checked, Type::FLOAT)
    }

    pub fn expression(&mut self, expression: &ast::Expression) -> Expression {
        let span = expression.span;
        match &expression.kind {
            Written::Number(value) => Expression::number(*value, span),
            Written::Text(text) => Expression::text(text, span),
            Written::Name(name) => self.name(name, span),
            Written::Tuple(parts) | Written::Array(parts) => self.tuple(parts, span),
            Written::Call(name, arguments) => self.call(name, arguments, span),
            Written::Cast { base, space, value } => self.cast(*base, space.as_deref(), value, span),
            Written::Index(whole, index) => {
                let whole = self.expression(whole);
                self.index(whole, index, span)
            }
            Written::Negate(value) => {
                let value = self.expression(value);
                if value.ty.array || matches!(value.ty.base, Base::String | Base::Void) {
                    return self.fail(Problem::error(
                        span,
                        format!("a {} cannot be negated", value.ty),
                    ));
                }
                Expression {
                    ty: value.ty,
                    kind: Kind::Negate(Box::new(value)),
                    span,
                }
            }
            Written::Not(value) => {
                let value = self.truth(value);
                self.binary(BinaryOp::Equal, value, Expression::number(0.0, span), span)
            }
            Written::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let (left, right) = (self.truth(left), self.truth(right));
                self.binary(*op, left, right, span)
            }
            Written::Binary(op, left, right) => {
                if let (BinaryOp::Dot, Written::Name(name)) = (op, &right.kind)
                    && let Some(number) =
                        habits::component(name).filter(|_| self.find_variable(name).is_none())
                {
                    let help = format!(
                        "for a component, write `{}[{number}]`",
                        self.sources.text(left.span)
                    );
                    return self.fail(
                        Problem::error(
                            span,
                            format!("`.` is the dot product, and `{name}` is not declared"),
                        )
                        .help(help),
                    );
                }
                let (left, right) = (self.expression(left), self.expression(right));
                self.binary(*op, left, right, span)
            }
            Written::Choose(parts) => {
                let condition = self.truth(&parts[0]);
                let (yes, no) = (self.expression(&parts[1]), self.expression(&parts[2]));
                let ty = if no.ty.conversion_to(yes.ty).is_some() {
                    yes.ty
                } else {
                    no.ty
                };
                Expression {
                    kind: Kind::Choose(Box::new([
                        condition,
                        self.convert(yes, ty),
                        self.convert(no, ty),
                    ])),
                    ty,
                    span,
                }
            }
            Written::Assign {
                target,
                op,
                value,
                gives_old_value,
            } => {
                let (target, mut value) = (self.expression(target), self.expression(value));
                if let Some(op) = *op {
                    if matches!(op, BinaryOp::Add | BinaryOp::Subtract) {
                        value = self.in_context(value, target.ty);
                    }
                    value = self.binary(
                        op,
                        Expression {
                            kind: Kind::Target,
                            ..target
                        },
                        value,
                        span,
                    );
                }
                self.assignment(target, value, *gives_old_value, span)
            }
        }
    }

    pub fn name(&mut self, name: &str, span: Span) -> Expression {
        if let Some(id) = self.find_variable(name) {
            return Expression {
                kind: Kind::Variable(id),
                ty: self.variable(id).ty,
                span,
            };
        } else if name == "PI" {
            return Expression::number(std::f32::consts::PI, span);
        }
        let mut problem = Problem::error(span, format!("`{name}` is not declared"));
        if self.worth_suggesting() {
            let declared = self
                .scopes
                .iter()
                .flat_map(|scope| scope.variables.keys().map(|name| &**name));
            problem = problem.suggest(
                name,
                declared
                    .chain(Global::ALL.iter().map(|global| global.name()))
                    .chain(["PI"]),
            );
        }
        // Declared now, it is not reported again.
        let depth = self.body.depth;
        let id = self.new_variable(
            &ast::Name {
                text: name.into(),
                span,
            },
            Type::UNKNOWN,
            Storage::Inferred,
            depth,
        );
        self.scopes[depth].variables.insert(name.into(), id);
        self.fail(problem)
    }

    fn tuple(&mut self, parts: &[ast::Expression], span: Span) -> Expression {
        let parts: Vec<_> = parts
            .iter()
            .map(|part| self.expression_as(part, Type::FLOAT))
            .collect();
        match parts.len() {
            3 => Expression {
                kind: Kind::Compose(parts),
                ty: Type::of(Base::Vector),
                span,
            },
            16 => Expression {
                kind: Kind::Compose(parts),
                ty: Type::of(Base::Matrix),
                span,
            },
            count => self.fail(Problem::error(
                span,
                format!("{count} numbers make no value: a triple has 3, and a matrix 16"),
            )),
        }
    }

    fn cast(
        &mut self,
        base: Base,
        space: Option<&ast::Expression>,
        value: &ast::Expression,
        span: Span,
    ) -> Expression {
        let ty = Type::of(base);
        let (space, value) = match (space, &value.kind) {
            // `point name (1, 2, 3)` reads like a call, but `name` holds a space.
            (None, Written::Call(name, parts))
                if base.width() > 1
                    && parts.len() == base.width()
                    && self.is_string_only(&name.text) =>
            {
                (
                    Some(self.name(&name.text, name.span)),
                    self.tuple(parts, value.span),
                )
            }
            _ => (
                space.map(|space| self.expression(space)),
                self.expression(value),
            ),
        };
        let value = self.in_cast(value, ty);
        let value = self.convert(value, ty);
        let Some(space) = space else {
            return Expression {
                kind: Kind::Convert(Box::new(value)),
                ty,
                span,
            };
        };
        let (function, to) = match base {
            Base::Point => ("transform", "current"),
            Base::Vector => ("vtransform", "current"),
            Base::Normal => ("ntransform", "current"),
            Base::Color => ("ctransform", "rgb"),
            Base::Matrix => ("mtransform", "current"),
            _ => return self.fail(Problem::error(space.span, format!("a {ty} has no space"))),
        };
        self.builtin_call(
            function,
            vec![space, Expression::text(to, span), value],
            span,
        )
    }

    pub fn index(&mut self, whole: Expression, index: &ast::Expression, span: Span) -> Expression {
        let index = self.expression_as(index, Type::FLOAT);
        let ty = match whole.ty {
            Type { base, array: true } => Type::of(base),
            Type {
                base: Base::Matrix, ..
            } => Type {
                base: Base::Float,
                array: true,
            },
            ty if ty.is_triple() => Type::FLOAT,
            ty if ty.is_unknown() => ty,
            ty => {
                return self.fail(Problem::error(
                    whole.span,
                    format!("a {ty} has no elements"),
                ));
            }
        };
        Expression {
            kind: Kind::Index(Box::new(whole), Box::new(index)),
            ty,
            span,
        }
    }

    pub fn binary(
        &mut self,
        op: BinaryOp,
        left: Expression,
        right: Expression,
        span: Span,
    ) -> Expression {
        use BinaryOp::*;
        if left.ty.is_unknown() || right.ty.is_unknown() {
            return Expression::unknown(span);
        }
        self.corrects_facets |= op == Subtract
            && self.is_facet_normal(&left) != self.is_facet_normal(&right)
            && left.ty.base != Base::Point;
        let common = if right.ty.base == Base::Color || left.ty == Type::FLOAT {
            right.ty
        } else {
            left.ty
        };
        let numeric = !common.array && !matches!(common.base, Base::String | Base::Void);
        let vector = Type::of(Base::Vector);
        let (operands, result) = match op {
            Subtract if common.base == Base::Point && right.ty == common && numeric => {
                (common, vector)
            }
            Add | Subtract | Multiply | Divide if numeric => (common, common),
            Equal | Unequal if common != Type::VOID => (common, Type::FLOAT),
            Less | LessOrEqual | Greater | GreaterOrEqual if common.is_triple() => {
                let message = format!(
                    "`{}` on triples holds only where it holds for all three components",
                    op.symbol()
                );
                self.report(
                    Problem::warning(span, message)
                        .help("compare a `length()` or one component instead"),
                );
                (common, Type::FLOAT)
            }
            Dot => (vector, Type::FLOAT),
            Cross if common != Type::FLOAT => (vector, vector),
            Cross => (Type::VOID, vector),
            _ => (Type::FLOAT, Type::FLOAT),
        };
        if [&left, &right]
            .iter()
            .any(|side| side.ty.conversion_to(operands).is_none())
            || operands == Type::VOID
        {
            let problem = Problem::error(
                span,
                format!(
                    "`{}` does not apply to a {} and a {}",
                    op.symbol(),
                    left.ty,
                    right.ty
                ),
            );
            return self.fail(match (op, common.base) {
                (Cross, Base::Float) => {
                    problem.help("`^` is the cross product; a power is `pow(a, b)`")
                }
                (Multiply, _) if [left.ty, right.ty].contains(&Type::of(Base::Matrix)) => {
                    problem.help("`transform(m, p)` applies a matrix")
                }
                (Add, Base::String) => problem.help("`concat(a, b)` joins strings"),
                _ => problem,
            });
        }
        let [left, right] = [(left, true), (right, false)].map(|(side, is_first)| match op {
            Add | Subtract | Multiply | Divide => {
                Box::new(self.operand(side, operands, op, is_first))
            }
            _ => Box::new(self.convert(side, operands)),
        });
        Expression {
            kind: Kind::Binary(op, left, right),
            ty: result,
            span,
        }
    }

    pub fn assignment(
        &mut self,
        target: Expression,
        value: Expression,
        gives_old_value: bool,
        span: Span,
    ) -> Expression {
        let Some(root) = target.root() else {
            return if target.ty.is_unknown() {
                target
            } else {
                self.fail(Problem::error(
                    target.span,
                    "only a variable, or an element of one, can be assigned",
                ))
            };
        };
        self.body.writes.push((root, span));
        if self.is_facet_normal(&value) && root != Global::N.into() {
            self.facet_normals.insert(root);
        }
        let value = Box::new(self.convert(value, target.ty));
        Expression {
            ty: target.ty,
            kind: Kind::Assign {
                target: Box::new(target),
                value,
                gives_old_value,
            },
            span,
        }
    }

    /// Whether this is `Ng`, perhaps normalized, turned or transformed.
    pub fn is_facet_normal(&self, expression: &Expression) -> bool {
        expression.ty.is_triple()
            && match &expression.kind {
                Kind::Variable(id) => self.facet_normals.contains(id),
                Kind::Convert(inner) => self.is_facet_normal(inner),
                Kind::Call { arguments, .. } => arguments
                    .iter()
                    .find(|argument| argument.ty.is_triple())
                    .is_some_and(|first| self.is_facet_normal(first)),
                _ => false,
            }
    }
}
