//! What a failed launch says, and what it does to the data that it should have written.

use amp::prelude::*;
use amp::{ErrorKind, Result, Stage};

use crate::{panic_of, ramp};

crate::cases![
    a_fault_names_its_line_item_and_accelerator,
    a_panic_inside_std_names_the_users_line,
    the_next_launch_is_not_blamed,
    every_way_of_reading_gives_the_error,
    poison_spreads_to_what_is_computed_from_it,
    overwriting_or_discarding_cures,
    what_the_failing_items_never_reached_is_poisoned_too,
    only_the_captured_section_is_poisoned,
    only_what_should_have_been_written_is_poisoned,
    a_reported_error_does_not_panic_in_drop,
    a_local_array_that_would_overflow_a_stack_is_refused,
];

/// Divides by zero in one item.
fn fail_on<const N: usize>(on: &AcceleratorView, mut view: ArrayViewMut<u32, N>) -> amp::Error {
    let zero = 0;
    parallel_for_each!(on, view.extent(), |i| view[i] = 1 / (i[0] as u32 + zero)).unwrap_err()
}

fn poisoned(on: &AcceleratorView) -> Result<Array<u32>> {
    let mut array = Array::zeros_on(on, 4)?;
    assert_eq!(fail_on(on, array.view_mut()).kind(), ErrorKind::Arithmetic);
    Ok(array)
}

fn a_fault_names_its_line_item_and_accelerator(on: &AcceleratorView) -> Result<()> {
    let (x, mut y) = (ramp(11), vec![0; 12]);
    let line = line!() + 2;
    let outcome = parallel_for_each!(on, [3, 4], |[row, column]| {
        y[4 * row + column] = x[4 * row + column];
    });
    let error = outcome.unwrap_err();
    assert_eq!(
        (error.kind(), error.stage()),
        (ErrorKind::OutOfBounds, Some(Stage::Running))
    );
    assert_eq!(
        error.message(),
        "index out of bounds: the len is 11 but the index is 11"
    );
    assert_eq!(error.item(), Some(&[2, 3][..]));
    let text = format!("{error:?}");
    for part in [
        &format!("--> {}:{line}:", file!()),
        "item: [2, 3]",
        on.accelerator().description(),
    ] {
        assert!(text.contains(part), "{text}");
    }
    Ok(())
}

fn a_panic_inside_std_names_the_users_line(on: &AcceleratorView) -> Result<()> {
    let mut sums = [0];
    let line = line!() + 2;
    let outcome = parallel_for_each!(on, 1, |i| {
        sums[i] = (0..9_usize).step_by(i).count();
    });
    assert_eq!(
        outcome.unwrap_err().location().map(|at| at.line),
        Some(line)
    );
    Ok(())
}

fn the_next_launch_is_not_blamed(on: &AcceleratorView) -> Result<()> {
    let mut out = vec![0];
    for (divisor, expected) in [(2, Some(6)), (0, None), (3, Some(4))] {
        let divisors = [divisor];
        let outcome = parallel_for_each!(on, 1, |i| out[i] = 12 / divisors[i]);
        assert_eq!(outcome.ok().map(|()| out[0]), expected);
    }
    on.wait()
}

fn every_way_of_reading_gives_the_error(on: &AcceleratorView) -> Result<()> {
    let mut array = poisoned(on)?;
    let errors = [
        array.to_vec().unwrap_err(),
        array.copy_to_slice(&mut [0; 4]).unwrap_err(),
        array.section(1, 1)?.to_vec().unwrap_err(),
        array.view().synchronize().unwrap_err(),
        parallel_for_each!(4, |i| array[i] ^= 1).unwrap_err(),
    ];
    assert!(
        errors
            .iter()
            .all(|error| error.message() == "attempt to divide by zero"),
        "{errors:?}"
    );
    assert!(panic_of(|| array[3]).starts_with("attempt to divide by zero"));
    assert!(panic_of(|| array[3] += 1).starts_with("attempt to divide by zero"));
    Ok(())
}

fn poison_spreads_to_what_is_computed_from_it(on: &AcceleratorView) -> Result<()> {
    let (input, mut output) = (poisoned(on)?, Array::<u32>::zeros_on(on, 4)?);
    parallel_for_each!(4, |i| output[i] = input[i]).unwrap_err();
    assert_eq!(output.to_vec().unwrap_err().kind(), ErrorKind::Arithmetic);
    Ok(())
}

fn overwriting_or_discarding_cures(on: &AcceleratorView) -> Result<()> {
    let mut array = poisoned(on)?;
    parallel_for_each!(3, |i| array[i] = 5)?;
    assert!(array.to_vec().is_err());
    parallel_for_each!(3..4, |i| array[i] = 6)?;
    assert_eq!(array.to_vec()?, [5, 5, 5, 6]);

    let mut array = poisoned(on)?;
    array.copy_from_slice(&ramp(4))?;
    assert_eq!(array.to_vec()?, ramp(4));

    let mut array = poisoned(on)?;
    array.discard_data();
    parallel_for_each!(4, |i| array[i] &= 0)?;
    assert_eq!(array.to_vec()?, [0; 4]);
    Ok(())
}

fn what_the_failing_items_never_reached_is_poisoned_too(on: &AcceleratorView) -> Result<()> {
    let (short, mut long) = (ramp(2), Array::<u32>::zeros_on(on, 4)?);
    parallel_for_each!(4, |i| long[i] = short[i]).unwrap_err();
    assert_eq!(
        long.section(3, 1)?.to_vec().unwrap_err().kind(),
        ErrorKind::OutOfBounds
    );
    Ok(())
}

fn only_the_captured_section_is_poisoned(on: &AcceleratorView) -> Result<()> {
    let mut grid = Array::from_slice_on(on, [3, 2], &ramp(6))?;
    fail_on(on, grid.section_mut([0, 1], [3, 1])?);
    assert_eq!(grid.section([0, 0], [3, 1])?.to_vec()?, [0, 2, 4]);
    assert_eq!(grid[[1, 0]], 2);
    assert!(panic_of(|| grid[[1, 1]]).contains("unusable"));
    Ok(())
}

fn only_what_should_have_been_written_is_poisoned(on: &AcceleratorView) -> Result<()> {
    let (short, mut long) = (ramp(1), Array::from_slice_on(on, 6, &ramp(6))?);
    parallel_for_each!(2..4, |i| long[i] = short[i]).unwrap_err();
    let is_sound = |array: &Array<u32>| {
        [0, 1, 2, 3, 4, 5].map(|i| array.section(i, 1).and_then(|one| one.to_vec()).is_ok())
    };
    assert_eq!(
        (is_sound(&long), long[4]),
        ([true, true, false, false, true, true], 4)
    );

    // What would have come after a panic is not known.
    parallel_for_each!(1, |i| long[i] =
        if short[i] == 0 { panic!("no") } else { 1 })
    .unwrap_err();
    assert_eq!(is_sound(&long), [false; 6]);
    let mut grid = long.view_as_mut([2, 3])?;
    let mut right = grid.section_mut([0, 1], [2, 2])?;
    parallel_for_each!(right.extent(), |i| right[i] = 7)?;
    drop(right);
    drop(grid);
    assert_eq!(is_sound(&long), [false, true, true, false, true, true]);
    Ok(())
}

fn a_reported_error_does_not_panic_in_drop(on: &AcceleratorView) -> Result<()> {
    let mut data = [0; 4];
    let mut view = ArrayViewMut::new(4, &mut data)?;
    parallel_for_each!(on, 2, |i| view[i] = 8)?;
    fail_on(on, view.section_mut(2, 2)?);
    drop(view);
    assert_eq!(data[..2], [8, 8], "what did succeed is written back");
    Ok(())
}

fn a_local_array_that_would_overflow_a_stack_is_refused(on: &AcceleratorView) -> Result<()> {
    let mut picks = [5_usize];
    let outcome = parallel_for_each!(on, 1, |i| {
        let mut table = [0_u64; 1 << 23];
        table[picks[i]] = 1;
        picks[i] = table[picks[i] / 2] as usize;
    });
    let error = outcome.unwrap_err();
    assert!(
        error.kind() == ErrorKind::Unsupported
            && error.to_string().contains("in a captured `Array`"),
        "{error}"
    );
    Ok(())
}
