//! Notes which elements a selection keeps, and moves them together.

use super::place::{Place, Style, TILE_ITEMS};
use super::scan::scan;
use crate::{
    Array, ArrayView, ArrayViewMut, Element, Extent, Kernel, Result, Subgroup, copy, kernel,
    parallel_for_each, restrict,
};

/// The elements that one mask has a bit for.
const BITS: usize = u32::BITS as usize;

/// The masks that share a running total. On a GPU they are a subgroup's, and take the elements in turns.
const GROUP: usize = Subgroup::SIZE as usize;

/// The loads that an item of a GPU has under way at once.
const BATCH: usize = 8;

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

/// The element that a mask's lowest bit stands for, if those of its bits are `stride` apart.
#[restrict]
#[inline(always)]
fn first_of(word: usize, stride: usize) -> usize {
    word / stride * stride * BITS + word % stride
}

/// `is_chosen` is given the element `BACK` places earlier too; one that has none is chosen. It
/// does not capture the input, because `host` reads a launch's own captures much faster.
fn mark<T: Element, const BACK: usize, const STRIDE: usize>(
    place: &Place,
    input: &ArrayView<'_, T>,
    is_chosen: Kernel<impl Fn(T, T) -> bool + Sync>,
) -> Result<Array<u32>> {
    let len = input.len();
    let mut masks = place.scratch(len.div_ceil(GROUP * BITS) * GROUP)?;
    parallel_for_each!(&place.view, masks.len(), |word| {
        let (first, mut mask) = (first_of(word, STRIDE), 0_u32);
        let passes = |i: usize| (is_chosen)(input[i - BACK], input[i]);
        // With no test between them, a whole mask's loads overlap.
        if first >= BACK && first + (BITS - 1) * STRIDE < len {
            for bit in 0..BITS {
                mask |= u32::from(passes(first + bit * STRIDE)) << bit;
            }
        } else {
            for bit in 0..BITS {
                let i = first + bit * STRIDE;
                mask |= u32::from(i < len && (i < BACK || passes(i))) << bit;
            }
        }
        masks[word] = mask;
    })?;
    Ok(masks)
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

    fn new<T: Element, const BACK: usize>(
        input: &ArrayView<'_, T>,
        is_chosen: Kernel<impl Fn(T, T) -> bool + Sync>,
    ) -> Result<Self> {
        let place = Place::of(input)?;
        let masks = match place.style {
            Style::Runs => mark::<T, BACK, 1>(&place, input, is_chosen),
            Style::Tiles | Style::WaitingTiles => mark::<T, BACK, GROUP>(&place, input, is_chosen),
        }?;
        let groups = masks.len() / GROUP;
        let mut ends = place.scratch(groups)?;
        parallel_for_each!(&place.view, groups, |group| {
            let ones = (0..GROUP).map(|k| masks[group * GROUP + k].count_ones());
            ends[group] = ones.fold(0, u32::wrapping_add) as usize;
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
        let (len, words) = (input.len(), masks.len());
        let tiles = Extent::new([words]).tile([TILE_ITEMS]).pad();
        parallel_for_each!(&place.view, tiles, |t| {
            let (group, word) = (Subgroup::of(t), t.global[0]);
            let (first, lower_lanes) = (first_of(word, GROUP), !(u32::MAX << group.lane()));
            let mask = masks[word.min(words - 1)];
            let mut before = match (word / GROUP).min(ends.len()) {
                0 => 0,
                number => ends[number - 1],
            };
            for batch in 0..BITS / BATCH {
                let source = |k: usize| first + (batch * BATCH + k) * GROUP;
                let own: [T; BATCH] = std::array::from_fn(|k| input[source(k).min(len - 1)]);
                for (k, element) in own.into_iter().enumerate() {
                    let is_chosen = mask >> (batch * BATCH + k) & 1 == 1;
                    let votes = group.ballot(is_chosen);
                    let rank = before.wrapping_add((votes & lower_lanes).count_ones() as usize);
                    before = before.wrapping_add(votes.count_ones() as usize);
                    let after_chosen = chosen.wrapping_add(source(k)).wrapping_sub(rank);
                    let position = if is_chosen { rank } else { after_chosen };
                    if source(k) < len && position < output.len() {
                        output[position] = element;
                    }
                }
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
            while before + mask.count_ones() as usize <= start {
                (word, before) = (word + 1, before + mask.count_ones() as usize);
                mask = masks[word] ^ flip;
            }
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
