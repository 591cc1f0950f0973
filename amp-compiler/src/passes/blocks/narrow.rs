//! Does in 32 bits the 64-bit arithmetic whose numbers fit, which a GPU does twice as fast.

use crate::analysis::Survey;
use crate::ir::{Action, Binary, Builder, Expression, Kernel, Operand, Scalar, Statement};

pub(super) fn narrow(kernel: Kernel, survey: &Survey) -> Kernel {
    let fits = |x: Operand| {
        survey
            .range(x)
            .is_some_and(|range| range.low >= 0 && range.high <= u32::MAX.into())
    };
    Builder::rewrite(kernel, |builder, _, mut action| {
        let is_wide = |x: Operand| matches!(builder.kernel.type_of(x), Scalar::U64 | Scalar::I64);
        match &mut action {
            Action::Let(value, expression) => match *expression {
                Expression::Binary(op, a, b)
                    if is_wide(Operand::from(*value)) && fits(Operand::from(*value)) =>
                {
                    use Binary::*;
                    let is_same = match op {
                        Add | Subtract | Multiply | And | Or | Xor => true,
                        Divide | Remainder | Min | Max => fits(a) && fits(b),
                        _ => false,
                    };
                    if is_same {
                        let [a, b] = [a, b].map(|x| builder.cast(x, Scalar::U32));
                        *expression = Expression::Cast(builder.binary(op, a, b));
                    }
                }
                Expression::Compare(op, a, b) if is_wide(a) && fits(a) && fits(b) => {
                    let [a, b] = [a, b].map(|x| builder.cast(x, Scalar::U32));
                    *expression = Expression::Compare(op, a, b);
                }
                _ => {}
            },
            Action::Loop {
                counter: Some(counter),
                body,
                ..
            } if is_wide(counter.start) && fits(counter.start) && fits(counter.end) => {
                let (wide, location) = (counter.value, builder.location.clone());
                counter.value = builder.value(Scalar::U32);
                [counter.start, counter.end] =
                    [counter.start, counter.end].map(|x| builder.cast(x, Scalar::U32));
                body.insert(
                    0,
                    Statement {
                        action: Action::Let(wide, Expression::Cast(counter.value.into())),
                        location,
                    },
                );
            }
            _ => {}
        }
        builder.push(action);
    })
}
