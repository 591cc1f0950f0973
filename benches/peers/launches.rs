//! What one launch costs, against a bare `clEnqueueNDRangeKernel`.

use amp::prelude::*;

use crate::Result;
use crate::measure::{check, header, kibibytes, race, repeat, time_name};
use crate::raw::Raw;

const LEN: usize = 256;
const MANY: usize = 1_000_000;

fn row(case: &str, [ours, raw]: [f64; 2]) {
    println!(
        "| {case} | {} | {} | {:.2}x |",
        time_name(ours),
        time_name(raw),
        ours / raw
    );
}

pub fn run(device: Accelerator) -> Result {
    let (on, raw) = (device.default_view(), Raw::on(device)?);
    let (raw_x, raw_y) = (raw.buffer(&[1.0; LEN])?, raw.buffer(&[0.0; LEN])?);
    let saxpy = raw.saxpy(&raw.program(None)?, 1.0, &raw_x, &raw_y)?;
    let mut queued =
        |times| repeat(times, || raw.enqueue(&saxpy)).and(raw.queue.finish().map_err(Into::into));
    let wait = |launched: Result| launched.and(on.wait().map_err(Into::into));

    header(&["Launch of 256 items", "amp", "Raw OpenCL", "Cost"]);
    let (x, mut y) = (
        Array::from_slice_on(&on, LEN, &[1.0_f32; LEN])?,
        Array::<f32>::zeros_on(&on, LEN)?,
    );
    let mut step = |a: f32| parallel_for_each!(y.extent(), |i| y[i] += a * x[i]);
    row(
        "`Array`s, queued",
        race([&mut |times| wait(repeat(times, || step(1.0))), &mut queued])?,
    );
    let mut changing = |times| {
        wait(
            (0..times)
                .try_for_each(|k| step(k as f32))
                .map_err(Into::into),
        )
    };
    row(
        "the same, with a scalar that changes",
        race([&mut changing, &mut queued])?,
    );
    let mut finished = |times| repeat(times, || queued(1));
    row(
        "the same, then `wait`",
        race([
            &mut |times| repeat(times, || wait(step(1.0).map_err(Into::into))),
            &mut finished,
        ])?,
    );

    let (ones, mut sums) = ([1.0_f32; LEN], [0.0_f32; LEN]);
    let (x_view, mut y_view) = (
        ArrayView::new(LEN, &ones)?,
        ArrayViewMut::new(LEN, &mut sums)?,
    );
    let mut step = || parallel_for_each!(&on, LEN, |i| y_view[i] += x_view[i]);
    row(
        "views, queued",
        race([&mut |times| wait(repeat(times, &mut step)), &mut queued])?,
    );

    let order = Array::<u32>::zeros_on(&on, LEN)?;
    let mut gather = || parallel_for_each!(LEN, |i| y[i] = x[order[i]]);
    let mut read_back = |times| {
        repeat(times, || {
            raw.enqueue(&saxpy)
                .and(raw_y.read(&mut [0.0][..]).enq().map_err(Into::into))
        })
    };
    row(
        "a check remains; raw reads 4 bytes back",
        race([&mut |times| repeat(times, &mut gather), &mut read_back])?,
    );
    check("gather", &y.to_vec()?, |_| 1.0)?;

    let mut counts = Array::<u32>::zeros_on(&on, LEN)?;
    let mut count = || parallel_for_each!(LEN, |i| counts[i] = counts[i].wrapping_add(1));
    wait(repeat(MANY / 100, &mut count))?;
    let resident_kib = || kibibytes("/proc/self/status", "VmRSS:");
    let before = resident_kib();
    repeat(MANY, &mut count)?;
    match before.zip(resident_kib()) {
        Some((before, after)) => println!(
            "\nResident memory before and after {MANY} queued launches: {before} KiB, {after} KiB."
        ),
        None => println!("\nThis system does not report resident memory."),
    }
    check("counts", &counts.to_vec()?, |_| (MANY + MANY / 100) as u32)
}
