//! Uses drivers in another process, where they can crash or hang at no cost.
//!
//! The helper is this program's own executable, started again and diverted before `main`. It
//! opens one device at most, and ends when its socket closes, however the parent ended.

mod client;
mod divert;
mod post;
mod protocol;
mod server;
mod verdicts;

pub(super) use client::Trouble;
pub(super) use post::{Post, rehearse_listing};
pub(super) use verdicts::has_passed;
