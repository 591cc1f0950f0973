//! Running totals.
//!
//! Each block starts from the total of those before it. That comes from a scan of the blocks'
//! totals, or where tiles may wait for each other, from the tiles themselves in a single pass.

use super::block::Blocks;
use super::data::Output;
use super::look_back::{look_back, new_board, take_turn};
use super::pairwise::{LONG_RUN, join};
use super::place::{Place, Style};
use super::reduce::{block_totals, elements};
use super::rows::with_row;
use super::tile::before_and_total;
use crate::{
    ArrayViewMut, Element, Kernel, Result, TiledIndex, kernel, parallel_for_each, restrict,
};

/// Replaces each element with itself and those before it, combined by an associative `op`.
///
/// The order of operations is the same in every run on one accelerator.
///
/// # Errors
/// If `op` panics, or the device fails.
#[doc(alias("cumsum", "partial_sum"))]
#[track_caller]
pub fn inclusive_scan<T: Element, const N: usize>(
    data: &mut (impl Output<T, N> + ?Sized),
    op: Kernel<impl Fn(T, T) -> T + Sync>,
) -> Result<()> {
    with_row(data, |row| scan(&Place::of(&row)?, row, None, &op))
}

/// Replaces each element with `first` and those before it, combined by an associative `op`.
///
/// ```
/// use amp::prelude::*;
///
/// let mut starts = [3, 0, 2, 4];
/// amp::algorithms::exclusive_scan(&mut starts, 0, kernel!(|a: u32, b: u32| a + b))?;
/// assert_eq!(starts, [0, 3, 3, 5]);
/// # Ok::<(), amp::Error>(())
/// ```
///
/// # Errors
/// As [`inclusive_scan`].
#[track_caller]
pub fn exclusive_scan<T: Element, const N: usize>(
    data: &mut (impl Output<T, N> + ?Sized),
    first: T,
    op: Kernel<impl Fn(T, T) -> T + Sync>,
) -> Result<()> {
    with_row(data, |row| scan(&Place::of(&row)?, row, Some(first), &op))
}

/// It is exclusive if there is a `first`.
pub(super) fn scan<T: Element>(
    place: &Place,
    mut data: ArrayViewMut<'_, T>,
    first: Option<T>,
    op: &Kernel<impl Fn(T, T) -> T + Sync>,
) -> Result<()> {
    let (len, blocks) = (data.len(), Blocks::of::<T>(place));
    if len == 0 {
        return Ok(());
    }
    if let Some(blocks) = blocks.filter(|_| place.style == Style::WaitingTiles)
        && let Some(board) = new_board::<T>(place, blocks, len)
    {
        let (mut board, tiles) = (board?, len.div_ceil(blocks.len()));
        return parallel_for_each!(&place.view, blocks.tiles(len), |t| {
            let op = |a: T, b: T| (op)(a, b);
            let turn = take_turn(t, board.view_mut()).min(tiles - 1);
            let earlier = |total: Option<T>| look_back(t, turn, total, board.view_mut(), op);
            scan_block(t, (blocks, turn), data.view_mut(), first, earlier, op);
        });
    }

    let block_len = blocks.map_or(LONG_RUN, Blocks::len);
    let all_but_last = (len - 1) / block_len * block_len;
    let mut totals = block_totals(place, &elements(data.view_as(all_but_last)?), None, op)?;
    scan(place, totals.view_mut(), None, op)?;
    let earlier = kernel!(|block: usize| (block > 0).then(|| totals[block - 1]));
    match blocks {
        Some(blocks) => parallel_for_each!(&place.view, blocks.tiles(len), |t| {
            let earlier = |_: Option<T>| (earlier)(t.tile[0]);
            scan_block(
                t,
                (blocks, t.tile[0]),
                data.view_mut(),
                first,
                earlier,
                |a: T, b: T| (op)(a, b),
            );
        }),
        None => parallel_for_each!(&place.view, len.div_ceil(LONG_RUN), |i| {
            let run = (i * LONG_RUN, len, LONG_RUN);
            scan_run(data.view_mut(), run, first, (earlier)(i), |a: T, b: T| {
                (op)(a, b)
            });
        }),
    }
}

/// Scans the `most` elements from `start`, or those before `end`. `earlier` is the total before them.
#[restrict]
#[inline(always)]
fn scan_run<T: Element>(
    mut data: ArrayViewMut<T>,
    (start, end, most): (usize, usize, usize),
    first: Option<T>,
    earlier: Option<T>,
    op: impl Fn(T, T) -> T,
) {
    let mut step = |i: usize, before: Option<T>, is_last: bool| {
        let through = match before {
            // An exclusive scan has no use for the whole total, which might overflow.
            Some(before) if first.is_none() || !is_last => op(before, data[i]),
            _ => data[i],
        };
        data[i] = first.and(before).unwrap_or(through);
        through
    };
    if start < end {
        let mut total = step(
            start,
            join(first, earlier, |a: T, b: T| op(a, b)),
            start + 1 == end,
        );
        // A `for_each` is not inlined on `host`, which would then keep its checks.
        if start + most < end {
            for k in 1..most {
                total = step(start + k, Some(total), false);
            }
        } else {
            for i in start + 1..end {
                total = step(i, Some(total), i + 1 == end);
            }
        }
    }
}

/// Scans a tile's block. `earlier` is given the block's total, and gives that of those before it.
#[restrict]
fn scan_block<T: Element>(
    item: TiledIndex<1>,
    (blocks, number): (Blocks, usize),
    mut data: ArrayViewMut<T>,
    first: Option<T>,
    earlier: impl FnOnce(Option<T>) -> Option<T>,
    op: impl Fn(T, T) -> T,
) {
    let (start, len) = (number * item.tile_extent[0] * blocks.run, data.len());
    let (op, own) = (|a: T, b: T| op(a, b), blocks.own_run(item));
    let mut block = blocks.load(item, start, len, |i: usize| data[i]);
    let rest = len
        .saturating_sub(start + item.local[0] * blocks.run)
        .min(blocks.run + 1);
    // Nothing comes after the last run.
    let own_total =
        (rest > blocks.run).then(|| blocks.fold(blocks.run, |k: usize| block[own + k], op));
    let (before, total) =
        before_and_total(item, own_total, |a: Option<T>, b: Option<T>| join(a, b, op));
    let before = join(earlier(total), before.unwrap_or(None), op);
    scan_run(
        ArrayViewMut::from(&mut block),
        (own, own + rest, blocks.run),
        first,
        before,
        op,
    );
    item.barrier.wait_with_tile_static_memory_fence();
    blocks.for_own_stripe(item, start, len, |i: usize, place: usize| {
        data[i] = block[place]
    });
}
