//! The intermediate representation: what one item of a loop does.
//!
//! - **Everything is a scalar.** Calls are inlined, and structs, enums, references and iterators
//!   are taken apart, before a kernel gets here.
//! - **Statements run in order**, and control flow is structured. There is no other order of
//!   evaluation, because an expression's operands are already values.
//! - **A value is defined once**, by [`Action::Let`] or as a loop's counter, and can be used until
//!   the end of the block that defines it. Whatever changes or outlives a block is a [`Variable`].
//! - **Nothing is checked implicitly.** An access must be in range and a division defined; a
//!   [`Action::Check`] before it sees to that, so neither may move above a check or a branch.
//! - **A tiled domain has twice its rank.** The first half of the coordinates says which tile, and
//!   the second half where in it, so the items of a tile are numbered consecutively.
//! - **Operations mean what they mean in Rust**, bit for bit, except [`Math`].

mod builder;
mod constant;
mod cooperation;
mod evaluate;
mod expression;
mod fold;
mod handle;
mod image;
mod literals;
mod outline;
mod print;
mod statement;
mod validate;
mod walk;

pub use amp_core::{Location, Scalar};
pub(crate) use builder::{Builder, Building};
pub use constant::Constant;
pub use cooperation::{Atomic, AtomicOp, Fences, Meeting, TileMemory};
pub(crate) use evaluate::evaluate;
pub use expression::{Address, Binary, Comparison, Expression, Math, Operand, Unary};
pub(crate) use fold::fold;
pub use handle::{
    Arena, BufferId, Handle, Label, MessageId, ParameterId, TableId, ValueId, VariableId,
};
pub use image::{ImageFormat, Texel};
pub(crate) use literals::{boolean, known, number, usize, word};
pub(crate) use outline::{Memory, Outline};
use serde::{Deserialize, Serialize};
pub(crate) use statement::Jump;
pub use statement::{Action, Block, Counter, Record, Statement, WordAddress};
pub(crate) use validate::validate;
pub use walk::statements;
pub(crate) use walk::{actions, depth, ends_in_jump, for_each_mut, rewrite, used_operands};

/// The body of a loop over a domain, with everything that it refers to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    /// The path of the Rust function that it is written in.
    pub name: String,
    /// Where its closure starts.
    pub location: Location,
    /// The number of dimensions of the domain, at least 1.
    pub rank: usize,
    /// How many of those, the last, lie inside a tile. It is zero unless the domain is tiled.
    pub tile_rank: usize,
    /// How many items a tile has, once they have been dealt to work-items.
    pub tile_items: Option<usize>,
    /// How freely floats may be computed.
    pub floats: FloatMode,
    /// Scalars that are the same for every item of a launch. Many go unused.
    pub parameters: Arena<Parameter>,
    /// Memory that items share: the launch's, and then the tiles'. One that is written overlaps no
    /// other.
    pub buffers: Arena<Buffer>,
    /// Constant data.
    pub tables: Arena<Table>,
    /// Memory of each item's own. Many go unused.
    pub variables: Arena<Variable>,
    /// The type of each value. Many go undefined and unused.
    pub values: Arena<Value>,
    /// What each item does.
    pub body: Block,
}

impl Kernel {
    /// An exact kernel that has nothing and does nothing.
    pub fn new(name: impl Into<String>, location: Location, rank: usize) -> Self {
        Self {
            name: name.into(),
            location,
            rank,
            tile_rank: 0,
            tile_items: None,
            floats: FloatMode::Exact,
            parameters: Arena::default(),
            buffers: Arena::default(),
            tables: Arena::default(),
            variables: Arena::default(),
            values: Arena::default(),
            body: Block::new(),
        }
    }

    /// How many coordinates, the first, tell tiles apart; or items, if there are no tiles.
    pub fn outer_rank(&self) -> usize {
        self.rank - self.tile_rank
    }

    /// The same with two coordinates: a work-group's number, and a work-item's among its `items`.
    pub(crate) fn in_groups_of(self, items: usize) -> Self {
        Self {
            rank: 2,
            tile_rank: 1,
            tile_items: Some(items),
            ..self
        }
    }

    /// The buffers of tile memory, in order.
    pub(crate) fn tile_buffers(&self) -> impl Iterator<Item = (BufferId, &Buffer)> {
        self.buffers.iter().filter(|(_, own)| own.tile.is_some())
    }

    /// The type of `operand`.
    pub fn type_of(&self, operand: Operand) -> Scalar {
        match operand {
            Operand::Value(value) => self.values[value].ty,
            Operand::Constant(constant) => constant.ty(),
        }
    }
}

/// How freely floats may be computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FloatMode {
    /// As Rust computes them.
    Exact,
    /// The user allows contraction, reordering and approximate functions.
    Fast,
}

/// A scalar that the launch supplies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// The user's name for it: any text, and not unique.
    pub name: String,
    /// Its type.
    pub ty: Scalar,
}

/// A sequence of elements that items share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buffer {
    /// The user's name for it: any text, and not unique.
    pub name: String,
    /// The bytes from one element to the next; it may be zero.
    pub element_size: usize,
    /// How many of those bytes are not padding. Each belongs to one scalar, and is only ever
    /// accessed as that scalar.
    pub data_size: usize,
    /// The element type, if it is a single scalar.
    pub scalar: Option<Scalar>,
    /// Whether the kernel is allowed to store to it.
    pub writable: bool,
    /// Present if each tile has one of its own, which starts zeroed. The launch supplies the others.
    pub tile: Option<TileMemory>,
    /// Whether the Rust code may hold a reference into it while another item of the tile has its
    /// turn, or while it makes another through a second handle.
    pub is_held: bool,
    /// Present if it is read as [`Texel`]s. A launch then touches all of it.
    pub image: Option<ImageFormat>,
}

impl Buffer {
    /// Tile memory for scalars.
    pub(crate) fn of_tile(name: &str, ty: Scalar, memory: TileMemory) -> Self {
        Self {
            name: name.into(),
            element_size: ty.size(),
            data_size: ty.size(),
            scalar: Some(ty),
            writable: true,
            tile: Some(memory),
            is_held: false,
            image: None,
        }
    }
}

/// Constant scalars of one type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The type of each entry.
    pub ty: Scalar,
    /// The zero-extended bits of each entry; there is at least one.
    pub entries: Vec<u64>,
}

/// A scalar, or an array of scalars, that an item can change.
///
/// It lasts for the whole item. Until it is stored to it holds an unspecified value, which may be
/// loaded and copied but never decides anything: the payload of an enum's other variants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// The user's name for it: any text, possibly empty, and not unique.
    pub name: String,
    /// The type of each scalar.
    pub ty: Scalar,
    /// The length if it is an array; it may be zero.
    pub len: Option<usize>,
}

/// An immutable scalar.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Value {
    /// The user's name for it, if it has one: any text, and not unique.
    pub name: Option<String>,
    /// Its type.
    pub ty: Scalar,
}
