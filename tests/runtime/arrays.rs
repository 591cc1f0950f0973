//! Making arrays, and copying in and out.

use amp::prelude::*;
use amp::{ErrorKind, Result};

use crate::{panic_of, ramp};

crate::cases![
    new_memory_is_zero_even_when_reused,
    a_partly_written_array_is_zero_elsewhere,
    large_plain_data_survives_a_round_trip,
    large_encoded_data_survives_a_round_trip,
    encoded_elements_are_the_same_in_kernels,
    elements_of_no_size_work,
    empty_arrays_work,
    the_host_reads_and_writes_between_launches,
    a_kernel_runs_where_its_array_lives,
    bad_extents_are_errors,
    too_much_memory_is_an_error,
    host_subscripts_are_checked,
];

fn new_memory_is_zero_even_when_reused(on: &AcceleratorView) -> Result<()> {
    for _ in 0..3 {
        let mut array = Array::<u8>::zeros_on(on, 1003)?;
        parallel_for_each!(array.extent(), |i| array[i] = array[i].wrapping_add(7))?;
        assert_eq!(array.to_vec()?, [7; 1003]);
    }
    assert_eq!(Array::<Option<char>>::zeros_on(on, 3)?.to_vec()?, [None; 3]);
    assert_eq!(
        Array::<(bool, Option<char>)>::zeros_on(on, 3)?[2],
        (false, None)
    );
    Ok(())
}

fn a_partly_written_array_is_zero_elsewhere(on: &AcceleratorView) -> Result<()> {
    drop(Array::from_slice_on(on, 8, &[9; 8])?);
    let mut array = Array::<i32>::zeros_on(on, 8)?;
    parallel_for_each!(2..4, |i| array[i] = 1)?;
    parallel_for_each!(2, |i| array[5 + 2 * i] = 2)?;
    assert_eq!(array.to_vec()?, [0, 0, 1, 1, 0, 2, 0, 2]);
    Ok(())
}

fn large_plain_data_survives_a_round_trip(on: &AcceleratorView) -> Result<()> {
    // Twelve bytes divide no block, and the length divides nothing.
    let data: Vec<[u32; 3]> = (0..1_500_007).map(|k| [k, !k, k ^ 0x5555]).collect();
    let mut array = Array::from_slice_on(on, data.len(), &data)?;
    assert!(array.to_vec()? == data);
    array
        .section_mut(5, 400_001)?
        .copy_from_slice(&data[..400_001])?;
    assert!(
        array.section(3, 400_005)?.to_vec()?
            == [&data[3..5], &data[..400_001], &data[400_006..400_008]].concat()
    );
    Ok(())
}

fn large_encoded_data_survives_a_round_trip(on: &AcceleratorView) -> Result<()> {
    let data: Vec<(bool, Option<u32>)> = (0..800_003)
        .map(|k| (k % 3 == 0, (k % 5 != 0).then_some(k)))
        .collect();
    let mut copy = vec![(false, None); data.len()];
    Array::from_slice_on(on, data.len(), &data)?.copy_to_slice(&mut copy)?;
    assert!(copy == data);
    Ok(())
}

fn encoded_elements_are_the_same_in_kernels(on: &AcceleratorView) -> Result<()> {
    let flags = Array::from_slice_on(on, 3, &[true, false, true])?;
    let mut negated = vec![true; 3];
    parallel_for_each!(3, |i| negated[i] = !flags[i])?;
    assert_eq!(negated, [false, true, false]);
    Ok(())
}

fn elements_of_no_size_work(on: &AcceleratorView) -> Result<()> {
    let mut array = Array::from_slice_on(on, 5, &[[0_u64; 0]; 5])?;
    array[4] = [];
    assert_eq!(array.to_vec()?.len(), 5);
    Ok(())
}

fn empty_arrays_work(on: &AcceleratorView) -> Result<()> {
    let mut array = Array::<f32, 3>::from_slice_on(on, [usize::MAX, 0, usize::MAX], &[])?;
    parallel_for_each!(array.extent(), |i| array[i] = 1.0)?;
    assert!(array.is_empty() && array.to_vec()?.is_empty());
    let (empty, nothing, mut lengths) =
        (Array::<u8>::zeros_on(on, 0)?, Vec::<u8>::new(), vec![9; 2]);
    parallel_for_each!(2, |i| lengths[i] = empty.len() + nothing.len())?;
    assert_eq!(lengths, [0, 0]);
    Ok(())
}

fn the_host_reads_and_writes_between_launches(on: &AcceleratorView) -> Result<()> {
    let mut grid = Array::from_slice_on(on, [2, 3], &ramp(6))?;
    for round in 1..4 {
        parallel_for_each!(grid.extent(), |i| grid[i] += 10)?;
        assert_eq!(grid[[1, 2]], 5 + 10 * round);
        grid[[0, 1]] += 100;
    }
    assert_eq!(grid.to_vec()?, [30, 331, 32, 33, 34, 35]);
    Ok(())
}

fn a_kernel_runs_where_its_array_lives(on: &AcceleratorView) -> Result<()> {
    let array = Array::<u32>::zeros_on(on, 1)?;
    let mut out = vec![0];
    let error = parallel_for_each!(1, |i| out[i] = 1 / array[i]).unwrap_err();
    assert_eq!(
        error.accelerator(),
        Some(on.accelerator().to_string().as_str())
    );
    assert_eq!(array.accelerator_view(), on);

    for other in Accelerator::all()
        .into_iter()
        .filter(|other| *other != on.accelerator())
    {
        let other = other.default_view();
        let error = parallel_for_each!(&other, 1, |i| out[i] = array[i]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::WrongAccelerator);
        let stranger = Array::<u32>::zeros_on(&other, 1)?;
        let error = parallel_for_each!(1, |i| out[i] = array[i] + stranger[i]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::WrongAccelerator);
        let view = array.view();
        parallel_for_each!(1, |i| out[i] = view[i] + stranger[i] + 3)?;
        assert_eq!(out, [3]);
    }
    Ok(())
}

fn bad_extents_are_errors(on: &AcceleratorView) -> Result<()> {
    let line = line!() + 1;
    let error = Array::from_slice_on(on, [2, 3], &[0; 5]).unwrap_err();
    assert_eq!(
        error.message(),
        "the extent [2, 3] has 6 elements but the slice has 5"
    );
    assert_eq!(
        error.location().map(|at| (&*at.file, at.line)),
        Some((file!(), line))
    );
    let mut array = Array::<u8>::zeros_on(on, 4)?;
    let errors = [
        Array::<u8, 2>::zeros_on(on, [usize::MAX, 2]).unwrap_err(),
        Array::<u64>::zeros_on(on, usize::MAX / 8 + 2).unwrap_err(),
        array.copy_from_slice(&[0; 5]).unwrap_err(),
        array.copy_to_slice(&mut [0; 3]).unwrap_err(),
        parallel_for_each!([usize::MAX, 2], |[_, k]| array[k] = 1).unwrap_err(),
    ];
    assert_eq!(
        errors.map(|error| error.kind()),
        [ErrorKind::InvalidExtent; 5]
    );
    Ok(())
}

fn too_much_memory_is_an_error(on: &AcceleratorView) -> Result<()> {
    let error = Array::<u8>::zeros_on(on, usize::MAX / 4).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    if let Some(limit) = on.accelerator().max_allocation() {
        assert!(error.message().contains(&limit.to_string()), "{error}");
    }
    Ok(())
}

fn host_subscripts_are_checked(on: &AcceleratorView) -> Result<()> {
    let array = Array::<u8, 2>::zeros_on(on, [2, 3])?;
    assert_eq!(
        panic_of(|| array[[0, 3]]),
        "index out of bounds: the extent is [2, 3] but the index is [0, 3]"
    );
    assert!(panic_of(|| array[[-1, 0]]).ends_with("[-1, 0]"));
    Ok(())
}
