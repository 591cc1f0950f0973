//! The algorithms that are one plain loop.

use super::data::{Input, Output, Row, check_len, mismatch, overwrite_row, with_row, with_view};
use crate::{Element, Int, Kernel, Result, Subscript, parallel_for_each};

/// Sets every element to `value`.
///
/// # Errors
/// If the device fails.
#[track_caller]
pub fn fill<T: Element, const N: usize>(
    output: &mut (impl Output<T, N> + ?Sized),
    value: T,
) -> Result<()> {
    with_view(output, |mut output| {
        parallel_for_each!(output.extent(), |at| output[at] = value)
    })
}

/// Sets each element of `output` to `map` of the same one of `input`.
///
/// # Errors
/// If the two differ in size, `map` panics, or the device fails.
#[track_caller]
pub fn transform<T: Element, R: Element, const N: usize, const M: usize>(
    input: &(impl Input<T, N> + ?Sized),
    output: &mut (impl Output<R, M> + ?Sized),
    map: Kernel<impl Fn(T) -> R + Sync>,
) -> Result<()> {
    let row = Row::of(input)?;
    let input = row.view();
    check_len("the output", output, input.len())?;
    overwrite_row(output, |mut output| {
        parallel_for_each!(input.len(), |i| output[i] = (map)(input[i]))
    })
}

/// Sets `output[i]` to `input[positions[i]]`.
///
/// # Errors
/// If `positions` and `output` differ in size, a position is out of bounds, or the device fails.
#[track_caller]
pub fn gather<T: Element, P: Int + Subscript<1>, const N: usize, const M: usize, const K: usize>(
    input: &(impl Input<T, N> + ?Sized),
    positions: &(impl Input<P, K> + ?Sized),
    output: &mut (impl Output<T, M> + ?Sized),
) -> Result<()> {
    let rows = (Row::of(input)?, Row::of(positions)?);
    let (input, positions) = (rows.0.view(), rows.1.view());
    check_len("the output", output, positions.len())?;
    overwrite_row(output, |mut output| {
        parallel_for_each!(positions.len(), |i| output[i] = input[positions[i]])
    })
}

/// Sets `output[positions[i]]` to `input[i]`. An element that is named twice gets an unspecified value,
/// and `reference` reports that as a race.
///
/// # Errors
/// If `positions` and `input` differ in size, a position is out of bounds, or the device fails.
#[track_caller]
pub fn scatter<
    T: Element,
    P: Int + Subscript<1>,
    const N: usize,
    const M: usize,
    const K: usize,
>(
    input: &(impl Input<T, N> + ?Sized),
    positions: &(impl Input<P, K> + ?Sized),
    output: &mut (impl Output<T, M> + ?Sized),
) -> Result<()> {
    let rows = (Row::of(input)?, Row::of(positions)?);
    let (input, positions) = (rows.0.view(), rows.1.view());
    check_len("the positions", &positions, input.len())?;
    with_row(output, |mut output| {
        parallel_for_each!(input.len(), |i| output[positions[i]] = input[i])
    })
}

/// Sets `output[[c, r]]` to `input[[r, c]]`.
///
/// # Errors
/// If `output` does not have that shape, or the device fails.
#[track_caller]
pub fn transpose<T: Element>(
    input: &(impl Input<T, 2> + ?Sized),
    output: &mut (impl Output<T, 2> + ?Sized),
) -> Result<()> {
    let input = input.to_view()?;
    let ([rows, columns], shape) = (
        input.extent().to_array(),
        output.to_view()?.extent().to_array(),
    );
    if shape != [columns, rows] {
        return mismatch(format!(
            "the transpose of {:?} cannot go in {shape:?}",
            [rows, columns]
        ));
    }
    with_view(output, |mut output| {
        parallel_for_each!(shape, |[r, c]| output[[r, c]] = input[[c, r]])
    })
}
