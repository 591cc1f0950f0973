//! Runs the closure that rustc compiled.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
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
    fn record(&self, items: usize, since: Instant) {
        if items > 0 {
            self.0.store(
                (since.elapsed().as_secs_f32() / items as f32).to_bits(),
                Ordering::Relaxed,
            );
        }
    }

    fn fits(&self, items: usize, budget: Duration) -> bool {
        f32::from_bits(self.0.load(Ordering::Relaxed)) * items as f32 <= budget.as_secs_f32()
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
        if !self.cost.fits(items, INLINE_WORK) {
            return self.spread(0..items);
        }
        // The cost of an item can depend on what is captured, so the last launch is only a guess.
        let (probe, start) = (items.div_ceil(PROBE_SHARE), Instant::now());
        self.run(0..probe)?;
        self.cost.record(probe, start);
        if !self.cost.fits(items - probe, 2 * INLINE_WORK) {
            return self.spread(probe..items);
        }
        self.run(probe..items)
            .inspect(|()| self.cost.record(items, start))
    }

    /// Chunks are started in order and run to their end, so the lowest failing item is reported.
    fn spread(&self, items: Range<usize>) -> Outcome {
        let threads = rayon::current_num_threads().min(items.len());
        let step = items.len().div_ceil(threads * CHUNKS_PER_THREAD);
        let step = if step > CHUNK_GRANULE {
            step.next_multiple_of(CHUNK_GRANULE)
        } else {
            step
        };
        let chunks = items.len().div_ceil(step);
        let (next, first_failure) = (AtomicUsize::new(0), Mutex::new(Ok(())));
        let work = || {
            let mut done = 0;
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                if number >= chunks {
                    return done;
                }
                let start = items.start + number * step;
                let len = step.min(items.end - start);
                if let Err((item, caught)) = self.run(start..start + len) {
                    next.fetch_max(chunks, Ordering::Relaxed);
                    let mut first = first_failure.lock();
                    if !matches!(*first, Err((earlier, _)) if earlier < item) {
                        *first = Err((item, caught));
                    }
                    return 0;
                }
                done += len;
            }
        };
        rayon::in_place_scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| _ = work()));
            let start = Instant::now();
            self.cost.record(work(), start);
        });
        first_failure.into_inner()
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
            let location = location.filter(|location| !is_in_std(location));
            self.fault(
                FaultKind::of_message(&message),
                message,
                location.as_ref(),
                item,
            )
        })
    }
}
