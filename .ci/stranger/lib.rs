//! Uses each macro in a crate with the strictest lints. It is built as a shared library too.
#![forbid(unsafe_code)]
#![warn(clippy::pedantic, missing_docs, unused, rust_2018_idioms)]

use amp::prelude::*;

#[restrict]
#[derive(Clone, Copy, PartialEq, Element)]
enum Cell {
    Empty,
    Warm { heat: f32 },
}

#[derive(Capture)]
struct Plate<'a> {
    cells: &'a [Cell],
}

#[restrict]
trait Heated {
    fn heat(&self) -> f32;

    fn doubled(&self) -> f32 {
        twice(self.heat())
    }
}

#[restrict]
impl Heated for Cell {
    fn heat(&self) -> f32 {
        match *self {
            Self::Empty => 0.0,
            Self::Warm { heat } => heat,
        }
    }
}

#[restrict]
fn twice<T: amp::Float>(x: T) -> T {
    x + x
}

/// Gives 12, after a launch that fails as it should unless panics abort.
///
/// # Errors
/// If the accelerator does not work.
///
/// # Panics
/// If a bad index is not an error.
pub fn total() -> amp::Result<f32> {
    let plate = Plate {
        cells: &[Cell::Empty, Cell::Warm { heat: 3.0 }],
    };
    let mut heats = vec![0.0; 2];
    parallel_for_each!(heats.len(), |i| {
        assert!(i < 2, "item {i}");
        heats[i] = (0..2).map(|_| plate.cells[i].doubled()).sum();
    })?;
    parallel_for_each!(Extent::new([2]).tile([2]), |t| {
        let mut shared = t.tile_static::<f32, 1>(2);
        shared[t.local] = heats[t.global[0]];
        t.barrier.wait();
        heats[t.global[0]] = shared[1 - t.local[0]];
    })?;
    if cfg!(panic = "unwind") || Accelerator::default()? != Accelerator::host() {
        let mut short = [0_u8; 1];
        assert!(parallel_for_each!(2, |i| short[i] = 1).is_err());
    }
    amp::algorithms::reduce(&heats, 0.0, kernel!(|a: f32, b: f32| a + b))
}
