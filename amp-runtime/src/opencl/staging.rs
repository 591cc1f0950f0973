//! Moves elements between the host and a device.
//!
//! A driver copies ordinary memory through one small pinned buffer on one thread, at a fraction
//! of the bus's speed. Large transfers go through *lanes* instead: each is a thread with two
//! pinned blocks, and works on one while the device works on the other.

use std::sync::atomic::Ordering;
use std::thread;

use super::{Queue, Ticket};
use crate::cl::{Buffer, CallResult, CommandQueue, Move, PinnedBlock};
use crate::error::{Result, Stage};
use crate::memory::threads::{LEAST_SHARED_BYTES, MOST_THREADS, PIECE_BYTES, Pieces};
use crate::memory::{Elements, Sink, Source};

const PAGE_BYTES: usize = 4096;

pub(super) type Lane = [PinnedBlock; 2];

impl Queue {
    /// Copies `rows` of `source` to `buffer`. The device is done with `source` on return.
    pub(crate) fn upload(
        &self,
        source: &Source<'_>,
        buffer: &Buffer,
        rows: Move,
    ) -> Result<Ticket> {
        let commands = self.commands()?;
        let outcome = self.device.with_memory(|| {
            let staged = self.through_lanes(commands, source.elements(), rows, |lane, pieces| {
                let [mut block, mut other] = lane.each_mut();
                while let Some(piece) = pieces.take() {
                    source.encode(piece.from, block.settle()?);
                    block.send(commands, buffer, piece.to)?;
                    (block, other) = (other, block);
                }
                block.settle().and(other.settle()).map(drop)
            });
            staged.unwrap_or_else(|| source.write_to(commands, buffer, rows))
        });
        outcome.map_err(|cause| self.condemn(Stage::Uploading, cause))?;
        self.uploaded
            .fetch_add(rows.size() as u64, Ordering::Relaxed);
        Ok(self.issue_ticket())
    }

    /// Copies `rows` of `buffer` to `sink`, after all earlier commands.
    pub(crate) fn download(&self, buffer: &Buffer, sink: &mut Sink<'_>, rows: Move) -> Result<()> {
        let mut transfer = |commands: &CommandQueue| {
            let staged = self.through_lanes(commands, sink.elements(), rows, |lane, pieces| {
                let [mut arriving, mut arrived] = lane.each_mut();
                let mut waiting: Option<Move> = None;
                loop {
                    let next = pieces.take();
                    if let Some(piece) = next {
                        arriving.receive(commands, buffer, piece.from)?;
                    }
                    if let Some(piece) = waiting {
                        let bytes = arrived.settle()?;
                        // SAFETY: each piece is handed out once, and pieces share no element.
                        #[expect(unsafe_code)]
                        unsafe {
                            sink.decode(bytes, piece.to)
                        };
                    }
                    if next.is_none() {
                        return Ok(());
                    }
                    (waiting, arriving, arrived) = (next, arrived, arriving);
                }
            });
            staged.unwrap_or_else(|| sink.read_from(commands, buffer, rows))
        };
        self.block_on(Stage::Downloading, |commands| {
            self.device.with_memory(|| transfer(commands))
        })?;
        self.downloaded
            .fetch_add(rows.size() as u64, Ordering::Relaxed);
        Ok(())
    }

    /// Runs `work` on as many lanes as the transfer deserves, or returns `None` if that is none.
    fn through_lanes(
        &self,
        commands: &CommandQueue,
        host: Elements,
        whole: Move,
        work: impl Fn(&mut Lane, &Pieces) -> CallResult<()> + Sync,
    ) -> Option<CallResult<()>> {
        let (total, stride) = (whole.size(), host.granule());
        let is_direct = self.device.shares_host_memory() || host.is_pinned_for(self.device);
        if total < LEAST_SHARED_BYTES || stride > PIECE_BYTES || is_direct {
            return None;
        }
        // Drivers spin while they wait, so only this thread waits for earlier commands.
        if let Err(error) = commands.finish() {
            return Some(Err(error));
        }
        let wanted = total.div_ceil(PIECE_BYTES).min(*MOST_THREADS);
        // Several pieces a lane, or nothing would overlap.
        let step = (total / (4 * wanted))
            .next_multiple_of(PAGE_BYTES)
            .clamp(stride, PIECE_BYTES)
            / stride
            * stride;
        let pieces = Pieces::new(whole, step);
        let run = |mut lane: Lane| {
            work(&mut lane, &pieces)?;
            let mut spare = self.device.spare_lanes.lock();
            if spare.len() < *MOST_THREADS {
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
                PinnedBlock::new(context, commands, PIECE_BYTES)
                    .inspect_err(|error| tracing::debug!(%error, "no pinned memory; transfers will be slower"))
                    .ok()
            };
            Some([block()?, block()?])
        })
    }
}
