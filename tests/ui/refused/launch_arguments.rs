use amp::prelude::*;

fn kernels(x: &[f32], y: &mut [f32]) {
    let _ = parallel_for_each!(|i| y[i] = x[i]);
    let _ = parallel_for_each!([2, 2], |row, col| y[row] = x[col]);
    let _ = parallel_for_each!(y.len(), f32::abs);
    let _ = parallel_for_each!(y.len(), #[inline] |i| y[i] = x[i]);
    let _ = parallel_for_each!(2.5, |i| y[i] = x[i]);
    let _ = parallel_for_each!(y.len(), |i| y[i] = );
}

fn main() { kernels(&[], &mut []); }
