//! From a kernel's IR to a binary that a device has loaded, surviving the driver's compiler.

mod builder;
mod cache;
mod compile;
mod explain;
#[cfg(target_os = "linux")]
mod helper;
mod loaded;
mod order;
mod report;
mod requirements;

pub(crate) use builder::Builder;
pub use cache::{CacheEntry, Shelf};
pub use compile::{Ending, Failure, Job};
pub(crate) use loaded::Loaded;
pub(crate) use order::{Order, Remedy};
pub use report::BuildReport;
pub(crate) use requirements::target_of;
