//! The reductions that have names.

use super::data::Input;
use super::reduce::{Values, combine};
use super::rows::Row;
use crate::{Element, Kernel, Number, Result, kernel, ops, restrict};

/// The total of `value` of each element, unless there are none.
#[track_caller]
fn summarise<T: Element, R: Element, const N: usize>(
    input: &(impl Input<T, N> + ?Sized),
    value: Kernel<impl Fn(usize, T) -> R + Sync>,
    op: Kernel<impl Fn(R, R) -> R + Sync>,
) -> Result<Option<R>> {
    let row = Row::of(input)?;
    let row = row.view();
    let map = kernel!(|i: usize, x: T, _: T| (value)(i, x));
    combine(
        &Values {
            rows: (row.clone(), row),
            map,
        },
        None,
        &op,
    )
}

/// The sum of the elements, or `T::default()` if there are none. They are added pairwise, in the same
/// order on every accelerator, and can be numbers, short vectors or anything else that kernels can add.
///
/// ```
/// use amp::algorithms::sum;
/// use amp::graphics::Float2;
///
/// assert_eq!(sum(&[1, 2, 3])?, 6);
/// assert_eq!(sum(&[Float2::new(1.0, 0.5); 4])?, Float2::new(4.0, 2.0));
/// # Ok::<(), amp::Error>(())
/// ```
///
/// # Errors
/// If integers overflow and the build profile checks that, or the device fails.
#[track_caller]
pub fn sum<T: Element + Default + ops::Add, const N: usize>(
    input: &(impl Input<T, N> + ?Sized),
) -> Result<T> {
    let total = summarise(
        input,
        kernel!(|_: usize, x: T| x),
        kernel!(|a: T, b: T| a + b),
    )?;
    Ok(total.unwrap_or_default())
}

/// How many elements pass `test`.
///
/// # Errors
/// If `test` panics, or the device fails.
#[doc(alias = "count_if")]
#[track_caller]
pub fn count<T: Element, const N: usize>(
    input: &(impl Input<T, N> + ?Sized),
    test: Kernel<impl Fn(T) -> bool + Sync>,
) -> Result<usize> {
    let passes = kernel!(|_: usize, x: T| usize::from((test)(x)));
    let total = summarise(
        input,
        passes,
        kernel!(|a: usize, b: usize| a.wrapping_add(b)),
    )?;
    Ok(total.unwrap_or(0))
}

/// Whether some element passes `test`. All are tested.
///
/// # Errors
/// As [`count`].
#[doc(alias("any_of", "none_of"))]
#[track_caller]
pub fn any<T: Element, const N: usize>(
    input: &(impl Input<T, N> + ?Sized),
    test: Kernel<impl Fn(T) -> bool + Sync>,
) -> Result<bool> {
    count(input, test).map(|passes| passes > 0)
}

/// Whether every element passes `test`. All are tested.
///
/// # Errors
/// As [`count`].
#[doc(alias = "all_of")]
#[track_caller]
pub fn all<T: Element, const N: usize>(
    input: &(impl Input<T, N> + ?Sized),
    test: Kernel<impl Fn(T) -> bool + Sync>,
) -> Result<bool> {
    any(input, kernel!(|x: T| !(test)(x))).map(|fails| !fails)
}

/// Whether a later number takes the place of an earlier one. A NaN gives way to any number.
#[restrict]
#[inline]
#[expect(clippy::eq_op, reason = "only a NaN differs from itself")]
fn displaces<T: Number>(later: T, earlier: T, is_better: bool) -> bool {
    is_better | ((earlier != earlier) & (later == later))
}

macro_rules! extremes {
    ($($value:ident, $position:ident, $alias:literal, $word:literal, $beats:tt;)*) => {$(
        #[doc = concat!("The ", $word, " element, unless there is none. It is a NaN only if all are.")]
        ///
        /// # Errors
        /// If the device fails.
        #[track_caller]
        pub fn $value<T: Number, const N: usize>(input: &(impl Input<T, N> + ?Sized)) -> Result<Option<T>> {
            let better = kernel!(|a: T, b: T| if displaces(b, a, b $beats a) { b } else { a });
            summarise(input, kernel!(|_: usize, x: T| x), better)
        }

        #[doc = concat!("Where [`", stringify!($value), "`] first occurs in row-major order, and its value.")]
        ///
        /// # Errors
        /// If the device fails.
        #[doc(alias = $alias)]
        #[track_caller]
        pub fn $position<T: Number, const N: usize>(
            input: &(impl Input<T, N> + ?Sized),
        ) -> Result<Option<(usize, T)>> {
            let better = kernel!(|a: (usize, T), b: (usize, T)| if displaces(b.1, a.1, b.1 $beats a.1) { b } else { a });
            summarise(input, kernel!(|i: usize, x: T| (i, x)), better)
        }
    )*};
}

extremes! {
    min, min_position, "min_element", "least", <;
    max, max_position, "max_element", "greatest", >;
}
