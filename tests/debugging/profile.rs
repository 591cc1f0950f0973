//! What the profiler records. Other tests run meanwhile, so each looks only at its own lines.

use std::ops::Range;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use amp::Result;
use amp::prelude::*;
use amp::profile::{Profile, Profiler, Row, Work};
use serde_json::Value;

use crate::accelerators::{ENVIRONMENT, views};

fn devices() -> impl Iterator<Item = &'static AcceleratorView> {
    (views().iter()).filter(|view| view.accelerator().platform().is_some())
}

/// The rows of a profile that some lines of this file caused.
struct Part(Profile, Range<u32>);

impl Part {
    /// Profiles `work`, which gives its last line.
    #[track_caller]
    fn of(work: impl FnOnce() -> Result<u32>) -> Self {
        let (first, profiler) = (std::panic::Location::caller().line(), Profiler::start());
        let last = work().unwrap();
        Self(profiler.finish(), first..last)
    }

    fn rows(&self, work: Work) -> Vec<&Row> {
        let is_own = |at: &amp::Location| &*at.file == file!() && self.1.contains(&at.line);
        let rows = self.0.rows().iter();
        rows.filter(|row| row.work == work && row.locations.iter().any(is_own))
            .collect()
    }

    /// The name, the line within the part, the count and the bytes of each row.
    fn totals(&self, work: Work) -> Vec<(&str, u32, u64, u64)> {
        let rows = self.rows(work).into_iter();
        let line = |row: &Row| row.locations[0].line - self.1.start;
        rows.map(|row| (&row.name[..], line(row), row.count, row.bytes))
            .collect()
    }

    fn hints(&self) -> Vec<String> {
        let mut hints = self.0.hints();
        let is_at = |hint: &str, line| hint.contains(&format!("{}:{line} ", file!()));
        hints.retain(|hint| self.1.clone().any(|line| is_at(hint, line)));
        hints
    }

    #[track_caller]
    fn assert_hint(&self, parts: &[&str]) {
        let hints = self.hints();
        let has_all = |hint: &String| parts.iter().all(|part| hint.contains(part));
        assert!(hints.iter().any(has_all), "{hints:#?}");
    }
}

#[test]
fn kernels_are_counted_and_timed_on_every_accelerator() -> Result<()> {
    for on in views() {
        let (x, mut y) = (Array::<f32>::zeros_on(on, 50)?, Array::zeros_on(on, 50)?);
        let part = Part::of(|| {
            (0..70).try_for_each(|_| parallel_for_each!(40, |i| y[i] = x[i] + 1.0))?;
            Ok(line!())
        });
        let name = "debugging::profile::kernels_are_counted_and_timed_on_every_accelerator";
        assert_eq!(part.totals(Work::Kernel), [(name, 1, 70, 70 * 40 * 8)]);
        let row = part.rows(Work::Kernel)[0];
        assert_eq!(row.accelerator, on.accelerator().to_string());
        assert!(row.time > Duration::ZERO && row.time < part.0.elapsed());
        assert_eq!(row.bandwidth(), Some(22400.0 / row.time.as_secs_f64()));
        assert_eq!((y[39], y[40]), (1.0, 0.0));
        assert_eq!(part.hints(), [""; 0]);
    }
    Ok(())
}

#[test]
fn each_transfer_has_its_cause() {
    for on in devices() {
        let (mut data, mut opened) = (vec![1_u32; 10], Array::<u32>::zeros_on(on, 1).unwrap());
        parallel_for_each!(1, |i| opened[i] = 1).unwrap();
        let part = Part::of(|| {
            let mut array = Array::from_slice_on(on, 20, &[2_u32; 20])?;
            let mut view = ArrayViewMut::new(10, &mut data)?;
            parallel_for_each!(10, |i| (view[i], array[i]) = (array[i], view[i]))?;
            let copy = array.try_clone()?;
            assert_eq!(copy.to_vec()?[9..11], [1, 2]);
            assert_eq!(array[0], 1);
            Ok(line!())
        });
        let uploads = [("from_slice()", 1, 1, 80), ("view", 3, 1, 40)];
        assert_eq!(part.totals(Work::Upload), uploads);
        assert_eq!(part.totals(Work::Copy), [("copy()", 4, 1, 80)]);
        let downloads = [
            ("to_vec()", 5, 1, 80),
            ("(indexing)", 6, 1, 80),
            ("(dropping the view)", 2, 1, 40),
        ];
        assert_eq!(part.totals(Work::Download), downloads);
        assert_eq!(data, [2; 10]);
    }
}

#[test]
fn a_vec_that_goes_up_unchanged_in_every_turn_is_pointed_out() {
    for on in devices() {
        // No device uses an enum in place.
        let [fixed, mut changing, mut state] = [(); 3].map(|()| vec![(0_u32, Some(1_u8)); 50]);
        let part = Part::of(|| {
            for turn in 0..6 {
                changing.fill((1000 + turn, None));
                parallel_for_each!(on, 50, |i| state[i].0 += fixed[i].0 + changing[i].0)?;
            }
            Ok(line!())
        });
        part.assert_hint(&["`fixed`", "uploaded 6 times", "`ArrayView`"]);
        part.assert_hint(&["`state`", "uploaded 6 times"]);
        assert_eq!(part.hints().len(), 2);
    }
}

#[test]
fn padding_does_not_hide_an_unchanged_vec() {
    for on in devices().filter(|on| !on.accelerator().supports_cpu_shared_memory()) {
        let (padded, mut sums) = (Vec::from_iter((0..50).map(|k| (k as u8, k))), [0_u32; 50]);
        let part = Part::of(|| {
            for _ in 0..6 {
                parallel_for_each!(on, 50, |i| sums[i] = padded[i].1)?;
            }
            Ok(line!())
        });
        part.assert_hint(&["`padded`", "uploaded 6 times"]);
    }
}

#[test]
fn reading_back_in_every_turn_is_pointed_out() -> Result<()> {
    for on in devices() {
        let mut large = Array::<u64>::zeros_on(on, 10_000)?;
        let part = Part::of(|| {
            for turn in 0..100 {
                parallel_for_each!(1, |i| large[i] = turn)?;
                assert_eq!(large.section([0], [1])?.to_vec()?, [turn]);
            }
            for turn in 0..3 {
                parallel_for_each!(large.len(), |i| large[i] = turn)?;
                assert_eq!(large[0], turn);
            }
            Ok(line!())
        });
        part.assert_hint(&["100 downloads of 8 B", "after the loop"]);
        part.assert_hint(&["downloaded 80.0 kB each of 3 times", "`section`"]);
    }
    Ok(())
}

#[test]
fn a_long_kernel_on_one_thread_is_pointed_out() {
    let (order, mut y) = (Vec::from_iter(0..1 << 20), vec![0.0; 1 << 20]);
    let on = Accelerator::host().default_view();
    let part = Part::of(|| {
        let start = std::time::Instant::now();
        for turn in 0.. {
            parallel_for_each!(&on, y.len(), |i| y[order[i]] = (i as f64).sin())?;
            if turn > 1 && start.elapsed() > Duration::from_millis(100) {
                break;
            }
        }
        Ok(line!())
    });
    part.assert_hint(&["on one thread", "`amp::explain`"]);
}

/// More than the tuner takes to try every variant, which it does not fuse.
const TURNS: usize = 100;

#[test]
#[ignore = "the next test runs it in a process of its own"]
fn a_program_that_leaves_a_chain_queued() -> Result<()> {
    let (mut x, mut y) = (Array::<f32>::zeros(64)?, Array::<f32>::zeros(64)?);
    for _ in 0..TURNS {
        parallel_for_each!(64, |i| x[i] = 2.0)?;
        parallel_for_each!(64, |i| y[i] = x[i] * 3.0)?;
    }
    // Dropping them would wait.
    std::mem::forget((x, y));
    Ok(())
}

#[test]
fn the_variable_gives_a_table_and_a_trace_at_exit() {
    let folder = tempfile::tempdir().unwrap();
    let run = |on: &AcceleratorView, setting: &str| {
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["--ignored", "a_program_that_leaves", "--nocapture"])
            .current_dir(&folder)
            .envs(ENVIRONMENT.iter().cloned())
            .env("AMP_ACCELERATOR", on.accelerator().device_path())
            .env("AMP_CACHE_DIR", folder.path().join("cache"))
            .envs([("AMP_TUNING", "eager"), ("AMP_PROFILE", setting)])
            .output()
            .unwrap();
        let text = String::from_utf8(output.stderr).unwrap();
        (output.status.success(), text)
    };
    let rows = |table: &str, work: &str| {
        let lines = table.lines().map(str::trim_start);
        Vec::from_iter(
            lines
                .filter(|line| line.starts_with(work))
                .map(String::from),
        )
    };
    for on in devices() {
        let (is_ok, cold) = run(on, "1");
        assert!(is_ok && !rows(&cold, "build").is_empty(), "{cold}");
        assert!(rows(&cold, "cache hit").is_empty(), "{cold}");
        let (is_ok, warm) = run(on, "trace.json");
        assert!(is_ok && !rows(&warm, "cache hit").is_empty(), "{warm}");
        assert_eq!(rows(&warm, "launch").len(), 2, "{warm}");
        assert_eq!(rows(&warm, "peak"), ["peak memory on devices: 512 B"]);
        let (mut fused, mut alone) = (0, 0);
        for row in rows(&warm, "kernel") {
            match row.split_whitespace().collect::<Vec<_>>()[3..] {
                ["+", _, count, ..] => fused += count.parse::<usize>().unwrap(),
                ref cells => alone += cells[0].parse::<usize>().unwrap(),
            }
        }
        assert!(fused > 0 && 2 * fused + alone == 2 * TURNS, "{warm}");

        let text = std::fs::read_to_string(folder.path().join("trace.json")).unwrap();
        let trace: Value = serde_json::from_str(&text).unwrap();
        let events = trace["traceEvents"].as_array().unwrap();
        let of_kind = |kind| events.iter().filter(move |event| event["cat"] == kind);
        let span = |event: &Value| ["ts", "dur"].map(|key| event[key].as_f64().unwrap());
        let kernels = Vec::from_iter(of_kind("kernel").map(span));
        assert_eq!(kernels.len(), fused + alone);
        assert_eq!(of_kind("launch").count(), 2 * TURNS);
        assert!(kernels.is_sorted_by(|a, b| a[0] + a[1] <= b[0] + 1e-3));
    }
    let host = Accelerator::host().default_view();
    assert_eq!(run(&host, "0"), (true, String::new()));
    for (setting, problem) in [("yes", "not 0, 1 or"), ("no/t.json", "cannot be written")] {
        let (is_ok, text) = run(&host, setting);
        assert!(!is_ok && text.contains(problem), "{text}");
    }
}

/// Notes the name and the fields of each span.
struct Spans(Arc<Mutex<Vec<String>>>);

impl tracing::Subscriber for Spans {
    fn enabled(&self, _: &tracing::Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, span: &tracing::span::Attributes<'_>) -> tracing::Id {
        let text = format!("{} {}", span.metadata().name(), span.values());
        self.0.lock().unwrap().push(text);
        tracing::Id::from_u64(1)
    }

    fn record(&self, _: &tracing::Id, _: &tracing::span::Record<'_>) {}
    fn record_follows_from(&self, _: &tracing::Id, _: &tracing::Id) {}
    fn event(&self, _: &tracing::Event<'_>) {}
    fn enter(&self, _: &tracing::Id) {}
    fn exit(&self, _: &tracing::Id) {}
}

#[test]
fn launches_builds_and_transfers_are_spans() {
    // With only one subscriber, `tracing` lets a thread that has none disable a span for all.
    let _second = tracing::Dispatch::new(Spans(Arc::default()));
    for on in devices() {
        let (spans, mut flags) = (Arc::default(), vec![false; 12]);
        tracing::subscriber::with_default(Spans(Arc::clone(&spans)), || {
            parallel_for_each!(on, 12, |i| flags[i] = !flags[i]).unwrap();
        });
        let spans = spans.lock().unwrap();
        let expected = [
            ("launch", "items: 12"),
            ("build", file!()),
            ("transfer", "direction: upload, bytes: 12"),
            ("transfer", "direction: download, bytes: 12"),
        ];
        assert_eq!(spans.len(), expected.len(), "{spans:#?}");
        for (span, (name, part)) in spans.iter().zip(expected) {
            assert!(span.starts_with(name) && span.contains(part), "{spans:#?}");
        }
    }
}
