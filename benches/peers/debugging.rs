//! What `reference` and the profiler cost, and how true the profiler's times are.

use amp::prelude::*;
use amp::profile::{Profiler, Work};

use crate::Result;
use crate::measure::{check, full_size, header, race, repeat, seconds, size_name, time_name};

const ITEMS: usize = 1 << 20;

pub fn on_reference() -> Result {
    let (on, x) = (Accelerator::reference().default_view(), vec![1_u32; ITEMS]);
    header(&["2^20 items on `reference`", "Time"]);
    let timed = |case: &str, launch: &dyn Fn(&mut [u32]) -> amp::Result<()>, expected: u32| {
        let mut y = vec![0; ITEMS];
        let time = seconds(|| Ok(launch(&mut y)?))?;
        println!("| {case} | {} |", time_name(time));
        check(case, &y[..ITEMS / 256], |_| expected)
    };
    timed(
        "element-wise",
        &|y| parallel_for_each!(&on, ITEMS, |i| y[i] += 2 * x[i]),
        2,
    )?;
    let sums = |y: &mut [u32]| {
        parallel_for_each!(&on, Extent::new([ITEMS]).tile([256]), |t| {
            let (mut parts, own) = (t.tile_static::<u32, 1>(256), t.local[0]);
            parts[own] = x[t.global[0]];
            for level in (0..8).rev() {
                t.barrier.wait();
                if own < 1 << level {
                    parts[own] += parts[own + (1 << level)];
                }
            }
            if own == 0 {
                y[t.tile[0]] = parts[0];
            }
        })
    };
    timed("sums of tiles, with eight barriers", &sums, 256)
}

pub fn run(device: Accelerator) -> Result {
    let on = device.default_view();
    header(&[
        "Saxpy, queued",
        "Each launch",
        "The same, with a profiler",
        "The profiler's time for the kernel",
    ]);
    for len in [256, full_size(device) / 16, full_size(device)] {
        let x = Array::from_slice_on(&on, len, &vec![1.0_f32; len])?;
        let mut y = Array::<f32>::zeros_on(&on, len)?;
        // A flush keeps launches from being fused.
        let mut launches = |times| -> Result {
            repeat(times, || {
                parallel_for_each!(len, |i| y[i] += 2.0 * x[i]).and(on.flush())
            })?;
            Ok(on.wait()?)
        };
        let [plain] = race([&mut launches])?;
        let profiler = Profiler::start();
        let [profiled] = race([&mut launches])?;
        let profile = profiler.finish();
        let kernel = profile.rows().iter().find(|row| row.work == Work::Kernel);
        let kernel = kernel.ok_or("the profile has no kernel")?;
        let [plain, profiled, reported] = [
            plain,
            profiled,
            kernel.time.as_secs_f64() / kernel.count as f64,
        ]
        .map(time_name);
        println!("| {} | {plain} | {profiled} | {reported} |", size_name(len));
    }
    Ok(())
}
