use amp::algorithms::*;
use amp::prelude::*;

use crate::accelerators::views;
use crate::cases::{for_each_len, for_some_lens, made, on};

/// Oclgrind takes seconds over each pass, so it sorts only short keys, at one length.
fn is_too_slow<K>(view: &AcceleratorView, len: usize) -> bool {
    view.accelerator().platform() == Some("Oclgrind") && (size_of::<K>() > 2 || len != 1023)
}

#[test]
fn keys_of_any_length() {
    for_each_len(|view, len, rng| {
        if is_too_slow::<u32>(view, len) {
            return Ok(());
        }
        let mut keys = made(len, || rng.u32(..));
        let mut array = on(view, &keys);
        sort(&mut array)?;
        keys.sort_unstable();
        assert!(array.to_vec()? == keys);
        Ok(())
    });
}

macro_rules! integers {
    ($($ty:ident),*) => {$(
        #[test]
        fn $ty() {
            for_some_lens(|view, len, rng| {
                if is_too_slow::<$ty>(view, len) {
                    return Ok(());
                }
                let mut keys = made(len, || rng.$ty(..));
                let mut array = on(view, &keys);
                sort(&mut array)?;
                keys.sort_unstable();
                assert!(array.to_vec()? == keys);
                Ok(())
            });
        }
    )*};
}

integers!(u8, i8, u16, i16, i32, u64, i64, usize);

macro_rules! floats {
    ($($ty:ident: $bits:ident),*) => {$(
        #[test]
        fn $ty() {
            for_some_lens(|view, len, rng| {
                if is_too_slow::<$ty>(view, len) {
                    return Ok(());
                }
                let special = [0.0, -0.0, $ty::NAN, -$ty::NAN, $ty::INFINITY, $ty::NEG_INFINITY];
                let mut keys = made(len, || special.get(rng.usize(..20)).copied().unwrap_or($ty::from_bits(rng.$bits(..))));
                let mut array = on(view, &keys);
                sort(&mut array)?;
                keys.sort_unstable_by($ty::total_cmp);
                assert!(array.to_vec()?.into_iter().map($ty::to_bits).eq(keys.into_iter().map($ty::to_bits)));
                Ok(())
            });
        }
    )*};
}

floats!(f32: u32, f64: u64);

#[test]
fn pairs_with_equal_keys_keep_their_order() {
    for_some_lens(|view, len, rng| {
        if is_too_slow::<i16>(view, len) {
            return Ok(());
        }
        let keys = made(len, || rng.i16(-3..3) * 300);
        let values = Vec::from_iter((0..len as u32).map(|k| (k, k % 3 == 0)));
        let (mut key_array, mut value_array) = (on(view, &keys), on(view, &values));
        sort_pairs(&mut key_array, &mut value_array)?;
        let mut pairs = Vec::from_iter(keys.into_iter().zip(values));
        pairs.sort_by_key(|pair| pair.0);
        assert!(
            key_array
                .to_vec()?
                .into_iter()
                .zip(value_array.to_vec()?)
                .eq(pairs)
        );
        Ok(())
    });
}

/// Sorts elements of `WORDS + 1` words by their first, which many of them share.
fn check_stable<const WORDS: usize>(
    view: &AcceleratorView,
    len: usize,
    rng: &mut fastrand::Rng,
) -> amp::Result<()> {
    let mut pairs = Vec::from_iter((0..len as u32).map(|k| (rng.u8(..50), [k; WORDS])));
    let mut array = on(view, &pairs);
    let compare = kernel!(|a: (u8, [u32; WORDS]), b: (u8, [u32; WORDS])| b.0.cmp(&a.0));
    pairs.sort_by(|&a, &b| compare(a, b));
    sort_by(&mut array, compare)?;
    assert!(array.to_vec()? == pairs);
    Ok(())
}

#[test]
fn a_sort_by_comparison_is_stable() {
    for_each_len(
        |view, len, rng| match is_too_slow::<u8>(view, len) && len != 4097 {
            true => Ok(()),
            false => check_stable::<1>(view, len, rng),
        },
    );
}

#[test]
fn larger_elements_are_merged_in_shorter_runs() {
    for_some_lens(|view, len, rng| {
        check_stable::<3>(view, len, rng)?;
        check_stable::<8>(view, len, rng)?;
        check_stable::<10>(view, len, rng)
    });
}

#[test]
fn a_bad_comparison_loses_no_element() -> amp::Result<()> {
    let keys = Vec::from_iter((0..8000_u32).rev());
    for (view, panics_at) in views()
        .iter()
        .flat_map(|view| [1, 9, 20, u32::MAX].map(|gap| (view, gap)))
    {
        let mut array = on(view, &keys);
        let outcome = sort_by(
            &mut array,
            kernel!(|a: u32, b: u32| {
                assert!(a.abs_diff(b) != panics_at, "no order");
                (a.wrapping_mul(b | 1) % 7).cmp(&3)
            }),
        );
        assert!(outcome.is_err() || panics_at > 1);
        let mut left = array.to_vec()?;
        left.sort_unstable();
        assert!(left.into_iter().eq(0..8000));
    }
    Ok(())
}

#[test]
fn bytes_are_sorted_by_comparison() {
    for_some_lens(|view, len, rng| {
        let mut bytes = made(len, || rng.u8(..));
        let (mut array, by_high_half) = (
            on(view, &bytes),
            kernel!(|a: u8, b: u8| (a >> 4).cmp(&(b >> 4))),
        );
        bytes.sort_by(|&a, &b| by_high_half(a, b));
        sort_by(&mut array, by_high_half)?;
        assert!(array.to_vec()? == bytes);
        Ok(())
    });
}

/// On a CPU, bytes in which all the keys agree are passed over, and large buckets are split again.
#[test]
fn keys_that_crowd_together() -> amp::Result<()> {
    let mut rng = fastrand::Rng::with_seed(5);
    for view in views().iter().filter(|view| !view.accelerator().is_debug()) {
        for varying in [
            0,
            0xff,
            0xffff,
            0xff_ffff,
            0xff00_0000,
            0x0100_ff00,
            0x0101_0101,
        ] {
            // A few strays make small buckets beside the large ones.
            for strays in [0, 50] {
                let mut keys = made(300_000, || rng.u32(..) & varying);
                keys[..strays].fill_with(|| rng.u32(..));
                let mut array = on(view, &keys);
                sort(&mut array)?;
                keys.sort_unstable();
                assert!(
                    array.to_vec()? == keys,
                    "{varying:x} on {}",
                    view.accelerator()
                );
            }
        }
    }
    Ok(())
}
