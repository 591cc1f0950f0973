//! The types that random kernels use.

use std::fmt;

use crate::Generator;

pub const INTEGERS: [&str; 10] = [
    "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize",
];
pub const USIZE: Type = Type::Integer("usize");
pub const U32: Type = Type::Integer("u32");
pub const I16: Type = Type::Integer("i16");
pub const F32: Type = Type::Float("f32");

#[derive(Clone, PartialEq)]
pub enum Type {
    Integer(&'static str),
    Float(&'static str),
    Bool,
    Option(Box<Type>),
    Pair(Box<Type>, Box<Type>),
    Array(Box<Type>, usize),
    /// The struct `Sample`.
    Sample,
    /// The enum `Step`.
    Step,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(name) | Self::Float(name) => f.write_str(name),
            Self::Bool => f.write_str("bool"),
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::Pair(first, second) => write!(f, "({first}, {second})"),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Sample => f.write_str("Sample"),
            Self::Step => f.write_str("Step"),
        }
    }
}

impl Type {
    /// A `u64` expression that depends on every bit of `value` that Rust defines.
    pub fn bits(&self, value: &str) -> String {
        match self {
            Self::Integer(_) | Self::Bool => format!("{value} as u64"),
            Self::Float(_) => format!("float_bits({value})"),
            Self::Option(inner) => format!("{value}.map_or(77, |inner| {})", inner.bits("inner")),
            Self::Pair(first, second) => format!(
                "mix({}, {})",
                first.bits(&format!("{value}.0")),
                second.bits(&format!("{value}.1"))
            ),
            Self::Array(element, _) => format!(
                "{value}.into_iter().fold(0, |sum, each| mix(sum, {}))",
                element.bits("each")
            ),
            Self::Sample | Self::Step => format!("{value}.bits()"),
        }
    }
}

impl Generator {
    pub fn integer_type(&mut self) -> Type {
        Type::Integer(self.pick(&INTEGERS))
    }

    pub fn number_type(&mut self) -> Type {
        if self.one_in(3) {
            Type::Float(self.pick(&["f32", "f64"]))
        } else {
            self.integer_type()
        }
    }

    pub fn any_type(&mut self) -> Type {
        match self.random.u32(..24) {
            0 | 1 => Type::Bool,
            2 | 3 => Type::Option(self.any_type().into()),
            4 => Type::Pair(self.any_type().into(), self.number_type().into()),
            5 | 6 => Type::Array(self.any_type().into(), self.random.usize(1..4)),
            7 => Type::Sample,
            8 => Type::Step,
            _ => self.number_type(),
        }
    }
}
