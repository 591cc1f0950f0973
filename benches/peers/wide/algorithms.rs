//! Each algorithm, on `Array`s unless its name says otherwise.

use amp::algorithms::*;
use amp::copy;
use amp::prelude::*;
use amp::random::Random;
use rayon::prelude::*;

use super::{Case, Data, Moves, Times, array, shared, shared_rows};
use crate::Result;
use crate::algorithms::check_close;

const ONCE: Moves = Moves::within(1.0);
const TWICE: Moves = Moves::within(2.0);
const BINS: usize = 300;

/// Times two ways to change some elements in place. Both times include a copy of fresh ones.
fn in_place<T: Element + Default + PartialEq, A, B>(
    data: &Data,
    fresh: &[T],
    ours: impl Fn(&mut Array<T>) -> amp::Result<A>,
    peer: impl Fn(&mut Vec<T>) -> B,
) -> Result<Times> {
    let resident = array(fresh)?;
    data.time_output(
        fresh.len(),
        |y| copy(&resident, y).and_then(|()| ours(y)),
        |y| {
            fresh.clone_into(y);
            peer(y)
        },
    )
}

/// The peer adds in another order.
fn time_total(
    data: &Data,
    ours: impl Fn() -> amp::Result<f32>,
    term: impl Fn(f32) -> f32 + Sync,
) -> Result<Times> {
    let terms = || shared(&data.floats).map(|&x| term(x));
    let exact: f64 = terms().map(f64::from).sum();
    check_close("the total", ours()?, exact)?;
    data.time(ours, || terms().sum::<f32>())
}

fn small_keys(data: &Data) -> Vec<u32> {
    data.keys.iter().map(|key| key % 4).collect()
}

fn shuffled(len: usize) -> Vec<u32> {
    let mut positions = Vec::from_iter(0..len as u32);
    fastrand::Rng::with_seed(3).shuffle(&mut positions);
    positions
}

fn plain_histogram<T: Sync>(values: &[T], bin: impl Fn(&T) -> usize + Sync) -> Vec<u32> {
    let counted = shared(values).fold_with(vec![0; BINS], |mut counts, value| {
        counts[bin(value)] += 1;
        counts
    });
    counted.reduce_with(add_rows).unwrap_or_default()
}

fn add_rows(mut a: Vec<u32>, b: impl AsRef<[u32]>) -> Vec<u32> {
    let pairs = a.iter_mut().zip(b.as_ref());
    pairs.for_each(|(a, b)| *a = a.wrapping_add(*b));
    a
}

fn along_axis(data: &Data, axis: usize, peer: impl Fn() -> Vec<u32>) -> Result<Times> {
    let x = Array::from_slice(data.shape, &data.keys)?;
    let add = kernel!(|a: u32, b: u32| a.wrapping_add(b));
    data.time_output(
        data.shape[1 - axis],
        |y| reduce_axis(&x, axis, y, 0, add.clone()),
        |y| *y = peer(),
    )
}

fn rows_of<T: Sync>(values: &[T], len: usize) -> impl IndexedParallelIterator<Item = &[T]> {
    shared_rows(values.par_chunks(len), len)
}

fn sorted<K: amp::Number>(data: &Data, keys: &[K]) -> Result<Times> {
    let order = |a: &K, b: &K| a.partial_cmp(b).expect("there are no NaNs");
    in_place(data, keys, sort, |keys| keys.par_sort_unstable_by(order))
}

/// Small whole numbers make the order of the additions immaterial.
fn product(data: &Data, [rows, depth, columns]: [usize; 3]) -> Result<Times> {
    let matrix = |shape: [usize; 2], shift: u32| {
        let keys = data.keys.iter().cycle().take(shape[0] * shape[1]);
        Array::from_slice(
            shape,
            &Vec::from_iter(keys.map(|key| (key >> shift & 3) as f32)),
        )
    };
    let (a, b) = (matrix([rows, depth], 0)?, matrix([depth, columns], 2)?);
    let peers = [a.to_ndarray()?, b.to_ndarray()?];
    data.time_output(
        rows * columns,
        |y| matrix_product(&a, &b, &mut y.view_as_mut([rows, columns])?),
        |y| *y = peers[0].dot(&peers[1]).into_raw_vec_and_offset().0,
    )
}

pub(super) const CASES: &[Case] = &[
    ("fill", ONCE, |data| {
        data.time_output(
            data.len(),
            |y| fill(y, 2.5_f32),
            |y| shared(y).for_each(|y| *y = 2.5),
        )
    }),
    ("transform", TWICE, |data| {
        let x = array(&data.floats)?;
        data.time_output(
            data.len(),
            |y| transform(&x, y, kernel!(|x: f32| (x * 255.0) as i32)),
            |y| {
                shared(y)
                    .zip(&data.floats)
                    .for_each(|(y, x)| *y = (x * 255.0) as i32)
            },
        )
    }),
    ("gather", Moves::within(3.0), |data| {
        let order = shuffled(data.len());
        let (x, positions) = (array(&data.floats)?, array(&order)?);
        data.time_output(
            data.len(),
            |y| gather(&x, &positions, y),
            |y| {
                shared(y)
                    .zip(&order)
                    .for_each(|(y, &at)| *y = data.floats[at as usize])
            },
        )
    }),
    ("scatter", Moves::within(3.0), |data| {
        let order = shuffled(data.len());
        let (x, positions) = (array(&data.floats)?, array(&order)?);
        data.time_output(
            data.len(),
            |y| scatter(&x, &positions, y),
            |y| {
                order
                    .iter()
                    .zip(&data.floats)
                    .for_each(|(&at, &x)| y[at as usize] = x)
            },
        )
    }),
    ("transpose", TWICE, |data| {
        let ([rows, columns], x) = (data.shape, Array::from_slice(data.shape, &data.floats)?);
        data.time_output(
            data.len(),
            |y| transpose(&x, &mut y.view_as_mut([columns, rows])?),
            |y| {
                let lines = shared_rows(y.par_chunks_mut(rows), rows);
                lines.enumerate().for_each(|(c, y)| {
                    (0..rows).for_each(|r| y[r] = data.floats[r * columns + c]);
                });
            },
        )
    }),
    ("sum", ONCE, |data| {
        let x = array(&data.floats)?;
        time_total(data, || sum(&x), |x| x)
    }),
    (
        "sum, of a slice",
        Moves::across(1.0, 0.0).and_within(1.0),
        |data| time_total(data, || sum(&data.floats), |x| x),
    ),
    ("dot", ONCE, |data| {
        let x = array(&data.floats)?;
        time_total(data, || dot(&x, &x), |x| x * x)
    }),
    ("map_reduce", ONCE, |data| {
        let x = array(&data.floats)?;
        let (map, add) = (
            kernel!(|i: usize| x[i] * (1.0 - x[i])),
            kernel!(|a: f32, b: f32| a + b),
        );
        let total = || map_reduce(x.len(), 0.0, map.clone(), add.clone());
        time_total(data, total, |x| x * (1.0 - x))
    }),
    ("reduce", ONCE, |data| {
        let x = array(&data.keys)?;
        data.time_value(
            || reduce(&x, 0, kernel!(|a: u32, b: u32| a ^ b)),
            || shared(&data.keys).copied().reduce(|| 0, |a, b| a ^ b),
        )
    }),
    ("min", ONCE, |data| {
        let x = array(&data.floats)?;
        data.time_value(
            || min(&x),
            || shared(&data.floats).copied().reduce_with(f32::min),
        )
    }),
    ("max_position", ONCE, |data| {
        let x = array(&data.floats)?;
        let pairs = || shared(&data.floats).copied().enumerate();
        data.time_value(
            || max_position(&x),
            || pairs().reduce_with(|a, b| if b.1 > a.1 { b } else { a }),
        )
    }),
    ("count", ONCE, |data| {
        let x = array(&data.floats)?;
        data.time_value(
            || count(&x, kernel!(|x: f32| x > 0.3)),
            || shared(&data.floats).filter(|&&x| x > 0.3).count(),
        )
    }),
    ("all", ONCE, |data| {
        let x = array(&data.floats)?;
        data.time_value(
            || all(&x, kernel!(|x: f32| x < 1.0)),
            || shared(&data.floats).all(|&x| x < 1.0),
        )
    }),
    ("reduce_axis, down columns", ONCE, |data| {
        let columns = data.shape[1];
        along_axis(data, 0, || {
            let totals = rows_of(&data.keys, columns).fold_with(vec![0; columns], add_rows);
            totals.reduce_with(add_rows).unwrap_or_default()
        })
    }),
    ("reduce_axis, along rows", ONCE, |data| {
        let total = |row: &[u32]| row.iter().copied().fold(0, u32::wrapping_add);
        along_axis(data, 1, || {
            rows_of(&data.keys, data.shape[1]).map(total).collect()
        })
    }),
    ("inclusive_scan", Moves::within(4.0), |data| {
        in_place(
            data,
            &data.keys,
            |y| inclusive_scan(y, kernel!(|a: u32, b: u32| a.wrapping_add(b))),
            |y| {
                y.iter_mut().fold(0, |before, y| {
                    *y = y.wrapping_add(before);
                    *y
                })
            },
        )
    }),
    ("exclusive_scan", Moves::within(4.0), |data| {
        in_place(
            data,
            &data.floats,
            |y| exclusive_scan(y, 0.0, kernel!(|a: f32, b: f32| a.max(b))),
            |y| {
                y.iter_mut().fold(0.0_f32, |before, y| {
                    before.max(std::mem::replace(y, before))
                })
            },
        )
    }),
    ("sort, u32", Moves::within(10.0), |data| {
        sorted(data, &data.keys)
    }),
    ("sort, u8", ONCE, |data| {
        sorted(
            data,
            &Vec::from_iter(data.keys.iter().map(|&key| key as u8)),
        )
    }),
    ("sort, f64", Moves::within(36.0), |data| {
        sorted(
            data,
            &Vec::from_iter(data.keys.iter().map(|&key| f64::from(key).sin())),
        )
    }),
    ("sort_pairs", Moves::within(18.0), |data| {
        let (fresh, mut keys) = (array(&data.keys)?, array(&data.keys)?);
        let values = array(&data.floats)?;
        data.time_output(
            data.len(),
            |y| {
                copy(&fresh, &mut keys).and(copy(&values, y))?;
                sort_pairs(&mut keys, y)
            },
            |y| {
                let mut pairs =
                    Vec::from_iter(data.keys.iter().copied().zip(data.floats.iter().copied()));
                pairs.par_sort_by_key(|pair| pair.0);
                shared(y).zip(pairs).for_each(|(y, pair)| *y = pair.1);
            },
        )
    }),
    ("sort_by", Moves::within(10.0), |data| {
        in_place(
            data,
            &data.floats,
            |y| sort_by(y, kernel!(|a: f32, b: f32| b.total_cmp(&a))),
            |y| y.par_sort_by(|a, b| b.total_cmp(a)),
        )
    }),
    ("copy_if", Moves::within(1.7), |data| {
        let x = array(&data.floats)?;
        data.time_output(
            data.len(),
            |y| copy_if(&x, y, kernel!(|x: f32| x > 0.3)),
            |y| {
                y.clear();
                y.par_extend(shared(&data.floats).filter(|&&x| x > 0.3));
            },
        )
    }),
    ("partition", Moves::within(4.0), |data| {
        in_place(
            data,
            &data.floats,
            |y| partition(y, kernel!(|x: f32| x > 0.3)),
            |y| {
                let (first, rest): (Vec<f32>, Vec<f32>) = shared(&*y).partition(|&&x| x > 0.3);
                y.clear();
                y.extend(first.into_iter().chain(rest));
            },
        )
    }),
    ("unique", Moves::within(3.75), |data| {
        in_place(data, &small_keys(data), unique, Vec::dedup)
    }),
    ("histogram", ONCE, |data| {
        let x = array(&data.keys)?;
        data.time_output(
            BINS,
            |y| histogram(&x, y, kernel!(|key: u32| Some(key as usize % BINS))),
            |y| *y = plain_histogram(&data.keys, |&key| key as usize % BINS),
        )
    }),
    ("histogram_even", ONCE, |data| {
        let x = array(&data.floats)?;
        data.time_output(
            BINS,
            |y| histogram_even(&x, y, 0.0..=1.0),
            |y| *y = plain_histogram(&data.floats, |x| ((x * BINS as f32) as usize).min(BINS - 1)),
        )
    }),
    ("matrix_product, by 50 columns", ONCE, |data| {
        product(data, [data.shape[0], data.shape[1], 50])
    }),
    ("matrix_product, square", ONCE, |data| {
        let side = data.len().isqrt().min(1203);
        product(data, [side; 3])
    }),
    ("random", ONCE, |data| {
        let draw = |(i, y): (usize, &mut f32)| *y = Random::new(7, i as u64).uniform();
        data.time_output(
            data.len(),
            |y| parallel_for_each!(y.len(), |i| y[i] = Random::new(7, i as u64).uniform()),
            |y| shared(y).enumerate().for_each(draw),
        )
    }),
];
