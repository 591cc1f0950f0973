//! Loops that a GPU runs several items at a time, against the same loop in plain Rust.

use library::prelude::*;

use crate::accelerators::views;
use crate::spy::Seen;

/// Around the edges of one work-item and of one work-group, for every size of element.
const SIZES: [usize; 6] = [2, 15, 16, 17, 100, 4099];

fn bytes(len: usize) -> Vec<u8> {
    (0..len)
        .map(|i| (i.wrapping_mul(2_654_435_761) >> 11) as u8)
        .collect()
}

fn floats(len: usize) -> Vec<f32> {
    bytes(len)
        .into_iter()
        .map(|byte| f32::from(byte) * 1.37 - 40.0)
        .collect()
}

/// Runs the body, which changes `$y`, as a `for` loop and on every accelerator. Gives whether a
/// GPU's code has 16-byte accesses.
macro_rules! is_widened {
    ($y:ident = $start:expr, $items:expr, |$i:ident| $body:expr) => {{
        let mut $y = $start;
        for $i in $items {
            $body;
        }
        let (expected, mut is_wide) = ($y, false);
        for view in views() {
            let accelerator = view.accelerator();
            let mut $y = $start;
            let seen = Seen::after(parallel_for_each!(view, $items, |$i| $body));
            assert!($y == expected, "on {accelerator}, over {:?}", $items);
            is_wide = seen.source().contains("uint4");
        }
        is_wide
    }};
}

#[test]
fn floats_and_bytes() {
    for n in SIZES {
        let (x, b, a, k) = (floats(n), bytes(n), 0.3_f32, 77);
        assert!(is_widened!(y = floats(n + 3), 0..n, |i| y[i] += a * x[i]));
        assert!(is_widened!(y = bytes(n + 3), 0..n, |i| y[i] = b[i].saturating_add(k)));
        assert!(is_widened!(y = bytes(n), 0..n, |i| y[i] =
            (b[i] as u32 * 3 / 2).min(255) as u8));
    }
}

#[test]
fn mixed_sizes() {
    for n in SIZES {
        let (x, b) = (floats(n), bytes(n));
        assert!(is_widened!(y = floats(n), 0..n, |i| y[i] = b[i] as f32 / 255.0));
        assert!(is_widened!(y = vec![false; n], 0..n, |i| y[i] = x[i] > 100.0));
        assert!(is_widened!(y = vec![0_i64; n], 0..n, |i| y[i] =
            x[i] as i64 - b[i] as i64 - i as i64));
    }
}

#[test]
fn structs() {
    for n in SIZES {
        let pixels: Vec<[u8; 3]> = bytes(3 * n).as_chunks().0.to_vec();
        assert!(is_widened!(y = vec![[9_u8; 4]; n], 0..n, |i| y[i] =
            [pixels[i][2], pixels[i][1], pixels[i][0], 255]));
        assert!(is_widened!(y = pixels.clone(), 0..n, |i| y[i][1] = i as u8));
    }
}

#[test]
fn every_misalignment() {
    let (x, b) = (floats(200), bytes(200));
    for (from, by) in (0..17).map(|k| (k * 5 % 17, k)) {
        assert!(is_widened!(y = bytes(180), from..180 - by, |i| y[i] =
            b[i + by].wrapping_sub(b[i])));
        assert!(is_widened!(y = floats(200), from..170, |i| y[i + by] += x[i + 1]));
    }
}

#[test]
fn stores_under_a_condition_leave_the_rest() {
    for n in SIZES {
        let b = bytes(n);
        assert!(is_widened!(y = vec![7_u8; n], 0..n, |i| if b[i] > 128 {
            y[i] = b[i]
        }));
        assert!(is_widened!(y = floats(n), 0..n, |i| if y[i] < 0.0 {
            y[i] = 0.0
        }));
    }
}

#[test]
fn other_buffers_are_gathered() {
    for n in SIZES {
        let (b, table) = (bytes(n), floats(256));
        assert!(is_widened!(y = floats(n), 0..n, |i| y[i] =
            table[b[i] as usize] + b[n - 1 - i] as f32));
    }
}

#[test]
fn separate_parts_of_one_buffer() {
    for n in SIZES {
        assert!(is_widened!(y = bytes(2 * n + 1), 0..n, |i| y[i] ^= y[i + n + 1]));
        assert!(is_widened!(y = floats(n + 1), 0..n, |i| y[i + 1] -= y[0]));
    }
}

#[test]
fn stores_that_widening_would_spread_out_are_left_alone() {
    let x = floats(1000);
    assert!(!is_widened!(y = floats(2000), 0..1000, |i| y[2 * i] = x[i]));
    assert!(!is_widened!(y = floats(1000), 0..1000, |i| y[999 - i] = x[i]));
}

/// Adds a section of `x` to one of `y`, both of the given extent.
fn add_sections<const N: usize>(whole: [usize; N], origins: [[usize; N]; 2], extent: [usize; N]) {
    let len = whole.iter().product();
    let (data, mut results) = (bytes(len), Vec::new());
    for view in views() {
        let accelerator = view.accelerator();
        let mut sums = vec![3_u8; len];
        let (x, mut y) = (
            ArrayView::new(whole, &data).unwrap(),
            ArrayViewMut::new(whole, &mut sums).unwrap(),
        );
        let (from, mut to) = (
            x.section(origins[0], extent).unwrap(),
            y.section_mut(origins[1], extent).unwrap(),
        );
        let seen = Seen::after(parallel_for_each!(view, to.extent(), |idx| to[idx] =
            to[idx].wrapping_add(from[idx])));
        assert!(seen.source().contains("uint4"));
        drop(to);
        drop(y);
        results.push((accelerator, sums));
    }
    let mut expected = vec![3_u8; len];
    for item in 0..extent.iter().product() {
        let [from, to] = origins.map(|origin| {
            let coordinate =
                |k: usize| item / extent[k + 1..].iter().product::<usize>() % extent[k];
            (0..N).fold(0, |element, k| {
                element * whole[k] + origin[k] + coordinate(k)
            })
        });
        expected[to] = data[from].wrapping_add(3);
    }
    for (accelerator, sums) in results {
        assert!(sums == expected, "on {accelerator}");
    }
}

#[test]
fn sections_of_any_rank() {
    add_sections([300], [[5], [18]], [250]);
    add_sections([90, 3], [[1, 0], [7, 0]], [80, 3]);
    add_sections([3, 5, 2, 7], [[0; 4]; 2], [3, 5, 2, 7]);
    add_sections([5, 601], [[0, 30], [1, 3]], [4, 555]);
    add_sections([3, 4, 528], [[1, 0, 16], [0, 1, 0]], [2, 3, 512]);
}

#[test]
fn a_fault_names_its_own_item() {
    let (mut divisors, mut y) = (vec![1_u8; 1000], vec![0_u8; 1000]);
    for item in [3, 517, 999] {
        divisors.fill(1);
        divisors[item] = 0;
        for view in views() {
            let accelerator = view.accelerator();
            let result = parallel_for_each!(view, 3..1000, |i| y[i] = 200 / divisors[i]);
            assert_eq!(
                result.unwrap_err().item(),
                Some(&[item][..]),
                "on {accelerator}"
            );
        }
    }
}
