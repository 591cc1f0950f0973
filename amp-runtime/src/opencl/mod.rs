//! An OpenCL device as the rest of the runtime uses it: queues, pooled buffers and transfers.

mod device;
mod exit;
mod explain;
mod mirror;
mod pinned;
mod pool;
mod queue;
mod queued;
mod retried;
mod staging;
mod timing;
mod traffic;
mod weak;

pub(crate) use device::Device;
pub(crate) use mirror::Mirror;
pub(crate) use pinned::PinnedLease;
pub(crate) use pool::Lease;
pub(crate) use queue::{Queue, Ticket};
pub use traffic::Traffic;
