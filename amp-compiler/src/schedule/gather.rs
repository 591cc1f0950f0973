//! Finds the atomics that a work-group can combine among its own items first.

use std::ops::Range;

use crate::analysis::{Access, AccessKind};
use crate::ir::{self, Action, AtomicOp, BufferId, Kernel};

/// With fewer changes to each element, filling and emptying the group's copies would cost more.
const MIN_CHANGES_TO_EACH: usize = 64;

/// Atomics that change some integers in one way, and whose results are not used.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tally {
    pub(crate) buffer: BufferId,
    pub(crate) op: AtomicOp,
    pub(crate) elements: Range<usize>,
    /// In order.
    pub(crate) positions: Vec<usize>,
}

impl Tally {
    /// Those of a launch of `items`, as far as they fit in `room` bytes of tile memory.
    pub(crate) fn among(
        kernel: &Kernel,
        accesses: &[Access],
        items: usize,
        mut room: usize,
    ) -> Vec<Self> {
        let atomics = Vec::from_iter(
            accesses
                .iter()
                .filter(|access| access.kind == AccessKind::Atomic),
        );
        if atomics.is_empty() {
            return Vec::new();
        }
        let actions = Vec::from_iter(ir::actions(&kernel.body));
        let used = ir::used_operands(&kernel.body);
        let elements = |access: &Access| access.range.low as usize..access.range.high as usize + 1;
        let mut tallies = Vec::<Self>::new();
        for access in atomics {
            let Action::Atomic(atomic) = *actions[access.position] else {
                continue;
            };
            let is_integer = kernel.buffers[access.buffer]
                .scalar
                .is_some_and(|ty| ty.is_integer());
            if !is_integer || atomic.op.binary().is_none() || used.contains(&atomic.result.into()) {
                continue;
            }
            let own = elements(access);
            match tallies
                .iter_mut()
                .find(|tally| tally.op == atomic.op && tally.overlaps(access.buffer, &own))
            {
                Some(tally) => {
                    tally.elements =
                        tally.elements.start.min(own.start)..tally.elements.end.max(own.end);
                    tally.positions.push(access.position);
                }
                None => tallies.push(Self {
                    buffer: access.buffer,
                    op: atomic.op,
                    elements: own,
                    positions: vec![access.position],
                }),
            }
        }
        tallies.retain(|tally| {
            // Whatever else an item does to those elements must see its own changes.
            let is_alone = accesses.iter().all(|other| {
                !other.kind.is_on_device()
                    || tally.positions.contains(&other.position)
                    || !tally.overlaps(other.buffer, &elements(other))
            });
            let bytes = tally
                .elements
                .len()
                .saturating_mul(kernel.buffers[tally.buffer].element_size);
            let is_worthwhile =
                is_alone && bytes <= room && items / MIN_CHANGES_TO_EACH >= tally.elements.len();
            room -= if is_worthwhile { bytes } else { 0 };
            is_worthwhile
        });
        tallies
    }

    fn overlaps(&self, buffer: BufferId, elements: &Range<usize>) -> bool {
        self.buffer == buffer
            && self.elements.start < elements.end
            && elements.start < self.elements.end
    }

    /// How many of a launch's `groups` are left if each of the rest takes on several.
    pub(crate) fn groups_left(
        tallies: &[Self],
        groups: usize,
        items: usize,
        at_once: usize,
    ) -> usize {
        let elements: usize = tallies.iter().map(|tally| tally.elements.len()).sum();
        let most = at_once
            .min(items / (elements * MIN_CHANGES_TO_EACH / 8))
            .max(1);
        groups.div_ceil(groups.div_ceil(most))
    }
}
