//! Races, the `reference` accelerator, the debugger and the profiler.
#![expect(
    clippy::useless_vec,
    reason = "the analysis can see into a small array, and not into a `Vec`"
)]

#[path = "../conformance/accelerators.rs"]
#[allow(dead_code, reason = "shared with other tests")]
mod accelerators;
mod discards;
mod ordering;
mod profile;
mod races;
mod refusals;

use amp::{Accelerator, AcceleratorView, Error, ErrorKind};

fn reference() -> AcceleratorView {
    Accelerator::reference().default_view()
}

/// The error's text, without the columns, and with lines counted from `first_line`.
fn text_from(first_line: u32, error: &Error) -> String {
    let text = error.to_string();
    let mut pieces = text.split("tests/debugging/");
    let start = pieces.next().unwrap().to_owned();
    pieces.fold(start, |text, piece| {
        let [_, line, rest] = piece.splitn(3, ':').collect::<Vec<_>>()[..] else {
            panic!("no location starts {piece:?}");
        };
        let line = line.parse::<u32>().unwrap() - first_line;
        let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        format!("{text}line +{line}{rest}")
    })
}

/// Checks that the launch failed with `kind`, and that its error has each of `parts`.
#[track_caller]
fn assert_reports(outcome: amp::Result<()>, kind: ErrorKind, first_line: u32, parts: &[&str]) {
    let error = outcome.expect_err("the mistake went unnoticed");
    let text = text_from(first_line, &error);
    assert_eq!(error.kind(), kind, "{text}");
    for part in parts {
        assert!(text.contains(part), "no {part:?} in\n{text}");
    }
}

/// Checks that `reference` met a race as the kernel ran.
#[track_caller]
fn assert_race(outcome: amp::Result<()>, first_line: u32, parts: &[&str]) {
    let parts = [parts, &["stage: running the kernel"]].concat();
    assert_reports(outcome, ErrorKind::DataRace, first_line, &parts);
}
