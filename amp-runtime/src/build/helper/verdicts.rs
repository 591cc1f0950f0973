//! The steps that the installed drivers are known to survive, or to hang in.

use std::sync::LazyLock;
use std::time::Duration;

use parking_lot::Mutex;

use super::{Trouble, divert};
use crate::build::Step;
use crate::build::cache::Drawer;
use crate::build::failures::Failures;
use crate::settings;

/// Opening a device can take seconds, however short the limit on builds is.
const LEAST_TIME: Duration = Duration::from_secs(10);
const KEY: &[&str] = &["passed"];

struct Verdicts {
    cache: Drawer,
    passed: Mutex<Vec<Step>>,
    failures: Failures,
}

static VERDICTS: LazyLock<Verdicts> = LazyLock::new(|| {
    let cache = Drawer::of_installed_drivers();
    let passed = cache
        .get(KEY)
        .and_then(|entry| serde_json::from_slice(&entry).ok());
    Verdicts {
        cache,
        passed: Mutex::new(passed.unwrap_or_default()),
        failures: Failures::default(),
    }
});

/// In a program that can have no helper, every step passes untried.
pub(in crate::build) fn has_passed(step: &Step) -> bool {
    divert::obstacle().is_some() || VERDICTS.passed.lock().contains(step)
}

/// Runs `attempt` with its time limit, unless `step` is known to fail, and notes how it ends.
pub(super) fn judge(
    step: &Step,
    attempt: impl FnOnce(Duration) -> Result<(), Trouble>,
) -> Result<(), Trouble> {
    let Verdicts {
        cache,
        passed,
        failures,
    } = &*VERDICTS;
    // A bad setting is reported by the first build.
    let limit = settings::build_timeout()
        .unwrap_or_default()
        .max(LEAST_TIME);
    let name = format!("{step:?}");
    if let Some(failure) = failures.recall(cache, &[&name], limit) {
        return Err(Trouble::Failed(failure));
    }
    let outcome = attempt(limit);
    let mut passed = passed.lock();
    match &outcome {
        Ok(()) | Err(Trouble::Declined(_)) if !passed.contains(step) => passed.push(step.clone()),
        Err(Trouble::Failed(failure)) => {
            failures.note(cache, &[&name], limit, failure);
            passed.retain(|earlier| earlier != step);
        }
        _ => return outcome,
    }
    if let Ok(entry) = serde_json::to_vec(&*passed) {
        cache.put(KEY, &entry);
    }
    outcome
}
