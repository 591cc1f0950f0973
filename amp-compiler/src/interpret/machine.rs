use std::ops::Range;

#[cfg(doc)]
use crate::ir::Action;
use crate::ir::{BufferId, Fences, Location, MessageId};

/// Everything outside an item. Each method is told the Rust that calls it.
pub trait Machine {
    /// These bytes of a buffer, unless they are not all in it.
    fn load(&mut self, buffer: BufferId, bytes: Range<usize>, at: &Location) -> Option<&[u8]>;

    /// Overwrites a buffer from the byte at `start`, unless that would not fit in it.
    fn store(&mut self, buffer: BufferId, start: usize, bytes: &[u8], at: &Location) -> Option<()>;

    /// See [`Action::Lend`].
    fn lend(&mut self, buffer: BufferId, elements: Range<usize>, is_mutable: bool, at: &Location);

    /// See [`Action::Print`].
    fn print(&mut self, message: MessageId, payload: Vec<u64>, at: &Location);

    /// See [`Action::Allocate`].
    fn allocate(&mut self, buffer: BufferId, len: usize);

    /// Waits until every item of the tile has come to the meeting with this message, and gives
    /// what each item of the subgroup has offered there.
    fn meet(&mut self, message: MessageId, offer: u32) -> &[u32];

    /// Shows `change` the bits of the scalar in these bytes, stores what that gives if anything,
    /// and gives the old bits. Only one item runs at a time, so a load and a store will do.
    /// `_overwrites` says that the new bits do not depend on the old.
    fn atomic(
        &mut self,
        buffer: BufferId,
        bytes: Range<usize>,
        at: &Location,
        _overwrites: bool,
        change: impl FnOnce(u64) -> Option<u64>,
    ) -> Option<u64> {
        let old = bits_of(self.load(buffer, bytes.clone(), at)?);
        if let Some(new) = change(old) {
            self.store(buffer, bytes.start, &new.to_le_bytes()[..bytes.len()], at)?;
        }
        Some(old)
    }

    /// See [`Action::Fence`].
    fn fence(&mut self, _: Fences) {}

    /// Tells that the meeting which comes next is a barrier, and what that orders.
    fn barrier(&mut self, _: Fences) {}
}

/// The zero-extended bits of the scalar that has these bytes.
pub fn bits_of(bytes: &[u8]) -> u64 {
    (bytes.iter()).rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}
