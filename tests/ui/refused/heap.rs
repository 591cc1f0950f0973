use amp::prelude::*;

fn kernels(x: &[f32], y: &mut [f32]) {
    let _ = parallel_for_each!(y.len(), |i| y[i] = vec![x[i]; 3][0]);
    let _ = parallel_for_each!(y.len(), |i| y[i] = *Box::new(x[i]));
    let _ = parallel_for_each!(y.len(), |i| y[i] = x.iter().collect::<Vec<_>>()[i]);
    let _ = parallel_for_each!(y.len(), |i| y[i] = x[i].to_string().len() as f32);
    let _ = parallel_for_each!(y.len(), |i| y[i] = String::new().len() as f32);
    let owned = x.to_vec();
    let _ = parallel_for_each!(y.len(), |i| y[i] = owned.clone()[i]);
}

fn main() { kernels(&[], &mut []); }
