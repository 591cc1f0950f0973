use std::collections::HashMap;
use std::ops::Range;

use super::{Action, Address, Block, BufferId, Meeting, VariableId};

/// What a store can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Memory {
    Variable(VariableId),
    Buffer(BufferId),
}

impl Memory {
    /// What `address` is part of, unless that is a table.
    pub(crate) fn at(address: Address) -> Option<Self> {
        match address {
            Address::Variable(variable, _) => Some(Self::Variable(variable)),
            Address::Buffer { buffer, .. } => Some(Self::Buffer(buffer)),
            Address::Table(..) => None,
        }
    }
}

/// Says what happens in a stretch of a kernel without walking it, by the statements'
/// [positions](super::statements).
#[derive(Debug, Default)]
pub(crate) struct Outline {
    ends: Vec<usize>,
    stores: HashMap<Memory, Vec<usize>>,
    /// Barriers and fences, after which other items' stores can be seen.
    fences: Vec<usize>,
}

impl Outline {
    pub(crate) fn of(body: &Block) -> Self {
        let mut outline = Self::default();
        outline.add(body);
        outline
    }

    fn add(&mut self, block: &Block) {
        for statement in block {
            let position = self.ends.len();
            self.ends.push(position);
            let stored = match statement.action {
                Action::Store(address, _) => Memory::at(address),
                Action::StoreWords(address, _) => Some(Memory::Buffer(address.buffer)),
                Action::Atomic(atomic) => Memory::at(atomic.address),
                Action::Meet(Meeting::Barrier(_), _) | Action::Fence(_) => {
                    self.fences.push(position);
                    None
                }
                _ => None,
            };
            if let Some(memory) = stored {
                self.stores.entry(memory).or_default().push(position);
            }
            for inner in statement.action.blocks() {
                self.add(inner);
            }
            self.ends[position] = self.ends.len();
        }
    }

    /// The positions of a statement and of all those inside it.
    pub(crate) fn span(&self, position: usize) -> Range<usize> {
        position..self.ends[position]
    }

    /// Where the first block inside the statement at `position` starts, and where any second does.
    pub(crate) fn starts(&self, action: &Action, position: usize) -> [usize; 2] {
        let first = action.blocks().into_iter().take(1).flatten();
        [
            position + 1,
            first.fold(position + 1, |next, _| self.ends[next]),
        ]
    }

    /// Whether `memory` can change while the statements at these positions run.
    pub(crate) fn stores(&self, memory: Memory, positions: Range<usize>) -> bool {
        let stores = self.stores.get(&memory);
        stores.is_some_and(|stores| any_in(stores, &positions))
            || (matches!(memory, Memory::Buffer(_)) && any_in(&self.fences, &positions))
    }
}

fn any_in(sorted: &[usize], positions: &Range<usize>) -> bool {
    let first = sorted.partition_point(|&position| position < positions.start);
    sorted
        .get(first)
        .is_some_and(|&position| position < positions.end)
}
