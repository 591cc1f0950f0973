//! What the compiler proves about real closures, and that its variants keep their results.

// The macros' output calls into `::amp::__private`. Here that is `spy`, which sees each launch.
extern crate amp as library;
extern crate self as amp;

mod checks;
mod independence;
mod large;
mod spy;
mod transfers;
mod widening;

use spy::private as __private;
