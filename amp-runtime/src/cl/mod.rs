//! Thin, owning wrappers over the OpenCL calls that the runtime makes.
//!
//! They call `ocl::ffi` rather than `ocl`'s own wrappers, which panic on statuses that they do not
//! know and on a failed release, and sleep when there is no driver.

/// Calls a function that returns a status.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let _turn = $crate::cl::turns::take();
        $crate::cl::status::check(stringify!($name), ocl::ffi::$name($($argument),*))
    }};
}

/// Calls a function that returns a pointer, and its status through a last argument.
macro_rules! create {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        let mut code = $crate::cl::Status::INVALID_OPERATION.code();
        let _turn = $crate::cl::turns::take();
        let pointer = ocl::ffi::$name($($argument,)* &mut code);
        if pointer.is_null() && code == $crate::cl::Status::SUCCESS.code() {
            code = $crate::cl::Status::INVALID_VALUE.code();
        }
        $crate::cl::status::check(stringify!($name), code).map(|()| pointer)
    }};
}

/// Declares a type that owns one reference to an OpenCL object.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $release:ident) => {
        $(#[$doc])*
        pub(crate) struct $name(pub(super) *mut std::ffi::c_void);

        // SAFETY: OpenCL objects belong to no thread.
        unsafe impl Send for $name {}
        // SAFETY: every OpenCL call is thread-safe but `clSetKernelArg`, whose wrapper takes `&mut`.
        unsafe impl Sync for $name {}

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this is the reference that the value owns. Releasing fails on a lost
                // device, where nothing more can be done.
                let _ = unsafe { call!($release(self.0)) };
            }
        }
    };
}

mod context;
mod device;
#[cfg(load_opencl)]
mod direct;
#[cfg(load_opencl)]
mod entry_points;
mod image;
mod installed;
#[cfg(load_opencl)]
mod loader;
mod pinned;
mod platform;
mod program;
mod query;
mod queue;
mod rows;
mod status;
mod transfer;
mod turns;

pub(crate) use context::{Buffer, Context};
pub(crate) use device::{DeviceId, DeviceInfo, DeviceType, POCL};
pub(crate) use image::ImageShape;
#[cfg(target_os = "linux")]
pub(crate) use installed::fingerprint;
pub(crate) use installed::{FIRST_ENVIRONMENT, pocl_specialises};
pub use installed::{Installed, LIBRARIES_VARIABLE, installed_drivers};
pub(crate) use pinned::PinnedBlock;
pub use platform::Unusable;
pub(crate) use platform::{DeviceAddress, Platform, PlatformAddress, Route, check_for_library};
pub(crate) use program::{Kernel, Program};
pub(crate) use queue::{CommandQueue, Event, WorkSize};
pub(crate) use rows::{Move, Rows};
pub(crate) use status::{CallError, CallResult, Status};
pub(crate) use transfer::Notice;
