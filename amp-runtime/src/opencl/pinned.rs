//! Keeps pinned host memory for reuse, since pinning is slower than copying.

use std::ptr::NonNull;

use parking_lot::Mutex;

use super::Device;
use super::pool::size_class;
use super::retried::Retried;
use crate::cl::{CommandQueue, PinnedBlock};
use crate::error::Stage;

pub(super) const MOST_IDLE_BYTES: usize = 256 << 20;
const MOST_IDLE_BLOCKS: usize = 64;

pub(super) struct PinnedPool {
    /// The oldest first.
    idle: Mutex<Vec<PinnedBlock>>,
    /// Has no other work, so that mapping a block waits for none.
    queue: Retried<CommandQueue>,
}

impl PinnedPool {
    pub(super) fn new() -> Self {
        Self {
            idle: Mutex::default(),
            queue: Retried::new(),
        }
    }

    pub(super) fn clear(&self) {
        self.idle.lock().clear();
    }
}

/// Pinned memory with unspecified contents, which goes back to the pool when dropped.
pub(crate) struct PinnedLease {
    device: &'static Device,
    block: Option<PinnedBlock>,
}

impl PinnedLease {
    /// At least `size` bytes, unless ordinary memory is as good or is all that there is.
    pub(crate) fn new(device: &'static Device, size: usize) -> Option<Self> {
        let size = size_class(size).filter(|_| !device.shares_host_memory())?;
        let reused = {
            let mut idle = device.pinned.idle.lock();
            let position = idle.iter().rposition(|block| block.bytes().len() == size);
            position.map(|position| idle.remove(position))
        };
        let block = reused.or_else(|| {
            let context = device.context().ok()?;
            let make =
                || CommandQueue::new(context).map_err(|cause| device.error(Stage::Opening, cause));
            PinnedBlock::new(context, device.pinned.queue.get_or_make(make).ok()?, size)
                .inspect_err(
                    |error| tracing::debug!(%error, "no pinned memory; transfers will be slower"),
                )
                .ok()
        });
        block.is_some().then_some(Self { device, block })
    }

    pub(crate) fn start(&self) -> NonNull<u8> {
        self.block
            .as_ref()
            .expect("present until dropped")
            .bytes()
            .cast()
    }
}

impl Drop for PinnedLease {
    fn drop(&mut self) {
        let size = |block: &PinnedBlock| block.bytes().len();
        let mut idle = self.device.pinned.idle.lock();
        idle.extend(
            self.block
                .take()
                .filter(|block| size(block) <= MOST_IDLE_BYTES),
        );
        while idle.len() > MOST_IDLE_BLOCKS
            || idle.iter().map(size).sum::<usize>() > MOST_IDLE_BYTES
        {
            idle.remove(0);
        }
    }
}
