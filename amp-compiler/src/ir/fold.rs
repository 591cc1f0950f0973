//! Expressions whose value is known without running them.

use super::{Binary, Comparison, Constant, Expression, Operand, Scalar, Unary, evaluate};

/// An operand that always equals `expression`, of type `result`, if one is evident.
///
/// Results that Rust leaves open, which are `powi`, the bits of a computed NaN and the lesser of
/// two zeros, are not folded: what the analysis proves must also hold for the closure on the host.
pub(crate) fn fold(expression: &Expression, result: Scalar) -> Option<Operand> {
    if let Some(value) = evaluate(expression, result, Operand::constant) {
        return is_specified(expression, value).then_some(value.into());
    }
    match *expression {
        Expression::Select(Operand::Constant(condition), a, b) => {
            Some(if condition.bits() != 0 { a } else { b })
        }
        Expression::Select(_, a, b) if a == b => Some(a),
        Expression::Select(condition, a, b)
            if a == Constant::bool(true).into() && b == Constant::bool(false).into() =>
        {
            Some(condition)
        }
        Expression::Binary(op, a, b) if !result.is_float() => with_right(op, a, b, result)
            .or_else(|| commutes(op).then(|| with_right(op, b, a, result))?)
            .or_else(|| (a == b).then(|| with_itself(op, a, result))?),
        Expression::Compare(op, a, b) => {
            against_limit(op, b).or_else(|| against_limit(op.mirrored(), a))
        }
        _ => None,
    }
}

fn is_specified(expression: &Expression, value: Constant) -> bool {
    match (expression, value.to_float()) {
        (Expression::Unary(Unary::Unspecified | Unary::Doubted, _), _) => false,
        (Expression::Binary(Binary::Min | Binary::Max, a, b), Some(0.0)) => {
            let float = |x: &Operand| x.constant().and_then(Constant::to_float);
            a == b || float(a) != float(b)
        }
        (
            Expression::Unary(Unary::Negate | Unary::Abs, _)
            | Expression::Binary(Binary::CopySign, ..)
            | Expression::Bitcast(_)
            | Expression::Select(..),
            _,
        ) => true,
        (_, float) => !float.is_some_and(f64::is_nan),
    }
}

fn commutes(op: Binary) -> bool {
    use Binary::*;
    matches!(
        op,
        Add | Multiply
            | And
            | Or
            | Xor
            | Min
            | Max
            | AddOverflows
            | MultiplyOverflows
            | SaturatingAdd
    )
}

/// Identities of integers and `bool`s in which the right operand is a constant.
fn with_right(op: Binary, left: Operand, right: Operand, result: Scalar) -> Option<Operand> {
    use Binary::*;
    let constant = right.constant()?;
    let (ty, value) = (constant.ty(), constant.to_integer()?);
    let all_ones = constant == Constant::integer(ty, -1);
    let zero = Constant::integer(result, 0).into();
    match (op, value) {
        (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight, 0)
        | (SaturatingAdd | SaturatingSubtract, 0)
        | (Multiply | Divide, 1) => Some(left),
        (Multiply | And | AddOverflows | SubtractOverflows | MultiplyOverflows, 0)
        | (Remainder | MultiplyOverflows, 1) => Some(zero),
        (And, _) if all_ones => Some(left),
        (Or, _) if all_ones => Some(right),
        (Min, _) if value == ty.greatest() => Some(left),
        (Max, _) if value == ty.least() => Some(left),
        _ => None,
    }
}

fn with_itself(op: Binary, operand: Operand, result: Scalar) -> Option<Operand> {
    use Binary::*;
    match op {
        And | Or | Min | Max => Some(operand),
        Subtract | Xor | SubtractOverflows | SaturatingSubtract => {
            Some(Constant::integer(result, 0).into())
        }
        _ => None,
    }
}

/// Decides `x op limit` where `limit` is the least or greatest integer of its type.
fn against_limit(op: Comparison, limit: Operand) -> Option<Operand> {
    let limit = limit.constant()?;
    let (ty, value) = (limit.ty(), limit.to_integer()?);
    let holds = match op {
        Comparison::Less if value == ty.least() => false,
        Comparison::GreaterOrEqual if value == ty.least() => true,
        Comparison::Greater if value == ty.greatest() => false,
        Comparison::LessOrEqual if value == ty.greatest() => true,
        _ => return None,
    };
    Some(Constant::bool(holds).into())
}
