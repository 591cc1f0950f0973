use amp::prelude::*;

#[derive(Clone, Copy, Element)]
struct Flaw;

impl From<std::num::TryFromIntError> for Flaw {
    fn from(_: std::num::TryFromIntError) -> Self {
        Self
    }
}

#[restrict]
fn narrow(x: u32) -> Result<u8, Flaw> {
    Ok(u8::try_from(x)?)
}

#[restrict]
fn letter(x: u32) -> Option<char> {
    char::try_from(x).ok()
}

#[restrict]
fn value(result: Result<u8, std::fmt::Error>) -> u8 {
    result.unwrap()
}

#[restrict]
fn flow(step: std::ops::ControlFlow<()>) -> std::ops::ControlFlow<()> {
    step?;
    step
}

trait Distance {
    fn abs_diff(self, other: Self) -> Self;
}

#[restrict]
fn distance<T: amp::Int + Distance>(a: T, b: T) {
    a.abs_diff(b);
}

fn widen<T: Element + Into<f64>>(x: &[T], y: &mut [f64]) {
    let _ = parallel_for_each!(1, |i| y[i] = x[i].into());
}

fn main() {
    let _ = Index::new([1, 2]) + [1, 2, 3];
}
