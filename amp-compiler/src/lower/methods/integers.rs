//! The methods of the integer types.

use amp_core::support::twins::{CheckedByReference, IntMethod};
use amp_core::tree::Operator;

use super::{Hint, exactly};
use crate::ir::{Binary, Operand, Scalar, Unary, boolean, number};
use crate::lower::operators::NEGATE_OVERFLOW;
use crate::lower::value::Value;
use crate::lower::{Flow, Lowerer};

/// What a method computes, if it comes in several flavours.
#[derive(Clone, Copy)]
enum Operation {
    Operator(Operator),
    Euclidean(Operator),
    Negate,
    Abs,
    Power,
    AddSigned,
    NextPowerOfTwo,
}

/// What a method does about overflow.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flavour {
    Plain,
    Wrapping,
    Checked,
    Saturating,
    Overflowing,
}

fn flavoured(method: IntMethod) -> Option<(Flavour, Operation)> {
    use Operation::{Abs, AddSigned, Euclidean, Negate, NextPowerOfTwo, Power};
    use Operator::{Add, Div, Mul, Rem, Shl, Shr, Sub};
    macro_rules! table {
        ($($operation:expr => $($flavour:ident $method:ident),*;)*) => {
            match method {
                $($(IntMethod::$method => Some((Flavour::$flavour, $operation)),)*)*
                _ => None,
            }
        };
    }
    table! {
        Operation::Operator(Add) => Wrapping WrappingAdd, Checked CheckedAdd, Saturating SaturatingAdd, Overflowing OverflowingAdd;
        Operation::Operator(Sub) => Wrapping WrappingSub, Checked CheckedSub, Saturating SaturatingSub, Overflowing OverflowingSub;
        Operation::Operator(Mul) => Wrapping WrappingMul, Checked CheckedMul, Saturating SaturatingMul, Overflowing OverflowingMul;
        Operation::Operator(Div) => Wrapping WrappingDiv, Checked CheckedDiv, Saturating SaturatingDiv, Overflowing OverflowingDiv;
        Operation::Operator(Rem) => Wrapping WrappingRem, Checked CheckedRem, Overflowing OverflowingRem;
        Operation::Operator(Shl) => Wrapping WrappingShl, Checked CheckedShl, Overflowing OverflowingShl;
        Operation::Operator(Shr) => Wrapping WrappingShr, Checked CheckedShr, Overflowing OverflowingShr;
        Euclidean(Div) => Plain DivEuclid, Wrapping WrappingDivEuclid, Checked CheckedDivEuclid;
        Euclidean(Rem) => Plain RemEuclid, Wrapping WrappingRemEuclid, Checked CheckedRemEuclid;
        Negate => Wrapping WrappingNeg, Checked CheckedNeg, Saturating SaturatingNeg, Overflowing OverflowingNeg;
        Abs => Plain Abs, Wrapping WrappingAbs, Checked CheckedAbs, Saturating SaturatingAbs, Overflowing OverflowingAbs;
        Power => Plain Pow, Wrapping WrappingPow, Checked CheckedPow, Saturating SaturatingPow, Overflowing OverflowingPow;
        AddSigned => Wrapping WrappingAddSigned, Checked CheckedAddSigned, Saturating SaturatingAddSigned;
        NextPowerOfTwo => Plain NextPowerOfTwo, Checked CheckedNextPowerOfTwo;
    }
}

pub(super) fn by_value(method: CheckedByReference) -> IntMethod {
    match method {
        CheckedByReference::CheckedAdd => IntMethod::CheckedAdd,
        CheckedByReference::CheckedSub => IntMethod::CheckedSub,
        CheckedByReference::CheckedMul => IntMethod::CheckedMul,
        CheckedByReference::CheckedDiv => IntMethod::CheckedDiv,
    }
}

const LOGARITHM: &str = "argument of integer logarithm must be positive";

impl Lowerer {
    pub(super) fn int_method(
        &mut self,
        method: IntMethod,
        hint: Hint<'_>,
        arguments: Vec<Value>,
    ) -> Flow<Value> {
        if matches!(method, IntMethod::FromLeBytes | IntMethod::FromBeBytes) {
            let [bytes] = exactly(arguments);
            let mut bytes = self.components(&bytes.into())?;
            if method == IntMethod::FromBeBytes {
                bytes.reverse();
            }
            return Ok(self.join_bytes(&bytes, hint.scalar()).into());
        }
        let operands = self.all_scalars(arguments)?;
        let (x, y) = (operands[0], operands[operands.len() - 1]);
        match flavoured(method) {
            Some((flavour, operation)) => self.flavoured_method(flavour, operation, x, y),
            None => self.single_method(method, x, y),
        }
    }

    fn flavoured_method(
        &mut self,
        flavour: Flavour,
        operation: Operation,
        x: Operand,
        mut y: Operand,
    ) -> Flow<Value> {
        let mut by_zero = boolean(false);
        match (flavour, operation) {
            (Flavour::Saturating, Operation::Operator(Operator::Add)) => {
                return Ok(self.binary(Binary::SaturatingAdd, x, y).into());
            }
            (Flavour::Saturating, Operation::Operator(Operator::Sub)) => {
                return Ok(self.binary(Binary::SaturatingSubtract, x, y).into());
            }
            (Flavour::Plain, Operation::Euclidean(op)) => drop(self.arithmetic(op, x, y)?),
            (
                _,
                Operation::Euclidean(op)
                | Operation::Operator(op @ (Operator::Div | Operator::Rem)),
            ) => {
                if flavour == Flavour::Checked {
                    by_zero = self.is_zero(y);
                    y = self.select(by_zero, self.like(y, 1), y);
                } else {
                    self.check_divisor(op, y)?;
                }
            }
            _ => {}
        }
        let (wrapped, overflows) = self.overflowing(operation, x, y)?;
        Ok(match flavour {
            Flavour::Wrapping => wrapped.into(),
            Flavour::Overflowing => Value::tuple([wrapped.into(), overflows.into()]),
            Flavour::Checked => self.some_if(self.not(self.or(by_zero, overflows)), wrapped),
            Flavour::Saturating => {
                let below = match operation {
                    Operation::Operator(Operator::Mul) => {
                        self.xor(self.is_negative(x), self.is_negative(y))
                    }
                    Operation::Power => self.and(
                        self.is_negative(x),
                        self.not(self.is_zero(self.and(y, self.like(y, 1)))),
                    ),
                    Operation::AddSigned => self.is_negative(y),
                    _ => boolean(false),
                };
                let ty = self.ty(x);
                self.select(
                    overflows,
                    self.select(below, number(ty, ty.least()), number(ty, ty.greatest())),
                    wrapped,
                )
                .into()
            }
            Flavour::Plain => {
                match operation {
                    Operation::Abs => self.check_overflow_flag(overflows, NEGATE_OVERFLOW)?,
                    Operation::Power => {
                        self.check_overflow_flag(overflows, "attempt to multiply with overflow")?
                    }
                    Operation::NextPowerOfTwo => {
                        self.check_overflow_flag(overflows, "attempt to add with overflow")?
                    }
                    _ => {}
                }
                wrapped.into()
            }
        })
    }

    /// The wrapped result, and whether it wrapped. A divisor must not be zero.
    fn overflowing(
        &mut self,
        operation: Operation,
        x: Operand,
        y: Operand,
    ) -> Flow<(Operand, Operand)> {
        let ty = self.ty(x);
        Ok(match operation {
            Operation::Operator(op) => (self.wrapping(op, x, y), self.overflows(op, x, y)),
            Operation::Euclidean(op) => {
                let (plain, went_below) = (
                    self.wrapping(op, x, y),
                    self.is_negative(self.wrapping(Operator::Rem, x, y)),
                );
                let adjusted = match op {
                    Operator::Rem => self.add(plain, self.wrapping_abs(y)),
                    _ => self.select(
                        self.is_negative(y),
                        self.offset(plain, 1),
                        self.offset(plain, -1),
                    ),
                };
                (
                    self.select(went_below, adjusted, plain),
                    self.overflows(op, x, y),
                )
            }
            Operation::Negate => (
                self.unary(Unary::Negate, x),
                if ty.is_signed() {
                    self.is_least(x)
                } else {
                    self.not(self.is_zero(x))
                },
            ),
            Operation::Abs => (self.wrapping_abs(x), self.is_least(x)),
            Operation::Power => self.power(x, y)?,
            Operation::AddSigned => {
                let step = self.cast(y, ty);
                (
                    self.add(x, step),
                    self.xor(self.overflows(Operator::Add, x, step), self.is_negative(y)),
                )
            }
            Operation::NextPowerOfTwo => {
                let mask = self.shr(
                    number(ty, ty.greatest()),
                    self.unary(Unary::LeadingZeros, self.offset(x, -1)),
                );
                let next = self.select(
                    self.le(x, number(ty, 1)),
                    number(ty, 1),
                    self.offset(mask, 1),
                );
                (next, self.is_zero(next))
            }
        })
    }

    fn single_method(&mut self, method: IntMethod, x: Operand, y: Operand) -> Flow<Value> {
        use IntMethod as M;
        let ty = self.ty(x);
        let (zero, one) = (number(ty, 0), number(ty, 1));
        let log2 = || {
            self.sub(
                number(Scalar::U32, (ty.bits() - 1).into()),
                self.unary(Unary::LeadingZeros, x),
            )
        };
        Ok(Value::from(match method {
            M::CountOnes => self.unary(Unary::CountOnes, x),
            M::CountZeros => self.unary(Unary::CountOnes, self.not(x)),
            M::LeadingZeros => self.unary(Unary::LeadingZeros, x),
            M::LeadingOnes => self.unary(Unary::LeadingZeros, self.not(x)),
            M::TrailingZeros => self.unary(Unary::TrailingZeros, x),
            M::TrailingOnes => self.unary(Unary::TrailingZeros, self.not(x)),
            M::RotateLeft => self.rotate(x, y, self.unary(Unary::Negate, y)),
            M::RotateRight => self.rotate(x, self.unary(Unary::Negate, y), y),
            M::ToLeBytes => return Ok(Value::array(self.bytes(x))),
            M::ToBeBytes => return Ok(Value::array(self.bytes(x).into_iter().rev())),
            M::SwapBytes => self.swap_groups(x, 8),
            M::ReverseBits => self.swap_groups(x, 1),
            M::Signum => self.max(self.min(x, one), number(ty, -1)),
            M::IsPositive => self.gt(x, zero),
            M::IsNegative => self.is_negative(x),
            M::IsPowerOfTwo => self.eq(self.unary(Unary::CountOnes, x), number(Scalar::U32, 1)),
            M::IsMultipleOf => self.select(
                self.is_zero(y),
                self.is_zero(x),
                self.is_zero(self.rem(x, self.max(y, one))),
            ),
            M::AbsDiff => self.cast(self.sub(self.max(x, y), self.min(x, y)), ty.unsigned()),
            M::UnsignedAbs => self.unsigned_abs(x),
            M::CastUnsigned => self.cast(x, ty.unsigned()),
            M::CastSigned => self.cast(x, ty.signed()),
            M::Midpoint => {
                let floor = self.add(self.shr(self.xor(x, y), one), self.and(x, y));
                // A signed midpoint rounds towards zero.
                self.add(
                    floor,
                    self.and(self.cast(self.is_negative(floor), ty), self.xor(x, y)),
                )
            }
            M::DivCeil => self.add(
                self.arithmetic(Operator::Div, x, y)?,
                self.cast(self.ne(self.rem(x, y), zero), ty),
            ),
            M::NextMultipleOf => {
                let remainder = self.arithmetic(Operator::Rem, x, y)?;
                self.arithmetic(
                    Operator::Add,
                    x,
                    self.select(self.is_zero(remainder), zero, self.sub(y, remainder)),
                )?
            }
            M::CheckedIlog2 => return Ok(self.some_if(self.gt(x, zero), log2())),
            M::Ilog2 => self
                .check(self.gt(x, zero), LOGARITHM, &[])
                .map(|()| log2())?,
            M::Ilog10 => {
                self.check(self.gt(x, zero), LOGARITHM, &[])?;
                let powers =
                    (1..=ty.greatest().ilog10()).map(|exponent| number(ty, 10_i128.pow(exponent)));
                powers.fold(number(Scalar::U32, 0), |count, power| {
                    self.add(count, self.cast(self.le(power, x), Scalar::U32))
                })
            }
            M::Isqrt => self.isqrt(x)?,
            _ => unreachable!("{method:?} comes in flavours"),
        }))
    }

    fn wrapping_abs(&self, x: Operand) -> Operand {
        self.select(self.is_negative(x), self.unary(Unary::Negate, x), x)
    }

    pub(super) fn unsigned_abs(&self, x: Operand) -> Operand {
        self.cast(self.wrapping_abs(x), self.ty(x).unsigned())
    }

    /// Shifts take their counts modulo the width, so one of these may be negated.
    fn rotate(&self, x: Operand, left: Operand, right: Operand) -> Operand {
        let bits = self.cast(x, self.ty(x).unsigned());
        self.cast(
            self.or(self.shl(bits, left), self.shr(bits, right)),
            self.ty(x),
        )
    }

    /// Reverses the order of the groups of `width` bits, by swapping ever wider neighbours.
    fn swap_groups(&self, x: Operand, mut width: u32) -> Operand {
        let ty = self.ty(x).unsigned();
        let mut bits = self.cast(x, ty);
        while width < ty.bits() {
            let (low_halves, shift) = (
                number(ty, ty.greatest() / ((1 << width) + 1)),
                number(Scalar::U32, width.into()),
            );
            bits = self.or(
                self.shl(self.and(bits, low_halves), shift),
                self.and(self.shr(bits, shift), low_halves),
            );
            width *= 2;
        }
        self.cast(bits, self.ty(x))
    }

    /// The bytes of `x`, the lowest first.
    fn bytes(&self, x: Operand) -> Vec<Operand> {
        let shifts = (0..self.ty(x).bits()).step_by(8);
        shifts
            .map(|shift| self.cast(self.shr(x, number(Scalar::U32, shift.into())), Scalar::U8))
            .collect()
    }

    fn join_bytes(&self, bytes: &[Operand], ty: Scalar) -> Operand {
        bytes
            .iter()
            .zip((0..).step_by(8))
            .fold(number(ty, 0), |joined, (&byte, shift)| {
                self.or(
                    joined,
                    self.shl(self.cast(byte, ty), number(Scalar::U32, shift)),
                )
            })
    }

    /// Settles each bit of the root in turn, from the highest.
    fn isqrt(&self, x: Operand) -> Flow<Operand> {
        self.check(
            self.not(self.is_negative(x)),
            "argument of integer square root cannot be negative",
            &[],
        )?;
        let ty = self.ty(x).unsigned();
        let root = (0..ty.bits() / 2).rev().fold(number(ty, 0), |root, bit| {
            let candidate = self.or(root, number(ty, 1 << bit));
            self.select(
                self.le(self.mul(candidate, candidate), self.cast(x, ty)),
                candidate,
                root,
            )
        });
        Ok(self.cast(root, self.ty(x)))
    }
}
