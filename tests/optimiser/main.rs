//! What the compiler proves about real closures, and that its variants keep their results.
//!
//! Widened code runs only on a GPU or on Oclgrind, so name one in `AMP_TEST_REQUIRE`.

// The macros' output calls into `::amp::__private`. Here that is `spy`, which sees each launch.
extern crate amp as library;
extern crate self as amp;

#[path = "../conformance/accelerators.rs"]
mod accelerators;
mod checks;
mod fusion;
mod independence;
mod large;
mod requirements;
mod spy;
mod transfers;
mod tuning;
mod widening;

use library::{Accelerator, AcceleratorView};
use spy::private as __private;
