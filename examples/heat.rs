//! Heat spreads through a square plate whose edges are kept at zero. The result is compared with
//! the analytic solution.

mod support;

use std::f32::consts::PI;
use std::path::PathBuf;

use amp::algorithms::map_reduce;
use amp::prelude::*;
use clap::Parser;

#[derive(Parser)]
struct Options {
    /// The points along each edge.
    #[arg(long, default_value_t = 512, value_parser = clap::value_parser!(u32).range(16..))]
    side: u32,
    /// How long the heat spreads, where the plate's width and diffusivity are 1.
    #[arg(long, default_value_t = 0.004)]
    time: f32,
    #[arg(long, default_value = "heat.png")]
    picture: PathBuf,
}

/// The half-waves across and down, and the height, of each sine in the first temperature.
const MODES: [[f32; 3]; 3] = [[1.0, 1.0, 1.0], [3.0, 2.0, 0.6], [4.0, 5.0, 0.9]];

/// The time step, in squared spacings. It is stable up to a quarter.
const STEP: f32 = 0.2;

/// Each mode decays by itself.
#[restrict]
fn exact(at: Index<2>, spacing: f32, time: f32) -> f32 {
    let (x, y) = (at[1] as f32 * spacing * PI, at[0] as f32 * spacing * PI);
    let term = |[m, n, height]: [f32; 3]| {
        height * (m * x).sin() * (n * y).sin() * (-(m * m + n * n) * PI * PI * time).exp()
    };
    MODES.into_iter().map(term).sum()
}

fn main() -> support::Result {
    let Options {
        side,
        time,
        picture,
    } = Options::parse();
    let (n, spacing) = (side as usize, 1.0 / (side - 1) as f32);
    let steps = (time / (STEP * spacing * spacing)).ceil() as usize;
    let time = steps as f32 * STEP * spacing * spacing;

    let (mut now, mut next) = (Array::zeros([n, n])?, Array::zeros([n, n])?);
    parallel_for_each!(now.extent(), |at| now[at] = exact(at, spacing, 0.0))?;
    for _ in support::with_progress(steps) {
        parallel_for_each!([n, n], |[r, c]| {
            next[[r, c]] = if r == 0 || c == 0 || r == n - 1 || c == n - 1 {
                0.0
            } else {
                let around = now[[r - 1, c]] + now[[r + 1, c]] + now[[r, c - 1]] + now[[r, c + 1]];
                now[[r, c]] + STEP * (around - 4.0 * now[[r, c]])
            };
        })?;
        std::mem::swap(&mut now, &mut next);
    }

    let error = kernel!(|at: Index<2>| (now[at] - exact(at, spacing, time)).abs());
    let worst = map_reduce(now.extent(), 0.0, error, kernel!(|a: f32, b: f32| a.max(b)))?;
    let shades = now
        .to_vec()?
        .into_iter()
        .map(|heat| f64::from(heat + 0.3) / 1.8);
    support::plot(&picture, [n, n], colorous::INFERNO, shades)?;
    // The scheme is of second order, down to the rounding of `f32`.
    let tolerance = 10.0 * spacing * spacing + 2e-4;
    support::check("the worst error", worst.into(), 0.0, tolerance.into())
}
