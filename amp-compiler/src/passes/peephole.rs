//! Simpler forms of an expression, found by looking at how its operands were defined.

use crate::ir::{self, Binary, Constant, Expression, Kernel, Operand, Scalar, Unary, ValueId};

/// The expression behind each value that has been seen.
pub(super) struct Definitions(Vec<Option<Expression>>);

impl Definitions {
    pub(super) fn new(values: usize) -> Self {
        Self(vec![None; values])
    }

    pub(super) fn insert(&mut self, value: ValueId, expression: Expression) {
        self.0[value.index()] = Some(expression);
    }

    pub(super) fn of(&self, operand: Operand) -> Option<&Expression> {
        match operand {
            Operand::Value(value) => self.0[value.index()].as_ref(),
            Operand::Constant(_) => None,
        }
    }

    /// What `operand` is the `!` of.
    pub(super) fn negated(&self, operand: Operand) -> Option<Operand> {
        match *self.of(operand)? {
            Expression::Unary(Unary::Not, x) => Some(x),
            _ => None,
        }
    }

    /// An equal expression that is simpler. A cast to its own type stands for a bare operand.
    pub(super) fn simpler(
        &self,
        expression: &Expression,
        ty: Scalar,
        kernel: &Kernel,
    ) -> Option<Expression> {
        match *expression {
            // The low bits of an integer are those of the one that it was widened from.
            Expression::Cast(wide) => match *self.of(wide)? {
                Expression::Cast(x) => {
                    let types = [kernel.type_of(x), kernel.type_of(wide), ty];
                    let loses_nothing = types[1].size() >= ty.size();
                    (types.iter().all(|ty| ty.is_integer()) && loses_nothing)
                        .then_some(Expression::Cast(x))
                }
                _ => None,
            },
            Expression::Unary(Unary::Not, x) => self.negated(x).map(Expression::Cast),
            Expression::Select(condition, a, b) => self.select(condition, a, b),
            // The test of an enum's tag that a condition chose.
            Expression::Compare(op, chosen, other @ Operand::Constant(tag)) => {
                let number = |value| Constant::integer(tag.ty(), value).into();
                let (condition, a, b) = match *self.of(chosen)? {
                    Expression::Select(condition, a, b) => (condition, a, b),
                    Expression::Cast(x)
                        if kernel.type_of(x) == Scalar::Bool && tag.ty().is_integer() =>
                    {
                        (x, number(1), number(0))
                    }
                    _ => return None,
                };
                let test = |x| ir::fold(&Expression::Compare(op, x, other), Scalar::Bool);
                Some(Expression::Select(condition, test(a)?, test(b)?))
            }
            _ => None,
        }
    }

    fn select(&self, condition: Operand, a: Operand, b: Operand) -> Option<Expression> {
        let [no, yes] = [false, true].map(|truth| Operand::from(Constant::bool(truth)));
        let arms = |operand| match *self.of(operand)? {
            Expression::Select(inner, a, b) if inner == condition => Some((a, b)),
            _ => None,
        };
        Some(if let Some(opposite) = self.negated(condition) {
            Expression::Select(opposite, b, a)
        } else if let Some((a, _)) = arms(a) {
            Expression::Select(condition, a, b)
        } else if let Some((_, b)) = arms(b) {
            Expression::Select(condition, a, b)
        } else if (a, b) == (no, yes) {
            Expression::Unary(Unary::Not, condition)
        } else if b == no || b == condition {
            Expression::Binary(Binary::And, condition, a)
        } else if a == yes || a == condition {
            Expression::Binary(Binary::Or, condition, b)
        } else {
            return None;
        })
    }
}
