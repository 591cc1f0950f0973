//! A pass of the radix sort on a CPU, where a block is one item's.

use super::{DIGITS, Digit, Pass};
use crate::{ArrayView, ArrayViewMut, Element, Int, Result, parallel_for_each, restrict};

/// A shorter run would spend most of its time on its counts.
const LEAST_RUN: usize = 16 * DIGITS;
const RUNS_FOR_EACH_CORE: usize = 4;

/// The bits of a key.
pub(in crate::algorithms) trait Word: Int {
    /// Moves the keys of each run to their places.
    fn deal(runs: &Runs<'_, Self>, to: ArrayViewMut<'_, Self>) -> Result<()>;
}

pub(in crate::algorithms) struct Runs<'a, W> {
    view: &'a crate::AcceleratorView,
    keys: &'a ArrayView<'a, W>,
    digit: Digit,
    len: usize,
    starts: ArrayView<'a, u32, 2>,
}

/// Calls `each` with the present and the next position of each key of a run.
#[restrict]
#[inline]
fn for_each_move<W: Int>(
    (run, len): (usize, usize),
    keys: &ArrayView<W>,
    digit: Digit,
    starts: &ArrayView<u32, 2>,
    mut each: impl FnMut(usize, usize),
) {
    let mut next: [u32; DIGITS] = std::array::from_fn(|digit| starts[[digit, run]]);
    for i in run * len..keys.len().min(run * len + len) {
        let position = &mut next[digit.of(keys[i])];
        each(i, (*position as usize).min(keys.len() - 1));
        *position = position.wrapping_add(1);
    }
}

macro_rules! words {
    ($($W:ty),*: |$to:ident, $position:ident, $key:ident| $put:expr) => {$(
        impl Word for $W {
            fn deal(runs: &Runs<'_, Self>, mut $to: ArrayViewMut<'_, Self>) -> Result<()> {
                let Runs { view, keys, digit, len, ref starts } = *runs;
                parallel_for_each!(view, starts.extent()[1], |run| {
                    for_each_move((run, len), keys, digit, starts, |i: usize, $position: usize| {
                        let $key = keys[i];
                        $put;
                    });
                })
            }
        }
    )*};
}

// No analysis can see that the positions differ. With atomics, `host` still uses all its cores.
words!(u32: |to, position, key| to.atomic(position).store(key));
words!(u64: |to, position, key| to.atomic(position).store(key));
words!(u8, u16: |to, position, key| to[position] = key);

impl<W: Word, V: Element> Pass<'_, W, V> {
    pub(super) fn in_runs(
        &self,
        to_keys: ArrayViewMut<'_, W>,
        mut to_values: ArrayViewMut<'_, V>,
    ) -> Result<()> {
        let (view, digit, keys, values) = (&self.place.view, self.digit, &self.keys, &self.values);
        let len = keys
            .len()
            .div_ceil(RUNS_FOR_EACH_CORE * view.accelerator().compute_units())
            .max(LEAST_RUN);
        let runs = keys.len().div_ceil(len);
        let starts = self.starts(runs, |mut counts| {
            parallel_for_each!(view, runs, |run| {
                let mut own = [0_u32; DIGITS];
                for i in run * len..keys.len().min(run * len + len) {
                    let count = &mut own[digit.of(keys[i])];
                    *count = count.wrapping_add(1);
                }
                for (digit, count) in own.into_iter().enumerate() {
                    counts[[digit, run]] = count;
                }
            })
        })?;
        let starts = starts.view_as([DIGITS, runs])?;
        if size_of::<V>() > 0 {
            parallel_for_each!(view, runs, |run| {
                for_each_move(
                    (run, len),
                    keys,
                    digit,
                    &starts,
                    |i: usize, position: usize| to_values[position] = values[i],
                );
            })?;
        }
        W::deal(
            &Runs {
                view,
                keys,
                digit,
                len,
                starts,
            },
            to_keys,
        )
    }
}
