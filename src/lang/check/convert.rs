//! Fitting a value to the type that its context asks for.

use super::checker::Checker;
use crate::lang::tree::{Expression, Kind};
use crate::lang::{Base, BinaryOp, Problem, Type};

impl Expression {
    /// As `ty`, to which it is known to convert. A triple is only relabelled, so it can still be assigned.
    fn promoted(self, ty: Type) -> Self {
        if self.ty == Type::FLOAT && ty.base.width() > 1 {
            Self { span: self.span, kind: Kind::Convert(Box::new(self)), ty }
        } else if self.ty.is_unknown() || ty.is_unknown() {
            self
        } else {
            Self { ty, ..self }
        }
    }
}

impl Checker<'_> {
    pub fn convert(&mut self, expression: Expression, ty: Type) -> Expression {
        let expression = self.in_context(expression, ty);
        if expression.ty.conversion_to(ty).is_some() {
            return expression.promoted(ty);
        }
        let problem = Problem::error(expression.span, format!("expected a {ty}, found a {}", expression.ty));
        self.fail(match expression.ty {
            Type::VOID => Problem::error(expression.span, format!("expected a {ty}, but this gives no value")),
            found if found.is_triple() && ty == Type::FLOAT => {
                problem.help("take its `length()`, or one component with `comp()`")
            }
            _ => problem,
        })
    }

    /// Lets calls within `expression` take the overload whose result is `ty`, as in `point q = 2 * noise(P) - 1`.
    pub fn in_context(&mut self, mut expression: Expression, ty: Type) -> Expression {
        if expression.ty != ty && !ty.array && !ty.is_unknown() && ty.base != Base::Void {
            self.retype(&mut expression, ty);
        }
        expression
    }

    /// Whether anything changed.
    fn retype(&mut self, expression: &mut Expression, ty: Type) -> bool {
        use BinaryOp::{Add, Divide, Multiply, Subtract};
        let spreads = expression.ty == Type::FLOAT && ty.is_triple();
        let mut parts = match &mut expression.kind {
            Kind::Call { .. } => return self.choose_by_result(expression, ty),
            Kind::Negate(inner) if spreads => vec![&mut **inner],
            Kind::Binary(Add | Subtract | Multiply | Divide, left, right) if spreads => vec![&mut **left, &mut **right],
            Kind::Choose(parts) if spreads => parts.iter_mut().skip(1).collect(),
            _ => return false,
        };
        let changed = parts.iter_mut().map(|part| self.retype(part, ty)).filter(|&changed| changed).count() > 0;
        if changed {
            for part in parts {
                *part = std::mem::replace(part, Expression::unknown(part.span)).promoted(ty);
            }
            expression.ty = ty;
        }
        changed
    }
}
