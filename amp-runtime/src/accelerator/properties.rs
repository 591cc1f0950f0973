//! What an accelerator says about itself.

use super::Accelerator;
use crate::build::{MOST_HOST_TILE_BYTES, MOST_HOST_TILE_ITEMS};
use crate::cl::{DeviceInfo, DeviceType};
use crate::opencl::Device;

/// What sort of hardware an accelerator is. Those listed first are preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum AcceleratorKind {
    /// A GPU, through OpenCL.
    Gpu,
    /// Some other OpenCL device, such as an FPGA.
    Other,
    /// A CPU, through OpenCL.
    Cpu,
    /// An OpenCL device that is simulated for debugging, and very slow.
    Simulator,
    /// The built-in accelerator, which runs the closure that rustc compiled on all cores.
    Host,
    /// The built-in interpreter, which reports races.
    Reference,
}

impl From<DeviceType> for AcceleratorKind {
    fn from(device_type: DeviceType) -> Self {
        match device_type {
            DeviceType::Gpu => Self::Gpu,
            DeviceType::Cpu => Self::Cpu,
            DeviceType::Simulator => Self::Simulator,
            DeviceType::Other => Self::Other,
        }
    }
}

impl Accelerator {
    /// The device's name, `host` or `reference`.
    #[doc(alias = "get_description")]
    pub fn description(&self) -> &'static str {
        match self.info() {
            Some(info) => &info.name,
            None if *self == Self::reference() => "reference",
            None => "host",
        }
    }

    /// A name that no other accelerator has: `host`, `reference`, or `opencl:` with the numbers of the platform
    /// and the device.
    #[doc(alias = "get_device_path")]
    pub fn device_path(&self) -> String {
        self.info()
            .map_or_else(|| self.description().to_owned(), DeviceInfo::path)
    }

    /// What sort of hardware it is.
    pub fn kind(&self) -> AcceleratorKind {
        match self.info() {
            Some(info) => info.device_type.into(),
            None if *self == Self::reference() => AcceleratorKind::Reference,
            None => AcceleratorKind::Host,
        }
    }

    /// The name of its OpenCL platform.
    pub fn platform(&self) -> Option<&'static str> {
        Some(&self.info()?.platform)
    }

    /// The version of its OpenCL driver.
    pub fn driver_version(&self) -> Option<&'static str> {
        Some(&self.info()?.driver_version)
    }

    /// The major and minor version of OpenCL that the device has.
    #[doc(alias = "get_version")]
    pub fn version(&self) -> Option<(u32, u32)> {
        let (major, minor) = self.info()?.version.split(' ').nth(1)?.split_once('.')?;
        major.parse().ok().zip(minor.parse().ok())
    }

    /// How many compute units the device has, or how many threads `host` would use now.
    #[doc(alias = "get_cu_count")]
    pub fn compute_units(&self) -> usize {
        match self.info() {
            Some(info) => info.compute_units as usize,
            None if *self == Self::reference() => 1,
            None => rayon::current_num_threads(),
        }
    }

    /// The most items in a tile. A kernel that needs many registers may be allowed fewer.
    pub fn max_tile_size(&self) -> usize {
        self.info()
            .map_or(MOST_HOST_TILE_ITEMS, |info| info.max_group_size)
    }

    /// The bytes of memory that a tile can have.
    #[doc(alias = "get_max_tile_static_size")]
    pub fn tile_memory(&self) -> usize {
        self.info()
            .map_or(MOST_HOST_TILE_BYTES, |info| info.tile_memory)
    }

    /// Whether a tile that has started keeps running, so that a later one may wait for it. OpenCL
    /// does not promise that; NVIDIA does, and so does `reference`.
    pub fn started_tiles_progress(&self) -> bool {
        *self == Self::reference() || self.info().is_some_and(DeviceInfo::is_nvidia)
    }

    /// Whether a watchdog resets the device under a long kernel, as it does when the device drives
    /// a display. Of GPUs, only NVIDIA's say.
    #[doc(alias = "get_has_display")]
    pub fn has_display(&self) -> Option<bool> {
        match self.device() {
            Some(device) if !self.is_emulated() => device.id.has_watchdog(&device.info),
            _ => Some(false),
        }
    }

    /// Whether it is a simulator that checks each access.
    #[doc(alias = "get_is_debug")]
    pub fn is_debug(&self) -> bool {
        matches!(
            self.kind(),
            AcceleratorKind::Simulator | AcceleratorKind::Reference
        )
    }

    /// Whether its kernels run on the host's processor.
    #[doc(alias = "get_is_emulated")]
    pub fn is_emulated(&self) -> bool {
        !matches!(self.kind(), AcceleratorKind::Gpu | AcceleratorKind::Other)
    }

    /// The bytes of memory that an OpenCL device has.
    #[doc(alias = "dedicated_memory")]
    pub fn memory(&self) -> Option<u64> {
        Some(self.info()?.memory)
    }

    /// The bytes of the largest array that an OpenCL device allows.
    pub fn max_allocation(&self) -> Option<u64> {
        Some(self.info()?.max_allocation)
    }

    /// Whether kernels can use `f64`.
    #[doc(alias = "supports_limited_double_precision")]
    pub fn supports_double_precision(&self) -> bool {
        self.info().is_none_or(DeviceInfo::has_f64)
    }

    /// Whether subnormal `f32` values are kept, as Rust keeps them, and not flushed to zero.
    pub fn supports_f32_subnormals(&self) -> bool {
        self.info().is_none_or(|info| info.f32_denormals)
    }

    /// Whether kernels can work on the host's memory with no copy.
    pub fn supports_cpu_shared_memory(&self) -> bool {
        self.device().is_none_or(Device::shares_host_memory)
    }
}
