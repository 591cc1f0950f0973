//! Transfers that return once they are queued.

#![expect(unsafe_code, reason = "starts transfers that outlast the call")]

use std::sync::Arc;

use super::traffic::Counter;
use super::{Lease, Queue, Ticket};
use crate::cl::{Buffer, CallResult, CommandQueue, Event, Move, Notice, Rows};
use crate::error::{Result, Stage};
use crate::memory::Elements;
use crate::profile::{Activity, Sample, Work};

impl Queue {
    fn submit_counted(
        &self,
        stage: Stage,
        (counter, bytes): (&Counter, usize),
        describe: impl Fn() -> Activity,
        run: impl Fn(&CommandQueue, bool) -> CallResult<Option<Event>>,
    ) -> Result<Ticket> {
        let (ticket, _) = self.submit(stage, false, |commands, with_event| {
            self.profiled((commands, with_event), &describe, &run)
        })?;
        counter.add(bytes);
        Ok(ticket)
    }

    pub(crate) fn zero(self: &Arc<Self>, buffer: &Buffer, rows: Rows) -> Result<Ticket> {
        if rows.count > 1 {
            // OpenCL fills no rectangles.
            let zeros = Lease::new(self, rows.size())?;
            self.zero(&zeros, Rows::of(0..rows.size()))?;
            return self.copy_counting(&zeros, buffer, Move::new(rows.packed(), rows), 0);
        }
        self.submit_counted(
            Stage::Allocating,
            (&self.counters.zeroed, rows.size()),
            || Activity::on_data(Work::Zero, rows.size(), self.device),
            |commands, with_event| commands.zero(buffer, rows.span(), with_event),
        )
    }

    /// Copies between buffers of this device, or between rows of one that share no byte.
    pub(crate) fn copy(
        self: &Arc<Self>,
        source: &Buffer,
        target: &Buffer,
        rows: Move,
    ) -> Result<Ticket> {
        if rows.from.count == 1 || !std::ptr::eq(source, target) {
            return self.copy_counting(source, target, rows, rows.size());
        }
        let (between, packed) = (Lease::new(self, rows.size())?, rows.from.packed());
        self.copy_counting(source, &between, Move::new(rows.from, packed), 0)?;
        self.copy(&between, target, Move::new(packed, rows.to))
    }

    fn copy_counting(
        &self,
        source: &Buffer,
        target: &Buffer,
        rows: Move,
        bytes: usize,
    ) -> Result<Ticket> {
        self.submit_counted(
            Stage::Copying,
            (&self.counters.copied, bytes),
            || Activity::on_data(Work::Copy, bytes, self.device),
            |commands, with_event| commands.copy(source, target, rows, with_event),
        )
    }

    /// # Safety
    /// The rows of `host` must stay valid and unchanged until the command has ended, even if this
    /// returns an error.
    pub(crate) unsafe fn begin_upload(
        &self,
        host: Elements,
        buffer: &Buffer,
        rows: Move,
        sample: impl Fn() -> Option<Sample>,
    ) -> Result<Ticket> {
        let _span = self.transfer_span(Work::Upload, rows);

        let host = host.plain_start(rows.from);
        self.submit_counted(
            Stage::Uploading,
            (&self.counters.uploaded, rows.size()),
            || self.transfer(Work::Upload, rows, sample()),
            |commands, with_event| {
                // SAFETY: the caller's promise.
                unsafe { commands.write(host, buffer, rows, Notice::queued(with_event)) }
            },
        )
    }

    /// # Safety
    /// The rows of `host` must stay writable and be used by nothing else until the command has
    /// ended, even if this returns an error.
    pub(crate) unsafe fn begin_download(
        &self,
        buffer: &Buffer,
        host: Elements,
        rows: Move,
    ) -> Result<Ticket> {
        let _span = self.transfer_span(Work::Download, rows);
        let host = host.plain_start(rows.to);
        self.submit_counted(
            Stage::Downloading,
            (&self.counters.downloaded, rows.size()),
            || Activity::on_data(Work::Download, rows.size(), self.device),
            |commands, with_event| {
                // SAFETY: the caller's promise, and any bytes are valid plain elements.
                unsafe { commands.read(buffer, host, rows, Notice::queued(with_event)) }
            },
        )
    }
}
