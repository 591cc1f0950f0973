//! Queues of work for an accelerator.

use std::fmt;
use std::sync::Arc;

use super::Accelerator;
use crate::error::{Result, to_caller};
use crate::opencl::{Queue, Traffic};

/// A queue on an accelerator: launches given to one view run in order. Clones share the queue.
#[doc(alias = "accelerator_view")]
#[derive(Clone)]
pub struct AcceleratorView(Arc<Shared>);

struct Shared {
    accelerator: Accelerator,
    /// The host has none: its launches have ended when they return.
    queue: Option<Arc<Queue>>,
}

impl AcceleratorView {
    pub(super) fn new(accelerator: Accelerator) -> Self {
        let queue = accelerator.device().map(Queue::new);
        Self(Arc::new(Shared { accelerator, queue }))
    }

    /// The accelerator that it feeds.
    #[doc(alias = "get_accelerator")]
    pub fn accelerator(&self) -> Accelerator {
        self.0.accelerator
    }

    /// Waits until everything queued so far has run. Data stays where it is.
    ///
    /// # Errors
    /// If the device failed, and no other call has returned that failure yet.
    #[track_caller]
    pub fn wait(&self) -> Result<()> {
        to_caller(self.queue().map_or(Ok(()), |queue| queue.wait()))
    }

    /// Makes the driver start on everything queued so far, without waiting for it.
    ///
    /// # Errors
    /// If the device has failed.
    #[track_caller]
    pub fn flush(&self) -> Result<()> {
        to_caller(self.queue().map_or(Ok(()), |queue| queue.flush()))
    }

    /// How many bytes have moved through this view so far. A download counts for the view that
    /// last wrote the data.
    pub fn traffic(&self) -> Traffic {
        self.queue()
            .map_or_else(Traffic::default, |queue| queue.traffic())
    }

    pub(crate) fn queue(&self) -> Option<&Arc<Queue>> {
        self.0.queue.as_ref()
    }
}

impl Drop for Shared {
    /// Buffers remember their queues only weakly, so one must be idle before it can vanish.
    fn drop(&mut self) {
        if let Some(queue) = &self.queue {
            queue.drain();
        }
    }
}

/// Views are equal if they are the same queue.
impl PartialEq for AcceleratorView {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for AcceleratorView {}

impl fmt::Debug for AcceleratorView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AcceleratorView")
            .field(&self.0.accelerator)
            .finish()
    }
}
