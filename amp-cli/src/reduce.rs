//! `cargo amp reduce`

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use amp_compiler::{locations, shrink};
use amp_runtime::build::{Ending, Failure, try_build};
use anyhow::{Context, Result};

use crate::reports::{Rebuild, job_for, printable, save, spinner};

/// Whether two builds failed for what looks like one reason.
fn is_same(a: &Failure, b: &Failure) -> bool {
    match (&a.ending, &b.ending) {
        (Ending::Timeout(_), Ending::Timeout(_)) => true,
        _ => a.ending == b.ending && gist(a) == gist(b),
    }
}

/// The first words of the compiler's first complaint, less the numbers and paths that shrinking changes.
fn gist(failure: &Failure) -> Vec<&str> {
    let is_stable = |word: &&str| !word.contains(|c: char| c.is_ascii_digit() || "/\\".contains(c));
    failure
        .complaint()
        .unwrap_or_default()
        .split_whitespace()
        .filter(is_stable)
        .take(4)
        .collect()
}

pub fn run(rebuild: &Rebuild, output: &Path, out: &mut impl Write) -> Result<()> {
    let (mut report, accelerator) = rebuild.open()?;
    let progress = spinner("building the kernel as it is".into())?;
    report.job = job_for(&report.kernel, &report)?;
    let original = try_build(accelerator, &report.job)?.with_context(|| {
        format!("the kernel builds on {accelerator}, so there is nothing to reduce")
    })?;
    report.set_outcome(accelerator, original.clone());
    save(&report, output)?;

    let (at_first, mut builds) = (locations(&report.kernel).len(), 1);
    // Cuts that have failed are tried again only after all the others, until none is left.
    let (mut skipped, mut has_shrunk) = (0, false);
    loop {
        let mut smaller = None;
        for kernel in shrink(&report.kernel).skip(skipped) {
            let job = job_for(&kernel, &report)?;
            let failure = match job == report.job {
                true => Some(report.failure.clone()),
                false => try_build(accelerator, &job).inspect(|_| builds += 1)?,
            };
            progress.set_message(format!(
                "{} of {at_first} statements left after {builds} builds",
                locations(&report.kernel).len()
            ));
            if let Some(failure) = failure.filter(|failure| is_same(&original, failure)) {
                smaller = Some((kernel, job, failure));
                break;
            }
            skipped += 1;
        }
        match smaller {
            Some(smaller) => {
                (report.kernel, report.job, report.failure) = smaller;
                has_shrunk = true;
                // Saved at each step, so that stopping early loses nothing.
                save(&report, output)?;
                if !io::stderr().is_terminal() {
                    eprintln!("{} statements left", locations(&report.kernel).len());
                }
            }
            None if has_shrunk => (skipped, has_shrunk) = (0, false),
            None => break,
        }
    }
    progress.finish_and_clear();

    let left = locations(&report.kernel);
    writeln!(
        out,
        "With {} of {at_first} statements left after {builds} builds, {}.",
        left.len(),
        report.failure.ending
    )?;
    let lines: BTreeSet<_> = left
        .iter()
        .map(|location| (&location.file, location.line))
        .collect();
    match lines.is_empty() {
        true => writeln!(
            out,
            "No Rust line is needed for that: the driver fails even on an empty kernel."
        )?,
        false => writeln!(out, "These Rust lines remain:")?,
    }
    for (file, line) in lines {
        writeln!(out, "  {}:{line}", printable(file))?;
    }
    Ok(writeln!(out, "Wrote {}.", output.display())?)
}
