//! Keeps the copies of one set of elements coherent.
//!
//! Each element is *current* in at least one place, or *blank* (new or discarded), or *poisoned*.
//! Host memory is written only where it is not current, or by a caller with an exclusive borrow,
//! so the references that host indexing gives out are never written under. An operation changes
//! nothing outside its window's region, which another thread may be using.

#![expect(unsafe_code, reason = "writes the host's copy where it is not current")]

mod ledger;
mod moves;
mod routine;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use amp_core::bindings::Codec;
use parking_lot::Mutex;

use super::ranges::{encloses, overlap};
use super::{Elements, HostMemory};
use crate::AcceleratorView;
use crate::error::{Error, ErrorKind, Result};
use crate::opencl::Queue;
pub(crate) use ledger::Discarded;
pub(super) use ledger::Locked;
use ledger::State;

/// A device gets room for the whole of a storage that is no larger, whatever part it needs.
const MOST_UNDIVIDED_BYTES: usize = 4 << 20;
/// A part's room is rounded out to sixteenths, or to this, so that neighbours share it.
const MOST_GRANULE_BYTES: usize = 64 << 20;

/// What an operation does with the positions of a window or slice.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    /// It depends on the old values of these.
    pub(crate) needed: Range<usize>,
    /// It may write these, and does write those that are not also needed.
    pub(crate) written: Range<usize>,
}

impl Usage {
    pub(crate) fn within(&self, bounds: &Range<usize>) -> Self {
        Self {
            needed: overlap(&self.needed, bounds),
            written: overlap(&self.written, bounds),
        }
    }
}

/// Whose elements a storage has.
pub(crate) enum Origin {
    /// Those of a view's slice.
    Borrowed,
    /// Those of a slice that is one end of a copy, and has to be current afterwards.
    Lent,
    /// Those of a view with no source.
    Nowhere,
    /// Those of an array, which `waits` on the host if its device has not been opened.
    Array { home: AcceleratorView, waits: bool },
    /// Those of an array on the host, made for transfers to and from `associate`.
    Staging { associate: AcceleratorView },
}

pub(crate) struct Storage {
    pub(super) codec: &'static Codec,
    len: usize,
    pub(crate) origin: Origin,
    /// An array on a device has none until the host needs it.
    host: OnceLock<HostMemory>,
    state: Mutex<State>,
    /// Grows whenever the host's copy may have stopped being current, or being the only one.
    generation: AtomicU64,
}

/// The size of `len` elements on a device.
fn device_size(codec: &Codec, len: usize) -> Result<usize> {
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

impl Origin {
    /// For an array of `len` elements on `home`.
    pub(crate) fn array(home: &AcceleratorView, codec: &Codec, len: usize) -> Result<Self> {
        let size = device_size(codec, len)?;
        let waits = home
            .queue()
            .is_some_and(|queue| queue.device.lets_wait(size));
        Ok(Self::Array {
            home: home.clone(),
            waits,
        })
    }
}

impl Storage {
    /// Zeros. An array gets its memory now, so that a lack of it shows here.
    pub(crate) fn owned(codec: &'static Codec, len: usize, origin: Origin) -> Result<Self> {
        let all = 0..device_size(codec, len)?;
        let storage = Self::new(codec, len, origin, OnceLock::new(), State::blank(&all));
        match (storage.home_queue(), &storage.origin) {
            (_, Origin::Nowhere) => {}
            (Some(queue), _) => _ = storage.lock(&all).replica_on(queue, &all)?,
            (None, _) => drop(storage.lock(&all).host()?),
        }
        Ok(storage)
    }

    /// # Safety
    /// The `len` elements must be valid whenever a method is called, and writable if any usage writes.
    pub(crate) unsafe fn borrowed(
        codec: &'static Codec,
        len: usize,
        elements: Elements,
        origin: Origin,
    ) -> Result<Self> {
        let state = State::on_host(&(0..device_size(codec, len)?));
        Ok(Self::new(
            codec,
            len,
            origin,
            HostMemory::borrowed(elements).into(),
            state,
        ))
    }

    fn new(
        codec: &'static Codec,
        len: usize,
        origin: Origin,
        host: OnceLock<HostMemory>,
        state: State,
    ) -> Self {
        Self {
            codec,
            len,
            origin,
            host,
            state: Mutex::new(state),
            generation: AtomicU64::new(1),
        }
    }

    /// Every position.
    pub(crate) fn all(&self) -> Range<usize> {
        0..self.len * self.codec.device.size
    }

    /// Where an array lives.
    pub(crate) fn home(&self) -> Option<&AcceleratorView> {
        match &self.origin {
            Origin::Array { home, .. } => Some(home),
            Origin::Staging { .. } => Some(crate::Accelerator::host().shared_view()),
            _ => None,
        }
    }

    /// Where kernels run that capture a view of an array.
    pub(crate) fn associate(&self) -> Option<&AcceleratorView> {
        match &self.origin {
            Origin::Array { home: view, .. } | Origin::Staging { associate: view } => Some(view),
            _ => None,
        }
    }

    /// Where an array's new contents go, unless that is the host.
    pub(super) fn home_queue(&self) -> Option<&Arc<Queue>> {
        match &self.origin {
            Origin::Array { home, waits } => home
                .queue()
                .filter(|queue| !waits || queue.device.is_open()),
            _ => None,
        }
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

    /// The positions for which devices are to have room, for a window of `span` whose elements are
    /// `stride` apart. The same device can have several replicas, which are kept coherent too.
    pub(super) fn reach_for(&self, span: &Range<usize>, stride: usize) -> Range<usize> {
        let all = self.all();
        let lives_on_device = self.home().is_some_and(|home| home.queue().is_some());
        let reach = if all.len() <= MOST_UNDIVIDED_BYTES || lives_on_device {
            all
        } else {
            let existing = self.state.lock().reaches();
            let granule = (all.len() / 16)
                .min(MOST_GRANULE_BYTES)
                .next_multiple_of(256 * stride.max(1));
            let part =
                span.start / granule * granule..span.end.next_multiple_of(granule).min(all.end);
            let is_thrifty = part.len() <= all.len() / 4 * 3
                && existing.iter().map(Range::len).sum::<usize>() / 2 < all.len();
            let shared = existing
                .into_iter()
                .filter(|reach| encloses(reach, span))
                .max_by_key(Range::len);
            shared.unwrap_or(if is_thrifty { part } else { all })
        };
        // A kernel counts whole elements from the start of its buffer.
        match (span.start - reach.start).is_multiple_of(stride.max(1)) {
            true => reach,
            false => span.clone(),
        }
    }
}
