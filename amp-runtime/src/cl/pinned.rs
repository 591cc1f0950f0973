//! Pinned host memory.

#![expect(unsafe_code, reason = "calls the driver")]

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use ocl::ffi;

use super::{Buffer, CallResult, CommandQueue, Context, Event, Move, Notice, Rows};

/// Host memory that the device copies to and from by itself.
pub(crate) struct PinnedBlock {
    bytes: NonNull<[u8]>,
    transfer: Option<Event>,
    /// Stays mapped for as long as it lives.
    buffer: ManuallyDrop<Buffer>,
}

// SAFETY: the block owns its mapping, which belongs to no thread.
unsafe impl Send for PinnedBlock {}
// SAFETY: a shared reference gives out only the address.
unsafe impl Sync for PinnedBlock {}

impl PinnedBlock {
    /// Waits for `queue`'s earlier commands.
    pub(crate) fn new(context: &Context, queue: &CommandQueue, size: usize) -> CallResult<Self> {
        let buffer = context.allocate_pinned(size)?;
        let access = ffi::CL_MAP_READ | ffi::CL_MAP_WRITE;
        let (start, _) = queue.map(&buffer, access, 0..size, Notice::Return)?;
        // SAFETY: the mapping has `size` writable bytes. Afterwards they are initialised.
        unsafe { start.write_bytes(0, size) };
        Ok(Self {
            bytes: NonNull::slice_from_raw_parts(start, size),
            transfer: None,
            buffer: ManuallyDrop::new(buffer),
        })
    }

    pub(crate) fn bytes(&self) -> NonNull<[u8]> {
        self.bytes
    }

    /// Waits for the transfer in flight, if there is one, and lends the memory.
    pub(crate) fn settle(&mut self) -> CallResult<&mut [u8]> {
        if let Some(transfer) = &self.transfer {
            transfer.wait()?;
            self.transfer = None;
        }
        // SAFETY: the mapping lives as long as `self`, and no transfer is using it. Elements' padding
        // may be left in it, which is only ever copied.
        Ok(unsafe { self.bytes.as_mut() })
    }

    /// Starts copying the block's first bytes to `rows` of `target`.
    pub(crate) fn send(
        &mut self,
        queue: &CommandQueue,
        target: &Buffer,
        rows: Rows,
    ) -> CallResult<()> {
        let source = NonNull::from(&self.settle()?[..rows.size()]).cast();
        // SAFETY: the block is long enough, and is neither lent nor freed until the event has ended.
        self.transfer = unsafe {
            queue.write(
                source,
                target,
                Move::new(rows.packed(), rows),
                Notice::Event,
            )
        }?;
        queue.flush()
    }

    /// Starts copying `rows` of `source` to the start of the block.
    pub(crate) fn receive(
        &mut self,
        queue: &CommandQueue,
        source: &Buffer,
        rows: Rows,
    ) -> CallResult<()> {
        let target = NonNull::from(&mut self.settle()?[..rows.size()]).cast();
        // SAFETY: as in `send`.
        self.transfer = unsafe {
            queue.read(
                source,
                target,
                Move::new(rows, rows.packed()),
                Notice::Event,
            )
        }?;
        queue.flush()
    }
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        // After a failed wait the device may still use the memory, so it is leaked.
        if self.settle().is_ok() {
            // SAFETY: the field is not used again.
            unsafe { ManuallyDrop::drop(&mut self.buffer) };
        }
    }
}
