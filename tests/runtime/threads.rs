//! Many threads, many queues and many launches.

use std::thread;

use amp::Result;
use amp::prelude::*;
use rayon::prelude::*;

use crate::ramp;

crate::cases![
    threads_share_a_kernel_and_its_input,
    queues_run_one_kernel_at_growing_sizes,
    launches_work_inside_rayon,
    queues_are_ordered_by_the_data_that_they_share,
    thousands_of_queued_launches_all_run,
    ever_changing_shapes_stay_right,
    instantiations_of_one_site_stay_apart,
];

fn scaled(on: &AcceleratorView, input: &ArrayView<u32>, factor: u32) -> Result<Vec<u32>> {
    let mut out = vec![0; input.len()];
    parallel_for_each!(on, out.len(), |i| out[i] = input[i] * factor).map(|()| out)
}

fn threads_share_a_kernel_and_its_input(on: &AcceleratorView) -> Result<()> {
    let data = ramp(300);
    let input = &ArrayView::new(300, &data)?;
    thread::scope(|scope| {
        let work = |factor: u32| {
            let on = if factor.is_multiple_of(2) {
                on.clone()
            } else {
                on.accelerator().create_view()
            };
            scope.spawn(move || {
                (0..20).try_for_each(|_| {
                    scaled(&on, input, factor).map(|out| assert_eq!(out[299], 299 * factor))
                })
            })
        };
        (0..6)
            .map(work)
            .collect::<Vec<_>>()
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap())
    })
}

/// PoCL 5 can abort if such launches overlap.
fn queues_run_one_kernel_at_growing_sizes(on: &AcceleratorView) -> Result<()> {
    let is_slow = on.accelerator().kind() == amp::AcceleratorKind::Simulator;
    let (rounds, step) = if is_slow { (40, 1) } else { (400, 2000) };
    let mut arrays: Vec<_> = (0..4)
        .map(|_| Array::<u32>::zeros_on(&on.accelerator().create_view(), rounds * step))
        .collect::<Result<_>>()?;
    for round in 0..rounds {
        let array = &mut arrays[round % 4];
        parallel_for_each!((round + 1) * step, |i| array[i] = array[i].wrapping_add(1))?;
    }
    assert!(arrays.iter().all(|array| array[0] as usize == rounds / 4));
    Ok(())
}

fn launches_work_inside_rayon(on: &AcceleratorView) -> Result<()> {
    let array = Array::from_slice_on(on, 500, &ramp(500))?;
    (0..16).into_par_iter().try_for_each(|factor| {
        scaled(on, &array.view(), factor).map(|out| assert_eq!(out[499], array[499] * factor))
    })
}

fn queues_are_ordered_by_the_data_that_they_share(on: &AcceleratorView) -> Result<()> {
    let other = on.accelerator().create_view();
    let (mut a, mut b) = (
        Array::<u32>::zeros_on(on, 2000)?,
        Array::<u32>::zeros_on(on, 2000)?,
    );
    for _ in 0..10 {
        parallel_for_each!(on, 2000, |i| a[i] = a[i].wrapping_add(1))?;
        parallel_for_each!(&other, 2000, |i| b[i] = b[i].wrapping_add(a[i]))?;
    }
    drop(other);
    assert_eq!(b.to_vec()?, [55; 2000]);
    Ok(())
}

fn thousands_of_queued_launches_all_run(on: &AcceleratorView) -> Result<()> {
    let mut sum = Array::<u32>::zeros_on(on, 1)?;
    for step in 1..=2100 {
        parallel_for_each!(1, |i| sum[i] = sum[i].wrapping_add(step))?;
    }
    on.flush()?;
    on.wait()?;
    assert_eq!(sum[0], 2100 * 2101 / 2);
    Ok(())
}

fn ever_changing_shapes_stay_right(on: &AcceleratorView) -> Result<()> {
    let (source, mut target) = (
        Array::from_slice_on(on, 200, &ramp(200))?,
        Array::<u32>::zeros_on(on, 200)?,
    );
    for len in 1..80 {
        let (x, mut y) = (
            source.section(len % 7, len)?,
            target.section_mut(len % 5, len)?,
        );
        parallel_for_each!(len, |i| y[i] = x[i])?;
        assert_eq!(y.to_vec()?, ramp(200)[len % 7..][..len]);
    }
    Ok(())
}

fn instantiations_of_one_site_stay_apart(on: &AcceleratorView) -> Result<()> {
    fn reversed<T: Element>(on: &AcceleratorView, x: &[T]) -> Result<Vec<T>> {
        let mut y = x.to_vec();
        parallel_for_each!(on, x.len(), |i| y[i] = x[x.len() - 1 - i]).map(|()| y)
    }
    for _ in 0..2 {
        assert_eq!(reversed(on, &[1_u8, 2, 3])?, [3, 2, 1]);
        assert_eq!(reversed(on, &[0.5_f32, 1.5])?, [1.5, 0.5]);
        assert_eq!(reversed(on, &[true, false])?, [false, true]);
    }
    Ok(())
}
