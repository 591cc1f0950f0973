//! Threads that help to copy.
//!
//! They are not rayon's: a caller that waited for those could steal a job that needs a lock which
//! it holds. They also outlast one copy, since starting a thread costs as much as moving a megabyte.

#![expect(unsafe_code, reason = "lends a closure to threads that outlive it")]

use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};
use std::{hint, mem, thread};

use parking_lot::{Condvar, Mutex, RwLock};

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
/// For one copy. About a dozen threads fill a PCIe 5 link.
pub(crate) static MOST_THREADS: LazyLock<usize> = LazyLock::new(|| CORES.min(12));
/// For all copies together. Drivers spin while they wait, so the callers need cores of their own.
static MOST_HELPERS: LazyLock<usize> = LazyLock::new(|| MOST_THREADS.max(*CORES * 3 / 4) - 1);

/// A launch's copies follow each other closely, and waking a thread takes about as long as this.
const ALERT_TIME: Duration = Duration::from_micros(150);
const IDLE_LIMIT: Duration = Duration::from_secs(5);

type Work<'a> = &'a (dyn Fn() + Sync);

struct Job {
    /// A helper holds a read lock while it works, and the caller takes the work away before it returns.
    work: RwLock<Option<Work<'static>>>,
    has_panicked: AtomicBool,
}

struct Board {
    /// One for each helper that is still wanted.
    calls: Vec<Arc<Job>>,
    helpers: usize,
    idle: usize,
}

static BOARD: Mutex<Board> = Mutex::new(Board {
    calls: Vec::new(),
    helpers: 0,
    idle: 0,
});
/// The length of `calls`, for helpers that spin.
static CALLS: AtomicUsize = AtomicUsize::new(0);
static POSTED: Condvar = Condvar::new();

/// Takes a job off the board when dropped, and waits for the helpers that have begun it.
struct Posting(Arc<Job>);

impl Drop for Posting {
    fn drop(&mut self) {
        let mut board = BOARD.lock();
        board.calls.retain(|job| !Arc::ptr_eq(job, &self.0));
        CALLS.store(board.calls.len(), Ordering::Relaxed);
        drop(board);
        let mut work = None;
        spin_until(|| {
            work = self.0.work.try_write();
            work.is_some()
        });
        *work.unwrap_or_else(|| self.0.work.write()) = None;
    }
}

fn spin_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() && start.elapsed() < ALERT_TIME {
        (0..16).for_each(|_| hint::spin_loop());
    }
}

/// Calls `work` on this thread, and on up to `threads - 1` others that come in time.
pub(crate) fn together(threads: usize, work: Work<'_>) {
    let helpers = threads.min(*MOST_THREADS).saturating_sub(1);
    if helpers == 0 {
        return work();
    }
    // SAFETY: the posting takes the reference back before this function returns or unwinds.
    let lent = unsafe { mem::transmute::<Work<'_>, Work<'static>>(work) };
    let job = Arc::new(Job {
        work: Some(lent).into(),
        has_panicked: false.into(),
    });
    let posting = Posting(Arc::clone(&job));
    let mut board = BOARD.lock();
    board
        .calls
        .extend(std::iter::repeat_n(&job, helpers).cloned());
    CALLS.store(board.calls.len(), Ordering::Relaxed);
    let lacking = board.calls.len().saturating_sub(board.idle).min(helpers);
    let lacking = lacking.min(*MOST_HELPERS - board.helpers);
    board.helpers += lacking;
    board.idle += lacking;
    drop(board);
    POSTED.notify_all();
    for _ in 0..lacking {
        if thread::Builder::new()
            .name("amp-copy".into())
            .spawn(help)
            .is_err()
        {
            let mut board = BOARD.lock();
            board.helpers -= 1;
            board.idle -= 1;
        }
    }
    work();
    drop(posting);
    assert!(
        !job.has_panicked.load(Ordering::Relaxed),
        "a thread panicked while it copied"
    );
}

fn help() {
    loop {
        let mut board = BOARD.lock();
        POSTED.wait_while_for(&mut board, |board| board.calls.is_empty(), IDLE_LIMIT);
        board.idle -= 1;
        let Some(job) = board.calls.pop() else {
            board.helpers -= 1;
            return;
        };
        CALLS.store(board.calls.len(), Ordering::Relaxed);
        drop(board);
        if let Some(work) = &*job.work.read()
            && panic::catch_unwind(AssertUnwindSafe(work)).is_err()
        {
            job.has_panicked.store(true, Ordering::Relaxed);
        }
        BOARD.lock().idle += 1;
        spin_until(|| CALLS.load(Ordering::Relaxed) > 0);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn nothing_runs_after_the_call_has_returned() {
        let job = || {
            for _ in 0..200 {
                let (inside, calls) = (AtomicUsize::new(0), AtomicUsize::new(0));
                together(3, &|| {
                    inside.fetch_add(1, Ordering::SeqCst);
                    calls.fetch_add(1, Ordering::SeqCst);
                    thread::sleep(Duration::from_micros(200));
                    inside.fetch_sub(1, Ordering::SeqCst);
                });
                assert!(inside.into_inner() == 0 && (1..=3).contains(&calls.into_inner()));
            }
        };
        thread::scope(|scope| drop([(); 3].map(|()| scope.spawn(job))));
    }

    #[test]
    fn copies_at_the_same_time_share_the_helpers() {
        let helpers = Mutex::new(HashSet::new());
        let job = || {
            together(usize::MAX, &|| {
                if thread::current().name() == Some("amp-copy") {
                    helpers.lock().insert(thread::current().id());
                }
                thread::sleep(Duration::from_millis(100));
            });
        };
        thread::scope(|scope| (0..*CORES + 1).for_each(|_| drop(scope.spawn(job))));
        assert!(helpers.into_inner().len() <= *MOST_HELPERS);
    }
}
