use amp::prelude::*;

#[restrict]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

#[restrict]
unsafe fn trusted() {}

#[restrict(amp)]
fn with_options() {}

#[restrict]
const LIMIT: u32 = 1;

#[restrict]
#[derive(Debug)]
struct Wrapper(u32);

#[restrict]
impl std::ops::Deref for Wrapper {
    type Target = u32;

    fn deref(&self) -> &u32 {
        &self.0
    }
}

#[restrict]
impl PartialEq for Wrapper {
    fn eq(&self, _: &Self) -> bool {
        true
    }

    fn ne(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Copy, Element)]
union Bits {
    float: f32,
}

#[derive(Clone, Copy, Element)]
enum Impossible {}

#[derive(Capture)]
enum Choice {
    Only,
}

fn main() {}
