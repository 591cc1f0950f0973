//! The elements behind arrays and views: where they are current, and how they get elsewhere.

mod elements;
mod ranges;
mod region;
mod replica;
mod storage;
mod window;

pub(crate) use elements::{Elements, Sink, Source};
pub(crate) use region::Region;
pub(crate) use storage::{Storage, Usage, device_size};
pub(crate) use window::{Role, Window};
