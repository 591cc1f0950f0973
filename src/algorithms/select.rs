//! Picks out some elements, and keeps their order.

use super::data::{Input, Output};
use super::errors::{for_caller, mismatch};
use super::place::Place;
use super::rows::{Row, overwrite_row, with_row};
use super::scan::scan;
use crate::{
    Array, ArrayView, ArrayViewMut, Element, Kernel, Number, Result, copy, kernel,
    parallel_for_each, restrict,
};

/// The elements that one mask has a bit for.
const BITS: usize = u32::BITS as usize;

/// The masks that share a running total. One for each would be a quarter of an input of bytes.
const GROUP: usize = 4;

/// Which of some elements are chosen.
struct Choice {
    place: Place,
    masks: Array<u32>,
    /// How many are chosen up to the end of each group of masks.
    ends: Array<usize>,
    chosen: usize,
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
    fn new(
        place: Place,
        len: usize,
        is_chosen: Kernel<impl Fn(usize) -> bool + Sync>,
    ) -> Result<Self> {
        let groups = len.div_ceil(GROUP * BITS);
        let (mut masks, mut ends) = (
            place.scratch::<u32>(groups * GROUP)?,
            place.scratch(groups)?,
        );
        parallel_for_each!(&place.view, masks.len(), |word| {
            let mut mask = 0_u32;
            for bit in 0..BITS {
                let i = word * BITS + bit;
                mask |= u32::from(i < len && (is_chosen)(i)) << bit;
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
    fn arrange<T: Element>(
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

    /// Replaces the first `len` elements with those of the arrangement.
    fn rearrange<T: Element>(&self, mut data: ArrayViewMut<'_, T>, len: usize) -> Result<usize> {
        let mut arranged = self.place.scratch(len)?;
        self.arrange(&data.view(), arranged.view_mut())?;
        copy(&arranged, &mut data.view_as_mut(len)?).map(|()| self.chosen)
    }
}

/// Copies the elements that pass `test` to the start of `output`, and gives their number.
///
/// ```
/// use amp::prelude::*;
///
/// let mut odd = [0; 4];
/// let len = amp::algorithms::copy_if(&[1, 2, 3, 4], &mut odd, kernel!(|x: i32| x % 2 == 1))?;
/// assert_eq!(odd[..len], [1, 3]);
/// # Ok::<(), amp::Error>(())
/// ```
///
/// # Errors
/// If they do not fit or `test` panics, and then `output` is as it was; or if the device fails.
#[doc(alias = "filter")]
#[track_caller]
pub fn copy_if<T: Element, const N: usize, const M: usize>(
    input: &(impl Input<T, N> + ?Sized),
    output: &mut (impl Output<T, M> + ?Sized),
    test: Kernel<impl Fn(T) -> bool + Sync>,
) -> Result<usize> {
    let row = Row::of(input)?;
    let input = row.view();
    let passes = kernel!(|i: usize| (test)(input[i]));
    let choice = for_caller(|| Choice::new(Place::of(&input)?, input.len(), passes))?;
    let (chosen, room) = (choice.chosen, output.to_view()?.len());
    if chosen > room {
        return mismatch(format!(
            "{chosen} elements pass the test, and the output has room for {room}"
        ));
    }
    overwrite_row(output, chosen, |mut output| {
        output.discard_data();
        choice.arrange(&input, output)
    })?;
    Ok(chosen)
}

/// Moves the elements that pass `test` before the others, and gives their number.
///
/// # Errors
/// If `test` panics, and then `data` is as it was; or if the device fails.
#[doc(alias = "stable_partition")]
#[track_caller]
pub fn partition<T: Element, const N: usize>(
    data: &mut (impl Output<T, N> + ?Sized),
    test: Kernel<impl Fn(T) -> bool + Sync>,
) -> Result<usize> {
    with_row(data, |data| {
        let len = data.len();
        let choice = Choice::new(Place::of(&data)?, len, kernel!(|i: usize| (test)(data[i])))?;
        choice.rearrange(data, len)
    })
}

/// Copies the first of each run of equal numbers to the start of `data`, and gives their number.
///
/// # Errors
/// If the device fails.
#[doc(alias = "dedup")]
#[track_caller]
pub fn unique<T: Number, const N: usize>(data: &mut (impl Output<T, N> + ?Sized)) -> Result<usize> {
    unique_by(data, kernel!(|a: T, b: T| a == b))
}

/// As [`unique`], where `is_same` says whether an element and the next belong to one run.
///
/// # Errors
/// As [`partition`].
#[track_caller]
pub fn unique_by<T: Element, const N: usize>(
    data: &mut (impl Output<T, N> + ?Sized),
    is_same: Kernel<impl Fn(T, T) -> bool + Sync>,
) -> Result<usize> {
    with_row(data, |data| {
        let is_first = kernel!(|i: usize| i == 0 || !(is_same)(data[i - 1], data[i]));
        let choice = Choice::new(Place::of(&data)?, data.len(), is_first)?;
        choice.rearrange(data, choice.chosen)
    })
}
