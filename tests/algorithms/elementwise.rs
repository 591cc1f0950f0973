use amp::ErrorKind;
use amp::algorithms::*;
use amp::prelude::*;

use crate::accelerators::views;
use crate::cases::{for_some_lens, made, on};

#[test]
fn scatter_undoes_gather() {
    for_some_lens(|view, len, rng| {
        let (values, mut order) = (made(len, || rng.u16(..)), Vec::from_iter(0..len as i32));
        rng.shuffle(&mut order);
        let [mut picked, mut restored] = [(); 2].map(|()| on(view, &vec![0; len]));
        gather(&on(view, &values), &order, &mut picked)?;
        assert!(
            picked
                .to_vec()?
                .into_iter()
                .eq(order.iter().map(|&k| values[k as usize]))
        );
        scatter(&picked, &order, &mut restored)?;
        assert!(restored.to_vec()? == values);
        Ok(())
    });
    assert_eq!(
        gather(&[1], &[-1], &mut [0]).unwrap_err().kind(),
        ErrorKind::OutOfBounds
    );
}

#[test]
fn histograms_start_from_zero() {
    for_some_lens(|view, len, rng| {
        let values = made(len, || {
            if rng.u8(..9) == 0 {
                f32::NAN
            } else {
                f32::from(rng.i8(-20..=20)) / 4.0
            }
        });
        let mut expected = [0_u32; 8];
        values
            .iter()
            .filter(|x| x.abs() <= 4.0)
            .for_each(|x| expected[((x + 4.0) as usize).min(7)] += 1);
        let mut counts = [77; 8];
        histogram_even(&on(view, &values), &mut counts, -4.0..=4.0)?;
        assert_eq!(counts, expected);
        Ok(())
    });
    let error = histogram(&[3_u8], &mut [0_u32; 3], kernel!(|x: u8| Some(x as usize))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfBounds);
    assert!(histogram_even(&[1.0_f32], &mut [0_u32; 3], 0.0..=f32::NAN).is_err());
}

#[test]
fn matrices_are_multiplied_and_transposed() -> amp::Result<()> {
    let mut rng = fastrand::Rng::with_seed(3);
    let shapes = [
        [5, 19, 70],
        [4, 3, 32],
        [7, 2, 13],
        [1, 4, 8],
        [3, 0, 9],
        [2, 0, 3],
        [0, 3, 40],
    ];
    for (view, [rows, depth, columns]) in views()
        .iter()
        .flat_map(|view| shapes.map(|shape| (view, shape)))
    {
        let [a, b] = [rows * depth, depth * columns].map(|len| made(len, || rng.f32()));
        let element = |r: usize, c: usize| {
            (0..depth).fold(0.0, |sum, k| {
                a[r * depth + k].mul_add(b[k * columns + c], sum)
            })
        };
        let mut product = Array::from_slice_on(view, [rows, columns], &vec![9.0; rows * columns])?;
        matrix_product(
            &Array::from_slice_on(view, [rows, depth], &a)?,
            &ArrayView::new([depth, columns], &b)?,
            &mut product,
        )?;
        let mut turned = Array::zeros_on(view, [columns, rows])?;
        transpose(&product, &mut turned)?;
        assert_eq!(
            turned.to_vec()?,
            Vec::from_iter((0..rows * columns).map(|i| element(i % rows, i / rows)))
        );
    }
    let (square, mut product) = (
        ArrayView::new([2, 2], &[1, 2, 3, 4])?,
        Array::zeros([2, 2])?,
    );
    matrix_product(&square, &square, &mut product)?;
    assert_eq!(
        (product.to_vec()?, dot(&square, &[1, 0, -1, 2])?),
        (vec![7, 10, 15, 22], 6)
    );
    Ok(())
}
