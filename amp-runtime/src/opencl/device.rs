//! One device, and everything that belongs to it alone.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fmt, thread};

use parking_lot::Mutex;

use super::pinned::PinnedPool;
use super::pool::Pool;
use super::staging::Lane;
use crate::build::Builder;
use crate::cl::{
    Buffer, CallError, CallResult, CommandQueue, Context, DeviceAddress, DeviceId, DeviceInfo,
    DeviceType, Status,
};
use crate::error::{Error, ErrorKind, Label, Result, Stage};

const CHECK_DRIVER: &str = "run `cargo amp doctor` to test the device and its driver";

/// Copying an array of this size on the host costs too little to notice.
const SMALL_ARRAY_BYTES: usize = 8 << 20;
/// Beyond this, the second copy costs more than opening the device during a build saves.
const MOST_WAITING_BYTES: usize = 256 << 20;

pub(crate) struct Device {
    pub(crate) id: DeviceId,
    pub(crate) address: DeviceAddress,
    pub(crate) info: DeviceInfo,
    pub(crate) builder: Builder,
    pub(super) pool: Pool,
    pub(super) pinned: PinnedPool,
    pub(super) spare_lanes: Mutex<Vec<Lane>>,
    context: Retried<Context>,
    /// How many more bytes of large arrays may wait on the host.
    room_to_wait: OnceLock<AtomicUsize>,
    /// Serves every view of a device on which kernels must not overlap. PoCL's CPU driver
    /// miscounts its references, and aborts, when one kernel runs at two sizes at once.
    pub(super) only_queue: Option<Retried<CommandQueue>>,
}

/// A value that is made once, at first use, and attempted again after a failure.
pub(super) struct Retried<T> {
    value: OnceLock<T>,
    making: Mutex<()>,
}

impl<T> Retried<T> {
    pub(super) const fn new() -> Self {
        Self {
            value: OnceLock::new(),
            making: Mutex::new(()),
        }
    }

    pub(super) fn get(&self) -> Option<&T> {
        self.value.get()
    }

    pub(super) fn get_or_make(&self, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let _alone = self.making.lock();
        match self.get() {
            Some(value) => Ok(value),
            None => make().map(|value| self.value.get_or_init(|| value)),
        }
    }
}

impl Device {
    pub(crate) fn new(id: DeviceId, address: DeviceAddress, info: DeviceInfo) -> Self {
        Self {
            id,
            address,
            room_to_wait: OnceLock::new(),
            builder: Builder::new(&info),
            pool: Pool::new(&info),
            pinned: PinnedPool::new(),
            spare_lanes: Mutex::default(),
            context: Retried::new(),
            only_queue: (info.is_pocl() && info.device_type == DeviceType::Cpu).then(Retried::new),
            info,
        }
    }

    pub(crate) fn context(&self) -> Result<&Context> {
        if let Some(context) = self.context.get() {
            return Ok(context);
        }
        Builder::rehearse_opening(self)?;
        self.context.get_or_make(|| {
            let context = match Context::new(self.id) {
                // The device may admit only one process.
                Err(_) if self.builder.dismiss_helper() => Context::new(self.id),
                context => context,
            };
            context.map_err(|cause| self.error(Stage::Opening, cause))
        })
    }

    /// Whether a new array of this size is to wait on the host, so that the device is opened while
    /// the first kernel is built and not before. A large one waits only if a build is sure.
    pub(crate) fn lets_wait(&'static self, bytes: usize) -> bool {
        if self.is_open() || bytes <= SMALL_ARRAY_BYTES {
            return !self.is_open();
        }
        let room = self.room_to_wait.get_or_init(|| {
            let is_untried = Builder::is_untried(self);
            if is_untried {
                // A failure is remembered, and shows when the device is needed.
                drop(thread::Builder::new().spawn(|| Builder::rehearse_opening(self)));
            }
            AtomicUsize::new(if is_untried { MOST_WAITING_BYTES } else { 0 })
        });
        let take = |room: usize| room.checked_sub(bytes);
        bytes as u64 <= self.info.max_allocation
            && room
                .fetch_update(Ordering::Relaxed, Ordering::Relaxed, take)
                .is_ok()
    }

    pub(crate) fn is_open(&self) -> bool {
        self.context.get().is_some()
    }

    /// A buffer from `make`, outside the pool.
    pub(crate) fn buffer(&self, make: impl Fn(&Context) -> CallResult<Buffer>) -> Result<Buffer> {
        let context = self.context()?;
        self.with_memory(|| make(context))
            .map_err(|cause| self.error(Stage::Allocating, cause))
    }

    /// Whether kernels can work on the host's memory where it is.
    pub(crate) fn shares_host_memory(&self) -> bool {
        self.info.shares_host_memory || self.info.device_type == DeviceType::Cpu
    }

    /// Runs `call`. If memory is short, frees what is merely kept for reuse and runs it again.
    /// Drivers allocate late, so any call that first touches a buffer needs this.
    pub(crate) fn with_memory<T>(&self, mut call: impl FnMut() -> CallResult<T>) -> CallResult<T> {
        match call() {
            Err(error) if error.status.is_out_of_memory() => {
                tracing::debug!(device = %self, %error, "freeing pooled memory and trying again");
                self.pool.clear();
                self.pinned.clear();
                self.spare_lanes.lock().clear();
                call()
            }
            outcome => outcome,
        }
    }

    pub(crate) fn unopenable(&self, cause: &dyn fmt::Display) -> Error {
        Error::new(
            ErrorKind::DeviceUnavailable,
            "the device could not be opened",
        )
        .on(self)
        .during(Stage::Opening)
        .note(Label::Cause, cause)
        .note(Label::Help, CHECK_DRIVER)
    }

    /// Explains a call that failed on this device.
    pub(crate) fn error(&self, stage: Stage, cause: CallError) -> Error {
        const FREE_MEMORY: &str =
            "drop the arrays and views that are no longer needed, or work on less data at a time";

        const RESTART: &str = "if the driver has reset the device, the program must start again to use it; the system log may say why";
        let short_of_memory = match cause.status {
            // NVIDIA reports a kernel that crashed in the same way.
            Status::OUT_OF_RESOURCES => stage == Stage::Allocating,
            status => status.is_out_of_memory(),
        };
        let (kind, message, help) = match stage {
            Stage::Opening => return self.unopenable(&cause),
            _ if short_of_memory => (ErrorKind::OutOfMemory, "out of memory", FREE_MEMORY),
            Stage::Running => (
                ErrorKind::DeviceLost,
                "the device failed while it had work queued",
                RESTART,
            ),
            Stage::Uploading | Stage::Downloading | Stage::Copying => {
                (ErrorKind::TransferFailed, "a transfer failed", CHECK_DRIVER)
            }
            _ => (ErrorKind::Driver, "the driver refused a call", CHECK_DRIVER),
        };
        Error::new(kind, message)
            .on(self)
            .during(stage)
            .note(Label::Cause, cause)
            .note(Label::Help, help)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let DeviceInfo {
            name,
            platform,
            driver_version,
            ..
        } = &self.info;
        write!(
            f,
            "{name} ({}, {platform}, driver {driver_version})",
            self.info.path()
        )
    }
}
