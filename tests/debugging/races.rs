//! Races that depend on data, which only `reference` sees.

use amp::prelude::*;
use amp::{AcceleratorKind, ErrorKind, Result};

use crate::{assert_race, assert_reports, reference, text_from};

#[test]
fn it_is_found_by_name_and_not_listed() -> Result<()> {
    let found = Accelerator::find("Reference")?;
    assert_eq!(found, Accelerator::reference());
    assert_eq!(found.kind(), AcceleratorKind::Reference);
    assert!(found.is_debug() && !Accelerator::all().contains(&found));
    Ok(())
}

#[test]
fn a_histogram_without_atomics() {
    let (keys, mut counts) = (vec![4, 2, 7, 2], [0; 8]);
    let line = line!();
    let outcome = parallel_for_each!(&reference(), 4, |i| {
        let count = counts[keys[i]];
        counts[keys[i]] = count + 1;
    });
    let expected = "\
data race on `counts[2]`: item 1 writes it, and item 3 reads it
  --> line +2
   = item: 3
   = kernel: in `debugging::races::a_histogram_without_atomics` at line +1
   = accelerator: reference
   = stage: running the kernel
   = note: item 1 writes it at line +3
   = note: item 3 reads it at line +2
   = help: to use other items' old values, read from one container and write to another
   = help: to update an element that items share, use `.atomic(index)` with `fetch_add` or the like, or `amp::algorithms::reduce`";
    assert_eq!(text_from(line, &outcome.unwrap_err()), expected);
}

#[test]
fn a_write_races_with_earlier_reads_and_writes() {
    let (on, mut y) = (reference(), [1, 2, 3, 4]);
    // The writer has read it too, and must not hide the others.
    let from = vec![2, 1, 2, 3];
    let outcome = parallel_for_each!(&on, 4, |i| y[i] = y[from[i]] * 10);
    assert_race(outcome, 0, &["`y[2]`: item 0 reads it, and item 2 writes"]);
    let outcome = parallel_for_each!(&on, 10..14, |i| y[from[i - 10]] = i);
    assert_race(outcome, 0, &["item 10 writes it, and item 12 writes it"]);
}

#[test]
fn a_store_that_changes_nothing_races_with_one_that_does() {
    let (to, mut y) = (vec![0, 0], [0]);
    let outcome = parallel_for_each!(&reference(), 2, |i| y[to[i]] = i);
    assert_race(outcome, 0, &["item 0 writes it, and item 1 writes it"]);
}

#[test]
fn a_flag_that_many_set_is_no_race() -> Result<()> {
    let (x, mut found, mut answers) = (vec![1, 5, 2, 5, 5, 0], [false], [Some(9); 2]);
    parallel_for_each!(&reference(), x.len(), |i| {
        let mut answer = None;
        if x[i] == 5 {
            found[0] = true;
            answer = Some(x[i]);
        }
        answers[usize::from(x[i] == 5)] = answer;
    })?;
    assert_eq!((found, answers), ([true], [None, Some(5)]));
    Ok(())
}

#[test]
fn fields_and_bytes_are_told_apart() -> Result<()> {
    let (order, mut pairs) = (vec![1, 0], [(0_u8, 0_u8, 0.0_f64); 2]);
    parallel_for_each!(&reference(), 2, |i| {
        pairs[i].0 = 1;
        pairs[order[i]].1 = 2;
        pairs[order[i]].2 = 3.0;
    })?;
    assert_eq!(pairs, [(1, 2, 3.0); 2]);
    Ok(())
}

#[test]
fn atomics_race_only_with_ordinary_accesses() -> Result<()> {
    let (on, keys, mut counts) = (reference(), vec![0, 0, 1], [0_u32; 2]);
    parallel_for_each!(&on, 3, |i| _ = counts.atomic(keys[i]).fetch_add(1))?;
    assert_eq!(counts, [2, 1]);
    let outcome = parallel_for_each!(&on, 3, |i| if counts[keys[i]] < 9 {
        counts.atomic(keys[i]).fetch_add(1);
    });
    let parts = ["item 0 changes it atomically, and item 1 reads", "both"];
    assert_race(outcome, 0, &parts);
    let outcome = parallel_for_each!(&on, 2, |i| match i {
        0 => _ = counts.atomic(keys[i]).load(),
        _ => counts[keys[i]] = 77,
    });
    assert_race(outcome, 0, &["reads it atomically, and item 1 writes it"]);
    Ok(())
}

#[test]
fn an_element_of_a_section_is_named_as_the_kernel_knows_it() -> Result<()> {
    let mut whole = Array::<u16, 3>::zeros_on(&reference(), [4, 5, 6])?;
    let (mut part, rows) = (whole.section_mut([1, 1, 1], [3, 3, 3])?, vec![0, 2, 2]);
    let outcome = parallel_for_each!(3, |i| part[[rows[i], 1, 2]] = 1 + i as u16);
    assert_race(outcome, 0, &["`part[[2, 1, 2]]`"]);
    assert_eq!(part.to_vec().unwrap_err().kind(), ErrorKind::DataRace);
    Ok(())
}

#[test]
fn a_divergent_barrier_names_both_items() {
    let (domain, mut flags) = (Extent::new([8]).tile([4]), [0, 0, 0, 0, 0, 0, 1, 0]);
    let line = line!();
    let outcome = parallel_for_each!(&reference(), domain, |t| {
        let mut chosen = t.tile_static::<i32, 1>(1);
        chosen.atomic(0).fetch_add(flags[t.global[0]]);
        if chosen.atomic(0).load() == 0 {
            t.barrier.wait();
        } else {
            flags[t.global[0]] = 2;
            t.barrier.wait();
        }
    });
    let parts = ["item 4 waits at line +5", "item 6 waits at line +8"];
    assert_reports(outcome, ErrorKind::DivergentBarrier, line, &parts);
}

#[test]
fn a_million_items_run_in_order() -> Result<()> {
    let (mut next, mut turns) = ([0_u32], vec![0; 1 << 20]);
    parallel_for_each!(&reference(), turns.len(), |i| {
        turns[i] = next.atomic(0).fetch_add(1);
    })?;
    assert!(turns.into_iter().eq(0..1 << 20));
    Ok(())
}
