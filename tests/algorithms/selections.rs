use amp::ErrorKind;
use amp::algorithms::*;
use amp::prelude::*;

use crate::cases::{for_each_len, for_some_lens, made, on};

#[test]
fn copy_if_leaves_the_rest_of_its_output() {
    for_each_len(|view, len, rng| {
        let values = made(len, || rng.i32(..));
        let mut output = on(view, &vec![7; len + 1]);
        let chosen = copy_if(
            &on(view, &values),
            &mut output,
            kernel!(|x: i32| x % 3 == 0),
        )?;
        let mut expected = Vec::from_iter(values.into_iter().filter(|x| x % 3 == 0));
        assert_eq!(chosen, expected.len());
        expected.resize(len + 1, 7);
        assert!(output.to_vec()? == expected);
        Ok(())
    });
}

#[test]
fn copy_if_refuses_an_output_that_is_too_small() {
    let mut output = [9; 2];
    let error = copy_if(&[1, 2, 3], &mut output, kernel!(|x: i32| x > 0)).unwrap_err();
    assert_eq!((error.kind(), output), (ErrorKind::InvalidExtent, [9; 2]));
    assert!(
        error
            .to_string()
            .contains("3 elements pass the test, and the output has room for 2")
    );
    assert_eq!(&*error.location().unwrap().file, file!());
}

#[test]
fn a_partition_keeps_both_orders() {
    for_some_lens(|view, len, rng| {
        let values = made(len, || rng.u16(..));
        let mut array = on(view, &values);
        let chosen = partition(&mut array, kernel!(|x: u16| x < 20_000))?;
        let (low, high): (Vec<u16>, Vec<u16>) = values.iter().partition(|&&x| x < 20_000);
        assert_eq!(chosen, low.len());
        assert!(array.to_vec()? == [low, high].concat());
        Ok(())
    });
}

#[test]
fn unique_is_dedup() {
    for_some_lens(|view, len, rng| {
        let mut values = made(len, || rng.u8(..3));
        let mut array = on(view, &values);
        let left = unique(&mut array)?;
        values.dedup();
        assert!(array.to_vec()?[..left] == values);
        Ok(())
    });
}

#[test]
fn long_stretches_with_nothing_chosen_are_passed_over() {
    for_some_lens(|view, len, _| {
        let values = Vec::from_iter(0..len);
        let test = kernel!(|i: usize| i % 20_000 >= 15_000 || i % 9_001 == 5);
        let mut array = on(view, &values);
        partition(&mut array, test.clone())?;
        let (first, rest): (Vec<usize>, Vec<usize>) = values.iter().partition(|&&i| test(i));
        assert!(array.to_vec()? == [first, rest].concat());
        Ok(())
    });
}

#[test]
fn the_host_selects_merges_and_multiplies_on_all_its_threads() -> amp::Result<()> {
    let host = Accelerator::host().default_view();
    let (mut values, square) = (
        on(&host, &[1_u32; 10_000]),
        Array::<f32, 2>::zeros_on(&host, [41, 41])?,
    );
    let mut product = square.try_clone()?;
    let launches = amp::explain(|| {
        partition(&mut values, kernel!(|x: u32| x > 0))?;
        sort_by(&mut values, kernel!(|a: u32, b: u32| a.cmp(&b)))?;
        matrix_product(&square, &square, &mut product)
    })?;
    assert!(launches.len() > 4);
    for launch in launches {
        assert!(launch.to_string().contains("on all threads"), "{launch}");
    }
    Ok(())
}
