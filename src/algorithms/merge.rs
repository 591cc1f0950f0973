//! A stable sort by comparison.
//!
//! Each pass merges pairs of sorted stretches into the other array. An item writes one run of the
//! result, and a binary search tells it where that starts in each stretch.

use std::cmp::Ordering;

use super::data::Output;
use super::place::{Place, Style};
use super::rows::with_row;
use crate::{ArrayView, ArrayViewMut, Element, Kernel, Result, copy, kernel, parallel_for_each};

/// The elements that are sorted by insertion at first, and the fewest that an item merges.
const SHORT_RUN: usize = 8;

/// So that the `usize` for each run takes at most a quarter of the data's memory.
const LEAST_RUN_BYTES: usize = 4 * size_of::<usize>();

/// The most that an item of a CPU merges.
const LONG_RUN: usize = 4096;

/// Sorts by `compare`, and keeps equal elements in their order.
///
/// ```
/// use amp::prelude::*;
///
/// let mut scores = [(1, 0.5_f32), (2, 0.9), (3, 0.5)];
/// amp::algorithms::sort_by(&mut scores, kernel!(|a: (i32, f32), b: (i32, f32)| b.1.total_cmp(&a.1)))?;
/// assert_eq!(scores.map(|score| score.0), [2, 1, 3]);
/// # Ok::<(), amp::Error>(())
/// ```
///
/// # Errors
/// If `compare` panics or is seen not to be a total order, and then `data` has all its elements in
/// some order; or if the device fails.
#[doc(alias = "stable_sort")]
#[track_caller]
pub fn sort_by<T: Element, const N: usize>(
    data: &mut (impl Output<T, N> + ?Sized),
    compare: Kernel<impl Fn(T, T) -> Ordering + Sync>,
) -> Result<()> {
    let is_less = kernel!(|a: T, b: T| (compare)(a, b).is_lt());
    with_row(data, |mut data| {
        let place = Place::of(&data)?;
        let mut spare = place.scratch(data.len())?;
        sort_runs(&place, &data.view(), spare.view_mut(), &is_less)?;
        let (mut sorted, mut is_in_spare, mut outcome) = (SHORT_RUN, true, Ok(()));
        while sorted < data.len() && outcome.is_ok() {
            let (from, to) = match is_in_spare {
                true => (spare.view(), data.view_mut()),
                false => (data.view(), spare.view_mut()),
            };
            outcome = merge(&place, &from, to, sorted, &is_less);
            is_in_spare ^= outcome.is_ok();
            sorted *= 2;
        }
        let restored = if is_in_spare {
            copy(&spare, &mut data)
        } else {
            Ok(())
        };
        outcome.and(restored)
    })
}

fn sort_runs<T: Element>(
    place: &Place,
    from: &ArrayView<'_, T>,
    mut to: ArrayViewMut<'_, T>,
    is_less: &Kernel<impl Fn(T, T) -> bool + Sync>,
) -> Result<()> {
    let len = from.len();
    parallel_for_each!(&place.view, len.div_ceil(SHORT_RUN), |i| {
        let start = i * SHORT_RUN;
        let mut run: [T; SHORT_RUN] = std::array::from_fn(|k| from[(start + k).min(len - 1)]);
        for next in 1..SHORT_RUN {
            // It never stops early, so that the run can stay in registers.
            for back in 0..next {
                let k = next.wrapping_sub(back) % SHORT_RUN;
                let earlier = k.saturating_sub(1);
                if start + next < len && (is_less)(run[k], run[earlier]) {
                    run.swap(k, earlier);
                }
            }
        }
        for (k, element) in run.into_iter().enumerate() {
            if start + k < len {
                to[start + k] = element;
            }
        }
    })
}

/// Merges each two stretches of `sorted` elements.
fn merge<T: Element>(
    place: &Place,
    from: &ArrayView<'_, T>,
    mut to: ArrayViewMut<'_, T>,
    sorted: usize,
    is_less: &Kernel<impl Fn(T, T) -> bool + Sync>,
) -> Result<()> {
    let (len, pair) = (from.len(), 2 * sorted);
    let run = pair.min(match place.style {
        Style::Runs => LONG_RUN,
        Style::Tiles | Style::WaitingTiles => LEAST_RUN_BYTES
            .div_ceil(T::LAYOUT.size.max(1))
            .next_power_of_two()
            .max(SHORT_RUN),
    });
    // A run that is a whole pair needs no search.
    let (runs, is_whole) = (len.div_ceil(run), run == pair);
    // Where the pair that has a position starts, where its second stretch does, and where it ends.
    let bounds = kernel!(|position: usize| {
        let start = position & !(pair - 1);
        [start, len.min(start + sorted), len.min(start + pair)]
    });

    // For each run, the first element of the first stretch that is in it or after it.
    let mut lefts = place.scratch::<usize>(if is_whole { 0 } else { runs })?;
    parallel_for_each!(&place.view, lefts.len(), |i| {
        let (position, [start, middle, end]) = (i * run, (bounds)(i * run));
        let (mut low, mut high) = (
            start.max((position + middle).saturating_sub(end)),
            middle.min(position),
        );
        while low < high {
            let left = low + (high - low) / 2;
            if (is_less)(from[position + middle - left - 1], from[left]) {
                high = left;
            } else {
                low = left + 1;
            }
        }
        lefts[i] = low;
    })?;

    parallel_for_each!(&place.view, runs, |i| {
        let (position, [_, middle, end]) = (i * run, (bounds)(i * run));
        let run_end = len.min(position + run);
        let mut left = if is_whole { position } else { lefts[i] };
        let left_end = if run_end == end { middle } else { lefts[i + 1] };
        let (mut right, right_end) = (position + middle - left, run_end + middle - left_end);
        assert!(
            left <= left_end && right <= right_end,
            "the comparison is not a total order"
        );
        for k in position..run_end {
            let (a, b) = (from[left.min(len - 1)], from[right.min(len - 1)]);
            let takes_right = left == left_end || (right < right_end && (is_less)(b, a));
            to[k] = if takes_right { b } else { a };
            (left, right) = (
                left + usize::from(!takes_right),
                right + usize::from(takes_right),
            );
        }
    })
}
