//! A stable sort by comparison.
//!
//! Short stretches are sorted first. Each later pass merges pairs of them into the other array, in
//! parts of one length, and a binary search tells where each part starts in the two stretches.

mod runs;
mod steps;
mod tiles;

use std::cmp::Ordering;

use super::data::Output;
use super::place::{Place, Style};
use super::rows::with_row;
use crate::{
    Array, ArrayView, ArrayViewMut, Element, Kernel, Result, copy, kernel, parallel_for_each,
};
use steps::{Cut, first_of_left};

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
    with_row(data, |data| {
        let place = Place::of(&data)?;
        let sorter = Sorter { place, is_less };
        // Each `const` spares the user's build the kernels for other sizes.
        if sorter.place.style == Style::Runs {
            sorter.in_runs(data)
        } else if const { tiles::has_room::<T>(15) } {
            sorter.in_tiles::<T, 15>(data)
        } else if const { tiles::has_room::<T>(7) } {
            sorter.in_tiles::<T, 7>(data)
        } else if const { tiles::has_room::<T>(3) } {
            sorter.in_tiles::<T, 3>(data)
        } else {
            sorter.in_runs(data)
        }
    })
}

struct Sorter<'a, F> {
    place: Place,
    is_less: Kernel<'a, F>,
}

impl<F: Sync> Sorter<'_, F> {
    /// `begin` sorts stretches of `sorted` elements, and `merge` doubles the length that it is given.
    fn in_passes<T: Element>(
        &self,
        mut data: ArrayViewMut<'_, T>,
        mut sorted: usize,
        begin: impl FnOnce(ArrayView<'_, T>, ArrayViewMut<'_, T>) -> Result<()>,
        merge: impl Fn(ArrayView<'_, T>, ArrayViewMut<'_, T>, usize) -> Result<()>,
    ) -> Result<()> {
        let mut spare = self.place.scratch(data.len())?;
        begin(data.view(), spare.view_mut())?;
        let (mut is_in_spare, mut outcome) = (true, Ok(()));
        while sorted < data.len() && outcome.is_ok() {
            outcome = match is_in_spare {
                true => merge(spare.view(), data.view_mut(), sorted),
                false => merge(data.view(), spare.view_mut(), sorted),
            };
            is_in_spare ^= outcome.is_ok();
            sorted *= 2;
        }
        let restored = if is_in_spare {
            copy(&spare, &mut data)
        } else {
            Ok(())
        };
        outcome.and(restored)
    }

    /// For each part, the first element of the left stretch that is in it or after it.
    fn lefts<T: Element>(&self, from: &ArrayView<'_, T>, cut: Cut) -> Result<Array<usize>>
    where
        F: Fn(T, T) -> bool,
    {
        let (is_less, mut lefts) = (&self.is_less, self.place.scratch(cut.searches())?);
        parallel_for_each!(&self.place.view, lefts.len(), |number| {
            lefts[number] = first_of_left(
                // With no check left, the launch is not waited for.
                |i: usize| from[i.min(from.len() - 1)],
                cut.pair_with(number),
                number * cut.part,
                |a: T, b: T| (is_less)(a, b),
            );
        })?;
        Ok(lefts)
    }
}
