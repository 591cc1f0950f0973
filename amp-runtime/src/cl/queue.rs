//! In-order command queues, their events, and pinned host memory.

#![allow(unsafe_code)]

use std::ops::Range;
use std::ptr::{self, NonNull, null, null_mut};

use ocl::ffi;

use super::query::query;
use super::status::check;
use super::{Buffer, CallResult, Context, Kernel};

handle!(
    /// Runs commands in the order in which they were given.
    CommandQueue,
    clReleaseCommandQueue
);
handle!(
    /// The end of one command.
    Event,
    clReleaseEvent
);

impl Event {
    /// Waits for the command, and fails if it did.
    pub(crate) fn wait(&self) -> CallResult<()> {
        if self.is_complete()? {
            return Ok(());
        }
        // SAFETY: one live event is passed.
        let waited = unsafe { call!(clWaitForEvents(1, &self.0)) };
        // The command's own status says more than the wait's, and some drivers give only that.
        self.is_complete().and(waited)
    }

    fn is_complete(&self) -> CallResult<bool> {
        let status: i32 = query!(clGetEventInfo(
            self.0,
            ffi::CL_EVENT_COMMAND_EXECUTION_STATUS
        ))
        .value()?;
        check("a queued command", status.min(0)).map(|()| status == ffi::CL_COMPLETE)
    }
}

/// The work-items of a launch, and of each of its groups.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WorkSize {
    pub(crate) global: usize,
    pub(crate) local: usize,
}

impl CommandQueue {
    pub(crate) fn new(context: &Context) -> CallResult<Self> {
        // SAFETY: the device belongs to the context.
        unsafe { create!(clCreateCommandQueue(context.handle.0, context.id.device, 0)) }.map(Self)
    }

    pub(crate) fn flush(&self) -> CallResult<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFlush(self.0)) }
    }

    pub(crate) fn finish(&self) -> CallResult<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFinish(self.0)) }
    }

    /// Waits for a command that uses borrowed memory. If the wait itself fails the command may
    /// still be running, so the queue is drained before the borrow ends.
    pub(crate) fn outlast(&self, event: &Event) -> CallResult<()> {
        event.wait().inspect_err(|_| _ = self.finish())
    }

    /// Copies `bytes` into `buffer` at `offset`, and waits until they have been taken.
    ///
    /// # Safety
    /// `bytes` must be valid for reads. They need not be initialised.
    pub(crate) unsafe fn write(
        &self,
        buffer: &Buffer,
        offset: usize,
        bytes: NonNull<[u8]>,
    ) -> CallResult<()> {
        let (target, size, source) = (buffer.handle.0, bytes.len(), bytes.as_ptr().cast());
        // SAFETY: the call blocks while it reads `bytes`, and the driver checks the buffer's range.
        unsafe {
            call!(clEnqueueWriteBuffer(
                self.0,
                target,
                ffi::CL_TRUE,
                offset,
                size,
                source,
                0,
                null(),
                null_mut()
            ))
        }
    }

    /// Waits for all earlier commands, and copies from `buffer` at `offset`.
    ///
    /// # Safety
    /// `bytes` must be valid for writes.
    pub(crate) unsafe fn read(
        &self,
        buffer: &Buffer,
        offset: usize,
        bytes: NonNull<[u8]>,
    ) -> CallResult<()> {
        let (source, size, target) = (buffer.handle.0, bytes.len(), bytes.as_ptr().cast());
        // SAFETY: the call blocks while it writes `bytes`, and the driver checks the buffer's range.
        unsafe {
            call!(clEnqueueReadBuffer(
                self.0,
                source,
                ffi::CL_TRUE,
                offset,
                size,
                target,
                0,
                null(),
                null_mut()
            ))
        }
    }

    pub(crate) fn zero(&self, buffer: &Buffer, bytes: Range<usize>) -> CallResult<()> {
        static ZEROS: [u8; 16] = [0; 16];
        // Drivers fill one pattern at a time, so use the widest that divides the range.
        let width = 1 << (bytes.start | bytes.end | ZEROS.len()).trailing_zeros();
        let (target, pattern) = (buffer.handle.0, ZEROS.as_ptr().cast());
        // SAFETY: the pattern is static and at least `width` long; the driver checks the range.
        unsafe {
            call!(clEnqueueFillBuffer(
                self.0,
                target,
                pattern,
                width,
                bytes.start,
                bytes.len(),
                0,
                null(),
                null_mut()
            ))
        }
    }

    /// Waits until what the device wrote to a buffer from [`Context::wrap`] is in the host's memory.
    pub(crate) fn publish(&self, buffer: &Buffer, bytes: Range<usize>) -> CallResult<()> {
        let mapping = self.map(buffer, ffi::CL_MAP_READ, ffi::CL_FALSE, bytes)?;
        let mut event = null_mut();
        // SAFETY: this is the mapping just made, and nothing uses it.
        let unmapped = unsafe {
            call!(clEnqueueUnmapMemObject(
                self.0,
                buffer.handle.0,
                mapping.as_ptr().cast(),
                0,
                null(),
                &mut event
            ))
        };
        // The mapping may be writing to borrowed memory, whether or not it could be undone.
        unmapped
            .and_then(|()| Event(event).wait())
            .inspect_err(|_| _ = self.finish())
    }

    fn map(
        &self,
        buffer: &Buffer,
        access: u64,
        blocking: ffi::cl_bool,
        bytes: Range<usize>,
    ) -> CallResult<NonNull<u8>> {
        // SAFETY: the handles are live, and the driver checks the range.
        let mapping = unsafe {
            create!(clEnqueueMapBuffer(
                self.0,
                buffer.handle.0,
                blocking,
                access,
                bytes.start,
                bytes.len(),
                0,
                null(),
                null_mut()
            ))
        }?;
        Ok(NonNull::new(mapping.cast()).expect("`create!` rejects null"))
    }

    /// Queues `kernel`, with an event only if `watched`: one makes a launch a quarter dearer.
    ///
    /// # Safety
    /// With its present arguments and `size`, the kernel must stay within its buffers.
    pub(crate) unsafe fn run(
        &self,
        kernel: &Kernel,
        size: &WorkSize,
        watched: bool,
    ) -> CallResult<Option<Event>> {
        let mut event = null_mut();
        let event_out = if watched { &raw mut event } else { null_mut() };
        let (global, local) = (&size.global, &size.local);
        // SAFETY: both sizes have one dimension, and the caller vouches for the kernel.
        unsafe {
            call!(clEnqueueNDRangeKernel(
                self.0,
                kernel.handle.0,
                1,
                null(),
                global,
                local,
                0,
                null(),
                event_out
            ))
        }?;
        Ok(watched.then(|| Event(event)))
    }
}

/// Host memory that the device copies to and from by itself, one transfer at a time.
pub(crate) struct PinnedBlock {
    bytes: NonNull<[u8]>,
    transfer: Option<Event>,
    /// Stays mapped for as long as it lives.
    buffer: std::mem::ManuallyDrop<Buffer>,
}

// SAFETY: the block owns its mapping, which belongs to no thread.
unsafe impl Send for PinnedBlock {}

impl PinnedBlock {
    pub(crate) fn new(context: &Context, queue: &CommandQueue, size: usize) -> CallResult<Self> {
        let buffer = context.allocate_pinned(size)?;
        let start = queue.map(
            &buffer,
            ffi::CL_MAP_READ | ffi::CL_MAP_WRITE,
            ffi::CL_TRUE,
            0..size,
        )?;
        // SAFETY: the mapping has `size` writable bytes. Afterwards they are initialised.
        unsafe { ptr::write_bytes(start.as_ptr(), 0, size) };
        let bytes = NonNull::slice_from_raw_parts(start, size);
        Ok(Self {
            bytes,
            transfer: None,
            buffer: std::mem::ManuallyDrop::new(buffer),
        })
    }

    /// Waits for the transfer in flight, if there is one, and lends the memory.
    pub(crate) fn settle(&mut self) -> CallResult<&mut [u8]> {
        if let Some(transfer) = &self.transfer {
            transfer.wait()?;
            self.transfer = None;
        }
        // SAFETY: the mapping is initialised and lives as long as `self`; no transfer is using it.
        Ok(unsafe { self.bytes.as_mut() })
    }

    /// Starts copying the block's first bytes to `bytes` of `target`.
    pub(crate) fn send(
        &mut self,
        queue: &CommandQueue,
        target: &Buffer,
        bytes: Range<usize>,
    ) -> CallResult<()> {
        let source = self.settle()?[..bytes.len()].as_ptr().cast();
        let mut event = null_mut();
        // SAFETY: the block is long enough, and is neither lent nor freed until the event has ended.
        unsafe {
            call!(clEnqueueWriteBuffer(
                queue.0,
                target.handle.0,
                ffi::CL_FALSE,
                bytes.start,
                bytes.len(),
                source,
                0,
                null(),
                &mut event
            ))
        }?;
        self.transfer = Some(Event(event));
        queue.flush()
    }

    /// Starts copying `bytes` of `source` to the start of the block.
    pub(crate) fn receive(
        &mut self,
        queue: &CommandQueue,
        source: &Buffer,
        bytes: Range<usize>,
    ) -> CallResult<()> {
        let target = self.settle()?[..bytes.len()].as_mut_ptr().cast();
        let mut event = null_mut();
        // SAFETY: as in `send`.
        unsafe {
            call!(clEnqueueReadBuffer(
                queue.0,
                source.handle.0,
                ffi::CL_FALSE,
                bytes.start,
                bytes.len(),
                target,
                0,
                null(),
                &mut event
            ))
        }?;
        self.transfer = Some(Event(event));
        queue.flush()
    }
}

impl Drop for PinnedBlock {
    fn drop(&mut self) {
        // After a failed wait the device may still use the memory, so it is leaked.
        if self.settle().is_ok() {
            // SAFETY: the field is not used again.
            unsafe { std::mem::ManuallyDrop::drop(&mut self.buffer) };
        }
    }
}
