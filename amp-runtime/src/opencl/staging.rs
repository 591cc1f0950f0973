//! Moves elements between the host and a device.
//!
//! A driver copies ordinary memory through one small pinned buffer on one thread, at a fraction
//! of the bus's speed. Large transfers go through *lanes* instead: each is a thread with two
//! pinned blocks, and works on one while the device works on the other.

use std::num::NonZero;
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::{Queue, Ticket};
use crate::cl::{Buffer, CallResult, CommandQueue, PinnedBlock};
use crate::error::{Result, Stage};
use crate::memory::{Sink, Source};

/// Small enough to stay in a core's cache, and large enough that a call's cost does not count.
const BLOCK_BYTES: usize = 2 << 20;
/// Below this, starting threads costs more than the driver's own copy loses.
const LEAST_STAGED_BYTES: usize = 8 << 20;
/// About a dozen threads fill a PCIe 5 link.
static MOST_LANES: LazyLock<usize> = LazyLock::new(|| {
    thread::available_parallelism()
        .map_or(1, NonZero::get)
        .min(12)
});

pub(super) type Lane = [PinnedBlock; 2];

/// Hands out the pieces of a transfer, as byte ranges from its start, to whichever lane is free.
struct Pieces {
    next: AtomicUsize,
    step: usize,
    total: usize,
}

impl Pieces {
    fn take(&self) -> Option<Range<usize>> {
        let start = self.next.fetch_add(self.step, Ordering::Relaxed);
        (start < self.total).then(|| start..self.total.min(start + self.step))
    }
}

fn shifted(piece: &Range<usize>, offset: usize) -> Range<usize> {
    piece.start + offset..piece.end + offset
}

impl Queue {
    /// Copies `source` to `offset` bytes into `buffer`. The device is done with `source` on return.
    pub(crate) fn upload(
        &self,
        source: &Source<'_>,
        buffer: &Buffer,
        offset: usize,
    ) -> Result<Ticket> {
        let commands = self.commands()?;
        let (total, stride) = (source.elements().device_bytes(), source.elements().stride());
        if total == 0 {
            return Ok(self.issue_ticket());
        }
        let outcome = self.device.with_memory(|| {
            let staged = self.through_lanes(commands, total, stride, |lane, pieces| {
                let [mut block, mut other] = lane.each_mut();
                while let Some(piece) = pieces.take() {
                    source.encode(piece.start / stride, &mut block.settle()?[..piece.len()]);
                    block.send(commands, buffer, shifted(&piece, offset))?;
                    (block, other) = (other, block);
                }
                block.settle().and(other.settle()).map(drop)
            });
            staged.unwrap_or_else(|| source.write_to(commands, buffer, offset))
        });
        outcome.map_err(|cause| self.condemn(Stage::Uploading, cause))?;
        self.uploaded.fetch_add(total as u64, Ordering::Relaxed);
        Ok(self.issue_ticket())
    }

    /// Fills `sink` from `offset` bytes into `buffer`, after all earlier commands.
    pub(crate) fn download(
        &self,
        buffer: &Buffer,
        offset: usize,
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        let (total, stride) = (sink.elements().device_bytes(), sink.elements().stride());
        if total == 0 {
            return Ok(());
        }
        let mut transfer = |commands: &CommandQueue| {
            let staged = self.through_lanes(commands, total, stride, |lane, pieces| {
                let [mut arriving, mut arrived] = lane.each_mut();
                let mut waiting: Option<Range<usize>> = None;
                loop {
                    let next = pieces.take();
                    if let Some(piece) = &next {
                        arriving.receive(commands, buffer, shifted(piece, offset))?;
                    }
                    if let Some(piece) = waiting {
                        let bytes = &arrived.settle()?[..piece.len()];
                        // SAFETY: each piece is handed out once, and pieces share no element.
                        #[expect(unsafe_code)]
                        unsafe {
                            sink.decode(piece.start / stride, bytes)
                        };
                    }
                    if next.is_none() {
                        return Ok(());
                    }
                    (waiting, arriving, arrived) = (next, arrived, arriving);
                }
            });
            staged.unwrap_or_else(|| sink.read_from(commands, buffer, offset))
        };
        self.block_on(Stage::Downloading, |commands| {
            self.device.with_memory(|| transfer(commands))
        })?;
        self.downloaded.fetch_add(total as u64, Ordering::Relaxed);
        Ok(())
    }

    pub(crate) fn zero(&self, buffer: &Buffer, bytes: Range<usize>) -> Result<Ticket> {
        let commands = self.commands()?;
        if bytes.is_empty() {
            return Ok(self.issue_ticket());
        }
        let outcome = self
            .device
            .with_memory(|| commands.zero(buffer, bytes.clone()));
        outcome.map_err(|cause| self.device.error(Stage::Allocating, cause))?;
        self.zeroed.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        Ok(self.issue_ticket())
    }

    /// Runs `work` on as many lanes as `total` bytes deserve, or returns `None` if that is none.
    fn through_lanes(
        &self,
        commands: &CommandQueue,
        total: usize,
        stride: usize,
        work: impl Fn(&mut Lane, &Pieces) -> CallResult<()> + Sync,
    ) -> Option<CallResult<()>> {
        if total < LEAST_STAGED_BYTES || stride > BLOCK_BYTES || self.device.shares_host_memory() {
            return None;
        }
        // Drivers spin while they wait, so only this thread waits for earlier commands.
        if let Err(error) = commands.finish() {
            return Some(Err(error));
        }
        let wanted = total.div_ceil(BLOCK_BYTES).min(*MOST_LANES);
        // Several pieces a lane, or nothing would overlap.
        let step = (total / (4 * wanted)).clamp(stride, BLOCK_BYTES) / stride * stride;
        let pieces = Pieces {
            next: AtomicUsize::new(0),
            step,
            total,
        };
        let run = |mut lane: Lane| {
            work(&mut lane, &pieces)?;
            let mut spare = self.device.spare_lanes.lock();
            if spare.len() < *MOST_LANES {
                spare.push(lane);
            }
            Ok(())
        };
        let own_lane = self.lane(commands)?;
        Some(thread::scope(|scope| {
            // A thread or a lane that cannot be had leaves more pieces for the others.
            let start = |_| {
                let thread = thread::Builder::new().name("amp-transfer".into());
                thread
                    .spawn_scoped(scope, || self.lane(commands).map_or(Ok(()), run))
                    .ok()
            };
            let helpers: Vec<_> = (1..wanted).filter_map(start).collect();
            let outcomes = helpers.into_iter().map(|helper| {
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            outcomes.fold(run(own_lane), Result::and)
        }))
    }

    fn lane(&self, commands: &CommandQueue) -> Option<Lane> {
        let spare = self.device.spare_lanes.lock().pop();
        spare.or_else(|| {
            let context = self.device.context().ok()?;
            let block = || {
                PinnedBlock::new(context, commands, BLOCK_BYTES)
                    .inspect_err(|error| tracing::debug!(%error, "no pinned memory; transfers will be slower"))
                    .ok()
            };
            Some([block()?, block()?])
        })
    }
}
