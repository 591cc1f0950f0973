//! Shares a large copy on the host among threads.

use std::num::NonZero;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::cl::Move;

/// Small enough to stay in a core's cache, and large enough that a call's cost does not count.
pub(crate) const PIECE_BYTES: usize = 2 << 20;
/// Below this, starting threads costs more than one thread loses.
pub(crate) const LEAST_SHARED_BYTES: usize = 8 << 20;
/// About a dozen threads fill a PCIe 5 link.
pub(crate) static MOST_THREADS: LazyLock<usize> = LazyLock::new(|| {
    thread::available_parallelism()
        .map_or(1, NonZero::get)
        .min(12)
});

/// Hands out the pieces of a copy to whichever thread is free.
pub(crate) struct Pieces {
    next: AtomicUsize,
    step: usize,
    whole: Move,
}

impl Pieces {
    pub(crate) fn new(whole: Move, step: usize) -> Self {
        Self {
            next: AtomicUsize::new(0),
            step,
            whole,
        }
    }

    pub(crate) fn take(&self) -> Option<Move> {
        self.whole
            .piece(self.next.fetch_add(1, Ordering::Relaxed), self.step)
    }
}

/// Calls `copy` for each piece of `whole`, which is cut at multiples of `granule`.
///
/// The threads are not rayon's: one of those could steal a job that needs a lock which it holds.
pub(super) fn share_out(whole: Move, granule: usize, copy: impl Fn(Move) + Sync) {
    if whole.size() < LEAST_SHARED_BYTES {
        return copy(whole);
    }
    let pieces = Pieces::new(whole, PIECE_BYTES.next_multiple_of(granule));
    let work = || std::iter::from_fn(|| pieces.take()).for_each(&copy);
    thread::scope(|scope| {
        for _ in 1..MOST_THREADS.min(whole.size() / PIECE_BYTES) {
            // A thread that cannot be had leaves more pieces for the others.
            drop(
                thread::Builder::new()
                    .name("amp-copy".into())
                    .spawn_scoped(scope, work),
            );
        }
        work();
    });
}
