//! `copy` and `copy_async` between every pairing.

use std::fmt::Debug;
use std::mem;

use amp::prelude::*;
use amp::{ErrorKind, Result, copy, copy_async};

use crate::{queues, ramp};

crate::cases![
    plain_sections_go_everywhere,
    encoded_sections_go_everywhere,
    slices_go_both_ways,
    large_sections_survive_a_round_trip,
    large_copies_on_an_idle_queue_are_whole,
    one_half_is_copied_to_the_other,
    other_extents_are_refused,
    poison_is_copied_as_an_error,
    the_source_is_free_at_once,
    forgotten_copies_leave_slices_alone,
    a_staging_array_feeds_its_associate,
    arrays_are_made_from_views,
];

const SHAPE: [usize; 2] = [3, 4];

/// Lends a view of `values` of each kind that can be on `on`, with its latest values there.
fn each_kind<T: Element>(
    on: &AcceleratorView,
    values: &[T],
    mut visit: impl FnMut(&str, ArrayViewMut<T, 2>) -> Result<()>,
) -> Result<()> {
    let mut data = values.to_vec();
    let (mut array, mut staging) = (Array::zeros_on(on, SHAPE)?, Array::staging(on, SHAPE)?);
    let kinds = [
        ("array", array.view_mut()),
        ("staging", staging.view_mut()),
        ("view", ArrayViewMut::new(SHAPE, &mut data)?),
        ("sourceless", ArrayViewMut::without_source(SHAPE)?),
    ];
    for (kind, mut view) in kinds {
        view.copy_from_slice(values)?;
        visit(kind, view.view_mut())?;
        parallel_for_each!(on, SHAPE, |[row, column]| view[[row, column]] =
            values[4 * row + column])?;
        visit(kind, view)?;
    }
    Ok(())
}

fn sections_go_everywhere<T: Element + PartialEq + Debug>(
    on: &AcceleratorView,
    make: fn(u32) -> T,
) -> Result<()> {
    let [old, new] = [100, 0].map(|first| Vec::from_iter((first..first + 12).map(make)));
    let expected = [100, 101, 102, 103, 1, 2, 106, 107, 5, 6, 110, 111].map(make);
    for other in queues(on) {
        each_kind(on, &new, |from, source| {
            let source = source.section([0, 1], [2, 2])?;
            for is_async in [false, true] {
                each_kind(&other, &old, |to, mut whole| {
                    let mut target = whole.section_mut([1, 0], [2, 2])?;
                    match is_async {
                        true => drop(copy_async(&source, &mut target)?),
                        false => copy(&source, &mut target)?,
                    }
                    drop(target);
                    assert_eq!(
                        whole.to_vec()?,
                        expected,
                        "{from} to {to} on {other:?}, {is_async}"
                    );
                    Ok(())
                })?;
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn plain_sections_go_everywhere(on: &AcceleratorView) -> Result<()> {
    sections_go_everywhere(on, |k| k)
}

fn encoded_sections_go_everywhere(on: &AcceleratorView) -> Result<()> {
    sections_go_everywhere(on, |k| (k % 3 > 0).then_some(k as u16))
}

fn slices_go_both_ways(on: &AcceleratorView) -> Result<()> {
    each_kind(on, &ramp(12), |kind, mut whole| {
        let (mut part, mut fixed, mut vector) =
            (whole.section_mut([1, 1], [2, 2])?, [0; 4], vec![0; 4]);
        copy(&part, &mut fixed)?;
        copy_async(&part, &mut vector)?.wait()?;
        assert_eq!(
            (fixed, &vector[..]),
            ([5, 6, 9, 10], &[5, 6, 9, 10][..]),
            "{kind}"
        );
        copy_async(&[1, 2, 3, 4], &mut part)?.wait()?;
        drop(copy_async(&part, &mut vector[..])?);
        assert_eq!(vector, [1, 2, 3, 4], "{kind}");
        Ok(())
    })
}

fn large_sections_survive_a_round_trip(on: &AcceleratorView) -> Result<()> {
    // Rows both longer and shorter than a pinned block.
    for ([rows, columns], is_async) in [
        ([3, 800_003], false),
        ([2500, 1003], false),
        ([2500, 1003], true),
    ] {
        let copy = |source: &ArrayView<u32, 2>, target: &mut ArrayViewMut<u32, 2>| match is_async {
            true => copy_async(source, target).map(drop),
            false => copy(source, target),
        };
        let (data, part) = (ramp(rows * columns), [rows, columns - 3]);
        let (source, mut back) = (ArrayView::new([rows, columns], &data)?, vec![0; data.len()]);
        let mut array = Array::zeros_on(on, [rows, columns + 4])?;
        copy(
            &source.section([0, 1], part)?,
            &mut array.section_mut([0, 5], part)?,
        )?;
        let mut target = ArrayViewMut::new([rows, columns], &mut back)?;
        copy(
            &array.section([0, 5], part)?,
            &mut target.section_mut([0, 1], part)?,
        )?;
        drop(target);
        let is_kept = |k: usize| (1..columns - 2).contains(&(k % columns));
        assert!((0..data.len()).all(|k| back[k] == if is_kept(k) { data[k] } else { 0 }));
    }
    Ok(())
}

fn large_copies_on_an_idle_queue_are_whole(on: &AcceleratorView) -> Result<()> {
    // Enough that they skip their parcels.
    let len = match on.accelerator().supports_cpu_shared_memory() || on.accelerator().is_emulated()
    {
        true => 3 << 20,
        false => 257 << 20,
    };
    let expected = Vec::from_iter(0..251_u8).repeat(len / 251);
    let (mut data, mut array) = (expected.clone(), Array::zeros_on(on, expected.len())?);
    on.create_marker()?.wait()?;
    let uploaded = copy_async(&data, &mut array)?;
    data.fill(0);
    uploaded.wait()?;
    copy_async(&array, &mut data)?.wait()?;
    assert!(data == expected);
    Ok(())
}

fn one_half_is_copied_to_the_other(on: &AcceleratorView) -> Result<()> {
    each_kind(on, &ramp(12), |kind, mut whole| {
        let (left, mut right) = whole.split_at_mut(1, 2)?;
        copy(&left, &mut right)?;
        drop((left, right));
        let (mut top, rest) = whole.split_at_mut(0, 1)?;
        copy_async(&rest.section([1, 0], [1, 4])?, &mut top)?;
        drop((top, rest));
        assert_eq!(
            whole.to_vec()?,
            [8, 9, 8, 9, 4, 5, 4, 5, 8, 9, 8, 9],
            "{kind}"
        );
        Ok(())
    })
}

fn other_extents_are_refused(on: &AcceleratorView) -> Result<()> {
    let (wide, mut tall) = (
        Array::zeros_on(on, [2, 3])?,
        Array::from_slice_on(on, [3, 2], &ramp(6))?,
    );
    let errors = [
        copy(&wide, &mut tall).unwrap_err(),
        copy_async(&ramp(5), &mut tall).unwrap_err(),
        copy(&wide, &mut [0; 7]).unwrap_err(),
        copy::<_, 1>(&[1, 2], &mut [0; 3]).unwrap_err(),
    ];
    assert!(
        errors
            .iter()
            .all(|error| error.kind() == ErrorKind::InvalidExtent)
    );
    assert_eq!(
        errors[0].message(),
        "cannot copy the extent [2, 3] to the extent [3, 2]"
    );
    assert_eq!(tall.to_vec()?, ramp(6));
    Ok(())
}

fn poison_is_copied_as_an_error(on: &AcceleratorView) -> Result<()> {
    let (mut source, mut target) = (Array::<usize>::zeros_on(on, 2)?, Array::zeros_on(on, 2)?);
    parallel_for_each!(2, |i| source[i] = 1 / i).unwrap_err();
    let errors = [
        copy(&source, &mut target).unwrap_err(),
        target.to_vec().unwrap_err(),
        copy_async(&source, &mut [0; 2]).unwrap_err(),
        source.view().synchronize_async().unwrap_err(),
    ];
    assert!(
        errors
            .iter()
            .all(|error| error.kind() == ErrorKind::Arithmetic)
    );
    Ok(())
}

/// An array whose queue is busy for a while, and then leaves ones in it.
pub fn slowly_filled(on: &AcceleratorView, len: usize) -> Result<Array<u32>> {
    let mut array = Array::<u32>::zeros_on(on, len)?;
    let rounds = if on.accelerator().is_debug() {
        10
    } else {
        20_000_000
    };
    parallel_for_each!(1, |i| {
        let mut state = array[i];
        for round in 0..rounds {
            state = state.rotate_left(5).wrapping_mul(31) ^ round;
        }
        array[i] = state;
    })?;
    parallel_for_each!(len, |i| array[i] = 1).map(|()| array)
}

fn the_source_is_free_at_once(on: &AcceleratorView) -> Result<()> {
    let mut arrays = [
        slowly_filled(on, 100)?,
        Array::zeros_on(on, 100)?,
        Array::zeros_on(on, 100)?,
    ];
    let (mut data, mut staging) = (ramp(100), Array::staging(on, 100)?);
    copy_async(&data, &mut arrays[0])?;
    staging.copy_from_slice(&data)?;
    data.fill(7);
    copy_async(&staging.try_clone()?, &mut arrays[1])?;
    staging[0] = 0;
    copy_async(&staging, &mut arrays[2])?;
    staging[0] = 7;
    arrays
        .iter()
        .try_for_each(|array| array.to_vec().map(|found| assert_eq!(found, ramp(100))))
}

fn forgotten_copies_leave_slices_alone(on: &AcceleratorView) -> Result<()> {
    let source = slowly_filled(on, 100)?;
    let mut slices = [[0_u32; 100]; 3];
    let [plain, viewed, synchronized] = &mut slices;
    mem::forget(copy_async(&source, plain)?);
    let mut view = ArrayViewMut::new(100, viewed)?;
    mem::forget((copy_async(&source, &mut view)?, view));
    let mut view = ArrayViewMut::new(100, synchronized)?;
    parallel_for_each!(100, |i| view[i] = source[i])?;
    mem::forget((view.synchronize_async()?, view));
    slices = [[3; 100]; 3];
    on.wait()?;
    assert_eq!(*std::hint::black_box(&slices), [[3; 100]; 3]);
    Ok(())
}

fn a_staging_array_feeds_its_associate(on: &AcceleratorView) -> Result<()> {
    let mut staging = Array::<u32>::staging(on, 3)?;
    assert_eq!(
        staging.accelerator_view().accelerator(),
        Accelerator::host()
    );
    assert_eq!(
        (staging.associated_accelerator_view(), staging.as_slice()?),
        (on, &[0; 3][..])
    );
    copy_async(&slowly_filled(on, 3)?, &mut staging)?;
    staging[1] += 1;
    let mut view = staging.view_mut();
    parallel_for_each!(3, |i| view[i] *= 2)?;
    view.synchronize_async()?;
    drop(view);
    assert_eq!(staging.as_slice()?, [2, 4, 2]);
    assert_eq!(
        on.traffic().uploaded > 0,
        on.accelerator() != Accelerator::host()
    );
    Ok(())
}

fn arrays_are_made_from_views(on: &AcceleratorView) -> Result<()> {
    let data = ramp(6);
    let mut column =
        Array::from_view_on(on, &ArrayView::new([3, 2], &data)?.section([0, 1], [3, 1])?)?;
    let clone = column.try_clone()?;
    column[[0, 0]] = 9;
    assert_eq!(
        (clone.accelerator_view(), clone.to_vec()?),
        (on, vec![1, 3, 5])
    );
    assert_eq!(Array::from_view(&column.view())?.to_vec()?, [9, 3, 5]);
    Ok(())
}
