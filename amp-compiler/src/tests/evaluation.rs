//! The IR's operations against Rust's own.

use super::sketch::sketch;
use crate::ir::{Binary, Comparison, Constant, Expression, Operand, Scalar, Unary, evaluate, fold};

trait Primitive: Copy {
    fn constant(self) -> Constant;
}

macro_rules! primitives {
    ($($rust:ty: $ty:ident $(by $bits:ident)?),*) => {$(
        impl Primitive for $rust {
            fn constant(self) -> Constant {
                Constant::from_bits(Scalar::$ty, self$(.$bits())? as u64)
            }
        }
    )*};
}

primitives!(
    bool: Bool, i8: I8, i16: I16, i32: I32, i64: I64, u8: U8, u16: U16, u32: U32, u64: U64,
    f32: F32 by to_bits, f64: F64 by to_bits
);

fn operand(x: impl Primitive) -> Operand {
    x.constant().into()
}

/// `None` is an operation that is undefined.
#[track_caller]
fn assert_gives(expression: Expression, ty: Scalar, expected: Option<Constant>) {
    let found = evaluate(&expression, ty, Operand::constant);
    let is_nan = |x: Option<Constant>| x.and_then(Constant::to_float).is_some_and(f64::is_nan);
    assert!(
        found == expected || (is_nan(found) && is_nan(expected)),
        "{expression} is {found:?}, not {expected:?}"
    );
}

#[track_caller]
fn assert_is(expression: Expression, expected: impl Primitive) {
    assert_gives(
        expression,
        expected.constant().ty(),
        Some(expected.constant()),
    );
}

macro_rules! assert_casts_and_comparisons {
    ($a:ident, $b:ident) => {
        assert_casts_and_comparisons!($a, $b, i8 i16 i32 i64 u8 u16 u32 u64 f32 f64)
    };
    ($a:ident, $b:ident, $($to:ty)*) => {
        $(assert_is(Expression::Cast(operand($a)), $a as $to);)*
        let compare = |op| Expression::Compare(op, operand($a), operand($b));
        assert_is(compare(Comparison::Equal), $a == $b);
        assert_is(compare(Comparison::NotEqual), $a != $b);
        assert_is(compare(Comparison::Less), $a < $b);
        assert_is(compare(Comparison::LessOrEqual), $a <= $b);
        assert_is(compare(Comparison::Greater), $a > $b);
        assert_is(compare(Comparison::GreaterOrEqual), $a >= $b);
    };
}

fn pairs<T: Copy>(values: &[T]) -> impl Iterator<Item = (T, T)> {
    values
        .iter()
        .flat_map(|&a| values.iter().map(move |&b| (a, b)))
}

#[test]
fn integers_mean_what_they_do_in_rust() {
    macro_rules! test {
        ($($rust:ty)*) => {$(
            // The last rounds differently if it reaches `f32` by way of `f64`.
            let values = [0, 1, -1, 2, 7, 9, 65, 200, (1_i64 << 60) + (1 << 36) + 1].map(|x| x as $rust);
            for (a, b) in pairs(&[&values[..], &[<$rust>::MIN, <$rust>::MAX]].concat()) {
                let binary = |op| Expression::Binary(op, operand(a), operand(b));
                let unary = |op| Expression::Unary(op, operand(a));
                let ty = a.constant().ty();
                assert_is(binary(Binary::Add), a.wrapping_add(b));
                assert_is(binary(Binary::Subtract), a.wrapping_sub(b));
                assert_is(binary(Binary::Multiply), a.wrapping_mul(b));
                assert_gives(binary(Binary::Divide), ty, a.checked_div(b).map(Primitive::constant));
                assert_gives(binary(Binary::Remainder), ty, a.checked_rem(b).map(Primitive::constant));
                assert_is(binary(Binary::And), a & b);
                assert_is(binary(Binary::Or), a | b);
                assert_is(binary(Binary::Xor), a ^ b);
                assert_is(binary(Binary::ShiftLeft), a.wrapping_shl(b as u32));
                assert_is(binary(Binary::ShiftRight), a.wrapping_shr(b as u32));
                assert_is(binary(Binary::Min), a.min(b));
                assert_is(binary(Binary::Max), a.max(b));
                assert_is(binary(Binary::AddOverflows), a.overflowing_add(b).1);
                assert_is(binary(Binary::SubtractOverflows), a.overflowing_sub(b).1);
                assert_is(binary(Binary::MultiplyOverflows), a.overflowing_mul(b).1);
                assert_is(binary(Binary::SaturatingAdd), a.saturating_add(b));
                assert_is(binary(Binary::SaturatingSubtract), a.saturating_sub(b));
                assert_is(unary(Unary::Negate), a.wrapping_neg());
                assert_is(unary(Unary::Not), !a);
                assert_is(unary(Unary::CountOnes), a.count_ones());
                assert_is(unary(Unary::LeadingZeros), a.leading_zeros());
                assert_is(unary(Unary::TrailingZeros), a.trailing_zeros());
                assert_casts_and_comparisons!(a, b);
            }
        )*};
    }
    test!(i8 i16 i32 i64 u8 u16 u32 u64);
}

#[test]
fn floats_mean_what_they_do_in_rust() {
    macro_rules! test {
        ($($rust:ty)*) => {$(
            let values = [-0.0, 0.1, 0.49999997, 2.5, -5.5, 300.0, 3e9, -1e30, 1e-40, <$rust>::INFINITY, <$rust>::NAN];
            for (a, b) in pairs::<$rust>(&values) {
                let binary = |op| Expression::Binary(op, operand(a), operand(b));
                let unary = |op| Expression::Unary(op, operand(a));
                assert_is(binary(Binary::Add), a + b);
                assert_is(binary(Binary::Subtract), a - b);
                assert_is(binary(Binary::Multiply), a * b);
                assert_is(binary(Binary::Divide), a / b);
                assert_is(binary(Binary::Remainder), a % b);
                assert_is(binary(Binary::Min), a.min(b));
                assert_is(binary(Binary::Max), a.max(b));
                assert_is(binary(Binary::CopySign), a.copysign(b));
                assert_is(unary(Unary::Negate), -a);
                assert_is(unary(Unary::Abs), a.abs());
                assert_is(unary(Unary::Sqrt), a.sqrt());
                assert_is(unary(Unary::Floor), a.floor());
                assert_is(unary(Unary::Ceil), a.ceil());
                assert_is(unary(Unary::Trunc), a.trunc());
                assert_is(unary(Unary::Round), a.round());
                assert_is(unary(Unary::RoundTiesEven), a.round_ties_even());
                assert_is(Expression::MulAdd(operand(a), operand(b), operand(-(a * b))), a.mul_add(b, -(a * b)));
                assert_is(Expression::Bitcast(operand(a)), a.to_bits());
                assert_casts_and_comparisons!(a, b);
            }
        )*};
    }
    test!(f32 f64);
}

#[test]
fn every_identity_holds_for_every_byte() {
    use Binary::*;
    let (_, x) = sketch();
    let ops = [
        Add,
        Subtract,
        Multiply,
        Divide,
        Remainder,
        And,
        Or,
        Xor,
        ShiftLeft,
        ShiftRight,
        Min,
        Max,
        AddOverflows,
        SubtractOverflows,
        MultiplyOverflows,
        SaturatingAdd,
        SaturatingSubtract,
    ];
    let mut folded = 0;
    for (ty, op) in [Scalar::U8, Scalar::I8]
        .into_iter()
        .flat_map(|ty| ops.map(|op| (ty, op)))
    {
        let bytes = || (0..=255).map(|bits| Constant::from_bits(ty, bits));
        for (a, b) in bytes()
            .flat_map(|c| [(x, c.into()), (c.into(), x)])
            .chain([(x, x)])
        {
            let (expression, result) = (Expression::Binary(op, a, b), op.result(ty));
            let Some(shortcut) = fold(&expression, result) else {
                continue;
            };
            folded += 1;
            for byte in bytes() {
                let value_of = |operand: Operand| operand.constant().or(Some(byte));
                assert_eq!(
                    evaluate(&expression, result, value_of),
                    value_of(shortcut),
                    "{expression}"
                );
            }
        }
    }
    assert!(folded > 50);
}

#[test]
fn what_rust_leaves_open_is_not_folded() {
    let folded =
        |op, a: f32, b: f32| fold(&Expression::Binary(op, operand(a), operand(b)), Scalar::F32);
    assert_eq!(folded(Binary::Divide, 0.0, 0.0), None);
    assert_eq!(folded(Binary::Min, 0.0, -0.0), None);
    assert_eq!(folded(Binary::Min, -0.0, 1.0), Some(operand(-0.0_f32)));
    assert_eq!(
        folded(Binary::CopySign, f32::NAN, -1.0),
        Some(operand(-f32::NAN))
    );
}

#[test]
fn float_identities_are_left_alone() {
    let (_, x) = sketch();
    for (op, constant) in [(Binary::Add, 0.0_f32), (Binary::Multiply, 0.0)] {
        assert_eq!(
            fold(&Expression::Binary(op, x, operand(constant)), Scalar::F32),
            None
        );
    }
    assert_eq!(
        fold(&Expression::Binary(Binary::Subtract, x, x), Scalar::F32),
        None
    );
}
