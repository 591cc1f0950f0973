//! What every accelerator must do, run on each one that the machine has.
//!
//! Expected values come from the same Rust, compiled by rustc. `AMP_TEST_REQUIRE` lists, with
//! commas, parts of the names of accelerators that have to be among those found.
#![expect(
    clippy::all,
    reason = "kernels are written in roundabout ways, to exercise the syntax in question"
)]

#[macro_use]
mod harness;

mod captures;
mod closures;
mod control_flow;
mod data;
mod design_examples;
mod domains;
mod faults;
mod floats;
mod functions;
mod halves;
mod integers;
mod iterators;
mod patterns;
mod printing;
mod references;
mod traps;
