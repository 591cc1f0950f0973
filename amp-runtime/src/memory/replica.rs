//! A storage's copy on one device.

use std::ops::Range;
use std::sync::Arc;

use super::ranges::RangeSet;
use super::{Sink, Source};
use crate::cl::Buffer;
use crate::error::{Error, Result};
use crate::opencl::{Lease, Queue, Ticket};

pub(super) struct Replica {
    lease: Lease,
    stride: usize,
    /// The elements whose latest values are here, once the writer has run.
    pub(super) current: RangeSet,
    /// The queue of the last write, and the write's place in it.
    writer: Arc<Queue>,
    last_write: Ticket,
}

impl Replica {
    /// `len * stride` must not overflow.
    pub(super) fn new(queue: &Arc<Queue>, len: usize, stride: usize) -> Result<Self> {
        Ok(Self {
            lease: Lease::new(queue, len * stride)?,
            stride,
            current: RangeSet::default(),
            writer: Arc::clone(queue),
            last_write: Ticket::default(),
        })
    }

    pub(super) fn is_on(&self, queue: &Queue) -> bool {
        std::ptr::eq(self.writer.device, queue.device)
    }

    pub(super) fn buffer(&self) -> &Arc<Buffer> {
        &self.lease
    }

    /// Makes later commands of `queue` see every write so far.
    pub(super) fn order_read(&mut self, queue: &Arc<Queue>) {
        if !Arc::ptr_eq(&self.writer, queue) {
            self.writer.drain();
        }
        self.lease.share_with(queue);
    }

    /// Makes later commands of `queue` come after every read and write so far.
    pub(super) fn order_write(&mut self, queue: &Arc<Queue>) {
        self.lease.claim_for(queue);
    }

    pub(super) fn wrote(&mut self, range: &Range<usize>, queue: &Arc<Queue>, ticket: Ticket) {
        if !Arc::ptr_eq(&self.writer, queue) {
            self.writer = Arc::clone(queue);
        }
        self.last_write = ticket;
        self.current.insert(range);
    }

    /// Notes a write like the last one.
    pub(super) fn wrote_again(&mut self, ticket: Ticket) {
        self.last_write = ticket;
    }

    /// If the last write is known to have failed, gives up the contents and says why.
    pub(super) fn take_loss(&mut self) -> Option<(RangeSet, Error)> {
        let error = self.writer.failure_of(self.last_write)?;
        self.last_write = Ticket::default();
        Some((std::mem::take(&mut self.current), error))
    }

    pub(super) fn wait(&self) {
        self.writer.drain();
    }

    pub(super) fn upload(
        &mut self,
        queue: &Arc<Queue>,
        range: &Range<usize>,
        source: &Source<'_>,
    ) -> Result<()> {
        self.order_write(queue);
        let ticket = queue.upload(source, &self.lease, range.start * self.stride)?;
        self.wrote(range, queue, ticket);
        Ok(())
    }

    pub(super) fn zero(&mut self, queue: &Arc<Queue>, range: &Range<usize>) -> Result<()> {
        self.order_write(queue);
        let ticket = queue.zero(
            &self.lease,
            range.start * self.stride..range.end * self.stride,
        )?;
        self.wrote(range, queue, ticket);
        Ok(())
    }

    pub(super) fn download(&self, range: &Range<usize>, sink: &mut Sink<'_>) -> Result<()> {
        self.writer
            .download(&self.lease, range.start * self.stride, sink)?;
        // Another thread's wait may have been the one that saw the failure.
        self.writer.failure_of(self.last_write).map_or(Ok(()), Err)
    }
}
