//! `num_complex::Complex` as an element, and its operators. Its methods are in `amp-math`.

use num_complex::Complex;

use crate::Number;
use crate::description::{Declaration, Fact, Meaning};
use crate::support::borrowing::NotWritten;
use crate::support::operators::{
    Compare, Defaulted, IDENTITY, Operator, Primitive, constant_default, op,
};
use crate::support::slots::Declared;
use crate::support::twins::Summed;
use crate::support::twins::generic::ClonedInPlace;
use crate::support::variants::Variants;

impl<T> NotWritten for Complex<T> {}
impl<T: Number> ClonedInPlace for Complex<T> {}

impl<T> Declared for Complex<T> {
    const DECLARATION: Declaration = Declaration::Struct(&["re", "im"]);
}

impl<T> Variants for Complex<T> {
    type Sample = Self;
}

impl<T: Number> Summed for Complex<T> {
    const FACT: Fact = Fact::Complex(T::SCALAR);
}

impl<T: Number> Summed for &Complex<T> {
    const FACT: Fact = Fact::Complex(T::SCALAR);
}

crate::support::operators::means! {
    impl[T: Number] Defaulted, Complex<T> = constant_default::<Self>();
    impl[T: Number] Compare<op::PartialEq>, Complex<T> = Meaning::Fieldwise(vec![vec![Meaning::Primitive(T::SCALAR); 2]]);
    impl[T: Number] Operator<op::From>, Complex<T> = IDENTITY;
    impl[T: Number] Operator<op::From, T>, Complex<T> = Meaning::Complex;
    impl[T: Number] Operator<op::Neg>, Complex<T> = Meaning::Componentwise(Meaning::Primitive(T::SCALAR).into());
    impl[T: Number] Operator<op::Neg>, &Complex<T> = Meaning::Componentwise(Meaning::Primitive(T::SCALAR).into());
}

macro_rules! operators {
    ($($Op:ident)*) => {crate::support::operators::means! {$(
        impl[T: Number] Operator<op::$Op, Complex<T>>, Complex<T> = Meaning::Complex;
        impl[T: Number] Operator<op::$Op, &Complex<T>>, Complex<T> = Meaning::Complex;
        impl[T: Number] Operator<op::$Op, Complex<T>>, &Complex<T> = Meaning::Complex;
        impl[T: Number] Operator<op::$Op, &Complex<T>>, &Complex<T> = Meaning::Complex;
        impl[T: Number, R: Primitive] Operator<op::$Op, R>, Complex<T> = Meaning::Complex;
        impl[T: Number, R: Primitive] Operator<op::$Op, R>, &Complex<T> = Meaning::Complex;
        impl[T: Number, L: Primitive] Operator<op::$Op, Complex<T>>, L = Meaning::Complex;
        impl[T: Number, L: Primitive] Operator<op::$Op, &Complex<T>>, L = Meaning::Complex;
    )*}};
}

operators!(Add Sub Mul Div AddAssign SubAssign MulAssign DivAssign);
