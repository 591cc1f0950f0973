//! The device memory that each algorithm takes besides its arguments, as the profiler measures it.

use amp::algorithms::*;
use amp::copy;
use amp::prelude::*;
use amp::profile::Profiler;

use crate::Result;
use crate::measure::{full_size, header, random, size_name};

const COLUMNS: usize = 64;

/// Arrays of one length. `keys` is a shuffle of its own positions.
struct Arguments {
    keys: Array<u32>,
    other: Array<u32>,
    output: Array<u32>,
    line: Array<u32>,
}

type Case = fn(&mut Arguments) -> amp::Result<()>;

fn table(array: &Array<u32>) -> amp::Result<ArrayView<'_, u32, 2>> {
    array.view_as([array.len() / COLUMNS, COLUMNS])
}

const CASES: &[(&str, Case)] = &[
    ("fill", |a| fill(&mut a.output, 1)),
    ("transform", |a| {
        transform(&a.keys, &mut a.output, kernel!(|x: u32| !x))
    }),
    ("gather", |a| gather(&a.other, &a.keys, &mut a.output)),
    ("scatter", |a| scatter(&a.other, &a.keys, &mut a.output)),
    ("transpose", |a| {
        let shape = [COLUMNS, a.keys.len() / COLUMNS];
        transpose(&table(&a.keys)?, &mut a.output.view_as_mut(shape)?)
    }),
    ("matrix_product", |a| {
        let (tall, square) = (table(&a.other)?, a.other.view_as([COLUMNS; 2])?);
        matrix_product(&tall, &square, &mut a.output.view_as_mut(tall.extent())?)
    }),
    ("histogram", |a| {
        histogram(
            &a.keys,
            &mut a.line,
            kernel!(|x: u32| Some(x as usize % COLUMNS)),
        )
    }),
    ("sum", |a| sum(&a.other).map(drop)),
    ("dot", |a| dot(&a.other, &a.other).map(drop)),
    ("max_position", |a| max_position(&a.keys).map(drop)),
    ("count", |a| {
        count(&a.keys, kernel!(|x: u32| x > 9)).map(drop)
    }),
    ("reduce_axis", |a| {
        reduce_axis(
            &table(&a.keys)?,
            0,
            &mut a.line,
            0,
            kernel!(|x: u32, y: u32| x ^ y),
        )
    }),
    ("inclusive_scan", |a| {
        inclusive_scan(&mut a.keys, kernel!(|x: u32, y: u32| x ^ y))
    }),
    ("sort", |a| sort(&mut a.keys)),
    ("sort_pairs, whose input is two arrays", |a| {
        sort_pairs(&mut a.keys, &mut a.other)
    }),
    ("sort_by", |a| {
        sort_by(&mut a.keys, kernel!(|x: u32, y: u32| x.cmp(&y)))
    }),
    ("copy_if", |a| {
        copy_if(&a.keys, &mut a.output, kernel!(|x: u32| x > 9)).map(drop)
    }),
    ("partition", |a| {
        partition(&mut a.keys, kernel!(|x: u32| x > 9)).map(drop)
    }),
    ("unique", |a| unique(&mut a.keys).map(drop)),
];

/// The most that each case has at once, as a share of one array.
fn shares(view: &AcceleratorView, len: usize) -> Result<Vec<f64>> {
    let on = |values: &[u32]| Array::from_slice_on(view, values.len(), values);
    let (bits, mut shuffled) = (
        random(len, 1, |rng| rng.u32(..2)),
        on(&Vec::from_iter(0..len as u32))?,
    );
    sort_pairs(&mut on(&random(len, 2, |rng| rng.u32(..)))?, &mut shuffled)?;
    let mut arguments = Arguments {
        keys: on(&bits)?,
        other: on(&bits)?,
        output: on(&bits)?,
        line: on(&[0; COLUMNS])?,
    };
    let measure = |(_, case): &(&str, Case)| {
        copy(&shuffled, &mut arguments.keys).and(view.wait())?;
        let profiler = Profiler::start();
        case(&mut arguments).and(view.wait())?;
        Ok(profiler.finish().peak_memory() as f64 / size_of_val(&bits[..]) as f64)
    };
    CASES.iter().map(measure).collect()
}

pub fn run(device: Accelerator) -> Result {
    // Allocations are rounded up, and most at the last size.
    let sizes = [1 << 16, 1 << 22, full_size(device), (1 << 22) + COLUMNS];
    let mut columns = Vec::new();
    for len in sizes {
        columns.push(shares(&device.default_view(), len)?);
    }
    let names = sizes.map(size_name);
    header(&Vec::from_iter(
        ["Arrays' worth"]
            .into_iter()
            .chain(names.iter().map(String::as_str)),
    ));
    for (k, (name, _)) in CASES.iter().enumerate() {
        let cells = Vec::from_iter(columns.iter().map(|shares| format!("{:.4}", shares[k])));
        println!("| {name} | {} |", cells.join(" | "));
    }
    Ok(())
}
