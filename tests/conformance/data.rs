//! Tuples, arrays, structs, enums and constants: as locals, captures and elements.
#![expect(
    clippy::op_ref,
    clippy::partialeq_to_none,
    clippy::unnecessary_lazy_evaluations,
    clippy::needless_range_loop,
    reason = "that spelling is what is tested"
)]

use amp::prelude::*;

use crate::harness::{everywhere, pairs};

#[restrict]
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Element)]
struct Padded {
    small: u8,
    wide: f64,
    medium: i16,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Meters(f32);

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Nothing;

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C, packed)]
struct Packed {
    tag: u8,
    value: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Tagged<T, const N: usize = 2> {
    live: bool,
    r#type: [T; N],
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element)]
enum Level {
    High = 200,
    Low = -3,
    Next,
}

#[restrict]
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element)]
enum Either<A, B> {
    Neither,
    Left(A),
    Both { left: A, right: B },
}

impl Padded {
    const UNIT: Self = Self {
        small: 1,
        wide: 1.0,
        medium: 1,
    };
}

/// Copies `values` through a local, a captured value and an `Array`.
fn round_trip<T: Element + PartialEq + std::fmt::Debug>(values: &[T]) {
    everywhere(|view| {
        let (last, len) = (values[values.len() - 1], values.len());
        let mut stored = Array::<T>::zeros_on(view, len + 1)?;
        parallel_for_each!(view, len + 1, |i| {
            let mut local = last;
            if i < len {
                local = values[i];
            }
            stored[i] = local;
        })?;
        assert_eq!(stored.to_vec()?, [values, &[last]].concat());
        Ok(())
    });
}

#[test]
fn every_kind_of_element_survives_a_kernel() {
    round_trip(&[
        Padded::UNIT,
        Padded {
            small: 255,
            wide: -0.5,
            medium: -7,
        },
    ]);
    round_trip(&[(1_u8, 2.5_f64, Meters(3.0)), (4, 5.5, Meters(6.0))]);
    round_trip(&[
        Packed {
            tag: 1,
            value: 0xdead_beef,
        },
        Packed { tag: 2, value: 7 },
    ]);
    round_trip(&[
        Tagged {
            live: true,
            r#type: ['x', 'é'],
        },
        Tagged {
            live: false,
            r#type: ['0', '\0'],
        },
    ]);
    round_trip(&[Level::Low, Level::High, Level::Next]);
    round_trip(&[
        Either::Left(1_u8),
        Either::Neither,
        Either::Both {
            left: 3,
            right: Some(Padded::UNIT),
        },
    ]);
    round_trip(&[[[1_i16, 2, 3], [4, 5, 6]], [[7, 8, 9], [10, 11, 12]]]);
    round_trip(&[std::array::from_fn::<_, 100, _>(|k| k as u32), [7; 100]]);
    round_trip(&[(Index::new([1, 2]), Extent::new([3, 4]))]);
    round_trip(&[Nothing, Nothing]);
}

#[test]
fn new_arrays_hold_the_zero_of_any_element() {
    everywhere(|view| {
        let zeros = Array::<(Option<u8>, Level, bool, f32)>::zeros_on(view, 2)?;
        let mut copy = [(Some(1), Level::Low, true, 1.0); 2];
        parallel_for_each!(2, |i| copy[i] = zeros[i])?;
        assert_eq!(copy, [(None, Level::High, false, 0.0); 2]);
        Ok(())
    });
}

#[test]
fn structs_are_built_and_changed() {
    agree!(3, |i| {
        let medium = i as i16;
        let mut first = Padded {
            medium,
            ..Padded::UNIT
        };
        let second = first;
        first.wide *= 3.0;
        let mut tagged = Tagged {
            r#type: [Meters(1.5); 3],
            live: i > 0,
        };
        tagged.r#type[i].0 += 1.0;
        (
            first,
            second,
            tagged,
            Padded {
                small: 9,
                ..Default::default()
            },
            Nothing,
        )
    });
}

#[test]
fn fields_of_elements_are_written_alone() {
    everywhere(|view| {
        let mut items = vec![
            Tagged {
                live: false,
                r#type: [1_u16, 2, 3]
            };
            3
        ];
        parallel_for_each!(view, 3, |i| {
            items[i].r#type[i] *= 10;
            items[i].live ^= i == 1;
        })?;
        let expected = [(false, [10, 2, 3]), (true, [1, 20, 3]), (false, [1, 2, 30])];
        assert_eq!(
            items,
            expected.map(|(live, r#type)| Tagged { live, r#type })
        );
        Ok(())
    });
}

#[test]
fn arrays_are_values() {
    agree!(6, |i| {
        let mut grid = [[0; 3]; 2];
        grid[i / 3][i % 3] = i;
        let (before, mut row) = (grid, grid[1]);
        row[0] = 99;
        grid[0] = row;
        let mut long = [1_u8; 70];
        let snapshot = long;
        long[i * 11] = 0;
        (before, grid, snapshot[i * 11], long)
    });
}

#[test]
fn constant_tables_and_statics() {
    const SQUARES: [u32; 300] = {
        let mut table = [0; 300];
        let mut k = 0;
        while k < 300 {
            table[k] = (k * k) as u32;
            k += 1;
        }
        table
    };
    const STEPS: [(i8, f32); 3] = [(-1, 0.5), (0, 1.5), (1, 2.5)];
    const PRIMES: &[u8] = &[2, 3, 5];
    static LEVELS: [Level; 2] = [Level::Next, Level::High];

    #[restrict]
    fn in_function(i: usize) -> (u32, u8, Level) {
        (SQUARES[i * 70], PRIMES[i % PRIMES.len()], LEVELS[i % 2])
    }

    agree!(6, |i| (
        SQUARES[i * 70],
        STEPS[i % 3],
        PRIMES[i % 3],
        LEVELS[i % 2],
        in_function(i),
        usize::MAX
    ));
}

#[test]
fn enums_cast_and_compare() {
    let levels = pairs(&[Level::High, Level::Low, Level::Next]);
    agree!(9, |i| {
        let (a, b) = levels[i];
        (a as i32, b as u8, a == b, a != Level::Low, a < b, a >= b)
    });
}

#[test]
fn aggregates_compare_as_derived() {
    let padded = |wide, medium| Padded {
        small: 1,
        wide,
        medium,
    };
    let values = pairs(&[
        Either::Neither,
        Either::Left([1, 2]),
        Either::Left([1, 3]),
        Either::Both {
            left: [1, 2],
            right: (padded(1.0, 2), Some(1)),
        },
        Either::Both {
            left: [1, 2],
            right: (padded(1.0, 2), None),
        },
        Either::Both {
            left: [1, 2],
            right: (padded(f64::NAN, 1), None),
        },
    ]);
    agree!(values.len(), |i| {
        let (a, b) = values[i];
        [a == b, a != b, a < b, a <= b, &a > &b, a >= b]
    });
    let text = b"abab".to_vec();
    agree!(16, |i| (
        text[i / 4..] == text[i % 4..],
        text[..i / 4] < text[i % 4..],
        text[..2] == [b'a', i as u8 + 90]
    ));
}

#[test]
fn option_methods() {
    let options = pairs(&[None, Some(0), Some(5)]);
    agree!(9, |i| {
        let (a, b) = options[i];
        let tests = [
            a.is_some(),
            a.is_none(),
            a.is_some_and(|n| n > 0),
            a.is_none_or(|n| n > 0),
            a == b,
            a == None,
        ];
        let values = [
            a.unwrap_or(7),
            a.unwrap_or_else(|| i),
            a.unwrap_or_default(),
            a.map_or(1, |n| n * 2),
            a.map_or_else(|| 2, |n| n + 1),
        ];
        let mapped = [
            a.map(|n| n + 1),
            a.and(b),
            a.and_then(|n| n.checked_sub(1)),
            a.or(b),
            a.or_else(|| b),
            a.xor(b),
            a.filter(|n| *n > 1),
            a.as_ref().copied(),
        ];
        let (mut c, mut d, mut e) = (a, a, a);
        if let Some(n) = e.as_mut() {
            *n += 1;
        }
        (
            tests,
            values,
            mapped,
            a.zip(b),
            (c.take(), c),
            (d.replace(3), d),
            e,
        )
    });
}

#[test]
fn an_option_gets_its_payload_late_in_a_loop() {
    let data = vec![3.0_f32, 9.0, 4.0, 9.5];
    agree!(5, |i| {
        let mut best = None;
        for k in 0..i {
            match best {
                Some((_, value)) if value >= data[k] => {}
                _ => best = Some((k, data[k])),
            }
        }
        best
    });
}

#[test]
fn indices_and_extents() {
    let extent = Extent::new([3, 4]);
    agree!(12, |i| {
        let mut index = Index::new([i / 4, i % 4]);
        let neighbours = [
            extent.contains(index + [-1, 0]),
            extent.contains(index - Index::new([0, 1])),
            extent.contains([3, 0]),
        ];
        index += [1, 1];
        index[0] *= 2;
        (
            neighbours,
            index.to_array(),
            index == Index::new([2, 1]),
            extent.size(),
            extent[1].min(i),
        )
    });
}

#[test]
fn constant_slices_are_references() {
    mod tables {
        pub const SHORT: &[(u8, u8)] = &[(1, 2)];
        pub const LONG: &[(u8, u8)] = &[(3, 4), (5, 6)];
    }

    agree!(2, |i| {
        let mut sum = 0;
        for (&(a, b), &letter) in (if i == 0 { tables::SHORT } else { tables::LONG })
            .iter()
            .zip(b"ab")
        {
            sum += u32::from(a * b) + u32::from(letter);
        }
        sum
    });
}

#[test]
fn what_a_static_dereferences_to_is_read_at_each_launch() {
    use std::sync::atomic::{AtomicUsize, Ordering};

    struct Choice(AtomicUsize);

    impl std::ops::Deref for Choice {
        type Target = [u8; 1];

        fn deref(&self) -> &[u8; 1] {
            &[[1], [2]][self.0.load(Ordering::Relaxed)]
        }
    }

    static CHOICE: Choice = Choice(AtomicUsize::new(0));
    for choice in 0..2 {
        CHOICE.0.store(choice, Ordering::Relaxed);
        agree!(1, |i| CHOICE[i]);
    }
}
