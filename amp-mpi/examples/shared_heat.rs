//! Heat spreads through a square plate that the ranks share. The argument is its side.
//!
//! It checks the result against the analytic solution, and prints a digest that is the same for any
//! number of ranks.

use std::f32::consts::PI;
use std::hash::{DefaultHasher, Hash, Hasher};

use amp::algorithms::map_reduce;
use amp::prelude::*;
use amp_mpi::{Distributed, Edges, World};

/// The time step, in squared spacings.
const STEP: f32 = 0.2;
const STEPS: usize = 200;

fn simulate(world: &World) -> Result<(), Box<dyn std::error::Error>> {
    let n: usize = std::env::args()
        .nth(1)
        .map_or(Ok(1024), |text| text.parse())?;
    // The edges, which are kept at zero, lie one spacing outside the array.
    let spacing = 1.0 / (n + 1) as f32;
    let wave = |half_waves: f32| {
        Vec::from_iter((1..=n).map(|k| (half_waves * PI * k as f32 * spacing).sin()))
    };
    let (down, across) = (wave(3.0), wave(2.0));

    let plate = || Distributed::<f32, 2>::zeros(world, [n, n], 1, Edges::Fixed);
    let (mut now, mut next) = (plate()?, plate()?);
    let (first, rows) = (now.rows().start, now.rows().len());
    let mut own = now.own_mut()?;
    parallel_for_each!([rows, n], |[r, c]| own[[r, c]] =
        down[first + r] * across[c])?;
    drop(own);

    for _ in 0..STEPS {
        now.exchange_halos()?;
        let (old, mut new) = (now.padded(), next.own_mut()?);
        parallel_for_each!([rows, n], |[r, c]| {
            let left = if c > 0 { old[[r + 1, c - 1]] } else { 0.0 };
            let right = if c + 1 < n { old[[r + 1, c + 1]] } else { 0.0 };
            let around = old[[r, c]] + old[[r + 2, c]] + left + right;
            new[[r, c]] = old[[r + 1, c]] + STEP * (around - 4.0 * old[[r + 1, c]]);
        })?;
        drop((old, new));
        std::mem::swap(&mut now, &mut next);
    }

    let (own, decay) = (
        now.own()?,
        (-13.0 * PI * PI * STEPS as f32 * STEP * spacing * spacing).exp(),
    );
    let error =
        kernel!(|at: [usize; 2]| (own[at] - decay * down[first + at[0]] * across[at[1]]).abs());
    let worst = world.all_reduce(
        map_reduce([rows, n], 0.0, error, kernel!(|a: f32, b: f32| a.max(b)))?,
        f32::max,
    );
    if worst > 10.0 * spacing * spacing + 1e-4 {
        return Err(format!("the result is off by {worst}").into());
    }
    if let Some(plate) = now.gather()? {
        let mut digest = DefaultHasher::new();
        plate
            .iter()
            .for_each(|heat| heat.to_bits().hash(&mut digest));
        println!(
            "The worst error is {worst}, and the digest is {:016x}.",
            digest.finish()
        );
    }
    Ok(())
}

fn main() {
    amp_mpi::run(simulate);
}
