//! Run ordinary Rust closures on GPUs.

pub use amp_runtime::{
    Accelerator, AcceleratorKind, AcceleratorView, Array, ArrayView, ArrayViewMut, Error,
    ErrorKind, Result, Stage, Traffic, Unusable, cache_dir, set_build_timeout, set_cache_dir,
    set_dump_dir,
};
