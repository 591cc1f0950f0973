//! Bounds that let a generic kernel use an operator on types other than numbers.
//!
//! Each is the standard trait of its name, on two values of one type, for the types whose impl is
//! built in or marked with `#[restrict]`.
//!
//! A function that is itself marked can use the standard traits instead.

use crate::support::operators::{Compare, Converted, Operator, op};

macro_rules! bounds {
    ($($name:ident: $Standard:path, $Counterpart:ident;)*) => {$(
        #[doc = concat!("The standard `", stringify!($name), "`, where kernels can run it.")]
        pub trait $name: Sized + $Standard + $Counterpart<op::$name> {}

        impl<T> $name for T where Self: $Standard + $Counterpart<op::$name> {}
    )*};
}

bounds! {
    Add: std::ops::Add<Output = Self>, Operator;
    Sub: std::ops::Sub<Output = Self>, Operator;
    Mul: std::ops::Mul<Output = Self>, Operator;
    Div: std::ops::Div<Output = Self>, Operator;
    Rem: std::ops::Rem<Output = Self>, Operator;
    Neg: std::ops::Neg<Output = Self>, Operator;
    AddAssign: std::ops::AddAssign, Operator;
    SubAssign: std::ops::SubAssign, Operator;
    MulAssign: std::ops::MulAssign, Operator;
    DivAssign: std::ops::DivAssign, Operator;
    PartialEq: std::cmp::PartialEq, Compare;
    PartialOrd: std::cmp::PartialOrd, Compare;
}

/// The standard `From`, where kernels can run it.
pub trait From<T>: std::convert::From<T> + Operator<op::From, T> {}

impl<T, U: std::convert::From<T> + Operator<op::From, T>> From<T> for U {}

/// The standard `Into`, where kernels can run it.
pub trait Into<U>: std::convert::Into<U> + Converted<U> {}

impl<T: std::convert::Into<U> + Converted<U>, U> Into<U> for T {}
