//! Lets a tile learn the total of the tiles that started before it, while they run.
//!
//! Totals are posted in a tree with a subgroup's worth of children to a node. A tile reads the
//! earlier siblings of each of its ancestors, one level to a subgroup. So it waits for few others,
//! and which totals are combined never depends on timing.
//!
//! Each word of a total shares an atomic with the mark that it is there, since fences are slow.

use super::block::Blocks;
use super::pairwise::join;
use super::place::Place;
use super::tile::subgroups;
use crate::{
    Array, ArrayView, ArrayViewMut, Atomics, Element, Result, Subgroup, TiledIndex, restrict,
};

const SIBLINGS: usize = Subgroup::SIZE as usize;
const LEVEL_BITS: usize = SIBLINGS.ilog2() as usize;

const WORD: usize = size_of::<u32>();
const POSTED: u64 = 1 << u32::BITS;

/// The count of turns is kept where no node is.
const TURNS: usize = 0;

/// The tree for `len` elements, if there are several tiles, each has a subgroup for each level, and
/// a total is a number of whole words. Its second half has a node for each tile, and node `n` has
/// the parent `n / SIBLINGS`.
pub(super) fn new_board<T: Element>(
    place: &Place,
    blocks: Blocks,
    len: usize,
) -> Option<Result<Array<u64, 2>>> {
    let (tiles, levels, layout) = (
        len.div_ceil(blocks.len()),
        blocks.items / SIBLINGS,
        T::LAYOUT,
    );
    let is_words = layout.is_plain()
        && layout.leaves == 1
        && layout.size == layout.data_size
        && layout.size >= WORD;
    let fits = tiles > 1 && ((tiles - 1).ilog2() as usize) < LEVEL_BITS * levels;
    (is_words && fits).then(|| {
        Array::zeros_on(
            &place.view,
            [2 * tiles.next_power_of_two(), layout.size / WORD],
        )
    })
}

/// How many tiles started before this one.
#[restrict]
pub(super) fn take_turn(item: TiledIndex<1>, mut board: ArrayViewMut<u64, 2>) -> usize {
    let mut turn = item.tile_static::<u64, 1>(1);
    if item.local[0] == 0 {
        turn[0] = board.atomic([TURNS, 0]).fetch_add(1);
    }
    item.barrier.wait_with_tile_static_memory_fence();
    turn[0] as usize
}

/// Posts the tile's `total`, and gives that of the tiles whose turns came before.
#[restrict]
pub(super) fn look_back<T: Element>(
    item: TiledIndex<1>,
    turn: usize,
    total: Option<T>,
    mut board: ArrayViewMut<u64, 2>,
    op: impl Fn(T, T) -> T,
) -> Option<T> {
    let join = |a: Option<T>, b: Option<T>| join(a, b, |a: T, b: T| op(a, b));
    let (group, own, nodes) = (Subgroup::of(item), item.local[0], board.extent()[0]);
    let (own_level, lane) = (group.number() as usize, group.lane() as usize);
    let ancestor = |level: usize| (nodes / 2 + turn) >> (level * LEVEL_BITS);
    // Each item has room here to turn a total into words, and back.
    let width = const { size_of::<T>() / WORD };
    let mut words = item.tile_static::<u32, 1>(item.tile_extent[0] * width);
    let mut words = ArrayViewMut::from(&mut words);

    // The last tile under a node posts it, given the total of the others under it.
    let post = |level: usize,
                others: Option<T>,
                words: &mut ArrayViewMut<u32>,
                board: &mut ArrayViewMut<u64, 2>| {
        let is_last = (turn + 1) & ((1 << (level * LEVEL_BITS)) - 1) == 0;
        if own == 0
            && is_last
            && let Some(total) = join(others, total)
        {
            words.reinterpret_as_mut::<T>().unwrap()[own] = total;
            for k in 0..width {
                board
                    .atomic([ancestor(level), k])
                    .store(POSTED | u64::from(words[own * width + k]));
            }
        }
    };

    post(0, None, &mut words, &mut board);
    let elders = (turn >> (own_level * LEVEL_BITS)) % SIBLINGS;
    let mut elder = None;
    if lane < elders {
        let node = (ancestor(own_level) + lane)
            .wrapping_sub(elders)
            .min(nodes - 1);
        for k in 0..width {
            words[own * width + k] = loop {
                let word = board.atomic([node, k]).load();
                if word >= POSTED {
                    break word as u32;
                }
            };
        }
        let totals: ArrayView<T> = words.reinterpret_as().unwrap();
        elder = Some(totals[own]);
    }
    let on_own_level = group.reduce(elder, join);
    // Were this after the barrier, each parent would wait for the one before it.
    post(1, on_own_level, &mut words, &mut board);

    let mut on_level = item.tile_static::<Option<T>, 1>(subgroups(item));
    if lane == 0 {
        on_level[own_level] = on_own_level;
    }
    item.barrier.wait_with_tile_static_memory_fence();
    let mut earlier = on_level[0];
    for level in 1..subgroups(item) {
        earlier = join(on_level[level], earlier);
        post(level + 1, earlier, &mut words, &mut board);
    }
    earlier
}
