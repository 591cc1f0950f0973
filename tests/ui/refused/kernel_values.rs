use amp::prelude::*;

fn kernels(x: &[f32], y: &mut [f32]) {
    let _ = kernel!(|a| a + x[0]);
    let _ = kernel!(|i: usize| y[i] = 1.0);
    let _ = kernel!(#[fast_math] |i: usize| x[i]);
    let double = kernel!(|a: f32| 2.0 * a);
    let _ = parallel_for_each!(1, |i| y[i] = double(x[i]));
}

fn main() { kernels(&[], &mut []); }
