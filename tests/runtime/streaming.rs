//! Loops over more data than the device has room for.
//!
//! They run in a process of their own, in which Oclgrind has 128 KiB and PoCL has 1 GiB.

use std::ffi::OsString;
use std::process::Command;

use amp::graphics::Texture;
use amp::prelude::*;
use amp::{ErrorKind, Result};
use libtest_mimic::{Failed, Trial};

pub const IS_CHILD: &str = "AMP_TEST_SMALL_DEVICES";
const SMALL_BYTES: usize = 128 << 10;

crate::cases![
    each_element_moves_once,
    a_stencil_gets_its_halo,
    a_section_of_a_view_leaves_its_gaps_alone,
    small_captures_go_once_and_arrays_stay,
    tiles_keep_their_numbers,
    pieces_that_write_between_each_other_take_turns,
    elements_that_are_encoded_are_streamed_too,
    a_fault_names_its_item_and_poisons_the_view,
    the_access_that_prevents_it_is_named,
    indices_go_beyond_32_bits,
    a_member_of_a_group_streams_its_piece,
    a_texture_serves_every_piece,
];

/// A trial that runs the others in the child, if either driver is there.
pub fn parent(environment: Vec<(OsString, OsString)>) -> Option<Trial> {
    let can_shrink = |each: &Accelerator| each.is_emulated() && each.platform().is_some();
    let run = move || {
        let status = Command::new(std::env::current_exe()?)
            .envs(environment)
            .envs([(IS_CHILD, "1"), ("POCL_MEMORY_LIMIT", "1")])
            .env("OCLGRIND_GLOBAL_MEM_SIZE", SMALL_BYTES.to_string())
            .status()?;
        (status.success().then_some(())).ok_or(Failed::from("see the output above"))
    };
    (Accelerator::all().iter().any(can_shrink)).then(|| Trial::test("streaming", run))
}

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for accelerator in Accelerator::all() {
        let cases: &[crate::Case] = match accelerator.memory() {
            Some(bytes) if bytes == SMALL_BYTES as u64 => CASES,
            Some(bytes) if bytes <= 1 << 30 => &[
                ("a_cpu_works_in_place", a_cpu_works_in_place),
                (
                    "a_cpu_copies_only_what_it_must",
                    a_cpu_copies_only_what_it_must,
                ),
                ("indices_go_beyond_32_bits", indices_go_beyond_32_bits),
            ],
            _ => &[],
        };
        trials.extend(cases.iter().map(|&case| crate::trial(case, accelerator)));
    }
    assert!(!trials.is_empty(), "no device has become small");
    trials
}

/// So many `u64`s are more than the small device has.
const LEN: usize = 20_003;

fn ramp(len: usize) -> Vec<u64> {
    Vec::from_iter(0..len as u64)
}

fn each_element_moves_once(on: &AcceleratorView) -> Result<()> {
    let (x, mut y, mut z) = (ramp(LEN), ramp(LEN), vec![0_u8; LEN]);
    parallel_for_each!(on, LEN, |i| {
        y[i] += 2 * x[i];
        z[i] = x[i] as u8;
    })?;
    assert!((0..LEN).all(|i| (y[i], z[i]) == (3 * i as u64, i as u8)));
    let (traffic, len) = (on.traffic(), LEN as u64);
    assert!(traffic.kernels > 3, "{traffic:?}");
    assert_eq!((traffic.uploaded, traffic.downloaded), (16 * len, 9 * len));
    Ok(())
}

fn a_stencil_gets_its_halo(on: &AcceleratorView) -> Result<()> {
    let [rows, columns] = [541, 37];
    let (cells, mut sums) = (ramp(rows * columns), vec![0; rows * columns]);
    let from = ArrayView::new([rows, columns], &cells)?;
    let mut to = ArrayViewMut::new([rows, columns], &mut sums)?;
    parallel_for_each!(on, [rows, columns], |[r, c]| {
        to[[r, c]] = from[[r.max(1) - 1, c]] + 7 * from[[(r + 1).min(rows - 1), c]];
    })?;
    drop(to);
    let expected = |r: usize, c: usize| {
        cells[(r.max(1) - 1) * columns + c] + 7 * cells[(r + 1).min(rows - 1) * columns + c]
    };
    assert!((0..sums.len()).all(|i| sums[i] == expected(i / columns, i % columns)));
    let (traffic, bytes) = (on.traffic(), 8 * cells.len() as u64);
    let halos = (traffic.kernels - 1) * 2 * 8 * columns as u64;
    assert_eq!(
        (traffic.uploaded, traffic.downloaded),
        (bytes + halos, bytes)
    );
    Ok(())
}

fn a_section_of_a_view_leaves_its_gaps_alone(on: &AcceleratorView) -> Result<()> {
    let mut cells = ramp(500 * 50);
    let mut whole = ArrayViewMut::new([500, 50], &mut cells)?;
    let mut part = whole.section_mut([3, 10], [490, 5])?;
    parallel_for_each!(on, part.extent(), |idx| part[idx] = 1)?;
    parallel_for_each!(on, part.extent(), |idx| part[idx] += idx[0] as u64)?;
    drop(part);
    drop(whole);
    let expected = |i: u64| match (i / 50, i % 50) {
        (row @ 3..493, 10..15) => row - 2,
        _ => i,
    };
    assert!(cells.iter().copied().eq((0..25_000).map(expected)));
    assert_eq!(on.traffic().downloaded, 2 * 490 * 5 * 8);
    Ok(())
}

fn small_captures_go_once_and_arrays_stay(on: &AcceleratorView) -> Result<()> {
    let (x, table, mut counts) = (ramp(LEN), ramp(50), vec![1_u32; 5]);
    let mut low = Array::<u8>::zeros_on(on, LEN)?;
    parallel_for_each!(LEN, |i| {
        counts.atomic(table[(x[i] % 50) as usize] % 5).fetch_add(1);
        low[i] = x[i] as u8;
    })?;
    assert_eq!(counts, [4002, 4002, 4002, 4001, 4001]);
    let traffic = on.traffic();
    assert_eq!(
        (traffic.uploaded, traffic.downloaded),
        (8 * (LEN as u64 + 50) + 20, 20)
    );
    assert!(low.to_vec()?.into_iter().eq((0..LEN).map(|i| i as u8)));
    Ok(())
}

fn tiles_keep_their_numbers(on: &AcceleratorView) -> Result<()> {
    let (mut x, mut numbers) = (ramp(600 * 32), vec![0; 600]);
    let mut reverse = |divisor: u64| {
        parallel_for_each!(on, Extent::new([x.len()]).tile([32]), |t| {
            let mut copy = t.tile_static::<u64, 1>(32);
            copy[t.local] = x[t.global[0]];
            t.barrier.wait();
            x[t.global[0]] = copy[31 - t.local[0]];
            numbers[t.tile[0]] = t.tile_origin[0];
            _ = 1 / (divisor ^ t.global[0] as u64);
        })
        .map(|()| assert!((0..x.len()).all(|i| x[i] == i as u64 ^ 31)))
    };
    reverse(u64::MAX)?;
    assert_eq!(reverse(9000).unwrap_err().item(), Some(&[9000][..]));
    assert!(numbers.into_iter().eq((0..600).map(|tile| 32 * tile)));
    Ok(())
}

fn pieces_that_write_between_each_other_take_turns(on: &AcceleratorView) -> Result<()> {
    let mut y = vec![0_u64; LEN + 200];
    parallel_for_each!(on, LEN / 2, |i| {
        y[2 * i] += 1;
        y[2 * i + 101] += 2;
    })?;
    let expected = |at: usize| match at % 2 {
        0 => u64::from(at < LEN - 1),
        _ => 2 * u64::from((101..LEN + 100).contains(&at)),
    };
    assert!((0..y.len()).all(|at| y[at] == expected(at)));
    assert!(on.traffic().kernels > 1);
    Ok(())
}

fn elements_that_are_encoded_are_streamed_too(on: &AcceleratorView) -> Result<()> {
    let mut y = Vec::from_iter((0..LEN as u32).map(|i| (i, (i % 3 == 0).then_some(i))));
    parallel_for_each!(on, 5..LEN, |i| y[i].1 = y[i].1.xor(Some(y[i].0)))?;
    let is_some = |i: u32| i.is_multiple_of(3) == (i < 5);
    assert!((0..).zip(y).all(|(i, y)| y == (i, is_some(i).then_some(i))));
    Ok(())
}

fn a_fault_names_its_item_and_poisons_the_view(on: &AcceleratorView) -> Result<()> {
    let (mut values, bad) = (ramp(LEN), 15_000);
    let mut y = ArrayViewMut::new(LEN, &mut values)?;
    let error = parallel_for_each!(on, 7..LEN, |i| y[i] = 1 / (y[i] ^ bad)).unwrap_err();
    assert_eq!(
        (error.kind(), error.item()),
        (ErrorKind::Arithmetic, Some(&[15_000][..]))
    );
    assert_eq!(y.synchronize().unwrap_err().kind(), ErrorKind::Arithmetic);
    Ok(())
}

fn the_access_that_prevents_it_is_named(on: &AcceleratorView) -> Result<()> {
    let (x, order, mut y) = (ramp(LEN), vec![3_u32; LEN], ramp(LEN));
    let line = line!();
    let gather = parallel_for_each!(on, LEN, |i| {
        y[i] = x[i];
        y[i] += x[order[i] as usize];
    });
    let ring = parallel_for_each!(on, LEN, |i| {
        y[i] = x[i] + x[i.saturating_sub(1)];
        y[i] += x[(i + 1) % LEN];
    });
    for (outcome, line) in [(gather, line + 3), (ring, line + 7)] {
        let error = outcome.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OutOfMemory);
        assert_eq!(error.location().unwrap().line, line, "{error}");
        let text = error.to_string();
        assert!(
            text.contains("160024 bytes of `x`") && text.contains("has 131072"),
            "{text}"
        );
    }
    assert!(y == x && on.traffic().kernels == 0);
    Ok(())
}

/// The pages that are never touched take no memory.
fn indices_go_beyond_32_bits(on: &AcceleratorView) -> Result<()> {
    let items = (1 << 32) - 1000..(1 << 32) + 1000;
    let mut bytes = vec![0_u8; items.end + 1];
    parallel_for_each!(on, items.clone(), |i| bytes[i] += 1 + (i >> 32) as u8)?;
    assert!(items.clone().all(|i| bytes[i] == 1 + (i >> 32) as u8));
    assert_eq!([bytes[0], bytes[items.start - 1], bytes[items.end]], [0; 3]);
    Ok(())
}

/// Rows of which each starts with its number, and that are too many for one allocation.
fn long_rows(on: &AcceleratorView) -> Vec<[u64; 33]> {
    let len = on.accelerator().max_allocation().unwrap() as usize / size_of::<[u64; 33]>() + 1001;
    let mut rows = vec![[0; 33]; len];
    (0..).zip(&mut rows).for_each(|(i, row)| row[0] = i);
    rows
}

fn a_cpu_works_in_place(on: &AcceleratorView) -> Result<()> {
    let (x, mut y, mut counts) = (long_rows(on), long_rows(on), vec![0_u32; 2]);
    let (x, len) = (&x[1..], x.len() - 1);
    let mut whole = ArrayViewMut::new(len + 1, &mut y)?;
    let mut part = whole.section_mut(1, len)?;
    parallel_for_each!(on, len, |i| {
        part[i][0] += x[i.max(1) - 1][0];
        counts.atomic(i % 2).fetch_add(1);
    })?;
    drop(part);
    drop(whole);
    assert_eq!([y[0][0], y[1][0]], [0, 2]);
    assert!((2..=len).all(|i| y[i][0] == 2 * i as u64 - 1));
    assert_eq!(counts, [len.div_ceil(2) as u32, len as u32 / 2]);
    let traffic = on.traffic();
    assert!(traffic.kernels > 1);
    assert_eq!((traffic.uploaded, traffic.downloaded), (0, 0));
    Ok(())
}

fn a_cpu_copies_only_what_it_must(on: &AcceleratorView) -> Result<()> {
    let x = long_rows(on);
    let mut is_odd = vec![false; x.len()];
    parallel_for_each!(on, x.len(), |i| is_odd[i] = x[i][0] % 2 == 1)?;
    assert!((0..x.len()).all(|i| is_odd[i] == (i % 2 == 1)));
    let traffic = on.traffic();
    assert!(traffic.kernels > 1);
    assert_eq!((traffic.uploaded, traffic.downloaded), (0, x.len() as u64));
    Ok(())
}

fn a_member_of_a_group_streams_its_piece(on: &AcceleratorView) -> Result<()> {
    let (small, host) = ((on.accelerator(), 9.0), (Accelerator::host(), 1.0));
    for members in [[small, host], [host, small]] {
        let group = AcceleratorView::group_in_shares(members)?;
        let (mut x, mut y, mut z) = (ramp(LEN), ramp(LEN), ramp(LEN));
        let mut view = ArrayViewMut::new(LEN, &mut z)?;
        parallel_for_each!(&group, LEN, |i| {
            y[i] += x[i.max(1) - 1];
            view[i] += 3 * x[i];
        })?;
        drop(view);
        assert!((1..LEN).all(|i| (y[i], z[i]) == (2 * i as u64 - 1, 4 * i as u64)));
        assert!(group.traffic().kernels > 3, "{:?}", group.traffic());

        (x[0], x[LEN - 2]) = (1, 0);
        let error = parallel_for_each!(&group, LEN, |i| y[i] /= x[i]).unwrap_err();
        assert_eq!(error.item(), Some(&[LEN - 2][..]));
    }
    Ok(())
}

fn a_texture_serves_every_piece(on: &AcceleratorView) -> Result<()> {
    let (texture, mut y) = (Texture::from_slice_on(on, 4, &[5_u32, 6, 7, 8])?, ramp(LEN));
    parallel_for_each!(LEN, |i| y[i] += u64::from(texture.get(i % 4)))?;
    assert!((0..LEN).all(|i| y[i] == (i + 5 + i % 4) as u64));
    assert!(on.traffic().kernels > 1);
    Ok(())
}
