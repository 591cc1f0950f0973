//! Lazy values whose making can fail.

use std::sync::OnceLock;

use parking_lot::Mutex;

use crate::error::Result;

/// A value that is made once, at first use, and attempted again after a failure.
pub(super) struct Retried<T> {
    value: OnceLock<T>,
    making: Mutex<()>,
}

impl<T> Retried<T> {
    pub(super) const fn new() -> Self {
        Self {
            value: OnceLock::new(),
            making: Mutex::new(()),
        }
    }

    pub(super) fn get(&self) -> Option<&T> {
        self.value.get()
    }

    pub(super) fn get_or_make(&self, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let _alone = self.making.lock();
        match self.get() {
            Some(value) => Ok(value),
            None => make().map(|value| self.value.get_or_init(|| value)),
        }
    }
}
