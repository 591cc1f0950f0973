//! Launches that several accelerators share. Each case pairs its accelerator with every other.

use amp::graphics::{Texel, Texture};
use amp::prelude::*;
use amp::{ErrorKind, Result};

use crate::{cases, ramp};

cases![
    a_stencil_moves_only_its_halos,
    measured_groups_give_the_same_results,
    a_launch_that_cannot_be_divided_runs_whole,
    host_gets_no_piece_if_a_call_may_be_hidden,
    a_fault_names_its_item_and_member,
    a_member_that_cannot_build_leaves_the_data,
    bad_groups_are_refused,
    every_member_reads_a_texture,
    members_share_an_ndarray_with_gaps,
];

pub fn others(on: &AcceleratorView) -> impl Iterator<Item = Accelerator> {
    let left_out = [on.accelerator(), Accelerator::reference()];
    Accelerator::all()
        .into_iter()
        .filter(move |other| !left_out.contains(other))
}

fn pairs(on: &AcceleratorView) -> impl Iterator<Item = (AcceleratorView, Accelerator)> {
    others(on).map(|other| {
        (
            AcceleratorView::group_in_shares([(on.accelerator(), 1.0), (other, 2.0)]).unwrap(),
            other,
        )
    })
}

fn smooth(
    on: &AcceleratorView,
    from: &ArrayViewMut<f32, 2>,
    to: &mut ArrayViewMut<f32, 2>,
) -> Result<()> {
    let [rows, columns] = from.extent().to_array();
    parallel_for_each!(on, [rows, columns], |[r, c]| {
        let (above, below) = (
            from[[r.saturating_sub(1), c]],
            from[[(r + 1).min(rows - 1), c]],
        );
        to[[r, c]] = 0.3 * (above + below + from[[r, (c + 1) % columns]]);
    })
}

/// The result of some steps, and the bytes that devices moved for the last two.
fn smoothed(on: &AcceleratorView, extent: [usize; 2], steps: usize) -> Result<(Vec<f32>, u64)> {
    let mut cells = Vec::from_iter(
        ramp(extent[0] * extent[1])
            .into_iter()
            .map(|k| (k * k % 17) as f32),
    );
    let (mut now, mut next) = (
        ArrayViewMut::new(extent, &mut cells)?,
        ArrayViewMut::without_source(extent)?,
    );
    for _ in 1..steps / 2 {
        smooth(on, &now, &mut next).and(smooth(on, &next, &mut now))?;
    }
    let before = on.traffic();
    smooth(on, &now, &mut next).and(smooth(on, &next, &mut now))?;
    let after = on.traffic();
    Ok((
        now.to_vec()?,
        after.uploaded + after.downloaded - before.uploaded - before.downloaded,
    ))
}

fn a_stencil_moves_only_its_halos(on: &AcceleratorView) -> Result<()> {
    for ((group, other), rows) in pairs(on).flat_map(|pair| [(pair.clone(), 9), (pair, 90)]) {
        let (found, bytes) = smoothed(&group, [rows, 12], 4)?;
        assert_eq!(found, smoothed(on, [rows, 12], 4)?.0);
        // In each step, each device sends one row and receives one.
        let devices = [on.accelerator(), other]
            .into_iter()
            .filter(|&each| each != Accelerator::host())
            .count();
        assert_eq!(
            bytes,
            (2 * devices * 2 * 12 * size_of::<f32>()) as u64,
            "with {other}"
        );
    }
    Ok(())
}

fn measured_groups_give_the_same_results(on: &AcceleratorView) -> Result<()> {
    for other in others(on) {
        let group = AcceleratorView::group([on.accelerator(), other])?;
        assert_eq!(
            smoothed(&group, [67, 5], 12)?.0,
            smoothed(on, [67, 5], 12)?.0
        );
        let (x, mut y) = (ramp(100), vec![false; 100]);
        parallel_for_each!(&group, 3..100, |i| y[i] = x[i - 3] % 3 == 0)?;
        assert!(y.into_iter().eq((0..100).map(|i| i > 0 && i % 3 == 0)));
    }
    Ok(())
}

fn a_launch_that_cannot_be_divided_runs_whole(on: &AcceleratorView) -> Result<()> {
    for (group, _) in pairs(on) {
        let mut total = [0_u32];
        let explanations = amp::explain(|| {
            parallel_for_each!(&group, 30, |i| _ = total.atomic(0).fetch_add(i as u32))
        })?;
        assert_eq!(total, [435]);
        assert!(
            explanations[0]
                .method()
                .contains("may write the same part of `total`")
        );
    }
    Ok(())
}

fn host_gets_no_piece_if_a_call_may_be_hidden(on: &AcceleratorView) -> Result<()> {
    #[restrict]
    trait Provided: Copy {
        fn itself(self) -> Self {
            self
        }
    }

    #[restrict]
    impl Provided for usize {}

    for (group, other) in pairs(on) {
        let mut y = [0; 30];
        let launch = || parallel_for_each!(&group, 30, |i| y[i] = i.itself());
        let is_whole =
            (amp::explain(launch)?.iter()).any(|each| each.method().starts_with("whole on"));
        assert_eq!(
            is_whole,
            [on.accelerator(), other].contains(&Accelerator::host())
        );
        assert!(y.into_iter().eq(0..30));
    }
    Ok(())
}

fn a_fault_names_its_item_and_member(on: &AcceleratorView) -> Result<()> {
    for (group, other) in pairs(on) {
        let mut out = Array::<u32, 2>::zeros_on(&group, [9, 3])?;
        let error = parallel_for_each!(out.extent(), |at| out[at] =
            6 / (at[0] * 3 + at[1]).abs_diff(23) as u32)
        .unwrap_err();
        assert_eq!(
            (error.kind(), error.item()),
            (ErrorKind::Arithmetic, Some(&[7, 2][..]))
        );
        assert!(error.to_string().contains(&other.to_string()), "{error}");
        assert!(out.to_vec().is_err());
    }
    Ok(())
}

fn a_member_that_cannot_build_leaves_the_data(on: &AcceleratorView) -> Result<()> {
    // Only a CPU has room for so large a local array.
    let is_small = |each: Accelerator| {
        matches!(
            each.kind(),
            amp::AcceleratorKind::Gpu | amp::AcceleratorKind::Simulator
        )
    };
    for (group, other) in pairs(on).filter(|pair| is_small(pair.1) && !is_small(on.accelerator())) {
        let mut data = ramp(6);
        let error = parallel_for_each!(&group, 6, |i| {
            let mut table = [0_u32; 100_000];
            table[data[i] as usize % 100_000] = 7;
            data[i] = table[i];
        })
        .unwrap_err();
        assert_eq!((error.kind(), data), (ErrorKind::Unsupported, ramp(6)));
        assert_eq!(error.accelerator(), Some(&*other.to_string()));
    }
    Ok(())
}

fn bad_groups_are_refused(on: &AcceleratorView) -> Result<()> {
    let own = on.accelerator();
    let groups = [
        AcceleratorView::group([]),
        AcceleratorView::group([own, own]),
        AcceleratorView::group([Accelerator::reference()]),
        AcceleratorView::group_in_shares([(own, f32::NAN)]),
    ];
    assert!(
        groups
            .into_iter()
            .all(|group| group.unwrap_err().kind() == ErrorKind::InvalidSetting)
    );
    Ok(())
}

fn every_member_reads_a_texture(on: &AcceleratorView) -> Result<()> {
    for (group, _) in pairs(on) {
        let mut texture = Texture::<u32, 2>::zeros_on(&group, [9, 4])?;
        let mut found = vec![0; 36];
        for round in 1..3 {
            let mut view = texture.view_mut();
            parallel_for_each!([9, 4], |[r, c]| view[[r, c]]
                .set(round * (r * 4 + c) as u32))?;
            drop(view);
            parallel_for_each!([9, 4], |[r, c]| found[r * 4 + c] = texture.get([r, c]))?;
            assert_eq!(found, Vec::from_iter((0..36).map(|k| round * k)));
            parallel_for_each!([9, 4], |[r, c]| found[r * 4 + c] =
                texture.get([8 - r, 3 - c]))?;
            assert_eq!(found, Vec::from_iter((0..36).rev().map(|k| round * k)));
        }
    }
    Ok(())
}

fn members_share_an_ndarray_with_gaps(on: &AcceleratorView) -> Result<()> {
    for (group, _) in pairs(on) {
        let mut table = ndarray::Array2::<usize>::ones((9, 4));
        let mut part = table.slice_mut(ndarray::s![..;-1, ..;2]);
        let explanations = amp::explain(|| {
            parallel_for_each!(&group, [9, 2], |[r, c]| part[[r, c]] += 2 * r + c)
        })?;
        assert!(
            explanations
                .iter()
                .any(|each| each.method().contains("rows 3..9 on"))
        );
        let expected =
            |(r, c): (usize, usize)| 1 + if c % 2 == 0 { 2 * (8 - r) + c / 2 } else { 0 };
        assert_eq!(table, ndarray::Array2::from_shape_fn((9, 4), expected));
    }
    Ok(())
}
