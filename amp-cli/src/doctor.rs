//! `cargo amp doctor`

use std::env;
use std::ffi::OsStr;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use amp::Accelerator;
use amp_runtime::build::{LIBRARIES_VARIABLE, Shelf};
use anyhow::Result;
use wait_timeout::ChildExt;

use crate::{Verdict, drivers};

const TIME_LIMIT: Duration = Duration::from_secs(300);

pub fn run(out: &mut impl Write) -> Result<Verdict> {
    // Listing devices can change this: the Khronos loader cuts the text short as it reads it.
    let libraries = env::var_os(LIBRARIES_VARIABLE);
    let mut is_healthy = true;
    for accelerator in Accelerator::all() {
        writeln!(out, "{accelerator}")?;
        out.flush()?;
        is_healthy &= passes_self_test(accelerator, libraries.as_deref(), out)?;
    }
    for finding in drivers::diagnose() {
        is_healthy &= !finding.is_broken;
        let level = if finding.is_broken { "problem" } else { "note" };
        writeln!(
            out,
            "\n{level}: {}\n   help: {}",
            finding.cause, finding.cure
        )?;
    }
    if let Err(cause) = Shelf::Kernels.entries() {
        is_healthy = false;
        writeln!(
            out,
            "\nproblem: built kernels cannot be cached: {cause}\n   help: set AMP_CACHE_DIR to a folder of your own"
        )?;
    }
    match Accelerator::default() {
        Ok(default) => writeln!(out, "\nKernels run on {default} by default.")?,
        Err(error) => {
            is_healthy = false;
            writeln!(
                out,
                "\nproblem: AMP_ACCELERATOR: {}\n   help: unset it, or choose from `cargo amp devices`",
                error.message()
            )?;
        }
    }
    Ok(if is_healthy {
        Verdict::Good
    } else {
        Verdict::Bad
    })
}

/// The test has an empty cache, so that it tries the driver's compiler too.
fn passes_self_test(
    accelerator: Accelerator,
    libraries: Option<&OsStr>,
    out: &mut impl Write,
) -> Result<bool> {
    let cache = tempfile::tempdir()?;
    let mut test = Command::new(env::current_exe()?)
        .args(["self-test", &accelerator.device_path()])
        .env("AMP_CACHE_DIR", cache.path())
        .envs(libraries.map(|libraries| (LIBRARIES_VARIABLE, libraries)))
        .stdin(Stdio::null())
        .spawn()?;
    match test.wait_timeout(TIME_LIMIT)? {
        Some(status) if status.success() => return Ok(true),
        Some(status) if status.code() == Some(Verdict::Bad as i32) => {}
        Some(status) => writeln!(out, "  FAILED  the test ended with {status}")?,
        None => {
            test.kill().and_then(|()| test.wait())?;
            writeln!(out, "  FAILED  the test did not end within {TIME_LIMIT:?}")?;
        }
    }
    writeln!(
        out,
        "  help    update or reinstall its driver; AMP_ACCELERATOR chooses another accelerator meanwhile"
    )?;
    Ok(false)
}
