//! Work for the end of the process.

/// Has `handler` run at exit, before those that were registered earlier, such as a driver's.
#[expect(unsafe_code, reason = "calls the C library")]
pub(crate) fn at_exit(handler: extern "C" fn()) {
    // SAFETY: it takes no arguments, and aborts rather than unwinds.
    unsafe { libc::atexit(handler) };
}
