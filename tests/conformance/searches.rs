//! Binary searches of slices.

use amp::prelude::*;

use crate::harness::everywhere;

#[test]
fn searches_choose_among_equal_elements_as_std_does() {
    let sorted = vec![1_u8, 1, 1, 2, 4, 4, 4, 4, 4, 6, 7, 7];
    agree!(13 * 9, |i| {
        let (part, wanted) = (&sorted[..i / 9], (i % 9) as u8);
        let (found, by) = (
            part.binary_search(&wanted),
            part.binary_search_by(|x| (x / 2).cmp(&(wanted / 2))),
        );
        let point = part.partition_point(|&x| x <= wanted);
        (found.ok(), found.err(), by.ok(), by.err(), point)
    });
}

#[test]
fn searches_of_unsorted_elements_make_the_same_probes() {
    const MIXED: [i32; 7] = [5, -2, 9, 0, 9, -7, 3];
    agree!(20, |i| {
        let mut probes = 0;
        let point = MIXED.partition_point(|&x| {
            probes = probes * 20 + x + 8;
            x < i as i32 - 9
        });
        (point, probes, [0_u8; 0].binary_search(&1).err())
    });
}

#[restrict]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Element)]
struct Version(u8, u8);

#[restrict]
fn is_old(version: &Version) -> bool {
    version.0 < 2
}

#[test]
fn searches_take_own_orders_and_keys() {
    let versions = vec![Version(0, 3), Version(1, 0), Version(1, 2), Version(2, 1)];
    agree!(12, |i| {
        let wanted = Version(i as u8 / 4, i as u8 % 4);
        let by_key = versions.binary_search_by_key(&wanted.0, |version| version.0);
        (
            versions
                .binary_search(&wanted)
                .unwrap_or_else(|gap| gap + 10),
            by_key.ok(),
            versions.partition_point(is_old),
        )
    });
}

#[test]
fn a_search_needs_no_check_and_keeps_to_its_slice() {
    everywhere(|view| {
        let (edges, mut rows) = (vec![2_u32, 5, 8], Vec::from_iter(0..12_u32));
        let explanations = amp::explain(|| {
            parallel_for_each!(view, 4, |i| {
                let row = &mut rows[3 * i..3 * i + 3];
                let found = row.binary_search(&4).unwrap_or(0);
                row[found] = [10, 20, 30, 40][edges.partition_point(|&edge| edge < row[2])];
            })
        })?;
        assert_eq!(rows, [10, 1, 2, 3, 20, 5, 30, 7, 8, 40, 10, 11]);
        let explanation = explanations[0].to_string();
        assert!(
            !explanation.contains("a check remains") && !explanation.contains("not proved"),
            "{explanation}"
        );
        Ok(())
    });
}
