//! Launches in a row: five large ones against CUDA, and many tiny ones against PyTorch.

use std::time::{Duration, Instant};

use amp::prelude::*;

use crate::Result;
use crate::cuda::Program;
use crate::measure::{check, full_size, header, race, random, repeat, row, size_name};

const TINY_LAUNCHES: usize = 10_000;
/// For the fused kernel, which is built in the background.
const PATIENCE: Duration = Duration::from_secs(10);

#[restrict]
fn link<const K: usize>(x: f32) -> f32 {
    match K {
        0 => x * 0.5,
        1 => x - 0.25,
        2 => x.abs(),
        3 => x * x,
        _ => (x + 0.5).min(1.0),
    }
}

fn in_place<const K: usize>(y: &mut Array<f32>) -> amp::Result<()> {
    parallel_for_each!(y.extent(), |i| y[i] = link::<K>(y[i]))
}

fn into<const K: usize>(x: &Array<f32>, y: &mut Array<f32>) -> amp::Result<()> {
    parallel_for_each!(y.extent(), |i| y[i] = link::<K>(x[i]))
}

fn new<const K: usize>(x: &Array<f32>) -> amp::Result<Array<f32>> {
    let mut y = Array::zeros_on(x.accelerator_view(), x.extent())?;
    into::<K>(x, &mut y).map(|()| y)
}

/// The seconds for one `chain` and a wait, once it has been fused.
fn time(on: &AcceleratorView, mut chain: impl FnMut() -> amp::Result<()>) -> Result<f64> {
    let (mut once, start) = (|| chain().and(on.wait()), Instant::now());
    loop {
        let before = on.traffic().kernels;
        once()?;
        if on.traffic().kernels == before + 1 || start.elapsed() > PATIENCE {
            return Ok(race([&mut |times| repeat(times, &mut once)])?[0]);
        }
    }
}

fn compare(case: &str, ours: f64, peer: Option<f64>) {
    match peer {
        Some(peer) => row(case, ours, peer),
        None => println!(
            "| {case} | {:.2?} | not available | |",
            Duration::from_secs_f64(ours)
        ),
    }
}

pub fn run(device: Accelerator) -> Result {
    let (on, len) = (device.default_view(), full_size(device));
    let is_nvidia = device.platform().is_some_and(|name| name.contains("CUDA"));
    let cuda = if is_nvidia {
        Program::compile(include_str!("chains.cu"))?
    } else {
        None
    };
    let cuda = cuda
        .map(|program| program.run([len.to_string()]))
        .transpose()?;
    let [cuda_in_place, cuda_apart] = [0, 1].map(|k| cuda.as_ref().map(|times| times[k]));

    header(&[
        &format!("Five launches of {}", size_name(len)),
        "amp",
        "CUDA",
        "Speed",
    ]);
    let data = random(len, 1, fastrand::Rng::f32);
    let expected = |i: usize| link::<4>(link::<3>(link::<2>(link::<1>(link::<0>(data[i])))));
    let array = || Array::from_slice_on(&on, len, &data);
    let (x, mut y) = (array()?, array()?);

    let all = |y: &mut Array<f32>| {
        [
            in_place::<0>,
            in_place::<1>,
            in_place::<2>,
            in_place::<3>,
            in_place::<4>,
        ]
        .iter()
        .try_for_each(|link| link(y))
    };
    compare("in place", time(&on, || all(&mut y))?, cuda_in_place);
    amp::copy(&x, &mut y).and_then(|()| all(&mut y))?;
    check("in place", &y.to_vec()?, expected)?;

    let ours = time(&on, || {
        into::<4>(&new::<3>(&new::<2>(&new::<1>(&new::<0>(&x)?)?)?)?, &mut y)
    })?;
    compare("through temporaries that are dropped", ours, cuda_apart);
    check("temporaries", &y.to_vec()?, expected)?;

    let [mut a, mut b, mut c, mut d] = [
        x.try_clone()?,
        x.try_clone()?,
        x.try_clone()?,
        x.try_clone()?,
    ];
    let ours = time(&on, || {
        into::<0>(&x, &mut a)
            .and(into::<1>(&a, &mut b))
            .and(into::<2>(&b, &mut c))?;
        into::<3>(&c, &mut d).and(into::<4>(&d, &mut y))
    })?;
    compare("through arrays that are kept", ours, cuda_apart);
    check("arrays", &y.to_vec()?, expected)?;
    tiny(&on, is_nvidia)
}

fn tiny(on: &AcceleratorView, is_nvidia: bool) -> Result {
    let torch = is_nvidia
        .then(|| crate::cuda::python(include_str!("chains.py"), &[])?.pop())
        .flatten();
    let (x, mut y, mut count) = (
        Array::from_slice_on(on, 256, &[1.0_f32; 256])?,
        Array::<f32>::zeros_on(on, 256)?,
        0,
    );
    let [ours] = race([&mut |times| {
        count += times * TINY_LAUNCHES;
        repeat(times * TINY_LAUNCHES, || {
            parallel_for_each!(y.extent(), |i| y[i] += x[i])
        })?;
        Ok(on.wait()?)
    }])?;
    header(&["Launches of 256 items", "amp", "PyTorch", "Speed"]);
    compare(&TINY_LAUNCHES.to_string(), ours, torch);
    check("sums", &y.to_vec()?, |_| count as f32)
}
