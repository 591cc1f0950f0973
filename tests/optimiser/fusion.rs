//! Launches in a row become one kernel, and give the same results.

use library::prelude::*;
use library::{ErrorKind, QueuingMode, Result, Tuning};

use crate::accelerators::views;

const LEN: usize = 67;

/// Runs `test` on a new queue of each device, where every chain is fused at once.
fn on_devices(test: impl Fn(&AcceleratorView) -> Result<()>) {
    library::set_tuning(Tuning::Eager);
    let accelerators = views().iter().map(AcceleratorView::accelerator);
    for device in accelerators.filter(|accelerator| accelerator.platform().is_some()) {
        println!("on {device}");
        test(&device.create_view()).unwrap();
    }
}

/// How many kernels `launches` takes once the tuner is done with them.
fn kernels_of(on: &AcceleratorView, mut launches: impl FnMut() -> Result<()>) -> Result<u64> {
    while library::explain(&mut launches)?
        .iter()
        .any(|kernel| kernel.is_tuning())
    {}
    let before = on.traffic().kernels;
    launches().map(|()| on.traffic().kernels - before)
}

fn ramp(on: &AcceleratorView) -> Result<Array<u32>> {
    Array::from_slice_on(on, LEN, &Vec::from_iter(0..LEN as u32))
}

fn scaled(x: &Array<u32>, factor: u32) -> Result<Array<u32>> {
    let mut y = Array::zeros_on(x.accelerator_view(), LEN)?;
    parallel_for_each!(LEN, |i| y[i] = x[i].wrapping_mul(factor)).map(|()| y)
}

#[test]
fn a_chain_with_temporaries_is_one_kernel() {
    on_devices(|on| {
        let (x, mut factor) = (ramp(on)?, 1);
        let kernels = kernels_of(on, || {
            factor += 1;
            let kept = scaled(&scaled(&x, factor)?, 3)?;
            let mut sums = scaled(&scaled(&kept, 5)?, 7)?;
            parallel_for_each!(LEN, |i| sums[i] = sums[i].wrapping_add(x[i]))?;
            assert_eq!((sums[2], kept[66]), (210 * factor + 2, 198 * factor));
            Ok(())
        })?;
        assert_eq!(kernels, 1);
        Ok(())
    });
}

#[test]
fn items_that_see_each_other_are_kept_apart() {
    on_devices(|on| {
        let x = ramp(on)?;
        let kernels = kernels_of(on, || {
            let (y, mut reversed) = (scaled(&scaled(&x, 2)?, 3)?, Array::zeros_on(on, LEN)?);
            parallel_for_each!(LEN, |i| reversed[i] = y[LEN - 1 - i])?;
            assert_eq!(scaled(&reversed, 5)?[0], 66 * 30);
            Ok(())
        })?;
        assert_eq!(kernels, 2);
        Ok(())
    });
}

#[test]
fn a_stored_value_that_becomes_an_index_may_change() {
    on_devices(|on| {
        let (x, mut order) = (ramp(on)?, Array::<usize>::zeros_on(on, LEN)?);
        let mut rotate = |by: usize| {
            let (y, mut rotated) = (scaled(&x, 2)?, Array::zeros_on(on, LEN)?);
            parallel_for_each!(LEN, |i| order[i] = i.wrapping_add(by))?;
            parallel_for_each!(LEN, |i| rotated[i] = y[order[i] % LEN])?;
            let expected = (0..LEN).map(|i| 2 * ((i + by) % LEN) as u32);
            assert_eq!(rotated.to_vec()?, Vec::from_iter(expected), "by {by}");
            Ok(())
        };
        kernels_of(on, || rotate(0))?;
        [1, 40].into_iter().try_for_each(rotate)
    });
}

#[test]
fn a_launch_that_can_fail_gives_its_own_error() {
    on_devices(|on| {
        let (mut y, line) = (scaled(&scaled(&ramp(on)?, 2)?, 3)?, line!() + 1);
        let error = parallel_for_each!(LEN, |i| y[i] = 60 / y[i]).unwrap_err();
        assert_eq!(
            (error.kind(), error.item()),
            (ErrorKind::Arithmetic, Some(&[0][..]))
        );
        assert_eq!(error.location().map(|at| at.line), Some(line));
        Ok(())
    });
}

#[test]
fn other_queues_and_immediate_views_see_every_launch() {
    on_devices(|on| {
        let (x, other) = (
            ramp(on)?,
            on.accelerator().create_view_with(QueuingMode::Immediate),
        );
        let kernels = kernels_of(&other, || {
            let mut y = scaled(&scaled(&x, 2)?, 3)?;
            parallel_for_each!(&other, LEN, |i| y[i] ^= 1)?;
            parallel_for_each!(&other, LEN, |i| y[i] ^= 2)?;
            assert_eq!(y[2], 12 ^ 3);
            Ok(())
        })?;
        assert_eq!(kernels, 2);
        Ok(())
    });
}

/// One of a few kernels, on arrays that may be the same from one step to the next.
fn step(kind: u8, k: u32, x: &Array<u32>, y: &mut Array<u32>) -> Result<()> {
    match kind {
        0 => parallel_for_each!(LEN, |i| y[i] = x[i] ^ k),
        1 => parallel_for_each!(LEN, |i| y[i] = y[i].rotate_left(3).wrapping_add(x[i])),
        2 => parallel_for_each!(LEN, |i| if x[i] & 1 == k & 1 {
            y[i] = [3, 1, 4, 1][x[i] as usize % 4]
        }),
        3 => parallel_for_each!(LEN, |i| y[i] = if i > 0 { x[i - 1] } else { k }),
        _ => parallel_for_each!(LEN, |i| y[LEN - 1 - i] ^= x[i]),
    }
}

#[test]
fn random_chains_match_the_host() {
    let play = |on: &AcceleratorView, seed| -> Result<Vec<Vec<u32>>> {
        let (mut rng, mut arrays) = (
            fastrand::Rng::with_seed(seed),
            [ramp(on)?, ramp(on)?, ramp(on)?],
        );
        for _ in 0..6 {
            arrays.swap(rng.usize(..2), rng.usize(..3));
            let ([x, y, _], kind) = (&mut arrays, rng.u8(..5));
            if rng.bool() {
                *y = Array::zeros_on(on, LEN)?;
            }
            step(if rng.bool() { 0 } else { kind }, rng.u32(..), x, y)?;
        }
        arrays.iter().map(Array::to_vec).collect()
    };
    on_devices(|on| {
        for kind in 0..5 {
            kernels_of(on, || step(kind, 0, &ramp(on)?, &mut ramp(on)?))?;
        }
        let (before, seeds) = (on.traffic().kernels, 12);
        for seed in 0..seeds {
            assert_eq!(
                play(on, seed)?,
                play(&Accelerator::host().default_view(), seed)?,
                "seed {seed}"
            );
        }
        assert!(
            on.traffic().kernels - before < 5 * seeds,
            "too little was fused"
        );
        Ok(())
    });
}
