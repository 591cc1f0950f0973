//! One loop through each kind of capture, and the ways in and out of a container.

use amp::graphics::Texture;
use amp::prelude::*;
use amp::{copy, copy_async};
use ndarray::{Array2, ArrayView2, Zip, s};
use num_complex::Complex32;
use rayon::prelude::*;

use super::{Case, Data, Moves, Times, array, same, shared, shared_rows};
use crate::Result;

const RESIDENT: Moves = Moves::within(2.0);
const ROUND_TRIP: Moves = Moves::across(1.0, 1.0).and_within(2.0);
const UP: Moves = Moves::across(1.0, 0.0);
const DOWN: Moves = Moves::across(0.0, 1.0);
const STILL: Moves = Moves::within(0.0);

#[restrict]
#[inline]
fn curve(x: f32) -> f32 {
    x * (1.5 - x)
}

fn plain_curve(x: &[f32], y: &mut [f32]) {
    shared(y).zip(x).for_each(|(y, &x)| *y = curve(x));
}

/// Each row of `y` but its first and last, with its number.
fn inner_rows(y: &mut [f32], columns: usize, each: impl Fn(usize, &mut [f32]) + Sync) {
    let end = y.len() - columns;
    let rows = y[columns..end].par_chunks_mut(columns).enumerate();
    shared_rows(rows, columns).for_each(|(r, row)| each(r + 1, row));
}

#[derive(Clone, Copy, Default, PartialEq, Element)]
struct Cell {
    heat: f32,
    is_lit: bool,
}

#[restrict]
impl Cell {
    #[inline]
    fn next(self) -> Self {
        Self {
            heat: curve(self.heat),
            is_lit: !self.is_lit && self.heat > 0.5,
        }
    }
}

fn table(data: &Data) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape(data.shape, &data.floats).expect("the shape is the data's")
}

fn over_ndarray(data: &Data, x: ArrayView2<'_, f32>) -> Result<Times> {
    let [mut y, mut expected] = [(); 2].map(|()| Array2::<f32>::zeros(x.raw_dim()));
    let times = data.time(
        || parallel_for_each!(y.raw_dim(), |at| y[at] = curve(x[at])),
        || {
            Zip::from(&mut expected)
                .and(x)
                .for_each(|y, &x| *y = curve(x))
        },
    )?;
    same(&[y == expected], &[true]).map(|()| times)
}

pub(super) const CASES: &[Case] = &[
    ("Vecs", ROUND_TRIP, |data| {
        let (x, [mut y, mut expected]) = (&data.floats, [(); 2].map(|()| vec![0.0; data.len()]));
        let times = data.time(
            || parallel_for_each!(y.len(), |i| y[i] = curve(x[i])),
            || plain_curve(x, &mut expected),
        )?;
        same(&y, &expected).map(|()| times)
    }),
    (
        "Vecs of structs with a bool",
        Moves::across(2.0, 2.0),
        |data| {
            let cell = |&heat| Cell {
                heat,
                is_lit: heat < 0.7,
            };
            let x = Vec::from_iter(data.floats.iter().map(cell));
            let [mut y, mut expected] = [(); 2].map(|()| x.clone());
            let times = data.time(
                || parallel_for_each!(y.len(), |i| y[i] = x[i].next()),
                || {
                    shared(&mut expected)
                        .zip(&x)
                        .for_each(|(y, x)| *y = x.next())
                },
            )?;
            same(&y, &expected).map(|()| times)
        },
    ),
    ("views", RESIDENT, |data| {
        let [mut found, mut expected] = [(); 2].map(|()| vec![0.0; data.len()]);
        let x = ArrayView::new(data.shape, &data.floats)?;
        let mut y = ArrayViewMut::new(data.shape, &mut found)?;
        let times = data.time(
            || parallel_for_each!(y.extent(), |at| y[at] = curve(x[at])),
            || plain_curve(&data.floats, &mut expected),
        )?;
        same(y.as_slice()?, &expected).map(|()| times)
    }),
    ("sections", RESIDENT, |data| {
        let ([rows, columns], whole) = (data.shape, Array::from_slice(data.shape, &data.floats)?);
        let inner = [rows - 2, columns - 2];
        data.time_output(
            data.len(),
            |y| {
                let mut y = y.view_as_mut(data.shape)?;
                let (x, mut y) = (whole.section([1, 1], inner)?, y.section_mut([1, 1], inner)?);
                parallel_for_each!(inner, |at| y[at] = curve(x[at]))
            },
            |y| {
                inner_rows(y, columns, |r, y| {
                    let pairs = y[1..columns - 1]
                        .iter_mut()
                        .zip(&data.floats[r * columns + 1..]);
                    pairs.for_each(|(y, &x)| *y = curve(x));
                });
            },
        )
    }),
    ("Arrays", RESIDENT, |data| {
        let x = array(&data.floats)?;
        data.time_output(
            data.len(),
            |y| parallel_for_each!(y.extent(), |at| y[at] = curve(x[at])),
            |y| plain_curve(&data.floats, y),
        )
    }),
    ("Arrays of complex numbers", Moves::within(4.0), |data| {
        let numbers = Vec::from_iter(data.floats.iter().map(|&x| Complex32::new(x, 0.3 - x)));
        let x = array(&numbers)?;
        data.time_output(
            data.len(),
            |y| parallel_for_each!(y.extent(), |at| y[at] = x[at] * x[at] + 1.0),
            |y| shared(y).zip(&numbers).for_each(|(y, x)| *y = x * x + 1.0),
        )
    }),
    ("a stencil", RESIDENT, |data| {
        let ([rows, columns], x) = (data.shape, Array::from_slice(data.shape, &data.floats)?);
        data.time_output(
            data.len(),
            |y| {
                let mut y = y.view_as_mut(data.shape)?;
                parallel_for_each!(data.shape, |[r, c]| {
                    if 0 < r && r < rows - 1 && 0 < c && c < columns - 1 {
                        y[[r, c]] = x[[r - 1, c]] + x[[r + 1, c]] - x[[r, c - 1]] - x[[r, c + 1]];
                    }
                })
            },
            |y| {
                inner_rows(y, columns, |r, y| {
                    let [above, own, below] =
                        [r - 1, r, r + 1].map(|r| &data.floats[r * columns..][..columns]);
                    for c in 1..columns - 1 {
                        y[c] = above[c] + below[c] - own[c - 1] - own[c + 1];
                    }
                });
            },
        )
    }),
    ("tiles", RESIDENT, |data| {
        const TILE: usize = 64;
        let (x, len) = (array(&data.floats)?, data.len() / TILE * TILE);
        data.time_output(
            len,
            |y| {
                parallel_for_each!(y.extent().tile([TILE]), |t| {
                    let mut held = t.tile_static::<f32, 1>([TILE]);
                    held[t.local] = x[t.global];
                    t.barrier.wait();
                    y[t.global] = held[TILE - 1 - t.local[0]];
                })
            },
            |y| {
                let tiles = y.par_chunks_mut(TILE).zip(data.floats.par_chunks(TILE));
                shared_rows(tiles, TILE).for_each(|(y, x)| {
                    y.iter_mut().zip(x.iter().rev()).for_each(|(y, x)| *y = *x);
                });
            },
        )
    }),
    ("texture, get", RESIDENT, |data| {
        let texture = Texture::from_slice(data.shape, &data.floats)?;
        data.time_output(
            data.len(),
            |y| {
                let (x, mut y) = (texture.view(), y.view_as_mut(data.shape)?);
                parallel_for_each!(y.extent(), |at| y[at] = curve(x.get(at)))
            },
            |y| plain_curve(&data.floats, y),
        )
    }),
    ("ndarray", ROUND_TRIP, |data| {
        over_ndarray(data, table(data))
    }),
    ("ndarray, transposed", ROUND_TRIP, |data| {
        over_ndarray(data, table(data).reversed_axes())
    }),
    ("ndarray, rows reversed", ROUND_TRIP, |data| {
        over_ndarray(data, table(data).slice_move(s![..;-1, ..]))
    }),
    ("from_ndarray, transposed", UP, |data| {
        let x = table(data).reversed_axes();
        let times = data.time(
            || Array::from_ndarray(&x),
            || x.as_standard_layout().into_owned(),
        )?;
        same(&[Array::from_ndarray(&x)?.to_ndarray()? == x], &[true]).map(|()| times)
    }),
    ("from_slice", UP, |data| {
        let times = data.time(|| array(&data.floats), || data.floats.clone())?;
        same(array(&data.floats)?.as_slice()?, &data.floats).map(|()| times)
    }),
    ("to_vec", DOWN, |data| {
        let x = array(&data.floats)?;
        data.time_value(|| x.to_vec(), || data.floats.clone())
    }),
    ("copy, from a slice", UP, |data| {
        let x = &data.floats;
        data.time_output(x.len(), |y| copy(x, y), |y| y.copy_from_slice(x))
    }),
    ("copy, from a slice with copy_async", UP, |data| {
        let x = &data.floats;
        data.time_output(
            x.len(),
            |y| copy_async(x, y)?.wait(),
            |y| y.copy_from_slice(x),
        )
    }),
    ("copy, between Arrays", RESIDENT, |data| {
        let (x, floats) = (array(&data.floats)?, &data.floats);
        data.time_output(x.len(), |y| copy(&x, y), |y| y.copy_from_slice(floats))
    }),
    ("copy, from a section", RESIDENT, |data| {
        let ([rows, columns], whole) = (data.shape, Array::from_slice(data.shape, &data.floats)?);
        let inner = [rows, columns - 1];
        data.time_output(
            rows * inner[1],
            |y| copy(&whole.section([0, 1], inner)?, &mut y.view_as_mut(inner)?),
            |y| {
                let rows = y.chunks_mut(inner[1]).zip(data.floats.chunks(columns));
                rows.for_each(|(y, x)| y.copy_from_slice(&x[1..]));
            },
        )
    }),
    ("indexing, to read", STILL, |data| {
        let ([rows, columns], x) = (data.shape, ArrayView::new(data.shape, &data.floats)?);
        let total = |row: &dyn Fn(usize) -> f32| (0..rows).map(row).sum::<f32>();
        data.time_value(
            || Ok(total(&|r| (0..columns).map(|c| x[[r, c]]).sum())),
            || total(&|r| (0..columns).map(|c| data.floats[r * columns + c]).sum()),
        )
    }),
    ("indexing, to write", STILL, |data| {
        let x = &data.floats;
        data.time_output(
            x.len(),
            |y| {
                (0..x.len()).for_each(|i| y[i] = curve(x[i]));
                Ok(())
            },
            |y| (0..x.len()).for_each(|i| y[i] = curve(x[i])),
        )
    }),
];
