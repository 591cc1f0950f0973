//! An OpenCL device as the rest of the runtime uses it: queues, pooled buffers and transfers.

mod device;
mod exit;
mod mirror;
mod pinned;
mod pool;
mod queue;
mod queued;
mod staging;
mod timing;

pub(crate) use device::Device;
pub(crate) use mirror::Mirror;
pub(crate) use pinned::PinnedLease;
pub(crate) use pool::Lease;
pub use queue::Traffic;
pub(crate) use queue::{Queue, Ticket};
