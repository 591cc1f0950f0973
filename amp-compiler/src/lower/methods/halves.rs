//! `f16` and `bf16`, which are held as `u16`s and computed with as `f32`s.

use amp_core::description::{HalfFormat, Meaning};
use amp_core::support::twins::{FloatMethod, HalfMethod};

use super::Hint;
use crate::ir::{Constant, Expression, Operand, Scalar, Unary, word};
use crate::lower::value::Value;
use crate::lower::{Flow, Lowerer};

/// The difference between the exponent biases of `f32` and `f16`, in an `f32`'s exponent field.
const REBIAS: u32 = (127 - 15) << 23;
/// How many fewer mantissa bits an `f16` has.
const DROPPED: u32 = 13;
const F16_INFINITY: u32 = 0x7c00;
/// The number of subnormal `f16`s in 1.0.
const SUBNORMALS_PER_UNIT: f64 = (1 << 24) as f64;

fn single(value: f64) -> Operand {
    Constant::float(Scalar::F32, value).into()
}

impl Lowerer {
    pub(super) fn half_method(
        &mut self,
        method: HalfMethod,
        hint: Hint<'_>,
        operands: &[Operand],
    ) -> Flow<Value> {
        let &Meaning::Half(format) = hint.meaning() else {
            unreachable!("the twin hints at a format")
        };
        let x = operands[0];
        let wide = |position: usize| self.widen_half(format, operands[position]);
        let class = match method {
            HalfMethod::FromBits | HalfMethod::ToBits => return Ok(x.into()),
            HalfMethod::FromF32 => return Ok(self.narrow_to_half(format, x).into()),
            HalfMethod::ToF32 => return Ok(wide(0).into()),
            HalfMethod::ToF64 => return Ok(self.cast(wide(0), Scalar::F64).into()),
            HalfMethod::Min | HalfMethod::Max => {
                let (a, b) = (wide(0), wide(1));
                let other_wins = if method == HalfMethod::Min {
                    self.lt(b, a)
                } else {
                    self.gt(b, a)
                };
                return Ok(self
                    .select(self.or(other_wins, self.ne(a, a)), operands[1], x)
                    .into());
            }
            HalfMethod::IsNan => FloatMethod::IsNan,
            HalfMethod::IsInfinite => FloatMethod::IsInfinite,
            HalfMethod::IsFinite => FloatMethod::IsFinite,
        };
        self.float_method(class, hint, &[wide(0)])
    }

    pub(in crate::lower) fn widen_half(&self, format: HalfFormat, half: Operand) -> Operand {
        let bits = self.cast(half, Scalar::U32);
        let bits = match format {
            HalfFormat::Brain => self.shl(bits, word(16)),
            HalfFormat::Ieee => {
                let (sign, magnitude) = (
                    self.shl(self.and(bits, word(0x8000)), word(16)),
                    self.and(bits, word(0x7fff)),
                );
                let subnormal = self.mul(
                    self.cast(magnitude, Scalar::F32),
                    single(SUBNORMALS_PER_UNIT.recip()),
                );
                let subnormal = self.emit(Scalar::U32, Expression::Bitcast(subnormal));
                let rebias = self.select(
                    self.lt(magnitude, word(F16_INFINITY)),
                    word(REBIAS),
                    word(2 * REBIAS),
                );
                let normal = self.add(self.shl(magnitude, word(DROPPED)), rebias);
                self.or(
                    sign,
                    self.select(self.lt(magnitude, word(0x400)), subnormal, normal),
                )
            }
        };
        self.emit(Scalar::F32, Expression::Bitcast(bits))
    }

    pub(in crate::lower) fn narrow_to_half(&self, format: HalfFormat, x: Operand) -> Operand {
        let bits = self.emit(Scalar::U32, Expression::Bitcast(x));
        let is_nan = self.ne(x, x);
        let narrowed = match format {
            HalfFormat::Brain => self.select(
                is_nan,
                self.or(self.shr(bits, word(16)), word(0x40)),
                self.round_off(bits, 16),
            ),
            HalfFormat::Ieee => {
                let (sign, magnitude) = (
                    self.and(self.shr(bits, word(16)), word(0x8000)),
                    self.and(bits, word(0x7fff_ffff)),
                );
                let scaled = self.mul(self.unary(Unary::Abs, x), single(SUBNORMALS_PER_UNIT));
                let subnormal = self.cast(self.unary(Unary::RoundTiesEven, scaled), Scalar::U32);
                let normal = self.min(
                    self.round_off(self.sub(magnitude, word(REBIAS)), DROPPED),
                    word(F16_INFINITY),
                );
                let number = self.select(
                    self.lt(magnitude, word(REBIAS + (1 << 23))),
                    subnormal,
                    normal,
                );
                let nan = self.or(
                    self.and(self.shr(bits, word(DROPPED)), word(0x3ff)),
                    word(0x7e00),
                );
                self.or(sign, self.select(is_nan, nan, number))
            }
        };
        self.cast(narrowed, Scalar::U16)
    }

    /// Drops the lowest `count` bits, rounding to the nearest and ties to even.
    fn round_off(&self, bits: Operand, count: u32) -> Operand {
        let is_odd = self.and(self.shr(bits, word(count)), word(1));
        self.shr(
            self.add(self.add(bits, word((1 << (count - 1)) - 1)), is_odd),
            word(count),
        )
    }
}
