//! Plain loops with the library's defaults, against the same loops in CUDA or in rayon.
//!
//! `BENCH_ONLY=life,sum` picks loops, and `BENCH_EXPLAIN=1` shows what the tuner tried.
//! `BENCH_CUBECL` names the program built from `benches/cubecl`, to time that too.

mod data;
mod loops;

use std::process::Command;

use amp::AcceleratorKind;
use amp::prelude::*;
use rayon::prelude::*;

use crate::Result;
use crate::cuda::{Program, numbers_from};
use crate::measure::{header, is_wanted, race, repeat, seconds, settle, size_name, time_name};
use data::Output;

/// So that the atomics cannot carry the mean.
const MOST_RATIO: f64 = 10.0;

/// About how many outputs are compared with plain Rust's.
const SAMPLES: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq)]
enum Floats {
    Exact,
    Fast,
}

#[derive(Clone, Copy)]
enum Size {
    Round,
    Odd,
    ForCpu,
}

pub struct Loop {
    name: &'static str,
    run: fn(&Bench, usize) -> Result<Times>,
    /// By [`Size`].
    sizes: [usize; 3],
}

impl Loop {
    const fn new(
        name: &'static str,
        run: fn(&Bench, usize) -> Result<Times>,
        sizes: [usize; 3],
    ) -> Self {
        Self { name, run, sizes }
    }
}

#[derive(Clone)]
struct Bench {
    on: AcceleratorView,
    floats: Floats,
    /// Whether the loop has only operations that are exact.
    is_exact: bool,
}

struct Times {
    /// Of the whole first launch, with its build.
    first: f64,
    untuned: f64,
    tuned: f64,
    rayon: Option<f64>,
    /// Of the output of the first launch.
    total: f64,
}

pub fn round(device: Accelerator) -> Result {
    table(device, &loops::SUITE, Size::Round, Floats::Exact)
}

pub fn odd(device: Accelerator) -> Result {
    table(device, &loops::SUITE, Size::Odd, Floats::Exact)
}

pub fn fast(device: Accelerator) -> Result {
    table(device, &loops::SUITE, Size::Round, Floats::Fast)
}

pub fn others(device: Accelerator) -> Result {
    [Size::Round, Size::Odd]
        .into_iter()
        .try_for_each(|size| table(device, &loops::OTHERS, size, Floats::Exact))
}

pub fn on_host() -> Result {
    [&loops::SUITE[..], &loops::OTHERS]
        .into_iter()
        .try_for_each(|loops| table(Accelerator::host(), loops, Size::ForCpu, Floats::Exact))
}

fn table(device: Accelerator, loops: &[Loop], size: Size, floats: Floats) -> Result {
    let is_gpu = device.kind() == AcceleratorKind::Gpu;
    let cuda = is_gpu
        .then(|| Program::compile(include_str!("plain.cu")))
        .transpose()?
        .flatten();
    let bench = Bench {
        on: device.default_view(),
        floats,
        is_exact: floats == Floats::Exact,
    };
    let cubecl = std::env::var_os("BENCH_CUBECL");
    let columns = [
        "Loop",
        if is_gpu { "CUDA" } else { "rayon" },
        "amp",
        "First launch",
        "Speed",
        "Untuned",
        "CubeCL's speed",
    ];
    header(&columns[..columns.len() - usize::from(cubecl.is_none())]);
    let mut ratios = Vec::new();
    for each in loops.iter().filter(|each| is_wanted(each.name)) {
        let size = each.sizes[if is_gpu { size } else { Size::ForCpu } as usize];
        let times = (each.run)(&bench, size).map_err(|error| format!("{}: {error}", each.name))?;
        let arguments = [each.name, &size.to_string()];
        let time_of = |who: &str, found: Vec<f64>| -> Result<f64> {
            match (found[1] / times.total - 1.0).abs() <= 1e-3 {
                true => Ok(found[0]),
                false => Err(format!(
                    "{}: {who}'s outputs add up to {}, not {}",
                    each.name, found[1], times.total
                )
                .into()),
            }
        };
        let peer = match &cuda {
            Some(cuda) => time_of("CUDA", cuda.run(arguments)?)?,
            None => times.rayon.unwrap_or(f64::NAN),
        };
        let mut speeds = vec![peer / times.tuned, peer / times.untuned];
        if let Some(path) = &cubecl {
            let time = numbers_from(Command::new(path).args(arguments))
                .and_then(|found| time_of("CubeCL", found));
            speeds.push(
                peer / time
                    .inspect_err(|error| eprintln!("{error}"))
                    .unwrap_or(f64::NAN),
            );
        }
        let [peer, ours, first] = [peer.max(0.0), times.tuned, times.first].map(time_name);
        println!(
            "| {}, {} | {peer} | {ours} | {first} | {} |",
            each.name,
            size_name(size),
            cells(speeds.iter().copied())
        );
        ratios.push(speeds);
    }
    let mean = |k: usize| {
        (ratios
            .iter()
            .map(|speeds| speeds[k].clamp(0.0, MOST_RATIO).ln())
            .sum::<f64>()
            / ratios.len() as f64)
            .exp()
    };
    let means = cells((0..ratios.first().map_or(0, Vec::len)).map(mean));
    println!("| Geometric mean, each at most {MOST_RATIO} | | | | {means} |");
    Ok(())
}

fn cells(speeds: impl Iterator<Item = f64>) -> String {
    Vec::from_iter(speeds.map(|speed| format!("{speed:.2}x"))).join(" | ")
}

impl Bench {
    fn array<T: Element>(&self, values: &[T]) -> amp::Result<Array<T, 1>> {
        Array::from_slice_on(&self.on, values.len(), values)
    }

    /// Fails unless outputs at the start, at the end and in between are as `expected`.
    fn check<T: Output>(&self, found: &[T], expected: impl Fn(usize) -> T + Sync) -> Result {
        let (len, step) = (found.len(), (found.len() / SAMPLES) | 1);
        let samples = Vec::from_iter(
            (0..len)
                .step_by(step)
                .chain(0..len.min(99))
                .chain(len.saturating_sub(99)..len),
        );
        let is_close = |(found, wanted): (f64, f64)| {
            found == wanted
                || (!self.is_exact && (found - wanted).abs() < 1e-3 * wanted.abs().max(1.0))
        };
        let wrong = samples
            .par_iter()
            .filter(|&&i| !found[i].numbers().zip(expected(i).numbers()).all(is_close))
            .count();
        // With fast math, a few points of a chaotic loop can come out quite differently.
        let allowed = if self.floats == Floats::Fast {
            samples.len() / 500
        } else {
            0
        };
        if wrong > allowed {
            Err(format!("{wrong} outputs are wrong").into())
        } else {
            Ok(())
        }
    }

    /// Times a loop whose output starts as `before`.
    fn time<T: Output>(
        &self,
        mut before: Vec<T>,
        expected: impl Fn(usize) -> T + Sync,
        on_rayon: impl Fn(&mut [T]),
        launch: impl Fn(&mut Array<T, 1>) -> amp::Result<()>,
    ) -> Result<Times> {
        let mut out = self.array(&before)?;
        let mut run =
            |times| repeat(times, || launch(&mut out)).and(self.on.wait().map_err(Into::into));
        let first = seconds(|| run(1))?;
        let untuned = seconds(|| run(3))? / 3.0;

        settle(|| launch(&mut out).and(self.on.wait()))?;
        out.copy_from_slice(&before)?;
        launch(&mut out)?;
        let found = out.to_vec()?;
        self.check(&found, expected)?;

        let mut run =
            |times| repeat(times, || launch(&mut out)).and(self.on.wait().map_err(Into::into));
        let (tuned, rayon) = if self.on.accelerator().kind() == AcceleratorKind::Gpu {
            (race([&mut run])?[0], None)
        } else {
            let [tuned, rayon] = race([&mut run, &mut |times| {
                (0..times).for_each(|_| on_rayon(&mut before));
                Ok(())
            }])?;
            (tuned, Some(rayon))
        };
        let total = found
            .par_iter()
            .map(|&value| value.numbers().sum::<f64>())
            .sum();
        Ok(Times {
            first,
            untuned,
            tuned,
            rayon,
            total,
        })
    }
}
