//! The algorithms that are one plain loop.

use super::data::{Input, Output};
use super::errors::{check_len, mismatch};
use super::rows::{Row, overwrite_row, with_row, with_view};
use crate::{
    AcceleratorView, Array, ArrayView, ArrayViewMut, Element, Int, Kernel, Result, Subscript,
    parallel_for_each,
};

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
/// ```
/// use amp::prelude::*;
///
/// let mut roots = [0.0; 3];
/// amp::algorithms::transform(&[1, 4, 9], &mut roots, kernel!(|x: u8| f32::from(x).sqrt()))?;
/// assert_eq!(roots, [1.0, 2.0, 3.0]);
/// # Ok::<(), amp::Error>(())
/// ```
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
    overwrite_row(output, input.len(), |mut output| {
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
    overwrite_row(output, positions.len(), |mut output| {
        parallel_for_each!(positions.len(), |i| output[i] = input[positions[i]])
    })
}

/// Sets `output[positions[i]]` to `input[i]`. An element that is named twice gets an unspecified value,
/// and `reference` reports that as a race. One that is not named keeps its value.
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
    let write = |mut output: ArrayViewMut<'_, T>| {
        parallel_for_each!(input.len(), |i| output[positions[i]] = input[i])
    };
    let len = output.to_view()?.len();
    match with_row(output, write) {
        // No launch can tell that it will overwrite everything, so poison has stopped this one.
        Err(_) if matches!(names_all(&positions, len), Ok(true)) => {
            overwrite_row(output, len, |mut output| {
                output.discard_data();
                write(output)
            })
        }
        outcome => outcome,
    }
}

/// Whether each position in `0..len` is among `positions`.
fn names_all<P: Int + Subscript<1>>(positions: &ArrayView<'_, P>, len: usize) -> Result<bool> {
    if positions.len() < len {
        return Ok(false);
    }
    let mut is_named = Array::<u8>::zeros_on(&AcceleratorView::chosen_for(positions)?, len)?;
    parallel_for_each!(positions.len(), |i| is_named[positions[i]] = 1)?;
    Ok(!is_named.to_vec()?.contains(&0))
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
