//! Combines all of an array's elements, or the values of a function over a domain.

use std::ops::{Range, RangeInclusive};

use amp_core::bindings::Bindings;
use amp_core::domain::checked_product;

use super::block::Blocks;
use super::data::Input;
use super::errors::{for_caller, mismatch};
use super::pairwise::{LONG_RUN, join, long_tree};
use super::place::Place;
use super::rows::Row;
use super::tile::tile_reduce;
use crate::{
    Accelerator, Array, ArrayView, ArrayViewMut, Capture, Element, Extent, Index, Kernel, Result,
    kernel, parallel_for_each, restrict,
};

/// `first` and then the elements, combined pairwise by an associative `op`.
///
/// `first` is used once, so it need not be an identity. The result is the same on every accelerator.
///
/// # Errors
/// If `op` panics, or the device fails.
#[track_caller]
pub fn reduce<T: Element, const N: usize>(
    input: &(impl Input<T, N> + ?Sized),
    first: T,
    op: Kernel<impl Fn(T, T) -> T + Sync>,
) -> Result<T> {
    let total = combine(&elements(Row::of(input)?.view()), Some(first), &op)?;
    Ok(total.unwrap_or(first))
}

/// As [`reduce`], of `map`'s value for each item of a domain. The values are never stored.
///
/// ```
/// use amp::prelude::*;
///
/// let (found, wanted) = ([1.0_f32, 2.0, 5.0], [1.0_f32, 4.0, 4.0]);
/// let error = kernel!(|i: usize| (found[i] - wanted[i]).powi(2));
/// let total = amp::algorithms::map_reduce(3, 0.0, error, kernel!(|a: f32, b: f32| a + b))?;
/// assert_eq!(total, 5.0);
/// # Ok::<(), amp::Error>(())
/// ```
///
/// # Errors
/// If `map` or `op` panics, or the device fails.
#[doc(alias = "transform_reduce")]
#[track_caller]
pub fn map_reduce<D: Sequence, T: Element>(
    domain: D,
    first: T,
    map: Kernel<impl Fn(D::Item) -> T + Sync>,
    op: Kernel<impl Fn(T, T) -> T + Sync>,
) -> Result<T> {
    let Some(len) = domain.checked_len() else {
        return mismatch("the domain has more items than a `usize` can count".into());
    };
    let (item, nothing) = (domain.items(), ArrayViewMut::<()>::without_source(len)?);
    let values = Values {
        rows: (nothing.view(), nothing.view()),
        map: kernel!(|i: usize, _: (), _: ()| (map)((item)(i))),
    };
    Ok(combine(&values, Some(first), &op)?.unwrap_or(first))
}

/// A function of each position and of the elements there. The rows are not captured by the
/// function, because `host` reads a launch's own captures much faster.
pub(super) struct Values<'a, A, B, F> {
    pub(super) rows: (ArrayView<'a, A>, ArrayView<'a, B>),
    pub(super) map: Kernel<'a, F>,
}

pub(super) fn elements<T: Element>(
    row: ArrayView<'_, T>,
) -> Values<'_, T, T, impl Fn(usize, T, T) -> T + Sync> {
    Values {
        rows: (row.clone(), row),
        map: kernel!(|_: usize, element: T, _: T| element),
    }
}

/// `first` and the values combined, unless there is none of either.
#[track_caller]
pub(super) fn combine<A: Element, B: Element, T: Element>(
    values: &Values<'_, A, B, impl Fn(usize, A, B) -> T + Sync>,
    first: Option<T>,
    op: &Kernel<impl Fn(T, T) -> T + Sync>,
) -> Result<Option<T>> {
    let Values { rows: (a, b), map } = values;
    if a.is_empty() {
        return Ok(first);
    }
    for_caller(|| {
        let place = Place::of(&kernel!(|i: usize| (map)(i, a[i], b[i])))?;
        let mut totals = block_totals(&place, values, first, op)?;
        // One more launch would take longer than the host needs for a few totals.
        let host = Place::on(Accelerator::host().default_view());
        while totals.len() > 1 {
            let is_small = totals.len() <= LONG_RUN * 4 && !captures_data(op);
            let fewer = block_totals(
                if is_small { &host } else { &place },
                &elements(totals.view()),
                first,
                op,
            )?;
            totals = fewer;
        }
        Ok(totals.to_vec()?.pop())
    })
}

fn captures_data(capture: &impl Capture) -> bool {
    let mut bindings = Bindings::default();
    capture.bind(&mut bindings);
    !bindings.buffers().is_empty()
}

/// The total of each block of values. If there is only one, it starts with `first`.
pub(super) fn block_totals<A: Element, B: Element, T: Element>(
    place: &Place,
    Values { rows: (a, b), map }: &Values<'_, A, B, impl Fn(usize, A, B) -> T + Sync>,
    first: Option<T>,
    op: &Kernel<impl Fn(T, T) -> T + Sync>,
) -> Result<Array<T>> {
    let len = a.len();
    let blocks = Blocks::of::<T>(place);
    let mut totals = place.scratch(len.div_ceil(blocks.map_or(LONG_RUN, Blocks::len)))?;
    let first = first.filter(|_| totals.len() == 1);
    let Some(blocks) = blocks else {
        let filler = amp_core::element::zero::<T>();
        parallel_for_each!(&place.view, totals.len(), |i| {
            let op = |x: T, y: T| (op)(x, y);
            let start = i * LONG_RUN;
            let value = |k: usize| (map)(start + k, a[start + k], b[start + k]);
            let total = long_tree(len - start, filler, value, op);
            totals[i] = first.map_or(total, |first| op(first, total));
        })?;
        return Ok(totals);
    };
    parallel_for_each!(&place.view, blocks.tiles(len), |t| {
        let op = |x: T, y: T| (op)(x, y);
        let block = blocks.load(t, t.tile_origin[0] * blocks.run, len, |i: usize| {
            (map)(i, a[i], b[i])
        });
        let own_len = len.saturating_sub(t.global[0] * blocks.run);
        let own = (own_len > 0)
            .then(|| blocks.fold(own_len, |k: usize| block[blocks.own_run(t) + k], op));
        let total = tile_reduce(t, own, |x: Option<T>, y: Option<T>| join(x, y, op));
        // There is always a total. With no test of that, `totals` is seen to need no zeros.
        if t.local[0] == 0 {
            totals[t.tile] = join(first, total, op).unwrap_or(block[0]);
        }
    })?;
    Ok(totals)
}

/// A domain whose items have an order: any but a tiled one.
pub trait Sequence {
    /// What a function over it receives.
    type Item: Element;

    /// How many items it has, unless that overflows.
    #[doc(hidden)]
    fn checked_len(&self) -> Option<usize>;

    /// The item at each position.
    #[doc(hidden)]
    fn items(self) -> Kernel<'static, impl Fn(usize) -> Self::Item + Sync>;
}

macro_rules! sequences {
    ($([$($generics:tt)*] $Domain:ty => $Item:ty, |$this:ident| $len:expr, $kept:ident = $value:expr, |$i:ident| $item:expr;)*) => {$(
        impl<$($generics)*> Sequence for $Domain {
            type Item = $Item;

            fn checked_len(&self) -> Option<usize> {
                let $this = self;
                $len
            }

            fn items(self) -> Kernel<'static, impl Fn(usize) -> $Item + Sync> {
                let $this = self;
                let $kept = $value;
                kernel!(move |$i: usize| $item)
            }
        }
    )*};
}

sequences! {
    [] usize => usize, |len| Some(*len), _len = len, |i| i;
    [] Range<usize> => usize, |range| Some(range.len()), start = range.start, |i| start + i;
    [] RangeInclusive<usize> => usize, |range| range.size_hint().1, start = *range.start(), |i| start + i;
    [const N: usize] [usize; N] => [usize; N], |array| checked_product(array), lens = array, |i| coordinates(i, lens);
    [const N: usize] Extent<N> => Index<N>, |extent| checked_product(&extent.to_array()),
        lens = extent.to_array(), |i| Index::new(coordinates(i, lens));
}

#[restrict]
#[inline]
fn coordinates<const N: usize>(mut position: usize, lens: [usize; N]) -> [usize; N] {
    let mut coordinates = [0; N];
    for k in 1..N {
        (coordinates[N - k], position) = (position % lens[N - k], position / lens[N - k]);
    }
    coordinates[0] = position;
    coordinates
}
