//! One item's share of a reduction.
//!
//! Neighbours are combined, then neighbouring pairs, and so on. That tree is the same however the
//! elements are cut into blocks of a power of two, so every accelerator gives the same bits.

use crate::{Element, restrict};

/// How many values one item holds at a time.
pub(super) const RUN: usize = 16;

/// The values that an item combines where there are no tiles.
pub(super) const LONG_RUN: usize = RUN * RUN;
const LEVELS: usize = LONG_RUN.ilog2() as usize;

/// Where the right half of each pair starts, level by level.
const RIGHT_HALVES: [usize; RUN - 1] = [1, 3, 5, 7, 9, 11, 13, 15, 2, 6, 10, 14, 4, 12, 8];

/// `op`, for values that may be missing.
#[restrict]
#[inline]
pub(super) fn join<T: Element>(a: Option<T>, b: Option<T>, op: impl Fn(T, T) -> T) -> Option<T> {
    match (a, b) {
        (Some(a), Some(b)) => Some(op(a, b)),
        _ => a.or(b),
    }
}

/// Combines `len` values, which must be some, or the first [`RUN`] of them.
#[restrict]
#[inline(always)]
pub(super) fn tree<T: Element>(
    len: usize,
    value: impl Fn(usize) -> T,
    op: impl Fn(T, T) -> T,
) -> T {
    // Both loops have constant bounds, so that the values stay in registers.
    let mut values = [value(0); RUN];
    for (k, slot) in values.iter_mut().enumerate() {
        if 0 < k && k < len {
            *slot = value(k);
        }
    }
    for right in RIGHT_HALVES {
        if right < len {
            let left = (right & (right - 1)) % RUN;
            values[left] = op(values[left], values[right]);
        }
    }
    values[0]
}

/// Combines the values from `start`: [`RUN`] of them, or those before `end`, which is after `start`.
#[restrict]
#[inline(always)]
pub(super) fn fold_run<T: Element>(
    start: usize,
    end: usize,
    value: impl Fn(usize) -> T,
    op: impl Fn(T, T) -> T,
) -> T {
    // A whole run needs no tests.
    if start + RUN <= end {
        tree(RUN, |k: usize| value(start + k), |a: T, b: T| op(a, b))
    } else {
        let value = |k: usize| value(start.wrapping_add(k).min(end.saturating_sub(1)));
        tree(end.saturating_sub(start), value, |a: T, b: T| op(a, b))
    }
}

/// As [`fold_run`], for [`RUN`] times `step` values. `fold` combines the `step` from a position.
#[restrict]
#[inline(always)]
pub(super) fn fold_runs<T: Element>(
    start: usize,
    end: usize,
    step: usize,
    fold: impl Fn(usize) -> T,
    op: impl Fn(T, T) -> T,
) -> T {
    let runs = end.saturating_sub(start).min(RUN * step).div_ceil(step);
    tree(runs, |k: usize| fold(start + k * step), op)
}

/// Combines each pair of neighbours.
#[restrict]
#[inline(always)]
fn pairs<T: Element, const N: usize>(
    filler: T,
    value: impl Fn(usize) -> T,
    op: impl Fn(T, T) -> T,
) -> [T; N] {
    let mut totals = [filler; N];
    for (k, total) in totals.iter_mut().enumerate() {
        *total = op(value(2 * k), value(2 * k + 1));
    }
    totals
}

/// As [`tree`] for up to [`LONG_RUN`] values, a level at a time so that a CPU can vectorise it.
/// `filler` is any value.
///
/// No closure made here may capture `value`. Unless it were inlined, `host` would keep all its checks.
#[restrict]
#[inline(always)]
pub(super) fn long_tree<T: Element>(
    len: usize,
    filler: T,
    value: impl Fn(usize) -> T,
    op: impl Fn(T, T) -> T,
) -> T {
    if len >= LONG_RUN {
        let twos: [T; 8 * RUN] = pairs(filler, value, &op);
        let fours: [T; 4 * RUN] = pairs(filler, |k: usize| twos[k], &op);
        let eights: [T; 2 * RUN] = pairs(filler, |k: usize| fours[k], &op);
        let sixteens: [T; RUN] = pairs(filler, |k: usize| eights[k], &op);
        return tree(RUN, |k: usize| sixteens[k], op);
    }
    // The totals so far of a run of each power of two, as the bits of a count.
    let mut waiting = [filler; LEVELS];
    for k in 0..len {
        let (mut total, level) = (value(k), k.trailing_ones() as usize % LEVELS);
        for below in 0..level {
            total = op(waiting[below % LEVELS], total);
        }
        waiting[level] = total;
    }
    let lowest = len.trailing_zeros() as usize % LEVELS;
    let higher = (lowest + 1..LEVELS).filter(|level| len >> level & 1 == 1);
    higher.fold(waiting[lowest], |total, level| op(waiting[level], total))
}
