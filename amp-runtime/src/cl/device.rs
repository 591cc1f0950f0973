//! The properties of a device.

#![expect(unsafe_code, reason = "calls the driver")]

use bytemuck::Pod;
use ocl::ffi;

use super::CallResult;
use super::query::query;

/// The name of PoCL's platform.
pub(crate) const POCL: &str = "Portable Computing Language";

/// The embedded profile requires neither.
const IEEE_FLOATS: u64 = ffi::CL_FP_INF_NAN | ffi::CL_FP_ROUND_TO_NEAREST;

/// A root device and its platform. Neither is ever released.
#[derive(Clone, Copy)]
pub(crate) struct DeviceId {
    pub(super) platform: ffi::cl_platform_id,
    pub(super) device: ffi::cl_device_id,
}

// SAFETY: the handles are immutable names, valid on every thread for the life of the process.
unsafe impl Send for DeviceId {}
// SAFETY: as above.
unsafe impl Sync for DeviceId {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeviceType {
    Gpu,
    Cpu,
    /// Claims to be both a CPU and a GPU, as Oclgrind does.
    Simulator,
    Other,
}

/// What a driver says about one device.
#[derive(Clone, Debug)]
pub(crate) struct DeviceInfo {
    /// The platform's position among platforms, and the device's within it.
    pub(crate) position: [usize; 2],
    pub(crate) name: String,
    pub(crate) platform: String,
    pub(crate) platform_version: String,
    pub(crate) version: String,
    pub(crate) driver_version: String,
    pub(crate) extensions: String,
    pub(crate) device_type: DeviceType,
    pub(crate) compute_units: u32,
    pub(crate) clock_mhz: u32,
    pub(crate) memory: u64,
    pub(crate) max_allocation: u64,
    /// The most work-items that a group can have along its first dimension.
    pub(crate) max_group_size: usize,
    /// The bytes of local memory that a group can have.
    pub(crate) tile_memory: usize,
    pub(crate) max_argument_bytes: usize,
    pub(crate) shares_host_memory: bool,
    pub(crate) exact_f32_division: bool,
    pub(crate) f32_denormals: bool,
}

impl DeviceInfo {
    pub(crate) fn is_pocl(&self) -> bool {
        self.platform == POCL
    }

    /// Whether the driver is NVIDIA's own.
    pub(crate) fn is_nvidia(&self) -> bool {
        self.platform.starts_with("NVIDIA")
    }

    pub(crate) fn has_f64(&self) -> bool {
        self.has_extension("cl_khr_fp64")
    }

    pub(crate) fn path(&self) -> String {
        format!("opencl:{}:{}", self.position[0], self.position[1])
    }

    pub(crate) fn has_extension(&self, name: &str) -> bool {
        self.extensions
            .split_whitespace()
            .any(|found| found == name)
    }
}

impl DeviceId {
    pub(super) fn text(self, name: ffi::cl_device_info) -> CallResult<String> {
        query!(clGetDeviceInfo(self.device, name)).text()
    }

    pub(super) fn value<T: Pod>(self, name: ffi::cl_device_info) -> CallResult<T> {
        query!(clGetDeviceInfo(self.device, name)).value()
    }

    pub(super) fn flag(self, name: ffi::cl_device_info) -> CallResult<bool> {
        Ok(self.value::<ffi::cl_bool>(name)? != ffi::CL_FALSE)
    }

    /// Whether kernels have a time limit, if the driver says.
    pub(crate) fn has_watchdog(self, info: &DeviceInfo) -> Option<bool> {
        const KERNEL_EXEC_TIMEOUT_NV: ffi::cl_device_info = 0x4005;
        let can_say = info.has_extension("cl_nv_device_attribute_query");
        can_say.then(|| self.flag(KERNEL_EXEC_TIMEOUT_NV).ok())?
    }

    /// Why kernels could not keep Rust's meaning on this device, or not run at all.
    pub(super) fn obstacle(self) -> CallResult<Option<&'static str>> {
        let version = self.text(ffi::CL_DEVICE_VERSION)?;
        Ok(if !self.flag(ffi::CL_DEVICE_AVAILABLE)? {
            Some("the driver reports it as not available")
        } else if !self.flag(ffi::CL_DEVICE_COMPILER_AVAILABLE)? {
            Some("its driver has no compiler")
        } else if version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1") {
            Some("it is older than OpenCL 1.2")
        } else if self.flag(ffi::CL_DEVICE_ENDIAN_LITTLE)? != cfg!(target_endian = "little") {
            Some("its byte order differs from the host's")
        } else if self.text(ffi::CL_DEVICE_PROFILE)? != "FULL_PROFILE"
            && !self
                .text(ffi::CL_DEVICE_EXTENSIONS)?
                .contains("cles_khr_int64")
        {
            Some("it has no 64-bit integers")
        } else if self.value::<u64>(ffi::CL_DEVICE_SINGLE_FP_CONFIG)? & IEEE_FLOATS != IEEE_FLOATS {
            Some("its floats lack infinities and NaNs, or do not round to nearest")
        } else {
            None
        })
    }

    pub(super) fn info(self, position: [usize; 2], platform: &str) -> CallResult<DeviceInfo> {
        let types: u64 = self.value(ffi::CL_DEVICE_TYPE)?;
        let floats: u64 = self.value(ffi::CL_DEVICE_SINGLE_FP_CONFIG)?;
        let group_shape = query!(clGetDeviceInfo(
            self.device,
            ffi::CL_DEVICE_MAX_WORK_ITEM_SIZES
        ))
        .list()?;
        let is = |device_type| types & device_type != 0;
        Ok(DeviceInfo {
            position,
            name: self.text(ffi::CL_DEVICE_NAME)?,
            platform: platform.to_owned(),
            platform_version: query!(clGetPlatformInfo(self.platform, ffi::CL_PLATFORM_VERSION))
                .text()?,
            version: self.text(ffi::CL_DEVICE_VERSION)?,
            driver_version: self.text(ffi::CL_DRIVER_VERSION)?,
            extensions: self.text(ffi::CL_DEVICE_EXTENSIONS)?,
            device_type: match (is(ffi::CL_DEVICE_TYPE_GPU), is(ffi::CL_DEVICE_TYPE_CPU)) {
                (true, true) => DeviceType::Simulator,
                (true, false) => DeviceType::Gpu,
                (false, true) => DeviceType::Cpu,
                (false, false) => DeviceType::Other,
            },
            compute_units: self.value(ffi::CL_DEVICE_MAX_COMPUTE_UNITS)?,
            clock_mhz: self.value(ffi::CL_DEVICE_MAX_CLOCK_FREQUENCY)?,
            memory: self.value(ffi::CL_DEVICE_GLOBAL_MEM_SIZE)?,
            max_allocation: self.value(ffi::CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
            max_group_size: usize::min(
                group_shape.first().copied().unwrap_or(1),
                self.value(ffi::CL_DEVICE_MAX_WORK_GROUP_SIZE)?,
            ),
            tile_memory: self.value::<u64>(ffi::CL_DEVICE_LOCAL_MEM_SIZE)? as usize,
            max_argument_bytes: self.value(ffi::CL_DEVICE_MAX_PARAMETER_SIZE)?,
            // Deprecated since OpenCL 2.0, so a driver may refuse the question.
            shares_host_memory: self
                .flag(ffi::CL_DEVICE_HOST_UNIFIED_MEMORY)
                .unwrap_or(false),
            exact_f32_division: floats & ffi::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0,
            f32_denormals: floats & ffi::CL_FP_DENORM != 0,
        })
    }
}
