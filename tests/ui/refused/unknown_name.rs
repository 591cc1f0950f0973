use amp::prelude::*;

fn kernels(x: &[f32], y: &mut [f32]) {
    let _ = parallel_for_each!(y.len(), |i| y[i] = x[i] * gain);
}

fn main() { kernels(&[], &mut []); }
