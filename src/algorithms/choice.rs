//! Notes which elements a selection keeps, and moves them together.

use super::place::{Place, Style};
use super::scan::scan;
use crate::{
    Array, ArrayView, ArrayViewMut, Element, Kernel, Result, copy, kernel, parallel_for_each,
    restrict,
};

/// The elements that one mask has a bit for.
const BITS: usize = u32::BITS as usize;

/// The masks that share a running total. One for each would be a quarter of an input of bytes.
const GROUP: usize = 4;

/// The elements that an item of a CPU writes.
const RUN: usize = 4096;

/// Which of some elements are chosen.
pub(super) struct Choice {
    place: Place,
    masks: Array<u32>,
    /// How many are chosen up to the end of each group of masks.
    ends: Array<usize>,
    pub(super) chosen: usize,
}

/// How many are chosen from position `i` to the end of its group of masks.
#[restrict]
#[inline(always)]
fn chosen_from(masks: ArrayView<u32>, i: usize) -> usize {
    let (first, own) = (i / (GROUP * BITS) * GROUP, i / BITS % GROUP);
    let mut count = (masks[i / BITS] >> (i % BITS)).count_ones();
    for k in 1..GROUP {
        let ones = masks[first + k].count_ones();
        count = count.wrapping_add(if k > own { ones } else { 0 });
    }
    count as usize
}

impl Choice {
    pub(super) fn passing<T: Element>(
        input: &ArrayView<'_, T>,
        test: Kernel<impl Fn(T) -> bool + Sync>,
    ) -> Result<Self> {
        Self::new::<T, 0>(input, kernel!(|_: T, own: T| (test)(own)))
    }

    pub(super) fn starting_runs<T: Element>(
        input: &ArrayView<'_, T>,
        is_same: Kernel<impl Fn(T, T) -> bool + Sync>,
    ) -> Result<Self> {
        Self::new::<T, 1>(
            input,
            kernel!(|earlier: T, own: T| !(is_same)(earlier, own)),
        )
    }

    /// `is_chosen` is given the element `BACK` places earlier too; one that has none is chosen. It
    /// does not capture the input, because `host` reads a launch's own captures much faster.
    fn new<T: Element, const BACK: usize>(
        input: &ArrayView<'_, T>,
        is_chosen: Kernel<impl Fn(T, T) -> bool + Sync>,
    ) -> Result<Self> {
        let (place, len) = (Place::of(input)?, input.len());
        let groups = len.div_ceil(GROUP * BITS);
        let (mut masks, mut ends) = (
            place.scratch::<u32>(groups * GROUP)?,
            place.scratch(groups)?,
        );
        parallel_for_each!(&place.view, masks.len(), |word| {
            let mut mask = 0_u32;
            for bit in 0..BITS {
                let i = word * BITS + bit;
                let is_set = i < len && (i < BACK || (is_chosen)(input[i - BACK], input[i]));
                mask |= u32::from(is_set) << bit;
            }
            masks[word] = mask;
        })?;
        parallel_for_each!(&place.view, groups, |group| {
            ends[group] = chosen_from(masks.view(), group * GROUP * BITS);
        })?;
        scan(
            &place,
            ends.view_mut(),
            None,
            &kernel!(|a: usize, b: usize| a.wrapping_add(b)),
        )?;
        let last = ends
            .split_at(0, groups.saturating_sub(1))?
            .1
            .to_vec()?
            .pop();
        Ok(Self {
            place,
            masks,
            ends,
            chosen: last.unwrap_or(0),
        })
    }

    /// Copies the chosen elements to `output`, and then the others if it has room for them all.
    pub(super) fn arrange<T: Element>(
        &self,
        input: &ArrayView<'_, T>,
        mut output: ArrayViewMut<'_, T>,
    ) -> Result<()> {
        let Self {
            place,
            masks,
            ends,
            chosen,
        } = self;
        if place.style == Style::Runs {
            let (first, rest) = output.split_at_mut(0, *chosen)?;
            self.fetch(input, first, true)?;
            return self.fetch(input, rest, false);
        }
        parallel_for_each!(&place.view, input.len(), |i| {
            let before = ends[i / (GROUP * BITS)].wrapping_sub(chosen_from(masks.view(), i));
            let position = if masks[i / BITS] >> (i % BITS) & 1 == 1 {
                before
            } else {
                chosen.wrapping_add(i).wrapping_sub(before)
            };
            if position < output.len() {
                output[position] = input[i];
            }
        })
    }

    /// Fills `output` with the elements whose bits are `wanted`. Each item looks for those of its own
    /// run, so `host` sees that no two write one place.
    fn fetch<T: Element>(
        &self,
        input: &ArrayView<'_, T>,
        mut output: ArrayViewMut<'_, T>,
        wanted: bool,
    ) -> Result<()> {
        let (masks, ends, len) = (&self.masks, &self.ends, output.len());
        let flip = if wanted { 0 } else { u32::MAX };
        parallel_for_each!(&self.place.view, len.div_ceil(RUN), |run| {
            let (start, mut group, mut before, mut too_far) = (run * RUN, 0, 0, ends.len());
            while group + 1 < too_far {
                let middle = group.midpoint(too_far);
                let ones = ends[middle - 1];
                let found = if wanted {
                    ones
                } else {
                    middle * GROUP * BITS - ones
                };
                if found <= start {
                    (group, before) = (middle, found);
                } else {
                    too_far = middle;
                }
            }
            let mut word = group * GROUP;
            let mut mask = masks[word] ^ flip;
            let mut next = || {
                while mask == 0 {
                    word += 1;
                    mask = masks[word] ^ flip;
                }
                let position = word * BITS + mask.trailing_zeros() as usize;
                mask &= mask - 1;
                position
            };
            for _ in before..start {
                next();
            }
            for k in start..len.min(start + RUN) {
                output[k] = input[next()];
            }
        })
    }

    /// Replaces the first `len` elements with those of the arrangement.
    pub(super) fn rearrange<T: Element>(
        &self,
        mut data: ArrayViewMut<'_, T>,
        len: usize,
    ) -> Result<usize> {
        let mut arranged = self.place.scratch(len)?;
        self.arrange(&data.view(), arranged.view_mut())?;
        copy(&arranged, &mut data.view_as_mut(len)?).map(|()| self.chosen)
    }
}
