//! In-order command queues, and their events.

#![expect(unsafe_code, reason = "calls the driver")]

use std::ops::Range;
use std::ptr::{NonNull, null, null_mut};
use std::time::Duration;

use ocl::ffi;

use super::query::query;
use super::status::check;
use super::{Buffer, CallResult, Context, Kernel, Notice, Rows};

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

    /// When the finished command of a timed queue ended, on the device's clock.
    pub(crate) fn end_time(&self) -> CallResult<Duration> {
        self.time_of(ffi::CL_PROFILING_COMMAND_END)
    }

    /// How long that command was in the queue before it started, and how long it then took.
    pub(crate) fn delay_and_time(&self) -> CallResult<[Duration; 2]> {
        let queued = self.time_of(ffi::CL_PROFILING_COMMAND_QUEUED)?;
        let start = self.time_of(ffi::CL_PROFILING_COMMAND_START)?;
        Ok([
            start.saturating_sub(queued),
            self.end_time()?.saturating_sub(start),
        ])
    }

    fn time_of(&self, moment: ffi::cl_profiling_info) -> CallResult<Duration> {
        let nanoseconds = query!(clGetEventProfilingInfo(self.0, moment));
        nanoseconds.value().map(Duration::from_nanos)
    }

    /// Another reference to it.
    pub(crate) fn share(&self) -> Option<Self> {
        // SAFETY: the event is live.
        let retained = unsafe { call!(clRetainEvent(self.0)) };
        retained.ok().map(|()| Self(self.0))
    }

    /// Fails if the command did.
    pub(crate) fn is_complete(&self) -> CallResult<bool> {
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
        Self::with_properties(context, 0)
    }

    /// A queue whose events have times.
    pub(crate) fn timed(context: &Context) -> CallResult<Self> {
        Self::with_properties(context, ffi::CL_QUEUE_PROFILING_ENABLE)
    }

    fn with_properties(context: &Context, properties: u64) -> CallResult<Self> {
        let (context, device) = (context.handle.0, context.id.device);
        // SAFETY: the device belongs to the context.
        unsafe { create!(clCreateCommandQueue(context, device, properties)) }.map(Self)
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

    /// An event that ends when all earlier commands have, and `others`, which hold up later ones.
    pub(crate) fn mark(&self, others: &[&Event]) -> CallResult<Event> {
        let handles: Vec<_> = others.iter().map(|event| event.0).collect();
        let (count, mut event) = (handles.len() as u32, null_mut());
        // SAFETY: the events are live, and the driver refuses those of another context.
        unsafe {
            if count > 0 {
                call!(clEnqueueBarrierWithWaitList(
                    self.0,
                    count,
                    handles.as_ptr(),
                    null_mut()
                ))?;
            }
            call!(clEnqueueMarkerWithWaitList(self.0, 0, null(), &mut event))?;
        }
        Ok(Event(event))
    }

    /// Waits until what the device wrote to a buffer from [`Context::wrap`] is in the host's memory.
    pub(crate) fn publish(&self, buffer: &Buffer, bytes: Range<usize>) -> CallResult<()> {
        let (mapping, mapped) = self.map(buffer, ffi::CL_MAP_READ, bytes, Notice::Event)?;
        // The mapping may be writing to borrowed memory, whether or not it could be undone.
        self.unmap(buffer, mapping)
            .and_then(|()| mapped.iter().try_for_each(Event::wait))
            .inspect_err(|_| _ = self.finish())
    }

    /// Waits for earlier commands, and lends `read` the bytes from the first of `rows` to the last.
    pub(crate) fn lend_for_reading(
        &self,
        buffer: &Buffer,
        rows: Rows,
        read: impl FnOnce(NonNull<[u8]>),
    ) -> CallResult<()> {
        self.lend(buffer, ffi::CL_MAP_READ, rows.span(), read)
    }

    /// The same for `write`, which has to set all of `rows`.
    pub(crate) fn lend_for_writing(
        &self,
        buffer: &Buffer,
        rows: Rows,
        write: impl FnOnce(NonNull<[u8]>),
    ) -> CallResult<()> {
        let access = match rows.has_gaps() {
            true => ffi::CL_MAP_WRITE,
            false => ffi::CL_MAP_WRITE_INVALIDATE_REGION,
        };
        self.lend(buffer, access, rows.span(), write)
    }

    fn lend(
        &self,
        buffer: &Buffer,
        access: u64,
        bytes: Range<usize>,
        work: impl FnOnce(NonNull<[u8]>),
    ) -> CallResult<()> {
        let (mapping, _) = self.map(buffer, access, bytes.clone(), Notice::Return)?;
        work(NonNull::slice_from_raw_parts(mapping, bytes.len()));
        self.unmap(buffer, mapping)
    }

    /// Waits until `mapping` is undone.
    fn unmap(&self, buffer: &Buffer, mapping: NonNull<u8>) -> CallResult<()> {
        let mut event = null_mut();
        // SAFETY: the handles are live, and the driver checks that it made the mapping.
        unsafe {
            call!(clEnqueueUnmapMemObject(
                self.0,
                buffer.handle.0,
                mapping.as_ptr().cast(),
                0,
                null(),
                &mut event
            ))
        }?;
        Event(event).wait()
    }

    /// The mapping can be used once `notice` has come.
    pub(super) fn map(
        &self,
        buffer: &Buffer,
        access: u64,
        bytes: Range<usize>,
        notice: Notice,
    ) -> CallResult<(NonNull<u8>, Option<Event>)> {
        let mut mapping = null_mut();
        let event = notice.enqueue(|event| {
            // SAFETY: the handles are live, and the driver checks the range.
            mapping = unsafe {
                create!(clEnqueueMapBuffer(
                    self.0,
                    buffer.handle.0,
                    notice.blocks(),
                    access,
                    bytes.start,
                    bytes.len(),
                    0,
                    null(),
                    event
                ))
            }?;
            Ok(())
        })?;
        Ok((
            NonNull::new(mapping.cast()).expect("`create!` rejects null"),
            event,
        ))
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
