//! Each kind of domain runs each of its items once.
#![expect(
    clippy::reversed_empty_ranges,
    reason = "that spelling is what is tested"
)]

use amp::prelude::*;

use crate::harness::everywhere;

#[test]
fn lengths_and_ranges() {
    everywhere(|view| {
        for len in [1, 15, 16, 17, 1000, 4099] {
            let mut hits = vec![0_u8; len + 5];
            parallel_for_each!(view, len, |i| hits[i] += 1)?;
            parallel_for_each!(view, 3..len, |i| hits[i] += 2)?;
            parallel_for_each!(view, 1..=len, |i| hits[i] += 4)?;
            let expected = |i| {
                u8::from(i < len)
                    + 2 * u8::from((3..len).contains(&i))
                    + 4 * u8::from((1..=len).contains(&i))
            };
            assert!(
                hits.into_iter().eq((0..len + 5).map(expected)),
                "{len} items"
            );
        }
        Ok(())
    });
}

#[test]
fn arrays_and_extents_of_any_rank() {
    everywhere(|view| {
        let mut flat = vec![[0; 2]; 7 * 13];
        parallel_for_each!(view, [7, 13], |[row, col]| flat[row * 13 + col] =
            [row, col])?;
        assert!(flat.into_iter().eq((0..7 * 13).map(|k| [k / 13, k % 13])));

        let mut deep = Array::<usize, 5>::zeros_on(view, [2, 3, 1, 4, 5])?;
        parallel_for_each!(deep.extent(), |idx| deep[idx] +=
            ((idx[0] * 3 + idx[1] + idx[2]) * 4 + idx[3]) * 5 + idx[4])?;
        assert!(deep.to_vec()?.into_iter().eq(0..120));
        Ok(())
    });
}

#[test]
fn an_empty_domain_does_nothing() {
    everywhere(|view| {
        let mut untouched = vec![7];
        parallel_for_each!(view, 0, |i| untouched[i + 9] = 0)?;
        parallel_for_each!(view, 5..2, |i| untouched[i] = 0)?;
        parallel_for_each!(view, [usize::MAX, usize::MAX, 0], |_| untouched[0] = 0)?;
        assert_eq!(untouched, [7]);
        Ok(())
    });
}

#[test]
fn a_range_may_start_beyond_32_bits() {
    everywhere(|view| {
        let (start, mut out) = (usize::MAX - 3, [0; 4]);
        parallel_for_each!(view, start..=usize::MAX, |i| out[i - start] = i)?;
        assert!(out.into_iter().eq(start..=usize::MAX));
        Ok(())
    });
}

#[test]
fn indices_have_signed_arithmetic() {
    let origin = Index::new([7, 2]);
    let results = agree!(3, |i| {
        let mut index = (origin - [9, 0]) * 3 + 1;
        index += Extent::new([0, 10]);
        index /= 2 - i;
        (
            index,
            index % 3,
            20 - 2 * origin,
            15 / origin + 15 % origin,
            Index::from([i, 0]) == Index::default(),
        )
    });
    let at = |components: [isize; 2]| Index::new(components.map(isize::cast_unsigned));
    assert_eq!(
        results[0],
        (at([-2, 8]), at([-2, 2]), at([6, 16]), at([3, 8]), true)
    );
    assert_eq!(results.len(), 2, "the last divides by zero");
}

#[test]
fn extents_have_arithmetic_that_stays_in_range() {
    let extent = Extent::new([4, 6]);
    let results = agree!(7, |i| {
        let mut inner = extent - i;
        inner *= [1, 2];
        (
            inner,
            (extent + Index::new([1, 0])) / 2,
            9 % extent,
            1 + extent + [-1, 0],
        )
    });
    assert_eq!(
        results[1],
        [[3, 10], [2, 3], [1, 3], [4, 7]].map(Extent::new).into()
    );
    assert_eq!(results.len(), 5, "the others have a negative length");
    assert!(agree!(1, |i| extent * (i + (1 << 62))).is_empty());
}
