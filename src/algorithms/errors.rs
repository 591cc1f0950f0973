//! Makes and places the algorithms' errors.

use std::path::Path;

use super::data::Input;
use crate::{Element, Error, ErrorKind, Result};

/// Calls `work`. A fault in one of the algorithms' own kernels is placed at the user's call.
#[track_caller]
pub(super) fn for_caller<R>(work: impl FnOnce() -> Result<R>) -> Result<R> {
    match work() {
        Ok(result) => Ok(result),
        Err(error) => Err(error.leaving(&Path::new(file!()).with_file_name(""))),
    }
}

/// The error for arguments whose sizes do not go together.
#[track_caller]
pub(super) fn mismatch<R>(message: String) -> Result<R> {
    Err(Error::at_caller(ErrorKind::InvalidExtent, message))
}

/// Refuses an argument, which is `what`, unless it has `wanted` elements.
#[track_caller]
pub(super) fn check_len<T: Element, const N: usize>(
    what: &str,
    argument: &(impl Input<T, N> + ?Sized),
    wanted: usize,
) -> Result<()> {
    match argument.to_view()?.len() {
        len if len == wanted => Ok(()),
        len => mismatch(format!(
            "{what} should have {wanted} elements, and not {len}"
        )),
    }
}
