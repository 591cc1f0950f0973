//! What kernels capture, and how it is borrowed.

use std::rc::Rc;
use std::sync::{Arc, Mutex};

use amp::prelude::*;

use crate::harness::everywhere;

#[test]
fn owners_of_slices() {
    let (boxed, shared) = (Box::<[u32]>::from([1, 2]), Arc::<[u32]>::from([100, 200]));
    let counted = Rc::new(vec![10, 20]);
    everywhere(|view| {
        let locked = Mutex::new(vec![0; 2]);
        let (mut guard, mut array) = (locked.lock().unwrap(), [0; 2]);
        parallel_for_each!(view, 2, |i| {
            guard[i] = boxed[i] + counted[i] + shared[i];
            array[i] = guard[i] + counted.iter().sum::<u32>();
        })?;
        assert_eq!((&guard[..], array), (&[111, 222][..], [141, 252]));
        Ok(())
    });
}

#[test]
fn types_may_be_inferred_from_the_kernel() {
    everywhere(|view| {
        let (a, x, mut y) = (2.0, vec![1.5; 3], vec![0.0; 3]);
        parallel_for_each!(view, 3, |i| y[i] = a * x[i] + i as f32)?;
        assert_eq!(y, [3.0, 4.0, 5.0]);
        Ok(())
    });
}

#[test]
fn changed_values_reach_a_repeated_launch() {
    everywhere(|view| {
        let mut out = vec![0; 40];
        for step in 0..40 {
            let (flag, pair) = (step % 2 == 0, (step as u8, Some(step as i64)));
            parallel_for_each!(view, 1, |i| out[i + step] = if flag {
                pair.0.into()
            } else {
                -pair.1.unwrap_or(0)
            })?;
        }
        assert!(
            out.into_iter()
                .eq((0..40).map(|k| if k % 2 == 0 { k } else { -k }))
        );
        Ok(())
    });
}

struct Model {
    label: String,
    settings: Settings,
    input: Vec<f32>,
    output: Vec<f32>,
}

#[derive(Clone, Copy, Element)]
struct Settings {
    gain: f32,
    curve: [f32; 50],
}

#[restrict]
impl Settings {
    fn apply(&self, k: usize) -> f32 {
        self.curve[k] * self.gain
    }
}

impl Model {
    fn run(&mut self, view: &AcceleratorView) -> amp::Result<()> {
        parallel_for_each!(view, self.output.len(), |i| {
            self.output[i] = self.input[i] * self.settings.gain + self.settings.apply(i + 40);
        })
    }
}

#[test]
fn fields_are_captured_one_by_one() {
    everywhere(|view| {
        let settings = Settings {
            gain: 2.0,
            curve: std::array::from_fn(|k| k as f32),
        };
        let mut model = Model {
            label: "kept".into(),
            settings,
            input: vec![1.0, 2.0],
            output: vec![0.0; 2],
        };
        model.run(view)?;
        let label = &mut model.label;
        parallel_for_each!(view, 2, |i| model.input[i] = model.output[i])?;
        assert_eq!((label.as_str(), model.input), ("kept", vec![82.0, 86.0]));
        Ok(())
    });
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Counter(u32);

#[restrict]
impl Counter {
    fn add(&mut self, amount: u32) {
        self.0 += amount;
    }

    // On a slice, this name would write.
    fn reverse(&self) -> u32 {
        self.0.reverse_bits()
    }

    fn get(&self) -> u32 {
        self.0
    }
}

#[test]
fn a_method_on_an_element_decides_the_borrow() {
    let read_only = vec![Counter(1), Counter(2)];
    everywhere(|view| {
        let (mut owned, mut fixed, mut backing) =
            (read_only.clone(), [Counter(0); 2], read_only.clone());
        let mut array = Array::from_slice_on(view, 2, &read_only)?;
        let slice = &mut backing[..];
        parallel_for_each!(2, |i| {
            let amount = read_only[i].get();
            owned[i].add(amount);
            fixed[i].add(owned[i].get());
            slice[i].add(10);
            array[i].add(20);
        })?;
        let expected = [[2, 4], [2, 4], [11, 12], [21, 22]].map(|pair| pair.map(Counter).to_vec());
        assert_eq!([owned, fixed.to_vec(), backing, array.to_vec()?], expected);
        Ok(())
    });
    let (fixed, single) = ([Counter(3), Counter(4)], Counter(5));
    agree!(2, |i| (
        fixed[i].get(),
        single.reverse(),
        fixed.map(|counter| counter.0)
    ));
}

#[test]
#[expect(non_snake_case)]
fn capitals_may_be_variables_or_constants() {
    const N: usize = 2;
    everywhere(|view| {
        for K in [3, 4] {
            let (A, mut C) = (vec![K; N], vec![[0; N]; N]);
            parallel_for_each!(view, N, |i| C[i] = [A[i] * K; N])?;
            assert_eq!(C, [[K * K; N]; N]);
        }
        Ok(())
    });
}

#[test]
fn inside_macro_rules() {
    // Its `i` and `scale` are not its caller's, and `$value` keeps its grouping.
    macro_rules! fill {
        ($view:expr, $target:expr, $index:ident => $value:expr) => {
            parallel_for_each!($view, $target.len(), |i| {
                let ($index, scale) = (i + 1, 10);
                $target[i] = $value * scale;
            })
        };
    }

    everywhere(|view| {
        let (mut out, scale, i) = ((vec![0; 2], ()), 3, 100);
        fill!(view, out.0, k => k * scale + i)?;
        assert_eq!(out.0, [1030, 1060]);
        fill!(view, out.0, i => i + scale)?;
        assert_eq!(out.0, [40, 50]);
        Ok(())
    });
}

#[test]
fn subscripts_of_any_integer_type() {
    everywhere(|view| {
        let data: Vec<f32> = (0..6).map(|k| (k * k) as f32).collect();
        let (line, grid) = (ArrayView::new(6, &data)?, ArrayView::new([2, 3], &data)?);
        let mut out = [0.0; 2];
        parallel_for_each!(view, 2, |i| out[i] = line[i as i8 + 2].sqrt()
            + line[1]
            + grid[[1, i as i64]]
            + grid[[i as u8, 2]])?;
        assert_eq!(out, [16.0, 45.0]);
        Ok(())
    });
}

#[test]
fn items_that_share_an_element_are_still_safe() {
    everywhere(|view| {
        let (mut found, haystack) = ([false], vec![7; 50_000]);
        parallel_for_each!(view, haystack.len(), |i| if haystack[i] == 7 {
            found[0] = true
        })?;
        assert!(found[0]);
        Ok(())
    });
}

type Canvas<'a> = ArrayViewMut<'a, u32, 1>;

#[derive(Capture)]
struct Pen<'a> {
    canvas: Canvas<'a>,
}

#[derive(Capture)]
struct Plotter<'a> {
    pen: Pen<'a>,
}

#[restrict]
impl Plotter<'_> {
    fn plot(&mut self, position: usize) {
        self.pen.canvas[position] = 1;
    }
}

#[test]
fn a_struct_is_writable_through_aliases_and_other_structs() {
    everywhere(|view| {
        let mut dots = [0; 3];
        let canvas = ArrayViewMut::new([3], &mut dots)?;
        let mut plotter = Plotter {
            pen: Pen { canvas },
        };
        parallel_for_each!(view, 2, |i| plotter.plot(i))?;
        drop(plotter);
        assert_eq!(dots, [1, 1, 0]);
        Ok(())
    });
}
