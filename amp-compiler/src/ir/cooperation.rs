//! What items do together: atomics, tile memory, barriers and exchanges within subgroups.

use serde::{Deserialize, Serialize};

use super::{Address, Binary, Constant, Expression, Operand, Scalar, ValueId, evaluate};

/// The memory that each tile has of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TileMemory {
    /// In elements. Only a variant knows it; until then [`Allocate`](super::Action::Allocate) tells.
    pub len: usize,
    /// Whether a device has to fill it with zeros, because something may be read before it is written.
    pub needs_zeros: bool,
}

/// Reads a scalar of a buffer and perhaps changes it, in one step. It orders nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Atomic {
    /// What the scalar was: a number of 32 or 64 bits.
    pub result: ValueId,
    /// How it changes.
    pub op: AtomicOp,
    /// Where it is.
    pub address: Address,
    /// Of the scalar's type.
    pub operand: Operand,
    /// If present, nothing changes unless the scalar has these bits.
    pub expected: Option<Operand>,
}

/// What an [`Atomic`] makes of a scalar and its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[expect(missing_docs, reason = "as for `Binary`")]
pub enum AtomicOp {
    /// Leaves the scalar as it is.
    Load,
    /// Touches nothing, and gives a number other than zero if some item has failed the launch.
    Abandoned,
    /// Replaces it.
    Exchange,
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl AtomicOp {
    /// The operation that combines the scalar with the operand, if one does.
    pub(crate) fn binary(self) -> Option<Binary> {
        Some(match self {
            Self::Load | Self::Abandoned | Self::Exchange => return None,
            Self::Add => Binary::Add,
            Self::Min => Binary::Min,
            Self::Max => Binary::Max,
            Self::And => Binary::And,
            Self::Or => Binary::Or,
            Self::Xor => Binary::Xor,
        })
    }

    /// The operand that changes no `ty`, if there is one.
    pub(crate) fn identity(self, ty: Scalar) -> Option<Constant> {
        Some(match (self, ty.is_float()) {
            (Self::Load | Self::Abandoned | Self::Exchange, _) => return None,
            (Self::Add, true) => Constant::float(ty, -0.0),
            (_, true) => Constant::float(ty, f64::NAN),
            (Self::Add | Self::Or | Self::Xor, _) => Constant::integer(ty, 0),
            (Self::And, _) => Constant::integer(ty, -1),
            (Self::Min, _) => Constant::integer(ty, ty.greatest()),
            (Self::Max, _) => Constant::integer(ty, ty.least()),
        })
    }

    /// What a scalar that was `old` becomes.
    pub fn apply(self, old: Constant, operand: Constant) -> Option<Constant> {
        match self.binary() {
            Some(op) => {
                let expression = Expression::Binary(op, old.into(), operand.into());
                evaluate(&expression, old.ty(), Operand::constant)
            }
            None if self == Self::Exchange => Some(operand),
            None => Some(old),
        }
    }
}

/// The memory whose accesses are ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fences {
    /// The launch's buffers.
    Global,
    /// Tile memory.
    Tile,
    /// Both.
    All,
}

/// What all the items of a tile do at one statement, which all of them must reach.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Meeting {
    /// Waits for the others.
    Barrier(Fences),
    /// Takes a `u32` from another item of the subgroup.
    Shuffle {
        /// The other item's `offer`.
        result: ValueId,
        /// This item's own.
        offer: Operand,
        /// The other item's lane, a `u32`.
        lane: Operand,
    },
    /// Gathers a `bool` from each item of the subgroup.
    Ballot {
        /// A `u32` with a bit for each lane.
        result: ValueId,
        /// This item's bit.
        vote: Operand,
    },
}
