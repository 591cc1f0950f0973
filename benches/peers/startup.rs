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
use crate::measure::{header, median, seconds, size_name, time_name};
use crate::raw::Raw;

/// The first argument of a process that is being timed.
pub const CHILD: &str = "--first-result";

/// To be read before devices are listed: the Khronos loader cuts `OCL_ICD_FILENAMES` short.
pub static FIRST_ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| env::vars_os().collect());

const ROUNDS: usize = 7;
const PROGRAMS: [&str; 3] = ["raw", "`Vec`s", "`Array`s"];
/// Lets the driver clean up after one process before the next starts.
const PAUSE: Duration = Duration::from_millis(150);

pub fn run(device: Accelerator) -> Result {
    header(&["First result", "amp", "Raw OpenCL", "Cost"]);
    [1 << 10, 1 << 22]
        .into_iter()
        .try_for_each(|len| compare(device, len))
}

fn compare(device: Accelerator, len: usize) -> Result {
    let mut samples = [const { [Vec::new(), Vec::new()] }; PROGRAMS.len()];
    for _ in 0..ROUNDS {
        for (program, cold_then_warm) in PROGRAMS.into_iter().zip(&mut samples) {
            let caches = tempfile::tempdir()?;
            for samples in cold_then_warm {
                samples.push(time_child(program, len, device, caches.path())?);
            }
        }
    }
    let times = samples.map(|samples| samples.map(median));
    for (k, cache) in ["cold", "warm"].into_iter().enumerate() {
        for (program, ours) in PROGRAMS.iter().zip(times).skip(1) {
            let (ours, raw) = (ours[k], times[0][k]);
            println!(
                "| {program}, {}, {cache} cache | {} | {} | {:.2}x |",
                size_name(len),
                time_name(ours),
                time_name(raw),
                ours / raw
            );
        }
    }
    Ok(())
}

/// The drivers' own caches are in `caches` too, so cold is cold for everyone.
fn time_child(program: &str, len: usize, device: Accelerator, caches: &Path) -> Result<f64> {
    let mut command = Command::new(env::current_exe()?);
    command
        .args([CHILD, program, &len.to_string(), &device.device_path()])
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
    let [program, len, device, binary_path] = arguments else {
        return Err("four arguments are needed".into());
    };
    let len = len.parse()?;
    let (a, x, mut y) = (1.5, vec![1.0_f32; len], vec![2.0_f32; len]);
    match PROGRAMS.iter().position(|name| name == program) {
        Some(0) => return raw_child(device, binary_path, a, &x, &mut y),
        Some(1) => parallel_for_each!(y.len(), |i| y[i] += a * x[i])?,
        _ => {
            let (x, mut sums) = (Array::from_slice(len, &x)?, Array::from_slice(len, &y)?);
            parallel_for_each!(len, |i| sums[i] += a * x[i])?;
            sums.copy_to_slice(&mut y)?;
        }
    }
    println!("{}", y[y.len() - 1]);
    Ok(())
}

fn raw_child(device: &str, binary_path: &str, a: f32, x: &[f32], y: &mut [f32]) -> Result {
    let raw = Raw::at(device)?;
    let cached = fs::read(binary_path).ok();
    let program = raw.program(cached.as_deref())?;
    let (x, sums) = (raw.buffer(x)?, raw.buffer(y)?);
    raw.enqueue(&raw.saxpy(&program, a, &x, &sums)?)?;
    sums.read(&mut *y).enq()?;
    println!("{}", y[y.len() - 1]);
    if cached.is_none()
        && let ProgramInfoResult::Binaries(binaries) = program.info(ProgramInfo::Binaries)?
    {
        fs::write(binary_path, &binaries[0])?;
    }
    Ok(())
}
