//! Views of slices and of arrays.

use amp::prelude::*;
use amp::{ErrorKind, Result};

use crate::ramp;

crate::cases![
    dropping_writes_back,
    forgetting_leaves_the_slice_alone_from_then_on,
    a_forgotten_section_does_not_stop_the_write_back,
    a_section_changes_only_its_rectangle,
    sections_nest,
    discarding_a_section_keeps_its_neighbours,
    sections_outside_are_errors,
    a_view_of_an_array_writes_to_it_from_anywhere,
    large_misaligned_views_and_slices_work,
];

fn dropping_writes_back(on: &AcceleratorView) -> Result<()> {
    let mut data = ramp(5);
    let mut view = ArrayViewMut::new(5, &mut data)?;
    parallel_for_each!(on, view.extent(), |i| view[i] = view[i].wrapping_mul(2))?;
    drop(view);
    assert_eq!(data, [0, 2, 4, 6, 8]);
    Ok(())
}

fn forgetting_leaves_the_slice_alone_from_then_on(on: &AcceleratorView) -> Result<()> {
    // The larger is used in place by a CPU device.
    for len in [10, 70_000] {
        let mut data = vec![1_u32; len];
        let mut view = ArrayViewMut::new(len, &mut data)?;
        parallel_for_each!(on, view.extent(), |i| view[i] = 2)?;
        std::mem::forget(view);
        data.fill(3);
        on.wait()?;
        assert!(data.iter().all(|&value| value == 3));
    }
    Ok(())
}

fn a_forgotten_section_does_not_stop_the_write_back(on: &AcceleratorView) -> Result<()> {
    let mut data = [0; 4];
    let mut view = ArrayViewMut::new(4, &mut data)?;
    let mut middle = view.section_mut(1, 2)?;
    parallel_for_each!(on, middle.extent(), |i| middle[i] = 1)?;
    std::mem::forget(middle);
    drop(view);
    assert_eq!(data, [0, 1, 1, 0]);
    Ok(())
}

fn a_section_changes_only_its_rectangle(on: &AcceleratorView) -> Result<()> {
    let mut data = ramp(12);
    let mut grid = ArrayViewMut::new([3, 4], &mut data)?;
    let mut corner = grid.section_mut([1, 1], [2, 2])?;
    parallel_for_each!(on, corner.extent(), |i| corner[i] =
        90 + (2 * i[0] + i[1]) as u32)?;
    assert_eq!(corner.to_vec()?, [90, 91, 92, 93]);
    drop(corner);
    grid.section_mut([0, 3], [3, 1])?
        .copy_from_slice(&[70, 71, 72])?;
    drop(grid);
    assert_eq!(data, [0, 1, 2, 70, 4, 90, 91, 71, 8, 92, 93, 72]);
    Ok(())
}

fn sections_nest(on: &AcceleratorView) -> Result<()> {
    let array = Array::from_slice_on(on, [3, 4, 5], &ramp(60))?;
    let inner = array
        .section([1, 1, 1], [2, 3, 4])?
        .section([0, 1, 2], [2, 1, 2])?;
    let mut copy = vec![0; 4];
    parallel_for_each!([2, 2], |[a, b]| copy[2 * a + b] = inner[[a, 0, b]])?;
    assert_eq!(
        (copy, inner.to_vec()?),
        (vec![33, 34, 53, 54], vec![33, 34, 53, 54])
    );
    let error = parallel_for_each!(1, |i| _ = inner[[i, 1, 0]] + 1).unwrap_err();
    assert_eq!(
        error.message(),
        "index out of bounds: the extent is [2, 1, 2] but the index is [0, 1, 0]"
    );
    Ok(())
}

fn discarding_a_section_keeps_its_neighbours(on: &AcceleratorView) -> Result<()> {
    let mut grid = Array::from_slice_on(on, [3, 2], &ramp(6))?;
    let mut left = grid.section_mut([0, 0], [3, 1])?;
    left.discard_data();
    parallel_for_each!(left.extent(), |i| left[i] = 9)?;
    drop(left);
    assert_eq!(grid.to_vec()?, [9, 1, 9, 3, 9, 5]);
    Ok(())
}

fn sections_outside_are_errors(on: &AcceleratorView) -> Result<()> {
    let array = Array::<u8, 2>::zeros_on(on, [3, 4])?;
    for (origin, extent) in [
        ([0, 1], [3, 4]),
        ([4, 0], [0, 0]),
        ([-1, 0], [1, 1]),
        ([1, 0], [usize::MAX, 1]),
    ] {
        assert_eq!(
            array.section(origin, extent).unwrap_err().kind(),
            ErrorKind::OutOfBounds
        );
    }
    assert!(array.section([3, 4], [0, 0])?.to_vec()?.is_empty());
    Ok(())
}

fn a_view_of_an_array_writes_to_it_from_anywhere(on: &AcceleratorView) -> Result<()> {
    let mut array = Array::<u32>::zeros_on(on, 3)?;
    for (round, other) in (1..).zip(Accelerator::all()) {
        let mut view = array.view_mut();
        parallel_for_each!(&other.default_view(), 3, |i| view[i] += 1)?;
        drop(view);
        parallel_for_each!(3, |i| array[i] += 10)?;
        assert_eq!(array.to_vec()?, [11 * round; 3]);
    }
    Ok(())
}

fn large_misaligned_views_and_slices_work(on: &AcceleratorView) -> Result<()> {
    const LEN: usize = 70_001;
    let (source, mut target) = (ramp(LEN + 4), vec![0; LEN + 4]);
    for skip in [0, 1] {
        let (x, mut y) = (
            &source[skip..][..LEN],
            ArrayViewMut::new(LEN, &mut target[2 * skip..][..LEN])?,
        );
        parallel_for_each!(on, LEN, |i| y[i] = x[i].wrapping_add(1))?;
        assert_eq!(y[LEN - 1], x[LEN - 1] + 1);
        drop(y);
        assert!(target[2 * skip..][..LEN] == source[skip + 1..][..LEN]);
        assert_eq!(target[LEN + 2..], [0, 0]);
    }
    Ok(())
}
