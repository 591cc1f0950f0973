//! Carries bytes from wherever they are to the host or a device, waiting for them or not.
//!
//! A device never works on borrowed memory after the call that lent it has returned. A transfer
//! that is not waited for therefore goes through a *parcel* that the runtime owns, unless its end
//! on the host is a staging array. One that would be over before its parcels were got blocks instead.

#![expect(unsafe_code, reason = "starts transfers that outlast the call")]

use std::sync::Arc;
use std::time::Duration;

use super::mapping::Mapping;
use super::ranges::RangeSet;
use super::replica::Lodging;
use super::{Elements, HostMemory, Source};
use crate::CompletionFuture;
use crate::completion::Batch;
use crate::error::Result;
use crate::opencl::{Queue, Ticket};
use crate::profile::Sample;

/// More goes in several parcels, so that the device starts on one while the next is packed, and
/// transfers of any size can reuse them.
const MOST_PARCEL_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timing {
    /// The host's part is over when the call returns.
    Blocking,
    /// The call returns a handle.
    Queued,
}

/// A storage's copy on the host.
#[derive(Clone)]
pub(super) struct HostCopy {
    pub(super) memory: HostMemory,
    /// Whether a device may work on it between calls.
    pub(super) is_staging: bool,
}

/// Where some bytes are current.
pub(super) enum Holder {
    /// Zeros serve for them.
    Blank,
    Host(HostCopy),
    Device(Lodging),
}

/// Bytes of a storage's host copy that a device is still reading or writing.
pub(super) struct Flight {
    pub(super) positions: RangeSet,
    pub(super) end: CompletionFuture,
    /// `None` if they are leaving. Otherwise, those that do not arrive in place.
    pub(super) parcels: Option<Vec<Parcel>>,
}

/// Bytes in the device's form, and where on the host they belong.
pub(super) struct Parcel(HostMemory, Mapping);

impl Parcel {
    /// # Safety
    /// The parcel must have arrived, and nothing else may be using its place in `host`.
    pub(super) unsafe fn unpack(&self, host: Elements) {
        // SAFETY: the caller's promises.
        let (parcel, mut sink) = unsafe { (self.0.elements.source(), host.sink()) };
        self.1
            .moves(0, 0)
            .for_each(|rows| sink.unpack(&parcel, rows));
    }
}

/// Dropping it waits for whatever uses host memory.
pub(super) struct Errand {
    timing: Timing,
    batches: Vec<Batch>,
    leaving: RangeSet,
    arriving: RangeSet,
    parcels: Vec<Parcel>,
}

/// What an errand has left running. The flights must be given to their storages.
#[derive(Default)]
pub(super) struct Underway {
    pub(super) end: Option<CompletionFuture>,
    pub(super) departure: Option<Flight>,
    pub(super) arrival: Option<Flight>,
}

impl Errand {
    pub(super) fn new(timing: Timing) -> Self {
        let (batches, leaving, arriving, parcels) = Default::default();
        Self {
            timing,
            batches,
            leaving,
            arriving,
            parcels,
        }
    }

    /// Makes the errand's handle end no sooner than what `queue` is given until then.
    pub(super) fn follow(&mut self, queue: &Arc<Queue>) -> Result<Option<&mut Batch>> {
        if self.timing == Timing::Blocking {
            return Ok(None);
        }
        let position = self
            .batches
            .iter()
            .position(|batch| Arc::ptr_eq(&batch.queue, queue));
        Ok(Some(match position {
            Some(position) => &mut self.batches[position],
            None => self.batches.push_mut(Batch::begin(queue)?),
        }))
    }

    /// Returns the ticket of the last write to `target`.
    ///
    /// # Safety
    /// The sources must be current in `holder`, and borrowed.
    pub(super) unsafe fn carry_to_device(
        &mut self,
        holder: &Holder,
        mapping: &Mapping,
        target: &Lodging,
    ) -> Result<Ticket> {
        let (queue, buffer, mut ticket) = (&target.queue, &*target.buffer, Ticket::default());
        match (holder, self.follow(queue)?) {
            (Holder::Blank, _) => {
                for rows in mapping.moves(0, target.base) {
                    ticket = queue.zero(buffer, rows.to)?;
                }
            }
            (Holder::Device(source), _) if Arc::ptr_eq(&source.queue, queue) => {
                for rows in mapping.moves(source.base, target.base) {
                    ticket = queue.copy(&source.buffer, buffer, rows)?;
                }
            }
            (Holder::Host(source), Some(batch)) if source.is_staging => {
                batch.keep(&source.memory);
                self.leaving.insert(&mapping.sources());
                for rows in mapping.moves(0, target.base) {
                    // SAFETY: the batch keeps the memory, and its flight keeps writers off it.
                    ticket = unsafe {
                        let elements = source.memory.elements;
                        let sample = || Some(Sample::of(&elements.source(), rows.from));
                        queue.begin_upload(elements, buffer, rows, sample)
                    }?;
                }
            }
            (Holder::Host(source), batch) => {
                // SAFETY: the caller's borrow rules out writers.
                let source = unsafe { source.memory.elements.source() };
                match unless_slower(batch, mapping) {
                    Some(batch) => ticket = post(&source, mapping, target, batch)?,
                    None => {
                        for rows in mapping.moves(0, target.base) {
                            ticket = queue.upload(&source, buffer, rows)?;
                        }
                    }
                }
            }
            (Holder::Device(_), batch) => {
                let memory = HostMemory::parcel(mapping.size(), queue.device)?;
                let [gather, scatter] = mapping.by_way_of_a_parcel();
                let parcel = HostCopy {
                    memory: memory.clone(),
                    is_staging: false,
                };
                // SAFETY: the parcel is new, and the caller vouches for the holder.
                unsafe { Self::new(Timing::Blocking).carry_to_host(holder, &gather, &parcel) }?;
                let is_queued = batch.map(|batch| batch.keep(&memory)).is_some();
                for rows in scatter.moves(0, target.base) {
                    // SAFETY: nothing writes the parcel again, and the batch keeps it.
                    ticket = unsafe {
                        let source = memory.elements.source();
                        let sample = || Some(Sample::of(&source, rows.from));
                        match is_queued {
                            true => queue.begin_upload(memory.elements, buffer, rows, sample),
                            false => queue.upload(&source, buffer, rows),
                        }
                    }?;
                }
            }
        }
        Ok(ticket)
    }

    /// # Safety
    /// As for `carry_to_device`. The targets must be of the sources' type unless both are plain, be
    /// writable, and be used by nothing else until the errand's arrival is settled.
    pub(super) unsafe fn carry_to_host(
        &mut self,
        holder: &Holder,
        mapping: &Mapping,
        target: &HostCopy,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        let mut sink = unsafe { target.memory.elements.sink() };
        match holder {
            Holder::Blank => mapping.targets().iter().for_each(|run| sink.zero(run)),
            // SAFETY: the caller's promises.
            Holder::Host(source) => mapping
                .moves(0, 0)
                .for_each(|rows| unsafe { sink.copy(&source.memory.elements.source(), rows) }),
            Holder::Device(source) => {
                let (queue, buffer, host) =
                    (&source.queue, &*source.buffer, target.memory.elements);
                let batch = match self.follow(queue)? {
                    batch if target.is_staging => batch,
                    batch => unless_slower(batch, mapping),
                };
                let Some(batch) = batch else {
                    let mut moves = mapping.moves(source.base, 0);
                    moves.try_for_each(|rows| queue.download(buffer, &mut sink, rows))?;
                    return source.check();
                };
                let begin = |way: &Mapping, memory: Elements| {
                    // SAFETY: the batch keeps the memory, and its flight keeps everyone off it.
                    let download =
                        |rows| unsafe { queue.begin_download(buffer, memory, rows) }.map(drop);
                    way.moves(source.base, 0).try_for_each(download)
                };
                let mut parcels = Vec::new();
                if target.is_staging {
                    batch.keep(&target.memory);
                    begin(mapping, host)?;
                } else {
                    for parcel in parcels_for(mapping, host, batch) {
                        let (memory, [gather, scatter]) = parcel?;
                        begin(&gather, memory.elements)?;
                        parcels.push(Parcel(memory, scatter));
                    }
                }
                self.arriving.insert(&mapping.targets());
                self.parcels.extend(parcels);
                source.check()?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Underway> {
        if self.batches.is_empty() {
            return Ok(Underway::default());
        }
        let mut ends: Vec<CompletionFuture> = Vec::new();
        for batch in self.batches {
            // With no flight to guard them, those that did start have to end here.
            let end = batch
                .end()
                .inspect_err(|_| ends.iter().for_each(|end| drop(end.join())));
            ends.push(end?);
        }
        let end = CompletionFuture::all(ends);
        let flight = |positions: RangeSet, parcels| {
            (!positions.is_empty()).then(|| Flight {
                positions,
                end: end.clone(),
                parcels,
            })
        };
        Ok(Underway {
            departure: flight(self.leaving, None),
            arrival: flight(self.arriving, Some(self.parcels)),
            end: Some(end),
        })
    }
}

/// The batch, unless it is quicker to block than to get parcels for `mapping`.
fn unless_slower<'a>(batch: Option<&'a mut Batch>, mapping: &Mapping) -> Option<&'a mut Batch> {
    let size = mapping.size();
    batch.filter(|batch| {
        !(batch.queue.device.has_to_get_parcels(size) && batch.begins_within(patience_for(size)))
    })
}

/// How long a queue may take to prove idle: a small part of what getting parcels for `size` bytes would.
fn patience_for(size: usize) -> Duration {
    Duration::from_micros(200 + (size >> 20) as u64 * 20)
}

/// Parcels that `batch` keeps, each with the way into it and on from it for a part of `mapping`.
fn parcels_for(
    mapping: &Mapping,
    host: Elements,
    batch: &mut Batch,
) -> impl Iterator<Item = Result<(HostMemory, [Mapping; 2])>> {
    let size = (MOST_PARCEL_BYTES / host.granule()).max(1) * host.granule();
    mapping.portions(size).map(|portion| {
        let parcel = HostMemory::parcel(portion.size(), batch.queue.device)?;
        batch.keep(&parcel);
        Ok((parcel, portion.by_way_of_a_parcel()))
    })
}

/// Sends `source` by way of parcels, and returns the ticket of the last write.
fn post(
    source: &Source<'_>,
    mapping: &Mapping,
    target: &Lodging,
    batch: &mut Batch,
) -> Result<Ticket> {
    let (queue, mut ticket) = (&target.queue, Ticket::default());
    for parcel in parcels_for(mapping, source.elements(), batch) {
        let (memory, [gather, scatter]) = parcel?;
        let parcel = memory.elements;
        // SAFETY: the parcel is new.
        let mut room = unsafe { parcel.sink() };
        gather
            .moves(0, 0)
            .for_each(|rows| source.pack(rows, &mut room));
        for rows in scatter.moves(0, target.base) {
            // The parcel's bytes are untyped, so padding among them could not be skipped.
            let is_all_data = source.elements().is_all_data();
            // SAFETY: nothing writes the parcel again, and the batch keeps it.
            ticket = unsafe {
                let sample = || is_all_data.then(|| Sample::of(&parcel.source(), rows.from));
                queue.begin_upload(parcel, &target.buffer, rows, sample)
            }?;
        }
        queue.flush()?;
    }
    Ok(ticket)
}
