//! References and slices, whatever memory they point into.
#![expect(clippy::needless_borrow, reason = "that spelling is what is tested")]

use amp::prelude::*;

use crate::harness::everywhere;

#[restrict]
fn bump(target: &mut i32, by: &i32) {
    *target += *by;
}

#[restrict]
fn total(values: &[i32]) -> i32 {
    values.iter().sum()
}

#[restrict]
fn larger<'a>(a: &'a mut i32, b: &'a mut i32) -> &'a mut i32 {
    if *a > *b { a } else { b }
}

#[test]
fn one_helper_serves_every_kind_of_memory() {
    const TABLE: [i32; 3] = [100, 200, 300];
    let (shared, step) = (vec![1, 2, 3], (10, 20));
    everywhere(|view| {
        let mut out = vec![(0, [0, 0]); 3];
        parallel_for_each!(view, 3, |i| {
            let mut local = [5, 6];
            bump(&mut local[i % 2], &shared[i]);
            bump(&mut out[i].0, &local[i % 2]);
            bump(&mut out[i].1[0], &TABLE[i]);
            bump(&mut out[i].1[1], &step.1);
            bump(
                &mut out[i].0,
                &(total(&shared) + total(&local) + total(&TABLE[1..]) + total(&[])),
            );
        })?;
        assert_eq!(out, [(524, [100, 20]), (527, [200, 20]), (528, [300, 20])]);
        Ok(())
    });
}

#[test]
fn a_reference_is_chosen_at_run_time() {
    everywhere(|view| {
        let (mut left, mut right) = (vec![1, 9, 1, 1], vec![5, 5, 0, 5]);
        parallel_for_each!(view, 4, |i| {
            let mut local = if i == 3 { 50 } else { 0 };
            *larger(larger(&mut left[i], &mut right[i]), &mut local) += 100;
            left[i] += local;
        })?;
        assert_eq!((left, right), (vec![1, 109, 101, 151], vec![105, 5, 0, 5]));
        Ok(())
    });
    let (shared, other) = (vec![1, 2, 3, 4], vec![7, 8]);
    agree!(8, |i| {
        let (short, long) = ([i as i32], [1, 2, i as i32]);
        let mut slice: &[i32] = match i % 4 {
            0 => &shared,
            1 => &other[1..],
            2 => &short,
            _ => &long,
        };
        let mut sum = 0;
        while let [first, rest @ ..] = slice {
            sum = sum * 10 + first;
            slice = rest;
        }
        sum
    });
}

#[test]
fn references_are_swapped_in_a_loop() {
    agree!(5, |i| {
        let (mut a, mut b) = ([1, 0, 0, 0], [0; 4]);
        let (mut now, mut next) = (&mut a, &mut b);
        for _ in 0..i {
            for k in 0..4 {
                next[k] = now[k] + now[(k + 3) % 4];
            }
            std::mem::swap(&mut now, &mut next);
        }
        *now
    });
}

#[test]
fn coercions_strip_references() {
    #[restrict]
    fn read(value: &i32) -> i32 {
        *value
    }

    agree!(2, |i| {
        let mut value = i as i32;
        let mut once = &mut value;
        let before = read(&&once);
        bump(&mut once, &&5);
        let stripped: &i32 = &&once;
        let copy = *stripped;
        *once += 1;
        (before, copy, value)
    });
}

#[test]
fn sub_slices_and_their_methods() {
    let data: Vec<i32> = (1..=6).collect();
    agree!(9, |i| (total(&data[i..]), total(&data[..i]), data[1..][i]));
    agree!(64, |i| total(&data[i / 8..i % 8]));
    agree!(64, |i| total(&data[i / 8..=i % 8]));
    agree!(8, |i| {
        let (head, tail) = data.split_at(i);
        let ends = (
            head.first().copied(),
            tail.last().copied(),
            data.get(i).copied(),
            data.get(i..4).map(total),
        );
        (head.len(), tail.is_empty(), ends, head.contains(&3))
    });
    agree!(6, |i| {
        let mut local = [0; 5];
        local.copy_from_slice(&data[..5]);
        local.swap(0, i);
        local[1..].reverse();
        let (low, high) = local.split_at_mut(2);
        high[..2].fill(low[0]);
        *low.last_mut().unwrap() += std::mem::replace(&mut high[2], 0);
        local
    });
    agree!(3, |i| {
        let mut local = [0; 2];
        local.copy_from_slice(&data[..i]);
        local
    });
}

#[test]
fn each_item_writes_its_own_row() {
    everywhere(|view| {
        let (rows, width) = (500, 7);
        let mut out = vec![0; rows * width];
        parallel_for_each!(view, rows, |r| {
            for (c, cell) in out[r * width..(r + 1) * width].iter_mut().enumerate() {
                *cell = r * width + c;
            }
        })?;
        assert!(out.into_iter().eq(0..rows * width));
        Ok(())
    });
}

#[test]
fn whole_containers_are_passed_to_helpers() {
    #[restrict]
    fn set(out: &mut [usize], i: usize) {
        out[i] = out.len() - i;
    }

    #[restrict]
    fn transpose(
        from: &ArrayView<'_, usize, 2>,
        to: &mut ArrayViewMut<'_, usize, 2>,
        at: Index<2>,
    ) {
        to[[at[1], at[0]]] = from[at] + from.extent()[0] * 10;
    }

    fn through_slice(view: &AcceleratorView, out: &mut [usize]) -> amp::Result<()> {
        parallel_for_each!(view, out.len(), |i| set(out, i))
    }

    everywhere(|view| {
        let (mut a, mut b, mut c) = (vec![0; 6], vec![0; 6], [0; 6]);
        through_slice(view, &mut a)?;
        parallel_for_each!(view, 6, |i| {
            set(&mut b, i);
            set(&mut c, i);
        })?;
        assert_eq!([&a[..], &b, &c], [[6, 5, 4, 3, 2, 1]; 3]);

        let (from, mut to) = (
            ArrayView::new([2, 3], &a)?,
            ArrayViewMut::new([3, 2], &mut b)?,
        );
        parallel_for_each!(view, from.extent(), |at| transpose(&from, &mut to, at))?;
        assert_eq!(to.to_vec()?, [26, 23, 25, 22, 24, 21]);
        Ok(())
    });
}

#[derive(Capture)]
struct Field<'a> {
    cells: ArrayViewMut<'a, f32, 2>,
    weights: &'a [f32],
    scale: f32,
}

#[restrict]
impl Field<'_> {
    fn weigh(&mut self, at: Index<2>) {
        self.cells[at] += self.window(at[1]).mean() * self.scale;
    }

    fn window(&self, start: usize) -> Window<'_> {
        Window {
            values: &self.weights[start..start + 2],
        }
    }
}

#[derive(Capture)]
struct Window<'a> {
    values: &'a [f32],
}

#[restrict]
impl Window<'_> {
    fn mean(&self) -> f32 {
        self.values.iter().sum::<f32>() / self.values.len() as f32
    }
}

#[test]
fn structs_hold_views() {
    everywhere(|view| {
        let mut cells = [1.0; 4];
        let mut field = Field {
            cells: ArrayViewMut::new([2, 2], &mut cells)?,
            weights: &[1.0, 2.0, 4.0],
            scale: 2.0,
        };
        parallel_for_each!(view, field.cells.extent(), |at| field.weigh(at))?;
        drop(field);
        assert_eq!(cells, [4.0, 7.0, 4.0, 7.0]);
        Ok(())
    });
}

#[test]
fn assignments_and_constructors_strip_references_too() {
    agree!(3, |i| {
        let (mut value, mut other) = (i, 5);
        let mut borrowed = &mut value;
        let mut chosen: &usize = &other;
        if i > 0 {
            chosen = &borrowed;
        }
        let wrapped: Option<&usize> = if i < 3 { Some(&borrowed) } else { None };
        let copies = (*chosen, *wrapped.unwrap());
        *borrowed += 10;
        std::mem::swap(&mut other, &mut borrowed);
        (copies, value, other)
    });
}
