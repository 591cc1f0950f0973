//! From a kernel's IR to a binary that a device has loaded, surviving the driver's compiler.

mod builder;
mod cache;
mod compile;
mod explain;
mod failures;
#[cfg(target_os = "linux")]
mod helper;
mod loaded;
mod order;
mod rehearsal;
mod report;
mod requirements;

use crate::Accelerator;
pub use crate::cl::{Installed, LIBRARIES_VARIABLE, installed_drivers};
use crate::error::{Error, ErrorKind, Result};
pub(crate) use builder::Builder;
pub use cache::{CacheEntry, Shelf};
pub use compile::{Ending, Failure, Job};
pub(crate) use loaded::Loaded;
pub(crate) use order::{Order, Remedy};
pub(crate) use rehearsal::{Step, rehearse};
pub use report::BuildReport;
pub(crate) use requirements::{
    MOST_HOST_TILE_BYTES, MOST_HOST_TILE_ITEMS, check_for_host, target_of,
};

/// Gives `job` to the accelerator's driver once, with no cache and no retries, and returns how
/// that failed, if it did.
///
/// # Errors
/// If the accelerator has no driver, or the build could not be attempted.
pub fn try_build(accelerator: Accelerator, job: &Job) -> Result<Option<Failure>> {
    let no_driver = || {
        Error::new(
            ErrorKind::Unsupported,
            format!("{accelerator} does not run OpenCL C"),
        )
    };
    Ok(Builder::build(accelerator.device().ok_or_else(no_driver)?, job)?.err())
}

/// Why kernels for the accelerator were built in this process, if any were.
pub fn why_no_helper(accelerator: Accelerator) -> Option<&'static str> {
    Some(accelerator.device()?.builder.why_no_helper.get()?)
}
