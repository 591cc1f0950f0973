//! Sees the end of a queue's markers when nobody is waiting for them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::{mem, thread};

use parking_lot::Mutex;

use super::CompletionFuture;
use crate::error::Result;
use crate::opencl::Queue;

#[derive(Default)]
pub(crate) struct Watch(Mutex<Open>);

#[derive(Default)]
struct Open {
    /// In the order in which they will end.
    markers: VecDeque<CompletionFuture>,
    has_thread: bool,
}

impl Watch {
    /// Adds the marker that `make` queues.
    pub(super) fn enter(
        &self,
        make: impl FnOnce() -> Result<CompletionFuture>,
    ) -> Result<CompletionFuture> {
        let mut open = self.0.lock();
        make().inspect(|marker| open.markers.push_back(marker.clone()))
    }

    fn oldest(&self) -> Option<CompletionFuture> {
        self.0.lock().markers.front().cloned()
    }

    fn forget(&self, ended: &CompletionFuture) {
        self.0
            .lock()
            .markers
            .pop_front_if(|oldest| Arc::ptr_eq(&oldest.0, &ended.0));
    }

    /// Lets go of the markers that have ended.
    pub(crate) fn reap(&self) {
        while let Some(ended) = self.oldest().filter(CompletionFuture::is_ready) {
            self.forget(&ended);
        }
    }

    /// Waits for each marker, those that are added meanwhile included.
    pub(crate) fn outlast(&self) {
        while let Some(oldest) = self.oldest() {
            drop(oldest.join());
            self.forget(&oldest);
        }
    }

    /// Starts a thread that lasts while there are markers. Drivers spin while they wait, so there
    /// is one only on demand.
    pub(super) fn start(queue: &Arc<Queue>) {
        if mem::replace(&mut queue.watch.0.lock().has_thread, true) {
            return;
        }
        let run = |queue: Arc<Queue>| loop {
            queue.watch.outlast();
            let mut open = queue.watch.0.lock();
            open.has_thread = !open.markers.is_empty();
            if !open.has_thread {
                break;
            }
        };
        let (thread, shared) = (
            thread::Builder::new().name("amp-watch".into()),
            Arc::clone(queue),
        );
        if thread.spawn(move || run(shared)).is_err() {
            run(Arc::clone(queue));
        }
    }
}
