//! Handles to work that is still going on.

mod marker;
mod watch;

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::sync::{Arc, LazyLock};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};
use std::{fmt, mem, thread};

use parking_lot::{Condvar, Mutex};

use crate::error::{Error, ErrorKind, Result, no_thread, to_caller};
use crate::unwind::message_of;
pub(crate) use marker::Batch;
use marker::Marker;
pub(crate) use watch::Watch;

/// When work began and ended, on its accelerator's clock. That clock starts at no particular time,
/// so only differences on one accelerator mean anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamps {
    /// When the work before it in its queue had ended. For a marker, the same as `end`.
    #[doc(alias = "get_begin_tick")]
    pub begin: Duration,
    /// When it had ended.
    #[doc(alias = "get_end_tick")]
    pub end: Duration,
}

/// The end of a copy, of a marker or of a callback.
///
/// Clones share it. Dropping it neither cancels nor waits, and data never depends on it: whatever
/// next uses the data waits by itself. It is a [`Future`] that needs no particular executor.
///
/// ```
/// # use amp_runtime::{Accelerator, Result};
/// let marker = Accelerator::default()?.default_view().create_marker()?;
/// let logged = marker.then(|outcome| outcome.map(|()| println!("the queue is empty")));
/// logged.wait()?;
/// assert!(marker.is_ready());
/// # Result::<()>::Ok(())
/// ```
#[doc(alias = "completion_future")]
#[derive(Clone)]
pub struct CompletionFuture(Arc<Shared>);

struct Shared {
    /// If it is a place in a device's queue. Otherwise somebody else finishes it.
    marker: Option<Marker>,
    state: Mutex<State>,
    ended: Condvar,
}

/// Must not block: it runs on whichever thread sees the end.
type Listener = Box<dyn FnOnce(Result<()>) + Send>;

#[derive(Default)]
struct State {
    /// With the times of a marker on the host.
    outcome: Option<Result<Option<Timestamps>>>,
    listeners: Vec<Listener>,
    wakers: Vec<Waker>,
}

impl CompletionFuture {
    fn new(marker: Option<Marker>) -> Self {
        Self(Arc::new(Shared {
            marker,
            state: Mutex::default(),
            ended: Condvar::new(),
        }))
    }

    /// A marker on the host, whose work has always ended.
    pub(crate) fn now_on_host() -> Self {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        let (future, now) = (Self::new(None), EPOCH.elapsed());
        future.finish(Ok(Some(Timestamps {
            begin: now,
            end: now,
        })));
        future
    }

    /// The handle of an operation that may have left nothing running.
    pub(crate) fn or_ended(running: Option<Self>) -> Self {
        Self::all(Vec::from_iter(running))
    }

    /// Ends when all of `parts` have, with the error of one that failed.
    pub(crate) fn all(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let whole = Self::new(None);
        if parts.is_empty() {
            whole.finish(Ok(None));
        }
        let tally = Arc::new(Mutex::new((parts.len(), None)));
        for part in parts {
            let (whole, tally) = (whole.clone(), Arc::clone(&tally));
            part.listen(Box::new(move |outcome| {
                let (open, failure) = &mut *tally.lock();
                (*open, *failure) = (*open - 1, failure.take().or(outcome.err()));
                if *open == 0 {
                    whole.finish(failure.take().map_or(Ok(None), Err));
                }
            }));
        }
        whole
    }

    /// The first outcome counts.
    fn finish(&self, outcome: Result<Option<Timestamps>>) {
        let mut state = self.0.state.lock();
        let outcome = state.outcome.get_or_insert(outcome).clone().map(drop);
        let (listeners, wakers) = (
            mem::take(&mut state.listeners),
            mem::take(&mut state.wakers),
        );
        drop(state);
        self.0.ended.notify_all();
        listeners
            .into_iter()
            .for_each(|listener| listener(outcome.clone()));
        wakers.into_iter().for_each(Waker::wake);
    }

    fn outcome(&self) -> Option<Result<Option<Timestamps>>> {
        self.0.state.lock().outcome.clone()
    }

    /// Whether some thread has seen the end.
    pub(crate) fn has_outcome(&self) -> bool {
        self.0.state.lock().outcome.is_some()
    }

    /// Makes sure that some thread will see the end.
    fn watch(&self) {
        if let Some(marker) = &self.0.marker {
            Watch::start(&marker.queue);
        }
    }

    fn listen(&self, listener: Listener) {
        let mut state = self.0.state.lock();
        match state.outcome.clone() {
            Some(outcome) => {
                drop(state);
                listener(outcome.map(drop));
            }
            None => {
                state.listeners.push(listener);
                drop(state);
                self.watch();
            }
        }
    }

    /// Waits, without counting a failure as reported.
    pub(crate) fn join(&self) -> Result<Option<Timestamps>> {
        if let Some(marker) = self.0.marker.as_ref().filter(|_| !self.has_outcome()) {
            self.finish(marker.wait().map(|()| None));
        }
        let mut state = self.0.state.lock();
        self.0
            .ended
            .wait_while(&mut state, |state| state.outcome.is_none());
        state.outcome.clone().expect("it has ended")
    }

    /// Whether the work has ended, well or not. It never waits.
    pub fn is_ready(&self) -> bool {
        if self.has_outcome() {
            return true;
        }
        let has_ended = self.0.marker.as_ref().is_some_and(Marker::has_ended);
        if has_ended {
            drop(self.join());
        }
        has_ended
    }

    /// Waits until the work has ended.
    ///
    /// # Errors
    /// If it failed.
    #[doc(alias = "get")]
    #[track_caller]
    pub fn wait(&self) -> Result<()> {
        to_caller(self.join().map(drop))
    }

    /// Waits for at most `limit`, and says whether the work has ended.
    ///
    /// # Errors
    /// If it has failed.
    #[track_caller]
    pub fn wait_for(&self, limit: Duration) -> Result<bool> {
        if !self.is_ready() {
            self.watch();
            let mut state = self.0.state.lock();
            self.0
                .ended
                .wait_while_for(&mut state, |state| state.outcome.is_none(), limit);
        }
        to_caller(self.outcome().transpose()).map(|ended| ended.is_some())
    }

    /// Waits until `deadline` at the latest, and says whether the work has ended.
    ///
    /// # Errors
    /// If it has failed.
    #[track_caller]
    pub fn wait_until(&self, deadline: Instant) -> Result<bool> {
        self.wait_for(deadline.saturating_duration_since(Instant::now()))
    }

    /// Waits, and says when the work ran. There are no times for a callback, for a copy that used
    /// no device or several queues, for a marker that waited for another accelerator, or from a
    /// driver that keeps none.
    ///
    /// # Errors
    /// If the work failed.
    #[doc(alias = "get_tick_frequency")]
    #[track_caller]
    pub fn timestamps(&self) -> Result<Option<Timestamps>> {
        let on_host = to_caller(self.join())?;
        Ok(self.0.marker.as_ref().map_or(on_host, Marker::timestamps))
    }

    /// Calls `callback` with the outcome when the work has ended, on a thread of its own, where it
    /// may launch and wait. The handle that is returned has the callback's outcome, and an error of
    /// kind [`Panic`](ErrorKind::Panic) if it panics.
    pub fn then(&self, callback: impl FnOnce(Result<()>) -> Result<()> + Send + 'static) -> Self {
        let next = Self::new(None);
        let promise = next.clone();
        self.listen(Box::new(move |outcome| {
            let kept = promise.clone();
            let run = move || {
                let called = panic::catch_unwind(AssertUnwindSafe(|| {
                    callback(outcome.map_err(Error::reported))
                }));
                kept.finish(
                    called
                        .unwrap_or_else(|panic| Err(panic_error(&*panic)))
                        .map(|()| None),
                );
            };
            if let Err(cause) = thread::Builder::new()
                .name("amp-callback".into())
                .spawn(run)
            {
                promise.finish(Err(no_thread(cause)));
            }
        }));
        next
    }
}

fn panic_error(payload: &(dyn Any + Send)) -> Error {
    let text = message_of(payload);
    Error::new(ErrorKind::Panic, text.unwrap_or("a callback panicked"))
}

impl Future for CompletionFuture {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        let is_ready = self.is_ready();
        let mut state = self.0.state.lock();
        if is_ready || state.outcome.is_some() {
            drop(state);
            return Poll::Ready(self.join().map(drop).map_err(Error::reported));
        }
        if !state
            .wakers
            .iter()
            .any(|waker| waker.will_wake(context.waker()))
        {
            state.wakers.push(context.waker().clone());
        }
        drop(state);
        self.watch();
        Poll::Pending
    }
}

impl fmt::Debug for CompletionFuture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CompletionFuture")
            .field("is_ready", &self.is_ready())
            .finish()
    }
}
