//! Many threads mixing everything. `AMP_SOAK_SECONDS=600` makes it long enough to show a leak.

use std::thread;
use std::time::{Duration, Instant};

use amp::prelude::*;
use amp::{ErrorKind, Result};
use fastrand::Rng;

use crate::{cases, ramp};

cases![sixteen_threads_mix_launches_copies_drops_and_failures];

const THREADS: u64 = 16;
/// What the pools may still gain once they are warm.
const MOST_GROWTH_KIB: u64 = 64 << 10;

/// One random operation on `array`, and the same on `model`.
fn step(
    on: &AcceleratorView,
    rng: &mut Rng,
    array: &mut Array<u32>,
    model: &mut Vec<u32>,
) -> Result<()> {
    let (len, x) = (model.len(), rng.u32(..));
    match rng.u8(..7) {
        0 => {
            *model = ramp(1 << rng.u8(..16));
            model.truncate(rng.usize(1..=model.len()));
            *array = Array::from_slice_on(on, model.len(), model)?;
        }
        1 | 2 => {
            parallel_for_each!(len, |i| array[i] = array[i].wrapping_mul(3) ^ x)?;
            model.iter_mut().for_each(|y| *y = y.wrapping_mul(3) ^ x);
        }
        3 => {
            let (start, mut copy) = (
                rng.usize(..len),
                Array::zeros_on(&on.accelerator().create_view(), len)?,
            );
            drop(amp::copy_async(&*array, &mut copy)?);
            let mut tail = vec![0; len - start];
            amp::copy(&copy.section(start, len - start)?, &mut tail)?;
            assert!(tail == model[start..]);
        }
        4 => {
            let error = parallel_for_each!(len, |i| array[i + 1] = x).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::OutOfBounds);
            array.copy_from_slice(model)?;
        }
        5 => {
            let mut view = ArrayViewMut::new(len, model)?;
            parallel_for_each!(on, len, |i| (view[i], array[i]) =
                (view[i] / 2, array[i] / 2))?;
        }
        _ => assert_eq!(amp::algorithms::max(&*array)?, model.iter().max().copied()),
    }
    Ok(())
}

fn resident_kib() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))?;
    line.trim().trim_end_matches(" kB").parse().ok()
}

fn mix(on: &AcceleratorView, time: Duration, first_seed: u64) -> Result<()> {
    let end = Instant::now() + time;
    let work = |seed: u64| {
        // Half of the threads share a queue.
        let on = if seed.is_multiple_of(2) {
            on.clone()
        } else {
            on.accelerator().create_view()
        };
        let (mut rng, mut array, mut model) =
            (Rng::with_seed(seed), Array::zeros_on(&on, 9)?, vec![0; 9]);
        loop {
            (0..10).try_for_each(|_| step(&on, &mut rng, &mut array, &mut model))?;
            assert!(array.to_vec()? == model);
            if Instant::now() > end {
                return Ok(());
            }
        }
    };
    thread::scope(|scope| {
        let threads = Vec::from_iter(
            (first_seed..first_seed + THREADS).map(|seed| scope.spawn(move || work(seed))),
        );
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap())
    })
}

fn sixteen_threads_mix_launches_copies_drops_and_failures(on: &AcceleratorView) -> Result<()> {
    let Ok(seconds) = std::env::var("AMP_SOAK_SECONDS") else {
        return mix(on, Duration::from_millis(500), 0);
    };
    let quarter = Duration::from_secs(seconds.parse().unwrap()) / 4;
    let sizes = (0..4).map(|k| mix(on, quarter, k * THREADS).map(|()| resident_kib().unwrap()));
    let sizes = sizes.collect::<Result<Vec<_>>>()?;
    println!("resident KiB after each quarter: {sizes:?}");
    assert!(sizes[3] <= sizes[1] + MOST_GROWTH_KIB);
    Ok(())
}
