//! The CUDA peer, compiled when it is needed.

use std::fs;
use std::io::ErrorKind;
use std::process::Command;

use crate::Result;

fn output_of(command: &mut Command) -> std::io::Result<String> {
    let output = command.output()?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(std::io::Error::other(String::from_utf8_lossy(
            &output.stderr,
        ))),
    }
}

/// The seconds that saxpy from and to ordinary memory takes at each size, or `None` without `nvcc`.
pub fn saxpy(sizes: &[usize]) -> Result<Option<Vec<f64>>> {
    let folder = tempfile::tempdir()?;
    let (source, program) = (folder.path().join("saxpy.cu"), folder.path().join("saxpy"));
    fs::write(&source, include_str!("saxpy.cu"))?;
    match output_of(
        Command::new("nvcc")
            .args(["-O3", "-arch=native", "-o"])
            .args([&program, &source]),
    ) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        compiled => compiled?,
    };
    let times = output_of(Command::new(program).args(sizes.iter().map(usize::to_string)))?;
    Ok(Some(
        times
            .lines()
            .map(str::parse)
            .collect::<std::result::Result<_, _>>()?,
    ))
}
