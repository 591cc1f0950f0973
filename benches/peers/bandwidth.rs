//! Element-wise loops over data that is already on the device, against the device's own copy.

use amp::prelude::*;
use ocl::OclPrm;

use crate::Result;
use crate::measure::{check, full_size, header, race, random, repeat, size_name};
use crate::raw::Raw;

/// Enough room for any section's offset.
const SLACK: usize = 16;

/// A loop from `x` to `y`.
struct Loop<T> {
    name: &'static str,
    /// How many elements each item reads and writes in all.
    accesses: usize,
    launch: fn(&ArrayView<T>, &mut ArrayViewMut<T>, &AcceleratorView) -> amp::Result<()>,
    on_host: fn(T, T) -> T,
}

const ADD_ONE: Loop<f32> = Loop {
    name: "f32 `y = x + 1`",
    accesses: 2,
    launch: |x, y, on| parallel_for_each!(on, y.extent(), |i| y[i] = x[i] + 1.0),
    on_host: |x, _| x + 1.0,
};

const SAXPY: Loop<f32> = Loop {
    name: "f32 saxpy",
    accesses: 3,
    launch: |x, y, on| parallel_for_each!(on, y.extent(), |i| y[i] += 1.5 * x[i]),
    on_host: |x, y| y + 1.5 * x,
};

const BRIGHTEN: Loop<u8> = Loop {
    name: "u8 brighten",
    accesses: 2,
    launch: |x, y, on| parallel_for_each!(on, y.extent(), |i| y[i] = x[i].saturating_add(40)),
    on_host: |x, _| x.saturating_add(40),
};

struct Bench {
    on: AcceleratorView,
    raw: Raw,
}

pub fn run(device: Accelerator) -> Result {
    let bench = Bench {
        on: device.default_view(),
        raw: Raw::on(device)?,
    };
    let len = full_size(device);
    header(&["Loop", "amp, GB/s", "Device copy, GB/s", "Share"]);
    let [x, y] = [1, 2].map(|seed| random(len + SLACK, seed, fastrand::Rng::f32));
    bench.sweep(&ADD_ONE, &x, &y)?;
    bench.sweep(&SAXPY, &x, &y)?;
    let [x, y] = [3, 4].map(|seed| random(len + SLACK, seed, |rng| rng.u8(..)));
    bench.sweep(&BRIGHTEN, &x, &y)?;
    bench.image(&x[..len])
}

impl Bench {
    fn sweep<T: Element + OclPrm>(&self, kernel: &Loop<T>, x: &[T], y: &[T]) -> Result {
        let full = x.len() - SLACK;
        let (on_device, mut out) = (
            Array::from_slice_on(&self.on, x.len(), x)?,
            Array::zeros_on(&self.on, y.len())?,
        );
        let cases = [
            ("`Array`s", full, [0, 0]),
            ("`Array`s", full + 3, [0, 0]),
            ("sections at 1 and 1", full, [1, 1]),
            ("sections at 1 and 2", full, [1, 2]),
            ("`Array`s", (full >> 4) + 1, [0, 0]),
            ("`Array`s", 1000, [0, 0]),
        ];
        for (name, len, [from, to]) in cases {
            let mut target = out.section_mut(to, len)?;
            target.copy_from_slice(&y[to..][..len])?;
            self.time(
                kernel,
                name,
                (&on_device.section(from, len)?, &x[from..][..len]),
                (&mut target, &y[to..]),
            )?;
        }
        let (x, mut out) = (&x[..full], y[..full].to_vec());
        self.time(
            kernel,
            "views",
            (&ArrayView::new(full, x)?, x),
            (&mut ArrayViewMut::new(full, &mut out)?, y),
        )
    }

    /// Each container comes with its first contents.
    fn time<T: Element + OclPrm>(
        &self,
        kernel: &Loop<T>,
        interface: &str,
        (x, x_values): (&ArrayView<T>, &[T]),
        (y, y_values): (&mut ArrayViewMut<T>, &[T]),
    ) -> Result {
        let case = format!("{}, {interface}, {}", kernel.name, size_name(y.len()));
        (kernel.launch)(x, y, &self.on)?;
        check(&case, &y.to_vec()?, |i| {
            (kernel.on_host)(x_values[i], y_values[i])
        })?;
        self.against_copy(&case, x_values, kernel.accesses, || {
            (kernel.launch)(x, y, &self.on)
        })
    }

    fn image(&self, pixels: &[u8]) -> Result {
        for columns in [1 << 12, 4001] {
            let extent = [pixels.len() / columns, columns];
            let pixels = &pixels[..extent[0] * columns];
            let (x, mut y) = (
                Array::from_slice_on(&self.on, extent, pixels)?,
                Array::zeros_on(&self.on, extent)?,
            );
            let case = format!("{}, `Array`s, {extent:?}", BRIGHTEN.name);
            self.against_copy(&case, pixels, 2, || {
                parallel_for_each!(x.extent(), |i| y[i] = x[i].saturating_add(40))
            })?;
            check(&case, &y.to_vec()?, |i| pixels[i].saturating_add(40))?;
        }
        Ok(())
    }

    fn against_copy<T: OclPrm>(
        &self,
        case: &str,
        data: &[T],
        accesses: usize,
        mut launch: impl FnMut() -> amp::Result<()>,
    ) -> Result {
        let source = self.raw.buffer(data)?;
        let target = ocl::Buffer::<T>::builder()
            .queue(self.raw.queue.clone())
            .len(data.len())
            .build()?;
        let [ours, copy] = race([
            &mut |times| repeat(times, &mut launch).and(self.on.wait().map_err(Into::into)),
            &mut |times| {
                repeat(times, || source.copy(&target, None, None).enq())?;
                Ok(self.raw.queue.finish()?)
            },
        ])?;
        let rate =
            |accesses: usize, seconds: f64| (accesses * size_of_val(data)) as f64 / seconds / 1e9;
        let (ours, copy) = (rate(accesses, ours), rate(2, copy));
        println!(
            "| {case} | {ours:.1} | {copy:.1} | {:.1}% |",
            100.0 * ours / copy
        );
        Ok(())
    }
}
