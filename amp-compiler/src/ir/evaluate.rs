//! The meaning of each operation, on constants.

use std::cmp::Ordering;

use num_traits::Float;

use super::{Binary, Comparison, Constant, Expression, Operand, Scalar, Unary};

/// The value of `expression`, of type `result`, given the value of each operand.
///
/// There is none for an operand without a value, an undefined division, [`Expression::Math`], or
/// an expression that reads the launch's state.
pub(crate) fn evaluate(
    expression: &Expression,
    result: Scalar,
    value_of: impl Fn(Operand) -> Option<Constant>,
) -> Option<Constant> {
    match *expression {
        Expression::Unary(op, x) => unary(op, value_of(x)?),
        Expression::Binary(op, a, b) => binary(op, value_of(a)?, value_of(b)?),
        Expression::Compare(op, a, b) => Some(compare(op, value_of(a)?, value_of(b)?)),
        Expression::Cast(x) => cast(value_of(x)?, result),
        Expression::Bitcast(x) => Some(Constant::from_bits(result, value_of(x)?.bits())),
        Expression::Select(condition, a, b) => value_of(if value_of(condition)?.bits() != 0 {
            a
        } else {
            b
        }),
        Expression::MulAdd(a, b, c) => {
            let [a, b, c] = [value_of(a)?, value_of(b)?, value_of(c)?];
            Some(match result {
                Scalar::F32 => from_f32(to_f32(a).mul_add(to_f32(b), to_f32(c))),
                _ => from_f64(to_f64(a).mul_add(to_f64(b), to_f64(c))),
            })
        }
        Expression::Parameter(_)
        | Expression::Coordinate(_)
        | Expression::TileExtent(_)
        | Expression::Load(_)
        | Expression::Texel(_)
        | Expression::Math(..) => None,
    }
}

// `Constant::to_float` and `Constant::float` go through `f64`, which can change a NaN's bits.
fn to_f32(x: Constant) -> f32 {
    f32::from_bits(x.bits() as u32)
}

fn to_f64(x: Constant) -> f64 {
    f64::from_bits(x.bits())
}

fn from_f32(x: f32) -> Constant {
    Constant::from_bits(Scalar::F32, x.to_bits().into())
}

fn from_f64(x: f64) -> Constant {
    Constant::from_bits(Scalar::F64, x.to_bits())
}

fn unary(op: Unary, x: Constant) -> Option<Constant> {
    let (ty, bits) = (x.ty(), x.bits());
    let count = |count: u32| Constant::from_bits(Scalar::U32, count.into());
    Some(match (op, ty) {
        (Unary::Unspecified | Unary::Doubted, _) => x,
        (Unary::RoundTiesEven, Scalar::F32) => from_f32(to_f32(x).round_ties_even()),
        (Unary::RoundTiesEven, Scalar::F64) => from_f64(to_f64(x).round_ties_even()),
        (_, Scalar::F32) => from_f32(float_unary(op, to_f32(x))?),
        (_, Scalar::F64) => from_f64(float_unary(op, to_f64(x))?),
        (Unary::Not, Scalar::Bool) => Constant::bool(bits == 0),
        (Unary::Not, _) => Constant::from_bits(ty, !bits),
        (Unary::Negate, _) => Constant::from_bits(ty, bits.wrapping_neg()),
        (Unary::CountOnes, _) => count(bits.count_ones()),
        (Unary::LeadingZeros, _) => count(bits.leading_zeros() - (64 - ty.bits())),
        (Unary::TrailingZeros, _) => count(bits.trailing_zeros().min(ty.bits())),
        _ => return None,
    })
}

fn float_unary<F: Float>(op: Unary, x: F) -> Option<F> {
    Some(match op {
        Unary::Negate => -x,
        Unary::Abs => x.abs(),
        Unary::Sqrt => x.sqrt(),
        Unary::Floor => x.floor(),
        Unary::Ceil => x.ceil(),
        Unary::Trunc => x.trunc(),
        Unary::Round => x.round(),
        _ => return None,
    })
}

fn binary(op: Binary, a: Constant, b: Constant) -> Option<Constant> {
    match a.ty() {
        Scalar::F32 => float_binary(op, to_f32(a), to_f32(b)).map(from_f32),
        Scalar::F64 => float_binary(op, to_f64(a), to_f64(b)).map(from_f64),
        ty => integer_binary(op, ty, a.to_integer()?, b.to_integer()?),
    }
}

fn float_binary<F: Float>(op: Binary, a: F, b: F) -> Option<F> {
    Some(match op {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        Binary::Remainder => a % b,
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
        Binary::CopySign => a.copysign(b),
        _ => return None,
    })
}

fn integer_binary(op: Binary, ty: Scalar, a: i128, b: i128) -> Option<Constant> {
    let fits = |exact: i128| (ty.least()..=ty.greatest()).contains(&exact);
    let overflows = |exact: i128| Some(Constant::bool(!fits(exact)));
    let quotient = || a.checked_div(b).filter(|&quotient| fits(quotient));
    let count = b as u32 % ty.bits();
    let value = match op {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a.wrapping_mul(b),
        Binary::Divide => quotient()?,
        Binary::Remainder => a - quotient()? * b,
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::ShiftLeft => a << count,
        Binary::ShiftRight => a >> count,
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
        Binary::AddOverflows => return overflows(a + b),
        Binary::SubtractOverflows => return overflows(a - b),
        Binary::MultiplyOverflows => return overflows(a.saturating_mul(b)),
        Binary::SaturatingAdd => (a + b).clamp(ty.least(), ty.greatest()),
        Binary::SaturatingSubtract => (a - b).clamp(ty.least(), ty.greatest()),
        Binary::CopySign => return None,
    };
    Some(Constant::integer(ty, value))
}

fn compare(op: Comparison, a: Constant, b: Constant) -> Constant {
    let order = if a.ty().is_float() {
        a.to_float().partial_cmp(&b.to_float())
    } else {
        a.to_integer().partial_cmp(&b.to_integer())
    };
    Constant::bool(match op {
        Comparison::Equal => order.is_some_and(Ordering::is_eq),
        Comparison::NotEqual => order.is_none_or(Ordering::is_ne),
        Comparison::Less => order.is_some_and(Ordering::is_lt),
        Comparison::LessOrEqual => order.is_some_and(Ordering::is_le),
        Comparison::Greater => order.is_some_and(Ordering::is_gt),
        Comparison::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
    })
}

fn cast(x: Constant, to: Scalar) -> Option<Constant> {
    Some(match (x.to_integer(), to) {
        // Straight to `f32`: by way of `f64` it would round twice.
        (Some(integer), Scalar::F32) => from_f32(integer as f32),
        (Some(integer), Scalar::F64) => from_f64(integer as f64),
        (Some(integer), _) => Constant::integer(to, integer),
        (None, Scalar::F32 | Scalar::F64) => Constant::float(to, x.to_float()?),
        (None, _) => {
            let truncated = x.to_float()? as i128;
            Constant::integer(to, truncated.clamp(to.least(), to.greatest()))
        }
    })
}
