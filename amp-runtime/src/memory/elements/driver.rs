//! Blocking transfers that use no pinned memory: the driver maps the buffer, or does the copying.

#![expect(unsafe_code, reason = "lends elements to the driver")]

use std::ptr::NonNull;

use super::{Elements, Sink, Source};
use crate::cl::{Buffer, CallResult, CommandQueue, Move, Notice};
use crate::memory::pieces::PIECE_BYTES;

/// Lends `step` one scratch buffer for each piece of `whole` in turn.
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

impl Source<'_> {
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
        if self.elements().is_verbatim() {
            return write(self.elements().verbatim_start(rows.from), rows);
        }
        in_pieces(self.elements(), rows, |piece, packed| {
            self.encode(piece.from, packed);
            write(
                NonNull::from(packed).cast(),
                Move::new(piece.to.packed(), piece.to),
            )
        })
    }
}

impl Sink<'_> {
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
        if self.elements().is_plain() {
            return read(self.elements().plain_start(rows.to), rows);
        }
        in_pieces(self.elements(), rows, |piece, packed| {
            read(
                NonNull::from(&mut *packed).cast(),
                Move::new(piece.from, piece.from.packed()),
            )?;
            // SAFETY: `&mut self` rules out another `decode`.
            unsafe { self.decode(packed, piece.to) };
            Ok(())
        })
    }
}
