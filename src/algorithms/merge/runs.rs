//! The merge sort on a CPU, and for large elements, where a part is one item's.

use super::Sorter;
use super::steps::{Cut, sort_run};
use crate::algorithms::place::Style;
use crate::{ArrayView, ArrayViewMut, Element, Result, parallel_for_each};

/// The elements that are sorted in registers at first, and that an item of a GPU merges.
const SHORT_RUN: usize = 8;

/// The most that an item of a CPU merges.
const LONG_RUN: usize = 4096;

impl<F: Sync> Sorter<'_, F> {
    pub(super) fn in_runs<T: Element>(&self, data: ArrayViewMut<'_, T>) -> Result<()>
    where
        F: Fn(T, T) -> bool,
    {
        let (view, is_less, len) = (&self.place.view, &self.is_less, data.len());
        let longest = match self.place.style {
            Style::Runs => LONG_RUN,
            Style::Tiles | Style::WaitingTiles => SHORT_RUN,
        };
        let begin = |from: ArrayView<'_, T>, mut to: ArrayViewMut<'_, T>| {
            parallel_for_each!(view, len.div_ceil(SHORT_RUN), |number| {
                let start = number * SHORT_RUN;
                let run: [T; SHORT_RUN] = std::array::from_fn(|k| from[(start + k).min(len - 1)]);
                let run = sort_run(run, len - start, |a: T, b: T| (is_less)(a, b));
                for (k, element) in run.into_iter().enumerate() {
                    if start + k < len {
                        to[start + k] = element;
                    }
                }
            })
        };
        self.in_passes(data, SHORT_RUN, begin, |from, mut to, sorted| {
            let part = longest.min(2 * sorted);
            let cut = Cut::new(len, sorted, part);
            let lefts = self.lefts(&from, cut)?;
            parallel_for_each!(view, len.div_ceil(part), |number| {
                let [[mut left, left_end], [mut right, right_end]] = cut.sources(number, &lefts);
                for k in number * part..len.min(number * part + part) {
                    let (a, b) = (from[left.min(len - 1)], from[right.min(len - 1)]);
                    let takes_right = left == left_end || (right < right_end && (is_less)(b, a));
                    to[k] = if takes_right { b } else { a };
                    left += usize::from(!takes_right);
                    right += usize::from(takes_right);
                }
            })
        })
    }
}
