//! Elements in host memory, without their type.

#![expect(unsafe_code, reason = "reads and writes elements without their type")]

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::{self, NonNull};

use amp_core::Element;
use amp_core::bindings::{Codec, RawSlice, Spacing};

use super::pieces::{PIECE_BYTES, share_out};
use super::scattered::{Axes, Line};
use crate::cl::{Buffer, CallResult, CommandQueue, Move, Notice, Rows};
use crate::opencl::Device;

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

    /// # Safety
    /// The elements that are read through it must be valid, and nothing may write them during `'a`.
    pub(crate) unsafe fn source<'a>(self) -> Source<'a> {
        Source(self, PhantomData)
    }

    /// # Safety
    /// The elements that are set through it must be writable, and nothing else may use them
    /// during `'a`.
    pub(crate) unsafe fn sink<'a>(self) -> Sink<'a> {
        Sink(self, PhantomData)
    }
}

/// How many bytes into the host's elements a position lies.
pub(super) fn host_position(codec: &Codec, position: usize) -> usize {
    match codec.device.is_verbatim() {
        true => position,
        false => position.checked_div(codec.device.size).unwrap_or(0) * codec.host.size(),
    }
}

/// Lends `step` a scratch buffer of zeros for each piece of `whole`.
fn in_pieces(
    elements: Elements,
    whole: Move,
    mut step: impl FnMut(Move, &mut [u8]) -> CallResult<()>,
) -> CallResult<()> {
    let most = PIECE_BYTES.next_multiple_of(elements.granule());
    let mut scratch = vec![0; most.min(whole.size())];
    whole
        .pieces(most)
        .try_for_each(|piece| step(piece, &mut scratch))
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

    /// Starts `packed` with the device's form of `rows`. Padding in it may only be copied, not read.
    pub(crate) fn encode(&self, rows: Rows, packed: &mut [u8]) {
        for (run, bytes) in rows
            .runs()
            .zip(packed[..rows.size()].chunks_exact_mut(rows.len))
        {
            self.encode_run(&run, bytes, self.0.codec.device.is_verbatim());
        }
    }

    /// Fills `bytes`, either `by_copying` those of the host or field by field.
    fn encode_run(&self, run: &Range<usize>, bytes: &mut [u8], by_copying: bool) {
        let (part, codec) = (self.0.part(run), self.0.codec);
        assert_eq!(bytes.len(), part.size);
        // SAFETY: `part` holds as many readable elements as `bytes` has room for, and so does each line.
        unsafe {
            match part.scattered {
                None if by_copying => {
                    ptr::copy_nonoverlapping(part.start.as_ptr(), bytes.as_mut_ptr(), bytes.len());
                }
                None => (codec.encode)(part.start.as_ptr(), bytes),
                Some(scattered) => part.each_line(scattered, |line, within| {
                    let bytes = &mut bytes[within];
                    if by_copying {
                        return line.copy_to(line.packed_at(bytes.as_mut_ptr()));
                    }
                    for (start, within) in line.stretches(codec.device.size) {
                        (codec.encode)(start, &mut bytes[within]);
                    }
                }),
            }
        }
    }

    /// The same for one run, leaving padding as it was, so that all of `bytes` can be read.
    pub(crate) fn encode_fields(&self, run: Range<usize>, bytes: &mut [u8]) {
        assert!(run.start.is_multiple_of(self.0.field_granule()));
        self.encode_run(&run, &mut bytes[..run.len()], self.0.is_all_data());
    }

    /// Puts the device's form of `rows` in `parcel`.
    pub(crate) fn pack(&self, rows: Move, parcel: &mut Sink<'_>) {
        assert!(parcel.0.is_plain());
        share_out(rows, self.0.granule(), |piece| {
            for row in piece.single_rows() {
                // SAFETY: a sink is writable, a parcel is initialised, and pieces share no byte of it.
                let bytes = unsafe { parcel.0.part(&row.to.span()).bytes().as_mut() };
                self.encode(row.from, bytes);
            }
        });
    }

    /// Packs `rows` straight into `buffer`. What lies between them is mapped too.
    pub(crate) fn write_mapped(
        &self,
        queue: &CommandQueue,
        buffer: &Buffer,
        rows: Move,
    ) -> CallResult<()> {
        queue.lend_for_writing(buffer, rows.to, |bytes| {
            // SAFETY: the mapping is writable, and its rows are this transfer's alone.
            let mut parcel = unsafe { Elements::of(bytes).sink() };
            self.pack(Move::new(rows.from, rows.to.at_zero()), &mut parcel);
        })
    }

    /// Leaves the copying to the driver.
    pub(crate) fn write_to(
        &self,
        queue: &CommandQueue,
        buffer: &Buffer,
        rows: Move,
    ) -> CallResult<()> {
        // SAFETY: a source and a slice are readable, and the call blocks.
        let write =
            |start, rows| unsafe { queue.write(start, buffer, rows, Notice::Return).map(drop) };
        if self.0.is_verbatim() {
            return write(self.0.verbatim_start(rows.from), rows);
        }
        in_pieces(self.0, rows, |piece, packed| {
            self.encode(piece.from, packed);
            write(
                NonNull::from(packed).cast(),
                Move::new(piece.to.packed(), piece.to),
            )
        })
    }
}

impl<'a> Sink<'a> {
    pub(crate) fn new<T: Element>(elements: &'a mut [T]) -> Self {
        Self(Elements::of(elements.into()), PhantomData)
    }

    pub(crate) fn elements(&self) -> Elements {
        self.0
    }

    /// Sets `rows` to the elements whose device form starts `packed`.
    ///
    /// # Safety
    /// Calls that run at the same time must set different elements.
    pub(crate) unsafe fn decode(&self, packed: &[u8], rows: Rows) {
        for (run, bytes) in rows
            .runs()
            .zip(packed[..rows.size()].chunks_exact(rows.len))
        {
            let (part, codec) = (self.0.part(&run), self.0.codec);
            // SAFETY: `part` has room for the elements in `bytes`, and so has each line. Any bytes are
            // valid plain ones.
            unsafe {
                match part.scattered {
                    None if part.is_plain() => {
                        ptr::copy_nonoverlapping(bytes.as_ptr(), part.start.as_ptr(), bytes.len());
                    }
                    None => (codec.decode)(bytes, part.start.as_ptr()),
                    Some(scattered) => part.each_line(scattered, |line, within| {
                        let bytes = &bytes[within];
                        if codec.device.is_plain() {
                            return line.packed_at(bytes.as_ptr().cast_mut()).copy_to(line);
                        }
                        for (start, within) in line.stretches(codec.device.size) {
                            (codec.decode)(&bytes[within], start);
                        }
                    }),
                }
            }
        }
    }

    /// Sets `rows` to the elements whose device form is in `parcel`.
    pub(crate) fn unpack(&mut self, parcel: &Source<'_>, rows: Move) {
        assert!(parcel.0.is_plain());
        share_out(rows, self.0.granule(), |piece| {
            for row in piece.single_rows() {
                // SAFETY: a source is readable, a parcel is initialised, and pieces share no element.
                unsafe { self.decode(parcel.0.part(&row.from.span()).bytes().as_ref(), row.to) };
            }
        });
    }

    /// Unpacks `rows` straight from `buffer`. What lies between them is mapped too.
    pub(crate) fn read_mapped(
        &mut self,
        queue: &CommandQueue,
        buffer: &Buffer,
        rows: Move,
    ) -> CallResult<()> {
        queue.lend_for_reading(buffer, rows.from, |bytes| {
            // SAFETY: the mapping is readable, and nothing writes its rows during the transfer.
            let parcel = unsafe { Elements::of(bytes).source() };
            self.unpack(&parcel, Move::new(rows.from.at_zero(), rows.to));
        })
    }

    /// Leaves the copying to the driver.
    pub(crate) fn read_from(
        &mut self,
        queue: &CommandQueue,
        buffer: &Buffer,
        rows: Move,
    ) -> CallResult<()> {
        // SAFETY: a sink and a slice are writable, any bytes are plain elements, and the call blocks.
        let read =
            |start, rows| unsafe { queue.read(buffer, start, rows, Notice::Return).map(drop) };
        if self.0.is_plain() {
            return read(self.0.plain_start(rows.to), rows);
        }
        in_pieces(self.0, rows, |piece, packed| {
            read(
                NonNull::from(&mut *packed).cast(),
                Move::new(piece.from, piece.from.packed()),
            )?;
            // SAFETY: `&mut self` rules out another `decode`.
            unsafe { self.decode(packed, piece.to) };
            Ok(())
        })
    }

    /// Sets `run` to the value that new memory holds.
    pub(crate) fn zero(&mut self, run: &Range<usize>) {
        let part = self.0.part(run);
        if part.is_verbatim() || run.is_empty() {
            // SAFETY: a sink is writable, and zeros are valid in any form that is not converted.
            return unsafe { part.start.write_bytes(0, part.size) };
        }
        // SAFETY: `&mut self` rules out another `decode`, and pieces share no element.
        share_out(Move::in_line(run), self.0.granule(), |piece| unsafe {
            self.decode(&vec![0; piece.size()], piece.to);
        });
    }

    /// # Safety
    /// `source` must be of the same type, unless both are plain.
    pub(crate) unsafe fn copy(&mut self, source: &Source<'_>, rows: Move) {
        share_out(rows, self.0.granule().max(source.0.granule()), |piece| {
            for (from, to) in piece.from.runs().zip(piece.to.runs()) {
                let (from, to) = (source.0.part(&from), self.0.part(&to));
                // SAFETY: the lengths agree, and what a sink sets overlaps nothing that is in use.
                unsafe {
                    let Some(scattered) = from.scattered else {
                        let (from, to) = (from.bytes(), to.bytes());
                        assert_eq!(from.len(), to.len());
                        to.cast::<u8>()
                            .copy_from_nonoverlapping(from.cast(), to.len());
                        continue;
                    };
                    from.each_line(scattered, |line, within| {
                        line.copy_to(line.packed_at(to.part(&within).bytes().as_ptr().cast()));
                    });
                }
            }
        });
    }
}
