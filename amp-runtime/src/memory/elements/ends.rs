//! The two ends of a copy, which turn elements into a device's form and back.

#![expect(unsafe_code, reason = "reads and writes elements without their type")]

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;

use amp_core::Element;

use super::Elements;
use crate::cl::{Move, Rows};
use crate::memory::pieces::share_out;

/// Elements that can be read.
pub(crate) struct Source<'a>(Elements, PhantomData<&'a ()>);

/// Room for elements. Only valid ones are ever written to it.
pub(crate) struct Sink<'a>(Elements, PhantomData<&'a mut ()>);

impl Elements {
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
