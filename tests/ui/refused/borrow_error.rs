use amp::prelude::*;

fn kernels(x: &[f32], y: &mut [f32]) {
    let fixed = vec![0.0; 3];
    let _ = parallel_for_each!(3, |i| fixed[i] = x[i]);
    let _ = parallel_for_each!(3, |i| {
        let total = 0.0;
        total += x[i];
        y[i] = total;
    });
    let _ = parallel_for_each!(3, |i| {
        let (a, b) = (&mut y[i], &mut y[i + 1]);
        *a = *b;
    });
}

fn main() { kernels(&[], &mut []); }
