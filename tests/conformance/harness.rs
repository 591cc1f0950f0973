//! Runs one closure as plain Rust and on each accelerator, and compares.

use std::collections::HashMap;
use std::fmt::Debug;

use amp::prelude::*;

use crate::accelerators::views;
use crate::panics::message_of;

/// Runs `test` on each accelerator.
pub fn everywhere(test: impl Fn(&AcceleratorView) -> amp::Result<()>) {
    for view in views() {
        println!("on {}", view.accelerator());
        test(view).unwrap();
    }
}

/// Checks that `|i| value` gives on each accelerator what it gives in plain Rust for each `i`
/// below `count`: the same value, or an error with the message of its panic. Returns the values.
macro_rules! agree {
    ($count:expr, |$i:ident| $value:expr) => {
        $crate::harness::compare(
            $count,
            |#[allow(unused_variables)] $i: usize| $value,
            |view, items, results| {
                amp::parallel_for_each!(view, items.len(), |k| {
                    #[allow(unused_variables)]
                    let $i = items[k];
                    results[k] = Some($value);
                })
            },
        )
    };
}

/// Every failing item needs a launch of its own, so only this many are tried for each message.
const FAILURES_PER_MESSAGE: usize = 2;
/// Oclgrind is slow, and is there to judge accesses, so it gets a sample of about so many items.
const ITEMS_ON_OCLGRIND: usize = 600;

#[track_caller]
pub fn compare<T: Element + Debug>(
    count: usize,
    plain: impl Fn(usize) -> T,
    launch: impl Fn(&AcceleratorView, &[usize], &mut [Option<T>]) -> amp::Result<()>,
) -> Vec<T> {
    let (mut items, mut expected) = (Vec::new(), Vec::new());
    let mut failures = HashMap::<String, Vec<usize>>::new();
    for item in 0..count {
        match message_of(|| plain(item)) {
            Ok(value) => {
                items.push(item);
                expected.push(value);
            }
            Err(message) => failures.entry(message).or_default().push(item),
        }
    }
    for view in views() {
        let accelerator = view.accelerator();
        let (is_sampled, mut rng) = (
            accelerator.platform() == Some("Oclgrind"),
            fastrand::Rng::with_seed(0),
        );
        let (items, expected): (Vec<usize>, Vec<&T>) = (items.iter().zip(&expected))
            .filter(|_| !is_sampled || rng.usize(..items.len()) < ITEMS_ON_OCLGRIND)
            .unzip();
        let mut results = vec![None; items.len()];
        launch(view, &items, &mut results).unwrap();
        // `Debug` shows every bit of a float, except a NaN's, which Rust leaves open.
        for ((item, result), value) in items.iter().zip(&results).zip(&expected) {
            assert_eq!(
                format!("{result:?}"),
                format!("{:?}", Some(value)),
                "item {item} on {accelerator}"
            );
        }
        for (message, items) in &failures {
            for &item in items.iter().take(FAILURES_PER_MESSAGE) {
                match launch(view, &[item], &mut [None]) {
                    Ok(()) => panic!("item {item} on {accelerator} did not fail with {message:?}"),
                    Err(error) => {
                        assert_eq!(error.message(), message, "item {item} on {accelerator}")
                    }
                }
            }
        }
    }
    expected
}

/// Every pair of `values`.
pub fn pairs<T: Copy>(values: &[T]) -> Vec<(T, T)> {
    values
        .iter()
        .flat_map(|&a| values.iter().map(move |&b| (a, b)))
        .collect()
}
