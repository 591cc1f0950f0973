//! Generic code from a crate with overflow checks. Instantiated here it has none, though the kernel
//! that the compiler sees does.
#![allow(clippy::pedantic)]

use amp::direct3d::mad;
use amp::prelude::*;
use amp::ErrorKind;

#[test]
fn what_follows_a_missing_check_is_still_checked() {
    let (on, mut y) = (Accelerator::host().default_view(), [0; 100]);
    // Were there a check, no subscript would be under 200 or over 255.
    let outcome = parallel_for_each!(&on, 100, |i| {
        y[usize::from(mad(i as u8, 1, 200)).wrapping_sub(200)] = 1
    });
    let error = outcome.unwrap_err();
    assert_eq!(
        (error.kind(), error.item()),
        (ErrorKind::OutOfBounds, Some(&[56][..]))
    );
}

#[test]
fn items_that_wrap_to_one_element_share_a_thread() {
    let (on, mut y) = (Accelerator::host().default_view(), [0; 256]);
    let launch = || parallel_for_each!(&on, 256, |i| y[usize::from(mad(i as u8, 2, 0))] += 1);
    let explanations = amp::explain(launch).unwrap();
    assert!(explanations[0].method().contains("on one thread"));
    assert_eq!(y[..4], [2, 0, 2, 0]);
}

#[test]
fn what_follows_a_missing_check_is_read_and_written() {
    let host = Accelerator::host().default_view();
    for home in Accelerator::all() {
        let home = home.default_view();
        let (mut x, mut y) = (on_its_own(&home), on_its_own(&home));
        let (x_view, mut y_view) = (x.view_mut(), y.view_mut());
        parallel_for_each!(&host, 100, |i| {
            let k = mad(i as u8, 1, 200);
            y_view[k] = x_view[k] + 1000;
        })
        .unwrap();
        drop(y_view);
        parallel_for_each!(y.extent(), |k| y[k] += 1).unwrap();
        assert_eq!(y.to_vec().unwrap()[42..46], [1043, 1044, 45, 46]);
    }
}

/// Its elements are their positions, and are nowhere but on `home`.
pub fn on_its_own(home: &AcceleratorView) -> Array<usize, 1> {
    let mut array = Array::zeros_on(home, 256).unwrap();
    parallel_for_each!(array.extent(), |k| array[k] = k[0]).unwrap();
    array
}
