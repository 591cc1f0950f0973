//! The classic ways to waste time, and their cures.

use std::time::Duration;

use super::table::size;
use super::{Row, Waste, Work};

/// Doing something fewer times than this is no habit.
const LEAST_REPEATS: u64 = 3;
const MANY: u64 = 100;
/// A smaller transfer takes as long as one of this size.
const SMALL_BYTES: u64 = 64 << 10;
/// About what waiting for a device costs, several times over.
const SHORT_KERNEL: Duration = Duration::from_micros(50);
const LONG_ON_ONE_THREAD: Duration = Duration::from_millis(10);

pub(super) fn about(row: &Row) -> Option<String> {
    let Row {
        name, count, time, ..
    } = row;
    let (place, mean_bytes) = (row.place(), row.bytes / row.count.max(1));
    let habit = row.waste.filter(|&(_, times)| 2 * times >= *count);
    let (problem, cure) = match habit {
        Some((Waste::SameData, times)) if times >= LEAST_REPEATS => (
            format!(
                "`{name}` at {place} was uploaded {count} times in {time:.1?}, and {times} times the device seems to have had that data before"
            ),
            "make an `ArrayView`, `ArrayViewMut` or `Array` of it once, outside the loop, and capture that",
        ),
        Some((Waste::ForOneElement, times))
            if times >= LEAST_REPEATS && mean_bytes >= SMALL_BYTES =>
        {
            (
                format!(
                    "indexing at {place} downloaded {} each of {count} times",
                    size(mean_bytes as f64)
                ),
                "index a `section` that has only what the host needs",
            )
        }
        Some((Waste::WaitsForCheck, times)) if times >= MANY && row.mean_time() < SHORT_KERNEL => (
            format!(
                "the short kernel at {place} was waited for {times} times, because it can fail"
            ),
            "`amp::explain` names the check; with `min`, `%` or wrapping arithmetic there, the launch is only queued",
        ),
        Some((Waste::OneThread, _)) if *time >= LONG_ON_ONE_THREAD => (
            format!("the kernel at {place} ran on one thread for {time:.1?}"),
            "`amp::explain` says why; let each item write elements that follow from its index",
        ),
        _ if row.work == Work::Download && *count >= MANY && mean_bytes < SMALL_BYTES => (
            format!(
                "`{name}` at {place} made {count} downloads of {}, each of which waits for the device",
                size(mean_bytes as f64)
            ),
            "keep results in an `Array` or a view, and read them after the loop or every so many turns",
        ),
        _ => return None,
    };
    Some(format!("{problem}\n  help: {cure}"))
}
