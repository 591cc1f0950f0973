//! Lets queued kernels end before the process does.
//!
//! A CPU driver runs and compiles kernels on threads of this process, which crash if the driver's
//! exit handlers run under them.

#![allow(unsafe_code)]

use std::sync::{Arc, Once, Weak};

use parking_lot::Mutex;

use super::Queue;

static QUEUES: Mutex<Vec<Weak<Queue>>> = Mutex::new(Vec::new());

pub(super) fn drain_at_exit(queue: &Arc<Queue>) {
    static REGISTER: Once = Once::new();
    // SAFETY: `drain_all` takes no arguments and cannot unwind. Handlers run last in, first out,
    // and the driver is loaded by now, so it runs before the driver's.
    REGISTER.call_once(|| _ = unsafe { libc::atexit(drain_all) });
    let mut queues = QUEUES.lock();
    queues.retain(|queue| queue.strong_count() > 0);
    queues.push(Arc::downgrade(queue));
}

extern "C" fn drain_all() {
    let queues = std::mem::take(&mut *QUEUES.lock());
    queues
        .iter()
        .filter_map(Weak::upgrade)
        .for_each(|queue| queue.drain());
}
