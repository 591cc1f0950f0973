//! The device buffer behind one binding, for the length of a launch.

#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::Arc;

use amp_compiler::BufferUse;
use amp_core::bindings::Binding;

use super::captures::{Captured, usage_of, window_of};
use crate::cl::{Buffer, DeviceType};
use crate::error::{Result, Stage};
use crate::memory::{Elements, Usage, Window, device_size};
use crate::opencl::{Device, Lease, Queue, Ticket};

/// A smaller view is copied even to a CPU, so that its launches can be queued.
const LEAST_VIEW_BYTES_IN_PLACE: usize = 256 << 10;

pub(super) struct Operand<'a> {
    usage: Usage,
    place: Place<'a>,
}

enum Place<'a> {
    /// The device's copy of an array or view.
    Replica(&'a Window, Arc<Buffer>),
    /// A copy of a slice.
    Copy(Elements, Lease),
    /// The host's own memory.
    Shared(Buffer, usize),
}

/// The host memory that `device` would use in place of a copy.
pub(super) fn in_place(binding: &Binding<'_>, device: &Device) -> Option<Elements> {
    if !device.shares_host_memory() {
        return None;
    }
    let elements = match Captured::of(binding) {
        Captured::Slice(slice) => Elements::from(slice),
        // A GPU's driver may copy behind the scenes, each time, what a view would have kept.
        Captured::Window(window)
            if window.storage.home.is_none() && device.info.device_type == DeviceType::Cpu =>
        {
            window
                .storage
                .host_elements()
                .filter(|host| host.device_bytes() >= LEAST_VIEW_BYTES_IN_PLACE)?
        }
        Captured::Window(_) => return None,
    };
    Some(elements).filter(|elements| elements.is_fit_for_devices() && elements.device_bytes() > 0)
}

impl<'a> Operand<'a> {
    /// Puts what the kernel needs within the device's reach.
    ///
    /// # Safety
    /// If [`Self::is_borrowed`], a kernel that uses it must have ended before `'a` does.
    pub(super) unsafe fn new(
        binding: &Binding<'a>,
        planned: &BufferUse,
        queue: &Arc<Queue>,
    ) -> Result<Self> {
        let usage = usage_of(binding, planned);
        let reach = 0..planned.touched.end;
        let shared = in_place(binding, queue.device).filter(|_| !reach.is_empty());
        let place = match (shared, Captured::of(binding)) {
            (Some(elements), _) => {
                window_of(binding)
                    .map(|window| window.use_on_host(&usage))
                    .transpose()?;
                let (bytes, writable) = (elements.part(&reach).bytes(), !usage.written.is_empty());
                // SAFETY: the binding borrows the memory, exclusively if it is written, and the
                // caller waits. Any bytes that the kernel stores are valid plain elements.
                let buffer = queue
                    .device
                    .buffer(|context| unsafe { context.wrap(bytes, writable) })?;
                Place::Shared(buffer, elements.stride())
            }
            (None, Captured::Slice(slice)) => {
                let (elements, lease) = (
                    Elements::from(slice),
                    Lease::new(queue, device_size(slice.codec, reach.end)?)?,
                );
                // SAFETY: the binding borrows the slice.
                let needed = unsafe { elements.part(&usage.needed).source() };
                queue.upload(&needed, &lease, usage.needed.start * elements.stride())?;
                Place::Copy(elements, lease)
            }
            (None, Captured::Window(window)) => Place::Replica(
                window,
                window.storage.ready_for(queue, &usage, &window.region)?,
            ),
        };
        Ok(Self { usage, place })
    }

    pub(super) fn buffer(&self) -> &Buffer {
        match &self.place {
            Place::Replica(_, buffer) => buffer,
            Place::Copy(_, lease) => lease,
            Place::Shared(buffer, _) => buffer,
        }
    }

    /// Whether the launch has to end before it returns.
    pub(super) fn is_borrowed(&self) -> bool {
        !matches!(self.place, Place::Replica(..))
    }

    /// Accounts for the writes of the queued kernel, and waits for those to borrowed memory.
    pub(super) fn finish(&self, queue: &Arc<Queue>, ticket: Ticket) -> Result<()> {
        let written = &self.usage.written;
        let bytes = |stride| -> Range<usize> { written.start * stride..written.end * stride };
        match &self.place {
            _ if written.is_empty() => {}
            Place::Replica(window, _) => window.storage.wrote_on(queue, &self.usage, ticket),
            Place::Copy(elements, lease) => {
                // SAFETY: a usage writes only where the binding is an exclusive borrow.
                let mut sink = unsafe { elements.part(written).sink() };
                queue.download(lease, bytes(elements.stride()).start, &mut sink)?;
            }
            Place::Shared(buffer, stride) => {
                queue.block_on(Stage::Downloading, |commands| {
                    commands.publish(buffer, bytes(*stride))
                })?;
            }
        }
        Ok(())
    }
}
