//! Reductions and scans over the items of a tile, for use inside kernels.

use super::pairwise::{RUN, fold_runs, join, tree};
use crate::{Element, Subgroup, TiledIndex, restrict};

#[restrict]
pub(super) fn subgroups<const N: usize>(item: TiledIndex<N>) -> usize {
    item.tile_extent.size().div_ceil(Subgroup::SIZE as usize)
}

/// The values of all the items of a tile, combined pairwise and in order by an associative `op`.
///
/// As with a barrier, every item of the tile must reach it.
///
/// ```
/// use amp::algorithms::tile_reduce;
/// use amp::prelude::*;
///
/// let mut shares = [1.0_f32, 3.0, 2.0, 2.0];
/// parallel_for_each!(Extent::new([4]).tile([2]), |t| {
///     let own = shares[t.global[0]];
///     shares[t.global[0]] = own / tile_reduce(t, own, |a: f32, b: f32| a + b);
/// })?;
/// assert_eq!(shares, [0.25, 0.75, 0.5, 0.5]);
/// # Ok::<(), amp::Error>(())
/// ```
#[restrict]
pub fn tile_reduce<T: Element, const N: usize>(
    item: TiledIndex<N>,
    value: T,
    op: impl Fn(T, T) -> T,
) -> T {
    let (group, groups, op) = (Subgroup::of(item), subgroups(item), |a: T, b: T| op(a, b));
    let mut totals = item.tile_static::<T, 1>(groups);
    let total = group.reduce(value, op);
    if group.lane() == 0 {
        totals[group.number()] = total;
    }
    item.barrier.wait_with_tile_static_memory_fence();
    let some = |start: usize| tree(groups - start, |k: usize| totals[start + k], op);
    let total = if groups <= RUN {
        some(0)
    } else {
        fold_runs(0, groups, RUN, some, op)
    };
    // The next call overwrites the totals.
    item.barrier.wait_with_tile_static_memory_fence();
    total
}

/// The values of the items before this one combined, if there are any, and those of all the items.
#[restrict]
pub(super) fn before_and_total<T: Element, const N: usize>(
    item: TiledIndex<N>,
    value: T,
    op: impl Fn(T, T) -> T,
) -> (Option<T>, T) {
    let (group, groups, op) = (Subgroup::of(item), subgroups(item), |a: T, b: T| op(a, b));
    let mut totals = item.tile_static::<T, 1>(groups);
    let so_far = group.inclusive_scan(value, op);
    let in_group = (group.lane() > 0).then_some(group.shuffle_up(so_far, 1));
    if group.lane() + 1 == group.size() {
        totals[group.number()] = so_far;
    }
    item.barrier.wait_with_tile_static_memory_fence();
    let (mut earlier_groups, mut total) = (None, totals[0]);
    for k in 1..groups {
        if k == group.number() as usize {
            earlier_groups = Some(total);
        }
        total = op(total, totals[k]);
    }
    // The next call overwrites the totals.
    item.barrier.wait_with_tile_static_memory_fence();
    (join(earlier_groups, in_group, op), total)
}

/// The values of a tile's items up to and including this one, combined by an associative `op`.
///
/// As with a barrier, every item of the tile must reach it.
#[restrict]
pub fn tile_inclusive_scan<T: Element, const N: usize>(
    item: TiledIndex<N>,
    value: T,
    op: impl Fn(T, T) -> T,
) -> T {
    let (before, _) = before_and_total(item, value, |a: T, b: T| op(a, b));
    before.map_or(value, |before| op(before, value))
}

/// `first` and the values of a tile's items before this one, combined by an associative `op`.
///
/// As with a barrier, every item of the tile must reach it.
#[restrict]
pub fn tile_exclusive_scan<T: Element, const N: usize>(
    item: TiledIndex<N>,
    value: T,
    first: T,
    op: impl Fn(T, T) -> T,
) -> T {
    let (before, _) = before_and_total(item, value, |a: T, b: T| op(a, b));
    before.map_or(first, |before| op(first, before))
}
