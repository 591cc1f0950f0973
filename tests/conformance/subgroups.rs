//! Subgroups, whole and partial.

use amp::ErrorKind;
use amp::prelude::*;

use crate::harness::everywhere;

/// The lane of the item `i`, and the items of its subgroup.
fn subgroup_of(i: usize, tile: usize) -> (usize, std::ops::Range<usize>) {
    let (origin, lane) = (i - i % tile, i % tile % 32);
    (lane, i - lane..(i - lane + 32).min(origin + tile))
}

#[test]
fn votes_and_shuffles() {
    everywhere(|view| {
        for tile in [64, 40] {
            let mut out = vec![((0, 0, 0), (0, false, false), [0; 4]); 2 * tile];
            parallel_for_each!(view, Extent::new([2, tile]).tile([2, tile / 2]), |t| {
                let s = Subgroup::of(t);
                let i = t.tile[1] * tile + t.local[0] * (tile / 2) + t.local[1];
                let votes = (
                    s.ballot(i.is_multiple_of(3)),
                    s.any(i == 35),
                    s.all(i != 70),
                );
                let moved = [
                    s.shuffle(i, 9),
                    s.shuffle_up(i, 2),
                    s.shuffle_down(i, 3),
                    s.shuffle_xor(i, 12),
                ];
                out[i] = ((s.number(), s.lane(), s.size()), votes, moved);
            })?;
            for (i, found) in out.into_iter().enumerate() {
                let (lane, items) = subgroup_of(i, tile);
                let ballot = items
                    .clone()
                    .rev()
                    .fold(0, |all, k| all << 1 | u32::from(k.is_multiple_of(3)));
                let from = |lane: usize| items.clone().nth(lane).unwrap_or(i);
                let expected = (
                    ((i % tile / 32) as u32, lane as u32, items.len() as u32),
                    (ballot, items.contains(&35), !items.contains(&70)),
                    [9, lane.wrapping_sub(2), lane + 3, lane ^ 12].map(from),
                );
                assert_eq!(found, expected, "item {i} in tiles of {tile}");
            }
        }
        Ok(())
    });
}

#[test]
fn any_element_can_be_shuffled() {
    type Mixed = (i8, f64, Option<f32>, [bool; 2]);
    let value = |i: usize| -> Mixed {
        (
            -(i as i8),
            0.1 * i as f64,
            (i.is_multiple_of(3)).then_some(i as f32),
            [i.is_multiple_of(2), i > 9],
        )
    };
    let values = Vec::from_iter((0..32).map(value));
    everywhere(|view| {
        let mut out = values.clone();
        parallel_for_each!(view, Extent::new([32]).tile([32]), |t| {
            out[t.global[0]] = Subgroup::of(t).shuffle_xor(values[t.global[0]], 31);
        })?;
        assert_eq!(out, Vec::from_iter((0..32).rev().map(value)));
        Ok(())
    });
}

/// Composes two maps `x * a + b`, which does not commute.
#[restrict]
fn then(first: (u32, u32), second: (u32, u32)) -> (u32, u32) {
    (
        first.0.wrapping_mul(second.0),
        first.1.wrapping_mul(second.0).wrapping_add(second.1),
    )
}

#[test]
fn reductions_and_scans_keep_the_order() {
    let (tile, maps) = (45, Vec::from_iter((0..90).map(|i| (2 * i + 3, i * i))));
    everywhere(|view| {
        let mut out = vec![([(0, 0); 3], 0); 90];
        parallel_for_each!(view, Extent::new([90]).tile([tile]), |t| {
            let (s, map) = (Subgroup::of(t), maps[t.global[0]]);
            let op = |a: (u32, u32), b: (u32, u32)| then(a, b);
            // The sum fits, though twice any part of it need not.
            let large = if s.lane() == s.size() - 1 {
                u32::MAX - 40
            } else {
                1
            };
            out[t.global[0]] = (
                [
                    s.reduce(map, op),
                    s.inclusive_scan(map, op),
                    s.exclusive_scan(map, (5, 6), op),
                ],
                s.sum(large),
            );
        })?;
        for (i, found) in out.into_iter().enumerate() {
            let (_, items) = subgroup_of(i, tile);
            let fold = |first, end: usize| maps[items.start..end].iter().copied().fold(first, then);
            let expected = [
                fold((1, 0), items.end),
                fold((1, 0), i + 1),
                fold((5, 6), i),
            ];
            assert_eq!(
                found,
                (expected, u32::MAX - 41 + items.len() as u32),
                "item {i}"
            );
        }
        Ok(())
    });
}

#[test]
fn the_whole_tile_must_take_part() {
    everywhere(|view| {
        let mut out = vec![0; 64];
        let some = parallel_for_each!(view, Extent::new([64]).tile([64]), |t| {
            if t.local[0] % 2 == 0 {
                out[t.global[0]] = Subgroup::of(t).sum(1);
            }
        });
        assert_eq!(some.unwrap_err().kind(), ErrorKind::DivergentBarrier);

        let values = vec![0; 64];
        let failing = parallel_for_each!(view, Extent::new([64]).tile([64]), |t| {
            let own = values[t.global[0] + 1];
            out[t.global[0]] = Subgroup::of(t).sum(own);
        });
        assert_eq!(failing.unwrap_err().item(), Some(&[63][..]));
        Ok(())
    });
}
