//! What plain Rust says when it panics.

use std::panic::{self, AssertUnwindSafe};

/// The result of `run`, or the message of its panic.
pub fn message_of<T>(run: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(run)).map_err(|payload| {
        let literal = payload.downcast_ref::<&str>().map(ToString::to_string);
        literal
            .or_else(|| payload.downcast_ref::<String>().cloned())
            .unwrap()
    })
}
