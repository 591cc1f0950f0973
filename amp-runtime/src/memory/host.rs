//! Host memory that the runtime allocates or borrows.

#![expect(unsafe_code, reason = "allocates")]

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

/// A vector that straddles two of these is slower to load and store.
const CACHE_LINE: usize = 64;

/// Asks for large pages, with which a loop that strides through memory misses the TLB less often.
#[cfg(target_os = "linux")]
fn prefer_large_pages(start: NonNull<u8>, size: usize) {
    const LARGE_PAGE: usize = 2 << 20;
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

/// A block from the allocator, which holds the elements.
struct Allocation(NonNull<u8>, Layout);

// SAFETY: it only frees the block.
unsafe impl Send for Allocation {}
// SAFETY: as above.
unsafe impl Sync for Allocation {}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: `zeroed` allocated it with this layout.
        unsafe { alloc::dealloc(self.0.as_ptr(), self.1) };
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
        let layout = Layout::from_size_align(
            size.saturating_add(CACHE_LINE),
            codec.host.align().max(LEAST_ALIGN),
        )
        .map_err(|_| exhausted())?;
        // SAFETY: the size is not zero.
        let block = NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).ok_or_else(exhausted)?;
        // SAFETY: the block has a line to spare.
        let start = unsafe { block.add(block.addr().get().wrapping_neg() % CACHE_LINE) };
        #[cfg(target_os = "linux")]
        prefer_large_pages(start, size);
        let elements = Elements::new(start, len, codec);
        if !elements.is_plain() {
            // SAFETY: the memory is new.
            unsafe { elements.sink() }.zero(&(0..elements.size()));
        }
        Ok(Self {
            elements,
            _owner: Some(Arc::new(Allocation(block, layout))),
        })
    }
}
