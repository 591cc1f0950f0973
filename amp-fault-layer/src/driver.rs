//! Enough of a driver to fail when a loader starts it.

#![allow(unsafe_code, non_snake_case)]

use crate::builds;

const PLATFORM_NOT_FOUND: i32 = -1001;

extern "C" fn list_platforms() -> i32 {
    builds::risk("clIcdGetPlatformIDsKHR");
    PLATFORM_NOT_FOUND
}

/// With no platform listed nothing else is called, so one function will do for every name.
#[unsafe(no_mangle)]
extern "C" fn clGetExtensionFunctionAddress() -> extern "C" fn() -> i32 {
    list_platforms
}
