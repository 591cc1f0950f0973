use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// Names a [`Parameter`](super::Parameter).
pub type ParameterId = Handle<super::Parameter>;
/// Names a [`Buffer`](super::Buffer).
pub type BufferId = Handle<super::Buffer>;
/// Names a [`Table`](super::Table).
pub type TableId = Handle<super::Table>;
/// Names a [`Variable`](super::Variable).
pub type VariableId = Handle<super::Variable>;
/// Names a [`Value`](super::Value).
pub type ValueId = Handle<super::Value>;

/// Names a block or loop. No two in a kernel have the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Label(pub u32);

/// Names the text of a check or a print, which is kept outside the IR. As a kernel leaves
/// lowering no two statements have the same one, so it also names the check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MessageId(pub u32);

/// The position of a `T` in its [`Arena`].
#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Handle<T> {
    index: u32,
    #[serde(skip)]
    of: PhantomData<fn() -> T>,
}

impl<T> Handle<T> {
    fn new(index: usize) -> Self {
        let index = u32::try_from(index).expect("lowering limits the size of a kernel");
        Self {
            index,
            of: PhantomData,
        }
    }

    /// Its position, counted from zero.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

// Written out because deriving them would put bounds on `T`.
impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<T> Eq for Handle<T> {}

impl<T> PartialOrd for Handle<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Handle<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.index.cmp(&other.index)
    }
}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.index)
    }
}

/// A list that only grows, whose entries are named by [`Handle`]s.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Arena<T>(Vec<T>);

impl<T> Arena<T> {
    /// Appends `entry`.
    pub(crate) fn push(&mut self, entry: T) -> Handle<T> {
        self.0.push(entry);
        Handle::new(self.0.len() - 1)
    }

    /// The entry, unless the handle is from a longer arena.
    pub(crate) fn get(&self, handle: Handle<T>) -> Option<&T> {
        self.0.get(handle.index())
    }

    /// How many entries there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The entries in order, with their handles.
    pub fn iter(&self) -> impl Iterator<Item = (Handle<T>, &T)> {
        self.0
            .iter()
            .enumerate()
            .map(|(index, entry)| (Handle::new(index), entry))
    }

    /// The entries in order, to change.
    pub(crate) fn entries_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Index<Handle<T>> for Arena<T> {
    type Output = T;

    fn index(&self, handle: Handle<T>) -> &T {
        &self.0[handle.index()]
    }
}

impl<T> IndexMut<Handle<T>> for Arena<T> {
    fn index_mut(&mut self, handle: Handle<T>) -> &mut T {
        &mut self.0[handle.index()]
    }
}
