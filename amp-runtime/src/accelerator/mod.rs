//! The places where kernels run.

mod group;
mod properties;
mod registry;
mod survey;
mod view;

use std::hash::{Hash, Hasher};
use std::{fmt, ptr};

use crate::cl::{DeviceInfo, Unusable};
use crate::error::{Result, to_caller};
use crate::opencl::Device;
pub(crate) use group::Group;
pub use properties::AcceleratorKind;
use registry::Entry;
pub(crate) use registry::default;
pub use view::{AcceleratorView, QueuingMode};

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
