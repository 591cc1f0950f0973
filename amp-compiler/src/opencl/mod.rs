//! Writes IR as OpenCL C 1.2.
//!
//! Every operation gets a typed temporary of its own, so C's promotions, precedence and order of
//! evaluation never decide anything.

mod cooperation;
mod float_atomics;
mod helpers;
mod hiding;
mod images;
mod memory;
mod names;
mod operations;
mod program;
mod scalars;
mod statements;
mod writer;

pub use program::{Argument, Feature, Program, Requirement};
pub use writer::write_opencl;
