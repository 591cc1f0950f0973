//! Unmarked methods that hide marked ones, and so run on `host` in their place.
#![allow(clippy::pedantic)]

use amp::prelude::*;
use amp::{Atomic, TileStatic};

use crate::wrapping::on_its_own;

#[derive(Clone, Copy, Debug, PartialEq, Element)]
enum Either {
    Count(u32),
    Flags([bool; 4]),
}

#[restrict]
trait Seen {
    fn position(&self, i: usize) -> usize {
        i
    }

    fn sum(&self, a: &mut TileStatic<u32, 1>, b: &mut TileStatic<u32, 1>) -> u32 {
        a[0] + b[0]
    }

    fn set(&self, _: Atomic<'_, Either>) {}
}

#[derive(Clone, Copy, Element)]
struct Hider;

/// Only an impl for one type can tell that a method is hidden.
#[restrict]
impl<T: Element> Seen for T {}

impl Hider {
    fn position(&self, i: usize) -> usize {
        i + 100
    }

    fn sum(&self, a: &mut TileStatic<u32, 1>, b: &mut TileStatic<u32, 1>) -> u32 {
        let (a, b) = (&mut a[0], &mut b[0]);
        assert!(!std::ptr::eq(a, b), "two `&mut`s have one target");
        *a + *b
    }

    fn set(&self, either: Atomic<'_, Either>) {
        let count = either.field(|either| match either {
            Either::Count(count) => count,
            Either::Flags(_) => &0,
        });
        count.store(u32::MAX);
    }
}

#[restrict]
fn shared(t: TiledIndex<1>) -> TileStatic<u32, 1> {
    t.tile_static(1)
}

#[test]
fn a_hidden_method_is_never_given_tile_memory() {
    let on = Accelerator::host().default_view();
    let mut y = Array::<u32, 1>::zeros_on(&on, 4).unwrap();
    parallel_for_each!(y.extent().tile([1]), |t| {
        let (mut a, mut b) = (shared(t), shared(t));
        a[0] = 3;
        y[t] = Hider.sum(&mut a, &mut b);
    })
    .unwrap();
    assert_eq!(y.to_vec().unwrap(), [6; 4]);
}

#[test]
fn a_hidden_method_cannot_write_the_payload_of_another_variant() {
    let on = Accelerator::host().default_view();
    let mut y = [Either::Count(0), Either::Flags([true; 4])];
    let error = parallel_for_each!(&on, 2, |i| Hider.set(y.atomic(i))).unwrap_err();
    assert_eq!(
        error.message(),
        "the closure must refer to a field of the element"
    );
    assert_eq!(y, [Either::Count(u32::MAX), Either::Flags([true; 4])]);
}

#[test]
fn a_hidden_method_can_choose_any_element_of_a_view() {
    let host = Accelerator::host().default_view();
    for home in Accelerator::all() {
        let home = home.default_view();
        let (x, mut y) = (on_its_own(&home), on_its_own(&home));
        let (x_view, mut y_view) = (x.view(), y.view_mut());
        parallel_for_each!(&host, 2, |i| {
            y_view[Hider.position(i)] = x_view[Hider.position(i)] + 1000;
        })
        .unwrap();
        drop(y_view);
        parallel_for_each!(y.extent(), |k| y[k] += 1).unwrap();
        let y = y.to_vec().unwrap();
        assert_eq!([y[1], y[100], y[101], y[102]], [2, 1101, 1102, 103]);
    }
}

#[test]
fn a_kernel_with_a_hidden_method_overwrites_poison() {
    let on = Accelerator::host().default_view();
    let mut y = Array::<usize, 1>::zeros_on(&on, 4).unwrap();
    assert!(parallel_for_each!(y.extent(), |k| y[k] = 1 / k[0]).is_err());
    parallel_for_each!(2, |i| y[i] = Hider.position(i)).unwrap();
    let first = y.section([0], [2]).unwrap().to_vec().unwrap();
    assert_eq!(first, [100, 101]);
    assert!(y.to_vec().is_err());
}

#[test]
fn a_hidden_method_cannot_read_poison() {
    let on = Accelerator::host().default_view();
    let (mut x, mut y) = (on_its_own(&on), [0; 2]);
    assert!(parallel_for_each!(100..102, |i| x[i] = 1 / (i - 100)).is_err());
    let read = parallel_for_each!(2, |i| y[i] = x[Hider.position(i)]);
    let changed = parallel_for_each!(2, |i| x[i] += x[Hider.position(i)]);
    for outcome in [read, changed] {
        assert_eq!(outcome.unwrap_err().message(), "attempt to divide by zero");
    }
}
