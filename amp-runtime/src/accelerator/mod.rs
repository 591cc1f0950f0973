//! The places where kernels run.

mod group;
mod registry;
mod survey;
mod view;

use std::hash::{Hash, Hasher};
use std::{fmt, ptr};

use crate::build::{MOST_HOST_TILE_BYTES, MOST_HOST_TILE_ITEMS};
use crate::cl::{DeviceInfo, DeviceType, Unusable};
use crate::error::{Result, to_caller};
use crate::opencl::Device;
pub(crate) use group::Group;
use registry::Entry;
pub(crate) use registry::default;
pub use view::{AcceleratorView, QueuingMode};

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

/// An OpenCL device, or the built-in `host` or `reference`.
///
/// ```
/// # use amp_runtime::Accelerator;
/// for accelerator in Accelerator::all() {
///     println!("{}: {}", accelerator.device_path(), accelerator.description());
/// }
/// assert!(Accelerator::all().contains(&Accelerator::host()));
/// ```
#[doc(alias = "accelerator")]
#[derive(Clone, Copy)]
pub struct Accelerator(&'static Entry);

impl Accelerator {
    /// Every usable accelerator: OpenCL devices with the best first, and then `host`.
    #[doc(alias = "get_all")]
    pub fn all() -> Vec<Self> {
        registry::all().collect()
    }

    /// Why drivers or devices are missing from [`all`](Self::all).
    pub fn unusable() -> Vec<Unusable> {
        registry::unusable()
    }

    /// The built-in accelerator. Using it loads no driver.
    #[doc(alias = "cpu_accelerator", alias = "direct3d_warp")]
    pub fn host() -> Self {
        Self(&registry::HOST)
    }

    /// The built-in accelerator for debugging. It interprets a kernel on one thread, always in the
    /// same order, and fails the launch at a race or a read of discarded data. It is slow, and so
    /// not among [`all`](Self::all).
    #[doc(alias = "direct3d_ref")]
    pub fn reference() -> Self {
        Self(&registry::REFERENCE)
    }

    /// The best accelerator that `choice` fits: `gpu`, `opencl`, `host`, `reference`, a
    /// [`device_path`](Self::device_path), or part of the name of a device or its platform, in
    /// any case.
    ///
    /// # Errors
    /// If none fits. The error lists the choices.
    #[track_caller]
    pub fn find(choice: &str) -> Result<Self> {
        to_caller(registry::find(choice))
    }

    /// The accelerator that is used when none is named: the one given to
    /// [`set_default`](Self::set_default), or else the one that `AMP_ACCELERATOR`
    /// [finds](Self::find), or else the best GPU, or else `host`.
    ///
    /// # Errors
    /// If `AMP_ACCELERATOR` fits no accelerator.
    #[doc(alias = "default_accelerator")]
    #[expect(clippy::should_implement_trait, reason = "it can fail")]
    #[track_caller]
    pub fn default() -> Result<Self> {
        to_caller(registry::default())
    }

    /// Makes `accelerator` the default from now on, in every thread. Arrays stay where they are.
    pub fn set_default(accelerator: Self) {
        registry::set_default(accelerator);
    }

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

    /// The queue that is used when only the accelerator is known.
    #[doc(alias = "get_default_view")]
    pub fn default_view(&self) -> AcceleratorView {
        self.shared_view().clone()
    }

    /// A new queue, whose work is not ordered with that of others except through shared data.
    pub fn create_view(&self) -> AcceleratorView {
        self.create_view_with(QueuingMode::default())
    }

    /// A new queue with this `mode`.
    pub fn create_view_with(&self, mode: QueuingMode) -> AcceleratorView {
        AcceleratorView::new(*self, mode)
    }

    pub(crate) fn shared_view(self) -> &'static AcceleratorView {
        self.0.default_view.get_or_init(|| self.create_view())
    }

    pub(crate) fn device(self) -> Option<&'static Device> {
        self.0.device.as_ref()
    }

    fn info(self) -> Option<&'static DeviceInfo> {
        Some(&self.device()?.info)
    }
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

impl PartialEq for Accelerator {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for Accelerator {}

impl Hash for Accelerator {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.0, state);
    }
}

/// The description, with the path and driver of an OpenCL device.
impl fmt::Display for Accelerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.device() {
            Some(device) => device.fmt(f),
            None => f.write_str(self.description()),
        }
    }
}

impl fmt::Debug for Accelerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
