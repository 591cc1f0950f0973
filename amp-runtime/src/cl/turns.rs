//! Makes threads take turns at OpenCL calls where a driver needs it.
//!
//! The specification makes the calls thread-safe, but Oclgrind keeps global tables with no lock.
//! A process that lists such a simulator is being debugged, so one lock over all calls will do.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, MutexGuard};

static NEEDED: AtomicBool = AtomicBool::new(false);
static TURN: Mutex<()> = Mutex::new(());

/// Called when such a device is listed, and so before it is used.
pub(super) fn require() {
    NEEDED.store(true, Ordering::Relaxed);
}

pub(super) fn take() -> Option<MutexGuard<'static, ()>> {
    NEEDED.load(Ordering::Relaxed).then(|| TURN.lock())
}
