//! The values of expressions, with the host's own math functions.

use num_traits::Float;

use crate::ir::{self, Constant, Expression, Math, Operand, Scalar};

/// [`ir::evaluate`], and for [`Expression::Math`] what the host gives.
pub(crate) fn calculate(
    expression: &Expression,
    ty: Scalar,
    value_of: impl Fn(Operand) -> Option<Constant>,
) -> Option<Constant> {
    let Expression::Math(function, ref operands) = *expression else {
        return ir::evaluate(expression, ty, value_of);
    };
    let (x, y) = (
        value_of(*operands.first()?)?.to_float()?,
        value_of(*operands.last()?)?.to_float()?,
    );
    let value = match ty {
        Scalar::F32 => math(function, x as f32, y as f32).into(),
        _ => math(function, x, y),
    };
    Some(Constant::float(ty, value))
}

fn math<F: Float>(function: Math, x: F, y: F) -> F {
    let wide = |function: fn(f64, f64) -> f64| {
        let [x, y] = [x, y].map(|operand| operand.to_f64().unwrap_or(f64::NAN));
        F::from(function(x, y)).unwrap_or_else(F::nan)
    };
    match function {
        Math::Acos => x.acos(),
        Math::Acosh => wide(|x, _| libm::acosh(x)),
        Math::Asin => x.asin(),
        Math::Asinh => wide(|x, _| libm::asinh(x)),
        Math::Atan => x.atan(),
        Math::Atan2 => x.atan2(y),
        Math::Atanh => wide(|x, _| libm::atanh(x)),
        Math::Cbrt => x.cbrt(),
        Math::Cos | Math::NativeCos => x.cos(),
        Math::Cosh => x.cosh(),
        Math::Exp | Math::NativeExp => x.exp(),
        Math::Exp2 | Math::NativeExp2 => x.exp2(),
        Math::ExpM1 => x.exp_m1(),
        Math::Hypot => x.hypot(y),
        Math::Ln | Math::NativeLn => x.ln(),
        Math::Ln1p => x.ln_1p(),
        Math::Log10 | Math::NativeLog10 => x.log10(),
        Math::Log2 | Math::NativeLog2 => x.log2(),
        Math::Powf => x.powf(y),
        Math::Sin | Math::NativeSin => x.sin(),
        Math::Sinh => x.sinh(),
        Math::Tan => x.tan(),
        Math::Tanh => x.tanh(),
        Math::Erf => wide(|x, _| libm::erf(x)),
        Math::Erfc => wide(|x, _| libm::erfc(x)),
        Math::Exp10 => wide(|x, _| 10_f64.powf(x)),
        Math::Gamma => wide(|x, _| libm::tgamma(x)),
        Math::Ldexp => wide(|x, exponent| libm::ldexp(x, exponent as i32)),
        Math::LnGamma => wide(|x, _| libm::lgamma(x)),
        Math::Logb if x.is_finite() && !x.is_zero() => wide(|x, _| libm::ilogb(x).into()),
        Math::Logb => x.abs().ln(),
        Math::Remainder => wide(libm::remainder),
        Math::NativeRecip => x.recip(),
        Math::NativeRsqrt => x.sqrt().recip(),
        Math::NativeSqrt => x.sqrt(),
    }
}
