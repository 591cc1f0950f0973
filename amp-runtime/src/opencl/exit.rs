//! Lets queued kernels end before the process does.
//!
//! A CPU driver runs and compiles kernels on threads of this process, which crash if the driver's
//! exit handlers run under them.

use std::sync::{Arc, Once};

use parking_lot::Mutex;

use super::Queue;
use super::weak::WeakQueue;
use crate::exit::at_exit;

static QUEUES: Mutex<Vec<WeakQueue>> = Mutex::new(Vec::new());

pub(super) fn drain_at_exit(queue: &Arc<Queue>) {
    static REGISTER: Once = Once::new();
    // The driver is loaded by now, so this runs before its handlers.
    REGISTER.call_once(|| at_exit(drain_all));
    let mut queues = QUEUES.lock();
    queues.retain(|queue| !queue.has_retired());
    queues.push(WeakQueue::of(queue));
}

extern "C" fn drain_all() {
    let queues = std::mem::take(&mut *QUEUES.lock());
    queues.iter().for_each(WeakQueue::drain);
}
