//! Races that are proved before a launch, and loops that only look like them.

use amp::prelude::*;
use amp::{AcceleratorKind, ErrorKind, Result};

use crate::accelerators::views;
use crate::assert_reports;

/// For kernels in which Oclgrind would report a race.
fn without_oclgrind() -> impl Iterator<Item = &'static AcceleratorView> {
    (views().iter()).filter(|view| view.accelerator().kind() != AcceleratorKind::Simulator)
}

#[track_caller]
fn assert_refused(outcome: Result<()>, first_line: u32, parts: &[&str]) {
    let parts = [parts, &["stage: analysing the launch"]].concat();
    assert_reports(outcome, ErrorKind::DataRace, first_line, &parts);
}

#[test]
fn one_element_for_all_items_is_refused_and_left_alone() {
    for on in views() {
        let (x, mut out) = (vec![1.5_f32, 2.5, 3.5], vec![7.0]);
        let parts = [
            "data race on `out[0]`: item 0 writes it, and item 1 writes it",
            "an element of its own",
        ];
        let outcome = parallel_for_each!(on, x.len(), |i| out[0] = x[i]);
        assert_refused(outcome, 0, &parts);
        let outcome = parallel_for_each!(on, x.len(), |i| out[0] += x[i]);
        assert_refused(outcome, 0, &["`out[0]`", "fetch_add"]);
        assert_eq!(out, [7.0]);
    }
}

#[test]
fn a_stencil_in_place_is_refused_with_both_lines() -> Result<()> {
    for on in views() {
        let mut whole = Array::<f32, 2>::zeros_on(on, [40, 50])?;
        let mut grid = whole.section_mut([3, 4], [30, 30])?;
        let line = line!();
        let outcome = parallel_for_each!(on, grid.extent(), |idx| {
            if idx[0] > 0 && idx[0] < 29 {
                let around = grid[idx + [-1, 0]] + grid[idx + [1, 0]];
                grid[idx] = around / 2.0;
            }
        });
        let parts = [
            "`grid[[14, 14]]`",
            "item [14, 14] writes it at line +4",
            "item [15, 14] reads it at line +3",
            "read from one container and write to another",
        ];
        let flat = parallel_for_each!(on, [30, 30], |[r, c]| grid[[r, c]] = grid[[c, r]]);
        assert_refused(flat, 0, &["`grid[[0, 1]]`"]);
        assert_refused(outcome, line, &parts);
    }
    Ok(())
}

#[test]
fn far_neighbours_and_loops_hide_nothing() {
    for on in views() {
        let mut cells = vec![0_u8; 1000];
        let outcome = parallel_for_each!(on, 900, |i| cells[i] = cells[i + 77]);
        assert_refused(outcome, 0, &["`cells[77]`"]);
        let (limits, mut counts) = (vec![3; 1000], vec![0; 1000]);
        let outcome = parallel_for_each!(on, 999, |i| {
            for _ in 0..limits[i] {
                counts[i] += 1;
            }
            for k in 0..5000 {
                counts[i] ^= k;
            }
            cells[i] = cells[i + 1];
        });
        assert_refused(outcome, 0, &["`cells[1]`"]);
    }
}

#[test]
fn a_group_refuses_a_race_that_is_in_one_share() -> Result<()> {
    for device in views()
        .iter()
        .filter(|view| view.accelerator().platform().is_some())
    {
        let shares = [(device.accelerator(), 1.0), (Accelerator::host(), 1.0)];
        let (group, mut y) = (AcceleratorView::group_in_shares(shares)?, vec![0; 100]);
        let outcome = parallel_for_each!(&group, 100, |i| y[i.min(51)] = i);
        assert_refused(outcome, 0, &["`y[51]`: item 51 writes it, and item 99"]);
    }
    Ok(())
}

#[test]
fn a_forgotten_barrier_is_refused() {
    for on in views() {
        let mut data = Vec::from_iter(1..=128_u32);
        let line = line!();
        let outcome = parallel_for_each!(on, Extent::new([128]).tile([64]), |t| {
            let mut copy = t.tile_static::<u32, 1>(64);
            copy[t.local] = data[t.global[0]];
            data[t.global[0]] = copy[63 - t.local[0]];
        });
        let parts = ["of the tile memory from line +2", "`barrier.wait()`"];
        assert_refused(outcome, line, &parts);
    }
}

#[test]
fn stores_that_agree_are_allowed() -> Result<()> {
    for on in views() {
        let (x, mut out, mut found) = (Vec::from_iter(1..=64_u32), vec![0; 64], [false]);
        parallel_for_each!(on, 64, |_| found[0] = true)?;
        parallel_for_each!(on, 64, |i| out[i / 2] = x[i / 2] + 1)?;
        assert_eq!((found, out[31]), ([true], 33));
        parallel_for_each!(on, [8, 8], |[r, c]| {
            out[r * 8 + c] = x[r] * x[c];
            out[c * 8 + r] = x[r] * x[c];
        })?;
        assert_eq!(out[8 + 2], 6);
        parallel_for_each!(on, Extent::new([64]).tile([32]), |t| {
            out[t.tile[0]] = Subgroup::of(t).sum(x[t.global[0]]);
        })?;
        assert_eq!(out[..2], [528, 1552]);
    }
    Ok(())
}

#[test]
fn a_store_that_one_item_is_chosen_for_is_allowed() -> Result<()> {
    for on in views() {
        let (x, wanted, mut at) = (Vec::from_iter(0..64), 40, [0]);
        parallel_for_each!(on, 64, |i| if x[i] == wanted {
            at[0] = i
        })?;
        assert_eq!(at, [40]);
        parallel_for_each!(on, 64, |i| {
            if x[i] != wanted + 1 {
                return;
            }
            at[0] = i;
        })?;
        assert_eq!(at, [41]);
    }
    Ok(())
}

#[test]
fn shortest_paths_in_place_are_allowed() -> Result<()> {
    const N: usize = 6;
    for on in without_oclgrind() {
        let edge = |k: usize| [0, 1, 50, 50, 50, 50][(k % N + N - k / N) % N];
        let mut d: Vec<i32> = (0..N * N).map(edge).collect();
        for k in 0..N {
            parallel_for_each!(on, [N, N], |[i, j]| {
                d[i * N + j] = d[i * N + j].min(d[i * N + k] + d[k * N + j]);
            })?;
        }
        assert_eq!(d[..N], [0, 1, 2, 3, 4, 5]);
    }
    Ok(())
}

#[test]
fn fields_that_a_copy_never_uses_are_not_read() -> Result<()> {
    #[derive(Clone, Copy, Element)]
    struct Body {
        position: f32,
        pull: f32,
    }
    for on in views() {
        let body = |position| Body {
            position,
            pull: 0.0,
        };
        let mut bodies = [body(1.0), body(4.0)];
        parallel_for_each!(on, 2, |i| {
            let other = bodies[1 - i];
            bodies[i].pull = other.position - bodies[i].position;
        })?;
        assert_eq!(bodies.map(|body| body.pull), [3.0, -3.0]);
    }
    Ok(())
}

#[test]
fn a_sure_failure_is_reported_before_a_race() {
    for on in without_oclgrind() {
        let mut y = vec![0; 10];
        let outcome = parallel_for_each!(on, 10, |i| y[i] = y[i + 1]);
        assert_reports(outcome, ErrorKind::OutOfBounds, 0, &["item: 9"]);
    }
}
