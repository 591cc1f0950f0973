//! How large each buffer of tile memory is in one launch, and when a tile has filled it.

use super::coverage;
use super::interval::Interval;
use super::state::State;
use super::walk::Walk;
use crate::LowerError;
use crate::ir::{BufferId, Location, Operand};

const NOT_KNOWN: &str = "the size of tile memory must be known when the kernel is launched; compute \
                         it from constants, captured values and `tile_extent`";

impl Walk<'_> {
    pub(super) fn allocate(
        &mut self,
        buffer: BufferId,
        len: Operand,
        at: &Location,
        state: &State,
    ) {
        let len = self.integer(len, &state.facts).range(&state.facts).single();
        let message = match (len.map(|len| len as usize), self.lens[buffer.index()]) {
            (None, _) => NOT_KNOWN.to_owned(),
            (Some(len), Some(earlier)) if len != earlier => format!(
                "this tile memory is declared with both {earlier} and {len} elements, but a tile \
                 has one instance of each declaration; give it the larger size each time"
            ),
            (len, _) => return self.lens[buffer.index()] = len,
        };
        self.refusal.get_or_insert(LowerError {
            message,
            location: at.clone(),
        });
    }

    /// Notes the tile memory that the items of a tile have overwritten by the time they meet.
    pub(super) fn barrier(&self, state: &mut State) {
        let outer_rank = self.kernel.outer_rank();
        let stores = state.stores.alike_in_all_tiles(outer_rank);
        let mut items = state.facts.forgetting_all().items();
        items[..outer_rank].fill(Interval::point(0));
        for (id, buffer) in self.kernel.tile_buffers() {
            if !state.filled.contains(&id)
                && let Some(all) = self.inside(id, Interval::ALL)
                && coverage::tile(stores.overwritten(id, buffer, &items), all)
            {
                state.filled.push(id);
            }
        }
    }
}
