//! Elements in host memory, without their type.

#![expect(unsafe_code, reason = "points to elements without their type")]

mod driver;
mod ends;

use std::ops::Range;
use std::ptr::{self, NonNull};

use amp_core::Element;
use amp_core::bindings::{Codec, RawSlice, Spacing};

use super::scattered::{Axes, Line};
use crate::cl::Rows;
use crate::opencl::Device;
pub(crate) use ends::{Sink, Source};

/// Elements that are consecutive on a device. Nothing is promised about them.
#[derive(Clone, Copy)]
pub(crate) struct Elements {
    start: NonNull<u8>,
    /// The bytes that they take on a device.
    size: usize,
    codec: &'static Codec,
    pinned_for: Option<&'static Device>,
    /// If they do not lie side by side on the host: how they lie around `start`, and the number
    /// there of the first.
    scattered: Option<(Spacing, usize)>,
}

// SAFETY: elements are `Send` and `Sync`, and every access is in an `unsafe` block of its own.
unsafe impl Send for Elements {}
// SAFETY: as above.
unsafe impl Sync for Elements {}

impl From<RawSlice<'_>> for Elements {
    fn from(slice: RawSlice<'_>) -> Self {
        Self {
            scattered: slice.spacing.map(|spacing| (spacing, 0)),
            ..Self::new(slice.start, slice.len, slice.codec)
        }
    }
}

impl Elements {
    pub(super) fn new(start: NonNull<u8>, len: usize, codec: &'static Codec) -> Self {
        Self {
            start,
            size: len.saturating_mul(codec.device.size),
            codec,
            pinned_for: None,
            scattered: None,
        }
    }

    pub(crate) fn of<T: Element>(elements: NonNull<[T]>) -> Self {
        Self::new(elements.cast(), elements.len(), Codec::of::<T>())
    }

    pub(super) fn pinned_for(self, device: &'static Device) -> Self {
        Self {
            pinned_for: Some(device),
            ..self
        }
    }

    pub(crate) fn is_pinned_for(self, device: &Device) -> bool {
        self.pinned_for.is_some_and(|own| ptr::eq(own, device))
    }

    pub(crate) fn start(self) -> NonNull<u8> {
        self.start
    }

    /// The address that is so many of the host's bytes in.
    #[inline]
    pub(super) fn address_of(self, bytes: usize) -> NonNull<u8> {
        self.start.map_addr(|start| start.saturating_add(bytes))
    }

    pub(crate) fn size(self) -> usize {
        self.size
    }

    /// Positions are multiples of this.
    pub(crate) fn granule(self) -> usize {
        if self.is_plain() {
            1
        } else {
            self.codec.device.size.max(1)
        }
    }

    pub(crate) fn part(self, range: &Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.size);
        let mut part = Self {
            size: range.len(),
            ..self
        };
        match &mut part.scattered {
            Some((_, first)) => *first += range.start / self.granule(),
            None => part.start = self.address_of(host_position(self.codec, range.start)),
        }
        part
    }

    /// Gives `visit` each line of scattered elements, and the bytes that it takes among them on a device.
    ///
    /// # Safety
    /// They must still be borrowed.
    unsafe fn each_line(
        self,
        (spacing, first): (Spacing, usize),
        mut visit: impl FnMut(Line, Range<usize>),
    ) {
        // SAFETY: their spacing is borrowed with them.
        let (lens, strides) = unsafe { (spacing.lens.as_ref(), spacing.strides.as_ref()) };
        let (axes, size) = (
            Axes::new(lens, strides, self.codec.host.size()),
            self.granule(),
        );
        axes.each_line(
            self.start.as_ptr(),
            first..first + self.size / size,
            |line, number| {
                let start = (number - first) * size;
                visit(line, start..start + line.len * size);
            },
        );
    }

    /// The bytes as they are on the host.
    pub(crate) fn bytes(self) -> NonNull<[u8]> {
        assert!(self.scattered.is_none());
        NonNull::slice_from_raw_parts(self.start, host_position(self.codec, self.size))
    }

    /// Whether their bytes are the same on a device.
    pub(crate) fn is_verbatim(self) -> bool {
        self.codec.device.is_verbatim() && self.scattered.is_none()
    }

    /// Whether they are, and any that come back are valid too.
    pub(crate) fn is_plain(self) -> bool {
        self.codec.device.is_plain() && self.scattered.is_none()
    }

    /// Whether they are plain and have no padding, whose bytes would be uninitialised.
    pub(crate) fn is_all_data(self) -> bool {
        self.is_plain() && self.codec.device.data_size == self.codec.device.size
    }

    /// [`Source::encode_fields`] takes a multiple of this.
    pub(crate) fn field_granule(self) -> usize {
        if self.is_all_data() {
            1
        } else {
            self.codec.device.size.max(1)
        }
    }

    /// The address from which a driver can count the `rows` that it reads.
    pub(crate) fn verbatim_start(self, rows: Rows) -> NonNull<u8> {
        assert!(self.is_verbatim() && rows.span().end <= self.size);
        self.start
    }

    /// The same for rows that it writes.
    pub(crate) fn plain_start(self, rows: Rows) -> NonNull<u8> {
        assert!(self.is_plain());
        self.verbatim_start(rows)
    }
}

/// How many bytes into the host's elements a position lies.
pub(super) fn host_position(codec: &Codec, position: usize) -> usize {
    match codec.device.is_verbatim() {
        true => position,
        false => position.checked_div(codec.device.size).unwrap_or(0) * codec.host.size(),
    }
}
