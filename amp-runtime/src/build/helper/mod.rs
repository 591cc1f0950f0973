//! Builds kernels in another process, where a driver's compiler can crash or hang at no cost.
//!
//! The helper is this program's own executable, started again and diverted before `main`. It
//! serves one device, and ends when its socket closes, however the parent ended.

mod client;
mod divert;
mod protocol;
mod server;

pub(super) use client::{Helper, Trouble};
