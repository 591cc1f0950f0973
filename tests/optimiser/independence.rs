//! Which loops `host` may share among threads.

use library::prelude::*;

use crate::spy::{Seen, seen};

macro_rules! assert_independent {
    ($($launch:tt)*) => {
        assert!(seen!($($launch)*).plan.independent);
    };
}

macro_rules! assert_dependent {
    ($($launch:tt)*) => {
        assert!(!seen!($($launch)*).plan.independent);
    };
}

/// The items are not independent, and two of them show it.
macro_rules! assert_refused {
    ($($launch:tt)*) => {
        let host = Accelerator::host().default_view();
        let error = parallel_for_each!(&host, $($launch)*).unwrap_err();
        assert_eq!(error.kind(), library::ErrorKind::DataRace, "{error}");
        assert!(!Seen::after(Ok(())).plan.independent);
    };
}

#[test]
fn one_dimension() {
    let (n, mut y) = (50, vec![0_usize; 200]);
    assert_independent!(n, |i| y[i] += 1);
    assert_independent!(n, |i| y[i + 1] = i);
    assert_independent!(n, |i| y[n - 1 - i] = i);
    assert_independent!(n, |i| y[2 * i] = y[2 * i + 1]);
    assert_independent!(n, |i| y[i] = y[i + n]);
    assert_independent!(1..n, |i| y[i] = y[0]);
    assert_independent!(n / 2, |i| y.swap(i, n - 1 - i));

    assert_independent!(n, |i| if i == 0 { y[0] = 1 } else { y[i] = 2 });
    assert_independent!(n, |i| if i == 7 {
        y[100] = 1
    });
    assert_independent!(n, |i| for k in 0..4 {
        y[i + k * n] = k
    });
    assert_independent!(1, |_| y[3] = y[4]);

    assert_refused!(n, |i| y[0] = i);
    assert_refused!(n, |i| y[i] = y[i + 1]);
    // Item 0 leaves its element as it was.
    assert_dependent!(n, |i| y[i] = y[0]);
    assert_refused!(n, |i| y[i] = y[n - 1 - i]);
    assert_refused!(n, |i| y[i] = y[i + n - 1]);
    assert_refused!(n, |i| y[i / 2] = i);
    assert_refused!(n, |i| y[i % 49] = i);
    assert_refused!(n, |i| y[2 * i] = y[2 * i + 2]);
    assert_refused!(300, |i| y[(i as u8 / 2) as usize] = i);
    assert_refused!(n, |i| y[i.wrapping_mul(1 << (usize::BITS - 1)).min(1)] = i);
}

#[test]
fn rows_and_columns() {
    let ([h, w], mut y) = ([6, 8], vec![0_usize; 400]);
    assert_independent!([h, w], |[r, c]| y[r * w + c] = r);
    assert_independent!([h, w], |[r, c]| y[c * h + r] = r);
    assert_independent!([h, w], |[r, c]| y[(h - 1 - r) * w + c] = r);
    assert_independent!([h, w], |[r, c]| y[r * 2 * w + c] = y[r * 2 * w + w + c]);
    assert_independent!([h, 16], |[r, c]| if c < w {
        y[r * w + c] = r
    });
    assert_independent!([2, h, w], |[k, r, c]| y[(r * w + c) * 2 + k] = r);
    assert_independent!(h, |r| for c in 1..w {
        y[r * w + c] += y[r * w + c - 1]
    });
    assert_independent!(h, |r| for at in r * w..(r + 1) * w {
        y[at] = r
    });
    assert_independent!(h, |r| for at in r * w..(r * w + w).min(43) {
        y[at] = r
    });
    assert_independent!(h, |r| {
        let mut c = 0;
        while c < w {
            y[r * w + c] = r;
            c += 1;
        }
    });

    assert_refused!([h, w], |[r, c]| y[r * (w - 1) + c] = r);
    assert_refused!([h, w], |[r, c]| y[r + c] = r);
    assert_refused!([h, w], |[r, c]| y[r] = c);
    assert_refused!([h, h], |[r, c]| y[r * h + c] = y[c * h + r]);
    assert_refused!(h, |r| for c in 0..=w {
        y[r * w + c] = r
    });
}

#[test]
fn coordinates_found_by_division() {
    let ([d, h, w], mut y) = ([3, 6, 8], vec![0_usize; 400]);
    assert_independent!(h * w, |i| y[(i / w) * w + i % w] = i);
    assert_independent!(h * w, |i| y[(i % w) * h + i / w] = i);
    assert_independent!(h * w - 3, |i| y[(i / w) * (w + 2) + (i - i / w * w)] = i);
    assert_independent!(d * h * w, |i| y
        [(i % w * h + i / w % h) * d + i / (w * h)] =
        i);
    assert_independent!(d * h * w, |i| {
        let (plane, rest) = (i / (w * h), i % (w * h));
        y[(rest % w * h + rest / w) * d + plane] = i;
    });
    assert_refused!(h * w, |i| y[(i / w) * (w - 1) + i % w] = i);
    assert_dependent!(d * h * w, |i| y[i % w * h + i / w % h] = i);

    let mut whole = ArrayViewMut::new([20, 20], &mut y).unwrap();
    let mut part = whole.section_mut([2, 3], [h, w]).unwrap();
    assert_independent!(part.extent(), |idx| part[idx] = 1);
    assert_independent!(h * w, |i| part[[i / w, i % w]] = i);
    assert_independent!([w, h], |[c, r]| part[[r, c]] = 1);
}

#[test]
fn borrows_and_reads_count_even_if_nothing_uses_them() {
    let ([h, w], mut y) = ([6, 8], vec![0_usize; 100]);
    assert_independent!(h, |r| for cell in &mut y[r * w..(r + 1) * w] {
        *cell = r
    });
    assert_dependent!(h, |r| y[r * w..(r + 1) * w + 1][0] = r);
    assert_dependent!(h, |i| {
        let _neighbour = y[i + 1];
        y[i] = i;
    });
    assert_dependent!(h, |i| {
        let _neighbour = &mut y[i + 1];
        y[i] = i;
    });
}

#[test]
fn fields_of_one_element_are_not_independent() {
    let mut pairs = vec![[0_u32; 2]; 10];
    assert_independent!(10, |i| pairs[i][0] = pairs[i][1]);
    assert_dependent!([10, 2], |[i, k]| pairs[i][k] = 1);
}

#[test]
fn indices_from_data_prove_nothing() {
    let (order, mut y) = (vec![2, 0, 1], vec![0_usize; 30]);
    assert_dependent!(3, |i| y[order[i]] = i);
    assert_independent!(3, |i| y[i * 10 + order[i] % 10] = i);
}

#[test]
fn a_reference_into_either_of_two_views_is_a_borrow() {
    let (mut a, mut b) = ([0_u8; 8], [0_u8; 8]);
    let mut a = ArrayViewMut::new(8, &mut a).unwrap();
    let mut b = ArrayViewMut::new(8, &mut b).unwrap();
    assert_independent!(8, |i| {
        let _view = if i < 4 { &mut a } else { &mut b };
    });
    assert_dependent!(8, |i| {
        let view = if i < 4 { &mut a } else { &mut b };
        let _unused = &mut view[0];
    });
}

#[test]
fn a_field_beside_a_payload_is_not_shared() {
    let (mut bare, mut beside) = ([(0_u32, true); 8], [(0_u32, Some(1_u8)); 8]);
    assert_independent!(8, |_| bare.atomic(0).field(|cell| &cell.0).store(1));
    assert_independent!(8, |i| beside.atomic(i).field(|cell| &cell.0).store(1));
    assert_dependent!(8, |_| beside.atomic(0).field(|cell| &cell.0).store(1));
}
