//! A loop over more data than the device can hold in one piece, against one that fits.

use amp::prelude::*;
use rayon::prelude::*;

use crate::Result;
use crate::measure::{check, header, kibibytes, median, seconds};

const TURNS: usize = 4;
/// More than 32 bits can count.
const FITTING_LEN: usize = 5_000_000_000;

pub fn run(device: Accelerator) -> Result {
    let most = device.max_allocation().ok_or("it has no limit")? as usize;
    let lens = [FITTING_LEN.min(most / 4 * 3), most + most / 16];
    let available = kibibytes("/proc/meminfo", "MemAvailable:").unwrap_or(0) << 10;
    if available < 2 * lens[1] as u64 {
        println!("\nSkipped: the host needs {} free bytes.", 2 * lens[1]);
        return Ok(());
    }
    header(&[
        "Bytes, in place",
        "Kernels in a launch",
        "Through the loop",
        "Growth of resident memory",
    ]);
    for len in lens {
        let on = device.create_view();
        let mut bytes: Vec<u8> = (0..len).into_par_iter().map(|i| i as u8).collect();
        let resident = || kibibytes("/proc/self/status", "VmRSS:").unwrap_or(0) >> 10;
        let before = resident();
        let mut launch = || {
            Ok(parallel_for_each!(&on, len, |i| {
                bytes[i] = bytes[i].wrapping_add((i >> 24) as u8 ^ (i >> 32) as u8);
            })?)
        };
        launch()?;
        let times = (1..TURNS).map(|_| seconds(&mut launch));
        let time = median(times.collect::<Result<_>>()?);
        println!(
            "| {len} | {} | {:.1} GB/s | {} MiB |",
            on.traffic().kernels / TURNS as u64,
            len as f64 / time / 1e9,
            resident().saturating_sub(before)
        );
        check("streamed bytes", &bytes, |i| {
            (i + TURNS * (i >> 24 ^ i >> 32)) as u8
        })?;
    }
    Ok(())
}
