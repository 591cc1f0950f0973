//! What the examples share: pictures, progress and checks.
#![allow(dead_code, reason = "each example uses a part")]

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use amp::Accelerator;
use indicatif::{ProgressBar, ProgressIterator};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Counts to `steps` with a progress bar, if there is a terminal to show it.
pub fn with_progress(steps: usize) -> impl Iterator<Item = usize> {
    (0..steps).progress_with(ProgressBar::new(steps as u64))
}

/// Writes a PNG whose pixels have the given channels.
pub fn write_png(
    path: &Path,
    [rows, columns]: [usize; 2],
    channels: png::ColorType,
    bytes: &[u8],
) -> Result {
    let file = File::create(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let mut encoder =
        png::Encoder::new(BufWriter::new(file), columns.try_into()?, rows.try_into()?);
    encoder.set_color(channels);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(bytes)?;
    writer.finish()?;
    println!("Wrote {}.", path.display());
    Ok(())
}

/// Writes a PNG in which `colours` runs over the values from zero to one. A NaN is grey.
pub fn plot(
    path: &Path,
    extent: [usize; 2],
    colours: colorous::Gradient,
    values: impl Iterator<Item = f64>,
) -> Result {
    let colour = |value: f64| match value.is_nan() {
        true => [96; 3],
        false => colours.eval_continuous(value).into_array(),
    };
    write_png(
        path,
        extent,
        png::ColorType::Rgb,
        &Vec::from_iter(values.flat_map(colour)),
    )
}

/// Prints a result beside the known one, and fails unless they are within `tolerance`.
pub fn check(what: &str, found: f64, known: f64, tolerance: f64) -> Result {
    println!(
        "{what}: {found:.6}, against {known:.6} ± {tolerance:.6}, on {}",
        Accelerator::default()?
    );
    match (found - known).abs() <= tolerance {
        true => Ok(()),
        false => Err(format!("{what} is out of tolerance").into()),
    }
}
