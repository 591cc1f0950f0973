//! Tries out one accelerator.

use std::io::Write;
use std::time::Instant;

use amp::prelude::*;
use anyhow::{Result, ensure};

use crate::Verdict;

type Check = fn(&AcceleratorView) -> Result<()>;

pub fn run(choice: &str, out: &mut impl Write) -> Result<Verdict> {
    let accelerator = Accelerator::find(choice)?;
    let mut checks: Vec<(&str, Check)> = vec![
        ("copies data both ways", copies),
        ("rounds f32 as Rust does", rounds),
        ("reports a bad index", reports_a_fault),
    ];
    if accelerator.supports_double_precision() {
        checks.push(("computes with f64", adds_doubles));
    }
    for (name, check) in checks {
        let start = Instant::now();
        if let Err(error) = check(&accelerator.default_view()) {
            writeln!(
                out,
                "  FAILED  {name}: {}",
                error.to_string().replace('\n', "\n  ")
            )?;
            return Ok(Verdict::Bad);
        }
        writeln!(out, "  ok      {name} ({:.0?})", start.elapsed())?;
    }
    if let Some(reason) = amp_runtime::build::why_no_helper(accelerator) {
        writeln!(
            out,
            "  note    a crash of its compiler would end your program, because {reason}"
        )?;
    }
    Ok(Verdict::Good)
}

fn copies(on: &AcceleratorView) -> Result<()> {
    let data: Vec<u64> = (0..(2 << 20) + 1).collect();
    ensure!(
        Array::from_slice_on(on, data.len(), &data)?.to_vec()? == data,
        "the data came back changed"
    );
    Ok(())
}

fn rounds(on: &AcceleratorView) -> Result<()> {
    let x: Vec<f32> = (1..=1001_u16).map(|k| f32::from(k) / 7.0).collect();
    let mut y = vec![0.0; x.len()];
    parallel_for_each!(on, x.len(), |i| y[i] = (x[i] * x[i] + 0.1).sqrt() / x[i])?;
    for (x, found) in x.into_iter().zip(y) {
        let expected = (x * x + 0.1).sqrt() / x;
        ensure!(
            found == expected,
            "for {x} the result is {found}, not {expected}"
        );
    }
    Ok(())
}

fn reports_a_fault(on: &AcceleratorView) -> Result<()> {
    let (positions, mut marks) = (vec![0, 1, 7], vec![0_u8; 3]);
    match parallel_for_each!(on, 3, |i| marks[positions[i]] = 1) {
        Ok(()) => anyhow::bail!("it went unnoticed"),
        Err(error) if error.item() == Some(&[2]) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

fn adds_doubles(on: &AcceleratorView) -> Result<()> {
    let mut values = Array::from_slice_on(on, 2, &[1e-12, 1e12])?;
    parallel_for_each!(2, |i| values[i] += 2.5)?;
    ensure!(
        values.to_vec()? == [2.5 + 1e-12, 2.5 + 1e12],
        "the sums are wrong"
    );
    Ok(())
}
