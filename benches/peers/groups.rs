//! A group of the device and the host, against the device alone.

use amp::prelude::*;

use crate::Result;
use crate::measure::{check, full_size, header, race, random, repeat, row, settle, size_name};

/// More than a group takes to settle on a division.
const WARM_UP: usize = 12;

/// Two steps of a stencil, each of whose items then does `extra` square roots.
fn smooth(
    on: &AcceleratorView,
    [now, next]: &mut [Array<f32, 2>; 2],
    extra: u32,
) -> amp::Result<()> {
    let n = now.extent()[0];
    let step = |from: &Array<f32, 2>, to: &mut Array<f32, 2>| {
        parallel_for_each!(on, [n, n], |[r, c]| {
            let around = from[[r.saturating_sub(1), c]] + from[[(r + 1).min(n - 1), c]];
            to[[r, c]] = (0..extra).fold(0.5 * around, |x, _| (x + 1.0).sqrt());
        })
    };
    step(now, next).and(step(next, now))
}

pub fn run(device: Accelerator) -> Result {
    let views = [
        AcceleratorView::group([device, Accelerator::host()])?,
        device.create_view(),
    ];
    header(&["Stencil", "With the host", "Alone", "Speed"]);
    let side = full_size(device).isqrt();
    for (n, extra) in [(side, 0), (side / 8, 0), (side / 8, 200)] {
        let cells = random(n * n, 1, fastrand::Rng::f32);
        let prepare = |on: &AcceleratorView| -> Result<_> {
            let mut arrays = [
                Array::from_slice_on(on, [n, n], &cells)?,
                Array::zeros_on(on, [n, n])?,
            ];
            repeat(WARM_UP, || smooth(on, &mut arrays, extra))?;
            let result = arrays[0].to_vec()?;
            settle(|| smooth(on, &mut arrays, extra).and(on.wait()))?;
            Ok((arrays, result))
        };
        let ((mut shared, found), (mut own, expected)) = (prepare(&views[0])?, prepare(&views[1])?);
        check("group", &found, |i| expected[i])?;
        let time = |on: &AcceleratorView, arrays: &mut _, times| {
            repeat(times, || smooth(on, arrays, extra)).and(Ok(on.wait()?))
        };
        let [together, alone] = race([
            &mut |times| time(&views[0], &mut shared, times),
            &mut |times| time(&views[1], &mut own, times),
        ])?;
        row(
            &format!("{} cells, {extra} square roots each", size_name(n * n)),
            together,
            alone,
        );
    }
    Ok(())
}
