//! The Rust on whose account this thread is moving data.

use std::cell::RefCell;
use std::fmt;

use amp_core::Location;

use crate::error::{Result, location_of, to_caller};

#[derive(Clone, Copy)]
pub(crate) enum Cause {
    /// A kernel's capture with this name.
    Capture(&'static str),
    /// A public function with this name.
    Call(&'static str),
    Indexing,
    /// The drop of a view, which is located where it was made.
    Drop,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Capture(name) => f.write_str(name),
            Self::Call(name) => write!(f, "{name}()"),
            Self::Indexing => f.write_str("(indexing)"),
            Self::Drop => f.write_str("(dropping the view)"),
        }
    }
}

thread_local! {
    static CURRENT: RefCell<Option<(Cause, Location)>> = const { RefCell::new(None) };
}

pub(super) fn current() -> Option<(Cause, Location)> {
    CURRENT.try_with(|current| current.borrow().clone()).ok()?
}

/// While it lasts, this thread's transfers have its cause.
pub(crate) struct Blame {
    /// False if there is no profiler, or an outer cause.
    is_set: bool,
}

impl Drop for Blame {
    #[inline]
    fn drop(&mut self) {
        #[cold]
        fn clear() {
            _ = CURRENT.try_with(RefCell::take);
        }
        if self.is_set {
            clear();
        }
    }
}

#[inline]
pub(crate) fn blame(describe: impl FnOnce() -> (Cause, Location)) -> Blame {
    #[cold]
    #[inline(never)]
    fn set(describe: impl FnOnce() -> (Cause, Location)) -> bool {
        current().is_none()
            && (CURRENT.try_with(|current| current.replace(Some(describe())))).is_ok()
    }
    Blame {
        is_set: super::is_on() && set(describe),
    }
}

#[track_caller]
pub(crate) fn blame_caller(cause: Cause) -> Blame {
    let caller = std::panic::Location::caller();
    blame(|| (cause, location_of(caller)))
}

/// Does the work of the public function with this `name`, and readies its outcome for its caller.
#[track_caller]
pub(crate) fn for_caller<T>(name: &'static str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let _blame = blame_caller(Cause::Call(name));
    to_caller(work())
}
