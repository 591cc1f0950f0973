//! A kernel of the kind that crashes drivers' compilers: long, with nested loops and jumps.

use library::prelude::*;

use crate::accelerators::views;
use crate::spy::Seen;

/// Loops and jumps around `$inner`.
macro_rules! level {
    ($name:ident, |$x:ident| $inner:expr) => {
        #[restrict]
        fn $name(mut $x: u32) -> u32 {
            'outer: for j in 0..2_u32 {
                for k in 0..3_u32 {
                    if $x % 5 == k {
                        continue 'outer;
                    } else if $x % 7 == j {
                        break 'outer;
                    } else if $x % 3 == 0 && k == 1 {
                        return $inner;
                    }
                    $x = $x.wrapping_mul(1_664_525).wrapping_add(k);
                }
            }
            $x.rotate_left(9)
        }
    };
}

level!(first, |x| x ^ 1);
level!(second, |x| first(x.wrapping_add(1)));
level!(third, |x| second(x.wrapping_add(2)));
level!(fourth, |x| third(third(x)));
level!(fifth, |x| fourth(fourth(x)));
level!(sixth, |x| fifth(fifth(x)));

#[test]
fn nested_loops_with_jumps() {
    let expected: Vec<_> = (0..500).map(sixth).collect();
    for view in views() {
        let accelerator = view.accelerator();
        let mut y = vec![0; 500];
        let seen = Seen::after(parallel_for_each!(view, 500, |i| {
            y[i] = sixth(i as u32)
        }));
        assert!(seen.source().lines().count() > 1000);
        assert_eq!(y, expected, "on {accelerator}");
    }
}
