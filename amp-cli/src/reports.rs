//! Reading and writing reports: `cargo amp replay` and `cargo amp anonymise`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use amp::Accelerator;
use amp_compiler::ir::Kernel;
use amp_runtime::build::{BuildReport, Ending, Failure, Job, try_build};
use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Deserialize;

use crate::Verdict;

/// A report, and where to build its kernel.
#[derive(clap::Args)]
pub struct Rebuild {
    /// The report that an error named
    pub report: PathBuf,
    /// The path of a device, or part of its name [default: the device in the report]
    #[arg(short, long)]
    accelerator: Option<String>,
    /// The seconds that one build may take [default: as long as the build that hung, or else as
    /// AMP_BUILD_TIMEOUT says]
    #[arg(short, long, value_name = "SECONDS")]
    timeout: Option<f64>,
}

impl Rebuild {
    /// Reads the report, sets the time limit and finds the device.
    pub fn open(&self) -> Result<(BuildReport, Accelerator)> {
        let report = load(&self.report)?;
        match (self.timeout, &report.failure.ending) {
            (Some(seconds), _) => amp::set_build_timeout(
                Duration::try_from_secs_f64(seconds).context("invalid --timeout")?,
            )?,
            (None, Ending::Timeout(limit)) => amp::set_build_timeout(*limit)?,
            (None, _) => {}
        }
        let accelerator = match &self.accelerator {
            Some(choice) => Accelerator::find(choice)?,
            None => (Accelerator::all()
                .into_iter()
                .find(|found| found.description() == report.device))
            .with_context(|| {
                format!(
                    "the report is from {:?}, which is not here; choose another with --accelerator",
                    report.device
                )
            })?,
        };
        Ok((report, accelerator))
    }
}

pub fn load(path: &Path) -> Result<BuildReport> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let read = || -> Result<BuildReport> {
        let text = fs::read(path)?;
        let (Header { format }, ours) = (serde_json::from_slice(&text)?, BuildReport::FORMAT);
        ensure!(
            format == ours,
            "it has format {format} and this tool reads format {ours}; install the amp-cli that matches its amp-rs"
        );
        // Each level of a kernel's nesting is several of JSON's, and deep kernels are the point.
        let mut reader = serde_json::Deserializer::from_slice(&text);
        reader.disable_recursion_limit();
        Ok(BuildReport::deserialize(serde_stacker::Deserializer::new(
            &mut reader,
        ))?)
    };
    read().with_context(|| format!("cannot read the report {}", path.display()))
}

pub fn save(report: &BuildReport, path: &Path) -> Result<()> {
    fs::write(path, serde_json::to_vec(report)?)
        .with_context(|| format!("cannot write {}", path.display()))
}

/// What a driver would be given for `kernel`, in the place of the report's own.
pub fn job_for(kernel: &Kernel, report: &BuildReport) -> Result<Job> {
    let program = amp_compiler::write_opencl(kernel, &report.target)?;
    Ok(Job::new(&program, report.job.group_size))
}

/// Shown on standard error, if that is a terminal.
pub fn spinner(message: String) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} [{elapsed}] {msg}")?;
    let spinner = ProgressBar::new_spinner()
        .with_style(style)
        .with_message(message);
    spinner.enable_steady_tick(Duration::from_millis(100));
    Ok(spinner)
}

/// Text from a file or a driver, with nothing that would steer a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{fffd}")
}

pub fn replay(rebuild: &Rebuild, out: &mut impl Write) -> Result<Verdict> {
    let (report, accelerator) = rebuild.open()?;
    let BuildReport {
        kernel,
        device,
        driver_version,
        failure,
        ..
    } = &report;
    let summary = format!(
        "`{}` at {}\nthen, on {device} (driver {driver_version}): {}",
        kernel.name, kernel.location, failure.ending
    );
    writeln!(out, "{}", printable(&summary))?;
    let spinner = spinner("building".into())?;
    let outcome = try_build(accelerator, &report.job);
    spinner.finish_and_clear();
    let Some(Failure { ending, output }) = outcome? else {
        writeln!(out, "now, on {accelerator}: it builds")?;
        return Ok(Verdict::Good);
    };
    writeln!(
        out,
        "now, on {accelerator}: {ending}\n{}",
        printable(&output)
    )?;
    Ok(Verdict::Bad)
}

pub fn anonymise(path: &Path, output: &Path, out: &mut impl Write) -> Result<()> {
    let mut report = load(path)?;
    report.kernel = amp_compiler::anonymise(&report.kernel);
    report.job = job_for(&report.kernel, &report)?;
    // A compiler's output quotes names and paths in ways that cannot be foreseen.
    report.failure.output.clear();
    save(&report, output)?;
    writeln!(
        out,
        "Wrote {}, without names, paths, messages or the driver's output.",
        output.display()
    )?;
    Ok(writeln!(
        out,
        "The kernel's operations and constants remain: `cargo amp source` shows them, and `cargo amp reduce` leaves fewer."
    )?)
}
