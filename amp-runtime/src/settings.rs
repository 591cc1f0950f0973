//! Settings that come from the environment unless the program has set them.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use parking_lot::RwLock;

use crate::error::{Error, ErrorKind, Result};

const DEFAULT_BUILD_TIMEOUT: Duration = Duration::from_secs(60);

static CACHE_DIR: RwLock<Option<PathBuf>> = RwLock::new(None);
static BUILD_TIMEOUT: RwLock<Option<Duration>> = RwLock::new(None);
static DUMP_DIR: RwLock<Option<PathBuf>> = RwLock::new(None);

static TUNING: RwLock<Option<Tuning>> = RwLock::new(None);

/// How hard a GPU's kernels are optimised. Results are the same at every level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tuning {
    /// No kernel is built for one size of launch.
    Off,
    /// A large launch gets the variant for its size that is likeliest to be fastest.
    Guess,
    /// As `Guess`; and once a launch has been repeated enough, other variants are built in the
    /// background and timed on its next repeats. The fastest is remembered.
    #[default]
    Auto,
    /// Every launch, however small, tries the next variant until all have been timed. It builds
    /// them as it goes, and remembers nothing from other runs.
    Eager,
}

/// Sets how kernels are tuned from now on, overriding `AMP_TUNING`.
pub fn set_tuning(tuning: Tuning) {
    *TUNING.write() = Some(tuning);
}

pub(crate) fn tuning() -> Result<Tuning> {
    let text = match (*TUNING.read(), variable("AMP_TUNING")) {
        (None, Some(text)) => text,
        (set, _) => return Ok(set.unwrap_or_default()),
    };
    Ok(match text.to_str() {
        Some("off") => Tuning::Off,
        Some("guess") => Tuning::Guess,
        Some("auto") => Tuning::Auto,
        Some("eager") => Tuning::Eager,
        _ => {
            let message = format!("AMP_TUNING is {text:?}, not one of off, guess, auto and eager");
            return Err(Error::new(ErrorKind::InvalidSetting, message));
        }
    })
}

/// An environment variable, unless it is unset or empty.
pub(crate) fn variable(name: &str) -> Option<std::ffi::OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// Sets the folder for built kernels and failure reports, overriding `AMP_CACHE_DIR`.
pub fn set_cache_dir(folder: impl Into<PathBuf>) {
    *CACHE_DIR.write() = Some(folder.into());
}

/// The folder for built kernels and failure reports: by default `amp-rs` in the user's cache
/// folder, and `None` for a user who has none.
pub fn cache_dir() -> Option<PathBuf> {
    (CACHE_DIR.read().clone())
        .or_else(|| variable("AMP_CACHE_DIR").map(PathBuf::from))
        .or_else(|| Some(dirs::cache_dir()?.join("amp-rs")))
}

/// Sets how long a driver may take over one attempt to build a kernel, overriding
/// `AMP_BUILD_TIMEOUT`. The default is a minute.
///
/// # Errors
/// If `limit` is zero.
pub fn set_build_timeout(limit: Duration) -> Result<()> {
    if limit.is_zero() {
        return Err(Error::new(
            ErrorKind::InvalidSetting,
            "the build timeout must not be zero",
        ));
    }
    *BUILD_TIMEOUT.write() = Some(limit);
    Ok(())
}

pub(crate) fn build_timeout() -> Result<Duration> {
    match (*BUILD_TIMEOUT.read(), variable("AMP_BUILD_TIMEOUT")) {
        (Some(limit), _) => Ok(limit),
        (None, Some(text)) => parse_seconds(&text.to_string_lossy()),
        (None, None) => Ok(DEFAULT_BUILD_TIMEOUT),
    }
}

fn parse_seconds(text: &str) -> Result<Duration> {
    let limit = text
        .trim()
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or_else(|| {
        let message = format!("AMP_BUILD_TIMEOUT is {text:?}, not a positive number of seconds");
        Error::new(ErrorKind::InvalidSetting, message)
    })
}

/// Sets a folder into which the OpenCL C of each kernel is written when it is first launched on a
/// device, overriding `AMP_DUMP_DIR`.
pub fn set_dump_dir(folder: impl Into<PathBuf>) {
    *DUMP_DIR.write() = Some(folder.into());
}

pub(crate) fn dump_dir() -> Option<PathBuf> {
    DUMP_DIR
        .read()
        .clone()
        .or_else(|| variable("AMP_DUMP_DIR").map(PathBuf::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timeout_is_a_positive_number_of_seconds() {
        assert_eq!(parse_seconds(" 2.5").unwrap(), Duration::from_millis(2500));
        for text in ["0", "-1", "NaN", "inf", "1e99", "ten", "5s"] {
            assert_eq!(
                parse_seconds(text).unwrap_err().kind(),
                ErrorKind::InvalidSetting,
                "{text}"
            );
        }
    }
}
