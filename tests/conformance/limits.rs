//! Kernels that are long, deep or of high rank, up to and past the limits.

use amp::prelude::*;

use crate::accelerators::views;

#[restrict]
fn first(x: u32) -> u32 {
    x ^ 1
}

/// A search for the least value around `$inner`. Its `Option` learns its payload only in the loop.
macro_rules! searches {
    ($inner:ident) => {};
    ($inner:ident $name:ident $($outer:ident)*) => {
        #[restrict]
        fn $name(x: u32) -> u32 {
            let mut least: Option<u32> = None;
            for k in 0..1 + x / 1000 {
                let value = $inner(x + k + 1);
                if least.is_none_or(|least| value < least) {
                    least = Some(value);
                }
            }
            least.unwrap_or(0)
        }
        searches!($name $($outer)*);
    };
}

searches!(first s1 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 s12 s13 s14 s15 s16 s17 s18 s19 s20 s21 s22 s23 s24);

#[test]
fn nested_loops_are_not_lowered_twice_for_each_level() -> amp::Result<()> {
    for view in views() {
        let mut y = [0; 3];
        parallel_for_each!(view, 3, |i| y[i] = s24(i as u32 * 490))?;
        assert_eq!(y, [0, 490, 980].map(s24), "on {}", view.accelerator());
    }
    Ok(())
}

#[test]
fn loops_nest_as_deeply_as_stated_and_no_deeper() -> amp::Result<()> {
    #[restrict]
    fn four_loops(mut x: u32, inner: impl Fn(u32) -> u32) -> u32 {
        let turns = 1 + x / 100_000;
        'outer: for _ in 0..turns {
            for _ in 0..turns {
                for k in 0..turns + 1 {
                    let mut left = k;
                    while left > 0 {
                        (x, left) = (inner(x + 1), left - 1);
                        if x.is_multiple_of(2) {
                            continue 'outer;
                        }
                    }
                }
            }
        }
        x
    }
    macro_rules! fourfold {
        ($($name:ident $inner:ident,)*) => {$(
            #[restrict]
            fn $name(x: u32, inner: impl Fn(u32) -> u32) -> u32 {
                $inner(x, |x: u32| $inner(x, |x: u32| $inner(x, |x: u32| $inner(x, |x: u32| inner(x)))))
            }
        )*};
    }
    fourfold!(sixteen_loops four_loops, sixty_four_loops sixteen_loops,);
    for view in views() {
        let mut y = [0; 2];
        parallel_for_each!(view, 2, |i| {
            y[i] = sixty_four_loops(i as u32, |x: u32| sixty_four_loops(x, |x: u32| x * 2));
        })?;
        assert_eq!(y, [64, 66], "on {}", view.accelerator());
        let outcome = parallel_for_each!(view, 2, |i| for _ in 0..i {
            y[i] = sixty_four_loops(0, |x: u32| sixty_four_loops(x, |x: u32| x));
        });
        let error = outcome.unwrap_err();
        assert!(error.message().contains("more than 128 deep"), "{error}");
    }
    Ok(())
}

#[test]
#[expect(clippy::manual_range_patterns, reason = "the alternatives are counted")]
fn a_guard_is_tried_for_only_so_many_alternatives() {
    let mut y = [false];
    let outcome = parallel_for_each!(1, |i| {
        y[i] = matches!([i; 6], [0 | 1 | 2 | 3, 0 | 1 | 2 | 3, 0 | 1 | 2 | 3, 0 | 1 | 2 | 3, 0 | 1 | 2 | 3, 0 | 1] if i < 3);
    });
    let error = outcome.unwrap_err();
    assert!(error.message().contains("more than 1024"), "{error}");
}

#[test]
fn a_kernel_past_the_limit_is_refused_though_it_computes_nothing() {
    #[restrict]
    fn none(x: u32) -> u32 {
        x
    }
    macro_rules! sixteenfold {
        ($($name:ident $inner:ident,)*) => {$(
            #[restrict]
            fn $name(x: u32) -> u32 {
                let four = |x: u32| $inner($inner($inner($inner(x))));
                four(four(four(four(x))))
            }
        )*};
    }
    sixteenfold!(a none, b a, c b, d c, e d, f e, g f, h g,);
    let mut y = [0];
    let error = parallel_for_each!(1, |i| y[i] = h(1)).unwrap_err();
    assert_eq!(error.location().unwrap().line, line!() - 1);
    assert_eq!(error.kind(), amp::ErrorKind::Untranslatable);
    assert!(error.message().contains("more than 1000000 operations"));
}

#[test]
fn the_host_has_room_for_many_large_arrays() -> amp::Result<()> {
    #[restrict]
    fn through_a_table(x: usize, inner: impl Fn(usize) -> usize) -> usize {
        let mut table = [0; 100_000];
        table[x] = x + 1;
        inner(table[x]) + table[0]
    }
    #[restrict]
    fn twice(x: usize, inner: impl Fn(usize) -> usize) -> usize {
        through_a_table(x, |x: usize| through_a_table(x, |x: usize| inner(x)))
    }
    let (host, mut y) = (Accelerator::host().default_view(), [0; 8]);
    parallel_for_each!(&host, 8, |i| {
        y[i] = twice(i + 1, |x: usize| {
            twice(x, |x: usize| twice(x, |x: usize| x))
        })
    })?;
    assert_eq!(y, [7, 8, 9, 10, 11, 12, 13, 14]);
    let error =
        parallel_for_each!(&host, 8, |i| y[i] = twice(99_995 + i, |x: usize| x)).unwrap_err();
    assert_eq!(error.item(), Some(&[4][..]), "{error}");
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Hash(u32);

#[restrict]
impl Hash {
    fn mix(&mut self, x: u32) {
        self.0 = self.0.wrapping_mul(31) ^ x;
    }
}

/// The closure's slots go in several bundles. Among them are those that are named before a
/// statement, and those that say how a capture is borrowed.
#[test]
fn a_long_closure_with_all_sorts_of_statement() -> amp::Result<()> {
    macro_rules! test {
        ($($k:literal)*) => {
            let body = |i: usize, hash: &mut Hash| {$(
                let value = match Some(Hash(i as u32 + $k)) {
                    Some(Hash(5)) | None => 0,
                    Some(Hash(other)) => std::cmp::min(other, 9),
                };
                hash.mix(value);
            )*};
            let mut expected = [Hash(1); 4];
            expected.iter_mut().enumerate().for_each(|(i, hash)| body(i, hash));
            for view in views() {
                let mut hashes = vec![Hash(1); 4];
                parallel_for_each!(view, 4, |i| {$(
                    let value = match Some(Hash(i as u32 + $k)) {
                        Some(Hash(5)) | None => 0,
                        Some(Hash(other)) => std::cmp::min(other, 9),
                    };
                    hashes[i].mix(value);
                )*})?;
                assert_eq!(hashes, expected, "on {}", view.accelerator());
            }
        };
    }
    test!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24);
    Ok(())
}

#[test]
fn a_domain_and_an_array_of_rank_forty() -> amp::Result<()> {
    let extent = Extent::<40>::new(std::array::from_fn(|k| if k % 13 == 0 { 2 } else { 1 }));
    for view in views() {
        let mut array = Array::<usize, 40>::zeros_on(view, extent)?;
        parallel_for_each!(extent, |at| array[at] =
            8 * at[0] + 4 * at[13] + 2 * at[26] + at[39])?;
        assert!(
            array.to_vec()?.into_iter().eq(0..16),
            "on {}",
            view.accelerator()
        );
    }
    Ok(())
}
