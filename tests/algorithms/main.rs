//! The algorithms against the standard library, on every accelerator.

#[path = "../conformance/accelerators.rs"]
#[allow(dead_code, reason = "shared with other tests")]
mod accelerators;
mod cases;
mod containers;
mod elementwise;
mod random;
mod reductions;
mod scans;
mod selections;
mod sorts;
