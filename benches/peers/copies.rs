//! Copies and markers, against the one OpenCL call that does the same.

use amp::prelude::*;
use amp::{copy, copy_async};

use crate::Result;
use crate::measure::{check, full_size, header, race, random, repeat, row, size_name};
use crate::raw::Raw;

type Step<'a> = &'a mut dyn FnMut() -> Result;

fn compare(case: &str, len: usize, ours: Step<'_>, raw: Step<'_>) -> Result {
    let [ours, raw] = race([&mut |times| repeat(times, &mut *ours), &mut |times| {
        repeat(times, &mut *raw)
    }])?;
    row(&format!("{case}, {}", size_name(len)), ours, raw);
    Ok(())
}

pub fn run(device: Accelerator) -> Result {
    let (on, raw) = (device.default_view(), Raw::on(device)?);
    header(&["Copy of `f32`s", "amp", "Raw OpenCL", "Speed"]);
    for len in [full_size(device) / 4, 1 << 10] {
        whole(&on, &raw, len)?;
        columns(&on, &raw, len)?;
    }
    Ok(())
}

fn whole(on: &AcceleratorView, raw: &Raw, len: usize) -> Result {
    let (data, mut back, mut raw_back) = (
        random(len, 1, fastrand::Rng::f32),
        vec![0.0; len],
        vec![0.0; len],
    );
    let (mut array, mut other, mut staging) = (
        Array::<f32>::zeros_on(on, len)?,
        Array::zeros_on(on, len)?,
        Array::staging(on, len)?,
    );
    let (buffer, raw_other) = (raw.buffer(&data)?, raw.buffer(&data)?);
    staging.copy_from_slice(&data)?;

    let write: Step<'_> = &mut || Ok(buffer.write(&data).enq()?);
    compare(
        "slice to `Array`",
        len,
        &mut || Ok(copy(&data, &mut array)?),
        write,
    )?;
    compare(
        "the same, `copy_async`",
        len,
        &mut || Ok(copy_async(&data, &mut array)?.wait()?),
        write,
    )?;
    compare(
        "staging to `Array`, `copy_async`",
        len,
        &mut || Ok(copy_async(&staging, &mut array)?.wait()?),
        write,
    )?;

    let within: Step<'_> = &mut || {
        Ok(buffer
            .copy(&raw_other, None, None)
            .enq()
            .and(raw.queue.finish())?)
    };
    compare(
        "`Array` to `Array`",
        len,
        &mut || Ok(copy(&array, &mut other).and(on.wait())?),
        within,
    )?;

    let read: Step<'_> = &mut || Ok(buffer.read(&mut raw_back).enq()?);
    compare(
        "`Array` to slice",
        len,
        &mut || Ok(copy(&other, &mut back)?),
        read,
    )?;
    compare(
        "the same, `copy_async`",
        len,
        &mut || Ok(copy_async(&other, &mut back)?.wait()?),
        read,
    )?;
    compare(
        "`Array` to staging, `copy_async`",
        len,
        &mut || Ok(copy_async(&other, &mut staging)?.wait()?),
        read,
    )?;
    check("the slice", &back, |i| data[i])?;
    check("the staging array", staging.as_slice()?, |i| data[i])
}

/// The left half of a square matrix.
fn columns(on: &AcceleratorView, raw: &Raw, len: usize) -> Result {
    let side = len.isqrt();
    let (data, mut back) = (
        random(side * side, 2, fastrand::Rng::f32),
        vec![0.0; side * side],
    );
    let (mut array, buffer) = (
        Array::<f32, 2>::zeros_on(on, [side; 2])?,
        raw.buffer(&data)?,
    );
    let (half, pitch) = ([side, side / 2], side * size_of::<f32>());
    let source = ArrayView::new([side; 2], &data)?.section([0, 0], half)?;
    let mut target = array.section_mut([0, 0], half)?;
    let rectangle = [side / 2, side, 1];
    compare(
        "half of each row, to `Array`",
        len / 2,
        &mut || Ok(copy(&source, &mut target)?),
        &mut || {
            Ok(buffer
                .write(&data)
                .rect([0; 3], [0; 3], rectangle, pitch, 0, pitch, 0)
                .enq()?)
        },
    )?;
    drop(target);
    copy(&array, &mut back)?;
    check("the half", &back, |i| {
        if i % side < side / 2 { data[i] } else { 0.0 }
    })
}
