//! Panics in the user's code that the runtime calls.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use crate::error::{Error, ErrorKind};

/// The text of a panic, if it has one.
pub(crate) fn message_of(payload: &(dyn Any + Send)) -> Option<&str> {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or_else(|| payload.downcast_ref::<&str>().copied())
}

/// Runs `work`. If that panics, `tidy` is given the panic as an error before it goes on. A guard
/// could not tell this panic from one that was already unwinding.
#[inline]
pub(crate) fn on_unwind<T>(work: impl FnOnce() -> T, tidy: impl FnOnce(Error)) -> T {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = message_of(&*payload).unwrap_or("the call panicked");
        tidy(Error::new(ErrorKind::Panic, message));
        panic::resume_unwind(payload)
    })
}
