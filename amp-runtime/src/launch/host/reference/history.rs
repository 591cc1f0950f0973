//! Remembers who has used each scalar of a buffer, and finds the accesses that race.
//!
//! A store of the value that is there already changes nothing, so it counts as a read. Of the
//! accesses of one kind that nothing orders, two are enough: any later item is not one of them.

use amp_compiler::{Touch, TouchKind};
use amp_core::Location;

use super::order::{Moment, Order};

const PAGE_SCALARS: usize = 256;

/// An access that has been made.
#[derive(Clone, Copy)]
pub(super) struct Stamp<'a> {
    pub(super) moment: Moment,
    pub(super) site: &'a Site,
}

/// A statement that uses a buffer, and one way in which it can.
pub(super) struct Site {
    pub(super) kind: TouchKind,
    pub(super) location: Location,
}

impl Stamp<'_> {
    pub(super) fn touch(self) -> Touch {
        Touch {
            item: self.moment.item,
            kind: self.site.kind,
            location: self.site.location.clone(),
        }
    }
}

type Stamps<'a, const N: usize> = [Option<Stamp<'a>>; N];

/// Up to `N` stamps for each scalar, in pages that are made when they are first needed.
#[derive(Default)]
struct Layer<'a, const N: usize>(Vec<Option<Box<[Stamps<'a, N>]>>>);

impl<'a, const N: usize> Layer<'a, N> {
    fn existing(&mut self, scalar: usize) -> Option<&mut Stamps<'a, N>> {
        Some(&mut self.0.get_mut(scalar / PAGE_SCALARS)?.as_mut()?[scalar % PAGE_SCALARS])
    }

    fn entry(&mut self, scalar: usize) -> &mut Stamps<'a, N> {
        let page = scalar / PAGE_SCALARS;
        if self.0.len() <= page {
            self.0.resize(page + 1, None);
        }
        let new = || vec![[None; N]; PAGE_SCALARS].into();
        &mut self.0[page].get_or_insert_with(new)[scalar % PAGE_SCALARS]
    }

    /// Fails with a stamp that is not ordered before `item`.
    fn check(&mut self, scalar: usize, item: usize, order: &mut Order) -> Result<(), Stamp<'a>> {
        let Some(stamps) = self.existing(scalar) else {
            return Ok(());
        };
        let mut stamps = stamps.iter().flatten();
        (stamps.find(|stamp| !order.precedes(stamp.moment, item))).map_or(Ok(()), |&late| Err(late))
    }

    /// Whatever follows `stamp` also follows those that precede it, so it takes their place.
    fn add(&mut self, scalar: usize, stamp: Stamp<'a>, order: &Order) {
        let is_spare = |slot: &&mut Option<Stamp<'_>>| {
            slot.is_none_or(|old| order.plainly_precedes(old.moment, stamp.moment.item))
        };
        let mut new = Some(stamp);
        for slot in self.entry(scalar).iter_mut().filter(is_spare) {
            *slot = new.take();
        }
    }

    fn forget(&mut self, scalar: usize) {
        if let Some(stamps) = self.existing(scalar) {
            *stamps = [None; N];
        }
    }
}

/// For each scalar, the last ordinary store that changed it and some of the accesses since.
#[derive(Default)]
pub(super) struct History<'a> {
    writes: Layer<'a, 1>,
    reads: Layer<'a, 2>,
    atomic_writes: Layer<'a, 2>,
    atomic_reads: Layer<'a, 2>,
}

impl<'a> History<'a> {
    /// Notes an access, or fails with an earlier one that it races with.
    pub(super) fn note(
        &mut self,
        scalar: usize,
        stamp: Stamp<'a>,
        changes: bool,
        order: &mut Order,
    ) -> Result<(), Stamp<'a>> {
        let item = stamp.moment.item;
        let last_write = self.writes.check(scalar, item, order);
        match stamp.site.kind {
            TouchKind::Read => {
                last_write.and(self.atomic_writes.check(scalar, item, order))?;
                self.reads.add(scalar, stamp, order);
            }
            TouchKind::AtomicRead => {
                last_write?;
                self.atomic_reads.add(scalar, stamp, order);
            }
            TouchKind::AtomicWrite => {
                last_write.and(self.reads.check(scalar, item, order))?;
                self.atomic_writes.add(scalar, stamp, order);
            }
            TouchKind::Write if changes => {
                last_write.and(self.atomic_writes.check(scalar, item, order))?;
                self.reads.check(scalar, item, order)?;
                self.atomic_reads.check(scalar, item, order)?;
                for layer in [
                    &mut self.reads,
                    &mut self.atomic_writes,
                    &mut self.atomic_reads,
                ] {
                    layer.forget(scalar);
                }
                *self.writes.entry(scalar) = [Some(stamp)];
            }
            TouchKind::Write => {
                self.atomic_writes.check(scalar, item, order)?;
                // Either store might have been the first, and this one's tile may rely on it.
                if last_write.is_err() {
                    *self.writes.entry(scalar) = [Some(stamp)];
                }
                self.reads
                    .add(scalar, last_write.err().unwrap_or(stamp), order);
            }
        }
        Ok(())
    }
}
