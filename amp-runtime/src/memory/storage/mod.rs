//! Keeps the copies of one set of elements coherent.
//!
//! Each element is *current* in at least one place, or *blank* (new or discarded), or *poisoned*.
//! Host memory is written only where it is not current, or by a caller with an exclusive borrow,
//! so the references that host indexing gives out are never written under.

#![allow(unsafe_code)]

mod locked;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use amp_core::bindings::Codec;
use parking_lot::Mutex;

use super::elements::HostMemory;
use super::ranges::RangeSet;
use super::replica::Replica;
use super::{Elements, Region};
use crate::AcceleratorView;
use crate::cl::Buffer;
use crate::error::{Error, ErrorKind, Result};
use crate::opencl::{Queue, Ticket};
use locked::Locked;

/// What an operation does with the elements of a storage or slice.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    /// It depends on the old values of these.
    pub(crate) needed: Range<usize>,
    /// It may write these, and does write those that are not also needed.
    pub(crate) written: Range<usize>,
}

pub(crate) struct Storage {
    codec: &'static Codec,
    pub(crate) len: usize,
    /// Where an array lives. Borrowed memory has no home.
    pub(crate) home: Option<AcceleratorView>,
    /// Whether the array stays on the host until its device is opened for something else.
    waits: bool,
    /// An array on a device has none until the host needs it.
    host: OnceLock<HostMemory>,
    state: Mutex<State>,
    /// Grows whenever the host's copy may have stopped being current, or being the only one.
    generation: AtomicU64,
}

#[derive(Default)]
struct State {
    on_host: RangeSet,
    /// Zeros serve for these, so they are never copied.
    blank: RangeSet,
    poison: Vec<(RangeSet, Error)>,
    replicas: Vec<Replica>,
    /// The last launch, if nothing else has touched the storage since.
    routine: Option<Routine>,
}

/// A launch that can be repeated with no change to what is current where.
struct Routine {
    queue: Arc<Queue>,
    usage: Usage,
    replica: usize,
}

impl State {
    /// The replica that is ready for this launch, if it repeats the last.
    #[inline]
    fn repeating(&mut self, queue: &Arc<Queue>, usage: &Usage) -> Option<&mut Replica> {
        let routine = self.routine.as_ref()?;
        let is_same = Arc::ptr_eq(&routine.queue, queue) && routine.usage == *usage;
        (is_same && !queue.has_failures()).then(|| &mut self.replicas[routine.replica])
    }
}

/// The size of `len` elements on a device.
pub(crate) fn device_size(codec: &Codec, len: usize) -> Result<usize> {
    let fits = |size: usize| {
        len.checked_mul(size)
            .filter(|&bytes| isize::try_from(bytes).is_ok())
    };
    fits(codec.host.size())
        .and(fits(codec.device.size))
        .ok_or_else(|| {
            let message = format!(
                "{len} elements of {} bytes are more than can be addressed",
                codec.device.size
            );
            Error::new(ErrorKind::InvalidExtent, message)
        })
}

impl Storage {
    /// Zeros that live on `home`.
    pub(crate) fn owned(codec: &'static Codec, len: usize, home: &AcceleratorView) -> Result<Self> {
        let state = State {
            blank: RangeSet::of(0..len),
            ..State::default()
        };
        let storage = Self::new(codec, len, Some(home.clone()), OnceLock::new(), state)?;
        match storage.home_queue() {
            Some(queue) => storage.lock().replica_on(queue).map(drop)?,
            None => storage.lock().host().map(drop)?,
        }
        Ok(storage)
    }

    /// # Safety
    /// The elements must be valid whenever a method is called, and writable if any usage writes.
    pub(crate) unsafe fn borrowed(codec: &'static Codec, elements: Elements) -> Result<Self> {
        let state = State {
            on_host: RangeSet::of(0..elements.len()),
            ..State::default()
        };
        Self::new(
            codec,
            elements.len(),
            None,
            HostMemory::borrowed(elements).into(),
            state,
        )
    }

    fn new(
        codec: &'static Codec,
        len: usize,
        home: Option<AcceleratorView>,
        host: OnceLock<HostMemory>,
        state: State,
    ) -> Result<Self> {
        let bytes = device_size(codec, len)?;
        let queue = home.as_ref().and_then(AcceleratorView::queue);
        Ok(Self {
            waits: queue.is_some_and(|queue| queue.device.lets_wait(bytes)),
            codec,
            len,
            home,
            host,
            state: Mutex::new(state),
            generation: AtomicU64::new(1),
        })
    }

    /// Where an array's new contents go, unless that is the host.
    fn home_queue(&self) -> Option<&Arc<Queue>> {
        self.home
            .as_ref()?
            .queue()
            .filter(|queue| !self.waits || queue.device.is_open())
    }

    /// The host's copy, if there is one yet.
    #[inline]
    pub(crate) fn host_elements(&self) -> Option<Elements> {
        self.host.get().map(|memory| memory.elements)
    }

    #[inline]
    pub(crate) fn generation(&self) -> u64 {
        self.generation.load(Ordering::Relaxed)
    }

    pub(crate) fn lock(&self) -> Locked<'_> {
        let mut locked = Locked {
            storage: self,
            state: self.state.lock(),
        };
        locked.state.routine = None;
        locked.absorb_losses();
        locked
    }

    /// The buffer in which `usage` can be done on `queue`, unless it needs poisoned elements of `region`.
    #[inline]
    pub(crate) fn ready_for(
        &self,
        queue: &Arc<Queue>,
        usage: &Usage,
        region: &Region,
    ) -> Result<Arc<Buffer>> {
        if let Some(replica) = self.state.lock().repeating(queue, usage) {
            return Ok(Arc::clone(replica.buffer()));
        }
        let mut storage = self.lock();
        let index = storage.send(queue, usage)?;
        storage.check(region, &usage.needed)?;
        if usage.written.is_empty() {
            storage.make_routine(queue, usage, index);
        }
        Ok(Arc::clone(storage.state.replicas[index].buffer()))
    }

    /// Notes a queued write to the buffer that [`Self::ready_for`] returned.
    #[inline]
    pub(crate) fn wrote_on(&self, queue: &Arc<Queue>, usage: &Usage, ticket: Ticket) {
        if let Some(replica) = self.state.lock().repeating(queue, usage) {
            return replica.wrote_again(ticket);
        }
        let mut storage = self.lock();
        let index = storage
            .state
            .replicas
            .iter()
            .position(|replica| replica.is_on(queue));
        let index = index.expect("`ready_for` made it");
        storage.state.replicas[index].wrote(&usage.written, queue, ticket);
        storage.supersede(usage, Some(index));
        storage.make_routine(queue, usage, index);
    }
}
