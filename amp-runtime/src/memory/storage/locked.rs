//! The steps that move a storage's elements, and keep track of where they are current.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use parking_lot::MutexGuard;

use super::{Routine, State, Storage, Usage};

use crate::error::{Error, Label, Result};
use crate::memory::elements::HostMemory;
use crate::memory::ranges::{RangeSet, overlap};
use crate::memory::replica::Replica;
use crate::memory::{Elements, Region, Sink, Source};
use crate::opencl::Queue;

/// A storage that no other thread is changing.
pub(crate) struct Locked<'a> {
    pub(super) storage: &'a Storage,
    pub(super) state: MutexGuard<'a, State>,
}

impl Locked<'_> {
    fn next_generation(&self) {
        self.storage
            .generation
            .store(self.storage.generation() + 1, Ordering::Relaxed);
    }

    /// Poisons what existed only on a device that has since reported a failure.
    pub(super) fn absorb_losses(&mut self) {
        let state = &mut *self.state;
        while let Some((mut lost, error)) = state.replicas.iter_mut().find_map(Replica::take_loss) {
            let survivors = state.replicas.iter().map(|replica| &replica.current);
            for set in survivors.chain([&state.on_host, &state.blank]) {
                set.iter().for_each(|range| lost.remove(range));
            }
            state.poison.push((lost, error));
        }
    }

    /// Fails if one of the elements in both `region` and `range` is poisoned.
    pub(crate) fn check(&self, region: &Region, range: &Range<usize>) -> Result<()> {
        for (poisoned, error) in &self.state.poison {
            if poisoned.meets(range)
                && region
                    .runs()
                    .any(|run| poisoned.meets(&overlap(&run, range)))
            {
                let note = "this data is unusable because of that failure, until it is overwritten or discarded";
                return Err(error.clone().note(Label::Note, note));
            }
        }
        Ok(())
    }

    pub(crate) fn poison(&mut self, region: &Region, error: &Error) {
        let mut poisoned = RangeSet::default();
        for run in region.runs() {
            self.cure(&run);
            poisoned.insert(&run);
        }
        self.state.poison.push((poisoned, error.clone()));
        self.next_generation();
    }

    fn cure(&mut self, range: &Range<usize>) {
        self.state.poison.retain_mut(|(poisoned, _)| {
            poisoned.remove(range);
            !poisoned.is_empty()
        });
    }

    /// The parts of `range` that are neither in `present` nor poisoned.
    fn lacking(&self, present: &RangeSet, range: &Range<usize>) -> RangeSet {
        let mut lacking = RangeSet::of(range.clone());
        for set in self
            .state
            .poison
            .iter()
            .map(|(poisoned, _)| poisoned)
            .chain([present])
        {
            set.within(range)
                .iter()
                .for_each(|part| lacking.remove(part));
        }
        lacking
    }

    pub(crate) fn host(&mut self) -> Result<Elements> {
        if let Some(elements) = self.storage.host_elements() {
            return Ok(elements);
        }
        let memory = HostMemory::zeroed(self.storage.codec, self.storage.len)?;
        self.state.on_host = self.state.blank.clone();
        Ok(self.storage.host.get_or_init(|| memory).elements)
    }

    /// Makes `range` current on the host, except where it is poisoned.
    pub(crate) fn fetch(&mut self, range: &Range<usize>) -> Result<Elements> {
        let host = self.host()?;
        if !self.state.on_host.covers(range) {
            for part in self.lacking(&self.state.on_host, range).iter() {
                // SAFETY: these elements are not current, so nothing refers to them. They are
                // writable, because only a write can have left the host behind.
                self.download(part, &mut unsafe { host.part(part).sink() })?;
                self.state.on_host.insert(part);
            }
        }
        Ok(host)
    }

    /// Fills `sink` with `range`, all of which is current on one device or another.
    fn download(&self, range: &Range<usize>, sink: &mut Sink<'_>) -> Result<()> {
        let mut wanted = RangeSet::of(range.clone());
        for replica in &self.state.replicas {
            for part in wanted
                .clone()
                .iter()
                .flat_map(|wanted| replica.current.within(wanted))
            {
                replica.download(&part, &mut sink.part(&relative(&part, range)))?;
                wanted.remove(&part);
            }
        }
        assert!(wanted.is_empty(), "elements {wanted:?} are current nowhere");
        Ok(())
    }

    /// Fills `sink` with `range`, none of which is poisoned, without making a host copy.
    ///
    /// # Safety
    /// `sink` must be of the storage's type.
    pub(crate) unsafe fn read(&self, range: &Range<usize>, sink: &mut Sink<'_>) -> Result<()> {
        if let Some(host) = self.storage.host_elements() {
            for part in self.state.on_host.within(range) {
                // SAFETY: the caller's borrow rules out writers, and it vouches for the type.
                unsafe {
                    sink.part(&relative(&part, range))
                        .copy(&host.part(&part).source())
                };
            }
        }
        for gap in self.state.on_host.gaps(range) {
            for part in self.state.blank.within(&gap) {
                sink.part(&relative(&part, range)).zero();
            }
            for part in self.state.blank.gaps(&gap) {
                self.download(&part, &mut sink.part(&relative(&part, range)))?;
            }
        }
        Ok(())
    }

    /// Overwrites `range` from `source`, on the storage's home.
    ///
    /// # Safety
    /// `source` must be of the storage's type, and the caller must borrow `range` exclusively.
    pub(crate) unsafe fn write(&mut self, range: &Range<usize>, source: &Source<'_>) -> Result<()> {
        let usage = Usage {
            needed: 0..0,
            written: range.clone(),
        };
        let Some(queue) = self.storage.home_queue() else {
            // SAFETY: the caller's promises.
            unsafe { self.host()?.part(range).sink().copy(source) };
            self.wrote_on_host(&usage);
            return Ok(());
        };
        let index = self.replica_ordered_for(queue, &usage)?;
        self.state.replicas[index].upload(queue, range, source)?;
        self.supersede(&usage, Some(index));
        Ok(())
    }

    /// Notes that the host has the only current copy of what `usage` writes.
    pub(crate) fn wrote_on_host(&mut self, usage: &Usage) {
        self.supersede(usage, None);
        self.state.on_host.insert(&usage.written);
    }

    pub(super) fn make_routine(&mut self, queue: &Arc<Queue>, usage: &Usage, replica: usize) {
        let state = &mut *self.state;
        if state.poison.is_empty() && state.replicas[replica].current.covers(&usage.needed) {
            state.routine = Some(Routine {
                queue: Arc::clone(queue),
                usage: usage.clone(),
                replica,
            });
        }
    }

    /// Makes what `usage` writes stale everywhere but in one replica, or on the host for `None`.
    pub(super) fn supersede(&mut self, usage: &Usage, writer: Option<usize>) {
        let written = &usage.written;
        self.state.blank.remove(written);
        for (index, replica) in self.state.replicas.iter_mut().enumerate() {
            if Some(index) != writer {
                replica.current.remove(written);
            }
        }
        if writer.is_some() {
            self.state.on_host.remove(written);
            self.next_generation();
        }
        if !self.state.poison.is_empty() {
            RangeSet::of(usage.needed.clone())
                .gaps(written)
                .iter()
                .for_each(|part| self.cure(part));
        }
    }

    pub(super) fn replica_on(&mut self, queue: &Arc<Queue>) -> Result<usize> {
        let replicas = &mut self.state.replicas;
        if let Some(index) = replicas.iter().position(|replica| replica.is_on(queue)) {
            return Ok(index);
        }
        replicas.push(Replica::new(
            queue,
            self.storage.len,
            self.storage.codec.device.size,
        )?);
        Ok(replicas.len() - 1)
    }

    /// The replica on `queue`'s device, after other queues have done what must come first.
    fn replica_ordered_for(&mut self, queue: &Arc<Queue>, usage: &Usage) -> Result<usize> {
        let index = self.replica_on(queue)?;
        let replica = &mut self.state.replicas[index];
        replica.order_read(queue);
        if !usage.written.is_empty() {
            replica.order_write(queue);
        }
        self.absorb_losses();
        Ok(index)
    }

    /// Makes what `usage` needs current on `queue`'s device, except where it is poisoned,
    /// and returns the replica's position.
    pub(crate) fn send(&mut self, queue: &Arc<Queue>, usage: &Usage) -> Result<usize> {
        let index = self.replica_ordered_for(queue, usage)?;
        if !self.state.replicas[index].current.covers(&usage.needed) {
            self.next_generation();
            for gap in self
                .lacking(&self.state.replicas[index].current, &usage.needed)
                .iter()
            {
                for part in self.state.blank.within(gap) {
                    self.state.replicas[index].zero(queue, &part)?;
                }
                for part in self.state.blank.gaps(gap) {
                    let host = self.fetch(&part)?;
                    // SAFETY: the caller's borrow of these elements rules out writers.
                    let source = unsafe { host.part(&part).source() };
                    self.state.replicas[index].upload(queue, &part, &source)?;
                }
            }
        }
        Ok(index)
    }

    /// Waits for queued writes.
    pub(crate) fn wait(&mut self) {
        self.state.replicas.iter().for_each(Replica::wait);
        self.absorb_losses();
    }

    /// Gives up the values of `range`, and any poison on it.
    pub(crate) fn discard(&mut self, range: &Range<usize>) {
        self.supersede(
            &Usage {
                needed: 0..0,
                written: range.clone(),
            },
            None,
        );
        self.state.blank.insert(range);
        if self.storage.host.get().is_some() {
            self.state.on_host.insert(range);
        }
        self.next_generation();
    }
}

/// `part`, counted from the start of `whole`.
fn relative(part: &Range<usize>, whole: &Range<usize>) -> Range<usize> {
    part.start - whole.start..part.end - whole.start
}
