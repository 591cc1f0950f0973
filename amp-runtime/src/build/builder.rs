//! Gets the binary for a job: from the cache, from the helper, or as a last resort in process.

use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::Duration;

#[cfg(target_os = "linux")]
use parking_lot::Mutex;

use super::cache::DeviceCache;
use super::compile::compile;
#[cfg(target_os = "linux")]
use super::helper::{Helper, Trouble};
use super::{Ending, Failure, Job};
use crate::cl::DeviceInfo;
use crate::error::{Error, ErrorKind, Result, Stage, warn};
use crate::opencl::Device;
use crate::settings;

/// Drivers' compilers recurse deeply.
const COMPILER_STACK_BYTES: usize = 16 << 20;

/// Builds for one device.
pub(crate) struct Builder {
    pub(super) cache: DeviceCache,
    /// Set when the first kernel has to be built in this process.
    pub(super) why_no_helper: OnceLock<String>,
    #[cfg(target_os = "linux")]
    helper: Mutex<Option<Helper>>,
}

impl Builder {
    pub(crate) fn new(info: &DeviceInfo) -> Self {
        Self {
            cache: DeviceCache::new(info),
            why_no_helper: OnceLock::new(),
            #[cfg(target_os = "linux")]
            helper: Mutex::default(),
        }
    }

    /// Builds `job` afresh. The outer error is about something other than the job.
    pub(crate) fn build(device: &'static Device, job: &Job) -> Result<Result<Vec<u8>, Failure>> {
        let limit = settings::build_timeout()?;
        let reason = match device.builder.build_in_helper(device, job, limit) {
            Ok(outcome) => return Ok(outcome),
            Err(reason) => reason,
        };
        if device.builder.why_no_helper.set(reason.clone()).is_ok() {
            let message = format!(
                "kernels for {device} are built in this process, which a crash of the driver's compiler would end: {reason}"
            );
            // Where there never is a helper, it is no news.
            if cfg!(target_os = "linux") {
                warn(format_args!("{message}"))
            } else {
                tracing::info!(message)
            }
        }
        build_in_process(device, job, limit)
    }

    /// Fails with the reason why there can be no helper.
    #[cfg(target_os = "linux")]
    fn build_in_helper(
        &self,
        device: &Device,
        job: &Job,
        limit: Duration,
    ) -> Result<Result<Vec<u8>, Failure>, String> {
        let mut slot = self.helper.lock();
        loop {
            let is_new = slot.is_none();
            let mut helper = match slot.take() {
                Some(helper) => helper,
                None => Helper::start(&device.info).map_err(|error| error.to_string())?,
            };
            // Drivers create one context at a time, so ours is best made while the helper compiles.
            // A failure to make it shows again later.
            match helper.build(job, limit, || drop(device.context())) {
                Ok(binary) => {
                    *slot = Some(helper);
                    return Ok(Ok(binary));
                }
                // Even after a mere refusal the compiler's state is in doubt, so it is not reused.
                Err(Trouble::Failed(failure)) => return Ok(Err(failure)),
                Err(Trouble::NotStarted(reason)) if is_new => return Err(reason),
                // It has ended for want of work.
                Err(Trouble::NotStarted(_)) => {}
            }
        }
    }

    #[cfg(not(target_os = "linux"))]
    fn build_in_helper(
        &self,
        _: &Device,
        _: &Job,
        _: Duration,
    ) -> Result<Result<Vec<u8>, Failure>, String> {
        Err("the helper process exists only on Linux".into())
    }
}

/// A build that overruns cannot be stopped here, so its thread is abandoned.
fn build_in_process(
    device: &'static Device,
    job: &Job,
    limit: Duration,
) -> Result<Result<Vec<u8>, Failure>> {
    let (context, job) = (device.context()?, job.clone());
    let (sender, outcome) = mpsc::channel();
    let thread = thread::Builder::new()
        .name("amp-build".into())
        .stack_size(COMPILER_STACK_BYTES);
    thread
        .spawn(move || drop(sender.send(compile(context, &job))))
        .map_err(|cause| {
            Error::new(
                ErrorKind::OutOfMemory,
                format!("cannot start a thread: {cause}"),
            )
            .during(Stage::Building)
        })?;
    Ok(outcome
        .recv_timeout(limit)
        .unwrap_or_else(|_| Err(Ending::Timeout(limit).into())))
}
