use amp::prelude::*;

trait Measured {
    fn len(&self) -> usize {
        0
    }
}

impl<const N: usize> Measured for [u32; N] {}

trait Numeric: Sized {
    fn abs(self) -> u32 {
        1
    }

    fn is_zero(&self) -> bool {
        true
    }

    fn zero() -> u32 {
        7
    }
}

impl Numeric for u32 {}

trait Rooted {
    fn sqrt(&self) -> f32 {
        0.0
    }
}

impl Rooted for f32 {}

#[derive(Clone, Copy, Element)]
struct Cell(usize);

#[restrict]
impl Cell {
    fn position(&self) -> usize {
        self.0
    }
}

trait Placed: Sized {
    fn position(self) -> usize {
        0
    }
}

impl Placed for Cell {}

#[restrict]
impl From<usize> for Cell {
    fn from(position: usize) -> Self {
        Self(position)
    }
}

impl Cell {
    fn from(_: usize) -> Self {
        Self(0)
    }
}

#[derive(Clone, Copy, Element)]
enum Side {
    Left(usize),
    Right(usize),
}

fn main() {
    use Side::{Left, Right};

    let mut y = vec![0];
    let _ = parallel_for_each!(1, |i| y[i] = [1_u32, 2].len());
    let _ = parallel_for_each!(1, |i| y[i] = (&mut [1_u32, 2]).len());
    let _ = parallel_for_each!(1, |i| y[i] = 5_u32.abs() as usize);
    let _ = parallel_for_each!(1, |i| y[i] = 5_u32.is_zero() as usize);
    let _ = parallel_for_each!(1, |i| y[i] = u32::zero() as usize);
    let _ = parallel_for_each!(1, |i| y[i] = (&4.0_f32).sqrt() as usize);
    let _ = parallel_for_each!(1, |i| y[Cell(i).position()] = 1);
    let _ = parallel_for_each!(1, |i| {
        let (Left(k) | Right(k)) = Left(i);
        y[i] = k;
    });
}
