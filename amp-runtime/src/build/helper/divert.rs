//! Turns a new copy of this program into the helper before its `main` runs.

#![expect(unsafe_code, reason = "runs before `main`, and sets variables")]

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, hint};

use crate::cl::{FIRST_ENVIRONMENT, pocl_specialises};

/// Set only in a helper's environment.
const MARKER: &str = "AMP_INTERNAL_BUILD_HELPER";

/// Runs after the standard library's initialiser (99) and before the program's own.
#[used]
#[unsafe(link_section = ".init_array.00101")]
static DIVERT: extern "C" fn() = divert;

extern "C" fn divert() {
    if env::var_os(MARKER).is_none() || is_privileged() {
        return;
    }
    let scratch = tempfile::Builder::new()
        .prefix("amp-build-")
        .tempdir()
        .ok()
        .map(tempfile::TempDir::keep);
    // SAFETY: the program has not started, so no other thread reads the environment.
    unsafe {
        env::remove_var(MARKER);
        if let Some(folder) = &scratch {
            env::set_var("TMPDIR", folder);
            env::set_var("POCL_CACHE_DIR", folder);
        }
    }
    super::server::serve(scratch)
}

/// Makes PoCL put the code for this local size into its next binary. It would otherwise compile
/// that in the parent, at the first launch. Call it only in a helper.
pub(super) fn prepare_pocl_for(group_size: usize) {
    if !pocl_specialises() {
        return;
    }
    let shape = format!("{group_size}-1-1-goffs0");
    // Groups of one item run long loops, so there are few of them.
    let shapes = match group_size {
        1 => format!("{shape}-smallgrid"),
        _ => format!("{shape}-smallgrid,{shape}"),
    };
    // SAFETY: the helper's other threads wait for a request or for a driver's work.
    unsafe { env::set_var("POCL_BINARY_SPECIALIZE_WG", shapes) };
}

fn is_privileged() -> bool {
    // SAFETY: `getauxval` only reads the process's start-up values.
    unsafe { libc::getauxval(libc::AT_SECURE) != 0 }
}

/// The start of the executable or shared library that holds `address`.
fn object_of(address: *const c_void) -> Option<*mut c_void> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` accepts any address, and fills `info` unless it returns zero.
    unsafe { (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| info.assume_init().dli_fbase) }
}

/// Why running the executable again would not give a helper, if it would not.
pub(super) fn obstacle() -> Option<&'static str> {
    static OBSTACLE: LazyLock<Option<&str>> = LazyLock::new(find_obstacle);
    *OBSTACLE
}

fn find_obstacle() -> Option<&'static str> {
    if is_privileged() {
        return Some("the program runs with raised privileges");
    }
    // SAFETY: as in `is_privileged`.
    let program_headers = unsafe { libc::getauxval(libc::AT_PHDR) } as *const c_void;
    // Naming the static also keeps the linker from leaving out the object file that holds it.
    let diversion: *const _ = hint::black_box(&DIVERT);
    (object_of(diversion.cast()) != object_of(program_headers))
        .then_some("amp is part of a shared library, not of the executable")
}

/// The command that starts a helper.
pub(super) fn command() -> Result<Command, &'static str> {
    obstacle().map_or(Ok(()), Err)?;
    // This name works even after the file has been replaced or deleted.
    let mut command = Command::new("/proc/self/exe");
    command
        .env_clear()
        .envs(FIRST_ENVIRONMENT.iter().cloned())
        .env(MARKER, "1");
    Ok(command)
}
