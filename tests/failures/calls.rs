//! Failures while running: each call in turn, a lost device, failed transfers and full memory.

use std::panic::{AssertUnwindSafe, catch_unwind};

use amp::prelude::*;
use amp::{ErrorKind, Result};
use amp_fault_layer::{CallFault, Disguise, Entry, Theatre};

use crate::kernels::{bystander, double, doubles, show, victim};

crate::repertoire! {
    tests: [
        each_call_fails_once_in_turn,
        each_call_fails_with_all_that_follow,
        each_call_fails_on_shared_memory,
        each_call_of_a_build_fails_in_turn,
        a_lost_device_is_reported_to_whoever_touches_its_data,
        a_kernel_whose_event_fails_is_an_error,
        a_queued_launch_whose_event_fails_is_an_error,
        each_call_of_a_queued_copy_fails_in_turn,
        a_section_takes_memory_only_for_itself,
        a_failed_write_back_is_reported_exactly_once,
        the_pool_is_freed_before_memory_runs_out,
        freed_buffers_are_used_again,
    ],
    scenes: [
        is_right_or_says_why,
        doubles_or_says_why,
        loses_the_device,
        queues_a_launch_that_fails,
        copies_or_says_why,
        uses_a_part_of_a_large_slice,
        drops_views_that_cannot_be_written_back,
        fills_the_memory,
        makes_many_arrays,
    ],
}

pub const OUT_OF_RESOURCES: i32 = -5;
pub const UNKNOWN_STATUS: i32 = -9999;

pub fn failing(names: &[&str], after: usize, times: usize, status: i32) -> Option<CallFault> {
    Some(CallFault {
        names: names.iter().map(|&name| name.into()).collect(),
        after,
        times,
        status,
    })
}

/// Plays `scene` with the first of these calls failing, then the second, and so on to the last.
/// Returns the functions that were made to fail. A fault that lasts begins only at every other
/// call, since each play then rebuilds its kernels.
fn sweep(
    theatre: &mut Theatre,
    names: &[&str],
    times: usize,
    status: i32,
    play: impl Fn(&Theatre),
) -> Vec<Entry> {
    let mut failed = Vec::new();
    for after in (0..).step_by(times.min(2)) {
        theatre.faults.call = failing(names, after, times, status);
        play(theatre);
        let mut entries = theatre.take_journal();
        entries.retain(|entry| matches!(entry, Entry::Failed(_)));
        if entries.is_empty() {
            break;
        }
        failed.extend(entries);
    }
    failed
}

#[track_caller]
fn assert_includes(failed: &[Entry], names: &[&str]) {
    for name in names {
        assert!(
            failed.contains(&Entry::Failed((*name).into())),
            "{name} was never made to fail"
        );
    }
}

fn sweep_a_run(theatre: &mut Theatre, names: &[&str], times: usize, status: i32) -> Vec<Entry> {
    assert_eq!(theatre.play(is_right_or_says_why).stdout, "");
    sweep(theatre, names, times, status, |theatre| {
        drop(theatre.play(is_right_or_says_why))
    })
}

fn each_call_fails_once_in_turn(mut theatre: Theatre) {
    let failed = sweep_a_run(&mut theatre, &[], 1, UNKNOWN_STATUS);
    assert_includes(
        &failed,
        &[
            "clGetDeviceInfo",
            "clCreateContext",
            "clEnqueueMapBuffer",
            "clEnqueueFillBuffer",
            "clReleaseEvent",
        ],
    );
}

fn each_call_fails_with_all_that_follow(mut theatre: Theatre) {
    let failed = sweep_a_run(&mut theatre, &[], usize::MAX, OUT_OF_RESOURCES);
    assert_includes(
        &failed,
        &[
            "clCreateBuffer",
            "clEnqueueNDRangeKernel",
            "clWaitForEvents",
            "clFinish",
        ],
    );
}

fn each_call_fails_on_shared_memory(mut theatre: Theatre) {
    theatre
        .faults
        .disguises
        .retain(|disguise| *disguise != Disguise::DiscreteGpu);
    let names = [
        "clCreateBuffer",
        "clWaitForEvents",
        "clEnqueueMapBuffer",
        "clEnqueueUnmapMemObject",
    ];
    assert_includes(
        &sweep_a_run(&mut theatre, &names, 1, UNKNOWN_STATUS),
        &names,
    );
}

fn each_call_of_a_build_fails_in_turn(mut theatre: Theatre) {
    let names = [
        "clCreateProgramWithSource",
        "clBuildProgram",
        "clGetProgramInfo",
        "clCreateKernel",
    ];
    std::fs::write(theatre.path("cache"), "in the way").unwrap();
    let failed = sweep(&mut theatre, &names, 1, UNKNOWN_STATUS, |theatre| {
        drop(theatre.play(doubles_or_says_why))
    });
    assert_includes(&failed, &names);
}

fn report(outcome: Result<()>) {
    if let Err(error) = outcome {
        assert!(
            error.to_string().contains(" returned "),
            "the cause is missing: {error}"
        );
        assert!(
            error.kind() == ErrorKind::NoAccelerator
                || error.stage().is_some() && error.accelerator().is_some(),
            "{error}"
        );
        show(&error);
    }
}

fn doubles_or_says_why() -> Result<()> {
    report(doubles());
    Ok(())
}

/// Uses every kind of call. Whatever fails, data that reads back without an error is right.
fn is_right_or_says_why() -> Result<()> {
    let Ok(on) = victim().inspect_err(|error| report(Err(error.clone()))) else {
        return double(&bystander()?);
    };
    report(queued(&on));
    report(checked(&on));
    report(staged(&on));
    double(&bystander()?)
}

fn queued(on: &AcceleratorView) -> Result<()> {
    let mut data = [1_u32, 2];
    let (mut sums, mut view) = (
        Array::<u32>::zeros_on(on, 2)?,
        ArrayViewMut::new(2, &mut data)?,
    );
    let launched = parallel_for_each!(2, |i| {
        sums[i] = sums[i].wrapping_add(view[i]);
        view[i] = 7;
    });
    report(launched.and(on.wait()));
    report(sums.to_vec().map(|sums| assert_eq!(sums, [1, 2])));
    view.synchronize()?;
    drop(view);
    assert_eq!(data, [7, 7]);
    Ok(())
}

fn checked(on: &AcceleratorView) -> Result<()> {
    let mut values = vec![2, 3];
    parallel_for_each!(on, 2, |i| values[i] = 12 / values[i])?;
    assert_eq!(values, [6, 4]);
    Ok(())
}

fn staged(on: &AcceleratorView) -> Result<()> {
    let data: Vec<u64> = (0..1 << 20).collect();
    assert!(Array::from_slice_on(on, data.len(), &data)?.to_vec()? == data);
    Ok(())
}

fn a_lost_device_is_reported_to_whoever_touches_its_data(mut theatre: Theatre) {
    theatre.faults.call = failing(&["clFinish"], 1, 1, OUT_OF_RESOURCES);
    theatre
        .play(loses_the_device)
        .says(&["DeviceLost", "clFinish returned CL_OUT_OF_RESOURCES"]);
}

fn loses_the_device() -> Result<()> {
    let on = victim()?;
    let fill = |view: &mut ArrayViewMut<u32>| parallel_for_each!(&on, 2, |i| view[i] = 5);
    let (mut before, mut during) = (Array::zeros_on(&on, 2)?, Array::zeros_on(&on, 2)?);
    fill(&mut before.view_mut())?;
    on.wait()?;
    fill(&mut during.view_mut())?;
    show(&on.wait().unwrap_err());
    on.wait()?;

    assert_eq!(before.to_vec()?, [5, 5]);
    assert_eq!(during.to_vec().unwrap_err().kind(), ErrorKind::DeviceLost);
    let (view, mut copy) = (during.view(), vec![0; 2]);
    let error = parallel_for_each!(&bystander()?, 2, |i| copy[i] = view[i]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DeviceLost);
    Ok(())
}

fn a_kernel_whose_event_fails_is_an_error(mut theatre: Theatre) {
    theatre
        .faults
        .disguises
        .push(Disguise::CommandsFail(OUT_OF_RESOURCES));
    theatre.play(is_right_or_says_why).says(&[
        "DeviceLost",
        "TransferFailed",
        "a queued command returned CL_OUT_OF_RESOURCES",
    ]);
}

fn a_queued_launch_whose_event_fails_is_an_error(mut theatre: Theatre) {
    theatre
        .faults
        .disguises
        .push(Disguise::CommandsFail(OUT_OF_RESOURCES));
    theatre.play(queues_a_launch_that_fails);
}

fn queues_a_launch_that_fails() -> Result<()> {
    let on = victim()?;
    type Notice = fn(&Array<u32>) -> Result<()>;
    let notices: [Notice; 3] = [
        |array| array.to_vec().map(drop),
        |array| array.accelerator_view().wait(),
        |array| array.accelerator_view().create_marker()?.wait(),
    ];
    for notice in notices {
        let mut array = Array::zeros_on(&on, 2)?;
        parallel_for_each!(2, |i| array[i] = 1)?;
        assert_eq!(notice(&array).unwrap_err().kind(), ErrorKind::DeviceLost);
        assert!(array.to_vec().is_err());
    }
    Ok(())
}

fn each_call_of_a_queued_copy_fails_in_turn(mut theatre: Theatre) {
    let names = [
        "clEnqueueMarkerWithWaitList",
        "clEnqueueReadBufferRect",
        "clEnqueueWriteBufferRect",
        "clEnqueueCopyBufferRect",
        "clEnqueueMapBuffer",
        "clFlush",
        "clWaitForEvents",
    ];
    assert_eq!(theatre.play(copies_or_says_why).stdout, "");
    let play = |theatre: &Theatre| drop(theatre.play(copies_or_says_why));
    assert_includes(
        &sweep(&mut theatre, &names, 1, UNKNOWN_STATUS, play),
        &names,
    );
}

fn copies_or_says_why() -> Result<()> {
    let on = victim()?;
    // Arrays wait on the host until the device is open.
    report(on.create_marker().map(drop));
    let (mut grid, mut other) = (Array::zeros_on(&on, [2, 2])?, Array::zeros_on(&on, [2, 2])?);
    let (mut staging, mut found) = (Array::staging(&on, [2, 1])?, [0_u32; 2]);
    staging.copy_from_slice(&[4, 5])?;
    report(amp::copy_async(&staging, &mut grid.section_mut([0, 1], [2, 1])?).map(drop));
    report(amp::copy(&grid, &mut other));
    let outcome = amp::copy_async(&other.section([0, 1], [2, 1])?, &mut found)
        .and_then(amp::PendingCopy::wait);
    report(outcome.map(|()| assert_eq!(found, [4, 5])));
    report(amp::copy_async(&other.section([0, 0], [2, 1])?, &mut staging).map(drop));
    report(staging.to_vec().map(|found| assert_eq!(found, [0, 0])));
    Ok(())
}

fn a_section_takes_memory_only_for_itself(mut theatre: Theatre) {
    theatre.faults.memory = Some(3 << 20);
    theatre.play(uses_a_part_of_a_large_slice);
}

fn uses_a_part_of_a_large_slice() -> Result<()> {
    let mut bytes = vec![1_u8; 32 << 20];
    let mut whole = ArrayViewMut::new([32, 1 << 20], &mut bytes)?;
    let mut row = whole.project_mut(21)?;
    parallel_for_each!(&victim()?, row.extent(), |i| row[i] ^= 3)?;
    drop(row);
    drop(whole);
    assert_eq!(bytes[(21 << 20) - 1..][..2], [1, 2]);
    Ok(())
}

fn a_failed_write_back_is_reported_exactly_once(mut theatre: Theatre) {
    theatre.faults.call = failing(&["clEnqueueReadBuffer"], 0, usize::MAX, UNKNOWN_STATUS);
    let played = theatre.play(drops_views_that_cannot_be_written_back);
    played.says(&["TransferFailed", "stage: copying from the device"]);
    assert_eq!(
        played
            .stderr
            .matches("a dropped view could not be written back")
            .count(),
        2,
        "{}",
        played.stderr
    );
}

fn drops_views_that_cannot_be_written_back() -> Result<()> {
    let (on, mut data) = (victim()?, [0_u32; 2]);
    let mut with_view = |end: fn(ArrayViewMut<u32>)| -> Result<bool> {
        let mut view = ArrayViewMut::new(2, &mut data)?;
        parallel_for_each!(&on, 2, |i| view[i] = 1)?;
        on.wait()?;
        Ok(catch_unwind(AssertUnwindSafe(|| end(view))).is_err())
    };
    assert!(!with_view(|view| show(&view.synchronize().unwrap_err()))?);
    assert!(with_view(|view| drop(view))?);
    assert!(with_view(|_view| panic!(
        "while unwinding, a second panic would abort"
    ))?);
    Ok(())
}

fn the_pool_is_freed_before_memory_runs_out(mut theatre: Theatre) {
    theatre.faults.memory = Some(1 << 20);
    theatre.play(fills_the_memory).says(&[
        "OutOfMemory",
        "CL_MEM_OBJECT_ALLOCATION_FAILURE",
        "bytes were asked for",
    ]);
}

fn fills_the_memory() -> Result<()> {
    let on = victim()?;
    double(&on)?;
    drop(Array::<u8>::zeros_on(&on, 600 << 10)?);
    let kept = Array::from_slice_on(&on, 800 << 10, &vec![3_u8; 800 << 10])?;
    show(&Array::<u8>::zeros_on(&on, 600 << 10).unwrap_err());
    assert_eq!(kept[5], 3);
    double(&on)
}

fn freed_buffers_are_used_again(theatre: Theatre) {
    theatre.play(doubles);
    theatre.take_journal();
    theatre.play(makes_many_arrays);
    assert_eq!(theatre.take_journal(), [Entry::Allocated(16 << 20)]);
}

fn makes_many_arrays() -> Result<()> {
    (0..100).try_for_each(|less| Array::<u8>::zeros_on(&victim()?, (16 << 20) - less).map(drop))
}
