//! Saxpy from host memory to host memory, against plain copies around a plain kernel.

use amp::prelude::*;

use crate::measure::{check, full_size, header, race, random, repeat, row, size_name};
use crate::raw::Raw;
use crate::{Result, cuda};

const A: f32 = 1.5;

type Interface = fn(&AcceleratorView, &[f32], &mut [f32]) -> amp::Result<()>;

fn slices(on: &AcceleratorView, x: &[f32], y: &mut [f32]) -> amp::Result<()> {
    parallel_for_each!(on, y.len(), |i| y[i] += A * x[i])
}

fn views(on: &AcceleratorView, x: &[f32], y: &mut [f32]) -> amp::Result<()> {
    let (x, mut y) = (ArrayView::new(x.len(), x)?, ArrayViewMut::new(y.len(), y)?);
    parallel_for_each!(on, y.extent(), |i| y[i] += A * x[i])?;
    y.synchronize()
}

fn arrays(on: &AcceleratorView, x: &[f32], out: &mut [f32]) -> amp::Result<()> {
    let (x, mut y) = (
        Array::from_slice_on(on, x.len(), x)?,
        Array::from_slice_on(on, out.len(), out)?,
    );
    parallel_for_each!(y.extent(), |i| y[i] += A * x[i])?;
    y.copy_to_slice(out)
}

/// Each with the elements to skip at the start of `x` and of `y`.
const INTERFACES: [(&str, Interface, [usize; 2]); 4] = [
    ("`Vec`s", slices, [0, 0]),
    ("misaligned slices", slices, [1, 3]),
    ("views", views, [0, 0]),
    ("`Array`s", arrays, [0, 0]),
];

pub fn run(device: Accelerator) -> Result {
    let sizes = [
        full_size(device),
        (1 << 22) + 3,
        1 << 20,
        (1 << 18) + 1,
        1 << 16,
        1000,
    ];
    let is_nvidia = device.platform().is_some_and(|name| name.contains("CUDA"));
    let cuda = if is_nvidia {
        cuda::saxpy(&sizes)?
    } else {
        None
    };
    if cuda.is_none() {
        println!(
            "\nCUDA is skipped: it needs an NVIDIA device and `nvcc`. The peer is plain OpenCL."
        );
    }
    header(&[
        "Saxpy on",
        "amp",
        if cuda.is_some() { "CUDA" } else { "OpenCL" },
        "Speed",
    ]);
    let on = device.default_view();
    for (k, len) in sizes.into_iter().enumerate() {
        let [x, before] = [1, 2].map(|seed| random(len + 3, seed, fastrand::Rng::f32));
        let mut y = before.clone();
        let peer = match &cuda {
            Some(times) => times[k],
            None => plain_opencl(device, &x[..len], &before[..len])?,
        };
        for (name, saxpy, [x_skip, y_skip]) in INTERFACES {
            let (x, y, before) = (
                &x[x_skip..][..len],
                &mut y[y_skip..][..len],
                &before[y_skip..][..len],
            );
            y.copy_from_slice(before);
            saxpy(&on, x, y)?;
            check(name, y, |i| before[i] + A * x[i])?;
            let [ours] = race([&mut |times| repeat(times, || saxpy(&on, x, y))])?;
            row(&format!("{name}, {}", size_name(len)), ours, peer);
        }
    }
    Ok(())
}

fn plain_opencl(device: Accelerator, x: &[f32], before: &[f32]) -> Result<f64> {
    let raw = Raw::on(device)?;
    let (device_x, device_y) = (raw.buffer(x)?, raw.buffer(before)?);
    let saxpy = raw.saxpy(&raw.program(None)?, A, &device_x, &device_y)?;
    let round_trip = |y: &mut [f32]| -> Result {
        device_x.write(x).enq()?;
        device_y.write(&*y).enq()?;
        raw.enqueue(&saxpy)?;
        Ok(device_y.read(y).enq()?)
    };
    let mut y = before.to_vec();
    round_trip(&mut y)?;
    check("OpenCL", &y, |i| before[i] + A * x[i])?;
    Ok(race([&mut |times| repeat(times, || round_trip(&mut y))])?[0])
}
