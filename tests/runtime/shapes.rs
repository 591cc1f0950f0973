//! Splits, projections, other shapes and other element types.

use std::thread;

use amp::prelude::*;
use amp::{ErrorKind, Result};

use crate::{queues, ramp};

crate::cases![
    the_halves_of_a_split_are_written_in_one_launch,
    chunks_are_written_from_threads_on_every_accelerator,
    projections_drop_the_first_dimension,
    a_view_takes_another_shape,
    bytes_are_reinterpreted,
    a_reinterpreted_section_starts_anywhere,
    shapes_that_do_not_fit_are_errors,
    a_view_needs_no_source,
    slices_of_the_elements_are_current,
    high_ranks_work,
];

fn the_halves_of_a_split_are_written_in_one_launch(on: &AcceleratorView) -> Result<()> {
    let mut data = ramp(8);
    let mut grid = ArrayViewMut::new([2, 4], &mut data)?;
    let (mut left, mut right) = grid.split_at_mut(1, 2)?;
    parallel_for_each!(on, left.extent(), |i| {
        let kept = left[i];
        left[i] = right[i];
        right[i] = kept + 10;
    })?;
    drop((left, right));
    let (top, bottom) = grid.split_at(0, 2)?;
    assert_eq!((top.len(), bottom.extent()), (8, Extent::new([0, 4])));
    drop((top, bottom));
    drop(grid);
    assert_eq!(data, [2, 3, 10, 11, 6, 7, 14, 15]);
    Ok(())
}

fn chunks_are_written_from_threads_on_every_accelerator(on: &AcceleratorView) -> Result<()> {
    let mut queues = queues(on);
    queues.push(on.accelerator().create_view());
    // The larger is divided among buffers, and a CPU device works on its rows in place.
    for (shape, dimension) in [
        ([9, 11], 0),
        ([9, 11], 1),
        ([1100, 1000], 0),
        ([1100, 1000], 1),
    ] {
        let mut data = ramp(shape[0] * shape[1]);
        let mut grid = ArrayViewMut::new(shape, &mut data)?;
        let len = shape[dimension].div_ceil(queues.len());
        let work = |mut chunk: ArrayViewMut<u32, 2>, on: &AcceleratorView| {
            for _ in 0..4 {
                parallel_for_each!(
                    on,
                    [3, 2].map(|most| most.min(chunk.extent()[0]).min(chunk.extent()[1])),
                    |i| chunk[i] += 1
                )?;
                chunk[[0, 0]] += 10;
            }
            parallel_for_each!(on, [1, 1], |i| chunk[i] += 100)
        };
        let chunks = grid.chunks_mut(dimension, len)?;
        let extents: Vec<_> = chunks.iter().map(ArrayViewMut::extent).collect();
        thread::scope(|scope| {
            let started = chunks
                .into_iter()
                .zip(&queues)
                .map(|(chunk, on)| scope.spawn(move || work(chunk, on)));
            Vec::from_iter(started)
                .into_iter()
                .try_for_each(|thread| thread.join().unwrap())
        })?;
        drop(grid);
        let mut expected = ramp(data.len());
        for (number, extent) in extents.into_iter().enumerate() {
            let first = number * len * [shape[1], 1][dimension];
            let [rows, columns] = [3, 2].map(|most| most.min(extent[0]).min(extent[1]));
            (0..rows * columns)
                .for_each(|k| expected[first + k / columns * shape[1] + k % columns] += 4);
            expected[first] += 140;
        }
        assert!(data == expected, "{shape:?} in dimension {dimension}");
    }
    Ok(())
}

fn projections_drop_the_first_dimension(on: &AcceleratorView) -> Result<()> {
    let mut cube = Array::from_slice_on(on, [2, 3, 4], &ramp(24))?;
    assert_eq!(cube.project(1)?.project(2)?[3], 23);
    let mut inner = cube.section_mut([0, 1, 1], [2, 2, 2])?;
    let mut plane = inner.project_mut(1)?;
    parallel_for_each!(plane.extent(), |i| plane[i] += 100)?;
    drop(plane);
    drop(inner);
    assert_eq!(
        cube.project(1)?.to_vec()?,
        [12, 13, 14, 15, 16, 117, 118, 19, 20, 121, 122, 23]
    );
    Ok(())
}

fn a_view_takes_another_shape(on: &AcceleratorView) -> Result<()> {
    let mut line = Array::from_slice_on(on, 10, &ramp(10))?;
    let mut tail = line.section_mut(3, 7)?;
    let mut grid = tail.view_as_mut([2, 3])?;
    parallel_for_each!(grid.extent(), |i| grid[i] = 10 * i[0] as u32 + i[1] as u32)?;
    assert_eq!(grid.view_as([3, 2])?[[1, 1]], 10);
    drop(grid);
    drop(tail);
    assert_eq!(line.to_vec()?, [0, 1, 2, 0, 1, 2, 10, 11, 12, 9]);
    Ok(())
}

fn bytes_are_reinterpreted(on: &AcceleratorView) -> Result<()> {
    let mut floats = Array::from_slice_on(on, [2, 2], &[1.0_f32, -2.0, 3.0, -4.0])?;
    let mut bits = floats.reinterpret_as_mut::<u32>()?;
    parallel_for_each!(bits.extent(), |i| bits[i] ^= 1 << 31)?;
    drop(bits);
    parallel_for_each!(floats.extent(), |i| floats[i] *= 2.0)?;
    assert_eq!(
        floats.reinterpret_as::<[f32; 2]>()?.to_vec()?,
        [[-2.0, 4.0], [-6.0, 8.0]]
    );
    assert_eq!(
        floats.reinterpret_as::<u8>()?.section(4, 4)?.to_vec()?,
        4.0_f32.to_ne_bytes()
    );
    Ok(())
}

fn a_reinterpreted_section_starts_anywhere(on: &AcceleratorView) -> Result<()> {
    let mut line = Array::from_slice_on(on, 8, &ramp(8))?;
    parallel_for_each!(8, |i| line[i] += 10)?;
    let mut middle = line.section_mut(1, 6)?;
    let mut triples = middle.reinterpret_as_mut::<[u32; 3]>()?;
    parallel_for_each!(2, |i| triples[i] =
        [triples[i][2], triples[i][1], triples[i][0]])?;
    drop(triples);
    drop(middle);
    parallel_for_each!(8, |i| line[i] += 10)?;
    assert_eq!(line.to_vec()?, [20, 23, 22, 21, 26, 25, 24, 27]);
    Ok(())
}

fn shapes_that_do_not_fit_are_errors(on: &AcceleratorView) -> Result<()> {
    let bytes = Array::<u8, 2>::zeros_on(on, [4, 6])?;
    let (narrow, flat) = (bytes.section([0, 0], [2, 4])?, bytes.view_as(24)?);
    let outside = [
        (bytes.project(4).map(drop), "the index is 4"),
        (bytes.project(-1).map(drop), "the index is -1"),
        (bytes.split_at(1, 7).map(drop), "at 7 in dimension 1"),
        (bytes.split_at(2, 0).map(drop), "in dimension 2"),
    ];
    let invalid = [
        (bytes.chunks(0, 0).map(drop), "no chunks"),
        (bytes.view_as([5, 5]).map(drop), "more elements than the 24"),
        (bytes.view_as([usize::MAX, 2]).map(drop), "more elements"),
        (narrow.view_as(8).map(drop), "gaps"),
        (narrow.as_slice().map(drop), "gaps"),
        (narrow.reinterpret_as::<u32>().map(drop), "gaps"),
        (bytes.reinterpret_as::<[u8; 5]>().map(drop), "whole number"),
        (bytes.reinterpret_as::<bool>().map(drop), "`bool`"),
        (bytes.reinterpret_as::<(u8, u16)>().map(drop), "padding"),
        (bytes.reinterpret_as::<()>().map(drop), "empty"),
        (
            flat.section(2, 8)?.reinterpret_as::<u32>().map(drop),
            "multiple of 4",
        ),
    ];
    for (cases, kind) in [
        (&outside[..], ErrorKind::OutOfBounds),
        (&invalid, ErrorKind::InvalidExtent),
    ] {
        for (outcome, words) in cases {
            let error = outcome.clone().unwrap_err();
            assert!(
                error.kind() == kind && error.message().contains(words),
                "{error}"
            );
            assert_eq!(error.location().map(|at| &*at.file), Some(file!()));
        }
    }
    Ok(())
}

fn a_view_needs_no_source(on: &AcceleratorView) -> Result<()> {
    let mut scratch = ArrayViewMut::<u32>::without_source(4)?;
    assert_eq!(scratch.source_accelerator_view(), None);
    parallel_for_each!(on, 3, |i| scratch[i] += i as u32)?;
    scratch.synchronize_async()?.wait()?;
    scratch.synchronize()?;
    assert_eq!(on.traffic().uploaded + on.traffic().downloaded, 0);
    assert_eq!((scratch[2], scratch.to_vec()?), (2, vec![0, 1, 2, 0]));

    let array = Array::<u8>::zeros_on(on, 1)?;
    assert_eq!(array.view().source_accelerator_view().as_ref(), Some(on));
    let host = Accelerator::host().default_view();
    assert_eq!(
        ArrayView::new(1, &[0])?.source_accelerator_view(),
        Some(host)
    );
    Ok(())
}

fn slices_of_the_elements_are_current(on: &AcceleratorView) -> Result<()> {
    let mut grid = Array::<u32, 2>::zeros_on(on, [2, 2])?;
    for round in 1..3 {
        grid.project_mut(1)?.as_mut_slice()?.fill(round);
        parallel_for_each!(grid.extent(), |i| grid[i] += 10)?;
        assert_eq!(
            grid.as_slice()?,
            [10 * round, 10 * round, 10 + round, 10 + round]
        );
    }
    Ok(())
}

fn high_ranks_work(on: &AcceleratorView) -> Result<()> {
    let mut array = Array::from_slice_on(on, [2; 7], &ramp(128))?;
    let mut odd = array.section_mut([0, 0, 1, 0, 0, 0, 1], [2, 2, 1, 2, 2, 2, 1])?;
    parallel_for_each!(odd.extent(), |i| odd[i] = 0)?;
    assert_eq!(odd.project(1)?.to_vec()?, [0; 16]);
    drop(odd);
    let expected = (0..128).map(|k| if k & 0b1_0001 == 0b1_0001 { 0 } else { k });
    assert_eq!(array.to_vec()?, Vec::from_iter(expected));
    Ok(())
}
