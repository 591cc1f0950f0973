//! What the macros' output calls. None of it is for programs to name.
//!
//! A macro emits a closure twice. The *shadow* is never run: rustc type-checks it, and what it
//! infers is left in [`slots`]. In the shadow each call is replaced by a call of its *twin*, whose
//! type says what the real call would run. The *host copy* runs on the `host` accelerator, and
//! reaches what it captures through [`captured`].

pub mod borrowing;
pub mod captured;
mod conjure;
pub mod excerpt;
pub mod kernel;
pub mod lending;
#[doc(hidden)]
pub mod names;
pub mod operators;
pub mod rivals;
pub mod slots;
pub mod twins;
pub mod unseen;
pub mod variants;
