//! Two accesses to one element whose order nothing decides, and would matter.

use crate::ir::{BufferId, Location};

/// How an item uses a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TouchKind {
    /// An ordinary load.
    Read,
    /// An ordinary store.
    Write,
    /// An atomic that leaves it as it was.
    AtomicRead,
    /// An atomic that changes it.
    AtomicWrite,
}

/// One side of a [`Race`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Touch {
    /// The item's number in the grid.
    pub item: usize,
    /// What it does.
    pub kind: TouchKind,
    /// The Rust that does it.
    pub location: Location,
}

/// One item changes a scalar that another uses, with nothing to order the two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Race {
    /// Where the scalar is.
    pub buffer: BufferId,
    /// The position in the buffer of the element that it is part of.
    pub element: usize,
    /// The two accesses.
    pub touches: [Touch; 2],
}
