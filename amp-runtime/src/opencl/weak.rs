//! A reference to a queue that does not keep it.

use std::sync::{Arc, OnceLock, Weak};

use super::Queue;

/// A `Weak` alone would not do: it is dead while the queue's `drop` still waits for its commands.
pub(super) struct WeakQueue {
    queue: Weak<Queue>,
    retired: Arc<OnceLock<()>>,
}

impl WeakQueue {
    pub(super) fn of(queue: &Arc<Queue>) -> Self {
        Self {
            queue: Arc::downgrade(queue),
            retired: Arc::clone(&queue.retired),
        }
    }

    pub(super) fn is(&self, queue: &Arc<Queue>) -> bool {
        self.queue.as_ptr() == Arc::as_ptr(queue)
    }

    /// Whether it has been dropped, and its last command has ended.
    pub(super) fn has_retired(&self) -> bool {
        self.retired.get().is_some()
    }

    /// Waits for every command.
    pub(super) fn drain(&self) {
        match self.queue.upgrade() {
            Some(queue) => queue.drain(),
            None => *self.retired.wait(),
        }
    }
}
