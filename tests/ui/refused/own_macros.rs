use amp::prelude::*;

macro_rules! assert {
    ($condition:expr $(, $message:expr)*) => {
        _ = $condition
    };
}

#[restrict]
fn guarded(i: usize) -> usize {
    assert!(i < 4);
    i
}

fn main() {
    use std::debug_assert_eq as assert_eq;

    _ = kernel!(|i: usize| assert_eq!(i, 0));
}
