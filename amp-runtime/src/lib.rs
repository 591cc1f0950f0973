//! The runtime of `amp`: accelerators, memory, building and launching. Programs depend on
//! `amp-rs`, which re-exports the parts meant for them.

mod accelerator;
#[doc(hidden)]
pub mod build;
mod cl;
mod completion;
mod containers;
mod error;
mod exit;
#[doc(hidden)]
pub mod launch;
mod memory;
mod opencl;
pub mod profile;
mod settings;
mod unwind;

pub use accelerator::{Accelerator, AcceleratorKind, AcceleratorView, QueuingMode};
pub use cl::Unusable;
pub use completion::{CompletionFuture, Timestamps};
#[doc(hidden)]
pub use containers::Atlas;
pub use containers::{
    Array, ArrayView, ArrayViewMut, CopySource, CopyTarget, PendingCopy, copy, copy_async,
};
pub use error::{Error, ErrorKind, Result, Stage};
pub use launch::explain::{Explanation, explain};
pub use opencl::Traffic;
pub use settings::{Tuning, cache_dir, set_build_timeout, set_cache_dir, set_dump_dir, set_tuning};
