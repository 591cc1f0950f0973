//! The shortcuts that `host` takes. This crate is optimised, so it has every copy of its closures.
#![allow(clippy::pedantic)]

use amp::prelude::*;
use amp::ErrorKind;

const UNCHECKED: &str = "no checks";
const GATHERED: &str = "atomics gathered";
const BLOCKS: &str = "in blocks";

/// Runs a launch on `host`, and says how.
fn method(launch: impl FnOnce(&AcceleratorView) -> amp::Result<()>) -> String {
    let explanations = amp::explain(|| launch(&Accelerator::host().default_view()));
    explanations.unwrap()[0].method().into()
}

fn has_wide_instructions() -> bool {
    amp_core::chunk::Instructions::all().next().is_some()
}

fn differences(on: &AcceleratorView, x: &[i32], y: &mut [i32], gap: usize) -> amp::Result<()> {
    parallel_for_each!(on, y.len(), |i| y[i] = x[i.wrapping_add(gap)] - x[i])
}

#[test]
fn subscripts_are_checked_unless_this_launch_proves_them() {
    let (x, mut y) = (Vec::from_iter((0..1003).map(|k| k * k)), vec![0; 1000]);
    let how = method(|on| differences(on, &x, &mut y, 3));
    assert_eq!(how.contains(UNCHECKED), has_wide_instructions(), "{how}");
    assert!((0..).zip(&y).all(|(k, &y)| y == 6 * k + 9));

    for (gap, item) in [(4, 999), (usize::MAX, 0)] {
        let error = differences(&Accelerator::host().default_view(), &x, &mut y, gap).unwrap_err();
        assert_eq!(
            (error.kind(), error.item()),
            (ErrorKind::OutOfBounds, Some(&[item][..]))
        );
    }
}

#[test]
fn subscripts_that_data_chooses_stay_checked() {
    let (on, table, mut y) = (Accelerator::host().default_view(), vec![5, 6], [0, 1, 2]);
    let error = parallel_for_each!(&on, 3, |i| y[i] = table[y[i]]).unwrap_err();
    assert_eq!(
        error.message(),
        "index out of bounds: the len is 2 but the index is 2"
    );
}

#[test]
fn other_failures_are_reported_without_checks_on_subscripts() {
    let (on, mut y) = (Accelerator::host().default_view(), vec![1; 500]);
    y[321] = 0;
    let error = parallel_for_each!(&on, y.len(), |i| y[i] = 10 / y[i]).unwrap_err();
    assert_eq!(
        (error.kind(), error.item()),
        (ErrorKind::Arithmetic, Some(&[321][..]))
    );
}

#[test]
fn blocks_reach_every_item_once() {
    for [planes, rows, cols] in [[1, 301, 67], [3, 90, 200], [1, 1, 64]] {
        let x = Vec::from_iter(0..(planes * rows * cols) as u32);
        let from = ArrayView::new([planes, cols, rows], &x).unwrap();
        let mut y = vec![1_u32; x.len()];
        let how = method(|on| {
            parallel_for_each!(on, [planes, rows, cols], |[p, r, c]| {
                let target = &mut y[(p * rows + r) * cols + c];
                *target = target.wrapping_add(from[[p, c, r]]);
            })
        });
        assert_eq!(how.contains(BLOCKS), rows > 1, "{how}");
        for (k, &y) in y.iter().enumerate() {
            assert_eq!(y, 1 + from[[k / cols / rows, k % cols, k / cols % rows]]);
        }
    }
}

#[test]
fn gathered_atomics_give_what_single_ones_do() {
    let values = Vec::from_iter((0..100_000_i32).map(|k| k.wrapping_mul(1_234_567) >> 7));
    macro_rules! agree {
        ($start:expr, $fetch:ident, $combine:expr, $convert:expr) => {
            let (mut totals, mut expected) = ([$start; 5], [$start; 5]);
            let operands = Vec::from_iter(values.iter().copied().map($convert));
            let how = method(|on| {
                parallel_for_each!(on, operands.len(), |i| _ =
                    totals.atomic(i % 4).$fetch(operands[i]))
            });
            for (i, &operand) in operands.iter().enumerate() {
                expected[i % 4] = $combine(expected[i % 4], operand);
            }
            assert!(how.contains(GATHERED), "{how}");
            assert_eq!(totals, expected, stringify!($fetch));
        };
    }
    agree!(7_i32, fetch_add, i32::wrapping_add, |x| x);
    agree!(7_u64, fetch_sub, u64::wrapping_sub, |x| x as u64);
    agree!(7_i32, fetch_min, i32::min, |x| x);
    agree!(-7_i64, fetch_max, i64::max, |x| -i64::from(x).abs() - 3);
    agree!(0xFF0_u32, fetch_and, |a, b| a & b, |x| x as u32 | 0x330);
    agree!(1_u32, fetch_or, |a, b| a | b, |x| x as u32 & 0xF0);
    agree!(1_u32, fetch_xor, |a, b| a ^ b, |x| x as u32);
    agree!(0.5_f64, fetch_add, |a, b| a + b, f64::from);
    agree!(0.5_f32, fetch_max, f32::max, |x| x as f32);
}

#[test]
fn a_section_gathers_only_its_own_elements() {
    let mut cells = [1_u32; 12];
    let mut grid = ArrayViewMut::new([3, 4], &mut cells).unwrap();
    let (mut left, mut right) = grid.split_at_mut(1, 2).unwrap();
    let how = method(|on| {
        parallel_for_each!(on, 60_000, |i| {
            _ = left.atomic([i % 3, 1]).fetch_inc();
            _ = right.atomic([2, i % 2]).fetch_max(i as u32);
        })
    });
    assert!(how.contains(GATHERED), "{how}");
    drop((left, right));
    assert_eq!(
        grid.to_vec().unwrap(),
        [1, 20_001, 1, 1, 1, 20_001, 1, 1, 1, 20_001, 59_998, 59_999]
    );
}

#[test]
fn atomics_whose_results_are_used_are_not_gathered() {
    let (mut next, mut tickets) = ([0_u32], vec![0; 50_000]);
    let how = method(|on| {
        parallel_for_each!(on, tickets.len(), |i| tickets[i] =
            next.atomic(0).fetch_inc())
    });
    tickets.sort_unstable();
    assert!(
        !how.contains(GATHERED) && tickets.into_iter().eq(0..50_000),
        "{how}"
    );
}
