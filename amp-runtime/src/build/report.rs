//! A failed build as a file: enough to repeat it without the program.

use std::io;
use std::path::PathBuf;

use amp_compiler::{Target, ir};
use serde::{Deserialize, Serialize};

use super::cache::digest;
use super::{Failure, Job, Shelf};
use crate::Accelerator;
use crate::opencl::Device;

/// A kernel that a driver could not build.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuildReport {
    /// [`Self::FORMAT`] when it was written.
    pub format: u32,
    /// The version of amp that wrote it.
    pub amp_version: String,
    /// The device's name.
    pub device: String,
    /// The name and version of its platform.
    pub platform: String,
    /// The version of its driver.
    pub driver_version: String,
    /// How the build ended.
    pub failure: Failure,
    /// Exactly what the driver was given.
    pub job: Job,
    /// What the OpenCL C was written for.
    pub target: Target,
    /// What the OpenCL C was written from.
    pub kernel: ir::Kernel,
}

impl BuildReport {
    /// Changes whenever a report of the old form, or with the old IR, would be misread.
    pub const FORMAT: u32 = 2;

    pub(super) fn new(
        device: &Device,
        kernel: ir::Kernel,
        target: Target,
        job: Job,
        failure: Failure,
    ) -> Self {
        Self {
            format: Self::FORMAT,
            amp_version: env!("CARGO_PKG_VERSION").into(),
            device: device.info.name.clone(),
            platform: format!("{}, {}", device.info.platform, device.info.platform_version),
            driver_version: device.info.driver_version.clone(),
            failure,
            job,
            target,
            kernel,
        }
    }

    /// Makes it a report of a failure on `accelerator`.
    pub fn set_outcome(&mut self, accelerator: Accelerator, failure: Failure) {
        if let Some(device) = accelerator.device() {
            *self = Self::new(
                device,
                self.kernel.clone(),
                self.target,
                self.job.clone(),
                failure,
            );
        }
    }

    /// Saves it in the cache. The same failure always gets the same file.
    pub(super) fn file(&self) -> io::Result<PathBuf> {
        let identity = digest(
            [&self.device, &self.driver_version, &self.job.source].map(|part| part.as_bytes()),
        );
        Shelf::Reports.store(&identity.to_hex()[..16], &[&serde_json::to_vec(self)?])
    }
}
