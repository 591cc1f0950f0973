use amp::prelude::*;

#[restrict]
trait Shape {
    fn sides(&self) -> u32 {
        0
    }
}

#[derive(Clone, Copy, Element)]
struct Overriding;

impl Shape for Overriding {
    fn sides(&self) -> u32 {
        3
    }
}

#[derive(Clone, Copy, Default, Element)]
struct Hiding;

impl Hiding {
    fn sides(&self) -> u32 {
        4
    }
}

#[restrict]
impl Shape for Hiding {}

#[restrict]
trait Scaled<T> {
    fn scale<U>(&self, by: T, and: U) -> u32;
}

impl Hiding {
    fn scale<U>(&self, _: u8, _: U) -> u32 {
        1
    }
}

#[restrict]
impl Scaled<u8> for Hiding {
    fn scale<U>(&self, _: u8, _: U) -> u32 {
        2
    }
}

#[restrict]
#[derive(Clone, Copy, Default, Element)]
struct Outer(u32, Hiding);

impl std::ops::Deref for Outer {
    type Target = Hiding;

    fn deref(&self) -> &Hiding {
        &self.1
    }
}

impl Outer {
    fn default() -> Self {
        Self(7, Hiding)
    }
}

#[allow(non_snake_case)]
fn Doubled(x: u32) -> Option<u32> {
    Some(2 * x)
}

mod mem {
    pub fn swap<T>(_: &mut T, _: &mut T) {}
}

fn max(a: u32, _: u32) -> u32 {
    a
}

#[allow(non_upper_case_globals)]
const zero: usize = 0;

fn main() {
    let mut y = [0];
    let _ = parallel_for_each!(1, |i| y[i] = Doubled(1).unwrap());
    let _ = parallel_for_each!(1, |i| y[i] = max(1, 2));
    let _ = parallel_for_each!(1, |i| y[i] = { Hiding.clone(); 1 });
    let _ = parallel_for_each!(1, |i| mem::swap(&mut y[i], &mut 1));
    let _ = parallel_for_each!(1, |i| y[i] = if let zero = i { 1 } else { 2 });
}
