use crate::ir::{self, Action, Kernel};

/// What is true of a kernel in all its launches.
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    /// Whether its items wait for each other anywhere.
    pub meets: bool,
    /// Whether it has atomics.
    pub has_atomics: bool,
    /// The bytes of all its local arrays.
    pub private_bytes: usize,
    /// How deeply its blocks nest.
    pub depth: usize,
}

impl Traits {
    pub(crate) fn of(kernel: &Kernel) -> Self {
        let actions = || ir::actions(&kernel.body);
        let arrays = kernel
            .variables
            .iter()
            .filter_map(|(_, array)| Some(array.len?.saturating_mul(array.ty.size())));
        Self {
            meets: actions().any(|action| matches!(action, Action::Meet(..))),
            has_atomics: actions().any(|action| matches!(action, Action::Atomic(_))),
            private_bytes: arrays.fold(0, usize::saturating_add),
            depth: ir::depth(&kernel.body),
        }
    }
}
