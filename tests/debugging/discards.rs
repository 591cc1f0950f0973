//! Reads of discarded data on `reference`.

use amp::prelude::*;
use amp::{ErrorKind, Result};

use crate::{assert_reports, reference};

fn read_one<T: Element>(from: ArrayView<T>, at: usize) -> Result<()> {
    let mut out = [None];
    parallel_for_each!(&reference(), 1, |_| out[0] = Some(from[at]))
}

#[track_caller]
fn assert_discarded<T: Element>(from: ArrayView<T>, at: usize) {
    let part = format!("`from[{at}]` is read, but it was discarded");
    assert_reports(read_one(from, at), ErrorKind::DiscardedRead, 0, &[&part]);
}

#[test]
fn the_report_has_the_read_and_the_discard() -> Result<()> {
    let mut data = vec![1; 6];
    let mut sums = ArrayViewMut::new([2, 3], &mut data)?;
    let line = line!();
    sums.section_mut([1, 1], [1, 2])?.discard_data();
    let outcome = parallel_for_each!(&reference(), sums.extent(), |idx| sums[idx] += 1);
    let parts = [
        "`sums[[1, 1]]` is read",
        "--> line +2",
        "item: [1, 1]",
        "discarded at line +1",
    ];
    assert_reports(outcome, ErrorKind::DiscardedRead, line, &parts);
    Ok(())
}

#[test]
fn only_what_a_launch_really_writes_is_restored() -> Result<()> {
    let (mut array, to) = (Array::<u32>::zeros_on(&reference(), 8)?, vec![1, 6]);
    read_one(array.view(), 3)?;
    array.discard_data();
    parallel_for_each!(2, |i| array[to[i]] = 0)?;
    parallel_for_each!(1, |_| array.atomic(to[0] + 1).store(0))?;
    for at in 0..8 {
        match at {
            1 | 2 | 6 => read_one(array.view(), at)?,
            _ => assert_discarded(array.view(), at),
        }
    }
    let outcome = parallel_for_each!(1, |_| _ = array.atomic(0).fetch_add(1));
    assert_reports(outcome, ErrorKind::DiscardedRead, 0, &["`array[0]`"]);
    Ok(())
}

#[test]
fn fields_are_restored_one_by_one() -> Result<()> {
    let mut pairs = Array::<(u8, Option<f64>)>::zeros_on(&reference(), 2)?;
    pairs.discard_data();
    parallel_for_each!(2, |i| pairs[i].1 = None)?;
    assert_discarded(pairs.view(), 1);
    parallel_for_each!(2, |i| pairs[i].0 = pairs[i].1.is_none().into())?;
    read_one(pairs.view(), 1)?;
    assert_eq!(pairs.to_vec()?, [(1, None); 2]);
    Ok(())
}

#[test]
fn copies_the_host_and_other_accelerators_restore_too() -> Result<()> {
    let mut view = ArrayViewMut::<u32>::without_source(6)?;
    view.discard_data();
    view.section_mut([0], [2])?.copy_from_slice(&[1, 2])?;
    view.section_mut([2], [1])?[0] = 3;
    parallel_for_each!(&Accelerator::host().default_view(), 3..5, |i| view[i] = 4)?;
    (0..5).try_for_each(|at| read_one(view.view(), at))?;
    assert_discarded(view.view(), 5);
    Ok(())
}
