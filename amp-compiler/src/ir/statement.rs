use serde::{Deserialize, Serialize};

use super::{
    Address, Atomic, BufferId, Expression, Fences, Label, Location, Meeting, MessageId, Operand,
    ValueId, known,
};

/// Statements that run in order. Nothing follows a `Break` or `Continue` in its block.
pub type Block = Vec<Statement>;

/// An action, and the Rust that it came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    /// What it does.
    pub action: Action,
    /// Where the user wrote it.
    pub location: Location,
}

/// What a [`Statement`] does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// Defines a value.
    Let(ValueId, Expression),
    /// Writes a scalar.
    Store(Address, Operand),
    /// Runs one of two blocks.
    If {
        /// A `bool`.
        condition: Operand,
        /// Runs if it is true.
        then: Block,
        /// Runs if it is false.
        otherwise: Block,
    },
    /// A block that `Break` can leave. Rust's `return` leaves one around the function's body.
    Block(Label, Block),
    /// Repeats a block until a `Break` leaves it or the counter runs out.
    Loop {
        /// For `Break` and `Continue`.
        label: Label,
        /// Bounds the turns, if present.
        counter: Option<Counter>,
        /// One turn.
        body: Block,
    },
    /// Leaves an enclosing block or loop, at any depth.
    Break(Label),
    /// Starts the next turn of an enclosing loop, at any depth.
    Continue(Label),
    /// Unless the `bool` is true, fails the launch with the record and ends the item. A panic
    /// is a check of the constant `false`, and nothing follows it in its block.
    Check(Operand, Record),
    /// Fails the launch with the record, and goes on. An item that others wait for cannot just end.
    Fail(Record),
    /// See [`Atomic`].
    Atomic(Atomic),
    /// Says how many elements a buffer of tile memory has: a `usize` that is the same for every item.
    Allocate(BufferId, Operand),
    /// See [`Meeting`]. The message is for when not every item comes.
    Meet(Meeting, MessageId),
    /// Keeps the item's earlier accesses from being seen after its later ones.
    Fence(Fences),
    /// Sends the record to the host to be printed.
    Print(Record),
    /// Does nothing on a device. It notes that the Rust code holds a reference to these elements
    /// of a writable buffer, used or not, which no other host thread may then write.
    Lend {
        /// The buffer.
        buffer: BufferId,
        /// The first element, a `usize`.
        start: Operand,
        /// How many elements, a `usize`.
        len: Operand,
        /// Whether it may be a `&mut`, so that no other thread may read them either.
        is_mutable: bool,
    },
    /// Defines `u32` values as consecutive words of a buffer. Only widening makes these.
    LoadWords(Vec<ValueId>, WordAddress),
    /// Writes `u32`s to consecutive words of a buffer. Only widening makes these.
    StoreWords(WordAddress, Vec<Operand>),
}

/// Where a `Break` or a `Continue` goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Jump {
    Break(Label),
    Continue(Label),
}

/// Where one, two or four little-endian 32-bit words are, whatever the buffer's element type.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WordAddress {
    /// The buffer.
    pub buffer: BufferId,
    /// From the start of the buffer, a `usize`: a multiple of the size of all the words.
    pub byte: Operand,
}

/// Takes each integer from `start` up to but not including `end`, one in each turn of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counter {
    /// Defined inside the loop.
    pub value: ValueId,
    /// Of the value's type.
    pub start: Operand,
    /// Of the value's type. There are no turns unless it is greater than `start`.
    pub end: Operand,
}

impl Counter {
    /// How many turns it has, if both bounds are constants.
    pub(crate) fn turns(self) -> Option<i128> {
        Some((known(self.end)? - known(self.start)?).max(0))
    }
}

/// A message for the host, with the scalars that fill it in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Its text.
    pub message: MessageId,
    /// Each reaches the host as its zero-extended bits in a `u64`.
    pub payload: Vec<Operand>,
}
