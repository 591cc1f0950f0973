//! Each operation of the IR, with Rust's meaning.

use super::helpers::Helper;
use super::hiding::{Hidden, hide};
use super::scalars::type_name;
use super::writer::Writer;
use crate::Processor;
use crate::ir::{Binary, Comparison, Expression, FloatMode, Math, Operand, Scalar, Unary};

impl Writer<'_> {
    pub(super) fn expression(&mut self, expression: &Expression, result: Scalar) -> String {
        if let Some(product) = self.as_product(expression) {
            return self.expression(&product, result);
        }
        let hidden = self.hidden_in(expression, result);
        let operands = expression.operands().into_iter().enumerate();
        let texts: Vec<_> = operands
            .map(|(position, &operand)| match self.operand(operand) {
                text if hidden.has_operand(position) => hide(&text, self.kernel.type_of(operand)),
                text => text,
            })
            .collect();
        let text = self.operation(expression, &texts, result);
        if hidden == Hidden::Result {
            hide(&text, result)
        } else {
            text
        }
    }

    fn operation(&mut self, expression: &Expression, texts: &[String], result: Scalar) -> String {
        match (expression, texts) {
            (&Expression::Parameter(parameter), _) => self.parameter(parameter),
            (Expression::Coordinate(0), _) if self.kernel.tile_rank > 0 => "get_group_id(0)".into(),
            (Expression::Coordinate(_), _) if self.kernel.tile_rank > 0 => "get_local_id(0)".into(),
            // Some drivers work `get_global_id` out in 32 bits.
            (Expression::Coordinate(k), _) => {
                format!("(ulong)get_group_id({k}) * get_local_size({k}) + get_local_id({k})")
            }
            (&Expression::Load(address), _) => self.load(address, result),
            (Expression::Texel(texel), _) => self.texel(texel, result),
            (&Expression::Unary(op, x), [text]) => self.unary(op, self.kernel.type_of(x), text),
            (&Expression::Binary(op, ..), [a, b]) if result.is_float() => {
                self.float_binary(op, result, a, b)
            }
            (&Expression::Binary(op, left, right), [a, b]) => {
                integer_binary(op, self.kernel.type_of(left), a, b, right)
            }
            (&Expression::Compare(op, ..), [a, b]) => format!("{a} {} {b}", relation(op)),
            (&Expression::Cast(x), [text]) => self.cast(text, self.kernel.type_of(x), result),
            (Expression::Bitcast(_), [x]) => format!("as_{}({x})", type_name(result)),
            (Expression::Select(..), [condition, a, b]) => format!("{condition} ? {a} : {b}"),
            (&Expression::Math(function, _), _) => {
                // PoCL's functions too go wrong on a NaN that its optimiser can see.
                let unseen = |x: &String| match self.target.processor {
                    Processor::Gpu => x.clone(),
                    Processor::Cpu => format!("(volatile {}){{{x}}}", type_name(result)),
                };
                let mut arguments: Vec<_> = texts.iter().map(unseen).collect();
                if function == Math::Ldexp {
                    arguments[1].insert_str(0, "(int)");
                }
                format!(
                    "{}({})",
                    self.function(function, result),
                    arguments.join(", ")
                )
            }
            _ => format!("fma({})", texts.join(", ")),
        }
    }

    /// Whether to divide and take roots in software, which this includes if so.
    fn rounds_in_software(&mut self, ty: Scalar) -> bool {
        let needed = ty == Scalar::F32
            && self.kernel.floats == FloatMode::Exact
            && !self.target.exact_f32_division;
        if needed {
            self.helpers.insert(Helper::ExactF32);
        }
        needed
    }

    fn unary(&mut self, op: Unary, ty: Scalar, x: &str) -> String {
        let (bits, unsigned) = (unpromotable(x, ty), ty.unsigned());
        match op {
            Unary::Negate if ty.is_float() => format!("-{x}"),
            Unary::Negate => wrap(&format!("0u - {bits}"), ty),
            Unary::Not if ty == Scalar::Bool => format!("!{x}"),
            Unary::Not => wrap(&format!("~{bits}"), ty),
            Unary::CountOnes => format!("popcount({})", wrap(&bits, unsigned)),
            Unary::LeadingZeros => format!("clz({})", wrap(&bits, unsigned)),
            Unary::TrailingZeros => {
                format!(
                    "popcount({})",
                    wrap(&format!("~{bits} & ({bits} - 1u)"), unsigned)
                )
            }
            Unary::Abs => format!("fabs({x})"),
            Unary::Sqrt if self.rounds_in_software(ty) => format!("amp_sqrt({x})"),
            Unary::Sqrt => format!("sqrt({x})"),
            Unary::Floor => self.rounding("floor", ty, x),
            Unary::Ceil => self.rounding("ceil", ty, x),
            Unary::Trunc => self.rounding("trunc", ty, x),
            Unary::Round => self.rounding("round", ty, x),
            Unary::RoundTiesEven => self.rounding("rint", ty, x),
            Unary::Unspecified | Unary::Doubted => x.to_string(),
        }
    }

    /// PoCL rounds by way of an integer, which gives rubbish if its optimiser finds the argument to
    /// be a NaN. Floats too large to have a fraction are left alone as well.
    fn rounding(&self, function: &str, ty: Scalar, x: &str) -> String {
        let limit = if ty == Scalar::F32 {
            "0x1p23f"
        } else {
            "0x1p52"
        };
        match self.target.processor {
            Processor::Gpu => format!("{function}({x})"),
            Processor::Cpu => format!("fabs({x}) < {limit} ? {function}({x}) : {x}"),
        }
    }

    fn float_binary(&mut self, op: Binary, ty: Scalar, a: &str, b: &str) -> String {
        match op {
            Binary::Add => format!("{a} + {b}"),
            Binary::Subtract => format!("{a} - {b}"),
            Binary::Multiply => format!("{a} * {b}"),
            Binary::Divide if self.rounds_in_software(ty) => format!("amp_divide({a}, {b})"),
            Binary::Divide => format!("{a} / {b}"),
            Binary::Remainder => format!("fmod({a}, {b})"),
            Binary::Min => format!("fmin({a}, {b})"),
            Binary::Max => format!("fmax({a}, {b})"),
            Binary::CopySign => format!("copysign({a}, {b})"),
            _ => unreachable!("the validator refuses {op:?} of floats"),
        }
    }

    fn cast(&mut self, x: &str, from: Scalar, to: Scalar) -> String {
        let name = type_name(to);
        match (from, to) {
            (Scalar::U64 | Scalar::I64, Scalar::F32) => {
                self.helpers.insert(Helper::LongToFloat);
                format!("amp_float_of_{}({x})", type_name(from))
            }
            _ if to.is_float() => format!("({name}){x}"),
            // Not every driver saturates a NaN to zero.
            _ if from.is_float() => format!("isnan({x}) ? ({name})0 : convert_{name}_sat({x})"),
            _ if to.is_signed() => format!("as_{name}(({}){x})", type_name(to.unsigned())),
            _ => format!("({name}){x}"),
        }
    }

    fn function(&self, function: Math, ty: Scalar) -> String {
        use Math::*;
        let name = match function {
            Ln => "log".to_owned(),
            Ln1p => "log1p".to_owned(),
            Powf => "pow".to_owned(),
            Gamma => "tgamma".to_owned(),
            LnGamma => "lgamma".to_owned(),
            NativeLn => "native_log".to_owned(),
            _ => format!("{function:?}")
                .replace("Native", "native_")
                .to_lowercase(),
        };
        let has_native = matches!(function, Cos | Exp | Exp2 | Ln | Log10 | Log2 | Sin | Tan);
        if has_native && ty == Scalar::F32 && self.kernel.floats == FloatMode::Fast {
            return format!("native_{name}");
        }
        name
    }
}

/// `x` in an unsigned type that C does not promote, where arithmetic wraps.
fn unpromotable(x: &str, ty: Scalar) -> String {
    match ty {
        Scalar::U32 | Scalar::U64 => x.to_owned(),
        Scalar::I64 => format!("(ulong){x}"),
        _ => format!("(uint){x}"),
    }
}

/// The low bits of arithmetic on [`unpromotable`] operands, as a `ty`.
fn wrap(arithmetic: &str, ty: Scalar) -> String {
    let (name, unsigned) = (type_name(ty), type_name(ty.unsigned()));
    match ty {
        Scalar::U32 | Scalar::U64 => arithmetic.to_owned(),
        Scalar::I32 | Scalar::I64 => format!("as_{name}({arithmetic})"),
        Scalar::I8 | Scalar::I16 => format!("as_{name}(({unsigned})({arithmetic}))"),
        _ => format!("({name})({arithmetic})"),
    }
}

/// The result is assigned to a variable of its type, so one that fits needs no cast.
fn integer_binary(op: Binary, ty: Scalar, a: &str, b: &str, right: Operand) -> String {
    let wrapping = |symbol: &str| {
        let (a, b) = (unpromotable(a, ty), unpromotable(b, ty));
        wrap(&format!("{a} {symbol} {b}"), ty)
    };
    // C masks a count by the promoted width.
    let mask = ty.bits() - 1;
    let count = match right.constant() {
        Some(count) => (count.bits() & u64::from(mask)).to_string(),
        None => format!("((uint){b} & {mask}u)"),
    };
    match op {
        Binary::Add => wrapping("+"),
        Binary::Subtract => wrapping("-"),
        Binary::Multiply => wrapping("*"),
        Binary::Divide => format!("{a} / {b}"),
        Binary::Remainder => format!("{a} % {b}"),
        Binary::And => format!("{a} & {b}"),
        Binary::Or => format!("{a} | {b}"),
        Binary::Xor => format!("{a} ^ {b}"),
        Binary::ShiftLeft => wrap(&format!("{} << {count}", unpromotable(a, ty)), ty),
        Binary::ShiftRight => format!("{a} >> {count}"),
        Binary::Min => format!("min({a}, {b})"),
        Binary::Max => format!("max({a}, {b})"),
        // Oclgrind's built-ins get some of these wrong.
        Binary::SaturatingAdd | Binary::SaturatingSubtract if ty == Scalar::I64 => {
            let (test, symbol) = match op {
                Binary::SaturatingAdd => (Binary::AddOverflows, "+"),
                _ => (Binary::SubtractOverflows, "-"),
            };
            let overflows = integer_binary(test, ty, a, b, right);
            format!(
                "({overflows}) ? ({a} >> 63) ^ LONG_MAX : {}",
                wrapping(symbol)
            )
        }
        Binary::SaturatingAdd => format!("add_sat({a}, {b})"),
        Binary::SaturatingSubtract => format!("sub_sat({a}, {b})"),
        Binary::AddOverflows if ty.is_signed() => format!("({} < {a}) != ({b} < 0)", wrapping("+")),
        Binary::AddOverflows => format!("{} < {a}", wrapping("+")),
        Binary::SubtractOverflows if ty.is_signed() => {
            format!("({} > {a}) != ({b} < 0)", wrapping("-"))
        }
        Binary::SubtractOverflows => format!("{a} < {b}"),
        Binary::MultiplyOverflows if ty.is_signed() => {
            format!("mul_hi({a}, {b}) != {} >> {mask}", wrapping("*"))
        }
        Binary::MultiplyOverflows => format!("mul_hi({a}, {b}) != 0"),
        Binary::CopySign => unreachable!("the validator refuses {op:?} of integers"),
    }
}

fn relation(op: Comparison) -> &'static str {
    match op {
        Comparison::Equal => "==",
        Comparison::NotEqual => "!=",
        Comparison::Less => "<",
        Comparison::LessOrEqual => "<=",
        Comparison::Greater => ">",
        Comparison::GreaterOrEqual => ">=",
    }
}
