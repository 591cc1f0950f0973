//! The loops, as a textbook has them: one item for each output, and no hints.

#![allow(clippy::needless_range_loop, reason = "textbooks count")]

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use amp::prelude::*;
use rayon::prelude::*;

use super::data::{below, floats, noise};
use super::{Bench, Floats, Loop, Times};
use crate::Result;

/// Launches a closure with the floats that the bench wants.
macro_rules! launch {
    ($bench:ident, $domain:expr, |$item:pat_param| $body:expr) => {
        match $bench.floats {
            Floats::Exact => parallel_for_each!(&$bench.on, $domain, |$item| $body),
            Floats::Fast => parallel_for_each!(
                &$bench.on,
                $domain,
                #[fast_math]
                |$item| $body
            ),
        }
    };
}

/// Times the loop that gives each output `$value`, in amp and in rayon, from the same tokens.
macro_rules! outputs {
    ($bench:ident, [$($input:ident),*], $len:expr, |$i:ident| $value:expr) => {{
        let on_rayon = |out: &mut [_]| out.par_iter_mut().enumerate().for_each(|($i, out)| *out = $value);
        let expected = |$i: usize| $value;
        $(let $input = $bench.array(&$input)?;)*
        $bench.time(vec![Default::default(); $len], expected, on_rayon, |out| launch!($bench, $len, |$i| out[$i] = $value))
    }};
    ($bench:ident, [$($input:ident),*], $n:expr, |[$r:ident, $c:ident]| $value:expr) => {{
        let on_rayon = |out: &mut [_]| {
            let rows = out.par_chunks_mut($n).enumerate();
            rows.for_each(|($r, row)| row.iter_mut().enumerate().for_each(|($c, out)| *out = $value));
        };
        let expected = |i: usize| {
            let ($r, $c) = (i / $n, i % $n);
            $value
        };
        $(let $input = $bench.array(&$input)?;)*
        $bench.time(vec![Default::default(); $n * $n], expected, on_rayon, |out| launch!($bench, [$n, $n], |[$r, $c]| out[$r * $n + $c] = $value))
    }};
}

/// Each with its size on a GPU, one that divides by nothing, and its size on a CPU.
pub const SUITE: [Loop; 14] = [
    Loop::new("saxpy", saxpy, [1 << 28, 200_000_033, 1 << 24]),
    Loop::new("brighten", brighten, [1 << 28, 200_000_033, 1 << 24]),
    Loop::new("stencil", stencil, [16384, 15013, 4096]),
    Loop::new("convolution", convolution, [16384, 15013, 2048]),
    Loop::new("life", life, [16384, 15013, 4096]),
    Loop::new("transpose", transpose, [16384, 15013, 4096]),
    Loop::new("matrix_vector", matrix_vector, [16384, 15013, 4096]),
    Loop::new("matrix_product", matrix_product, [4096, 3001, 512]),
    Loop::new("nbody", nbody, [1 << 17, 100_003, 1 << 13]),
    Loop::new(
        "black_scholes",
        black_scholes,
        [1 << 27, 100_000_007, 1 << 22],
    ),
    Loop::new("mandelbrot", mandelbrot, [8192, 7001, 1024]),
    Loop::new("sparse", sparse, [1 << 22, 3_000_017, 1 << 19]),
    Loop::new("histogram", histogram, [1 << 28, 200_000_033, 1 << 22]),
    Loop::new("sum", sum, [1 << 28, 200_000_033, 1 << 22]),
];

/// Loops of other shapes.
pub const OTHERS: [Loop; 6] = [
    Loop::new("diffusion", diffusion, [480, 479, 160]),
    Loop::new("grey", grey, [1 << 28, 200_000_033, 1 << 24]),
    Loop::new("halve", halve, [8192, 7001, 2048]),
    Loop::new("filter", filter, [1 << 26, 50_000_017, 1 << 20]),
    Loop::new("nearest", nearest, [1 << 23, 5_000_011, 1 << 17]),
    Loop::new("distances", distances, [8192, 5003, 768]),
];

fn saxpy(bench: &Bench, n: usize) -> Result<Times> {
    let (a, x, y) = (1.5, floats::<f32>(n, 1), floats::<f32>(n, 2));
    let on_rayon = |y: &mut [f32]| y.par_iter_mut().zip(&x).for_each(|(y, x)| *y += a * x);
    let (expected, x) = (|i: usize| y[i] + a * x[i], bench.array(&x)?);
    bench.time(y.clone(), expected, on_rayon, |y| {
        launch!(bench, n, |i| y[i] += a * x[i])
    })
}

fn brighten(bench: &Bench, n: usize) -> Result<Times> {
    let image = below::<u8>(n, 1, 256);
    let on_rayon = |out: &mut [u8]| {
        out.par_iter_mut()
            .zip(&image)
            .for_each(|(out, pixel)| *out = pixel.saturating_add(40))
    };
    let (expected, image) = (|i: usize| image[i].saturating_add(40), bench.array(&image)?);
    bench.time(vec![0; n], expected, on_rayon, |out| {
        launch!(bench, n, |i| out[i] = image[i].saturating_add(40))
    })
}

fn stencil(bench: &Bench, n: usize) -> Result<Times> {
    let u = floats::<f32>(n * n, 1);
    outputs!(bench, [u], n, |[r, c]| {
        let i = r * n + c;
        if r == 0 || c == 0 || r == n - 1 || c == n - 1 {
            u[i]
        } else {
            0.2 * (u[i] + u[i - n] + u[i + n] + u[i - 1] + u[i + 1])
        }
    })
}

fn convolution(bench: &Bench, n: usize) -> Result<Times> {
    let (image, weights) = (floats::<f32>(n * n, 1), floats::<f32>(49, 2));
    outputs!(bench, [image, weights], n, |[r, c]| {
        let mut sum = 0.0_f32;
        for dy in -3..=3_i32 {
            for dx in -3..=3_i32 {
                let y = (r as i32 + dy).clamp(0, n as i32 - 1) as usize;
                let x = (c as i32 + dx).clamp(0, n as i32 - 1) as usize;
                sum += image[y * n + x] * weights[((dy + 3) * 7 + dx + 3) as usize];
            }
        }
        sum
    })
}

fn life(bench: &Bench, n: usize) -> Result<Times> {
    let cells = below::<u8>(n * n, 1, 2);
    outputs!(bench, [cells], n, |[r, c]| {
        let (up, down) = (
            if r == 0 { n - 1 } else { r - 1 },
            if r == n - 1 { 0 } else { r + 1 },
        );
        let (left, right) = (
            if c == 0 { n - 1 } else { c - 1 },
            if c == n - 1 { 0 } else { c + 1 },
        );
        let above = cells[up * n + left] + cells[up * n + c] + cells[up * n + right];
        let below = cells[down * n + left] + cells[down * n + c] + cells[down * n + right];
        let around = above + cells[r * n + left] + cells[r * n + right] + below;
        u8::from(around == 3 || (around == 2 && cells[r * n + c] == 1))
    })
}

fn transpose(bench: &Bench, n: usize) -> Result<Times> {
    let a = floats::<f32>(n * n, 1);
    outputs!(bench, [a], n, |[r, c]| a[c * n + r])
}

fn matrix_vector(bench: &Bench, n: usize) -> Result<Times> {
    let (a, x) = (floats::<f32>(n * n, 1), floats::<f32>(n, 2));
    outputs!(bench, [a, x], n, |i| {
        let mut sum = 0.0_f32;
        for k in 0..n {
            sum += a[i * n + k] * x[k];
        }
        sum
    })
}

fn matrix_product(bench: &Bench, n: usize) -> Result<Times> {
    let (a, b) = (floats::<f32>(n * n, 1), floats::<f32>(n * n, 2));
    outputs!(bench, [a, b], n, |[r, c]| {
        let mut sum = 0.0_f32;
        for k in 0..n {
            sum += a[r * n + k] * b[k * n + c];
        }
        sum
    })
}

fn nbody(bench: &Bench, n: usize) -> Result<Times> {
    let bodies = floats::<f32>(4 * n, 1).as_chunks::<4>().0.to_vec();
    outputs!(bench, [bodies], n, |i| {
        let (own, mut sum) = (bodies[i], [0.0_f32; 3]);
        for k in 0..n {
            let other = bodies[k];
            let (x, y, z) = (other[0] - own[0], other[1] - own[1], other[2] - own[2]);
            let squared = x * x + y * y + z * z + 0.01;
            let strength = other[3] / (squared * squared.sqrt());
            sum = [
                sum[0] + x * strength,
                sum[1] + y * strength,
                sum[2] + z * strength,
            ];
        }
        sum.map(f32::abs)
    })
}

/// The normal distribution, by Abramowitz and Stegun's formula 26.2.17.
#[restrict]
fn normal(d: f32) -> f32 {
    let k = 1.0 / (1.0 + 0.231_641_9 * d.abs());
    let series = k
        * (0.319_381_53
            + k * (-0.356_563_78 + k * (1.781_477_9 + k * (-1.821_256 + k * 1.330_274_5))));
    let tail = 0.398_942_3 * (-0.5 * d * d).exp() * series;
    if d > 0.0 { 1.0 - tail } else { tail }
}

fn black_scholes(bench: &Bench, n: usize) -> Result<Times> {
    let [spots, strikes, years] = [1, 2, 3].map(|seed| floats::<f32>(n, seed));
    let bench = &Bench {
        is_exact: false,
        ..bench.clone()
    };
    outputs!(bench, [spots, strikes, years], n, |i| {
        let (spot, strike, time) = (
            5.0 + 25.0 * spots[i],
            1.0 + 99.0 * strikes[i],
            0.25 + 9.75 * years[i],
        );
        let spread = 0.3 * time.sqrt();
        let d = ((spot / strike).ln() + 0.065 * time) / spread;
        let (first, second, discounted) =
            (normal(d), normal(d - spread), strike * (-0.02 * time).exp());
        [
            spot * first - discounted * second,
            discounted * (1.0 - second) - spot * (1.0 - first),
        ]
    })
}

fn mandelbrot(bench: &Bench, n: usize) -> Result<Times> {
    let limit = std::hint::black_box(256_u32);
    outputs!(bench, [], n, |[r, c]| {
        let (cx, cy) = (
            3.0 * c as f64 / n as f64 - 2.0,
            3.0 * r as f64 / n as f64 - 1.5,
        );
        let (mut x, mut y, mut turns) = (0.0, 0.0, 0);
        while turns < limit && x * x + y * y <= 4.0 {
            (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
            turns += 1;
        }
        turns
    })
}

fn sparse(bench: &Bench, n: usize) -> Result<Times> {
    let mut starts = vec![0_u32];
    (0..n).for_each(|i| starts.push(starts[i] + 8 + noise(i, 1) % 17));
    let entries = starts[n] as usize;
    let (columns, values, x) = (
        below::<u32>(entries, 2, n as u32),
        floats::<f32>(entries, 3),
        floats::<f32>(n, 4),
    );
    outputs!(bench, [starts, columns, values, x], n, |i| {
        let mut sum = 0.0_f32;
        for k in starts[i] as usize..starts[i + 1] as usize {
            sum += values[k] * x[columns[k] as usize];
        }
        sum
    })
}

/// Runs `change` for each value with atomics in place of `out`.
fn with_atomics<T: Sync>(
    out: &mut [u32],
    values: &[T],
    change: impl Fn(&[AtomicU32], &T) -> u32 + Sync,
) {
    let cells = Vec::from_iter(out.iter().copied().map(AtomicU32::new));
    values
        .par_iter()
        .for_each(|value| _ = change(&cells, value));
    out.iter_mut()
        .zip(cells)
        .for_each(|(out, cell)| *out = cell.into_inner());
}

fn histogram(bench: &Bench, n: usize) -> Result<Times> {
    let (bytes, mut totals) = (below::<u8>(n, 1, 256), [0; 256]);
    bytes
        .iter()
        .for_each(|&byte| totals[usize::from(byte)] += 1);
    let on_rayon = |out: &mut [u32]| {
        with_atomics(out, &bytes, |counts, &byte| {
            counts[usize::from(byte)].fetch_add(1, Relaxed)
        })
    };
    let bytes = bench.array(&bytes)?;
    bench.time(
        vec![0; 256],
        |i| totals[i],
        on_rayon,
        |counts| launch!(bench, n, |i| _ = counts.atomic(bytes[i]).fetch_add(1)),
    )
}

fn sum(bench: &Bench, n: usize) -> Result<Times> {
    let values = below::<u32>(n, 1, 16);
    let on_rayon = |out: &mut [u32]| {
        with_atomics(out, &values, |total, &value| {
            total[0].fetch_add(value, Relaxed)
        })
    };
    let (expected, values) = (values.iter().sum(), bench.array(&values)?);
    bench.time(
        vec![0],
        |_| expected,
        on_rayon,
        |total| launch!(bench, n, |i| _ = total.atomic(0).fetch_add(values[i])),
    )
}

fn diffusion(bench: &Bench, n: usize) -> Result<Times> {
    let u = floats::<f64>(n * n * n, 1);
    let expected = |i: usize| match [i / n / n, i / n % n, i % n]
        .iter()
        .all(|k| (1..n - 1).contains(k))
    {
        true => {
            u[i] + 0.1
                * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n]
                    - 6.0 * u[i])
        }
        false => 0.0,
    };
    let on_rayon = |out: &mut [f64]| {
        let rows = out
            .par_chunks_mut(n)
            .enumerate()
            .filter(|(row, _)| [row / n, row % n].iter().all(|k| (1..n - 1).contains(k)));
        rows.for_each(|(row, out)| {
            for (i, out) in (row * n + 1..).zip(&mut out[1..n - 1]) {
                *out = u[i]
                    + 0.1
                        * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n]
                            - 6.0 * u[i]);
            }
        });
    };
    let u = Array::from_slice_on(&bench.on, [n; 3], &u)?;
    bench.time(vec![0.0; n * n * n], expected, on_rayon, |out| {
        launch!(bench, u.extent(), |at| {
            let is_inside = (0..3).all(|k| at[k] > 0 && at[k] < n - 1);
            out[(at[0] * n + at[1]) * n + at[2]] = if is_inside {
                let around = u[at - [0, 0, 1]]
                    + u[at + [0, 0, 1]]
                    + u[at - [0, 1, 0]]
                    + u[at + [0, 1, 0]]
                    + u[at - [1, 0, 0]]
                    + u[at + [1, 0, 0]];
                u[at] + 0.1 * (around - 6.0 * u[at])
            } else {
                0.0
            };
        })
    })
}

fn grey(bench: &Bench, n: usize) -> Result<Times> {
    let pixels = below::<u8>(3 * n, 1, 256).as_chunks::<3>().0.to_vec();
    outputs!(bench, [pixels], n, |i| {
        let [red, green, blue] = pixels[i].map(u32::from);
        ((77 * red + 150 * green + 29 * blue) >> 8) as u8
    })
}

fn halve(bench: &Bench, n: usize) -> Result<Times> {
    let image = below::<u16>(4 * n * n, 1, 65536);
    outputs!(bench, [image], n, |[r, c]| {
        let i = 2 * r * 2 * n + 2 * c;
        image[i]
            .max(image[i + 1])
            .max(image[i + 2 * n])
            .max(image[i + 2 * n + 1])
    })
}

fn filter(bench: &Bench, n: usize) -> Result<Times> {
    let (signal, weights) = (floats::<f32>(n + 100, 1), floats::<f32>(101, 2));
    outputs!(bench, [signal, weights], n, |i| (0..weights.len())
        .map(|k| signal[i + k] * weights[k])
        .sum::<f32>())
}

fn nearest(bench: &Bench, n: usize) -> Result<Times> {
    let (points, means) = (floats::<f32>(8 * n, 1), floats::<f32>(800, 2));
    outputs!(bench, [points, means], n, |i| {
        let (mut least, mut best) = (1e30, 0_u32);
        for k in 0..means.len() / 8 {
            let mut distance = 0.0;
            for d in 0..8 {
                let step = points[8 * i + d] - means[8 * k + d];
                distance += step * step;
            }
            if distance < least {
                (least, best) = (distance, k as u32);
            }
        }
        best
    })
}

fn distances(bench: &Bench, n: usize) -> Result<Times> {
    let depth = std::hint::black_box(200);
    let (a, b) = (floats::<f32>(depth * n, 1), floats::<f32>(depth * n, 2));
    outputs!(bench, [a, b], n, |[r, c]| {
        let mut sum = 0.0_f32;
        for k in 0..depth {
            sum += (a[r * depth + k] - b[c * depth + k]).abs();
        }
        sum
    })
}
