use amp::algorithms::*;
use amp::prelude::*;

use crate::cases::{Line, compose, for_each_len, for_some_lens, made, on};

#[test]
fn an_operator_that_does_not_commute() {
    for_each_len(|view, len, rng| {
        let (first, lines) = (Line::random(rng), made(len, || Line::random(rng)));
        let running = |first| {
            let totals = lines.iter().scan(first, |total, &line| {
                *total = compose(*total, line);
                Some(*total)
            });
            Vec::from_iter(std::iter::once(first).chain(totals))
        };
        let op = || kernel!(|f: Line, g: Line| compose(f, g));
        let (mut inclusive, mut exclusive) = (on(view, &lines), on(view, &lines));
        inclusive_scan(&mut inclusive, op())?;
        exclusive_scan(&mut exclusive, first, op())?;
        assert!(inclusive.to_vec()? == running(Line(1, 0))[1..]);
        assert!(exclusive.to_vec()? == running(first)[..len]);
        Ok(())
    });
}

#[test]
fn float_totals_repeat_and_stay_accurate() {
    for_some_lens(|view, len, rng| {
        let values = made(len, || rng.f32());
        let scanned = || {
            let mut array = on(view, &values);
            inclusive_scan(&mut array, kernel!(|a: f32, b: f32| a + b))
                .and_then(|()| array.to_vec())
        };
        let (found, mut exact) = (scanned()?, 0.0);
        assert!(found == scanned()?);
        for (&value, found) in values.iter().zip(found) {
            exact += f64::from(value);
            assert!(
                (f64::from(found) - exact).abs() <= 4e-6 * exact,
                "{found} for {exact}"
            );
        }
        Ok(())
    });
}

#[test]
fn an_exclusive_scan_never_adds_the_last_element() {
    for_some_lens(|view, len, _| {
        let mut array = on(
            view,
            &Vec::from_iter((1..=len).map(|k| if k == len { u32::MAX } else { 1 })),
        );
        exclusive_scan(
            &mut array,
            1,
            kernel!(|a: u32, b: u32| a.checked_add(b).unwrap()),
        )?;
        assert!(array.to_vec()?.into_iter().eq(1..=len as u32));
        Ok(())
    });
}

#[test]
fn an_operator_that_panics_strands_no_tile() {
    for_some_lens(|view, len, _| {
        let mut array = on(
            view,
            &Vec::from_iter((0..len).map(|k| if k == 1 { u32::MAX } else { 1 })),
        );
        let outcome = inclusive_scan(
            &mut array,
            kernel!(|a: u32, b: u32| a.checked_add(b).expect("too much")),
        );
        assert_eq!(
            outcome.is_err_and(|error| error.to_string().contains("too much")),
            len > 1
        );
        Ok(())
    });
}
