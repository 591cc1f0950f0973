//! The ways in which large data travels, and transfers that fail late.

use amp::prelude::*;
use amp::{ErrorKind, Result};
use amp_fault_layer::{Disguise, Theatre};
use ndarray::{Array2, s};

use crate::calls::{OUT_OF_RESOURCES, UNKNOWN_STATUS, failing};
use crate::kernels::{show, slowly, victim};

crate::repertoire! {
    tests: [
        a_mapping_whose_event_fails_is_an_error,
        a_read_that_fails_in_its_wait_is_outlasted,
        scattered_elements_go_through_lanes,
        queued_copies_go_in_several_parcels,
        queued_copies_do_not_block_behind_other_work,
    ],
    scenes: [writes_in_place, reads_after_a_slow_kernel, flips_a_large_table, queues_large_copies],
}

fn a_mapping_whose_event_fails_is_an_error(mut theatre: Theatre) {
    theatre.faults.disguises = vec![Disguise::MappingsFail(OUT_OF_RESOURCES)];
    theatre.play(writes_in_place).says(&[
        "a queued command returned CL_OUT_OF_RESOURCES",
        "stage: copying from the device",
    ]);
}

/// A driver may keep its own copy of the slice, which only the mapping brings back.
fn writes_in_place() -> Result<()> {
    let mut values = vec![0_u32; 4];
    show(&parallel_for_each!(&victim()?, 4, |i| values[i] = 1).unwrap_err());
    Ok(())
}

fn a_read_that_fails_in_its_wait_is_outlasted(mut theatre: Theatre) {
    theatre.faults.disguises = vec![Disguise::ReadsStopWaiting(OUT_OF_RESOURCES)];
    theatre.play(reads_after_a_slow_kernel);
}

fn reads_after_a_slow_kernel() -> Result<()> {
    let (mut array, mut found, seed) = (Array::zeros_on(&victim()?, 1)?, [0], 1);
    parallel_for_each!(1, |i| array[i] = slowly(seed))?;
    let error = array.copy_to_slice(&mut found).unwrap_err();
    assert_ne!(found, [0], "the read is still to come");
    assert_eq!(error.kind(), ErrorKind::TransferFailed);
    Ok(())
}

fn scattered_elements_go_through_lanes(theatre: Theatre) {
    theatre.play(flips_a_large_table);
}

fn flips_a_large_table() -> Result<()> {
    let table = Array2::from_shape_fn((701, 757), |(r, c)| (r > c, r * 757 + c));
    let (from, mut flipped) = (table.slice(s![..;-1, ..]), Array2::default(table.dim()));
    let mut to = flipped.slice_mut(s![.., ..;-1]);
    parallel_for_each!(&victim()?, to.raw_dim(), |at| to[at] = from[at])?;
    assert!(flipped == table.slice(s![..;-1, ..;-1]));
    Ok(())
}

fn queued_copies_go_in_several_parcels(mut theatre: Theatre) {
    theatre.play(queues_large_copies).says(&["arrived"]);
    theatre.faults.call = failing(&["clEnqueueWriteBuffer"], 1, 1, UNKNOWN_STATUS);
    theatre
        .play(queues_large_copies)
        .says(&["TransferFailed", "unusable because of that failure"]);
}

/// To the layer, a queue is busy until it is waited for. A blocking copy would map the buffer.
fn queued_copies_do_not_block_behind_other_work(mut theatre: Theatre) {
    theatre.faults.disguises.clear();
    theatre.faults.call = failing(&["clEnqueueMapBuffer"], 0, usize::MAX, OUT_OF_RESOURCES);
    theatre.play(queues_large_copies).says(&["arrived"]);
}

fn queues_large_copies() -> Result<()> {
    let on = victim()?;
    // Arrays wait on the host until the device is open.
    on.create_marker()?;
    // Twenty-four bytes divide no parcel.
    let element = |k: usize| (k, !k, k.is_multiple_of(3));
    let mut data = Vec::from_iter((0..700_001).map(element));
    let mut array = Array::zeros_on(&on, data.len())?;
    if let Err(error) = amp::copy_async(&data, &mut array) {
        show(&error);
        show(&array.to_vec().unwrap_err());
        return Ok(());
    }
    data.fill(element(0));
    amp::copy_async(&array, &mut data)?.wait()?;
    assert!((0..data.len()).all(|k| data[k] == element(k)));
    println!("arrived");
    Ok(())
}
