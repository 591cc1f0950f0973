//! What barriers, fences and atomics order on `reference`, and what they do not.

use amp::Result;
use amp::prelude::*;

use crate::{assert_race, reference};

fn tiles(count: usize, items: usize) -> TiledExtent<1> {
    Extent::new([count * items]).tile([items])
}

#[test]
fn a_sum_needs_a_barrier_in_each_turn() -> Result<()> {
    let sum = |is_careful: bool, sums: &mut [u32; 3]| {
        parallel_for_each!(&reference(), tiles(3, 8), |t| {
            let (mut parts, own) = (t.tile_static::<u32, 1>(8), t.local[0]);
            parts[own] = t.global[0] as u32;
            t.barrier.wait();
            for step in [4, 2, 1] {
                if own < step {
                    parts[own] += parts[own + step];
                }
                if is_careful {
                    t.barrier.wait();
                }
            }
            if own == 0 {
                sums[t.tile[0]] = parts[0];
            }
        })
    };
    let mut sums = [0; 3];
    sum(true, &mut sums)?;
    assert_eq!(sums, [28, 92, 156]);
    let parts = ["element 1 of the tile memory", "in one tile"];
    assert_race(sum(false, &mut sums), 0, &parts);
    Ok(())
}

#[test]
fn a_barrier_orders_only_its_own_kind_of_memory() -> Result<()> {
    let swap = |is_global: bool, fences_global: bool| {
        let (mut cells, mut out) = ([0; 2], [0; 2]);
        parallel_for_each!(&reference(), tiles(1, 2), |t| {
            let (mut shared, own) = (t.tile_static::<usize, 1>(2), t.local[0]);
            (shared[own], cells[own]) = (own + 1, own + 1);
            match fences_global {
                true => t.barrier.wait_with_global_memory_fence(),
                false => t.barrier.wait_with_tile_static_memory_fence(),
            }
            out[own] = match is_global {
                true => cells[1 - own],
                false => shared[1 - own],
            };
        })
        .map(|()| assert_eq!(out, [2, 1]))
    };
    swap(true, true)?;
    swap(false, false)?;
    assert_race(swap(true, false), 0, &["`cells[1]`"]);
    assert_race(swap(false, true), 0, &["element 1 of the tile memory"]);
    Ok(())
}

#[test]
fn a_barrier_does_not_order_other_tiles() {
    let mut cells = [0; 8];
    let outcome = parallel_for_each!(&reference(), tiles(2, 4), |t| {
        cells[t.global[0]] = 1;
        t.barrier.wait();
        let next = cells[(t.global[0] + 1) % 8];
        t.barrier.wait();
        cells[t.global[0]] = next;
    });
    let parts = ["item 3 reads it, and item 4 writes it", "different tiles"];
    assert_race(outcome, 0, &parts);
}

#[test]
fn an_exchange_in_a_subgroup_orders_nothing() {
    let mut out = [0; 4];
    let outcome = parallel_for_each!(&reference(), tiles(1, 4), |t| {
        let mut shared = t.tile_static::<u32, 1>(4);
        shared[t.local] = Subgroup::of(t).sum(1_u32);
        let all = Subgroup::of(t).sum(2_u32);
        out[t.local[0]] = all + shared[3 - t.local[0]];
    });
    assert_race(outcome, 0, &["of the tile memory"]);
}

/// The last tile to finish adds up what the items of all of them have written.
fn sum_in_the_last_tile(count: usize, releases: bool, acquires: bool) -> Result<()> {
    let (mut parts, mut done, mut total) = (vec![0; count * 4], [0_u32], [0]);
    parallel_for_each!(&reference(), tiles(count, 4), |t| {
        let mut is_last = t.tile_static::<bool, 1>(1);
        parts[t.global[0]] = 1;
        t.barrier.wait();
        if t.local[0] == 0 {
            if releases {
                t.barrier.global_memory_fence();
            }
            is_last[0] = done.atomic(0).fetch_add(1) as usize == count - 1;
            if acquires {
                t.barrier.global_memory_fence();
            }
        }
        t.barrier.wait();
        if is_last[0] {
            for k in 0..count {
                total.atomic(0).fetch_add(parts[k * 4 + t.local[0]]);
            }
        }
    })
    .map(|()| assert_eq!(total, [count as u32 * 4]))
}

#[test]
fn a_counter_publishes_only_between_two_fences() -> Result<()> {
    sum_in_the_last_tile(5000, true, true)?;
    for (releases, acquires) in [(true, false), (false, true)] {
        let outcome = sum_in_the_last_tile(3, releases, acquires);
        assert_race(outcome, 0, &["`parts[0]`"]);
    }
    Ok(())
}

#[test]
fn a_fence_publishes_nothing_that_comes_after_it() {
    let (mut cells, mut flag, mut out) = ([0; 2], [0_u32], [0; 2]);
    let outcome = parallel_for_each!(&reference(), tiles(2, 1), |t| {
        if t.tile[0] == 0 {
            cells[0] = 1;
            t.barrier.global_memory_fence();
            cells[1] = 1;
            flag.atomic(0).store(1);
        } else if flag.atomic(0).load() == 1 {
            t.barrier.global_memory_fence();
            (out[0], out[1]) = (cells[0], cells[1]);
        }
    });
    assert_race(outcome, 0, &["`cells[1]`"]);
}

#[test]
fn a_lock_orders_those_who_hold_it() -> Result<()> {
    let add = |locks_used: usize| {
        let (mut locks, mut total) = ([0_u32; 2], [0]);
        parallel_for_each!(&reference(), tiles(2000, 1), |t| {
            let lock = t.tile[0] % locks_used;
            while locks.atomic(lock).exchange(1) == 1 {}
            t.barrier.all_memory_fence();
            total[0] += 1;
            t.barrier.all_memory_fence();
            locks.atomic(lock).store(0);
        })
        .map(|()| assert_eq!(total, [2000]))
    };
    add(1)?;
    assert_race(add(2), 0, &["`total[0]`: item 0 writes it, and item 1"]);
    Ok(())
}
