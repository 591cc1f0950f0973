//! The CUDA peers, compiled when they are needed.

use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::process::Command;

use tempfile::TempDir;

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

/// A program that prints numbers.
pub struct Program(TempDir);

impl Program {
    /// Gives `None` without `nvcc`.
    pub fn compile(source: &str) -> Result<Option<Self>> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("peer.cu"), source)?;
        let options = [
            "-O3",
            "-arch=native",
            "--extended-lambda",
            "-o",
            "peer",
            "peer.cu",
        ];
        match output_of(Command::new("nvcc").args(options).current_dir(&folder)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            compiled => Ok(compiled.map(|_| Some(Self(folder)))?),
        }
    }

    pub fn run(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Vec<f64>> {
        numbers_from(Command::new(self.0.path().join("peer")).args(arguments))
    }
}

pub fn numbers_from(command: &mut Command) -> Result<Vec<f64>> {
    Ok(output_of(command)?
        .split_whitespace()
        .map(str::parse)
        .collect::<std::result::Result<_, _>>()?)
}

/// The seconds that saxpy from and to ordinary memory takes at each size, or `None` without `nvcc`.
pub fn saxpy(sizes: &[usize]) -> Result<Option<Vec<f64>>> {
    let program = Program::compile(include_str!("saxpy.cu"))?;
    program
        .map(|program| program.run(sizes.iter().map(usize::to_string)))
        .transpose()
}

/// The numbers that a script prints, or `None` if it cannot run, as without PyTorch.
pub fn python(script: &str, arguments: &[String]) -> Option<Vec<f64>> {
    numbers_from(Command::new("python3").args(["-c", script]).args(arguments)).ok()
}
