//! `ndarray`'s arrays as captures.

use amp::ErrorKind;
use amp::prelude::*;
use ndarray::{Array1, Array2, Array3, ArrayRef2, ArrayViewMut2, Axis, arr1, s};

use crate::harness::everywhere;

fn numbered(rows: usize, cols: usize) -> Array2<i32> {
    Array2::from_shape_fn((rows, cols), |(r, c)| (100 * r + c) as i32)
}

fn add_into(
    on: &AcceleratorView,
    from: &ArrayRef2<i32>,
    to: &mut ArrayRef2<i32>,
) -> amp::Result<()> {
    parallel_for_each!(on, to.raw_dim(), |[r, c]| to[[r, c]] +=
        2 * from[(r, c)] + to.ncols() as i32)
}

type Layout = fn(&mut Array2<i32>) -> ArrayViewMut2<'_, i32>;

/// Views of 4 by 3 elements inside 12 by 12, or inside its start.
const LAYOUTS: [Layout; 6] = [
    |all| ArrayViewMut2::from_shape((4, 3), all.as_slice_mut().unwrap()).unwrap(),
    |all| {
        ArrayViewMut2::from_shape((3, 4), all.as_slice_mut().unwrap())
            .unwrap()
            .reversed_axes()
    },
    |all| {
        ArrayViewMut2::from_shape((4, 3), all.as_slice_mut().unwrap())
            .unwrap()
            .slice_move(s![..;-1, ..])
    },
    |all| all.slice_mut(s![2..6, 5..8]),
    |all| all.slice_mut(s![..;3, ..;-4]),
    |all| all.slice_mut(s![1..4, ..;3]).reversed_axes(),
];

#[test]
fn any_layout_is_read_and_written() {
    everywhere(|view| {
        for (k, layout) in LAYOUTS.iter().enumerate() {
            let (mut source, mut target) = (numbered(12, 12), -numbered(12, 12));
            let mut expected = target.clone();
            let from = LAYOUTS[(k + 1) % LAYOUTS.len()](&mut source);
            layout(&mut expected).zip_mut_with(&from, |to, from| *to += 2 * from + 3);
            add_into(view, &from, &mut layout(&mut target))?;
            assert_eq!(target, expected, "layout {k}");
        }
        Ok(())
    });
}

#[test]
fn interleaved_views_are_written_in_one_launch() {
    everywhere(|view| {
        let (mut all, row) = (numbered(2, 4), arr1(&[7, 8]));
        let (mut left, mut right) = all.view_mut().split_at(Axis(1), 2);
        let rows = row.broadcast((2, 2)).unwrap();
        parallel_for_each!(view, Extent::new([2, 2]), |index| {
            left[index] = right[index];
            right[index] = rows[index];
        })?;
        assert_eq!(all, ndarray::arr2(&[[2, 3, 7, 8], [102, 103, 7, 8]]));
        Ok(())
    });
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
struct Cell(bool, u8);

#[restrict]
impl Cell {
    fn flip(&mut self) {
        self.0 = !self.0;
    }
}

#[restrict]
fn trace(square: &ArrayRef2<i32>) -> i32 {
    (0..square.nrows()).map(|k| square[[k, k]]).sum()
}

#[test]
fn owned_and_shared_arrays_with_helpers_methods_and_atomics() {
    everywhere(|view| {
        let (square, mut cells) = (numbered(3, 3), Array3::<Cell>::default((1, 2, 2)));
        let mut counts = Array1::<u32>::zeros(2).into_shared();
        let untouched = counts.clone();
        parallel_for_each!(view, 2, |i| {
            let (planes, rows, _) = cells.dim();
            cells[[0, i, 1]].flip();
            cells[(0, i, 0)].1 = (trace(&square) as usize + planes + rows + square.len()) as u8;
            let step = counts.dim() as u32;
            counts.atomic(1).fetch_add(step);
        })?;
        assert_eq!(
            cells.as_slice().unwrap()[2..],
            [Cell(false, 59), Cell(true, 0)]
        );
        assert_eq!(
            (counts.to_vec(), untouched.to_vec()),
            (vec![0, 4], vec![0, 0])
        );
        Ok(())
    });
}

#[test]
fn a_bad_subscript_is_an_error() {
    everywhere(|view| {
        let (all, mut sums) = (numbered(4, 4), [0; 3]);
        let corner = all.slice(s![..2, ..2]);
        let error = parallel_for_each!(view, 3, |i| sums[i] = corner[[0, i]]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OutOfBounds);
        assert_eq!(
            error.message(),
            "index out of bounds: the extent is [2, 2] but the index is [0, 2]"
        );
        Ok(())
    });
}

#[test]
fn conversions_go_both_ways() {
    everywhere(|view| {
        let mut table = numbered(3, 5);
        let turned = Array::from_ndarray_on(view, &table.t())?;
        assert_eq!(turned.to_ndarray()?, table.t());
        assert_eq!(
            ArrayView::from_ndarray(&table.t()).unwrap_err().kind(),
            ErrorKind::InvalidExtent
        );

        let mut cached = ArrayViewMut::from_ndarray(&mut table)?;
        parallel_for_each!(cached.extent(), |i| cached[i] += turned[[i[1], i[0]]])?;
        assert_eq!(
            cached.section([1, 1], [1, 2])?.to_ndarray()?,
            ndarray::arr2(&[[202, 204]])
        );
        drop(cached);
        assert_eq!(table, numbered(3, 5) * 2);
        Ok(())
    });
}
