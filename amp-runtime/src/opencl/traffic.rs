//! Counts what a queue has moved.

use std::sync::atomic::{AtomicU64, Ordering};

/// The work that has gone through an [`AcceleratorView`](crate::AcceleratorView).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Kernels given to the device. Launches that are fused count as one.
    pub kernels: u64,
    /// Bytes of elements copied from the host to the device.
    pub uploaded: u64,
    /// Bytes of elements copied from the device to the host.
    pub downloaded: u64,
    /// Bytes of elements copied within the device.
    pub copied: u64,
    /// Bytes of device memory filled with zeros.
    pub zeroed: u64,
}

/// A number of bytes.
#[derive(Default)]
pub(super) struct Counter(AtomicU64);

impl Counter {
    pub(super) fn add(&self, bytes: usize) {
        self.0.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
pub(super) struct Counters {
    pub(super) uploaded: Counter,
    pub(super) downloaded: Counter,
    pub(super) copied: Counter,
    pub(super) zeroed: Counter,
}

impl Counters {
    pub(super) fn read(&self, kernels: u64) -> Traffic {
        Traffic {
            kernels,
            uploaded: self.uploaded.get(),
            downloaded: self.downloaded.get(),
            copied: self.copied.get(),
            zeroed: self.zeroed.get(),
        }
    }
}

impl Traffic {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            kernels: self.kernels + other.kernels,
            uploaded: self.uploaded + other.uploaded,
            downloaded: self.downloaded + other.downloaded,
            copied: self.copied + other.copied,
            zeroed: self.zeroed + other.zeroed,
        }
    }
}
