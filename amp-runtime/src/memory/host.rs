//! Host memory that the runtime allocates or borrows.

#![expect(unsafe_code, reason = "readies new memory")]

use std::ptr::NonNull;
use std::sync::Arc;

use amp_core::bindings::Codec;

use super::Elements;
use crate::error::{Error, ErrorKind, Result, Stage};
use crate::opencl::{Device, PinnedLease};

/// Enough to reinterpret the elements as any number.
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

/// A vector that straddles two of these is slower to load and store.
const CACHE_LINE: usize = 64;

#[cfg(not(target_os = "linux"))]
pub(crate) fn prefer_large_pages<T>(_: &mut [T]) {}

/// Asks for large pages. They are quicker to fault in, and a loop that strides through memory misses
/// the TLB less often.
#[cfg(target_os = "linux")]
pub(crate) fn prefer_large_pages<T>(room: &mut [T]) {
    const LARGE_PAGE: usize = 2 << 20;
    let (size, start) = (size_of_val(room), NonNull::from(room).cast::<u8>());
    let skipped = start.align_offset(LARGE_PAGE);
    if let Some(whole @ LARGE_PAGE..) = size.checked_sub(skipped) {
        // SAFETY: the range is inside the allocation, and advice changes no contents.
        unsafe {
            libc::madvise(
                start.add(skipped).as_ptr().cast(),
                whole - whole % LARGE_PAGE,
                libc::MADV_HUGEPAGE,
            )
        };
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
        let pinned = device.and_then(|device| Self::pinned(codec, len, device));
        pinned.map_or_else(|| Self::on_heap(codec, len), |memory| Ok(memory.cleared()))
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
            .filter(|_| codec.device.is_plain())?;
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
        let align = codec.host.align().max(CACHE_LINE);
        let block = bytemuck::try_zeroed_vec::<u8>(size.saturating_add(align));
        let mut block = block.map_err(|()| exhausted())?;
        let skipped = block.as_ptr().addr().wrapping_neg() % align;
        prefer_large_pages(&mut block);
        let start = NonNull::from(&mut block[skipped..]).cast();
        let memory = Self {
            elements: Elements::new(start, len, codec),
            _owner: Some(Arc::new(block)),
        };
        Ok(if memory.elements.is_verbatim() {
            memory
        } else {
            memory.cleared()
        })
    }

    /// Gives every element of memory that has just been got the value that new memory holds.
    fn cleared(self) -> Self {
        // SAFETY: nothing else has the memory yet.
        unsafe { self.elements.sink() }.zero(&(0..self.elements.size()));
        self
    }
}
