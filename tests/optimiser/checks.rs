//! Which launches are left with no check, and so need not block.

use library::prelude::*;

use crate::spy::seen;

macro_rules! assert_proved {
    ($($launch:tt)*) => {
        let seen = seen!($($launch)*);
        assert!(!seen.plan.launch.can_fail, "{}", seen.source());
    };
}

/// For a launch that happens to succeed with this data, but might not with other data.
macro_rules! assert_checked {
    ($($launch:tt)*) => {
        assert!(seen!($($launch)*).plan.launch.can_fail);
    };
}

fn vectors(n: usize) -> (Vec<f32>, Vec<f32>) {
    (vec![1.0; n], vec![0.0; n])
}

#[test]
fn element_wise_loops() {
    let (n, (x, mut y)) = (100, vectors(100));
    assert_proved!(n, |i| y[i] += 2.0 * x[i]);
    assert_proved!(1..n - 1, |i| y[i] = x[i - 1] + x[i + 1]);
    assert_proved!(n, |i| y[i] = x[n - 1 - i]);
    assert_proved!(n / 2, |i| y[i] = x[2 * i] + x[2 * i + 1]);
    assert_proved!(n, |i| y[i] = x[i / 2] + x[i >> 1] + x[i & 63]);
    assert_proved!(n, |i| y[i] = x[(i + 1) % n] + x[(i + n - 1) % n]);
}

#[test]
fn guards() {
    let (n, (x, mut y)) = (100, vectors(100));
    assert_proved!(128, |i| if i < n {
        y[i] = x[i]
    });
    assert_proved!(n, |i| if i + 1 < n {
        y[i] = x[i + 1]
    });
    assert_proved!(n, |i| if i > 0 && i < n - 1 {
        y[i] = x[i - 1] + x[i + 1]
    });
    assert_proved!(n, |i| y[i] = if i > 0 && i < n - 1 {
        x[i - 1] + x[i + 1]
    } else {
        x[i]
    });
    assert_proved!(n, |i| {
        if i == 0 || i == n - 1 {
            return;
        }
        y[i] = x[i - 1] + x[i + 1];
    });
    assert_proved!(n, |i| {
        let is_inside = i >= 2 && i + 2 < x.len();
        y[i] = if is_inside { x[i - 2] + x[i + 2] } else { 0.0 };
    });
    assert_proved!(n, |i| {
        let j = i.wrapping_sub(3);
        if j < n {
            y[i] = x[j];
        }
    });
}

#[test]
fn guards_in_helpers_and_options() {
    #[restrict]
    fn is_interior(i: usize, n: usize) -> bool {
        if i == 0 {
            return false;
        }
        i + 1 < n
    }
    #[restrict]
    fn next(i: usize, n: usize) -> Option<usize> {
        if i + 1 >= n {
            return None;
        }
        Some(i + 1)
    }
    let (n, (x, mut y)) = (100, vectors(100));
    assert_proved!(n, |i| if is_interior(i, n) {
        y[i] = x[i - 1] + x[i + 1]
    });
    assert_proved!(n, |i| if let Some(j) = i.checked_sub(1) {
        y[i] = x[j]
    });
    assert_proved!(n, |i| if let Some(j) = next(i, n) {
        y[i] = x[j]
    });
    assert_proved!(n, |i| y[i] = match i {
        0 => x[0],
        1..=98 => x[i - 1] + x[i + 1],
        _ => x[i],
    });
}

#[test]
fn guards_that_test_each_component() {
    let (n, (x, mut y)) = (10, vectors(1000));
    let x = ArrayView::new([n; 3], &x).unwrap();
    let mut y = ArrayViewMut::new([n; 3], &mut y).unwrap();
    assert_proved!(x.extent(), |at| {
        if (0..3).all(|k| at[k] > 0 && at[k] < n - 1) {
            y[at] = x[at - [0, 0, 1]] + x[at + [1, 1, 0]];
        }
    });
    assert_proved!(x.extent(), |at| {
        if !at.to_array().iter().any(|&k| k < 1) {
            y[at] = x[at - [1, 1, 1]];
        }
    });
    assert_checked!(x.extent(), |at| {
        if (0..2).all(|k| at[k] > 0) && x[at] < 0.0 {
            y[at] = x[at - [0, 0, 1]];
        }
    });
}

#[test]
fn nothing_is_proved_from_what_rust_leaves_open() {
    let (x, mut y) = vectors(2);
    // An optimised closure gives ..b4 for this power, and repeated squaring gives ..b5.
    assert_checked!(1, |i| y[i] =
        x[(1.1_f32.powi(20).to_bits() ^ 0x40d7_47b5) as usize]);
}

#[test]
fn clamped_indices() {
    let (n, (x, mut y)) = (100, vectors(100));
    assert_proved!(n, |i| y[i] =
        x[i.saturating_sub(1)] + x[(i + 1).min(n - 1)] + x[i.max(1) - 1]);
    assert_proved!(n, |i| y[i] =
        x[(i as i32 - 2).clamp(0, n as i32 - 1) as usize]);
    assert_proved!(n, |i| y[i] =
        x[(i as isize - 1).rem_euclid(n as isize) as usize]);
    assert_proved!(n, |i| y[i] = x[if i == 0 { n - 1 } else { i - 1 }]);
    assert_proved!(n, |i| y[i] = x[((x[i] * 7.0) as usize).min(n - 1)]);
}

#[test]
fn flat_stencils() {
    let ([h, w], (x, mut y)) = ([7, 9], vectors(63));
    assert_proved!(
        [h, w],
        |[r, c]| if r > 0 && r < h - 1 && c > 0 && c < w - 1 {
            let at = r * w + c;
            y[at] = x[at - w] + x[at - 1] + x[at + 1] + x[at + w];
        }
    );
    assert_proved!(h * w, |i| {
        let (r, c) = (i / w, i % w);
        if c > 0 && c + 1 < w && r > 0 && r + 1 < h {
            y[i] = x[i - w - 1] + x[i + w + 1];
        }
    });
    assert_proved!([h, w], |[r, c]| for dr in -3..=3 {
        for dc in -3..=3 {
            let (row, col) = (r as i32 + dr, c as i32 + dc);
            if row >= 0 && row < h as i32 && col >= 0 && col < w as i32 {
                y[r * w + c] += x[row as usize * w + col as usize];
            }
        }
    });
    assert_proved!(
        [h, w],
        |[r, c]| for (dr, dc) in [(h - 1, 0), (1, 0), (0, w - 1), (0, 1)] {
            y[r * w + c] += x[(r + dr) % h * w + (c + dc) % w];
        }
    );
}

#[test]
fn views() {
    let (data, mut results) = vectors(63);
    let (x, mut y) = (
        ArrayView::new([7, 9], &data).unwrap(),
        ArrayViewMut::new([7, 9], &mut results).unwrap(),
    );
    assert_proved!(y.extent(), |idx| if x.extent().contains(idx + [-1, 0]) {
        y[idx] = x[idx + [-1, 0]];
    });
    assert_proved!(
        y.extent(),
        |idx| for step in [[-1, 0], [1, 0], [0, -1], [0, 1]] {
            if x.extent().contains(idx + step) {
                y[idx] += x[idx + step];
            }
        }
    );
    assert_proved!([7, 7], |[r, c]| for k in 0..9 {
        y[[r, c]] += x[[r, k]] * x[[c, k]];
    });
}

#[test]
fn inner_loops() {
    let (n, (x, mut y)) = (100, vectors(100));
    assert_proved!(n, |i| for j in 0..=i {
        y[i] += x[j] * x[i - j]
    });
    assert_proved!(n, |i| for j in (i + 1..n).rev() {
        y[i] += x[j]
    });
    assert_proved!(8, |i| for j in (i..n).step_by(8) {
        y[j] = x[j]
    });
    assert_proved!(n, |i| for j in (0..n).step_by(3) {
        y[i] += x[j]
    });
    assert_proved!(n, |i| for (j, value) in x.iter().enumerate() {
        y[i] += value * x[j]
    });
    assert_proved!(n.div_ceil(8), |i| for j in i * 8..(i * 8 + 8).min(n) {
        y[j] = x[j]
    });
    assert_proved!(n, |i| {
        let mut k = 0;
        while k < n as i32 {
            y[i] += x[k as usize];
            k += 1;
        }
    });
    assert_proved!(n, |i| {
        let mut k = i;
        while k > 0 {
            k -= 1;
            y[i] += x[k];
        }
    });
    assert_proved!(n, |i| {
        let (mut low, mut high) = (0, n);
        while low < high {
            let middle = (low + high) / 2;
            if x[middle] < y[i] {
                low = middle + 1
            } else {
                high = middle
            }
        }
        y[i] = low as f32;
    });
}

#[test]
fn indices_from_data() {
    let (bytes, table, short, mut y) = (
        vec![3_u8; 10],
        vec![1_u8; 256],
        vec![1_u8; 255],
        vec![0_u8; 10],
    );
    assert_proved!(10, |i| y[i] = table[bytes[i] as usize]);
    assert_proved!(10, |i| y[i] = short[bytes[i] as usize % short.len()]);
    assert_proved!(10, |i| y[i] = (bytes[i] as u32 * 3 / 2).min(255) as u8);
    assert_checked!(10, |i| y[i] = short[bytes[i] as usize]);
    assert_checked!(10, |i| y[i] = 100 / bytes[i]);
    assert_checked!(10, |i| if bytes[i] == 0 {
        y[i] = bytes[i + 1]
    });
    assert_checked!(10, |i| if bytes[i] == 0 {
        y[i] = bytes[i.wrapping_sub(1)]
    });
}

#[test]
fn bounds_that_are_captured_floats() {
    let (go, (x, mut y)) = (vec![false; 10], vectors(10));
    let (low, high) = (0.0, 1.0);
    assert_proved!(10, |i| y[i] = x[i].clamp(low, high));
    assert_checked!(10, |i| if go[i] {
        y[i] = x[i].clamp(high, low)
    });
    assert_checked!(10, |i| y[i] = x[i].clamp(low, x[0]));
}

#[test]
fn near_misses_stay_checked() {
    #[restrict]
    fn far_from_middle(i: usize) -> Option<usize> {
        if i < 2 {
            return Some(i + 9);
        }
        if i > 7 {
            return Some(i);
        }
        None
    }
    // The data keeps each bad access from running, which the analysis cannot know.
    let (go, mut y) = (vec![false; 10], vec![0; 10]);
    assert_checked!(10, |i| if go[i] {
        y[((i as i32 - 5) % 3) as usize] = 1
    });
    assert_checked!(10, |i| if go[i]
        && let Some(j) = far_from_middle(i)
    {
        y[j] = 1
    });
    assert_checked!(10, |i| if go[i] {
        let mut at = [0, 0];
        for k in 0..2 {
            y[at[k]] = 1;
            at[1 - k] = 10;
        }
    });
}

#[test]
fn floats_and_unrelated_integers_do_not_change_the_plan() {
    let (x, mut y) = (vec![3_u32; 10], vec![0_u32; 10]);
    let (scale, seed, threshold, limit, shift) = (1.5_f32, 7_u32, 2_u32, 5, 1);
    let seen = seen!(10, |i| if x[i] > threshold && i < limit {
        y[i + shift] = ((x[i] ^ seed) as f32 * scale) as u32;
    });
    let relevant = seen.planner.relevant_parameters().iter();
    let names: Vec<_> = relevant
        .map(|&id| &*seen.planner.kernel().parameters[id].name)
        .collect();
    let matters = |name| names.contains(&name);
    assert_eq!(
        ["scale", "seed", "threshold", "limit", "shift"].map(matters),
        [false, false, false, true, true]
    );
}
