//! Shares items out among the host's threads.

use std::iter;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::launch::panic::Caught;

/// Less work than this is done before other threads would have woken.
const INLINE_WORK: Duration = Duration::from_micros(30);
/// A launch that looks small first runs one in so many of its items, to make sure.
const PROBE_SHARE: usize = 8;
/// More chunks than threads, so that items of uneven cost even out.
const CHUNKS_PER_THREAD: usize = 16;
/// Taking a chunk must cost little beside this, or cheap items would look dear.
const LEAST_CHUNK_WORK: Duration = Duration::from_micros(2);
/// About what it costs the calling thread to sleep and be woken.
const MOST_LINGERING: Duration = Duration::from_micros(100);
/// Long chunks are a multiple of this, so that threads seldom share a cache line.
const CHUNK_GRANULE: usize = 64;

/// The seconds that one item took lately, as the bits of an `f32`.
pub(in crate::launch) struct ItemCost(AtomicU32);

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
pub(super) type Outcome = Result<(), (usize, Caught)>;

pub(super) struct Runner<'a> {
    /// Runs some consecutive items, or tiles.
    pub(super) run: &'a (dyn Fn(Range<usize>) -> Outcome + Sync),
    pub(super) cost: &'a ItemCost,
    pub(super) most_threads: usize,
}

impl Runner<'_> {
    /// Runs items on as many threads as they deserve.
    pub(super) fn run_all(&self, items: usize) -> Outcome {
        if self.most_threads.min(items) <= 1 {
            return (self.run)(0..items);
        }
        if items > self.cost.items_in(INLINE_WORK) {
            return self.spread(0..items);
        }
        // The cost of an item can depend on what is captured, so the last launch is only a guess.
        let (probe, start) = (items.div_ceil(PROBE_SHARE), Instant::now());
        (self.run)(0..probe)?;
        self.cost.record(probe, start.elapsed());
        if items - probe > self.cost.items_in(2 * INLINE_WORK) {
            return self.spread(probe..items);
        }
        (self.run)(probe..items).inspect(|()| self.cost.record(items, start.elapsed()))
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
        let threads = rayon::current_num_threads()
            .min(self.most_threads)
            .min(items.len());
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
                    (self.run)(start..start + step.min(items.end - start))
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
        let helpers = AtomicUsize::new(threads - 1);
        rayon::in_place_scope(|scope| {
            for _ in 1..threads {
                scope.spawn(|_| {
                    work();
                    helpers.fetch_sub(1, Ordering::Relaxed);
                });
            }
            work();
            linger(|| helpers.load(Ordering::Relaxed) > 0);
        });
        let busy = Duration::from_nanos(busy_nanos.into_inner());
        first_failure
            .into_inner()
            .inspect(|()| self.cost.record(items.len(), busy))
    }
}

/// Waits a little without sleeping. A thread of the pool does not, since it has jobs to take.
fn linger(is_pending: impl Fn() -> bool) {
    let (since, is_outsider) = (Instant::now(), rayon::current_thread_index().is_none());
    while is_outsider && is_pending() && since.elapsed() < MOST_LINGERING {
        std::hint::spin_loop();
    }
}
