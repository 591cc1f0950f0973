//! The merge sort on a GPU, where a part is one tile's block.
//!
//! Each item merges a run of the block in tile memory. An odd length spreads the runs over its banks.

use super::Sorter;
use super::steps::{Cut, check_order, first_of_left, sort_run};
use crate::algorithms::place::{LEAST_TILE_BYTES, TILE_ITEMS};
use crate::{
    ArrayView, ArrayViewMut, Element, Extent, Result, TileStatic, TiledIndex, parallel_for_each,
    restrict,
};

/// Whether tile memory holds a run of this length for each item.
pub(super) const fn has_room<T: Element>(run: usize) -> bool {
    (run * T::LAYOUT.size + size_of::<u32>()) * TILE_ITEMS <= LEAST_TILE_BYTES
}

/// The block whose elements `element` gives, by their places in it.
#[restrict]
fn load<T: Element, const RUN: usize>(
    item: TiledIndex<1>,
    element: impl Fn(usize) -> T,
) -> TileStatic<T, 1> {
    let mut block = item.tile_static::<T, 1>(RUN * TILE_ITEMS);
    for place in (0..RUN).map(|k| k * TILE_ITEMS + item.local[0]) {
        block[place] = element(place);
    }
    item.barrier.wait_with_tile_static_memory_fence();
    block
}

#[restrict]
fn store<T: Element, const RUN: usize>(
    item: TiledIndex<1>,
    block: &TileStatic<T, 1>,
    mut to: ArrayViewMut<T>,
) {
    let first = item.tile_origin[0] * RUN;
    for place in (0..RUN).map(|k| k * TILE_ITEMS + item.local[0]) {
        if first + place < to.len() {
            to[first + place] = block[place];
        }
    }
}

#[restrict]
fn put_run<T: Element, const RUN: usize>(
    item: TiledIndex<1>,
    block: &mut TileStatic<T, 1>,
    run: [T; RUN],
) {
    for (k, element) in run.into_iter().enumerate() {
        block[item.local[0] * RUN + k] = element;
    }
    item.barrier.wait_with_tile_static_memory_fence();
}

/// Merges the two stretches of the block that the item's run is in.
#[restrict]
fn merge<T: Element, const RUN: usize>(
    item: TiledIndex<1>,
    block: &mut TileStatic<T, 1>,
    [start, middle, end]: [u32; 3],
    is_less: impl Fn(T, T) -> bool,
) {
    let (own, is_less) = (item.local[0], |a: T, b: T| is_less(a, b));
    let position = end.min((own * RUN) as u32);
    let element = |place: u32| block[place.min((RUN * TILE_ITEMS - 1) as u32)];
    let first = first_of_left(element, [start, middle, end], position, is_less);
    let (mut left, mut right) = (first, position + middle - first);
    let (mut a, mut b) = (element(left), element(right));
    let run: [T; RUN] = std::array::from_fn(|_| {
        let takes_right = right < end && (left >= middle || is_less(b, a));
        left += u32::from(!takes_right);
        right += u32::from(takes_right);
        // One load serves both cases, so the lanes do not part.
        let next = element(if takes_right { right } else { left });
        let taken;
        (taken, a, b) = if takes_right {
            (b, a, next)
        } else {
            (a, next, b)
        };
        taken
    });
    let mut lefts = item.tile_static::<u32, 1>(TILE_ITEMS);
    lefts[own] = left;
    item.barrier.wait_with_tile_static_memory_fence();
    check_order(position == start || position == end || lefts[own.saturating_sub(1)] == first);
    put_run(item, block, run);
}

impl<F: Sync> Sorter<'_, F> {
    pub(super) fn in_tiles<T: Element, const RUN: usize>(
        &self,
        data: ArrayViewMut<'_, T>,
    ) -> Result<()>
    where
        F: Fn(T, T) -> bool,
    {
        let (view, is_less, len) = (&self.place.view, &self.is_less, data.len());
        let block_len = RUN * TILE_ITEMS;
        let tiles = Extent::new([len.div_ceil(block_len) * TILE_ITEMS]).tile([TILE_ITEMS]);
        let begin = |from: ArrayView<'_, T>, mut to: ArrayViewMut<'_, T>| {
            parallel_for_each!(view, tiles, |t| {
                let (first, own) = (t.tile_origin[0] * RUN, t.local[0]);
                let is_less = |a: T, b: T| (is_less)(a, b);
                let mut block = load::<T, RUN>(t, |k: usize| from[(first + k).min(len - 1)]);
                let present = (len - first).min(RUN * TILE_ITEMS);
                let run: [T; RUN] = std::array::from_fn(|k| block[own * RUN + k]);
                put_run(
                    t,
                    &mut block,
                    sort_run(run, present.saturating_sub(own * RUN), is_less),
                );
                let mut items = 1;
                while items < TILE_ITEMS {
                    let start = own & !(2 * items - 1);
                    let pair = [0, 1, 2].map(|k| present.min((start + k * items) * RUN) as u32);
                    merge::<T, RUN>(t, &mut block, pair, is_less);
                    items *= 2;
                }
                store::<T, RUN>(t, &block, to.view_mut());
            })
        };
        self.in_passes(data, block_len, begin, |from, mut to, sorted| {
            let cut = Cut::new(len, sorted, block_len);
            let lefts = self.lefts(&from, cut)?;
            parallel_for_each!(view, tiles, |t| {
                let [left, right] = cut.sources(t.tile[0], &lefts);
                let [middle, rest] = [left, right].map(|[start, end]| end - start);
                let mut block = load::<T, RUN>(t, |k: usize| {
                    let base = if k < middle {
                        left[0]
                    } else {
                        right[0] - middle
                    };
                    from[(base + k).min(len - 1)]
                });
                let pair = [0, middle as u32, (middle + rest) as u32];
                merge::<T, RUN>(t, &mut block, pair, |a: T, b: T| (is_less)(a, b));
                store::<T, RUN>(t, &block, to.view_mut());
            })
        })
    }
}
