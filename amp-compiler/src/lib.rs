//! The compiler of amp-rs: kernel trees to IR to OpenCL C.
