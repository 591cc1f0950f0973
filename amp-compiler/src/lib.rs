//! The compiler of `amp`: typed tree to IR to OpenCL C. It is pure: no driver and no I/O.

pub mod ir;
