//! Lists the drivers and their devices. Any of these calls can crash in a broken driver.

#![expect(unsafe_code, reason = "calls the driver")]

use std::ffi::c_void;
use std::ptr;
use std::sync::LazyLock;

use ocl::ffi;
use serde::{Deserialize, Serialize};

use super::query::query;
use super::{CallResult, DeviceId, DeviceInfo, DeviceType, FIRST_ENVIRONMENT, Status};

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

impl Unusable {
    pub(crate) fn broken(subject: &str, cause: impl ToString) -> Self {
        Self::Broken {
            subject: subject.into(),
            cause: cause.to_string(),
        }
    }
}

/// How platforms are found. One process uses either the loader or libraries, never both.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Route {
    /// The loader starts every driver, and so dies of any one.
    Loader,
    /// One driver's library is asked by itself.
    Library(String),
}

/// Names a platform to another process.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PlatformAddress {
    pub(crate) route: Route,
    pub(crate) index: usize,
}

/// Names a device to another process.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct DeviceAddress {
    pub(crate) platform: PlatformAddress,
    pub(crate) index: usize,
}

/// One driver. Listing its devices starts it, which can take tens of milliseconds.
pub(crate) struct Platform {
    id: ffi::cl_platform_id,
    pub(crate) address: PlatformAddress,
    pub(crate) name: String,
}

// SAFETY: as for `DeviceId`.
unsafe impl Send for Platform {}
// SAFETY: as above.
unsafe impl Sync for Platform {}

impl Route {
    pub(crate) fn subject(&self) -> String {
        match self {
            Self::Loader => "the OpenCL loader".into(),
            Self::Library(library) => format!("the driver {library}"),
        }
    }

    pub(crate) fn platforms(&self) -> Result<Vec<Platform>, Unusable> {
        LazyLock::force(&FIRST_ENVIRONMENT);
        check_for_library()?;
        let broken = |cause: &dyn std::fmt::Display| Unusable::broken(&self.subject(), cause);
        let ids = match self {
            Self::Loader => {
                // SAFETY: `handles` passes room for `room` handles.
                handles(|room, out, count| unsafe { call!(clGetPlatformIDs(room, out, count)) })
            }
            #[cfg(load_opencl)]
            Self::Library(library) => {
                let list = super::direct::platform_lister(library).map_err(|why| broken(&why))?;
                handles(|room, out, count| {
                    // SAFETY: as above.
                    super::status::check("clIcdGetPlatformIDsKHR", unsafe {
                        list(room, out, count)
                    })
                })
            }
            #[cfg(not(load_opencl))]
            Self::Library(_) => {
                return Err(broken(&"the program is linked to a loader that fails"));
            }
        };
        let ids = ids.map_err(|error| broken(&error))?;
        if ids.is_empty() && *self == Self::Loader {
            return Err(Unusable::NoDriver);
        }
        let describe = |(index, id)| {
            let name = query!(clGetPlatformInfo(id, ffi::CL_PLATFORM_NAME)).text();
            let route = self.clone();
            Platform {
                id,
                address: PlatformAddress { route, index },
                name: name.unwrap_or_else(|_| format!("platform {index}")),
            }
        };
        Ok(ids.into_iter().enumerate().map(describe).collect())
    }
}

/// Loads the loader, which starts no driver yet.
pub(crate) fn check_for_library() -> Result<(), Unusable> {
    #[cfg(load_opencl)]
    if let Some(cause) = super::loader::failure() {
        return Err(Unusable::NoLibrary(cause.to_owned()));
    }
    Ok(())
}

impl Platform {
    /// Some drivers lose devices when threads ask together.
    pub(crate) fn devices(&self) -> Result<Vec<DeviceId>, Unusable> {
        let (platform, all) = (self.id, ffi::CL_DEVICE_TYPE_ALL);
        // SAFETY: the platform is valid, and `handles` passes room for `room` handles.
        let devices = handles(|room, out, count| unsafe {
            call!(clGetDeviceIDs(platform, all, room, out, count))
        });
        let devices = devices.map_err(|error| Unusable::broken(&self.name, error))?;
        if devices.is_empty() {
            let cause = "the driver is installed but finds no device";
            return Err(Unusable::broken(&self.name, cause));
        }
        let identify = |device| DeviceId { platform, device };
        Ok(devices.into_iter().map(identify).collect())
    }

    /// The properties of the device that is to be known by `position`, or what is wrong with it.
    pub(crate) fn examine(
        &self,
        id: DeviceId,
        position: [usize; 2],
    ) -> Result<DeviceInfo, Unusable> {
        let unusable = |cause: &dyn std::fmt::Display| {
            let name = id
                .text(ffi::CL_DEVICE_NAME)
                .unwrap_or_else(|_| format!("device {}", position[1]));
            Unusable::broken(&format!("{name} of {}", self.name), cause)
        };
        if let Some(obstacle) = id.obstacle().map_err(|error| unusable(&error))? {
            return Err(unusable(&obstacle));
        }
        let info = id
            .info(position, &self.name)
            .map_err(|error| unusable(&error))?;
        if info.device_type == DeviceType::Simulator {
            super::turns::require();
        }
        Ok(info)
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
