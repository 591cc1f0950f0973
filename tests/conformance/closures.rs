//! Closures inside kernels, and `kernel!` values.

use amp::prelude::*;

use crate::harness::everywhere;

#[restrict]
fn twice(mut action: impl FnMut(u32) -> u32, x: u32) -> u32 {
    let once = action(x);
    action(once)
}

#[restrict]
fn adder(amount: u32) -> impl Fn(u32) -> u32 {
    move |x| x + amount
}

#[test]
fn closures_see_and_change_their_surroundings() {
    let table = vec![5, 6, 7];
    agree!(3, |i| {
        let mut calls = 0;
        let look_up = |k: u32| table[k as usize % 3];
        let counted = twice(
            |x| {
                calls += 1;
                look_up(x) + calls
            },
            i as u32,
        );
        let early = (|x: u32| {
            if x > 7 {
                return 0;
            }
            x
        })(counted);
        (
            counted,
            calls,
            early,
            twice(adder(i as u32), 1),
            twice(|x| twice(&look_up, x), 0),
        )
    });
}

#[test]
fn a_move_closure_has_its_own_state() {
    agree!(3, |i| {
        let mut count = i;
        let mut next = move || {
            count += 1;
            count
        };
        let first = next();
        let mut fork = next;
        let mut running = 0;
        let prefix: usize = (0..4)
            .map(move |k| {
                running += k;
                running
            })
            .sum();
        (first, next(), next(), fork(), count, prefix)
    });
}

/// A generic algorithm, as a user would write one.
fn zip_with<T: Element>(
    view: &AcceleratorView,
    a: &mut [T],
    b: &[T],
    op: &Kernel<impl Fn(T, T) -> T + Sync>,
) -> amp::Result<()> {
    parallel_for_each!(view, a.len(), |i| a[i] = (op)(a[i], b[i]))
}

fn weighted(weight: u32) -> Kernel<'static, impl Fn(u32, u32) -> u32 + Sync> {
    kernel!(move |a: u32, b: u32| a + weight * b)
}

#[test]
fn kernels_are_values() {
    let offsets = vec![100, 200];
    everywhere(|view| {
        let mut data = [1, 2];
        zip_with(
            view,
            &mut data,
            &[3, 1],
            &kernel!(|a: u32, b: u32| a.max(b)),
        )?;
        assert_eq!(data, [3, 2]);
        for weight in [10, 20] {
            zip_with(view, &mut data, &[1, 2], &weighted(weight))?;
        }
        assert_eq!(data, [33, 62]);
        let inner = weighted(2);
        let outer = kernel!(|a: u32, b: u32| (inner)(a, offsets[b as usize]));
        zip_with(view, &mut data, &[1, 0], &outer)?;
        assert_eq!((data, outer(0, 0)), ([433, 262], 200));
        Ok(())
    });
}

#[test]
#[expect(
    non_snake_case,
    reason = "a variable that looks like a constant must stay a variable"
)]
fn constants_in_kernel_values() {
    const STEPS: [usize; 3] = [2, 3, 5];

    fn scaled<const FACTOR: usize>() -> Kernel<'static, impl Fn(usize) -> usize + Sync> {
        kernel!(move |i: usize| i * FACTOR)
    }

    let (twice, thrice) = (scaled::<2>(), scaled::<3>());
    for Offset in [10, 20] {
        let step = kernel!(|i: usize| STEPS[i % 3] + Offset);
        agree!(4, |i| ((twice)(i), (thrice)(i), (step)(i)));
    }
}
