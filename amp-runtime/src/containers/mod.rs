//! Arrays and views.

mod array;
mod atlas;
mod backing;
mod captures;
mod common;
mod copy;
mod frame;
mod kernels;
#[cfg(feature = "ndarray")]
mod ndarray;
mod parts;
mod view;

pub use array::Array;
pub use atlas::Atlas;
pub use copy::{CopySource, CopyTarget, PendingCopy, copy, copy_async};
pub use view::{ArrayView, ArrayViewMut};
