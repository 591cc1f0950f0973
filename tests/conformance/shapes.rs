//! Views that kernels make.

use std::collections::HashSet;
use std::sync::Mutex;

use amp::graphics::Float2;
use amp::prelude::*;
use amp::{AcceleratorKind, ErrorKind};

use crate::accelerators::views;
use crate::harness::everywhere;

#[restrict]
fn total(view: &ArrayView<u32, 2>) -> u32 {
    let mut sum = 0;
    for row in 0..view.extent()[0] {
        let row = view.project(row).unwrap();
        sum += (0..row.len()).map(|k| row[k]).sum::<u32>();
    }
    sum
}

#[restrict]
fn corner<'a>(
    view: &ArrayView<'a, u32, 3>,
    plane: usize,
    at: [i32; 2],
) -> amp::Result<ArrayView<'a, u32, 2>> {
    view.project(plane)?.section(at, [2, 2])
}

#[test]
fn parts_are_those_that_the_host_makes() {
    let data: Vec<u32> = (0..60).map(|k| k * k).collect();
    let cube = ArrayView::new([3, 4, 5], &data).unwrap();
    let results = agree!(16, |i| {
        let (plane, start) = (i % 4, (i / 4) as i32);
        let halves = cube.split_at(plane, i / 2).map(|(before, rest)| {
            (
                before.extent(),
                rest.extent(),
                if rest.is_empty() { 0 } else { rest[[0, 0, 0]] },
            )
        });
        let mut shrinking = cube.clone();
        for _ in 0..plane.min(2) {
            shrinking = shrinking
                .section([1, 0, 1], shrinking.extent() - [1, 0, 1])
                .unwrap();
        }
        (
            corner(&cube, plane, [start, 2 - start])
                .map(|corner| total(&corner))
                .ok(),
            halves.ok(),
            shrinking.view_as([2, 2 * i]).map(|flat| total(&flat)).ok(),
            shrinking[[0, 1, 1]],
        )
    });
    assert_eq!(results[5].0, Some(26 * 26 + 27 * 27 + 31 * 31 + 32 * 32));
}

#[test]
fn misfits_have_the_words_of_the_host() {
    let data = [0_u16; 12];
    let grid = ArrayView::new([3, 4], &data).unwrap();
    macro_rules! misfits {
        ($($attempt:expr;)*) => {$(
            let expected = $attempt.map(drop).unwrap_err();
            for view in views() {
                let error = parallel_for_each!(view, 1, |_| { $attempt.unwrap(); }).unwrap_err();
                assert_eq!(error.kind(), ErrorKind::Panic);
                let line = error.message().lines().next().unwrap();
                assert!(line.ends_with(expected.message()), "{error}\nis not\n{expected}");
            }
        )*};
    }
    misfits! {
        grid.section([-1, 0], [1, 1]);
        grid.project(3);
        grid.split_at(1, 5);
        grid.view_as([13]);
        grid.section([0, 0], [2, 2]).unwrap().view_as([4]);
        grid.view_as([3]).unwrap().reinterpret_as::<[u16; 2]>();
        ArrayView::new([5, 2], &data);
    }
}

#[restrict]
fn number(mut row: ArrayViewMut<u32, 1>, first: u32) {
    for k in 0..row.len() {
        row[k] += first + k as u32;
    }
}

#[test]
fn parts_are_written() {
    everywhere(|view| {
        let mut grid = Array::<u32, 2>::zeros_on(view, [3, 4])?;
        parallel_for_each!(2, |i| {
            let mut row = grid.project_mut(i + 1).unwrap();
            let (left, mut right) = row.split_at_mut(0, 1 + i).unwrap();
            number(left, 10);
            number(right.view_mut(), 20);
            right.section_mut(1, 1).unwrap().atomic(0).fetch_add(100);
        })?;
        assert_eq!(
            grid.to_vec()?,
            [0, 0, 0, 0, 10, 20, 121, 22, 10, 11, 20, 121]
        );
        parallel_for_each!(1, |_| grid.view_as_mut([2, 2]).unwrap()[[1, 1]] = 7)?;
        assert_eq!(grid[[0, 3]], 7);
        Ok(())
    });
}

#[test]
fn views_of_arrays_and_slices() {
    const TABLE: [u32; 6] = [1, 2, 3, 4, 5, 6];
    agree!(3, |i| {
        let mut local = [0; 6];
        let sum = {
            let mut grid = ArrayViewMut::new([3, 2], &mut local).unwrap();
            number(grid.project_mut(i).unwrap(), 5);
            total(&grid.view()) + total(&ArrayView::new([i, 2], &TABLE[..2 * i]).unwrap())
        };
        (local, sum)
    });
    everywhere(|view| {
        let mut rows = vec![0; 8];
        parallel_for_each!(view, 2, |i| {
            number(
                ArrayViewMut::new(4, &mut rows[4 * i..4 * i + 4]).unwrap(),
                i as u32,
            )
        })?;
        assert_eq!(rows, [0, 1, 2, 3, 1, 2, 3, 4]);
        Ok(())
    });
}

#[test]
fn views_of_tile_memory() {
    everywhere(|view| {
        let mut sums = [0; 2];
        parallel_for_each!(view, Extent::new([6]).tile([3]), |t| {
            let mut memory = t.tile_static::<u32, 2>([3, 2]);
            let first = 10 * t.global[0] as u32;
            number(
                ArrayViewMut::from(&mut memory)
                    .project_mut(t.local[0])
                    .unwrap(),
                first,
            );
            t.barrier.wait();
            if t.local[0] == 0 {
                sums[t.tile[0]] = total(&ArrayView::from(&memory).section([1, 0], [2, 2]).unwrap());
            }
        })?;
        assert_eq!(sums, [62, 182]);
        Ok(())
    });
}

#[test]
fn elements_are_read_as_other_types() {
    let data = [1.5_f32, -2.25, 1e-3, f32::MAX, 7.0, 0.1].map(|x| Float2::new(x, -x));
    let points = ArrayView::new(6, &data).unwrap();
    agree!(6, |i| {
        let rest = points.section(i, 6 - i).unwrap();
        let bytes = rest.reinterpret_as::<u8>().unwrap();
        (
            rest.reinterpret_as::<i32>().unwrap()[1],
            (bytes.len(), bytes[i + 2]),
            rest.reinterpret_as::<[i16; 3]>()
                .map(|triples| triples[1])
                .ok(),
            bytes
                .section(i, 8 - i % 4)
                .and_then(|some| some.reinterpret_as::<u32>())
                .map(|words| words[0])
                .ok(),
        )
    });
}

#[test]
fn elements_are_written_as_other_types() {
    everywhere(|view| {
        let mut halves = Array::<u16, 1>::zeros_on(view, 8)?;
        parallel_for_each!(2, |i| {
            let mut pairs = halves.reinterpret_as_mut::<Float2>().unwrap();
            pairs[i] = Float2::new(0.1, i as f32);
            pairs[i].y += 1.0;
        })?;
        assert_eq!(
            halves.reinterpret_as::<f32>()?.to_vec()?,
            [0.1, 1.0, 0.1, 2.0]
        );

        let narrower = parallel_for_each!(2, |i| halves.reinterpret_as_mut::<u8>().unwrap()[i] = 1);
        assert_eq!(narrower.unwrap_err().kind(), ErrorKind::Untranslatable);
        Ok(())
    });
}

static THREADS: Mutex<Option<HashSet<std::thread::ThreadId>>> = Mutex::new(None);

/// Formatting it notes the thread, which a kernel has no other way to do.
#[derive(Clone, Copy, Element)]
struct Witness;

impl std::fmt::Display for Witness {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let thread = std::thread::current().id();
        THREADS
            .lock()
            .unwrap()
            .get_or_insert_default()
            .insert(thread);
        std::thread::sleep(std::time::Duration::from_millis(2));
        Ok(())
    }
}

#[test]
fn the_host_shares_out_the_rows_of_a_view() {
    everywhere(|view| {
        if view.accelerator().kind() == AcceleratorKind::Host {
            let mut grid = Array::<u32, 2>::zeros_on(view, [200, 2])?;
            parallel_for_each!(200, |i| {
                print!("{}", Witness);
                number(grid.project_mut(i).unwrap(), i as u32);
            })?;
            let threads = THREADS.lock().unwrap().take().unwrap().len();
            assert_eq!(grid[[199, 1]], 200);
            assert!(threads > 1 || std::thread::available_parallelism().unwrap().get() == 1);
        }
        Ok(())
    });
}
