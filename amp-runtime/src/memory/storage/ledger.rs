//! Keeps track of where a storage's elements are current.

use std::ops::Range;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use parking_lot::MutexGuard;

use super::routine::Routines;
use super::{Origin, Storage, Usage};
use crate::error::{Error, Label, Result};
use crate::memory::errand::{Flight, HostCopy};
use crate::memory::ranges::RangeSet;
use crate::memory::replica::Replica;
use crate::memory::{HostMemory, Region};
use crate::opencl::Queue;

/// Positions that have not been written since a call discarded them.
pub(crate) struct Discarded {
    pub(crate) positions: RangeSet,
    pub(crate) by: &'static Location<'static>,
}

#[derive(Default)]
pub(super) struct State {
    /// Those that are in a flight are current only once it is settled.
    pub(super) on_host: RangeSet,
    /// Zeros serve for these, so they are never copied.
    pub(super) blank: RangeSet,
    pub(super) poison: Vec<(RangeSet, Error)>,
    /// Only `reference` sees single stores. Any other write counts for all that it may reach.
    discards: Vec<Discarded>,
    pub(super) replicas: Vec<Replica>,
    flights: Vec<Flight>,
    pub(super) routines: Routines,
}

impl State {
    pub(super) fn blank(all: &Range<usize>) -> Self {
        Self {
            blank: RangeSet::of(all.clone()),
            ..Self::default()
        }
    }

    pub(super) fn on_host(all: &Range<usize>) -> Self {
        Self {
            on_host: RangeSet::of(all.clone()),
            ..Self::default()
        }
    }

    pub(super) fn reaches(&self) -> Vec<Range<usize>> {
        self.replicas
            .iter()
            .map(|replica| replica.reach.clone())
            .collect()
    }

    #[inline]
    pub(super) fn replica_at(&self, queue: &Queue, reach: &Range<usize>) -> Option<usize> {
        self.replicas
            .iter()
            .position(|replica| replica.reach == *reach && replica.is_on(queue))
    }

    fn forget_discards(&mut self, positions: &RangeSet) {
        self.discards.retain_mut(|discard| {
            discard.positions.remove(positions);
            !discard.positions.is_empty()
        });
    }

    /// Poisons the part of `lost` that is current nowhere else.
    fn lose(&mut self, mut lost: RangeSet, error: Error) {
        let survivors = self.replicas.iter().map(|replica| &replica.current);
        survivors
            .chain([&self.on_host, &self.blank])
            .for_each(|set| lost.remove(set));
        if !lost.is_empty() {
            self.poison.push((lost, error));
        }
        self.routines = Routines::default();
    }
}

/// A storage that no other thread is changing.
pub(in crate::memory) struct Locked<'a> {
    pub(super) storage: &'a Storage,
    pub(super) state: MutexGuard<'a, State>,
}

impl Storage {
    /// For any work on the positions in `span`.
    pub(in crate::memory) fn lock(&self, span: &Range<usize>) -> Locked<'_> {
        let mut locked = self.lock_keeping_routines(span);
        locked.state.routines.forget(span, None);
        locked
    }

    pub(super) fn lock_keeping_routines(&self, span: &Range<usize>) -> Locked<'_> {
        let mut locked = Locked {
            storage: self,
            state: self.state.lock(),
        };
        if !locked.state.flights.is_empty() {
            locked.settle_flights(&RangeSet::of(span.clone()));
        }
        locked.absorb_losses();
        locked
    }
}

impl Locked<'_> {
    pub(super) fn next_generation(&self) {
        self.storage
            .generation
            .store(self.storage.generation() + 1, Ordering::Relaxed);
    }

    pub(in crate::memory) fn add_flight(&mut self, flight: Option<Flight>) {
        if let Some(flight) = flight {
            self.state.flights.push(flight);
            self.next_generation();
        }
    }

    /// Waits for the flights that concern `positions`, and unpacks what they bring.
    fn settle_flights(&mut self, positions: &RangeSet) {
        let concerns = |flight: &Flight| flight.positions.meets(positions);
        while let Some(index) = self.state.flights.iter().position(concerns) {
            let end = self.state.flights[index].end.clone();
            if !end.has_outcome() {
                MutexGuard::unlocked(&mut self.state, || drop(end.join()));
                continue;
            }
            let flight = self.state.flights.remove(index);
            match (flight.parcels.zip(self.storage.host_elements()), end.join()) {
                // SAFETY: whoever would use these elements has to come this way first.
                (Some((parcels, host)), Ok(_)) => parcels
                    .iter()
                    .for_each(|parcel| unsafe { parcel.unpack(host) }),
                (Some(_), Err(error)) => {
                    self.state.on_host.remove(&flight.positions);
                    self.state.lose(flight.positions, error);
                }
                (None, _) => {}
            }
        }
    }

    /// Poisons what existed only on a device that has since reported a failure.
    pub(super) fn absorb_losses(&mut self) {
        while let Some((lost, error)) = self.state.replicas.iter_mut().find_map(Replica::take_loss)
        {
            self.state.lose(lost, error);
        }
    }

    /// Fails if one of `positions` is poisoned.
    pub(in crate::memory) fn check(&self, positions: &RangeSet) -> Result<()> {
        let note =
            "this data is unusable because of that failure, until it is overwritten or discarded";
        let found = self
            .state
            .poison
            .iter()
            .find(|(poisoned, _)| poisoned.meets(positions));
        found.map_or(Ok(()), |(_, error)| {
            Err(error.clone().note(Label::Note, note))
        })
    }

    pub(in crate::memory) fn poison(&mut self, positions: RangeSet, error: &Error) {
        self.cure(&positions);
        if !positions.is_empty() {
            self.state.poison.push((positions, error.clone()));
        }
        self.next_generation();
    }

    fn cure(&mut self, positions: &RangeSet) {
        self.state.poison.retain_mut(|(poisoned, _)| {
            poisoned.remove(positions);
            !poisoned.is_empty()
        });
    }

    /// The part of `wanted` that is neither in `present` nor poisoned.
    pub(super) fn lacking(&self, present: &RangeSet, wanted: &RangeSet) -> RangeSet {
        let poison = self.state.poison.iter();
        poison.fold(wanted.without(present), |lacking, (poisoned, _)| {
            lacking.without(poisoned)
        })
    }

    pub(in crate::memory) fn host(&mut self) -> Result<HostCopy> {
        let storage = self.storage;
        let staged_for = match &storage.origin {
            Origin::Staging { associate } => Some(associate.accelerator().device()),
            _ => None,
        };
        let memory = match storage.host.get() {
            Some(memory) => memory,
            None => {
                let memory = HostMemory::zeroed(storage.codec, storage.len, staged_for.flatten())?;
                self.state.on_host = self.state.blank.clone();
                storage.host.get_or_init(|| memory)
            }
        };
        Ok(HostCopy {
            is_staging: staged_for.is_some() && memory.elements.is_plain(),
            memory: memory.clone(),
        })
    }

    pub(super) fn replica_on(&mut self, queue: &Arc<Queue>, reach: &Range<usize>) -> Result<usize> {
        if let Some(index) = self.state.replica_at(queue, reach) {
            return Ok(index);
        }
        self.state.replicas.push(Replica::new(queue, reach)?);
        Ok(self.state.replicas.len() - 1)
    }

    /// Notes that the host has the only current copy of what `usage` writes in `region`.
    pub(in crate::memory) fn wrote_on_host(&mut self, region: &Region, usage: &Usage) {
        self.supersede(region, usage, None);
    }

    /// Makes what `usage` writes current in one replica alone, or on the host for `None`.
    pub(super) fn supersede(&mut self, region: &Region, usage: &Usage, writer: Option<usize>) {
        let (state, written) = (&mut *self.state, region.within(&usage.written));
        state.blank.remove(&written);
        state.forget_discards(&written);
        let replicas = state.replicas.iter_mut().enumerate();
        let places = replicas.map(|(index, replica)| (Some(index), &mut replica.current));
        for (place, current) in places.chain([(None, &mut state.on_host)]) {
            if place == writer {
                current.insert(&written)
            } else {
                current.remove(&written)
            }
        }
        if writer.is_some() {
            self.next_generation();
        }
        if !self.state.poison.is_empty() {
            self.cure(&written.without(&RangeSet::of(usage.needed.clone())));
        }
    }

    pub(in crate::memory) fn discards_among(&self, positions: &RangeSet) -> Vec<Discarded> {
        let part = |discard: &Discarded| Discarded {
            positions: positions.common(&discard.positions),
            by: discard.by,
        };
        self.state.discards.iter().map(part).collect()
    }

    pub(in crate::memory) fn note_discard(&mut self, new: Discarded) {
        self.state.forget_discards(&new.positions);
        match self.state.discards.iter_mut().find(|old| old.by == new.by) {
            Some(old) => old.positions.insert(&new.positions),
            None => self.state.discards.push(new),
        }
    }

    /// Gives up the values of `positions`, and any poison on them.
    pub(in crate::memory) fn discard(&mut self, positions: &RangeSet) {
        self.state
            .replicas
            .iter_mut()
            .for_each(|replica| replica.current.remove(positions));
        self.cure(positions);
        self.state.blank.insert(positions);
        if self.storage.host.get().is_some() {
            self.state.on_host.insert(positions);
        }
        self.next_generation();
    }
}
