//! Picks out some elements, and keeps their order.

use super::choice::Choice;
use super::data::{Input, Output};
use super::errors::{for_caller, mismatch};
use super::rows::{Row, overwrite_row, with_row};
use crate::{Element, Kernel, Number, Result, kernel};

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
    let choice = for_caller(|| Choice::passing(&input, test))?;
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
        Choice::passing(&data.view(), test)?.rearrange(data, len)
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
        let choice = Choice::starting_runs(&data.view(), is_same)?;
        choice.rearrange(data, choice.chosen)
    })
}
