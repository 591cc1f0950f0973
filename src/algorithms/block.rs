//! The elements that one tile reduces or scans.
//!
//! Neighbouring items move neighbouring elements, as a GPU's memory wants. An operator that does
//! not commute wants each item to have a run of them, so they change hands in tile memory.

use super::pairwise::{RUN, fold_run};
use super::place::{Place, Style, TILE_ITEMS};
use crate::{Element, Extent, Subgroup, TileStatic, TiledExtent, TiledIndex, restrict};

/// Tile memory has so many banks. An unused element after each so many spreads the runs over them.
const BANKS: usize = 32;

/// What is left for a total of each item and of each subgroup, in elements.
const SPARE: usize = TILE_ITEMS + 64;

/// How an array is cut into blocks.
#[derive(Clone, Copy, Element)]
pub(super) struct Blocks {
    pub(super) items: usize,
    /// The elements that each item has.
    pub(super) run: usize,
}

impl Blocks {
    /// The largest that fit, unless tiles do not suit the place or the elements.
    pub(super) fn of<T: Element>(place: &Place) -> Option<Self> {
        let room = place.view.accelerator().tile_memory() / T::LAYOUT.size.max(1);
        let sizes = (Subgroup::SIZE.ilog2()..=TILE_ITEMS.ilog2()).rev();
        let shapes = sizes.map(|power| (1 << power, RUN));
        let all = [(TILE_ITEMS, 2 * RUN)].into_iter().chain(shapes);
        all.map(|(items, run)| Self { items, run })
            .find(|blocks| place.style != Style::Runs && padded(blocks.len()) + SPARE <= room)
    }

    /// The elements in one.
    pub(super) fn len(self) -> usize {
        self.items * self.run
    }

    /// A tile for each block of `len` elements.
    pub(super) fn tiles(self, len: usize) -> TiledExtent<1> {
        Extent::new([len.div_ceil(self.len()) * self.items]).tile([self.items])
    }
}

#[restrict]
fn padded(position: usize) -> usize {
    position + position / BANKS
}

#[restrict]
impl Blocks {
    /// Where in a block an item's run starts. It has no gaps.
    pub(super) fn own_run(self, item: TiledIndex<1>) -> usize {
        padded(item.local[0] * self.run)
    }

    /// Calls `each` with the position of each element that an item moves, and its place in the
    /// block that starts at `start`. Those from `len` on are left out.
    pub(super) fn for_own_stripe(
        self,
        item: TiledIndex<1>,
        start: usize,
        len: usize,
        mut each: impl FnMut(usize, usize),
    ) {
        let (own, items) = (item.local[0], item.tile_extent[0]);
        let mut take = |turn: usize| {
            each(
                start + turn * items + own,
                turn * padded(items) + padded(own),
            )
        };
        // With no test between them, a whole block's loads overlap.
        if start + self.run * items <= len {
            (0..self.run).for_each(take);
        } else {
            for turn in 0..self.run {
                if start + turn * items + own < len {
                    take(turn);
                }
            }
        }
    }

    /// The block of values from `start`, of those before `len`.
    pub(super) fn load<T: Element>(
        self,
        item: TiledIndex<1>,
        start: usize,
        len: usize,
        value: impl Fn(usize) -> T,
    ) -> TileStatic<T, 1> {
        let mut block = item.tile_static::<T, 1>(padded(item.tile_extent[0] * self.run));
        self.for_own_stripe(item, start, len, |i: usize, place: usize| {
            block[place] = value(i)
        });
        item.barrier.wait_with_tile_static_memory_fence();
        block
    }

    /// Combines the first `len` values of an item's run, which must be some.
    pub(super) fn fold<T: Element>(
        self,
        len: usize,
        value: impl Fn(usize) -> T,
        op: impl Fn(T, T) -> T,
    ) -> T {
        let half = |start: usize| {
            fold_run(
                start,
                len.min(self.run),
                |k: usize| value(k),
                |a: T, b: T| op(a, b),
            )
        };
        let left = half(0);
        if RUN < self.run && RUN < len {
            op(left, half(RUN))
        } else {
            left
        }
    }
}
