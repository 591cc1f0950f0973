//! What is particular to the `host` accelerator.

use amp::Result;
use amp::prelude::*;

use crate::{panic_of, ramp};

crate::cases![
    the_lowest_failing_item_is_reported,
    items_that_depend_on_each_other_run_in_order,
    other_panics_are_left_alone
];

fn the_lowest_failing_item_is_reported(on: &AcceleratorView) -> Result<()> {
    let (x, mut y) = (ramp(77_777), vec![0; 200_000]);
    for _ in 0..5 {
        let error = parallel_for_each!(on, 100..y.len(), |i| y[i] = x[i]).unwrap_err();
        assert_eq!(error.item(), Some(&[77_777][..]));
    }
    Ok(())
}

fn items_that_depend_on_each_other_run_in_order(on: &AcceleratorView) -> Result<()> {
    let mut chain = vec![0_u32; 300_000];
    // The race would be refused if it did not depend on data.
    let gap = Vec::from([1]);
    parallel_for_each!(on, 1..chain.len(), |i| chain[i] = chain[i - gap[0]] + 1)?;
    assert!(chain == ramp(300_000));
    Ok(())
}

fn other_panics_are_left_alone(on: &AcceleratorView) -> Result<()> {
    let mut y = vec![0];
    parallel_for_each!(on, 2, |i| y[i] = 1).unwrap_err();
    assert_eq!(
        panic_of(|| panic!("with {} element", y.len())),
        "with 1 element"
    );
    Ok(())
}
