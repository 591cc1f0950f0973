//! An OpenCL layer that makes one device misbehave on demand.
//!
//! A test describes the misbehaviour as [`Faults`], and starts a process in a
//! [`Theatre`]. The OpenCL loader then puts this library between that process, its
//! build helpers too, and the real drivers.

mod builds;
mod driver;
mod hooks;
mod script;
mod state;
mod theatre;

pub use script::{BuildEffect, BuildFault, CallFault, Disguise, Entry, Faults, library};
pub use theatre::{Played, Test, Theatre, eventually, requested_scene, run_tests};
