use amp::prelude::*;

use std::ops::Add;

#[derive(Clone, Copy, PartialEq, Element)]
struct Meters(f32);

impl Meters {
    fn half(self) -> Self {
        Self(self.0 / 2.0)
    }

    fn origin() -> Self {
        Self(0.0)
    }
}

impl Add for Meters {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

fn square(x: f32) -> f32 {
    x * x
}

fn main() {
    let (x, mut y) = (Meters(1.0), [Meters(0.0)]);
    let _ = parallel_for_each!(1, |i| y[i].0 = square(x.0));
    let _ = parallel_for_each!(1, |i| y[i] = x.half());
    let _ = parallel_for_each!(1, |i| y[i] = Meters::origin());
    let _ = parallel_for_each!(1, |i| y[i] = x + x);
    let _ = parallel_for_each!(1, |i| y[i].0 = if x == x { 1.0 } else { 0.0 });
    let _ = parallel_for_each!(1, |i| y[i].0 = x.0.classify() as u8 as f32);
}
