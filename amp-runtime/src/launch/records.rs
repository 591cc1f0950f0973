//! What a kernel tells the host: its failed check, and what it printed.

use std::sync::Arc;

use amp_compiler::ir::MessageId;
use amp_compiler::report::{self, Report};
use amp_compiler::{FaultKind, Messages, Stream};
use amp_core::Location;
use smallvec::SmallVec;

use super::Launch;
use crate::cl::{Buffer, Move};
use crate::error::{Error, ErrorKind, Result, Stage, warn};
use crate::memory::{Sink, Source};
use crate::opencl::{Lease, Queue};

const LOG_BYTES: usize = 16 << 20;

/// Reads bookkeeping, which is not counted as traffic, once the kernel has ended.
fn read(queue: &Queue, buffer: &Buffer, bytes: &mut [u8]) -> Result<()> {
    let all = Move::first(bytes.len());
    queue.block_on(Stage::Running, |commands| {
        Sink::new(bytes).read_from(commands, buffer, all)
    })
}

pub(super) fn empty_log(queue: &Arc<Queue>) -> Result<Lease> {
    let (log, commands) = (Lease::new(queue, LOG_BYTES)?, queue.commands()?);
    let header = report::log_header(LOG_BYTES);
    let written = queue.device.with_memory(|| {
        Source::new(&header).write_to(commands, &log, Move::first(size_of_val(&header)))
    });
    written
        .map(|()| log)
        .map_err(|cause| queue.condemn(Stage::Uploading, cause))
}

/// Prints through the macros, so that test harnesses capture it.
pub(super) fn print(messages: &Messages, message: MessageId, payload: &[u64]) {
    let printed = messages.print(message, payload);
    match printed.stream {
        Stream::Stdout => print!("{}", printed.text),
        Stream::Stderr => eprint!("{}", printed.text),
    }
}

impl Launch<'_> {
    /// The error for an item's panic, the same on every accelerator.
    pub(super) fn fault(
        &self,
        kind: FaultKind,
        text: String,
        location: Option<&Location>,
        item: usize,
    ) -> Error {
        let kind = match kind {
            FaultKind::OutOfBounds => ErrorKind::OutOfBounds,
            FaultKind::Arithmetic => ErrorKind::Arithmetic,
            FaultKind::DivergentBarrier => ErrorKind::DivergentBarrier,
            FaultKind::Panic => ErrorKind::Panic,
        };
        let error = Error::new(kind, text)
            .in_item(self.index_of(item))
            .during(Stage::Running);
        location.into_iter().fold(error, Error::at)
    }

    /// The index in the user's domain of the item with this number in the grid.
    pub(super) fn index_of(&self, item: usize) -> Vec<usize> {
        let mut coordinates = self.grid.coordinates(item);
        let local = coordinates.split_off(self.instance.planner.kernel().outer_rank());
        let tile = &self.grid.extent[coordinates.len()..];
        for (k, local) in local.into_iter().enumerate() {
            coordinates[k] = coordinates[k] * tile[k] + local;
        }
        coordinates
    }

    /// Fails if a check did.
    pub(super) fn read_fault(&self, queue: &Queue, record: &Buffer) -> Result<()> {
        let mut bytes = SmallVec::<u8, 256>::from_elem(0, record.size());
        read(queue, record, &mut bytes)?;
        report::decode_fault(&bytes).map_or(
            Ok(()),
            |Report {
                 message,
                 item,
                 payload,
             }| {
                let fault = self.instance.messages.fault(message, &payload);
                Err(self.fault(fault.kind, fault.text, Some(&fault.location), item))
            },
        )
    }

    /// Prints in the order of the items.
    pub(super) fn print_log(&self, queue: &Queue, log: &Buffer) -> Result<()> {
        let mut header = report::log_header(0);
        read(queue, log, &mut header)?;
        let mut bytes = vec![0; report::log_bytes_used(header).min(LOG_BYTES)];
        read(queue, log, &mut bytes)?;
        let mut log = report::decode_log(&bytes);
        log.reports.sort_by_key(|report| report.item);
        for report in &log.reports {
            print(&self.instance.messages, report.message, &report.payload);
        }
        if log.overflowed {
            let (location, shown) = (&self.instance.planner.kernel().location, log.reports.len());
            warn(format_args!(
                "the kernel at {location} printed more than its {} MiB log holds; all but {shown} messages were lost",
                LOG_BYTES >> 20
            ));
        }
        Ok(())
    }
}
