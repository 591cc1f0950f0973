//! A pass of the radix sort on a CPU, where a block is one item's.

use super::{DIGITS, Digit, Pass, counts_to_starts};
use crate::algorithms::place::Place;
use crate::{
    AcceleratorKind, Array, ArrayView, ArrayViewMut, AtomicInt, Element, Int, Result,
    parallel_for_each, restrict,
};

/// With a shorter run, the keys that two threads write would often share a line of the cache.
pub(super) const LEAST_RUN: usize = 64 * DIGITS;
const RUNS_FOR_EACH_CORE: usize = 4;

/// The bits of a key.
pub(in crate::algorithms) trait Word: Int {
    /// Moves the keys of each run to their places.
    fn deal(runs: &Runs<'_, Self>, to: ArrayViewMut<'_, Self>) -> Result<()> {
        runs.deal_plainly(to)
    }
}

impl Word for u8 {}
impl Word for u16 {}

impl Word for u32 {
    fn deal(runs: &Runs<'_, Self>, to: ArrayViewMut<'_, Self>) -> Result<()> {
        runs.deal_atomically(to)
    }
}

impl Word for u64 {
    fn deal(runs: &Runs<'_, Self>, to: ArrayViewMut<'_, Self>) -> Result<()> {
        match has_atomics::<Self>(runs.place) {
            true => runs.deal_atomically(to),
            false => runs.deal_plainly(to),
        }
    }
}

/// Not every device has them for 64 bits.
pub(super) fn has_atomics<W: AtomicInt>(place: &Place) -> bool {
    W::BITS == u32::BITS || place.view.accelerator().kind() == AcceleratorKind::Host
}

/// Keys whose digits have been counted.
pub(in crate::algorithms) struct Runs<'a, W> {
    place: &'a Place,
    keys: ArrayView<'a, W>,
    digit: Digit,
    run_len: usize,
    /// Where each run's first key of each digit goes, in a row for each digit.
    starts: Array<u32>,
}

/// Gives a count, and adds one to it.
#[restrict]
#[inline(always)]
pub(super) fn take_next(count: &mut u32) -> usize {
    std::mem::replace(count, count.wrapping_add(1)) as usize
}

/// Calls `each` with the present position of each key of a run, the key, and its next position.
#[restrict]
#[inline(always)]
fn for_each_move<W: Int>(
    (run, len): (usize, usize),
    keys: &ArrayView<W>,
    digit: Digit,
    starts: &ArrayView<u32, 2>,
    mut each: impl FnMut(usize, W, usize),
) {
    let mut next = [0; DIGITS];
    for (digit, start) in next.iter_mut().enumerate() {
        *start = starts[[digit, run]];
    }
    for i in run * len..keys.len().min(run * len + len) {
        let key = keys[i];
        each(
            i,
            key,
            take_next(&mut next[digit.of(key)]).min(keys.len() - 1),
        );
    }
}

impl<'a, W: Word> Runs<'a, W> {
    pub(super) fn count(place: &'a Place, keys: ArrayView<'a, W>, digit: Digit) -> Result<Self> {
        let most_runs = RUNS_FOR_EACH_CORE * place.view.accelerator().compute_units();
        let len = keys.len().div_ceil(most_runs).max(LEAST_RUN);
        let runs = keys.len().div_ceil(len);
        let mut starts = place.scratch(DIGITS * runs)?;
        let mut counts = starts.view_as_mut([DIGITS, runs])?;
        parallel_for_each!(&place.view, runs, |run| {
            let mut own = [0; DIGITS];
            for i in run * len..keys.len().min(run * len + len) {
                take_next(&mut own[digit.of(keys[i])]);
            }
            for (digit, count) in own.into_iter().enumerate() {
                counts[[digit, run]] = count;
            }
        })?;
        drop(counts);
        counts_to_starts(place, &mut starts)?;
        Ok(Self {
            place,
            keys,
            digit,
            run_len: len,
            starts,
        })
    }

    pub(super) fn starts(&self) -> Result<ArrayView<'_, u32, 2>> {
        self.starts.view_as([DIGITS, self.starts.len() / DIGITS])
    }

    fn deal_plainly(&self, mut to: ArrayViewMut<'_, W>) -> Result<()> {
        let (keys, digit, len, starts) = (&self.keys, self.digit, self.run_len, self.starts()?);
        parallel_for_each!(&self.place.view, starts.extent()[1], |run| {
            let put = |_: usize, key: W, position: usize| to[position] = key;
            for_each_move((run, len), keys, digit, &starts, put);
        })
    }

    /// No analysis can see that the positions differ. With atomics, `host` still uses all its cores.
    fn deal_atomically(&self, mut to: ArrayViewMut<'_, W>) -> Result<()>
    where
        W: AtomicInt,
    {
        let (keys, digit, len, starts) = (&self.keys, self.digit, self.run_len, self.starts()?);
        parallel_for_each!(&self.place.view, starts.extent()[1], |run| {
            let put = |_: usize, key: W, position: usize| to.atomic(position).store(key);
            for_each_move((run, len), keys, digit, &starts, put);
        })
    }
}

impl<W: Word, V: Element> Pass<'_, W, V> {
    pub(super) fn in_runs(
        &self,
        to_keys: ArrayViewMut<'_, W>,
        mut to_values: ArrayViewMut<'_, V>,
    ) -> Result<()> {
        let (digit, keys, values) = (self.digit, &self.keys, &self.values);
        let runs = Runs::count(self.place, keys.clone(), digit)?;
        if size_of::<V>() > 0 {
            let (len, starts) = (runs.run_len, runs.starts()?);
            parallel_for_each!(&self.place.view, starts.extent()[1], |run| {
                let put = |i: usize, _: W, position: usize| to_values[position] = values[i];
                for_each_move((run, len), keys, digit, &starts, put);
            })?;
        }
        W::deal(&runs, to_keys)
    }
}
