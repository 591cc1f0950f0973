use amp::prelude::*;

fn kernels(x: &[f32], y: &mut [f32]) {
    let mut sum = 0.0_f32;
    let _ = parallel_for_each!(x.len(), |i| sum += x[i]);
    let _ = parallel_for_each!(x.len(), |i| std::mem::swap(&mut sum, &mut y[i]));
}

fn main() { kernels(&[], &mut []); }
