//! A magnet's spins on a square lattice, by the Metropolis method. Its magnetisation is compared
//! with Onsager's formula.

mod support;

use std::path::PathBuf;

use amp::algorithms::{count, fill};
use amp::prelude::*;
use amp::random::Random;
use clap::Parser;

#[derive(Parser)]
struct Options {
    /// The spins along each edge, which must be even.
    #[arg(long, default_value_t = 512)]
    side: usize,
    /// In units of the coupling. The order is lost above 2.269.
    #[arg(long, default_value_t = 2.2)]
    temperature: f32,
    /// How often each spin may flip. The first half only lets the lattice settle.
    #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u32).range(2..))]
    sweeps: u32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value = "ising.png")]
    picture: PathBuf,
}

fn onsager(temperature: f64) -> f64 {
    (1.0 - (2.0 / temperature).sinh().powi(-4))
        .max(0.0)
        .powf(0.125)
}

fn main() -> support::Result {
    let Options {
        side: n,
        temperature,
        sweeps,
        seed,
        picture,
    } = Options::parse();
    if n == 0 || n % 2 == 1 {
        return Err(
            "the side must be even and not zero, to make a chessboard that wraps round".into(),
        );
    }
    let (mut spins, mut next) = (Array::<i8, 2>::zeros([n, n])?, Array::zeros([n, n])?);
    fill(&mut spins, 1)?;

    let (sweeps, mut samples) = (sweeps as usize, Vec::new());
    for sweep in support::with_progress(sweeps) {
        // The squares of one colour on a chessboard do not touch, so they can all flip at once.
        for colour in 0..2 {
            let turn = (2 * sweep + colour) as u64;
            parallel_for_each!([n, n], |[r, c]| {
                let around = spins[[(r + 1) % n, c]]
                    + spins[[(r + n - 1) % n, c]]
                    + spins[[r, (c + 1) % n]]
                    + spins[[r, (c + n - 1) % n]];
                let (spin, mut random) = (spins[[r, c]], Random::new(seed, (r * n + c) as u64));
                random.seek(turn.wrapping_mul(4));
                let cost = 2.0 * f32::from(spin * around);
                let flips =
                    (r + c) % 2 == colour && random.uniform::<f32>() < (-cost / temperature).exp();
                next[[r, c]] = if flips { -spin } else { spin };
            })?;
            std::mem::swap(&mut spins, &mut next);
        }
        if sweep >= sweeps / 2 {
            let up = count(&spins, kernel!(|spin: i8| spin > 0))?;
            samples.push((2.0 * up as f64 / spins.len() as f64 - 1.0).abs());
        }
    }

    let shades = spins
        .to_vec()?
        .into_iter()
        .map(|spin| 0.5 - 0.45 * f64::from(spin));
    support::plot(&picture, [n, n], colorous::BLUES, shades)?;
    let mean = samples.iter().sum::<f64>() / samples.len() as f64;
    // Near the transition a run needs a larger lattice, and more sweeps, to come this close.
    support::check("the magnetisation", mean, onsager(temperature.into()), 0.02)
}
