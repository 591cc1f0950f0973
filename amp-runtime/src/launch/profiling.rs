//! What the profiler is told about launches.

use amp_compiler::Plan;
use amp_core::bindings::Codec;

use super::Launch;
use super::captures::Captured;
use super::site::Instance;
use crate::profile::{Activity, Cause, Work};

/// How many bytes a launch may read, and may write, of buffers with these `codecs`.
pub(super) fn bytes_used(plan: &Plan, codecs: impl Iterator<Item = &'static Codec>) -> u64 {
    let sizes = plan.buffers.iter().zip(codecs).map(|(used, codec)| {
        let read = used.touched.len() * usize::from(used.needs_contents);
        ((read + used.written.len()) * codec.device.size) as u64
    });
    sizes.sum()
}

impl Instance {
    /// The cause of the transfers for the buffer with this position.
    pub(super) fn capture(&'static self, index: usize) -> (Cause, amp_core::Location) {
        let kernel = self.planner.kernel();
        let name = kernel
            .buffers
            .iter()
            .nth(index)
            .map(|(_, buffer)| &buffer.name[..]);
        (
            Cause::Capture(name.unwrap_or_default()),
            kernel.location.clone(),
        )
    }
}

impl Launch<'_> {
    pub(super) fn activity(&self, work: Work, on: &impl std::fmt::Display) -> Activity {
        Activity::on_kernels(work, &[self.instance.planner.kernel()], on)
    }

    pub(super) fn kernel_activity(
        &self,
        plan: &Plan,
        method: &dyn ToString,
        on: &impl std::fmt::Display,
    ) -> Activity {
        let codecs = self
            .buffers
            .iter()
            .map(|binding| Captured::of(binding).codec());
        let mut activity = self.activity(Work::Kernel, on);
        (activity.bytes, activity.method) = (bytes_used(plan, codecs), Some(method.to_string()));
        activity
    }
}
