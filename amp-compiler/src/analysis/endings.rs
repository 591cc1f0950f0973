//! Proves that a launch overwrites all that it touches of a buffer.

use super::facts::Items;
use super::state::State;
use super::walk::Walk;
use super::{Access, AccessKind, Analyser, Interval, coverage};
use crate::Numbers;

/// Enough for the two edges and the middle of a row.
const MAX_BOXES: usize = 3;

/// What is known at the end of the kernel, for all the items and for some boxes of them.
pub(super) struct Endings<'a> {
    pub(super) analyser: &'a Analyser,
    pub(super) inputs: Numbers<'a>,
    pub(super) known: Vec<(Items, Option<State>)>,
}

impl Endings<'_> {
    /// Whether the accesses to one buffer are sure to overwrite all of `range`.
    ///
    /// A store under `if i < n` is not sure for every item, but it is for those that can reach it.
    /// So while something is left over, those are followed again by themselves.
    pub(super) fn overwrite(&mut self, accesses: &[&Access], range: Interval) -> bool {
        let id = accesses[0].buffer;
        let buffer = &self.analyser.kernel.buffers[id];
        let stores = accesses
            .iter()
            .filter(|access| access.kind == AccessKind::Store);
        let mut boxes = stores.map(|store| store.facts.items());
        loop {
            let runs = self.known.iter().filter_map(|(items, end)| {
                Some(end.as_ref()?.stores.overwritten(id, buffer, items))
            });
            if coverage::tile(runs.flatten().collect(), range) {
                return true;
            }
            let untried = boxes.find(|items| self.known.iter().all(|known| known.0 != *items));
            let Some(items) = untried.filter(|_| self.known.len() <= MAX_BOXES) else {
                return false;
            };
            let (_, end) = Walk::of(self.analyser, self.inputs, &items);
            self.known.push((items, end));
        }
    }
}
