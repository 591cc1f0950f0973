//! Writes IR as OpenCL C 1.2.

mod program;

pub use program::{Argument, Feature, Program, Requirement};
