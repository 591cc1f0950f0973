//! Catches a kernel's panic on the host, with its place in the source, and prints nothing.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use amp_core::Location;
use parking_lot::Mutex;

use crate::error::location_of;
use crate::unwind::message_of;

thread_local! {
    static IN_KERNEL: Cell<bool> = const { Cell::new(false) };
    static PLACE: Cell<Option<Location>> = const { Cell::new(None) };
}

static HOOKED: AtomicBool = AtomicBool::new(false);

pub(super) struct Caught {
    pub(super) message: String,
    /// Unknown if the program has replaced the panic hook since the last launch.
    pub(super) location: Option<Location>,
}

/// Puts our hook in front of the program's, which still gets every other panic.
pub(super) fn install_hook() {
    static INSTALLING: Mutex<()> = Mutex::new(());
    // A panic that aborts must be printed, and a thread that is panicking may not set a hook.
    if HOOKED.load(Ordering::Acquire) || cfg!(panic = "abort") || thread::panicking() {
        return;
    }
    let _alone = INSTALLING.lock();
    if !HOOKED.load(Ordering::Acquire) {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| match IN_KERNEL.get() {
            true => PLACE.set(info.location().map(location_of)),
            false => previous(info),
        }));
        HOOKED.store(true, Ordering::Release);
    }
}

/// Whether this thread is running a kernel's closure.
#[inline]
pub(crate) fn is_in_kernel() -> bool {
    IN_KERNEL.get()
}

pub(super) fn catch<T>(kernel: impl FnOnce() -> T) -> Result<T, Caught> {
    let was_in_kernel = IN_KERNEL.replace(true);
    // What the kernel leaves half done is poisoned, or a slice that the error speaks for.
    let outcome = panic::catch_unwind(AssertUnwindSafe(kernel));
    IN_KERNEL.set(was_in_kernel);
    outcome.map_err(|payload| {
        let location = PLACE.take();
        if location.is_none() {
            HOOKED.store(false, Ordering::Release);
        }
        Caught {
            message: message_of(&*payload)
                .unwrap_or("the kernel panicked")
                .to_owned(),
            location,
        }
    })
}
