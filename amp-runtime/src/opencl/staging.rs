//! Moves elements between the host and a device.
//!
//! A driver copies ordinary memory through one small pinned buffer on one thread, at a fraction
//! of the bus's speed. Instead, several threads pack a transfer into a pinned *parcel*, which the
//! device takes while the host goes on. Large transfers go through *lanes*: each is a thread with
//! two pinned blocks, and works on one while the device works on the other. A CPU's buffers are
//! mapped instead, so that all the threads work on them directly.

#![expect(unsafe_code, reason = "shares a transfer among threads")]

use std::ops::Range;

use parking_lot::Mutex;

use super::timing::stopwatch_after;
use super::{Queue, Ticket};
use crate::cl::{Buffer, CallResult, CommandQueue, DeviceType, Move, PinnedBlock, Rows};
use crate::error::{Result, Stage};
use crate::memory::crew::{MOST_THREADS, together};
use crate::memory::pieces::{PIECE_BYTES, Pieces};
use crate::memory::{Elements, HostMemory, Sink, Source};
use crate::profile::{Sample, Stopwatch, Work};
use crate::unwind::on_unwind;

/// Mapping costs one more round trip than the driver's copy does.
const LEAST_MAPPED_BYTES: usize = 2 << 20;
const LEAST_LANE_BYTES: usize = 8 << 20;
/// The sizes that go in parcels. The driver's own copy is quicker between them, and lanes above.
const PARCEL_BYTES: [Range<usize>; 2] = [0..64 << 10, 512 << 10..LEAST_LANE_BYTES];

pub(super) type Lane = [PinnedBlock; 2];

impl Queue {
    /// Copies `rows` of `source` to `buffer`. The device is done with `source` on return.
    pub(crate) fn upload(
        &self,
        source: &Source<'_>,
        buffer: &Buffer,
        rows: Move,
    ) -> Result<Ticket> {
        let sample = || Some(Sample::of(source, rows.from));
        if let Some(parcel) = self.parcel(source.elements(), rows) {
            let packed = rows.from.packed();
            // SAFETY: the parcel is this thread's alone, and is then kept until the command has ended.
            let send = || unsafe {
                source.pack(Move::new(rows.from, packed), &mut parcel.elements.sink());
                self.begin_upload(parcel.elements, buffer, Move::new(packed, rows.to), sample)
            };
            let ticket = on_unwind(send, |_| self.drain());
            self.keep_until_settled(parcel);
            return ticket.and_then(|ticket| self.flush().map(|()| ticket));
        }
        let (_span, commands) = (self.transfer_span(Work::Upload, rows), self.commands()?);
        let stopwatch = stopwatch_after(commands);
        let outcome = self.device.with_memory(|| {
            if self.is_mapped(rows.to) {
                return source.write_mapped(commands, buffer, rows);
            }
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
        stopwatch.stop_on(|| (self.transfer(Work::Upload, rows, sample()), self.track()));
        self.counters.uploaded.add(rows.size());
        Ok(self.issue_ticket())
    }

    /// Copies `rows` of `buffer` to `sink`, after all earlier commands.
    pub(crate) fn download(&self, buffer: &Buffer, sink: &mut Sink<'_>, rows: Move) -> Result<()> {
        let _span = self.transfer_span(Work::Download, rows);
        let stopwatch = match self.parcel(sink.elements(), rows) {
            // SAFETY: the parcel is this thread's alone, and the device is done with it once it is received.
            Some(parcel) => unsafe {
                let (packed, mut room) = (rows.to.packed(), parcel.elements.sink());
                let stopwatch = self.receive(buffer, &mut room, Move::new(rows.from, packed))?;
                sink.unpack(&parcel.elements.source(), Move::new(packed, rows.to));
                stopwatch
            },
            None => self.receive(buffer, sink, rows)?,
        };
        stopwatch.stop_on(|| {
            // SAFETY: the rows have just been set, and the sink is borrowed exclusively.
            let sample = Sample::of(&unsafe { sink.elements().source() }, rows.to);
            (
                self.transfer(Work::Download, rows, Some(sample)),
                self.track(),
            )
        });
        self.counters.downloaded.add(rows.size());
        Ok(())
    }

    /// A download that needs no parcel. The stopwatch starts when earlier commands have ended.
    fn receive(&self, buffer: &Buffer, sink: &mut Sink<'_>, rows: Move) -> Result<Stopwatch> {
        let mut transfer = |commands: &CommandQueue| {
            if self.is_mapped(rows.from) {
                return sink.read_mapped(commands, buffer, rows);
            }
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
                        unsafe { sink.decode(bytes, piece.to) };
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
            let stopwatch = stopwatch_after(commands);
            (self.device.with_memory(|| transfer(commands))).map(|()| stopwatch)
        })
    }

    /// Whether these rows of a buffer are reached by mapping it. A driver may copy all of a mapping,
    /// and with it other threads' elements between the rows, though PoCL does not.
    fn is_mapped(&self, rows: Rows) -> bool {
        let info = &self.device.info;
        info.device_type == DeviceType::Cpu
            && rows.size() >= LEAST_MAPPED_BYTES
            && (info.is_pocl() || !rows.has_gaps())
    }

    /// Whether the driver's own copy is the best.
    fn is_direct(&self, host: Elements) -> bool {
        (self.device.shares_host_memory() && host.is_plain()) || host.is_pinned_for(self.device)
    }

    fn parcel(&self, host: Elements, rows: Move) -> Option<HostMemory> {
        let is_wanted = PARCEL_BYTES
            .iter()
            .any(|sizes| sizes.contains(&rows.size()))
            && !self.is_direct(host);
        is_wanted.then(|| HostMemory::pinned_parcel(rows.size(), self.device))?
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
        if total < LEAST_LANE_BYTES || stride > PIECE_BYTES || self.is_direct(host) {
            return None;
        }
        // Drivers spin while they wait, so only this thread waits for earlier commands.
        if let Err(error) = commands.finish() {
            return Some(Err(error));
        }
        let wanted = total.div_ceil(PIECE_BYTES).min(*MOST_THREADS);
        let pieces = Pieces::new(whole, stride, wanted);
        // With one lane in hand, a thread that gets none only leaves more pieces for the others.
        let (first, outcome) = (Mutex::new(Some(self.lane(commands)?)), Mutex::new(Ok(())));
        together(wanted, &|| {
            let first = first.lock().take();
            let Some(mut lane) = first.or_else(|| self.lane(commands)) else {
                return;
            };
            if let Err(error) = work(&mut lane, &pieces) {
                *outcome.lock() = Err(error);
                return;
            }
            let mut spare = self.device.spare_lanes.lock();
            if spare.len() < 2 * *MOST_THREADS {
                spare.push(lane);
            }
        });
        Some(outcome.into_inner())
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
