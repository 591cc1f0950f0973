//! Computes `y = a * x + y` on the default accelerator, and checks it against plain Rust.

use amp::prelude::*;

fn saxpy(a: f32, x: &[f32], y: &mut [f32]) -> amp::Result<()> {
    parallel_for_each!(y.len(), |i| y[i] += a * x[i])
}

fn main() -> amp::Result<()> {
    let (a, len) = (0.3, 10_000_000);
    let x: Vec<f32> = (0..len).map(|i| (i as f32).sqrt()).collect();
    let mut y = vec![1.0; len];

    saxpy(a, &x, &mut y)?;

    let exact = x.iter().zip(&y).all(|(x, y)| *y == 1.0 + a * x);
    assert!(exact, "the result differs from plain Rust's");
    println!(
        "{len} elements on {}: the same bits as plain Rust",
        Accelerator::default()?
    );
    Ok(())
}
