//! Shares a copy on the host among threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::crew::{MOST_THREADS, together};
use crate::cl::Move;

/// Small enough to stay in a core's cache, and large enough that a call's cost does not count.
pub(crate) const PIECE_BYTES: usize = 2 << 20;
/// A thread is worth calling for this much.
const LEAST_SHARE_BYTES: usize = 128 << 10;
const PAGE_BYTES: usize = 4096;

/// Hands out the pieces of a copy to whichever thread is free.
pub(crate) struct Pieces {
    next: AtomicUsize,
    step: usize,
    whole: Move,
}

impl Pieces {
    /// Several for each of `threads`, so that they even out. They are cut at multiples of
    /// `granule`, and are larger than [`PIECE_BYTES`] only if that is.
    pub(crate) fn new(whole: Move, granule: usize, threads: usize) -> Self {
        let share = (whole.size() / (4 * threads)).next_multiple_of(PAGE_BYTES);
        let step = (share.min(PIECE_BYTES) / granule).max(1) * granule;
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
pub(crate) fn share_out(whole: Move, granule: usize, copy: impl Fn(Move) + Sync) {
    let threads = whole.size() / LEAST_SHARE_BYTES;
    if threads < 2 {
        return copy(whole);
    }
    let pieces = Pieces::new(whole, granule, threads.min(*MOST_THREADS));
    together(threads, &|| {
        std::iter::from_fn(|| pieces.take()).for_each(&copy)
    });
}
