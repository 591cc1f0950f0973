//! Elements that cannot simply be copied, in sizes that several threads share.

use std::fmt::Debug;

use amp::Result;
use amp::prelude::*;
use ndarray::{Array2, Array3, ArrayViewMut2, s};

crate::cases![
    structs_with_a_bool_go_both_ways,
    new_memory_holds_the_first_variant,
    plain_ndarrays_of_any_strides,
    converted_ndarrays_of_any_strides,
    an_ndarray_of_three_axes_is_copied,
    the_gaps_of_an_ndarray_are_left_alone,
];

/// The compiler puts its fields in another order.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Lamp {
    is_lit: bool,
    hours: u64,
    mark: char,
}

/// Elements of 16 bytes then need lanes, and their rows divide nothing.
fn shape(on: &AcceleratorView) -> (usize, usize) {
    match on.accelerator().is_debug() {
        true => (5, 7),
        false => (701, 757),
    }
}

fn structs_with_a_bool_go_both_ways(on: &AcceleratorView) -> Result<()> {
    let lamp = |k: usize| Lamp {
        is_lit: k.is_multiple_of(3),
        hours: k as u64,
        mark: ['a', 'é'][k % 2],
    };
    let len = shape(on).0 * shape(on).1;
    let (from, mut to) = (Vec::from_iter((0..len).map(lamp)), vec![lamp(1); len]);
    parallel_for_each!(on, 1..len, |i| {
        to[i].is_lit ^= from[i].is_lit;
        to[i].hours ^= from[i - 1].hours;
        to[i].mark = from[i].mark;
    })?;
    let expected = |k: usize| Lamp {
        hours: (k as u64 - 1) ^ 1,
        ..lamp(k)
    };
    assert!(to[0] == lamp(1) && (1..len).all(|k| to[k] == expected(k)));
    Ok(())
}

fn new_memory_holds_the_first_variant(on: &AcceleratorView) -> Result<()> {
    // On the host, a zero byte is `Some(false)`.
    let len = shape(on).0 * shape(on).1;
    assert!(Array::<Option<bool>>::zeros_on(on, len)?.as_slice()? == vec![None; len]);
    Ok(())
}

type Layout<T> = fn(&mut Array2<T>) -> ArrayViewMut2<'_, T>;

/// Copies between views of two tables, each with the layout that follows the other's.
fn ndarrays_of_any_strides<T: Element + PartialEq + Debug>(
    on: &AcceleratorView,
    make: fn(usize) -> T,
) -> Result<()> {
    let layouts: [Layout<T>; 3] = [
        |all| all.slice_mut(s![..;-1, 1..]),
        |all| all.slice_mut(s![.., 1..;-1]),
        |all| {
            let (rows, columns) = all.dim();
            let turned = all.view_mut().into_shape_with_order((columns, rows));
            turned
                .unwrap()
                .slice_move(s![1.., ..])
                .reversed_axes()
                .slice_move(s![..;-1, ..])
        },
    ];
    let (rows, columns) = shape(on);
    let mut source = Array2::from_shape_fn((rows, columns), |(r, c)| make(r * columns + c));
    for (k, layout) in layouts.iter().enumerate() {
        let from = layouts[(k + 1) % layouts.len()](&mut source);
        let [mut target, mut expected] =
            [(); 2].map(|()| Array2::from_elem((rows, columns), make(1)));
        let mut to = layout(&mut target);
        parallel_for_each!(on, to.raw_dim(), |at| to[at] = from[at])?;
        layout(&mut expected).assign(&from);
        assert!(target == expected, "layout {k}");
        assert!(
            Array::from_ndarray_on(on, &from)?.to_ndarray()? == from,
            "layout {k}"
        );
    }
    Ok(())
}

fn plain_ndarrays_of_any_strides(on: &AcceleratorView) -> Result<()> {
    ndarrays_of_any_strides(on, |k| k as u32)
}

fn converted_ndarrays_of_any_strides(on: &AcceleratorView) -> Result<()> {
    ndarrays_of_any_strides(on, |k| (k % 5 != 0).then_some(k))
}

fn an_ndarray_of_three_axes_is_copied(on: &AcceleratorView) -> Result<()> {
    let block = Array3::from_shape_fn((4, 140, 37), |(p, r, c)| (p > r % 5, (r * 37 + c) as u16));
    for axes in [[0, 1, 2], [0, 2, 1], [2, 1, 0], [1, 0, 2]] {
        let turned = block.slice(s![1.., .., ..;-1]).permuted_axes(axes);
        assert!(
            Array::from_ndarray_on(on, &turned)?.to_ndarray()? == turned,
            "{axes:?}"
        );
    }
    Ok(())
}

fn the_gaps_of_an_ndarray_are_left_alone(on: &AcceleratorView) -> Result<()> {
    let (rows, columns) = shape(on);
    let before = Array2::from_shape_fn((rows, columns), |(r, c)| (r > c, (r * columns + c) as u32));
    let mut table = before.clone();
    let (mut even, odd) = table.multi_slice_mut((s![.., ..;2], s![..;-1, 1..;2]));
    parallel_for_each!(on, [rows - 1, columns / 2], |[r, c]| even[[r + 1, c]] =
        odd[[r, c]])?;
    let expected = |(r, c): (usize, usize)| match r > 0 && c % 2 == 0 && c + 1 < columns {
        true => before[[rows - r, c + 1]],
        false => before[[r, c]],
    };
    assert!(table == Array2::from_shape_fn((rows, columns), expected));
    Ok(())
}
