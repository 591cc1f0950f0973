//! Lists the devices and reads their properties.

#![allow(unsafe_code)]

use std::ffi::{OsString, c_void};
use std::sync::LazyLock;
use std::{env, ptr};

use ocl::ffi;

use super::query::query;
use super::{CallResult, Status};

/// The name of PoCL's platform.
pub(crate) const POCL: &str = "Portable Computing Language";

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
    pub(crate) max_argument_bytes: usize,
    pub(crate) shares_host_memory: bool,
    pub(crate) exact_f32_division: bool,
    pub(crate) f32_denormals: bool,
}

impl DeviceInfo {
    pub(crate) fn is_pocl(&self) -> bool {
        self.platform == POCL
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

/// Something that keeps OpenCL devices from being listed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unusable {
    /// The OpenCL loader library could not be loaded, for this reason.
    #[error("the OpenCL library could not be loaded: {0}")]
    NoLibrary(String),
    /// The loader found no driver that starts.
    #[error("the OpenCL library finds no driver")]
    NoDriver,
    /// A driver or a device failed when it was listed, or lacks something essential.
    #[error("{subject} was left out when devices were listed: {cause}")]
    Broken {
        /// Its name.
        subject: String,
        /// What is wrong with it.
        cause: String,
    },
}

/// The environment before any driver was asked for its devices. Another process needs it to find
/// the same ones, because the Khronos loader cuts `OCL_ICD_FILENAMES` short as it reads it.
pub(crate) static FIRST_ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| env::vars_os().collect());

/// One driver. Listing its devices starts it, which can take tens of milliseconds.
pub(crate) struct Platform {
    id: ffi::cl_platform_id,
    position: usize,
    pub(crate) name: String,
}

// SAFETY: as for `DeviceId`.
unsafe impl Send for Platform {}
// SAFETY: as above.
unsafe impl Sync for Platform {}

/// Every driver, in the loader's order.
pub(crate) fn platforms() -> Result<Vec<Platform>, Unusable> {
    LazyLock::force(&FIRST_ENVIRONMENT);
    #[cfg(load_opencl)]
    if let Some(cause) = super::loader::failure() {
        return Err(Unusable::NoLibrary(cause.to_owned()));
    }
    // SAFETY: `handles` passes room for `room` handles.
    let ids = handles(|room, out, count| unsafe { call!(clGetPlatformIDs(room, out, count)) });
    let ids = ids.map_err(|error| broken("the OpenCL loader", error))?;
    if ids.is_empty() {
        return Err(Unusable::NoDriver);
    }
    let describe = |(position, id)| {
        let name = query!(clGetPlatformInfo(id, ffi::CL_PLATFORM_NAME)).text();
        Platform {
            id,
            position,
            name: name.unwrap_or_else(|_| format!("platform {position}")),
        }
    };
    Ok(ids.into_iter().enumerate().map(describe).collect())
}

fn broken(subject: &str, cause: impl ToString) -> Unusable {
    Unusable::Broken {
        subject: subject.into(),
        cause: cause.to_string(),
    }
}

impl Platform {
    /// Each device, or what is wrong with it. Some drivers lose devices when threads ask together.
    pub(crate) fn devices(&self) -> Vec<Result<(DeviceId, DeviceInfo), Unusable>> {
        // SAFETY: the platform is valid, and `handles` passes room for `room` handles.
        let devices = handles(|room, out, count| unsafe {
            call!(clGetDeviceIDs(
                self.id,
                ffi::CL_DEVICE_TYPE_ALL,
                room,
                out,
                count
            ))
        });
        match devices {
            Ok(devices) if devices.is_empty() => vec![Err(broken(
                &self.name,
                "the driver is installed but finds no device",
            ))],
            Ok(devices) => devices
                .into_iter()
                .enumerate()
                .map(|(index, device)| self.examine(index, device))
                .collect(),
            Err(error) => vec![Err(broken(&self.name, error))],
        }
    }

    fn examine(
        &self,
        index: usize,
        device: ffi::cl_device_id,
    ) -> Result<(DeviceId, DeviceInfo), Unusable> {
        let id = DeviceId {
            platform: self.id,
            device,
        };
        let unusable = |cause: &dyn std::fmt::Display| {
            let name = id
                .text(ffi::CL_DEVICE_NAME)
                .unwrap_or_else(|_| format!("device {index}"));
            broken(&format!("{name} of {}", self.name), cause)
        };
        if let Some(obstacle) = id.obstacle().map_err(|error| unusable(&error))? {
            return Err(unusable(&obstacle));
        }
        let info = id
            .info([self.position, index], &self.name)
            .map_err(|error| unusable(&error))?;
        if info.device_type == DeviceType::Simulator {
            super::turns::require();
        }
        Ok((id, info))
    }
}

/// Runs a call that first counts handles and then returns them.
fn handles(
    list: impl Fn(u32, *mut *mut c_void, *mut u32) -> CallResult<()>,
) -> CallResult<Vec<*mut c_void>> {
    let mut count = 0;
    match list(0, ptr::null_mut(), &raw mut count).map_err(|error| (error.status, error)) {
        Err((Status::PLATFORM_NOT_FOUND | Status::DEVICE_NOT_FOUND, _)) => return Ok(Vec::new()),
        Err((_, error)) => return Err(error),
        Ok(()) => {}
    }
    let mut handles = vec![ptr::null_mut(); count as usize];
    if count > 0 {
        list(count, handles.as_mut_ptr(), ptr::null_mut())?;
    }
    handles.retain(|handle| !handle.is_null());
    Ok(handles)
}

impl DeviceId {
    fn text(self, name: ffi::cl_device_info) -> CallResult<String> {
        query!(clGetDeviceInfo(self.device, name)).text()
    }

    fn value<T: Default + Copy>(self, name: ffi::cl_device_info) -> CallResult<T> {
        query!(clGetDeviceInfo(self.device, name)).value()
    }

    fn flag(self, name: ffi::cl_device_info) -> CallResult<bool> {
        Ok(self.value::<ffi::cl_bool>(name)? != ffi::CL_FALSE)
    }

    /// Why kernels could not keep Rust's meaning on this device, or not run at all.
    fn obstacle(self) -> CallResult<Option<&'static str>> {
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
        } else {
            None
        })
    }

    fn info(self, position: [usize; 2], platform: &str) -> CallResult<DeviceInfo> {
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
            max_group_size: group_shape.first().copied().unwrap_or(1),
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
