//! Decodes the answers of the `clGet*Info` family.

use std::ffi::c_void;
use std::ptr;

use bytemuck::Pod;

use super::CallResult;

/// One property of one object: a `clGet*Info` call with all but its last three arguments given.
pub(super) struct Query<F>(pub(super) F);

/// Builds a [`Query`]. The handles must stay valid while it is used.
macro_rules! query {
    ($name:ident($($argument:expr),*)) => {
        // SAFETY: `Query` passes a buffer of `size` bytes or none, and the handles are live.
        $crate::cl::query::Query(|size, value, size_out| unsafe {
            call!($name($($argument,)* size, value, size_out))
        })
    };
}
pub(super) use query;

impl<F: Fn(usize, *mut c_void, *mut usize) -> CallResult<()>> Query<F> {
    pub(super) fn value<T: Pod>(&self) -> CallResult<T> {
        let mut value = T::zeroed();
        (self.0)(size_of::<T>(), (&raw mut value).cast(), ptr::null_mut())?;
        Ok(value)
    }

    pub(super) fn list<T: Pod>(&self) -> CallResult<Vec<T>> {
        let mut size = 0;
        (self.0)(0, ptr::null_mut(), &raw mut size)?;
        let mut items = vec![T::zeroed(); size.div_ceil(size_of::<T>())];
        if size > 0 {
            (self.0)(size, items.as_mut_ptr().cast(), ptr::null_mut())?;
        }
        Ok(items)
    }

    /// Text, which drivers pad and do not always keep to UTF-8.
    pub(super) fn text(&self) -> CallResult<String> {
        let bytes = self.list::<u8>()?;
        let text = String::from_utf8_lossy(&bytes);
        Ok(text
            .trim_matches(|c: char| c == '\0' || c.is_whitespace())
            .to_owned())
    }
}
