//! Everything that the compiler is told about one instantiation of a kernel.

use crate::capture::CaptureType;
use crate::domain::ItemKind;

/// One instantiation of a `parallel_for_each!`.
#[derive(Clone, Debug)]
pub struct Description {
    /// The path of the Rust function that it is written in.
    pub name: String,
    /// Its closure.
    pub function: Function,
    /// What the closure captures, in the order of its bindings.
    pub captures: Vec<CaptureType>,
    /// The type of the closure's parameter.
    pub item: ItemKind,
    /// The number of dimensions of the domain.
    pub rank: usize,
}

/// One instantiation of a closure or a marked function.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its encoded syntax tree.
    pub tree: &'static [u8],
}
