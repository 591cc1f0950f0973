use amp::prelude::*;

fn kernels(x: &[f32], y: &mut [f32]) {
    let _ = parallel_for_each!(y.len(), |i| y[i] = unsafe { *x.get_unchecked(i) });
    let _ = parallel_for_each!(y.len(), |i| y[i] = &x[i] as *const f32 as usize as f32);
    let _ = parallel_for_each!(y.len(), |i| y[i] = (&|k| x[k] as &dyn Fn(usize) -> f32)(i));
    let _ = parallel_for_each!(y.len(), |i| {
        static mut CALLS: u32 = 0;
        y[i] = 0.0;
    });
}

fn main() { kernels(&[], &mut []); }
