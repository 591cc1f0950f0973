//! The algorithms against CUB, PyTorch and cuBLAS, and on `host` against rayon.

use amp::algorithms::*;
use amp::prelude::*;
use amp::{AcceleratorKind, copy};
use rayon::prelude::*;

use crate::Result;
use crate::cuda::{Program, python};
use crate::measure::{
    check, full_size, header, is_wanted, race, random, repeat, settle, size_name, time_name,
};

/// Checks an algorithm on some keys and values, and gives its time.
type Case = fn(&AcceleratorView, &[u32], &[f32]) -> Result<f64>;

/// In the order of `algorithms.cu`.
const CASES: [(&str, Case); 6] = [
    ("sum, f32", summed),
    ("inclusive scan, f32", scanned),
    ("sort, u32", sorted),
    ("sort of pairs", sorted_pairs),
    ("sort by comparison", merged),
    ("copy_if, half", selected),
];

fn on<T: Element>(view: &AcceleratorView, values: &[T]) -> amp::Result<Array<T>> {
    Array::from_slice_on(view, values.len(), values)
}

fn timed<R>(view: &AcceleratorView, mut work: impl FnMut() -> amp::Result<R>) -> Result<f64> {
    settle(|| work().and(view.wait()))?;
    Ok(race([&mut |times| repeat(times, || work().map(drop)).and(Ok(view.wait()?))])?[0])
}

pub fn check_close(case: &str, found: f32, exact: f64) -> Result {
    check(
        case,
        &[(f64::from(found) / exact - 1.0).abs() < 1e-5],
        |_| true,
    )
}

fn exact_sum(values: &[f32]) -> f64 {
    values.par_iter().copied().map(f64::from).sum()
}

fn summed(view: &AcceleratorView, _: &[u32], values: &[f32]) -> Result<f64> {
    let array = on(view, values)?;
    check_close("sum", sum(&array)?, exact_sum(values))?;
    timed(view, || sum(&array))
}

fn scanned(view: &AcceleratorView, _: &[u32], values: &[f32]) -> Result<f64> {
    let (mut array, scan) = (on(view, values)?, |array: &mut Array<f32>| {
        inclusive_scan(array, kernel!(|a: f32, b: f32| a + b))
    });
    scan(&mut array)?;
    for len in [values.len() / 3, values.len()] {
        check_close(
            "scan",
            array.section(len - 1, 1)?.to_vec()?[0],
            exact_sum(&values[..len]),
        )?;
    }
    timed(view, || scan(&mut array))
}

/// Each run sorts a fresh copy of the keys, whose time is taken off.
fn time_sort(
    view: &AcceleratorView,
    keys: &[u32],
    mut sort: impl FnMut(&mut Array<u32>) -> amp::Result<()>,
) -> Result<f64> {
    let (fresh, mut array, mut expected) = (on(view, keys)?, on(view, keys)?, keys.to_vec());
    let copying = timed(view, || copy(&fresh, &mut array))?;
    let both = timed(view, || copy(&fresh, &mut array).and(sort(&mut array)))?;
    expected.par_sort_unstable();
    check("sort", &array.to_vec()?, |i| expected[i]).map(|()| both - copying)
}

fn sorted(view: &AcceleratorView, keys: &[u32], _: &[f32]) -> Result<f64> {
    time_sort(view, keys, sort)
}

fn sorted_pairs(view: &AcceleratorView, keys: &[u32], _: &[f32]) -> Result<f64> {
    let (mut array, mut values) = (on(view, keys)?, on(view, keys)?);
    sort_pairs(&mut array, &mut values)?;
    let in_order = array.to_vec()?;
    check("pairs", &values.to_vec()?, |i| in_order[i])?;
    time_sort(view, keys, |keys| sort_pairs(keys, &mut values))
}

fn merged(view: &AcceleratorView, keys: &[u32], _: &[f32]) -> Result<f64> {
    time_sort(view, keys, |keys| {
        sort_by(keys, kernel!(|a: u32, b: u32| a.cmp(&b)))
    })
}

fn selected(view: &AcceleratorView, keys: &[u32], _: &[f32]) -> Result<f64> {
    let (array, mut odd) = (on(view, keys)?, on(view, keys)?);
    let select = |odd: &mut Array<u32>| copy_if(&array, odd, kernel!(|key: u32| key % 2 == 1));
    let (time, expected) = (
        timed(view, || select(&mut odd))?,
        Vec::from_iter(keys.iter().filter(|&key| key % 2 == 1)),
    );
    let chosen = select(&mut odd)?;
    check("copy_if", &[chosen], |_| expected.len())?;
    check("copy_if", &odd.to_vec()?[..chosen], |i| *expected[i]).map(|()| time)
}

fn squared_error(view: &AcceleratorView, len: usize) -> Result<f64> {
    let [a, b] = [1, 2].map(|seed| random(len, seed, fastrand::Rng::f32));
    let exact = a
        .par_iter()
        .zip(&b)
        .map(|(a, b)| f64::from(a - b).powi(2))
        .sum();
    let (a, b) = (on(view, &a)?, on(view, &b)?);
    let total = || {
        map_reduce(
            len,
            0.0,
            kernel!(|i: usize| (a[i] - b[i]).powi(2)),
            kernel!(|x: f32, y: f32| x + y),
        )
    };
    check_close("squared error", total()?, exact)?;
    timed(view, total)
}

fn multiplied(view: &AcceleratorView, n: usize) -> Result<f64> {
    let [a, b] = [1, 2].map(|seed| random(n * n, seed, fastrand::Rng::f32));
    let [left, right] = [&a, &b].map(|values| Array::from_slice_on(view, [n, n], values));
    let (left, right, mut product) = (left?, right?, Array::zeros_on(view, [n, n])?);
    let time = timed(view, || matrix_product(&left, &right, &mut product))?;
    let samples = Vec::from_iter(product.to_vec()?.into_iter().step_by(n + 1));
    check("product", &samples, |i| {
        (0..n).fold(0.0, |sum, k| a[i * n + k].mul_add(b[k * n + i], sum))
    })
    .map(|()| time)
}

fn report(case: &str, size: usize, ours: f64, peer: Option<f64>, extra: &str) {
    let peer = peer.map_or("| ".into(), |peer| {
        format!("{} | {:.2}x", time_name(peer), peer / ours)
    });
    println!(
        "| {case}, {} | {} | {peer} | {extra} |",
        size_name(size),
        time_name(ours)
    );
}

pub fn run(device: Accelerator) -> Result {
    let (view, is_gpu) = (device.default_view(), device.kind() == AcceleratorKind::Gpu);
    let (sizes, sides) = (
        [1 << 16, 1 << 22, full_size(device)],
        if is_gpu {
            [4096, 3001, 1000]
        } else {
            [512, 301, 100]
        },
    );
    let cub = is_gpu
        .then(|| Program::compile(include_str!("algorithms.cu")))
        .transpose()?
        .flatten();
    header(&["Algorithm", "amp", "Peer", "Speed", "CUB's extra bytes"]);
    for len in sizes {
        let peers = cub
            .as_ref()
            .map(|cub| cub.run([len.to_string()]))
            .transpose()?;
        let (keys, values) = (
            random(len, 1, |rng| rng.u32(..)),
            random(len, 2, fastrand::Rng::f32),
        );
        for (k, (name, case)) in CASES.into_iter().enumerate() {
            if !is_wanted(name) {
                continue;
            }
            let peer = peers
                .as_ref()
                .map(|peers| (peers[2 * k], peers[2 * k + 1].to_string()));
            let (time, extra) = peer.unzip();
            report(
                name,
                len,
                case(&view, &keys, &values)?,
                time,
                &extra.unwrap_or_default(),
            );
        }
    }
    let lists = [sizes, sides].map(|list| list.map(|n| n.to_string()).join(","));
    if !is_wanted("matrix product") {
        return Ok(());
    }
    let mut torch = is_gpu
        .then(|| python(include_str!("algorithms.py"), &lists))
        .flatten()
        .into_iter()
        .flatten();
    for len in sizes {
        report(
            "squared error",
            len,
            squared_error(&view, len)?,
            torch.next(),
            "",
        );
    }
    for side in sides {
        report(
            "matrix product",
            side,
            multiplied(&view, side)?,
            torch.next(),
            "",
        );
    }
    Ok(())
}

pub fn on_host() -> Result {
    let view = Accelerator::host().default_view();
    let rayon_time = |work: &mut dyn FnMut()| {
        timed(&view, || {
            work();
            Ok(())
        })
    };
    header(&["Algorithm", "amp", "rayon", "Speed", ""]);
    for len in [1 << 16, 1 << 22, 1 << 25] {
        let (keys, values) = (
            random(len, 1, |rng| rng.u32(..)),
            random(len, 2, fastrand::Rng::f32),
        );
        let peer = rayon_time(&mut || _ = std::hint::black_box(values.par_iter().sum::<f32>()))?;
        report(
            "sum, f32",
            len,
            summed(&view, &keys, &values)?,
            Some(peer),
            "",
        );
        let small = Vec::from_iter(keys.iter().map(|key| key % 64));
        let (array, total) = (on(&view, &small)?, || {
            std::hint::black_box(small.par_iter().sum::<u32>())
        });
        check("sum", &[sum(&array)?], |_| total())?;
        report(
            "sum, u32",
            len,
            timed(&view, || sum(&array))?,
            Some(rayon_time(&mut || _ = total())?),
            "",
        );
        let peer = time_sort(&view, &keys, |keys| {
            keys.as_mut_slice().map(|keys| keys.par_sort_unstable())
        })?;
        report(
            "sort, u32",
            len,
            sorted(&view, &keys, &values)?,
            Some(peer),
            "",
        );
        let peer = time_sort(&view, &keys, |keys| {
            keys.as_mut_slice().map(|keys| keys.par_sort())
        })?;
        report(
            "sort by comparison",
            len,
            merged(&view, &keys, &values)?,
            Some(peer),
            "",
        );
    }
    Ok(())
}
