//! The error for a call that failed on a device.

use std::fmt;

use super::Device;
use crate::cl::{CallError, Status};
use crate::error::{Error, ErrorKind, Label, Stage};

const CHECK_DRIVER: &str = "run `cargo amp doctor` to test the device and its driver";

impl Device {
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
