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
use crate::cl::{Context, DeviceInfo};
use crate::error::{Error, ErrorKind, Result, Stage, warn};
use crate::opencl::Device;
use crate::settings;

/// Drivers' compilers recurse deeply.
const COMPILER_STACK_BYTES: usize = 16 << 20;

/// A binary, or how the driver failed to make one.
type Built = Result<Vec<u8>, Failure>;

/// Why a helper did not attempt a job.
enum NoHelper {
    /// This process can still try.
    Because(String),
    /// Opening the device killed or hung the helper, and would do the same to this process.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    Fatal(Error),
}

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
    pub(crate) fn build(device: &'static Device, job: &Job) -> Result<Built> {
        let limit = settings::build_timeout()?;
        let reason = match device.builder.build_in_helper(device, job, limit) {
            Ok(built) => return Ok(built),
            Err(NoHelper::Fatal(error)) => return Err(error),
            Err(NoHelper::Because(reason)) => reason,
        };
        let context = device.context()?;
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
        build_in_process(context, job.clone(), limit)
    }

    #[cfg(target_os = "linux")]
    fn build_in_helper(
        &self,
        device: &Device,
        job: &Job,
        limit: Duration,
    ) -> Result<Built, NoHelper> {
        let mut slot = self.helper.lock();
        loop {
            let is_new = slot.is_none();
            let mut helper = match slot.take() {
                Some(helper) => helper,
                None => Helper::start(&device.info)
                    .map_err(|error| NoHelper::Because(error.to_string()))?,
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
                // It has ended for want of work.
                Err(_) if !is_new => {}
                Err(Trouble::NotStarted(reason)) => return Err(NoHelper::Because(reason)),
                Err(Trouble::Opening(failure)) if device.is_open() => {
                    return Err(NoHelper::Because(failure.ending.to_string()));
                }
                Err(Trouble::Opening(failure)) => {
                    return Err(NoHelper::Fatal(
                        device.unopenable(&failure.ending).with_log(failure.output),
                    ));
                }
            }
        }
    }

    #[cfg(not(target_os = "linux"))]
    fn build_in_helper(&self, _: &Device, _: &Job, _: Duration) -> Result<Built, NoHelper> {
        Err(NoHelper::Because(
            "the helper process exists only on Linux".into(),
        ))
    }
}

/// A build that overruns cannot be stopped here, so its thread is abandoned.
fn build_in_process(context: &'static Context, job: Job, limit: Duration) -> Result<Built> {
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
