use amp::prelude::*;

fn kernels(x: &[f32], y: &mut [f32]) {
    let _ = parallel_for_each!(y.len(), |i| y[i] = x[i] + i);
    let _ = parallel_for_each!(y.len(), |i| y[i] = i);
    let _ = parallel_for_each!(y.len(), |i| y[i] = x[i].sqrtt());
    let _ = parallel_for_each!(y.len(), |i| y[i] = x[1.5]);
}

fn main() { kernels(&[], &mut []); }
