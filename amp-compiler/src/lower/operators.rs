//! Arithmetic and bitwise operators, with the checks that Rust makes.

use amp_core::description::{Fact, Meaning};
use amp_core::tree::{Expr, FactId, Operator};

use super::expressions::Access;
use super::value::Value;
use super::{Flow, Lowerer};
use crate::ir::{self, Binary, Expression, Operand, Scalar, Unary, boolean, number};

pub(super) const NEGATE_OVERFLOW: &str = "attempt to negate with overflow";

/// An operator of one operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Prefix {
    Negate,
    /// `-128_i8` is one literal, though `128_i8` is none.
    NegateLiteral,
    Not,
}

/// The field of a short vector, or a scalar that stands for them all. That may be a `Norm`.
fn component(operand: &Value, position: usize) -> Value {
    match operand {
        Value::Record(_, fields) if fields.len() > 1 => fields[position].1.clone(),
        _ => operand.clone(),
    }
}

fn operation(op: Operator) -> Binary {
    match op {
        Operator::Add => Binary::Add,
        Operator::Sub => Binary::Subtract,
        Operator::Mul => Binary::Multiply,
        Operator::Div => Binary::Divide,
        Operator::Rem => Binary::Remainder,
        Operator::BitAnd => Binary::And,
        Operator::BitOr => Binary::Or,
        Operator::BitXor => Binary::Xor,
        Operator::Shl => Binary::ShiftLeft,
        Operator::Shr => Binary::ShiftRight,
    }
}

fn overflow_message(op: Operator) -> &'static str {
    match op {
        Operator::Add => "attempt to add with overflow",
        Operator::Sub => "attempt to subtract with overflow",
        Operator::Mul => "attempt to multiply with overflow",
        Operator::Div => "attempt to divide with overflow",
        Operator::Rem => "attempt to calculate the remainder with overflow",
        Operator::Shl => "attempt to shift left with overflow",
        Operator::Shr => "attempt to shift right with overflow",
        Operator::BitAnd | Operator::BitOr | Operator::BitXor => {
            unreachable!("these cannot overflow")
        }
    }
}

impl Lowerer {
    pub(super) fn operator(
        &mut self,
        op: Operator,
        meaning: Meaning,
        a: Value,
        b: Value,
    ) -> Flow<Value> {
        match meaning {
            Meaning::Marked(callee) => self.inline(callee, vec![a, b]),
            Meaning::Primitive(_) => {
                let [a, b] = self.scalars(vec![a, b])?;
                Ok(self.arithmetic(op, a, b)?.into())
            }
            Meaning::Half(format) => {
                let [a, b] = self
                    .scalars(vec![a, b])?
                    .map(|half| self.widen_half(format, half));
                Ok(self
                    .narrow_to_half(format, self.arithmetic(op, a, b)?)
                    .into())
            }
            Meaning::Complex => self.complex(op, a, b),
            Meaning::Geometric(geometry) => self.geometric(op, geometry, a, b),
            Meaning::Componentwise(meaning) => {
                let vector = if let Value::Record(_, fields) = &a
                    && fields.len() > 1
                {
                    &a
                } else {
                    &b
                };
                self.componentwise(vector.clone(), |this, position| {
                    let [a, b] = [&a, &b].map(|operand| component(operand, position));
                    this.operator(op, Meaning::clone(&meaning), a, b)
                })
            }
            other => Err(self.cannot_run(&other)),
        }
    }

    pub(super) fn compound_assign(
        &mut self,
        op: Operator,
        fact: FactId,
        target: &Expr,
        operand: &Expr,
    ) -> Flow<Value> {
        let meaning = self.meaning(fact);
        // The right side comes first only where there is no call.
        let (target, operand) = if let Fact::Inline(_) = self.fact(fact) {
            let operand = self.value(operand)?;
            (self.place(target, Access::Mutable)?, operand)
        } else {
            (self.place(target, Access::Mutable)?, self.value(operand)?)
        };
        if let Meaning::Marked(callee) = meaning {
            return self.inline(callee, vec![target.borrow(), operand]);
        }
        let before = self.read(&target)?;
        let after = self.operator(op, meaning, before, operand)?;
        self.write(&target, after).map(|()| Value::UNIT)
    }

    /// A short vector like `vector`, of what `make` gives for each position.
    fn componentwise(
        &mut self,
        vector: Value,
        mut make: impl FnMut(&mut Self, usize) -> Flow<Value>,
    ) -> Flow<Value> {
        let Value::Record(kind, mut fields) = vector else {
            return Err(self.unexpected("a short vector"));
        };
        for (position, (_, field)) in fields.iter_mut().enumerate() {
            *field = make(self, position)?;
        }
        Ok(Value::Record(kind, fields))
    }

    /// Rust's `-` or `!`.
    pub(super) fn prefix(&mut self, op: Prefix, meaning: &Meaning, value: Value) -> Flow<Value> {
        match meaning {
            Meaning::Marked(callee) => return self.inline(*callee, vec![value]),
            Meaning::Componentwise(meaning) => {
                let value = self.coerce(value, 0)?;
                return self.componentwise(value.clone(), |this, position| {
                    this.prefix(op, meaning, component(&value, position))
                });
            }
            _ => {}
        }
        let value = self.scalar(value)?;
        if op == Prefix::Not {
            return Ok(self.not(value).into());
        }
        if let Meaning::Half(_) = meaning {
            return Ok(self.xor(value, self.like(value, 0x8000)).into());
        }
        if self.ty(value).is_signed() && op == Prefix::Negate {
            self.check_overflow(Operator::Sub, self.like(value, 0), value, NEGATE_OVERFLOW)?;
        }
        Ok(self.unary(Unary::Negate, value).into())
    }

    /// Fails the launch if `a op b` overflows and the code is built to check that.
    ///
    /// The closure on the host may lack these checks, so the proofs about it leave them out. They
    /// know them by this spelling, which is why none is folded to a panic.
    pub(super) fn check_overflow(
        &self,
        op: Operator,
        a: Operand,
        b: Operand,
        message: &'static str,
    ) -> Flow<()> {
        if !self.frame.unit.overflow_checks {
            return Ok(());
        }
        let test = self.overflow_test(op, a, b);
        if ir::fold(&test, Scalar::Bool) == Some(boolean(false)) {
            return Ok(());
        }
        self.check(
            self.not(self.define_value(Scalar::Bool, test)),
            message,
            &[],
        )
    }

    /// The same for an overflow that has been worked out as a `bool`.
    pub(super) fn check_overflow_flag(
        &self,
        overflowed: Operand,
        message: &'static str,
    ) -> Flow<()> {
        self.check_overflow(
            Operator::Sub,
            number(Scalar::U8, 0),
            self.cast(overflowed, Scalar::U8),
            message,
        )
    }

    fn overflow_test(&self, op: Operator, a: Operand, b: Operand) -> Expression {
        match op {
            Operator::Add => Expression::Binary(Binary::AddOverflows, a, b),
            Operator::Sub => Expression::Binary(Binary::SubtractOverflows, a, b),
            Operator::Mul => Expression::Binary(Binary::MultiplyOverflows, a, b),
            Operator::Shl | Operator::Shr => {
                let count = self.cast(b, self.ty(b).unsigned());
                self.overflow_test(
                    Operator::Sub,
                    self.like(count, (self.ty(a).bits() - 1).into()),
                    count,
                )
            }
            _ => unreachable!("whether {op:?} is checked does not depend on the profile"),
        }
    }

    pub(super) fn is_least(&self, a: Operand) -> Operand {
        self.eq(a, self.like(a, self.ty(a).least()))
    }

    /// Whether `a op b` overflows, for integers.
    pub(super) fn overflows(&self, op: Operator, a: Operand, b: Operand) -> Operand {
        match op {
            Operator::Div | Operator::Rem if self.ty(a).is_signed() => {
                self.and(self.is_least(a), self.eq(b, self.like(b, -1)))
            }
            Operator::Div | Operator::Rem => boolean(false),
            _ => self.emit(Scalar::Bool, self.overflow_test(op, a, b)),
        }
    }

    pub(super) fn check_divisor(&self, op: Operator, b: Operand) -> Flow<()> {
        let message = match op {
            Operator::Rem => "attempt to calculate the remainder with a divisor of zero",
            _ => "attempt to divide by zero",
        };
        self.check(self.ne(b, self.like(b, 0)), message, &[])
    }

    /// `a op b` with no check. Dividing by zero is still undefined.
    pub(super) fn wrapping(&self, op: Operator, a: Operand, b: Operand) -> Operand {
        // `MIN / 1` and `MIN % 1` are what `MIN / -1` and `MIN % -1` wrap to.
        let divides = matches!(op, Operator::Div | Operator::Rem);
        let b = if divides {
            self.select(self.overflows(op, a, b), self.like(b, 1), b)
        } else {
            b
        };
        self.binary(operation(op), a, b)
    }

    /// Rust's `a op b` on primitives.
    pub(super) fn arithmetic(&self, op: Operator, a: Operand, b: Operand) -> Flow<Operand> {
        match op {
            _ if !self.ty(a).is_integer() => {}
            Operator::BitAnd | Operator::BitOr | Operator::BitXor => {}
            Operator::Div | Operator::Rem => {
                self.check_divisor(op, b)?;
                self.check(
                    self.not(self.overflows(op, a, b)),
                    overflow_message(op),
                    &[],
                )?;
            }
            _ => self.check_overflow(op, a, b, overflow_message(op))?,
        }
        Ok(self.binary(operation(op), a, b))
    }
}
