//! Branches, loops and jumps.
#![expect(
    clippy::manual_is_multiple_of,
    clippy::never_loop,
    clippy::let_and_return,
    reason = "that spelling is what is tested"
)]

use amp::prelude::*;

use crate::harness::everywhere;

#[test]
fn labelled_jumps_at_depth() {
    agree!(40, |i| {
        let mut trace = 0_u64;
        'outer: for a in 0..5 {
            let mut b = 0;
            'middle: while b < 5 {
                b += 1;
                for c in (0..4).rev() {
                    trace = trace
                        .wrapping_mul(31)
                        .wrapping_add((a * 25 + b * 5 + c) as u64);
                    if (a + b + c + i) % 7 == 0 {
                        if c % 2 == 0 {
                            continue 'outer;
                        } else if a > 2 {
                            break 'outer;
                        }
                        continue 'middle;
                    } else if (b * c + i) % 5 == 0 {
                        break;
                    } else if c == 1 {
                        continue;
                    }
                    trace ^= 1;
                }
            }
        }
        trace
    });
}

#[test]
fn loops_and_blocks_have_values() {
    agree!(30, |i| {
        let (mut n, mut steps) = (i + 1, 0);
        let peak = 'search: loop {
            let next = loop {
                steps += 1;
                if n == 1 {
                    break 'search (steps, None);
                }
                break if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
            };
            if next > 50 {
                break (steps, Some(next));
            }
            n = next;
        };
        let class = 'class: {
            if i < 3 {
                break 'class 'a';
            }
            if i % 2 == 0 {
                'b'
            } else if i % 3 == 0 {
                'c'
            } else {
                'd'
            }
        };
        (peak, class)
    });
}

#[test]
fn return_ends_only_its_item() {
    everywhere(|view| {
        let mut out = vec![-1; 6];
        parallel_for_each!(view, 6, |i| {
            for k in 0..3 {
                if i == 2 * k {
                    return;
                }
            }
            out[i] = i as i32;
        })?;
        assert_eq!(out, [-1, 1, -1, 3, -1, 5]);
        Ok(())
    });
}

#[test]
fn let_chains_while_let_and_let_else() {
    let data = [Some(4), None, Some(9), Some(-2), Some(6)];
    agree!(5, |i| {
        let chained = if let Some(a) = data[i]
            && a > 0
            && let Some(&Some(b)) = data.get(i + 2)
        {
            a * b
        } else {
            -1
        };
        let (mut next, mut sum) = (data[i], 0);
        while let Some(n) = next
            && n != 7
        {
            sum += n;
            next = (n > 0).then(|| n - 1);
        }
        let mut found = 0;
        for entry in &data[i..] {
            let Some(value @ 1..) = entry else { continue };
            found += value;
        }
        (
            chained,
            sum,
            found,
            matches!(data[i], Some(n) if n % 2 == 0),
            matches!(i, 1 | 3..=4),
        )
    });
}

#[test]
fn question_mark_on_option() {
    #[restrict]
    fn ratio(table: &[u32], a: usize, b: usize) -> Option<u32> {
        table.get(a)?.checked_div(*table.get(b)?)?.checked_sub(1)
    }

    let table = vec![8, 0, 2];
    agree!(16, |i| ratio(&table, i / 4, i % 4));
}

#[test]
fn shadowing_and_late_initialisation() {
    let x = 5;
    agree!(4, |i| {
        let x = x + i;
        let y;
        {
            let x = x * 2;
            if x > 12 { y = x } else { y = 0 }
        }
        let x = (x, y);
        x
    });
}

#[test]
fn destructuring_assignment() {
    #[derive(Clone, Copy, Element)]
    struct Pair {
        low: usize,
        high: usize,
    }

    agree!(5, |i| {
        let (mut a, mut b, mut cells) = (0, 1, [0; 3]);
        for _ in 0..i {
            (a, b) = (b, a + b);
        }
        [cells[2], _, cells[0]] = [a, 7, b];
        (a, .., cells[1]) = (b, 1, 2, a);
        Pair { low: b, .. } = Pair {
            low: a * 3,
            high: 0,
        };
        Pair { high: a, low: _ } = Pair {
            low: 0,
            high: b + 1,
        };
        _ = a;
        (a, b, cells)
    });
}

#[test]
fn items_inside_a_kernel() {
    agree!(3, |i| {
        use std::f32::consts::PI;
        const TAPS: usize = 3;
        static WEIGHTS: [f32; TAPS] = [0.25, 0.5, 0.125];
        let scaled = [PI; TAPS];
        (scaled[i] * WEIGHTS[i], const { TAPS * 2 }, cfg!(unix))
    });
}
