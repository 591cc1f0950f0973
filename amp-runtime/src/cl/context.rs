//! Contexts, and the buffers in them.

#![expect(unsafe_code, reason = "calls the driver")]

use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicU64, Ordering};

use ocl::ffi;

use super::{CallResult, DeviceId};

handle!(ContextHandle, clReleaseContext);
handle!(MemoryHandle, clReleaseMemObject);

/// A context over exactly one device, so that a broken device cannot affect another.
pub(crate) struct Context {
    pub(super) handle: ContextHandle,
    pub(super) id: DeviceId,
}

/// Bytes that a device can address, or an image, which has none.
pub(crate) struct Buffer {
    pub(super) handle: MemoryHandle,
    size: usize,
    serial: u64,
    tenancy: AtomicU64,
}

impl Context {
    pub(crate) fn new(id: DeviceId) -> CallResult<Self> {
        let properties = [ffi::CL_CONTEXT_PLATFORM as isize, id.platform as isize, 0];
        // SAFETY: the property list ends in zero, and one valid device is passed.
        let handle = unsafe {
            create!(clCreateContext(
                properties.as_ptr(),
                1,
                &id.device,
                None,
                ptr::null_mut()
            ))
        }?;
        Ok(Self {
            handle: ContextHandle(handle),
            id,
        })
    }

    /// Device memory with unspecified contents.
    pub(crate) fn allocate(&self, size: usize) -> CallResult<Buffer> {
        // SAFETY: no host memory is involved.
        unsafe { self.buffer(ffi::CL_MEM_READ_WRITE, size, ptr::null_mut()) }
    }

    /// Device memory that starts as a copy of `bytes`.
    pub(crate) fn allocate_with(&self, bytes: &[u8]) -> CallResult<Buffer> {
        let flags = ffi::CL_MEM_READ_WRITE | ffi::CL_MEM_COPY_HOST_PTR;
        // SAFETY: the driver only reads `bytes`, and before it returns.
        unsafe { self.buffer(flags, bytes.len(), bytes.as_ptr().cast_mut()) }
    }

    /// Host memory that the driver allocates, and pins where that speeds up transfers.
    pub(super) fn allocate_pinned(&self, size: usize) -> CallResult<Buffer> {
        let flags = ffi::CL_MEM_READ_WRITE | ffi::CL_MEM_ALLOC_HOST_PTR;
        // SAFETY: the driver owns the memory.
        unsafe { self.buffer(flags, size, ptr::null_mut()) }
    }

    /// A buffer that is the host's own `bytes`.
    ///
    /// # Safety
    /// `bytes` must stay valid until every command that uses the buffer has ended, and be used by
    /// nothing else meanwhile if `writable`.
    pub(crate) unsafe fn wrap(&self, bytes: NonNull<[u8]>, writable: bool) -> CallResult<Buffer> {
        let access = if writable {
            ffi::CL_MEM_READ_WRITE
        } else {
            ffi::CL_MEM_READ_ONLY
        };
        // SAFETY: the caller's promise.
        unsafe {
            self.buffer(
                access | ffi::CL_MEM_USE_HOST_PTR,
                bytes.len(),
                bytes.as_ptr().cast(),
            )
        }
    }

    /// # Safety
    /// `host` must be valid for `size` bytes, for as long as `flags` let the driver use it.
    unsafe fn buffer(&self, flags: u64, size: usize, host: *mut u8) -> CallResult<Buffer> {
        // SAFETY: the context is live, and the caller vouches for `host`.
        let handle = unsafe { create!(clCreateBuffer(self.handle.0, flags, size, host.cast())) }?;
        Ok(Buffer::owning(handle, size))
    }
}

impl Buffer {
    /// Takes over the reference to a memory object that has just been created.
    pub(super) fn owning(handle: ffi::cl_mem, size: usize) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        Self {
            handle: MemoryHandle(handle),
            size,
            tenancy: AtomicU64::new(0),
            serial: SERIALS.fetch_add(1, Ordering::Relaxed),
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// Changes whenever the contents are given up.
    pub(crate) fn tenancy(&self) -> u64 {
        self.tenancy.load(Ordering::Relaxed)
    }

    pub(crate) fn vacate(&self) {
        self.tenancy.fetch_add(1, Ordering::Relaxed);
    }

    /// Tells this buffer from every other. Its address does not: drivers reuse those.
    pub(super) fn serial(&self) -> u64 {
        self.serial
    }
}
