use amp::prelude::*;

fn kernels(x: &[f32], y: &mut [f32]) {
    let _ = parallel_for_each!(y.len(), |i| y[i] = (i as u128) as f32 + 1_i128 as f32);
    let _ = parallel_for_each!(y.len(), |i| y[i] = square!(x[i]));
    let _ = parallel_for_each!(y.len(), |i| drop(async { x[i] }));
    let _ = parallel_for_each!(y.len(), |i| {
        #[cfg(windows)]
        let i = 0;
        y[i] = 1.0;
    });
    let _ = parallel_for_each!(y.len(), |i| y[i] = 99_999_999_999_999_999_999 as f32);
    let _ = parallel_for_each!(y.len(), |i| match i { pattern!() => y[i] = x[i] });
}

fn main() { kernels(&[], &mut []); }
