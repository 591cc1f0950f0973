//! Host memory that the runtime allocates or borrows.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::sync::Arc;

use amp_core::bindings::Codec;

use super::Elements;
use crate::error::{Error, ErrorKind, Result, Stage};
use crate::opencl::{Device, PinnedLease};

/// Enough to reinterpret the elements as any number, and no more than `calloc` gives, which
/// leaves large blocks untouched.
pub(crate) const LEAST_ALIGN: usize = 16;

/// Pinning is slow, so small parcels share one size of block.
const LEAST_PARCEL_BYTES: usize = 64 << 10;

/// Elements that are all valid, though not always current. Clones share them.
#[derive(Clone)]
pub(crate) struct HostMemory {
    pub(crate) elements: Elements,
    /// Frees them, unless they are borrowed.
    _owner: Option<Arc<dyn Send + Sync>>,
}

struct Allocation(Elements, Layout);

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: `zeroed` allocated it with this layout.
        unsafe { alloc::dealloc(self.0.start().as_ptr(), self.1) };
    }
}

impl HostMemory {
    pub(super) fn borrowed(elements: Elements) -> Self {
        Self {
            elements,
            _owner: None,
        }
    }

    /// Pinned for `device`, where that is possible and speeds up transfers.
    pub(crate) fn zeroed(
        codec: &'static Codec,
        len: usize,
        device: Option<&'static Device>,
    ) -> Result<Self> {
        let Some(memory) = device.and_then(|device| Self::pinned(codec, len, device)) else {
            return Self::on_heap(codec, len);
        };
        // SAFETY: the memory is new.
        unsafe { memory.elements.sink() }.zero(&(0..memory.elements.size()));
        Ok(memory)
    }

    /// Room for `size` bytes on their way to or from `device`.
    pub(crate) fn parcel(size: usize, device: &'static Device) -> Result<Self> {
        Self::pinned_parcel(size, device).map_or_else(|| Self::on_heap(Codec::of::<u8>(), size), Ok)
    }

    /// The same, unless it cannot be pinned.
    pub(crate) fn pinned_parcel(size: usize, device: &'static Device) -> Option<Self> {
        Self::pinned(Codec::of::<u8>(), size.max(LEAST_PARCEL_BYTES), device)
    }

    fn pinned(codec: &'static Codec, len: usize, device: &'static Device) -> Option<Self> {
        let size = len
            .checked_mul(codec.host.size())
            .filter(|_| codec.device.plain)?;
        let lease = PinnedLease::new(device, size)?;
        let is_aligned = lease
            .start()
            .addr()
            .get()
            .is_multiple_of(codec.host.align().max(LEAST_ALIGN));
        is_aligned.then(|| Self {
            elements: Elements::new(lease.start(), len, codec).pinned_for(device),
            _owner: Some(Arc::new(lease)),
        })
    }

    fn on_heap(codec: &'static Codec, len: usize) -> Result<Self> {
        let exhausted = || {
            let message = format!(
                "cannot allocate {len} elements of {} bytes on the host",
                codec.host.size()
            );
            Error::new(ErrorKind::OutOfMemory, message).during(Stage::Allocating)
        };
        let size = codec.host.size().checked_mul(len).ok_or_else(exhausted)?;
        let layout = Layout::from_size_align(size.max(1), codec.host.align().max(LEAST_ALIGN))
            .map_err(|_| exhausted())?;
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).ok_or_else(exhausted)?;
        let elements = Elements::new(start, len, codec);
        if !elements.is_plain() {
            // SAFETY: the memory is new.
            unsafe { elements.sink() }.zero(&(0..elements.size()));
        }
        Ok(Self {
            elements,
            _owner: Some(Arc::new(Allocation(elements, layout))),
        })
    }
}
