//! The device buffer behind one binding, for the length of a launch.

#![expect(unsafe_code, reason = "gives a device borrowed memory")]

use std::sync::Arc;

use amp_compiler::BufferUse;
use amp_core::bindings::{Access, Binding};

use super::Launch;
use super::captures::{Captured, usage_of, window_of};
use crate::cl::{Buffer, DeviceType, Move};
use crate::error::{Result, Stage};
use crate::memory::{Elements, Origin, Usage, Window};
use crate::opencl::{Device, Lease, Queue, Ticket};

/// A smaller view is copied even to a CPU, so that its launches can be queued.
const LEAST_VIEW_BYTES_IN_PLACE: usize = 256 << 10;

pub(super) struct Operand<'a> {
    usage: Usage,
    place: Place<'a>,
    pub(super) image: Option<Arc<Buffer>>,
}

enum Place<'a> {
    /// The device's copy of an array or view.
    Replica(&'a Window, Arc<Buffer>),
    /// A copy of a slice, and a ticket that is no later than that of its upload.
    Copy(Elements, Lease, Ticket),
    /// A copy of a slice that something else fills and empties.
    Resident(&'a Buffer),
    /// The host's own memory, from this position on.
    Shared(Buffer, usize),
}

impl Launch<'_> {
    /// The host memory that `device` would use in place of a copy. A driver may write back all of
    /// that, so a piece, which has only a part, uses none.
    pub(super) fn in_place(&self, binding: &Binding<'_>, device: &Device) -> Option<Elements> {
        in_place(binding, device).filter(|_| self.piece.is_none())
    }
}

fn in_place(binding: &Binding<'_>, device: &Device) -> Option<Elements> {
    if !device.shares_host_memory() {
        return None;
    }
    let (elements, codec) = match Captured::of(binding) {
        Captured::Slice(slice) => (Elements::from(slice), slice.codec),
        // A GPU's driver may copy behind the scenes, each time, what a view would have kept.
        Captured::Window(window)
            if matches!(window.storage.origin, Origin::Borrowed)
                && device.info.device_type == DeviceType::Cpu
                && window.reach.len() >= LEAST_VIEW_BYTES_IN_PLACE
                && (binding.access == Access::Read || is_safely_written(window, device)) =>
        {
            (
                window.storage.host_elements()?.part(&window.reach),
                window.codec,
            )
        }
        Captured::Window(_) => return None,
    };
    let is_aligned = elements
        .start()
        .addr()
        .get()
        .is_multiple_of(codec.device.align);
    let is_usable = match binding.access {
        Access::Read => elements.is_verbatim(),
        Access::Write => elements.is_plain(),
    };
    (is_usable && is_aligned && elements.size() > 0).then_some(elements)
}

/// Whether a buffer over the window's reach would spare other views' elements. A driver may keep a
/// copy of such a buffer and write all of it back, though PoCL does not.
fn is_safely_written(window: &Window, device: &Device) -> bool {
    window.region.is_contiguous() && (device.info.is_pocl() || window.region.span == window.reach)
}

impl<'a> Operand<'a> {
    /// Puts what the kernel needs within the device's reach.
    ///
    /// # Safety
    /// `in_place` must be [`Launch::in_place`] of the binding. If [`Self::is_borrowed`], a
    /// kernel that uses it must have ended before `'a` does.
    pub(super) unsafe fn new(
        binding: &Binding<'a>,
        planned: &BufferUse,
        queue: &Arc<Queue>,
        in_place: Option<Elements>,
    ) -> Result<Self> {
        let usage = usage_of(binding, planned);
        let reach = Captured::of(binding).positions(&(0..planned.touched.end));
        let shared = in_place.filter(|_| !reach.is_empty());
        let place = match (shared, Captured::of(binding)) {
            (Some(elements), _) => {
                window_of(binding)
                    .map(|window| window.use_on_host(&usage))
                    .transpose()?;
                let (bytes, writable) = (
                    elements.part(&(0..reach.len())).bytes(),
                    !usage.written.is_empty(),
                );
                // SAFETY: the binding borrows the memory, exclusively if it is written, and the
                // caller waits. What is written is plain, so any bytes are valid.
                let buffer = queue
                    .device
                    .buffer(|context| unsafe { context.wrap(bytes, writable) })?;
                Place::Shared(buffer, reach.start)
            }
            (None, Captured::Slice(slice)) => {
                let (elements, lease) = (Elements::from(slice), Lease::new(queue, reach.end)?);
                let first = queue.first_open();
                if !usage.needed.is_empty() {
                    // SAFETY: the binding borrows the slice.
                    let source = unsafe { elements.source() };
                    queue.upload(&source, &lease, Move::in_line(&usage.needed))?;
                }
                Place::Copy(elements, lease, first)
            }
            (None, Captured::Window(window)) => {
                Place::Replica(window, window.storage.ready_for(window, queue, &usage)?)
            }
        };
        Ok(Self {
            usage,
            place,
            image: None,
        })
    }

    pub(super) fn resident(buffer: &'a Buffer) -> Self {
        Self {
            usage: Usage::default(),
            place: Place::Resident(buffer),
            image: None,
        }
    }

    /// The buffer, if it is that of an array or view.
    pub(super) fn replica(&self) -> Option<&Arc<Buffer>> {
        match &self.place {
            Place::Replica(_, buffer) => Some(buffer),
            _ => None,
        }
    }

    /// Gives a texture its image.
    pub(super) fn add_image(&mut self, queue: &Arc<Queue>) -> Result<()> {
        if let Place::Replica(
            Window {
                mirror: Some(mirror),
                ..
            },
            buffer,
        ) = &self.place
        {
            self.image = Some(mirror.of(buffer, queue)?);
        }
        Ok(())
    }

    pub(super) fn buffer(&self) -> &Buffer {
        match &self.place {
            Place::Replica(_, buffer) => buffer,
            Place::Copy(_, lease, _) => lease,
            Place::Resident(buffer) => buffer,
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
        match &self.place {
            _ if written.is_empty() => {}
            Place::Resident(_) => {}
            Place::Replica(window, _) => {
                window.storage.wrote_on(window, queue, &self.usage, ticket)
            }
            Place::Copy(elements, lease, _) => {
                // SAFETY: a usage writes only where the binding is an exclusive borrow.
                let mut sink = unsafe { elements.sink() };
                queue.download(lease, &mut sink, Move::in_line(written))?;
            }
            Place::Shared(buffer, base) => {
                queue.block_on(Stage::Downloading, |commands| {
                    commands.publish(buffer, written.start - base..written.end - base)
                })?;
            }
        }
        match self.place {
            // Another thread's wait may have been the one that saw a failure.
            Place::Copy(.., first) => queue.failure_of(first..=ticket).map_or(Ok(()), Err),
            _ => Ok(()),
        }
    }
}
