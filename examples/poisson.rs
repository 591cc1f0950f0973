//! Solves Poisson's equation on a square by conjugate gradients, with the matrix in compressed
//! sparse rows. The result is compared with the function that the source was made from.

mod support;

use std::f64::consts::PI;
use std::path::PathBuf;

use amp::algorithms::dot;
use amp::prelude::*;
use clap::Parser;

#[derive(Parser)]
struct Options {
    /// The unknowns along each edge.
    #[arg(long, default_value_t = 512, value_parser = clap::value_parser!(u32).range(8..=20_000))]
    side: u32,
    #[arg(long, default_value = "poisson.png")]
    picture: PathBuf,
}

/// By how much the residual's length must shrink.
const REDUCTION: f64 = 1e-9;

struct Sparse {
    /// Where each row's entries start, and where the last row's end.
    starts: Array<u32>,
    columns: Array<u32>,
    values: Array<f64>,
}

impl Sparse {
    /// The five-point Laplacian, negated, with zeros beyond the edges.
    fn laplacian(n: u32) -> amp::Result<Self> {
        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for [r, c] in (0..n * n).map(|i| [i / n, i % n]) {
            let near = [
                [r.wrapping_sub(1), c],
                [r, c.wrapping_sub(1)],
                [r, c],
                [r, c + 1],
                [r + 1, c],
            ];
            for [row, column] in near.into_iter().filter(|at| at[0] < n && at[1] < n) {
                columns.push(row * n + column);
                values.push(if [row, column] == [r, c] { 4.0 } else { -1.0 });
            }
            starts.push(columns.len() as u32);
        }
        Ok(Self {
            starts: Array::from_slice(starts.len(), &starts)?,
            columns: Array::from_slice(columns.len(), &columns)?,
            values: Array::from_slice(values.len(), &values)?,
        })
    }

    fn multiply(&self, x: &Array<f64>, product: &mut Array<f64>) -> amp::Result<()> {
        parallel_for_each!(product.len(), |i| {
            let entries = self.starts[i]..self.starts[i + 1];
            product[i] = entries.map(|k| self.values[k] * x[self.columns[k]]).sum();
        })
    }

    /// The `x` for which this times `x` is `b`, unless it takes more than `most_steps`.
    fn solve(&self, b: &[f64], most_steps: usize) -> support::Result<Vec<f64>> {
        let len = b.len();
        let (mut x, mut product) = (Array::<f64>::zeros(len)?, Array::zeros(len)?);
        let (mut residual, mut direction) =
            (Array::from_slice(len, b)?, Array::from_slice(len, b)?);
        let mut squared = dot(&residual, &residual)?;
        let goal = squared * REDUCTION * REDUCTION;
        for step in support::with_progress(most_steps) {
            if squared <= goal {
                println!("Converged in {step} steps.");
                return Ok(x.to_vec()?);
            }
            self.multiply(&direction, &mut product)?;
            let length = squared / dot(&direction, &product)?;
            parallel_for_each!(len, |i| {
                x[i] += length * direction[i];
                residual[i] -= length * product[i];
            })?;
            let before = std::mem::replace(&mut squared, dot(&residual, &residual)?);
            let kept = squared / before;
            parallel_for_each!(len, |i| direction[i] = residual[i] + kept * direction[i])?;
        }
        Err(format!("it has not converged in {most_steps} steps").into())
    }
}

/// A function that is zero at 0 and 1, and its second derivative.
fn chirp(x: f64, half_waves: f64) -> (f64, f64) {
    let rate = half_waves * PI;
    let (sin, cos) = (rate * x * x).sin_cos();
    (sin, 2.0 * rate * cos - (2.0 * rate * x).powi(2) * sin)
}

fn main() -> support::Result {
    let Options { side, picture } = Options::parse();
    let (n, spacing) = (side as usize, 1.0 / f64::from(side + 1));
    let (exact, source): (Vec<f64>, Vec<f64>) = (0..n * n)
        .map(|i| {
            let [y, x] = [i / n, i % n].map(|k| (k + 1) as f64 * spacing);
            let (across, down) = (chirp(x, 4.0), chirp(y, 3.0));
            (
                across.0 * down.0,
                -(across.1 * down.0 + across.0 * down.1) * spacing * spacing,
            )
        })
        .unzip();

    let solution = Sparse::laplacian(side)?.solve(&source, 4 * n)?;
    support::plot(
        &picture,
        [n, n],
        colorous::VIRIDIS,
        solution.iter().map(|u| 0.5 + u / 2.0),
    )?;
    let errors = solution
        .iter()
        .zip(exact)
        .map(|(found, exact)| (found - exact).abs());
    // The five-point stencil is of second order.
    support::check(
        "the worst error",
        errors.fold(0.0, f64::max),
        0.0,
        60.0 * spacing * spacing,
    )
}
