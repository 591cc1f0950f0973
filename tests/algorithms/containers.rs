use amp::ErrorKind;
use amp::algorithms::*;
use amp::prelude::*;

use crate::accelerators::views;

#[test]
fn slices_hold_their_results_on_return() -> amp::Result<()> {
    fn steps(data: &mut [u32]) -> amp::Result<u32> {
        sort(data)?;
        inclusive_scan(data, kernel!(|a: u32, b: u32| a.wrapping_add(b)))?;
        reduce(data, 0, kernel!(|a: u32, b: u32| a.max(b)))
    }
    let mut data = vec![9, 5, 1, 3, 9];
    assert_eq!(steps(&mut data[1..4])?, 9);
    assert_eq!(data, [9, 1, 4, 9, 9]);
    let mut halves = [0.0; 5];
    transform(&data, &mut halves, kernel!(|x: u32| x as f32 / 2.0))?;
    assert_eq!(halves, [4.5, 0.5, 2.0, 4.5, 4.5]);
    Ok(())
}

#[test]
fn a_section_with_gaps_is_taken_in_row_major_order() -> amp::Result<()> {
    for view in views() {
        let mut table = Array::from_slice_on(view, [3, 3], &[9, 8, 7, 6, 5, 4, 3, 2, 1])?;
        assert_eq!(sum(&table.section([0, 1], [3, 2])?)?, 27);
        sort(&mut table.section_mut([1, 0], [2, 2])?)?;
        fill(&mut table.section_mut([0, 2], [2, 1])?, 0)?;
        assert_eq!(table.to_vec()?, [9, 8, 0, 2, 3, 0, 5, 6, 1]);
    }
    Ok(())
}

#[test]
fn sizes_that_do_not_go_together_are_refused_at_the_call() -> amp::Result<()> {
    let (wide, mut tall, mut pair) = (
        ArrayView::new([1, 2], &[1, 2])?,
        Array::zeros([3, 1])?,
        [2, 1],
    );
    let errors = [
        transform(&[1], &mut pair, kernel!(|x: i32| x)),
        gather(&[1], &[0], &mut pair),
        scatter(&[1], &[0, 0], &mut pair),
        sort_pairs(&mut pair, &mut [1]),
        transpose(&wide, &mut tall),
        matrix_product(&wide, &wide, &mut tall),
        dot(&wide, &[1]).map(drop),
        reduce_axis(&wide, 2, &mut pair, 0, kernel!(|a: i32, b: i32| a + b)),
        reduce_axis(&wide, 1, &mut pair, 0, kernel!(|a: i32, b: i32| a + b)),
        map_reduce(
            [usize::MAX, 2],
            0,
            kernel!(|_: [usize; 2]| 0),
            kernel!(|a: i32, b: i32| a + b),
        )
        .map(drop),
    ];
    for error in errors.map(Result::unwrap_err) {
        assert_eq!(
            (error.kind(), &*error.location().unwrap().file),
            (ErrorKind::InvalidExtent, file!()),
            "{error}"
        );
    }
    assert_eq!(pair, [2, 1]);
    Ok(())
}

#[test]
fn a_fault_in_an_algorithm_is_placed_at_the_call() -> amp::Result<()> {
    let square = ArrayView::new([1, 1], &[200_u8])?;
    let (mut product, nowhere) = (Array::zeros([1, 1])?, kernel!(|_: u8| Some(1_usize)));
    let first = line!() + 2;
    let outcomes = [
        gather(&[1], &[1], &mut [0]),
        scatter(&[1], &[1], &mut [0]),
        histogram(&square, &mut [0_u32], nowhere),
        sum(&[200_u8, 200]).map(drop),
        dot(&square, &square).map(drop),
        matrix_product(&square, &square, &mut product),
    ];
    // The last three overflow, which only some profiles check.
    let failing = if cfg!(debug_assertions) { 6 } else { 3 };
    for (line, outcome) in (first..).zip(outcomes).take(failing) {
        let error = outcome.unwrap_err();
        let place = error.location().unwrap();
        assert_eq!((&*place.file, place.line), (file!(), line), "{error}");
    }
    let (divide, line) = (kernel!(|a: u8, b: u8| a / b), line!());
    let error = reduce(&[0], 1, divide).unwrap_err();
    assert_eq!(error.location().unwrap().line, line, "{error}");
    Ok(())
}

#[test]
fn overwriting_cures_a_poisoned_section_with_gaps() -> amp::Result<()> {
    type Write<'a> = &'a dyn Fn(&mut ArrayViewMut<u32, 2>) -> amp::Result<()>;
    let ones = ArrayView::new([2, 1], &[1_u32, 1])?;
    let writes: [Write; 6] = [
        &|column| transform(&ones, column, kernel!(|x: u32| x)),
        &|column| gather(&ones, &[0, 1], column),
        &|column| scatter(&ones, &[1, 0], column),
        &|column| copy_if(&[0, 1, 1], column, kernel!(|x: u32| x > 0)).map(drop),
        &|column| histogram(&[0, 1], column, kernel!(|x: usize| Some(x))),
        &|column| reduce_axis(&ones, 1, column, 0, kernel!(|a: u32, b: u32| a | b)),
    ];
    for write in writes {
        let mut table = Array::zeros([2, 2])?;
        gather(&ones, &[2; 4], &mut table).unwrap_err();
        let mut column = table.section_mut([0, 1], [2, 1])?;
        write(&mut column)?;
        assert_eq!(column.to_vec()?, [1, 1]);
    }
    Ok(())
}

#[test]
fn a_scatter_cures_poison_only_if_it_names_every_element() -> amp::Result<()> {
    for view in views() {
        let mut output = Array::<u32>::zeros_on(view, 3)?;
        scatter(&[1, 2, 3], &[0, 1, 3], &mut output).unwrap_err();
        scatter(&[1, 1, 3], &[0, 0, 2], &mut output).unwrap_err();
        output.to_vec().unwrap_err();
        scatter(&[1, 2, 3], &[2, 0, 1], &mut output)?;
        assert_eq!(output.to_vec()?, [2, 3, 1]);
    }
    Ok(())
}

#[test]
fn a_failure_poisons_a_section_with_gaps_and_no_more() -> amp::Result<()> {
    for view in views() {
        let mut table = Array::from_slice_on(view, [2, 2], &[1_u32, 2, 3, 4])?;
        let (kept, mut column) = table.split_at_mut(1, 1)?;
        let error = gather(&[7], &[0, 1], &mut column).unwrap_err();
        assert_eq!(column.to_vec().unwrap_err().message(), error.message());
        assert_eq!(kept.to_vec()?, [1, 3]);
    }
    Ok(())
}

#[test]
fn copy_if_writes_only_the_start_of_a_section_with_gaps() -> amp::Result<()> {
    for (view, chosen) in views()
        .iter()
        .flat_map(|view| [0, 1, 4, 7, 8].map(|n| (view, n)))
    {
        let mut cube = Array::from_slice_on(view, [2, 3, 3], &[9_u32; 18])?;
        let mut part = cube.section_mut([0, 1, 1], [2, 2, 2])?;
        copy_if(
            &[0, 1, 2, 3, 4, 5, 6, 7],
            &mut part,
            kernel!(|x: u32| x < chosen),
        )?;
        let expected = Vec::from_iter((0..8).map(|x| if x < chosen { x } else { 9 }));
        assert_eq!(part.to_vec()?, expected);
        drop(part);
        let untouched = cube.to_vec()?.into_iter().filter(|&x| x == 9);
        assert_eq!(untouched.count(), 18 - chosen as usize);
    }
    Ok(())
}

#[test]
fn ndarrays_are_taken_if_they_are_in_row_major_order() -> amp::Result<()> {
    let mut table = ndarray::array![[6_u32, 5, 4], [3, 2, 1]];
    sort(&mut table.row_mut(1))?;
    fill(&mut *table.row_mut(0), 2)?;
    assert_eq!(table, ndarray::array![[2, 2, 2], [1, 2, 3]]);
    assert_eq!(sum(&table)?, 12);
    for error in [
        sum(&table.t()).unwrap_err(),
        fill(&mut table.column_mut(0), 0).unwrap_err(),
    ] {
        let place = (error.kind(), &*error.location().unwrap().file);
        assert_eq!(place, (ErrorKind::InvalidExtent, file!()), "{error}");
    }
    Ok(())
}
