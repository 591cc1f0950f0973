//! The time from starting a process to its first result, against a raw OpenCL program.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs, thread};

use amp::prelude::*;
use ocl::enums::{ProgramInfo, ProgramInfoResult};

use crate::Result;
use crate::measure::{header, median, seconds, time_name};
use crate::raw::Raw;

/// The first argument of a process that is being timed.
pub const CHILD: &str = "--first-result";

/// To be read before devices are listed: the Khronos loader cuts `OCL_ICD_FILENAMES` short.
pub static FIRST_ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| env::vars_os().collect());

const LEN: usize = 1024;
const ROUNDS: usize = 9;
const PROGRAMS: [&str; 3] = ["raw", "`Vec`s", "`Array`s"];
/// Lets the driver clean up after one process before the next starts.
const PAUSE: Duration = Duration::from_millis(150);

pub fn run(device: Accelerator) -> Result {
    let mut samples = [const { [Vec::new(), Vec::new()] }; PROGRAMS.len()];
    for _ in 0..ROUNDS {
        for (program, cold_then_warm) in PROGRAMS.into_iter().zip(&mut samples) {
            let caches = tempfile::tempdir()?;
            for samples in cold_then_warm {
                samples.push(time_child(program, device, caches.path())?);
            }
        }
    }
    let times = samples.map(|samples| samples.map(median));
    header(&["First result", "amp", "Raw OpenCL", "Cost"]);
    for (k, cache) in ["cold", "warm"].into_iter().enumerate() {
        for (program, ours) in PROGRAMS.iter().zip(times).skip(1) {
            let (ours, raw) = (ours[k], times[0][k]);
            println!(
                "| {program}, {cache} cache | {} | {} | {:.2}x |",
                time_name(ours),
                time_name(raw),
                ours / raw
            );
        }
    }
    Ok(())
}

/// The drivers' own caches are in `caches` too, so cold is cold for everyone.
fn time_child(program: &str, device: Accelerator, caches: &Path) -> Result<f64> {
    let mut command = Command::new(env::current_exe()?);
    command
        .args([CHILD, program, &device.device_path()])
        .arg(caches.join("raw-binary"))
        .stdout(Stdio::piped());
    command.envs(FIRST_ENVIRONMENT.iter().cloned());
    if device != Accelerator::default()? {
        command.env("AMP_ACCELERATOR", device.device_path());
    }
    for variable in ["AMP_CACHE_DIR", "CUDA_CACHE_PATH", "POCL_CACHE_DIR"] {
        command.env(variable, caches.join(variable));
    }
    let (mut child, mut result) = (None, String::new());
    let time = seconds(|| {
        let output = child
            .insert(command.spawn()?)
            .stdout
            .take()
            .ok_or("no pipe")?;
        Ok(BufReader::new(output).read_line(&mut result).map(drop)?)
    })?;
    let ended_well = child.ok_or("no child")?.wait()?.success();
    thread::sleep(PAUSE);
    match result.trim().parse() {
        Ok(3.5_f32) if ended_well => Ok(time),
        _ => Err(format!("the {program} program gave {result:?}").into()),
    }
}

pub fn child(arguments: &[String]) -> Result {
    let [program, device, binary_path] = arguments else {
        return Err("three arguments are needed".into());
    };
    let (a, x, mut y) = (1.5, vec![1.0_f32; LEN], vec![2.0_f32; LEN]);
    match PROGRAMS.iter().position(|name| name == program) {
        Some(0) => return raw_child(device, binary_path, a, &x, &mut y),
        Some(1) => parallel_for_each!(y.len(), |i| y[i] += a * x[i])?,
        _ => {
            let (x, mut sums) = (Array::from_slice(LEN, &x)?, Array::from_slice(LEN, &y)?);
            parallel_for_each!(LEN, |i| sums[i] += a * x[i])?;
            y = sums.to_vec()?;
        }
    }
    println!("{}", y[LEN - 1]);
    Ok(())
}

fn raw_child(device: &str, binary_path: &str, a: f32, x: &[f32], y: &mut [f32]) -> Result {
    let raw = Raw::at(device)?;
    let cached = fs::read(binary_path).ok();
    let program = raw.program(cached.as_deref())?;
    let (x, sums) = (raw.buffer(x)?, raw.buffer(y)?);
    raw.enqueue(&raw.saxpy(&program, a, &x, &sums)?)?;
    sums.read(&mut *y).enq()?;
    println!("{}", y[LEN - 1]);
    if cached.is_none()
        && let ProgramInfoResult::Binaries(binaries) = program.info(ProgramInfo::Binaries)?
    {
        fs::write(binary_path, &binaries[0])?;
    }
    Ok(())
}
