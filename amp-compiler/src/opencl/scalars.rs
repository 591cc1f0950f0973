//! How scalar types and constants are spelt.

use crate::ir::{Constant, Scalar};

/// The type of a value.
pub(super) fn type_name(ty: Scalar) -> &'static str {
    match ty {
        Scalar::Bool => "bool",
        Scalar::I8 => "char",
        Scalar::I16 => "short",
        Scalar::I32 => "int",
        Scalar::I64 => "long",
        Scalar::U8 => "uchar",
        Scalar::U16 => "ushort",
        Scalar::U32 => "uint",
        Scalar::U64 => "ulong",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}

/// The type in memory and in arguments, where `bool` is not allowed.
pub(super) fn stored_type_name(ty: Scalar) -> &'static str {
    type_name(if ty == Scalar::Bool { Scalar::U8 } else { ty })
}

/// An expression of exactly the constant's type, which can follow any operator.
pub(super) fn literal(constant: Constant) -> String {
    let (ty, name) = (constant.ty(), type_name(constant.ty()));
    let Some(value) = constant.to_integer() else {
        return float_literal(constant);
    };
    let suffix = match ty {
        Scalar::Bool => return (value != 0).to_string(),
        Scalar::I32 => "",
        Scalar::U32 => "u",
        Scalar::I64 => "L",
        Scalar::U64 => "UL",
        _ => return format!("({name}){value}"),
    };
    match value {
        0.. => format!("{value}{suffix}"),
        // C negates after reading the digits, which here would not fit the type.
        _ if value == ty.least() => format!("({}{suffix} - 1)", value + 1),
        _ => format!("({value}{suffix})"),
    }
}

fn float_literal(constant: Constant) -> String {
    let (ty, value) = (constant.ty(), constant.to_float().unwrap_or_default());
    // Decimal text could be rounded twice, unless it needs no rounding.
    let is_short = value.abs() < 1e9 && (value * 64.0).fract() == 0.0;
    if !is_short {
        let bits = literal(Constant::from_bits(ty.unsigned(), constant.bits()));
        return format!("as_{}({bits} /* {constant} */)", type_name(ty));
    }
    let suffix = if ty == Scalar::F32 { "f" } else { "" };
    if value.is_sign_negative() {
        format!("({value:?}{suffix})")
    } else {
        format!("{value:?}{suffix}")
    }
}

/// The zero-extended bits of `x`, as a `ulong`.
pub(super) fn word(x: &str, ty: Scalar) -> String {
    match ty {
        Scalar::U64 => x.to_owned(),
        _ if ty.is_float() || ty.is_signed() => {
            format!("(ulong)as_{}({x})", type_name(ty.unsigned()))
        }
        _ => format!("(ulong){x}"),
    }
}
