//! Elements in host memory, without their type.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::{self, NonNull};

use amp_core::Element;
use amp_core::bindings::{Codec, RawSlice};

use crate::cl::{Buffer, CallResult, CommandQueue};
use crate::error::{Error, ErrorKind, Result, Stage};

/// Consecutive elements. Nothing is promised about them.
#[derive(Clone, Copy)]
pub(crate) struct Elements {
    start: NonNull<u8>,
    len: usize,
    codec: &'static Codec,
}

// SAFETY: elements are `Send` and `Sync`, and every access is in an `unsafe` block of its own.
unsafe impl Send for Elements {}
// SAFETY: as above.
unsafe impl Sync for Elements {}

impl From<RawSlice<'_>> for Elements {
    fn from(
        RawSlice {
            start, len, codec, ..
        }: RawSlice<'_>,
    ) -> Self {
        Self { start, len, codec }
    }
}

impl Elements {
    pub(crate) fn of<T: Element>(elements: NonNull<[T]>) -> Self {
        Self {
            start: elements.cast(),
            len: elements.len(),
            codec: Codec::of::<T>(),
        }
    }

    pub(crate) fn start(self) -> NonNull<u8> {
        self.start
    }

    pub(crate) fn len(self) -> usize {
        self.len
    }

    pub(crate) fn part(self, range: &Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the offset is within the same allocation, or at its end.
        let start = unsafe { self.start.add(range.start * self.codec.host.size()) };
        Self {
            start,
            len: range.len(),
            ..self
        }
    }

    /// The bytes as they are on the host.
    pub(crate) fn bytes(self) -> NonNull<[u8]> {
        NonNull::slice_from_raw_parts(self.start, self.len * self.codec.host.size())
    }

    /// The bytes from one element to the next on a device.
    pub(crate) fn stride(self) -> usize {
        self.codec.device.size
    }

    pub(crate) fn device_bytes(self) -> usize {
        self.len * self.stride()
    }

    /// Whether a device could use them where they are.
    pub(crate) fn is_fit_for_devices(self) -> bool {
        self.is_plain()
            && self
                .start
                .addr()
                .get()
                .is_multiple_of(self.codec.device.align)
    }

    fn is_plain(self) -> bool {
        self.codec.device.plain
    }

    /// # Safety
    /// The elements must be valid, and nothing may write them during `'a`.
    pub(crate) unsafe fn source<'a>(self) -> Source<'a> {
        Source(self, PhantomData)
    }

    /// # Safety
    /// The memory must be writable, and nothing else may use it during `'a`.
    pub(crate) unsafe fn sink<'a>(self) -> Sink<'a> {
        Sink(self, PhantomData)
    }
}

/// Elements that can be read.
pub(crate) struct Source<'a>(Elements, PhantomData<&'a ()>);

/// Room for elements. Only valid ones are ever written to it.
pub(crate) struct Sink<'a>(Elements, PhantomData<&'a mut ()>);

impl<'a> Source<'a> {
    pub(crate) fn new<T: Element>(elements: &'a [T]) -> Self {
        Self(Elements::of(elements.into()), PhantomData)
    }

    pub(crate) fn elements(&self) -> Elements {
        self.0
    }

    pub(crate) fn part(&self, range: &Range<usize>) -> Self {
        Self(self.0.part(range), PhantomData)
    }

    /// Fills `bytes` with the device's form of the elements from `first` on.
    pub(crate) fn encode(&self, first: usize, bytes: &mut [u8]) {
        let part = self.0.part(&(first..first + bytes.len() / self.0.stride()));
        let bytes = &mut bytes[..part.device_bytes()];
        // SAFETY: `part` holds as many readable elements as `bytes` has room for.
        unsafe {
            if part.is_plain() {
                ptr::copy_nonoverlapping(part.start.as_ptr(), bytes.as_mut_ptr(), bytes.len());
            } else {
                (part.codec.encode)(part.start.as_ptr(), bytes);
            }
        }
    }

    /// Leaves the copying to the driver.
    pub(crate) fn write_to(
        &self,
        queue: &CommandQueue,
        buffer: &Buffer,
        offset: usize,
    ) -> CallResult<()> {
        if self.0.is_plain() {
            // SAFETY: a source is readable.
            return unsafe { queue.write(buffer, offset, self.0.bytes()) };
        }
        in_pieces(self.0, |first, bytes| {
            self.encode(first, bytes);
            // SAFETY: a slice is readable.
            unsafe { queue.write(buffer, offset + first * self.0.stride(), bytes.into()) }
        })
    }
}

/// Lends `step` a scratch buffer for each piece of `elements`, with the piece's first position.
fn in_pieces(
    elements: Elements,
    mut step: impl FnMut(usize, &mut [u8]) -> CallResult<()>,
) -> CallResult<()> {
    const PIECE_BYTES: usize = 1 << 20;
    let stride = elements.stride().max(1);
    let count = (PIECE_BYTES / stride).clamp(1, elements.len.max(1));
    let mut scratch = vec![0; count * stride];
    (0..elements.len).step_by(count).try_for_each(|first| {
        step(
            first,
            &mut scratch[..count.min(elements.len - first) * stride],
        )
    })
}

impl<'a> Sink<'a> {
    pub(crate) fn new<T: Element>(elements: &'a mut [T]) -> Self {
        Self(Elements::of(elements.into()), PhantomData)
    }

    pub(crate) fn uninit<T: Element>(room: &'a mut [MaybeUninit<T>]) -> Self {
        let len = room.len();
        let start = NonNull::from(room).cast::<T>();
        Self(
            Elements::of(NonNull::slice_from_raw_parts(start, len)),
            PhantomData,
        )
    }

    pub(crate) fn elements(&self) -> Elements {
        self.0
    }

    pub(crate) fn part(&mut self, range: &Range<usize>) -> Sink<'_> {
        Sink(self.0.part(range), PhantomData)
    }

    /// Sets the elements from `first` on to those whose device form is `bytes`.
    ///
    /// # Safety
    /// Calls that run at the same time must set different elements.
    pub(crate) unsafe fn decode(&self, first: usize, bytes: &[u8]) {
        let part = self.0.part(&(first..first + bytes.len() / self.0.stride()));
        let bytes = &bytes[..part.device_bytes()];
        // SAFETY: `part` has room for the elements in `bytes`, and any bytes are valid plain ones.
        unsafe {
            if part.is_plain() {
                ptr::copy_nonoverlapping(bytes.as_ptr(), part.start.as_ptr(), bytes.len());
            } else {
                (part.codec.decode)(bytes, part.start.as_ptr());
            }
        }
    }

    /// Leaves the copying to the driver.
    pub(crate) fn read_from(
        &mut self,
        queue: &CommandQueue,
        buffer: &Buffer,
        offset: usize,
    ) -> CallResult<()> {
        if self.0.is_plain() {
            // SAFETY: a sink is writable, and any bytes are valid plain elements.
            return unsafe { queue.read(buffer, offset, self.0.bytes()) };
        }
        // SAFETY: a slice is writable, and `&mut self` rules out another `decode`.
        in_pieces(self.0, |first, bytes| unsafe {
            queue.read(
                buffer,
                offset + first * self.0.stride(),
                NonNull::from(&mut *bytes),
            )?;
            self.decode(first, bytes);
            Ok(())
        })
    }

    /// Sets every element to the value that new memory holds.
    pub(crate) fn zero(&mut self) {
        if self.0.is_plain() {
            // SAFETY: a sink is writable, and any bytes are valid plain elements.
            return unsafe { self.0.start.write_bytes(0, self.0.bytes().len()) };
        }
        if self.0.stride() > 0 {
            let _infallible = in_pieces(self.0, |first, zeros| {
                // SAFETY: `&mut self` rules out another `decode`.
                unsafe { self.decode(first, zeros) };
                Ok(())
            });
        }
    }

    /// # Safety
    /// `source` must be of the same type.
    pub(crate) unsafe fn copy(&mut self, source: &Source<'_>) {
        let bytes = self.0.bytes();
        assert_eq!(bytes.len(), source.0.bytes().len());
        // SAFETY: the lengths agree, and a sink overlaps nothing that is in use.
        unsafe {
            self.0
                .start
                .copy_from_nonoverlapping(source.0.start, bytes.len())
        };
    }
}

/// The host's copy of a storage. Every element in it is valid, though not always current.
pub(crate) struct HostMemory {
    pub(crate) elements: Elements,
    /// How it was allocated, unless it is borrowed or takes no room.
    allocation: Option<Layout>,
}

impl HostMemory {
    pub(crate) fn borrowed(elements: Elements) -> Self {
        Self {
            elements,
            allocation: None,
        }
    }

    pub(crate) fn zeroed(codec: &'static Codec, len: usize) -> Result<Self> {
        let exhausted = || {
            let message = format!(
                "cannot allocate {len} elements of {} bytes on the host",
                codec.host.size()
            );
            Error::new(ErrorKind::OutOfMemory, message).during(Stage::Allocating)
        };
        let size = codec.host.size().checked_mul(len).ok_or_else(exhausted)?;
        let layout = Layout::from_size_align(size, codec.host.align()).map_err(|_| exhausted())?;
        if size == 0 {
            let start =
                NonNull::new(ptr::without_provenance_mut(layout.align())).ok_or_else(exhausted)?;
            return Ok(Self::borrowed(Elements { start, len, codec }));
        }
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).ok_or_else(exhausted)?;
        let elements = Elements { start, len, codec };
        if !elements.is_plain() {
            // SAFETY: the memory is new.
            unsafe { elements.sink() }.zero();
        }
        Ok(Self {
            elements,
            allocation: Some(layout),
        })
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if let Some(layout) = self.allocation {
            // SAFETY: `zeroed` allocated it with this layout.
            unsafe { alloc::dealloc(self.elements.start.as_ptr(), layout) };
        }
    }
}
