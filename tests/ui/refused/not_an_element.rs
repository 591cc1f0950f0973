use amp::prelude::*;

#[derive(Clone, Copy)]
struct Plain {
    value: f32,
}

#[derive(Clone, Copy, Element)]
struct Named {
    name: &'static str,
}

fn main() {
    let (one, many, mut y) = (Plain { value: 1.0 }, vec![Plain { value: 1.0 }], [0.0]);
    let _ = parallel_for_each!(1, |i| y[i] = many[i].value);
    let _ = parallel_for_each!(1, |i| y[i] = { one }.value);
    let _ = parallel_for_each!(1, |i| y[i] = Plain { value: 2.0 }.value);
}
