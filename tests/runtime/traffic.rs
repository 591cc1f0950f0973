//! Only the bytes that are needed move.

use amp::Result;
use amp::prelude::*;

use crate::ramp;

crate::cases![
    slices_move_only_the_way_that_they_are_used,
    slices_move_only_where_they_are_touched,
    bools_are_read_in_place_but_never_written_there,
    an_ndarray_with_gaps_moves_only_where_it_is_touched,
    views_stay_on_the_device,
    a_host_write_sends_a_view_again,
    a_section_moves_only_its_rows,
    a_narrow_section_moves_only_itself,
    discarding_a_section_spares_only_itself,
    copies_on_the_device_cross_no_bus,
    synchronizing_moves_data_once,
    a_large_view_is_gathered_from_its_parts_on_the_device,
    an_overwritten_section_is_not_uploaded,
    discarded_data_does_not_move,
    overwritten_arrays_are_not_zeroed,
    large_views_are_not_copied_to_a_cpu,
];

/// The `u32`s uploaded and downloaded so far.
fn moved(on: &AcceleratorView) -> [u64; 2] {
    [on.traffic().uploaded / 4, on.traffic().downloaded / 4]
}

fn unless_shared(on: &AcceleratorView, elements: [u64; 2]) -> [u64; 2] {
    if on.accelerator().supports_cpu_shared_memory() {
        [0, 0]
    } else {
        elements
    }
}

fn slices_move_only_the_way_that_they_are_used(on: &AcceleratorView) -> Result<()> {
    let (x, mut y) = (ramp(100), vec![0; 100]);
    parallel_for_each!(on, 100, |i| y[i] = x[i])?;
    assert_eq!(moved(on), unless_shared(on, [100, 100]));
    parallel_for_each!(on, 100, |i| y[i] |= x[i])?;
    assert_eq!(moved(on), unless_shared(on, [300, 200]));
    assert_eq!(y, x);
    Ok(())
}

fn slices_move_only_where_they_are_touched(on: &AcceleratorView) -> Result<()> {
    let (x, mut y) = (ramp(100), vec![7; 100]);
    parallel_for_each!(on, 20..30, |i| y[i] = x[i - 1] ^ x[i + 1])?;
    assert_eq!(moved(on), unless_shared(on, [12, 10]));
    assert_eq!([y[19], y[20], y[29], y[30]], [7, 19 ^ 21, 28 ^ 30, 7]);
    Ok(())
}

fn bools_are_read_in_place_but_never_written_there(on: &AcceleratorView) -> Result<()> {
    let (x, mut y) = (vec![(true, 5_u16); 100], vec![(false, 0); 100]);
    parallel_for_each!(on, 100, |i| y[i] = x[i])?;
    assert_eq!(moved(on), [unless_shared(on, [100, 0])[0], 100]);
    assert_eq!(y, x);
    Ok(())
}

fn an_ndarray_with_gaps_moves_only_where_it_is_touched(on: &AcceleratorView) -> Result<()> {
    let mut all = ndarray::Array1::from(ramp(100));
    let (x, mut y) = all.multi_slice_mut((ndarray::s![..;2], ndarray::s![..;-2]));
    parallel_for_each!(on, 10..13, |i| y[[i]] = x[[i]])?;
    assert_eq!(moved(on), [3, 3]);
    assert_eq!(
        all.as_slice().unwrap()[73..82],
        [73, 74, 24, 76, 22, 78, 20, 80, 81]
    );
    Ok(())
}

fn views_stay_on_the_device(on: &AcceleratorView) -> Result<()> {
    let (x, mut y) = (ramp(100), vec![0_u32; 100]);
    let (x, mut y) = (ArrayView::new(100, &x)?, ArrayViewMut::new(100, &mut y)?);
    for _ in 0..3 {
        parallel_for_each!(on, 100, |i| y[i] += x[i])?;
    }
    assert_eq!((x[5], moved(on)), (5, [200, 0]));
    assert_eq!((y[5], y[6], moved(on)), (15, 18, [200, 100]));
    y.synchronize()?;
    parallel_for_each!(on, 100, |i| y[i] += x[i])?;
    drop(y);
    assert_eq!(moved(on), [200, 200]);
    Ok(())
}

fn a_host_write_sends_a_view_again(on: &AcceleratorView) -> Result<()> {
    let (mut data, mut copy) = (ramp(10), Array::<u32>::zeros_on(on, 10)?);
    let mut view = ArrayViewMut::new(10, &mut data)?;
    for round in 1..4 {
        view[0] = round;
        parallel_for_each!(10, |i| copy[i] = view[i])?;
        assert_eq!((copy[0], moved(on)[0]), (round, 10 * u64::from(round)));
    }
    Ok(())
}

fn a_section_moves_only_its_rows(on: &AcceleratorView) -> Result<()> {
    let mut data = ramp(100);
    let mut grid = ArrayViewMut::new([10, 10], &mut data)?;
    let mut rows = grid.section_mut([2, 0], [3, 10])?;
    parallel_for_each!(on, rows.extent(), |i| rows[i] += 1)?;
    drop(rows);
    drop(grid);
    assert_eq!(moved(on), [30, 30]);
    assert_eq!([data[19], data[20], data[49], data[50]], [19, 21, 50, 50]);
    Ok(())
}

fn discarded_data_does_not_move(on: &AcceleratorView) -> Result<()> {
    let mut data = ramp(100);
    let mut view = ArrayViewMut::new(100, &mut data)?;
    view.discard_data();
    parallel_for_each!(on, 100, |i| view[i] |= 1)?;
    view.discard_data();
    drop(view);
    assert_eq!((moved(on), data), ([0, 0], ramp(100)));
    Ok(())
}

fn overwritten_arrays_are_not_zeroed(on: &AcceleratorView) -> Result<()> {
    let (mut a, mut b) = (
        Array::<u32>::zeros_on(on, 100)?,
        Array::<u32>::zeros_on(on, 100)?,
    );
    assert_eq!(a.to_vec()?, [0; 100]);
    parallel_for_each!(100, |i| a[i] = 1)?;
    assert_eq!(on.traffic().zeroed, 0);
    parallel_for_each!(100, |i| b[i] += a[i])?;
    assert_eq!((on.traffic().zeroed, moved(on)), (400, [0, 0]));
    Ok(())
}

fn large_views_are_not_copied_to_a_cpu(on: &AcceleratorView) -> Result<()> {
    let mut data = ramp(1 << 16);
    let mut view = ArrayViewMut::new(1 << 16, &mut data)?;
    parallel_for_each!(on, view.extent(), |i| view[i] ^= 1)?;
    assert_eq!(view[1000], 1001);
    let is_cpu = on.accelerator().kind() == amp::AcceleratorKind::Cpu;
    assert_eq!(moved(on), if is_cpu { [0, 0] } else { [1 << 16; 2] });
    Ok(())
}

fn a_narrow_section_moves_only_itself(on: &AcceleratorView) -> Result<()> {
    let mut data = ramp(1000);
    let mut cube = ArrayViewMut::new([10; 3], &mut data)?;
    let mut part = cube.section_mut([1, 2, 3], [2, 3, 4])?;
    for _ in 0..2 {
        parallel_for_each!(on, part.extent(), |i| part[i] += 1)?;
    }
    assert_eq!((part[[0, 0, 0]], moved(on)), (125, [24, 24]));
    drop(part);
    parallel_for_each!(on, cube.extent(), |i| cube[i] += 1)?;
    assert_eq!(
        (cube.section([0, 0, 9], [10, 10, 1])?[[0, 1, 0]], moved(on)),
        (20, [1000, 124])
    );
    drop(cube);
    assert_eq!(
        (moved(on), [data[122], data[123], data[127]]),
        ([1000, 1024], [123, 126, 128])
    );
    Ok(())
}

fn discarding_a_section_spares_only_itself(on: &AcceleratorView) -> Result<()> {
    let mut data = ramp(12);
    let mut grid = ArrayViewMut::new([3, 4], &mut data)?;
    grid.section_mut([0, 0], [3, 1])?.discard_data();
    parallel_for_each!(on, grid.extent(), |i| grid[i] |= 16)?;
    grid.section_mut([0, 0], [3, 2])?.discard_data();
    drop(grid);
    assert_eq!(
        (moved(on), data),
        ([9, 6], vec![0, 1, 18, 19, 4, 5, 22, 23, 8, 9, 26, 27])
    );
    Ok(())
}

fn copies_on_the_device_cross_no_bus(on: &AcceleratorView) -> Result<()> {
    let (mut old, mut new) = (ramp(100), vec![0; 100]);
    let (mut old, mut new) = (
        ArrayViewMut::new(100, &mut old)?,
        ArrayViewMut::new(100, &mut new)?,
    );
    for _ in 0..3 {
        parallel_for_each!(on, 100, |i| new[i] = old[i] + 1)?;
        amp::copy(&new, &mut old)?;
    }
    let array = Array::from_view_on(on, &old.view())?;
    assert_eq!((moved(on), on.traffic().copied), ([100, 0], 1600));
    assert_eq!(array[5], 8);
    Ok(())
}

fn synchronizing_moves_data_once(on: &AcceleratorView) -> Result<()> {
    let mut data = ramp(100);
    let mut view = ArrayViewMut::new(100, &mut data)?;
    view.section(0, 30)?.synchronize_to(on)?;
    assert_eq!(moved(on), [30, 0]);
    view.synchronize_to_async(on)?;
    assert_eq!(moved(on), [100, 0]);
    parallel_for_each!(on, 100, |i| view[i] += 1)?;
    view.section(60, 40)?.synchronize_async()?.wait()?;
    assert_eq!(moved(on), [100, 40]);
    view.synchronize_to(&Accelerator::host().default_view())?;
    drop(view);
    assert_eq!((moved(on), data[0], data[99]), ([100, 100], 1, 100));
    Ok(())
}

fn a_large_view_is_gathered_from_its_parts_on_the_device(on: &AcceleratorView) -> Result<()> {
    const LEN: usize = 2 << 20;
    let mut scratch = ArrayViewMut::<u32>::without_source(LEN)?;
    for mut half in scratch.chunks_mut(0, LEN / 2)? {
        parallel_for_each!(on, 10, |i| half[i] = 5)?;
    }
    parallel_for_each!(on, 2, |i| scratch[i * (LEN / 2)] += 1)?;
    assert_eq!((moved(on), on.traffic().copied), ([0, 0], 4 * 11));
    assert_eq!(scratch.section(LEN / 2 - 1, 3)?.to_vec()?, [0, 6, 5]);
    Ok(())
}

fn an_overwritten_section_is_not_uploaded(on: &AcceleratorView) -> Result<()> {
    let mut data = ramp(16);
    let mut grid = ArrayViewMut::new([4, 4], &mut data)?;
    let mut inner = grid.section_mut([1, 1], [2, 2])?;
    parallel_for_each!(on, inner.extent(), |i| inner[i] = 0)?;
    assert_eq!(moved(on), [0, 0]);
    drop(inner);
    let mut edge = grid.section_mut([2, 0], [2, 2])?;
    parallel_for_each!(on, [2, 1], |i| edge[i] = 0)?;
    drop(edge);
    drop(grid);
    assert_eq!(data, [0, 1, 2, 3, 4, 0, 0, 7, 0, 0, 0, 11, 0, 13, 14, 15]);
    Ok(())
}
