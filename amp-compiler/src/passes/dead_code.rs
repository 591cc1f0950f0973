//! Removes what no store to a buffer, check, print or jump depends on.

use crate::ir::{self, Action, Address, Block, Expression, Kernel, Operand};

/// What counts as a reason to keep a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    /// Only what a device must do.
    Effects,
    /// Also the sizes of tile memory.
    Allocations,
    /// Also every load from a buffer and every `Lend`, because the closure on the host has them.
    Accesses,
}

pub(crate) fn remove_dead_code(mut kernel: Kernel, keep: Keep) -> Kernel {
    let actions = ir::actions(&kernel.body).enumerate();
    let effects = actions
        .filter(|(_, action)| matters(action, keep))
        .map(|(position, _)| position);
    let live = needed_by(&kernel, effects.collect(), |_| true);
    ir::rewrite(&mut kernel.body, |position, statement, block| {
        if live[position] {
            block.push(statement);
        }
    });
    kernel
}

/// For each position, whether the statements at `roots` need the one there, by way of the operands
/// that `counts` accepts.
pub(super) fn needed_by(
    kernel: &Kernel,
    roots: Vec<usize>,
    counts: impl Fn(Operand) -> bool,
) -> Vec<bool> {
    Uses::of(kernel).live(roots, counts)
}

/// The statements by position, and where to find those that each depends on.
struct Uses<'a> {
    actions: Vec<&'a Action>,
    parents: Vec<Option<usize>>,
    definitions: Vec<Option<usize>>,
    stores: Vec<Vec<usize>>,
}

impl<'a> Uses<'a> {
    fn of(kernel: &'a Kernel) -> Self {
        let mut uses = Self {
            actions: Vec::new(),
            parents: Vec::new(),
            definitions: vec![None; kernel.values.len()],
            stores: vec![Vec::new(); kernel.variables.len()],
        };
        uses.add(&kernel.body, None);
        uses
    }

    fn add(&mut self, block: &'a Block, parent: Option<usize>) {
        for action in block.iter().map(|statement| &statement.action) {
            let position = self.actions.len();
            self.actions.push(action);
            self.parents.push(parent);
            for value in action.results() {
                self.definitions[value.index()] = Some(position);
            }
            if let Action::Store(Address::Variable(variable, _), _) = action {
                self.stores[variable.index()].push(position);
            }
            for inner in action.blocks() {
                self.add(inner, Some(position));
            }
        }
    }

    fn live(mut self, mut needed: Vec<usize>, counts: impl Fn(Operand) -> bool) -> Vec<bool> {
        let mut live = vec![false; self.actions.len()];
        while let Some(position) = needed.pop() {
            if std::mem::replace(&mut live[position], true) {
                continue;
            }
            let action = self.actions[position];
            needed.extend(self.parents[position]);
            for operand in action.operands() {
                if let Operand::Value(value) = operand
                    && counts(*operand)
                {
                    needed.extend(self.definitions[value.index()]);
                }
            }
            if let Action::Let(_, Expression::Load(Address::Variable(variable, _))) = action {
                needed.append(&mut self.stores[variable.index()]);
            }
        }
        live
    }
}

fn matters(action: &Action, keep: Keep) -> bool {
    match action {
        Action::Store(Address::Buffer { .. }, _)
        | Action::StoreWords(..)
        | Action::Atomic(_)
        | Action::Meet(..)
        | Action::Fence(_)
        | Action::Check(..)
        | Action::Fail(_)
        | Action::Print(_)
        | Action::Break(_)
        | Action::Continue(_)
        // It might never end.
        | Action::Loop { counter: None, .. } => true,
        Action::Let(_, Expression::Load(Address::Buffer { .. })) | Action::Lend { .. } => {
            keep == Keep::Accesses
        }
        Action::Allocate(..) => keep != Keep::Effects,
        _ => false,
    }
}
