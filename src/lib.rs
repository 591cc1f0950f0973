//! Run ordinary Rust closures on GPUs.
