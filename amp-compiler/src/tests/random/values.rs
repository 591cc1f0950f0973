//! Random expressions.

use super::{Generator, INTEGERS};
use crate::ir::Scalar::{self, Bool, U32};
use crate::ir::{Binary, Comparison, Constant, Expression, Operand, Unary};

impl Generator {
    pub(super) fn leaf(&mut self, ty: Scalar) -> Operand {
        let constant = self.constant(ty);
        match self.rng.u8(..6) {
            0 => constant.into(),
            1 => self.parameter(constant),
            _ => {
                let newest = self
                    .rng
                    .usize(..self.in_scope.len())
                    .max(self.rng.usize(..self.in_scope.len()));
                self.convert(self.in_scope[newest], ty)
            }
        }
    }

    fn convert(&mut self, x: Operand, to: Scalar) -> Operand {
        match self.builder.kernel.type_of(x) {
            from if to == Bool && from != Bool => {
                let threshold = self.constant(from).into();
                self.builder.compare(Comparison::Less, x, threshold)
            }
            _ => self.builder.cast(x, to),
        }
    }

    pub(super) fn value(&mut self, ty: Scalar, depth: u32) -> Operand {
        if depth == 0 || self.rng.u8(..5) == 0 {
            return self.leaf(ty);
        }
        let value = match self.rng.u8(..10) {
            0 => {
                let (condition, a, b) = (
                    self.value(Bool, depth - 1),
                    self.value(ty, depth - 1),
                    self.leaf(ty),
                );
                self.builder.select(condition, a, b)
            }
            1 => {
                let from = self.pick(INTEGERS);
                let x = self.value(from, depth - 1);
                self.convert(x, ty)
            }
            2 => {
                let (address, from) = self.private_address();
                let x = self.builder.define(Expression::Load(address), from);
                self.convert(x, ty)
            }
            _ if ty == Bool => self.condition(depth),
            _ if ty.is_float() => {
                // None of these makes a NaN from a number, or depends on one's bits.
                let (x, by) = (self.value(ty, depth - 1), self.constant(ty).into());
                let op = self.pick(&[Binary::Add, Binary::Multiply, Binary::Divide]);
                self.builder.binary(op, x, by)
            }
            _ => self.integer(ty, depth),
        };
        self.in_scope.push(value);
        value
    }

    fn condition(&mut self, depth: u32) -> Operand {
        use Comparison::*;
        let ty = if self.rng.u8(..3) == 0 {
            Bool
        } else {
            self.pick(INTEGERS)
        };
        let (a, b) = (self.value(ty, depth - 1), self.value(ty, depth - 1));
        match self.rng.u8(..5) {
            0 if ty == Bool => self.builder.define(Expression::Unary(Unary::Not, a), Bool),
            1..4 if ty == Bool => {
                let op = self.pick(&[
                    Binary::And,
                    Binary::And,
                    Binary::Or,
                    Binary::Or,
                    Binary::Xor,
                ]);
                self.builder.binary(op, a, b)
            }
            _ => {
                let op = self.pick(&[Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual]);
                self.builder.compare(op, a, b)
            }
        }
    }

    fn integer(&mut self, ty: Scalar, depth: u32) -> Operand {
        use Binary::*;
        let a = self.value(ty, depth - 1);
        if self.rng.u8(..16) == 0 {
            let op = self.pick(&[
                Unary::Negate,
                Unary::Not,
                Unary::CountOnes,
                Unary::LeadingZeros,
                Unary::TrailingZeros,
            ]);
            let result = if matches!(op, Unary::Negate | Unary::Not) {
                ty
            } else {
                U32
            };
            let x = self.builder.define(Expression::Unary(op, a), result);
            return self.builder.cast(x, ty);
        }
        let b = if self.rng.bool() {
            self.constant(ty).into()
        } else {
            self.value(ty, depth - 1)
        };
        let op = match self.rng.bool() {
            true => self.pick(&[Add, Add, Subtract, Multiply, Divide, Remainder]),
            false => self.pick(&[
                Add,
                And,
                Or,
                Xor,
                ShiftLeft,
                ShiftRight,
                Min,
                Max,
                SaturatingAdd,
                SaturatingSubtract,
            ]),
        };
        let test = match op {
            Divide | Remainder => {
                let refused = if ty.is_signed() { &[0, -1][..] } else { &[0] };
                let safe = refused.iter().fold(b, |b, &value| {
                    let is_refused = self.builder.compare(
                        Comparison::Equal,
                        b,
                        Constant::integer(ty, value).into(),
                    );
                    self.builder
                        .select(is_refused, Constant::integer(ty, 3).into(), b)
                });
                return self.builder.binary(op, a, safe);
            }
            Add => Some(AddOverflows),
            Subtract => Some(SubtractOverflows),
            Multiply => Some(MultiplyOverflows),
            _ => None,
        };
        if let Some(test) = test.filter(|_| self.rng.u8(..6) == 0) {
            let overflows = self.builder.binary(test, a, b);
            self.in_scope.push(overflows);
            if self.is_wild() {
                let fits = self
                    .builder
                    .define(Expression::Unary(Unary::Not, overflows), Bool);
                self.check(fits);
            }
        }
        self.builder.binary(op, a, b)
    }
}
