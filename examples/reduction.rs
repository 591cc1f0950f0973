//! Adds up numbers by halving them in tile memory.

use amp::prelude::*;
use clap::Parser;

#[derive(Parser)]
struct Options {
    /// How many numbers.
    #[arg(default_value_t = 10_000_000)]
    count: usize,
}

/// The items in a tile, each of which starts with two numbers.
pub const TILE: usize = 256;

/// Makes each of `sums` the sum of `2 * TILE` of `values`.
pub fn partial_sums(values: &Array<f32, 1>, sums: &mut Array<f32, 1>) -> amp::Result<()> {
    parallel_for_each!(Extent::new([sums.len() * TILE]).tile([TILE]), |t| {
        let value_at = |i: usize| if i < values.len() { values[i] } else { 0.0 };
        let (own, first) = (t.local[0], 2 * t.tile_origin[0]);
        let mut partial = t.tile_static::<f32, 1>(TILE);
        partial[own] = value_at(first + own) + value_at(first + own + TILE);
        let mut stride = TILE / 2;
        while stride > 0 {
            t.barrier.wait();
            if own < stride {
                partial[own] += partial[own + stride];
            }
            stride /= 2;
        }
        if own == 0 {
            sums[t.tile] = partial[0];
        }
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Options { count } = Options::parse();
    let numbers = Vec::from_iter((1..=count).map(|k| 1.0 / k as f32));
    let mut values = Array::from_slice(count, &numbers)?;
    while values.len() > 1 {
        let mut sums = Array::zeros(values.len().div_ceil(2 * TILE))?;
        partial_sums(&values, &mut sums)?;
        values = sums;
    }

    let sum = f64::from(values.to_vec()?.pop().unwrap_or(0.0));
    let exact: f64 = numbers.iter().copied().map(f64::from).sum();
    assert!(
        (sum - exact).abs() <= 1e-6 * exact,
        "{sum} should be {exact}"
    );
    println!(
        "1/1 + .. + 1/{count} = {sum:.5} on {}",
        Accelerator::default()?
    );
    Ok(())
}
