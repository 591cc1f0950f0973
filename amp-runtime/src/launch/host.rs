//! Runs the closure that rustc compiled.

use std::iter;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use amp_compiler::FaultKind;
use amp_core::Location;
use amp_core::domain::Chunk;
use parking_lot::Mutex;

use super::Launch;
use super::captures::{usage_of, window_of};
use super::panic::{self, Caught};
use crate::build::check_for_host;
use crate::error::Result;

/// Less work than this is done before other threads would have woken.
const INLINE_WORK: Duration = Duration::from_micros(30);
/// A launch that looks small first runs one in so many of its items, to make sure.
const PROBE_SHARE: usize = 8;
/// More chunks than threads, so that items of uneven cost even out.
const CHUNKS_PER_THREAD: usize = 16;
/// Taking a chunk must cost little beside this, or cheap items would look dear.
const LEAST_CHUNK_WORK: Duration = Duration::from_micros(2);
/// Long chunks are a multiple of this, so that threads seldom share a cache line.
const CHUNK_GRANULE: usize = 64;

/// The seconds that one item took lately, as the bits of an `f32`.
pub(super) struct ItemCost(AtomicU32);

impl Default for ItemCost {
    fn default() -> Self {
        Self(AtomicU32::new(f32::INFINITY.to_bits()))
    }
}

impl ItemCost {
    fn record(&self, items: usize, busy: Duration) {
        self.0.store(
            (busy.as_secs_f32() / items as f32).to_bits(),
            Ordering::Relaxed,
        );
    }

    /// How many items can be expected to run in `time`.
    fn items_in(&self, time: Duration) -> usize {
        (time.as_secs_f32() / f32::from_bits(self.0.load(Ordering::Relaxed))) as usize
    }
}

/// The number of an item that panicked, and its panic.
type Outcome = Result<(), (usize, Caught)>;

struct Runner<'a> {
    body: &'a (dyn Fn(&Chunk) + Sync),
    cost: &'a ItemCost,
}

impl Runner<'_> {
    fn run(&self, items: Range<usize>) -> Outcome {
        let chunk = Chunk::new(items);
        panic::catch(|| (self.body)(&chunk)).map_err(|caught| (chunk.reached(), caught))
    }

    /// Runs independent items on as many threads as they deserve.
    fn run_independent(&self, items: usize) -> Outcome {
        if items > self.cost.items_in(INLINE_WORK) {
            return self.spread(0..items);
        }
        // The cost of an item can depend on what is captured, so the last launch is only a guess.
        let (probe, start) = (items.div_ceil(PROBE_SHARE), Instant::now());
        self.run(0..probe)?;
        self.cost.record(probe, start.elapsed());
        if items - probe > self.cost.items_in(2 * INLINE_WORK) {
            return self.spread(probe..items);
        }
        self.run(probe..items)
            .inspect(|()| self.cost.record(items, start.elapsed()))
    }

    fn chunk_len(&self, items: usize, threads: usize) -> usize {
        let (finest, coarsest) = (
            items.div_ceil(threads * CHUNKS_PER_THREAD),
            items.div_ceil(threads),
        );
        match self.cost.items_in(LEAST_CHUNK_WORK).clamp(finest, coarsest) {
            short @ ..=CHUNK_GRANULE => short,
            long => long - long % CHUNK_GRANULE,
        }
    }

    /// Chunks are started in order and run to their end, so the lowest failing item is reported.
    fn spread(&self, items: Range<usize>) -> Outcome {
        let threads = rayon::current_num_threads().min(items.len());
        let step = self.chunk_len(items.len(), threads);
        let chunks = items.len().div_ceil(step);
        let (next, busy_nanos) = (AtomicUsize::new(0), AtomicU64::new(0));
        let first_failure = Mutex::new(Ok(()));
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&number| number < chunks);
        let work = || {
            let Some(first) = take() else { return };
            let since = Instant::now();
            let outcome = iter::once(first)
                .chain(iter::from_fn(take))
                .try_for_each(|number| {
                    let start = items.start + number * step;
                    self.run(start..start + step.min(items.end - start))
                });
            busy_nanos.fetch_add(since.elapsed().as_nanos() as u64, Ordering::Relaxed);
            if let Err((item, _)) = outcome {
                next.fetch_max(chunks, Ordering::Relaxed);
                let mut first = first_failure.lock();
                if !matches!(*first, Err((earlier, _)) if earlier < item) {
                    *first = outcome;
                }
            }
        };
        rayon::in_place_scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| work()));
            work();
        });
        let busy = Duration::from_nanos(busy_nanos.into_inner());
        first_failure
            .into_inner()
            .inspect(|()| self.cost.record(items.len(), busy))
    }
}

/// Whether a panic was raised inside the standard library, by a method that does not name its caller.
fn is_in_std(location: &Location) -> bool {
    let path = location.file.replace('\\', "/");
    ["library/core/src/", "library/std/src/"]
        .iter()
        .any(|part| path.contains(part))
}

impl Launch<'_> {
    pub(super) fn on_host(&self, body: &(dyn Fn(&Chunk) + Sync)) -> Result<()> {
        let plans = &self.instance.host_plans;
        let cached = plans.lock().get(self, true);
        let plan = match cached {
            Some(plan) => plan,
            None => {
                check_for_host(self.instance.planner.kernel())?;
                let plan = self.plan(None);
                plans.lock().insert(self, true, plan)
            }
        };
        for (binding, planned) in self.buffers.iter().zip(&plan.buffers) {
            if let Some(window) = window_of(binding) {
                window.use_on_host(&usage_of(binding, planned))?;
            }
        }
        panic::install_hook();
        let runner = Runner {
            body,
            cost: &self.instance.host_cost,
        };
        let outcome = if plan.independent && !self.one_thread && self.items > 1 {
            runner.run_independent(self.items)
        } else {
            runner.run(0..self.items)
        };
        outcome.map_err(|(item, Caught { message, location })| {
            let location = location
                .as_ref()
                .filter(|location| !is_in_std(location))
                .or_else(|| self.instance.messages.location_of(&message));
            self.fault(FaultKind::of_message(&message), message, location, item)
        })
    }
}
