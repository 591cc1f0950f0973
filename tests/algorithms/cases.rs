//! Seeded inputs.

use amp::prelude::*;
use fastrand::Rng;

use crate::accelerators::views;

/// Around the runs, subgroups and blocks of every level. Simulators get only the small ones.
const LENS: [usize; 18] = [
    0, 1, 2, 15, 17, 33, 256, 257, 1023, 4096, 4097, 8191, 65_535, 65_537, 131_072, 135_169,
    1_000_003, 4_194_305,
];
/// Oclgrind takes seconds over each. `reference` looks for races at the others too.
const OCLGRIND_LENS: [usize; 6] = [0, 1, 33, 257, 1023, 4097];
const MOST_SIMULATED: usize = 4097;
const MOST_ON_A_CPU: usize = 140_000;

/// Calls `test` with each accelerator, each length, and a generator seeded by that.
pub fn for_each_len(mut test: impl FnMut(&AcceleratorView, usize, &mut Rng) -> amp::Result<()>) {
    for view in views() {
        let accelerator = view.accelerator();
        let most = match (accelerator.is_debug(), accelerator.is_emulated()) {
            (true, _) => MOST_SIMULATED,
            (_, true) => MOST_ON_A_CPU,
            _ => usize::MAX,
        };
        let lens: &[usize] = match accelerator.platform() {
            Some("Oclgrind") => &OCLGRIND_LENS,
            _ => &LENS,
        };
        for &len in lens.iter().filter(|&&len| len <= most) {
            println!("{len} elements on {accelerator}");
            test(view, len, &mut Rng::with_seed(len as u64)).unwrap();
        }
    }
}

/// As [`for_each_len`], at a few of the lengths.
pub fn for_some_lens(mut test: impl FnMut(&AcceleratorView, usize, &mut Rng) -> amp::Result<()>) {
    for_each_len(|view, len, rng| match len {
        0 | 1 | 33 | 1023 | 65_537 | 4_194_305 => test(view, len, rng),
        _ => Ok(()),
    });
}

pub fn made<T>(len: usize, make: impl FnMut() -> T) -> Vec<T> {
    std::iter::repeat_with(make).take(len).collect()
}

pub fn on<T: Element>(view: &AcceleratorView, values: &[T]) -> Array<T> {
    Array::from_slice_on(view, values.len(), values).unwrap()
}

/// The function `x * self.0 + self.1`. Composing these is associative, and does not commute.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
pub struct Line(pub u32, pub u32);

impl Line {
    pub fn random(rng: &mut Rng) -> Self {
        Self(rng.u32(..) | 1, rng.u32(..))
    }
}

#[restrict]
pub fn compose(f: Line, g: Line) -> Line {
    Line(
        f.0.wrapping_mul(g.0),
        f.1.wrapping_mul(g.0).wrapping_add(g.1),
    )
}
