//! The elements behind arrays and views: where they are current, and how they get elsewhere.
//!
//! Positions here count the bytes that elements take on a device, so that views of different
//! element types can share one storage.

mod copy;
pub(crate) mod crew;
mod elements;
mod errand;
mod host;
mod mapping;
pub(crate) mod pieces;
mod ranges;
mod region;
mod replica;
mod scattered;
mod storage;
mod window;

pub(crate) use copy::copy;
pub(crate) use elements::{Elements, Sink, Source};
pub(crate) use errand::Timing;
pub(crate) use host::{HostMemory, LEAST_ALIGN, prefer_large_pages};
pub(crate) use mapping::Mapping;
pub(crate) use ranges::{RangeSet, overlap};
pub(crate) use region::Region;
pub(crate) use storage::{Discarded, Origin, Storage, Usage};
pub(crate) use window::{Role, Window};
