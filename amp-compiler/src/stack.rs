//! Room on the stack for recursion over deeply nested kernels.

use std::{panic, thread};

use crate::ir::{self, Block};

/// Nesting that is safe on any thread that can run a launch at all.
const SHALLOW: usize = 24;

/// Several times the frames that the hungriest walk takes for one level in a debug build.
const BYTES_PER_LEVEL: usize = 32 << 10;

/// How deeply a kernel's blocks nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Nesting(usize);

impl Nesting {
    pub(crate) fn of(body: &Block) -> Self {
        Self(ir::depth(body))
    }

    /// Runs `work`, which recurses over the kernel, on a thread of its own if the caller's stack
    /// might be too small.
    pub(crate) fn with_room<T: Send>(self, work: impl Fn() -> T + Sync) -> T {
        if self.0 <= SHALLOW {
            return work();
        }
        with_stack((self.0 + 64) * BYTES_PER_LEVEL, work)
    }
}

/// Runs `work` on a thread whose stack has `bytes`.
pub(crate) fn with_stack<T: Send>(bytes: usize, work: impl Fn() -> T + Sync) -> T {
    thread::scope(|scope| {
        match thread::Builder::new()
            .stack_size(bytes)
            .spawn_scoped(scope, &work)
        {
            Ok(worker) => worker.join().unwrap_or_else(|e| panic::resume_unwind(e)),
            // Out of threads: the caller's stack is all that there is.
            Err(_) => work(),
        }
    })
}
