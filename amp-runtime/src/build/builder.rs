//! Gets the binary for a job: from the cache, from the helper, or as a last resort in process.

use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::Duration;

#[cfg(target_os = "linux")]
use parking_lot::Mutex;

use super::cache::Drawer;
use super::compile::compile;
use super::failures::Failures;
#[cfg(target_os = "linux")]
use super::helper::{Post, Trouble, has_passed};
use super::{Ending, Failure, Job};
use crate::cl::{Context, DeviceInfo};
use crate::error::{Error, Result, Stage, no_thread, warn};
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
    pub(super) cache: Drawer,
    pub(super) failures: Failures,
    /// Set when the first kernel has to be built in this process.
    pub(super) why_no_helper: OnceLock<String>,
    #[cfg(target_os = "linux")]
    helper: Mutex<Post>,
}

impl Builder {
    pub(crate) fn new(info: &DeviceInfo) -> Self {
        Self {
            cache: Drawer::of_device(info),
            failures: Failures::default(),
            why_no_helper: OnceLock::new(),
            #[cfg(target_os = "linux")]
            helper: Mutex::default(),
        }
    }

    /// Whether a driver's compiler has had to run in this process.
    pub(crate) fn builds_in_process(&self) -> bool {
        !cfg!(target_os = "linux") || self.why_no_helper.get().is_some()
    }

    /// What was last remembered under `subject`, in any process.
    pub(crate) fn recall(&self, subject: &str) -> Option<Vec<u8>> {
        self.cache.get(&["memo", subject])
    }

    pub(crate) fn remember(&self, subject: &str, memo: &[u8]) {
        self.cache.put(&["memo", subject], memo);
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
}

#[cfg(target_os = "linux")]
fn opening(device: &Device) -> super::Step {
    super::Step::Open(device.address.clone(), device.info.name.clone())
}

#[cfg(target_os = "linux")]
impl Builder {
    /// Whether no process has opened the device under the drivers that are installed now.
    pub(crate) fn is_untried(device: &Device) -> bool {
        !has_passed(&opening(device))
    }

    /// Fails if opening the device, for the first time, killed or hung a helper.
    pub(crate) fn rehearse_opening(device: &Device) -> Result<()> {
        if Self::is_untried(device)
            && let Err(NoHelper::Fatal(error)) = open(&mut device.builder.helper.lock(), device)
        {
            return Err(error);
        }
        Ok(())
    }

    /// Ends the helper unless it is at work, and says whether that freed the device of one.
    pub(crate) fn dismiss_helper(&self) -> bool {
        self.helper
            .try_lock()
            .is_some_and(|mut post| post.dismiss())
    }

    fn build_in_helper(
        &self,
        device: &Device,
        job: &Job,
        limit: Duration,
    ) -> Result<Built, NoHelper> {
        let mut post = self.helper.lock();
        let mut attempt = || {
            open(&mut post, device)?;
            // Drivers create one context at a time, so ours is best made while the helper compiles.
            // A failure to make it shows again later.
            Ok(post.build(job, limit, || drop(device.context())))
        };
        let outcome = match attempt()? {
            // It has ended for want of work.
            Err(Trouble::NotStarted(_)) => attempt()?,
            outcome => outcome,
        };
        match outcome {
            Ok(binary) => Ok(Ok(binary)),
            Err(Trouble::Failed(failure)) => Ok(Err(failure)),
            Err(Trouble::NotStarted(why) | Trouble::Declined(why)) => Err(NoHelper::Because(why)),
        }
    }
}

#[cfg(target_os = "linux")]
fn open(post: &mut Post, device: &Device) -> Result<(), NoHelper> {
    post.open(&opening(device))
        .map_err(|trouble| match trouble {
            Trouble::NotStarted(why) | Trouble::Declined(why) => NoHelper::Because(why),
            Trouble::Failed(failure) => match failure.ending.of("the driver") {
                cause if device.is_open() => NoHelper::Because(cause),
                cause => NoHelper::Fatal(device.unopenable(&cause).with_log(failure.output)),
            },
        })
}

#[cfg(not(target_os = "linux"))]
impl Builder {
    pub(crate) fn is_untried(_: &Device) -> bool {
        false
    }

    pub(crate) fn rehearse_opening(_: &Device) -> Result<()> {
        Ok(())
    }

    pub(crate) fn dismiss_helper(&self) -> bool {
        false
    }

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
        .map_err(|cause| no_thread(cause).during(Stage::Building))?;
    Ok(outcome
        .recv_timeout(limit)
        .unwrap_or_else(|_| Err(Ending::Timeout(limit).into())))
}
