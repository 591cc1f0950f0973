//! The part of a storage that one array or view stands for, without its type and rank.

#![allow(unsafe_code)]

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::ranges::overlap;
use super::{Elements, Region, Sink, Source, Storage, Usage};

use crate::error::{Error, Result};

/// How a window came by its storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It is an array, which kernels can use only where it lives.
    Array,
    /// It was made from a slice.
    Root,
    /// It was made from another window.
    Derived,
}

pub(crate) struct Window {
    pub(crate) storage: Arc<Storage>,
    pub(crate) region: Region,
    pub(crate) role: Role,
    /// The storage's generation when all of the region was last seen current on the host.
    readable_at: AtomicU64,
    /// The same, for being current only there.
    writable_at: u64,
    /// Whether the last `synchronize` returned an error.
    failure_reported: AtomicBool,
}

impl Window {
    pub(crate) fn new(storage: Arc<Storage>, region: Region, role: Role) -> Self {
        let (readable_at, failure_reported) = Default::default();
        Self {
            storage,
            region,
            role,
            readable_at,
            writable_at: 0,
            failure_reported,
        }
    }

    /// Readies the host's copy for `usage`, counting its writes as done.
    pub(crate) fn use_on_host(&self, usage: &Usage) -> Result<Elements> {
        let mut storage = self.storage.lock();
        storage.check(&self.region, &usage.needed)?;
        let host = storage.fetch(&usage.needed)?;
        storage.wrote_on_host(usage);
        Ok(host)
    }

    pub(crate) fn poison(&self, error: &Error) {
        self.storage.lock().poison(&self.region, error);
    }

    /// The start of the host's copy, in which the element at `position` is current.
    #[inline]
    #[track_caller]
    pub(crate) fn for_reading(&self, position: usize) -> NonNull<u8> {
        match self.storage.host_elements() {
            Some(host) if self.readable_at.load(Ordering::Acquire) == self.storage.generation() => {
                host.start()
            }
            _ => {
                let (start, generation) = self.reach(position, false);
                self.readable_at.store(generation, Ordering::Release);
                start
            }
        }
    }

    /// The same, and the element is current nowhere else.
    #[inline]
    #[track_caller]
    pub(crate) fn for_writing(&mut self, position: usize) -> NonNull<u8> {
        match self.storage.host_elements() {
            Some(host) if self.writable_at == self.storage.generation() => host.start(),
            _ => {
                let start;
                (start, self.writable_at) = self.reach(position, true);
                start
            }
        }
    }

    /// Fetches the whole window, since more of it is likely to be wanted. Returns the generation
    /// for which that holds, or zero if a part is poisoned.
    #[cold]
    #[track_caller]
    fn reach(&self, position: usize, writing: bool) -> (NonNull<u8>, u64) {
        let span = &self.region.span;
        let mut storage = self.storage.lock();
        let element = position..position + 1;
        let fetched = storage
            .check(&Region::of(element.clone()), &element)
            .and_then(|()| storage.fetch(span));
        let host = match fetched {
            Ok(host) => host,
            Err(error) => {
                drop(storage);
                self.failure_reported.store(true, Ordering::Relaxed);
                panic!("{}", error.reported())
            }
        };
        if writing {
            storage.wrote_on_host(&Usage {
                needed: span.clone(),
                written: span.clone(),
            });
        }
        let is_sound = storage.check(&self.region, span).is_ok();
        (
            host.start(),
            if is_sound {
                self.storage.generation()
            } else {
                0
            },
        )
    }

    /// Brings the window's source up to date, as far as it is not poisoned.
    pub(crate) fn synchronize(&self) -> Result<()> {
        let outcome = self.update_source();
        self.failure_reported
            .store(outcome.is_err(), Ordering::Relaxed);
        outcome
    }

    fn update_source(&self) -> Result<()> {
        let span = &self.region.span;
        let mut storage = self.storage.lock();
        match self.storage.home.as_ref().and_then(|home| home.queue()) {
            Some(queue) => {
                storage.send(
                    queue,
                    &Usage {
                        needed: span.clone(),
                        written: 0..0,
                    },
                )?;
                storage.wait();
            }
            None => drop(storage.fetch(span)?),
        }
        storage.check(&self.region, span)
    }

    /// Brings the source up to date for the last time, returning only a failure that is news.
    pub(crate) fn write_back(&mut self) -> Option<Error> {
        let error = self.update_source().err()?;
        (!error.was_reported() && !*self.failure_reported.get_mut()).then_some(error)
    }

    /// Notes that a failure to write back would concern new data.
    pub(crate) fn expect_changes(&mut self) {
        *self.failure_reported.get_mut() = false;
    }

    pub(crate) fn discard(&mut self) {
        let mut storage = self.storage.lock();
        self.region.runs().for_each(|run| storage.discard(&run));
    }

    /// Sets every element of `sink`, in row-major order.
    ///
    /// # Safety
    /// `sink` must be of the storage's type and the window's size.
    pub(crate) unsafe fn read(&self, mut sink: Sink<'_>) -> Result<()> {
        let span = &self.region.span;
        let mut storage = self.storage.lock();
        storage.check(&self.region, span)?;
        // One transfer beats many short ones, and borrowed memory needs the data in the end anyway.
        if !self.region.is_contiguous() || self.storage.home.is_none() {
            storage.fetch(span)?;
        }
        // SAFETY: the caller vouches for the type.
        self.packed_runs()
            .try_for_each(|(run, packed)| unsafe { storage.read(&run, &mut sink.part(&packed)) })
    }

    /// Sets every element of the window, in row-major order.
    ///
    /// # Safety
    /// `source` must be of the storage's type and the window's size, and the storage writable.
    pub(crate) unsafe fn write(&mut self, source: &Source<'_>) -> Result<()> {
        let mut storage = self.storage.lock();
        // SAFETY: the caller vouches for the type, and `&mut self` borrows the region.
        let outcome = self
            .packed_runs()
            .try_for_each(|(run, packed)| unsafe { storage.write(&run, &source.part(&packed)) });
        outcome.inspect_err(|error| storage.poison(&self.region, error))
    }

    /// Each run, and where it would be with no gaps before it.
    fn packed_runs(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        self.region.runs().enumerate().map(|(number, run)| {
            let len = run.len();
            (run, number * len..(number + 1) * len)
        })
    }
}

impl Usage {
    pub(crate) fn within(&self, bounds: &Range<usize>) -> Self {
        let clamp = |range| {
            Some(overlap(range, bounds))
                .filter(|range| !range.is_empty())
                .unwrap_or_default()
        };
        Self {
            needed: clamp(&self.needed),
            written: clamp(&self.written),
        }
    }
}
