//! Carries bytes from wherever they are to the host or a device, waiting for them or not.
//!
//! A device never works on borrowed memory after the call that lent it has returned. A transfer
//! that is not waited for therefore goes through a *parcel* that the runtime owns, unless its end
//! on the host is a staging array. An upload that would be over before its parcel was ready blocks.

#![expect(unsafe_code, reason = "starts transfers that outlast the call")]

use std::sync::Arc;

use super::mapping::Mapping;
use super::ranges::RangeSet;
use super::replica::Lodging;
use super::{Elements, HostMemory, Source};
use crate::CompletionFuture;
use crate::cl::{Move, Rows};
use crate::completion::Batch;
use crate::error::Result;
use crate::opencl::{Queue, Ticket};
use crate::profile::Sample;

/// A large parcel is sent in parts of about an eighth, each of which outweighs the cost of a command.
const MOST_INSTALMENTS: usize = 8;
const LEAST_INSTALMENT_BYTES: usize = 8 << 20;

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
                let is_dear = queue.device.is_dear_parcel(mapping.size());
                match batch.filter(|batch| !(is_dear && batch.is_first_in_line())) {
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
                let Some(batch) = self.follow(&source.queue)? else {
                    let mut moves = mapping.moves(source.base, 0);
                    moves.try_for_each(|rows| {
                        source.queue.download(&source.buffer, &mut sink, rows)
                    })?;
                    return source.check();
                };
                let (memory, way, rest) = if target.is_staging {
                    (target.memory.clone(), mapping.clone(), None)
                } else {
                    let [gather, scatter] = mapping.by_way_of_a_parcel();
                    (
                        HostMemory::parcel(mapping.size(), source.queue.device)?,
                        gather,
                        Some(scatter),
                    )
                };
                batch.keep(&memory);
                for rows in way.moves(source.base, 0) {
                    // SAFETY: the batch keeps the memory, and its flight keeps everyone off it.
                    unsafe {
                        source
                            .queue
                            .begin_download(&source.buffer, memory.elements, rows)
                    }?;
                }
                self.arriving.insert(&mapping.targets());
                self.parcels
                    .extend(rest.map(|scatter| Parcel(memory, scatter)));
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

/// Sends `source` by way of a parcel, which the device starts on while the rest is packed. Returns
/// the ticket of the last write.
fn post(
    source: &Source<'_>,
    mapping: &Mapping,
    target: &Lodging,
    batch: &mut Batch,
) -> Result<Ticket> {
    let (queue, size) = (&target.queue, mapping.size());
    let parcel = HostMemory::parcel(size, queue.device)?;
    batch.keep(&parcel);
    let step = (size / MOST_INSTALMENTS)
        .max(LEAST_INSTALMENT_BYTES)
        .next_multiple_of(source.elements().granule());
    let (mut start, mut unflushed, mut ticket) = (0, 0, Ticket::default());
    for rows in mapping
        .moves(0, target.base)
        .flat_map(|rows| rows.pieces(step))
    {
        let packed = Rows {
            start,
            ..rows.from.packed()
        };
        let sample = || Some(Sample::of(source, rows.from));
        // SAFETY: these bytes of the new parcel are written only here, and the batch keeps it.
        ticket = unsafe {
            source.pack(Move::new(rows.from, packed), &mut parcel.elements.sink());
            queue.begin_upload(
                parcel.elements,
                &target.buffer,
                Move::new(packed, rows.to),
                sample,
            )
        }?;
        (start, unflushed) = (start + rows.size(), unflushed + rows.size());
        if unflushed >= step / 2 {
            queue.flush()?;
            unflushed = 0;
        }
    }
    Ok(ticket)
}
